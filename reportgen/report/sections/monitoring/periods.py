"""Performance over time: each period's measures, their trends and the CUSUM."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Column, Figure, Section, Table
from reportgen.report.figures import trend
from reportgen.report.figures.view import View
from reportgen.report.monitored import data_heading, followed_measures, periods_in_time, skipped_periods
from reportgen.report.narrative.periods import comparator_drift, cusum_results, period_results
from reportgen.report.sections import plates
from reportgen.report.sections.cells import TableRow, grouped, measure_cell, measure_notes, model_heading
from reportgen.report.sections.monitoring.standing import Standing
from reportgen.report.sentences import keys_of, paragraphs, table_notes
from reportgen.results.monitoring import CusumPoint
from reportgen.results.performance import FEWEST_SUBJECTS
from reportgen.study.validation_methods import APPARENT

_MOST_MEASURES = 4
_OF_EACH_COMPARATOR = 2


def period_view(prose: Prose, height: float = 66.0) -> View | None:
    """Of the first model, in the samples where it has periods."""
    results = prose.results
    model = results.models[0].name
    judged = (each.sample for each in periods_in_time(results) if results.was_evaluated(model, each.sample, each.group))
    samples = list(dict.fromkeys(judged))
    return View(prose, [model], samples, height) if samples else None


def periods_section(prose: Prose) -> Iterator[Section]:
    if (view := period_view(prose)) is None:
        return
    shown = (_table(prose), _trend_plate(view))
    others = list(_comparators(prose))
    charts = list(_cusum_plate(view))
    blocks = (
        *paragraphs(period_results(prose, keys_of(shown))),
        *shown,
        *paragraphs(cusum_results(prose, keys_of(charts))),
        *charts,
        *paragraphs(comparator_drift(prose, keys_of(others))),
        *others,
    )
    yield Section("periods", prose.plain("periods.heading"), blocks)


def _column_name(prose: Prose) -> str:
    return prose.noun(str(prose.results.study.data.period))


def _table(prose: Prose) -> Table:
    results = prose.results
    model = results.models[0]
    standing = Standing(prose, model.name, followed_measures(results, model, _MOST_MEASURES))
    groups: dict[str, list[TableRow]] = {}
    for period in periods_in_time(results):
        groups.setdefault(data_heading(prose, period.sample), []).append(standing.of_period(period.level, period))
    rows = grouped(groups)
    notes = list(measure_notes(prose, rows, standing.keys))
    if not model.fixed and any(each.sample == APPARENT for each in results.periods):
        notes.append(prose.say("periods.apparent_note"))
    if any(each.withheld for each in results.periods):
        notes.append(prose.say("periods.withheld_note", fewest=FEWEST_SUBJECTS))
    columns = standing.columns(_column_name(prose))
    return Table("period-performance", prose.say("periods.caption"), columns, rows, table_notes(*notes))


def _comparators(prose: Prose) -> Iterator[Block]:
    results = prose.results
    _, *others = results.own_models
    shown = [(model, key) for model in others for key in followed_measures(results, model, _OF_EACH_COMPARATOR)]
    if not shown:
        return
    columns = [Standing(prose, others[0].name, ()).columns(_column_name(prose))[0]]
    columns += [Column(prose.label(*key), spanner=model_heading(prose, model.name)) for model, key in shown]
    groups: dict[str, list[TableRow]] = {}
    for period in periods_in_time(results):
        found = (results.measure(model.name, period.sample, *key, period.group) for model, key in shown)
        row = (period.level, *(measure_cell(prose, each) for each in found))
        groups.setdefault(data_heading(prose, period.sample), []).append(row)
    caption = prose.say("periods.comparators_caption", models=[each.name for each in others])
    yield Table("period-comparators", caption, tuple(columns), grouped(groups), (prose.say("tables.intervals"),))


def gap_note(view: View) -> Text:
    """For the caption of a figure over time."""
    return view.prose.say("periods.gaps") if skipped_periods(view.results, view.samples) else ""


def _trend_plate(view: View) -> Figure:
    prose = view.prose
    groups = {each.group for each in prose.results.periods}
    followed = followed_measures(prose.results, prose.results.model(view.model), trend.MOST_MEASURES)
    has_limits = any(
        each.group in groups and not each.against and (each.measure, each.at) in followed
        for each in prose.results.criteria
        if each.model == view.model
    )
    detail = prose.say("periods.trend_detail", has_limits=has_limits)
    return plates.plate("trend", trend.trend, view, prose.say("periods.trend_title"), detail, gap_note(view))


def _cusum_plate(view: View) -> Iterator[Figure]:
    prose = view.prose
    charted = {each.sample for each in prose.results.rows(CusumPoint, model=view.model)}
    if samples := [each for each in view.samples if each in charted]:
        title, detail = prose.say("periods.cusum_title"), prose.say("periods.cusum_detail")
        view = View(prose, view.models, samples)
        yield plates.plate("cusum", trend.cusum, view, title, detail, gap_note(view))
