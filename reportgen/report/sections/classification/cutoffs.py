"""Performance at cut-offs: the 2 x 2 table, the measures, predictive values and rows without a result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.prose.formatting import percent
from reportgen.prose.shares import stated_percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Cell, Column, Number, Table
from reportgen.report.evidence import uncorrected
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    grouped,
    measure_cell,
    measure_notes,
    measures_of,
    model_heading,
    number_columns,
    percent_cell,
    text_column,
    without_blanks,
)
from reportgen.report.sections.classification.accuracy_sentences import (
    accuracy_at,
    no_result_sentences,
    predictive_sentences,
    rechosen_sentence,
    share_digits,
    target_sentence,
)
from reportgen.report.sections.classification.two_by_two import MOST_ACROSS, two_by_two_table
from reportgen.report.sentences import among, keys_of, pointing, sentences, table_notes
from reportgen.results.chosen import NET_BENEFIT, OF_ONE_CLASS
from reportgen.results.diagnostic import Indeterminate, IndeterminateEstimate, PredictiveValue

_OF_OTHER_MODELS = (*OF_ONE_CLASS, "classification_error", NET_BENEFIT)
_MOST_IN_PROSE = 2  # cut-offs, or tests with gaps


class _Place(NamedTuple):
    sample: str
    cutoff: float | None


class _Body(NamedTuple):
    columns: list[Column]
    rows: tuple[TableRow, ...]


def cutoff_tables(prose: Prose, samples: Sequence[str]) -> list[Block]:
    return [
        *two_by_two_table(prose, prose.results.models[0].name, samples),
        *_measure_table(prose, samples),
        *predictive_table(prose, samples),
        *no_result_table(prose, samples),
    ]


def cutoff_sentences(prose: Prose, samples: Sequence[str], tables: Sequence[Block]) -> list[Text]:
    return [each for each in (*_at_cutoffs(prose, samples, tables), _without_result(prose, samples, tables)) if each]


def _at_cutoffs(prose: Prose, samples: Sequence[str], tables: Sequence[Block]) -> list[Text]:
    """Of the first model. A cut-off that nobody chose gets no result in the text."""
    model = prose.results.models[0]
    keys = [key for key in keys_of(tables) if key in ("two-by-two", "classification")]
    if not keys or not model.cutoffs:
        return []
    if not model.cutoffs_chosen:
        return [pointing(prose, prose.say("decisions.defaults"), keys)]
    said = [accuracy_at(prose, model.name, samples, at) for at in model.cutoffs[:_MOST_IN_PROSE]]
    said[-1] = pointing(prose, said[-1], keys)
    if len(samples) == len(model.cutoffs) == 1:
        predictive = sentences(predictive_sentences(prose, model.name, samples[0], model.cutoffs[0]))
        said.append(pointing(prose, predictive, among(keys_of(tables), "predictive-values")))
    return [target_sentence(prose, model.name), *said, rechosen_sentence(prose, model.name)]


def _without_result(prose: Prose, samples: Sequence[str], tables: Sequence[Block]) -> Text:
    """Of any model, since its gaps cost all models those rows."""
    said = [
        sentences(no_result_sentences(prose, model.name, sample, next(iter(model.cutoffs), None)))
        for model in prose.results.own_models
        for sample in samples
    ]
    stated = [each for each in said if each][:_MOST_IN_PROSE]
    return pointing(prose, sentences(stated), among(keys_of(tables), "no-result"))


def point_heading(prose: Prose, model: str, at: float | None, sample: str | None = None) -> str:
    """'The device, cut-off 45, Basel', with only what tells it from the others."""
    parts = [model_heading(prose, model)] if len(prose.results.own_models) > 1 or at is None else []
    if at is not None:
        cutoff = prose.plain("decisions.cutoff", cutoff=at)
        parts.append(cutoff.lower() if parts else cutoff)
    if sample:
        parts.append(prose.sample_name(sample))
    return ", ".join(parts)


def _measure_table(prose: Prose, samples: Sequence[str]) -> Iterator[Table]:
    results = prose.results
    cutoffs = list(dict.fromkeys(at for model in results.own_models for at in model.cutoffs))
    are_shared = len({(model.gives, model.higher, model.cutoffs) for model in results.own_models}) == 1
    if are_shared and None not in cutoffs and len(samples) * len(cutoffs) <= MOST_ACROSS:
        body = _side_by_side(prose, samples, cutoffs)
    else:
        body = _one_under_another(prose, samples)
    if not body.rows:
        return
    notes = measure_notes(prose, body.rows, measures_of(results, "classification"))
    caption = prose.say("decisions.caption", cutoffs=cutoffs, where=prose.where(samples))
    columns = (text_column(prose, "tables.column.measure"), *body.columns)
    yield Table("classification", caption, columns, body.rows, table_notes(*notes, *_positive_notes(prose)))


def _positive_notes(prose: Prose) -> Iterator[Text]:
    models = [model for model in prose.results.own_models if model.cutoffs and model.has_ranking]
    safer = [model.name for model in models if model.higher == "safer"]
    if models:
        yield prose.say(
            "decisions.positive", safer=prose.subjects(safer) if safer else "", all=len(safer) == len(models)
        )


def _side_by_side(prose: Prose, samples: Sequence[str], cutoffs: Sequence[float | None]) -> _Body:
    places = [_Place(sample, at) for sample in samples for at in cutoffs]
    columns = []
    for place in places:
        spanner = prose.sample_name(place.sample) if len(samples) > 1 else ""
        columns.append(Column(prose.plain("decisions.cutoff", cutoff=place.cutoff), spanner=spanner))
    models = [model.name for model in prose.results.own_models]
    return _Body(columns, grouped({model_heading(prose, model): _rows(prose, model, places) for model in models}))


def _one_under_another(prose: Prose, samples: Sequence[str]) -> _Body:
    groups = {
        point_heading(prose, model.name, at): _rows(prose, model.name, [_Place(sample, at) for sample in samples])
        for model in prose.results.own_models
        for at in model.cutoffs
    }
    if len(groups) == 1 and len(prose.results.own_models) > 1:
        groups[""] = []  # so that the one model with a cut-off is named
    return _Body([Column(prose.sample_name(sample)) for sample in samples], grouped(groups))


def _rows(prose: Prose, model: str, places: Sequence[_Place]) -> list[TableRow]:
    results = prose.results
    names = [key.name for key in measures_of(results, "classification")]
    if model != results.models[0].name:
        names = [name for name in names if name in _OF_OTHER_MODELS]

    def cells(name: str) -> Iterator[Cell]:
        return (measure_cell(prose, results.measure(model, each.sample, name, each.cutoff)) for each in places)

    return without_blanks((prose.label(name), *cells(name)) for name in names)


def predictive_table(prose: Prose, samples: Sequence[str]) -> Iterator[Table]:
    """At the prevalences that the author stated."""
    results = prose.results
    groups: dict[str, list[TableRow]] = {}
    for ppv in results.rows(PredictiveValue, name="ppv"):
        if ppv.sample not in samples:
            continue
        place = {"model": ppv.model, "sample": ppv.sample, "at": ppv.at, "prevalence": ppv.prevalence}
        cells = [
            percent_cell(prose, row, share_digits(ppv.prevalence)) for row in results.rows(PredictiveValue, **place)
        ]
        heading = point_heading(prose, ppv.model, ppv.at, ppv.sample if len(samples) > 1 else None)
        groups.setdefault(heading, []).append((stated_percent(ppv.prevalence), *cells))
    if not groups:
        return
    columns = (text_column(prose, "accuracy.prevalence"), Column(prose.label("ppv")), Column(prose.label("npv")))
    caption = prose.say("accuracy.predictive_caption", where=prose.where(samples))
    notes = table_notes(prose.say("tables.intervals"), prose.say("accuracy.predictive_note"))
    yield Table("predictive-values", caption, columns, grouped(groups), notes)


def no_result_table(prose: Prose, samples: Sequence[str]) -> Iterator[Table]:
    """Each test's rows without a result, and its accuracy if they all count as positive, or all as negative."""
    results = prose.results
    shown = list(dict.fromkeys(map(uncorrected, samples)))
    counted = [row for row in results.rows(Indeterminate) if row.sample in shown]
    if not counted:
        return
    groups: dict[str, list[TableRow]] = {}
    for row in counted:
        for at in results.model(row.model).cutoffs or (None,):
            heading = point_heading(prose, row.model, at, row.sample if len(shown) > 1 else None)
            groups[heading] = list(_no_result_rows(prose, row, at))
    columns = [text_column(prose, "accuracy.counted.as"), *number_columns(prose, "tables.column.rows")]
    columns += number_columns(prose, "tables.column.events")
    if results.rows(IndeterminateEstimate):
        columns += [Column(prose.label(name)) for name in OF_ONE_CLASS]
    caption = prose.say("accuracy.no_result_caption", where=prose.where(shown))
    notes = table_notes(prose.say("accuracy.no_result_note"))
    yield Table("no-result", caption, tuple(columns), grouped(groups), notes)


def _no_result_rows(prose: Prose, counted: Indeterminate, at: float | None) -> Iterator[TableRow]:
    rows = Number(count_cell(counted.rows).value, percent(counted.rows / counted.tested, 1))
    yield prose.plain("two_by_two.left_out"), rows, count_cell(counted.events)
    place = {"model": counted.model, "sample": counted.sample, "at": at}
    for call in ("positive", "negative") if counted.rows else ("positive",):
        if found := prose.results.rows(IndeterminateEstimate, counted_as=call, **place):
            label = prose.plain(f"accuracy.counted.{call if counted.rows else 'all'}")
            yield label, count_cell(counted.tested), "", *(percent_cell(prose, row) for row in found)
