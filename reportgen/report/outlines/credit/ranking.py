"""Discriminatory power: Gini, KS and the CAP curve, and whether it has fallen since development."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Column, Number, Section, Table
from reportgen.report.monitored import data_heading
from reportgen.report.narrative.passage import Passage
from reportgen.report.narrative.performance import estimates
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    TableRow,
    grouped,
    measure_cell,
    measure_notes,
    measure_rows,
    model_heading,
    number_columns,
    p_cell,
    text_column,
)
from reportgen.report.sections.classification.accuracy_sentences import accuracy_at
from reportgen.report.sections.classification.cutoffs import cutoff_sentences, cutoff_tables
from reportgen.report.sections.classification.score_bands import score_band_sentence, score_band_table
from reportgen.report.sections.classification.two_by_two import two_by_two_table
from reportgen.report.sections.closing.criteria import baseline_name
from reportgen.report.sections.monitoring.standing import earlier_estimate
from reportgen.report.sentences import keys_of, paragraphs, pointing, table_notes
from reportgen.results.chosen import MeasureKey
from reportgen.results.monitoring import Change
from reportgen.results.performance import SIGNIFICANCE
from reportgen.results.tables import Results
from reportgen.study.validation_methods import INTERNAL, label_of, method_of

_MEASURES = ("gini", "c", "c_uno", "auc", "ks")


def shown_samples(results: Results) -> list[str]:
    """The estimate at development, those of any other method of internal validation, and then each other sample."""
    model = results.models[0]
    methods = [each.name for each in INTERNAL.values() if each.validates]
    samples = [model.internal_evidence or label_of(results.samples[0].sample), *methods, *results.external_samples]
    return [each for each in dict.fromkeys(samples) if results.was_evaluated(model.name, each)]


def headed_by_sample(prose: Prose, samples: Sequence[str]) -> tuple[Column, ...]:
    """A method of internal validation is named with the data that it stands for."""

    def heading(sample: str) -> str:
        if method_of(sample).internal and method_of(sample).validates:
            return prose.plain("credit.page.corrected", method=prose.sample_name(sample))
        return data_heading(prose, sample)

    return text_column(prose, "tables.column.measure"), *(Column(heading(each)) for each in samples)


def ranking_section(prose: Prose) -> Iterator[Section]:
    results = prose.results
    model = results.models[0]
    samples = shown_samples(results)
    keys = [MeasureKey(each.name) for name in _MEASURES for each in results.definitions if each.name == name]
    groups = {
        model_heading(prose, each.name): measure_rows(prose, each.name, samples, keys) for each in results.own_models
    }
    blocks: list[Block] = []
    if rows := grouped(groups):
        notes = table_notes(*measure_notes(prose, rows, keys))
        caption = prose.say("credit.ranking.caption")
        blocks += [
            Table("ranking-measures", caption, headed_by_sample(prose, samples), rows, notes),
            *_decline_table(prose),
        ]
    views = plates.views(prose, "cap", model.evidence[-2:], every_model=True)
    blocks += [plates.cap_plate(view, "cap") for view in views]
    blocks[:0] = paragraphs(_results(prose, keys_of(blocks)))
    score = next((each for each in results.own_models if each.gives == "score"), None)
    if score:
        bands = list(score_band_table(prose, score.name, model.evidence[-1:]))
        said = pointing(prose, score_band_sentence(prose, score.name, model.evidence[-1]), keys_of(bands))
        blocks += [*paragraphs([said]), *bands]
    blocks += _at_cutoffs(prose)
    if blocks:
        yield Section("discrimination", prose.plain("discrimination.heading"), tuple(blocks))


def _at_cutoffs(prose: Prose) -> list[Block]:
    """Only those that the author chose: the model's own, or else those of the first challenger that has some."""
    model = next((each for each in prose.results.own_models if each.chosen_cutoffs), None)
    if model is None:
        return []
    if model is prose.results.models[0]:
        tables = cutoff_tables(prose, model.evidence)
        return [*paragraphs(cutoff_sentences(prose, model.evidence, tables)), *tables]
    samples = model.evidence[-1:]
    counts = list(two_by_two_table(prose, model.name, samples))
    said = accuracy_at(prose, model.name, samples, model.chosen_cutoffs[0])
    return [*paragraphs([pointing(prose, said, keys_of(counts))]), *counts]


def _results(prose: Prose, shown: Sequence[str]) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    sample = model.evidence[-1]
    passage = Passage(prose, shown)
    if rows := estimates(results, model.name, sample, ("gini", "c", "ks")):
        sentence = prose.say("credit.ranking.found", where=prose.place(sample), clauses=passage.clauses(rows))
        yield passage.pointing(sentence, "ranking", "cap")
    for change in declines(results, model.name, sample):
        yield passage.pointing(decline_sentence(prose, change), "decline")


def declines(results: Results, model: str, sample: str) -> list[Change]:
    """Against the first sample, and then against the previous run."""
    rows = results.rows(Change, model=model, sample=sample, name=results.outcome.traits.ranking)
    return [each for each in rows if each.p_value is not None]


def decline_verdict(change: Change) -> str:
    """The ECB's test takes the earlier value for exact, so it can reject where the interval of the change does not."""
    if (change.p_value or 0) < SIGNIFICANCE:
        return "fallen" if change.upper is not None and change.upper < 0 else "perhaps_fallen"
    return "risen" if change.lower is not None and change.lower > 0 else "held"


def decline_sentence(prose: Prose, change: Change) -> Text:
    baseline = baseline_name(prose, change.against)
    return prose.say(f"credit.ranking.{decline_verdict(change)}", change=change, baseline=baseline)


def _decline_table(prose: Prose) -> Iterator[Table]:
    results = prose.results
    groups: dict[str, list[TableRow]] = {}
    for model in results.own_models:
        changes = [each for sample in model.evidence for each in declines(results, model.name, sample)]
        groups[model_heading(prose, model.name)] = [_decline_row(prose, each) for each in changes]
    if not (rows := grouped(groups)):
        return
    names = ("before", "now", "change", "statistic", "p")
    columns = (
        text_column(prose, "credit.ranking.column.comparison"),
        *number_columns(prose, *(f"credit.ranking.column.{name}" for name in names)),
    )
    yield Table(
        "decline",
        prose.say("credit.ranking.decline_caption"),
        columns,
        rows,
        (prose.say("credit.ranking.decline_note"),),
    )


def _decline_row(prose: Prose, change: Change) -> TableRow:
    label = prose.plain(
        "credit.ranking.pair", now=data_heading(prose, change.sample), before=baseline_name(prose, change.against)
    )
    now = prose.results.measure(change.model, change.sample, change.name)
    return (
        label,
        measure_cell(prose, earlier_estimate(change), with_interval=False),
        measure_cell(prose, now, with_interval=False),
        measure_cell(prose, change),
        Number(number(change.statistic, 2)),
        p_cell(change.p_value),
    )
