"""Sampling designs in the report: what they are, their Methods, and their limitations."""

from collections import defaultdict
from collections.abc import Iterator

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Number, Table
from reportgen.report.narrative.sampling import MOST_DESIGNS_IN_TURN, named_samples
from reportgen.report.sections.cells import TableRow, count_cell, number_columns, text_column
from reportgen.results.sampling import SamplingSummary
from reportgen.results.tables import Results
from reportgen.study.sampling import SamplingSettings
from reportgen.study.validation_methods import CROSS_VALIDATION, DEVELOPMENT, SPLIT, method_of


def _by_settings(results: Results) -> dict[SamplingSettings, list[str]]:
    samples = defaultdict(list)
    for sample, settings in results.study.data.samplings.items():
        samples[settings].append(sample)
    return samples


def design_tables(prose: Prose) -> Iterator[Table]:
    designs = prose.results.sampling
    if len(designs) <= MOST_DESIGNS_IN_TURN:
        return
    headings = (f"sampling.table.{name}" for name in ("strata", "units", "weights", "effective"))
    columns = (text_column(prose, "tables.column.sample"), *number_columns(prose, "tables.column.rows", *headings))
    rows = tuple(_design_row(prose, each) for each in designs)
    yield Table("sampling", prose.say("sampling.table.caption"), columns, rows, (prose.say("sampling.table.note"),))


def _design_row(prose: Prose, design: SamplingSummary) -> TableRow:
    counts = prose.results.sample(design.sample).used, design.strata, design.units
    weights = prose.span(number(design.least_weight, 2), number(design.greatest_weight, 2))
    effective = count_cell(round(design.effective_rows))
    return prose.sample_name(design.sample), *map(count_cell, counts), Number(weights), effective


def sampling_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    if not results.sampling:
        return
    for settings, samples in _by_settings(results).items():
        key = "sampling.methods.columns" if settings.prevalence is None else "sampling.methods.prevalence"
        yield prose.say(key, settings=settings, samples=named_samples(prose, samples))
    if unweighted := [each.sample for each in results.samples if not results.design(each.sample)]:
        yield prose.say("sampling.methods.simple", samples=named_samples(prose, unweighted))
    is_fitted = results.study.data.is_fit_sampled
    if results.study.data.weighted:
        yield prose.say("sampling.methods.weighted", is_fitted=results.study.data.is_fit_weighted)
    yield prose.say("sampling.methods.errors", has_subsets=_has_subsets(results))
    yield from _fitting(prose)
    yield prose.say("sampling.methods.not_given", has_likelihood=is_fitted and bool(results.coefficients))


def _has_subsets(results: Results) -> bool:
    return bool(results.groups) or any(each.used < each.rows for each in results.samples)


def _fitting(prose: Prose) -> Iterator[Text]:
    results = prose.results
    settings = results.study.data.samplings.get(DEVELOPMENT)
    if settings is None:
        return
    methods = [method_of(each.sample) for each in results.resampling]
    if any(method.corrected for method in methods):
        yield prose.say("sampling.methods.bootstrap", settings=settings)
    if settings.units and any(each.sample in (CROSS_VALIDATION, SPLIT) for each in results.resampling):
        yield prose.say("sampling.methods.folds")
    if any(model.select for model in results.own_models):
        yield prose.say("sampling.methods.selection")


def design_intervals(prose: Prose) -> Text:
    """In place of the intervals and tests that hold for a simple random sample."""
    results = prose.results
    if not results.sampling:
        return ""
    has_own_sentence = any(model.chosen_cutoffs for model in results.own_models)
    return prose.say(
        "sampling.methods.intervals",
        samples=named_samples(prose, results.study.data.samplings),
        names_proportions=results.outcome.traits.is_risk and not has_own_sentence,
    )


def sampling_limitations(prose: Prose) -> Iterator[Text]:
    designs = prose.results.study.data.samplings.values()
    if any(each.weights for each in designs):
        yield prose.say("sampling.limitations.weights", has_gaps=any(each.dropped for each in prose.results.missing))
    if any(each.prevalence is not None for each in designs):
        yield prose.say("sampling.limitations.prevalence")
