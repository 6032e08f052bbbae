"""From the files to the samples: the flow diagram, and the methods of choosing rows and preparing columns."""

from collections.abc import Iterator, Mapping

from reportgen.formula.syntax import parse_exclusion
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Code, Text, joined, unstyled
from reportgen.report.document import Figure
from reportgen.report.figures import flow as diagram
from reportgen.report.figures.view import View
from reportgen.report.flow import SampleFlow, flows, is_drawn
from reportgen.report.narrative.conditions import condition_in_words
from reportgen.report.sections.plates import plate
from reportgen.study.basics import Value


def flow_figures(prose: Prose) -> Iterator[Figure]:
    """One for each band of the diagram, so that none shrinks to fit a page."""
    results = prose.results
    every = flows(results)
    if not is_drawn(results):
        return
    for place, band in enumerate(diagram.bands(View(prose, [], [each.sample for each in every])), 1):
        key = "flow" if place == 1 else f"flow-{place}"
        view = View(prose, [], [each.sample for each in band])
        yield plate(key, diagram.flow, view, prose.say("flow.title", is_continued=place > 1), *_legend(prose, band))


def _legend(prose: Prose, band: list[SampleFlow]) -> Iterator[Text]:
    if any(each.where for each in band):
        yield prose.say("flow.conditions")
    if len(band[0].exclusions) > 1:
        yield prose.say("flow.first_reason")
    if any(each.summary.has_repeats for each in band):
        yield prose.say("flow.counts_rows")


def selection_methods(prose: Prose) -> Iterator[Text]:
    cut = [each for each in flows(prose.results) if each.where]
    for place, each in enumerate(cut):
        yield prose.say(
            "methods.selection.where",
            data=prose.data_name(each.sample),
            is_authors_name=prose.data_name(each.sample) == each.sample,
            is_first=place == 0,
            is_same_file=place > 0 and each.file == cut[place - 1].file,
            condition=condition_in_words(prose, each.where),
        )
    exclusions = prose.results.study.data.exclude
    if exclusions:
        yield prose.say("methods.selection.exclude", number=len(exclusions), criteria=criteria(prose, exclusions))
    if cut or exclusions:
        yield prose.say("methods.selection.undecided", any_cut=bool(cut), any_exclusion=bool(exclusions))


def criteria(prose: Prose, exclusions: Mapping[str, str]) -> Text:
    """'“Under 18” (age was below 18); “Men” (sex was 1)'. A flag may give a condition no reason but itself."""
    stated = (
        prose.say(
            "methods.selection.criterion",
            reason="" if reason == text else reason,
            condition=condition_in_words(prose, text),
        )
        for reason, text in exclusions.items()
    )
    return joined(stated, separator="; ")


def preparation_methods(prose: Prose) -> Iterator[Text]:
    """In the order in which the steps were taken."""
    data = prose.results.study.data
    yield from _missing_codes(prose)
    yield from _dates(prose)
    for each in flows(prose.results):
        for column, expression in each.source.derive.items():
            derivation = _derivation(prose, column, expression)
            place = prose.place(each.sample)
            yield prose.say(
                "methods.preparation.own", place=place, derivation=derivation, replaces=column in data.derive
            )
    for column, expression in data.derive.items():
        if column != expression:  # an expression inside Surv() is its own name
            yield prose.say("methods.preparation.derived", derivation=_derivation(prose, column, expression))
    for column in data.levels:
        yield from _levels(prose, column)


def _missing_codes(prose: Prose) -> Iterator[Text]:
    given = prose.results.study.data.missing_codes
    by_column = given if isinstance(given, dict) else {"": given}
    for column, values in by_column.items():
        if values:
            listed = prose.words(map(_value, values))
            yield prose.say("methods.preparation.missing_codes", column=column, codes=listed, number=len(values))


def _dates(prose: Prose) -> Iterator[Text]:
    data = prose.results.study.data
    if data.dates:
        yield prose.say(f"methods.preparation.dates.{data.dates}")
    if data.latest_year:
        yield prose.say("methods.preparation.latest_year")
    for column, origin in data.date_origins.items():
        yield prose.say("methods.preparation.date_origin", column=column, origin=origin)


def _derivation(prose: Prose, column: str, expression: str) -> Text:
    """A column with a label is named too where another expression reads it."""
    data = prose.results.study.data
    expressions = [*data.derive.values(), *data.exclude.values()]
    for each in flows(prose.results):
        expressions += [*each.source.derive.values(), each.where]
    return prose.say(
        "methods.preparation.derivation",
        label=data.labels.get(column, ""),
        name=Code(column),
        is_reused=any(column in parse_exclusion(each).columns for each in expressions if each),
        expression=_code(expression),
    )


def _levels(prose: Prose, column: str) -> Iterator[Text]:
    """Nothing where the levels were only put in order."""
    data = prose.results.study.data
    if isinstance(data.levels[column], dict):
        stated = [_level(prose, name, values) for name, values in data.level_names(column).items()]
        yield prose.say("methods.preparation.levels", column=column, levels=prose.words(stated))


def _level(prose: Prose, name: str, values: list[Value]) -> Text:
    codes = [_value(each) for each in values]
    if list(map(unstyled, codes)) == [name]:
        return name
    return prose.say("methods.preparation.level", name=name, codes=prose.words(codes), is_merged=len(codes) > 1)


def outcome_codes(prose: Prose) -> Iterator[Text]:
    """Where more than one code means the event, or the author listed those that mean censored."""
    outcome = prose.results.study.outcome
    if len(outcome.events) > 1:
        yield prose.say("methods.design.events", codes=prose.words(map(_value, outcome.events)))
    if outcome.censored:
        yield prose.say("methods.design.censored", codes=prose.words(map(_value, outcome.censored), last="or"))


def _code(expression: str) -> Code:
    return Code(" ".join(expression.split()))


def _value(value: Value) -> Code:
    return Code(f"{value:.15g}" if isinstance(value, float) else str(value))
