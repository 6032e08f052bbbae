"""Performance and stability in each period."""

from collections.abc import Iterator, Sequence

from reportgen.analyses.analysis import Analysis
from reportgen.analyses.monitoring.back_tests import back_test
from reportgen.analyses.samples.characteristics import described_column, described_columns
from reportgen.analyses.samples.shifts import NumberBaseline
from reportgen.data.groups import Part
from reportgen.data.sample import Sample
from reportgen.data.time_order import after_gaps
from reportgen.kernels.weighted_values import WeightedValues
from reportgen.results.monitoring import Period
from reportgen.results.row import Row
from reportgen.results.samples import Shift
from reportgen.results.tables import Results
from reportgen.study.validation_methods import label_of, method_of
from reportgen.validation.performance import assess, difference_rows, performance_rows


def period_sizes(analysis: Analysis, results: Results) -> Iterator[Period]:
    periods = analysis.periods
    resumed = after_gaps(periods.levels)
    for sample, parts in periods.parts.items():
        for part in parts:
            yield Period(
                sample=label_of(sample),
                group=part.name,
                level=part.level,
                place=periods.levels.index(part.level),
                follows_gap=part.level in resumed,
                rows=len(part.rows),
                subjects=part.subject_count,
                events=None if part.is_small else part.response.events,
                withheld=part.is_small,
            )


def period_measures(analysis: Analysis, results: Results) -> Iterator[Row]:
    for name, parts in analysis.periods.parts.items():
        yield from measures_in(analysis, analysis.samples.by_name[name], parts)


def measures_in(analysis: Analysis, sample: Sample, parts: Sequence[Part]) -> Iterator[Row]:
    """One part at a time, so that only its influence values are held."""
    plan = analysis.plan.for_groups()
    label = label_of(sample.name)
    whole = {each.model.name: analysis.evaluation(each) for each in analysis.applied(sample)}
    for part in parts:
        if part.is_small or not whole:
            continue
        evaluations = {model: [each.take(part.rows, part.response)] for model, each in whole.items()}
        assessment = assess(plan, evaluations)
        for model, [evaluation] in evaluations.items():
            yield from performance_rows(plan, assessment, label, model, part.name)
            yield back_test(model, label, evaluation, part.name)
        if method_of(label).validates:
            yield from difference_rows(assessment, label, part.name)


def period_shifts(analysis: Analysis, results: Results) -> Iterator[Shift]:
    """Each period against the whole of the first sample."""
    parts = {name: [each for each in own if not each.is_small] for name, own in analysis.periods.parts.items()}
    if not parts:
        return
    samples = analysis.samples.by_name
    for model in analysis.models:
        values = {
            name: WeightedValues.of(by_model[model.name].value[0], samples[name].sampling)
            for name, by_model in analysis.predictions.items()
            if model.name in by_model
        }
        baseline = NumberBaseline(next(iter(values.values())))
        for name, own in values.items():
            for part in parts.get(name, ()):
                yield baseline.shift(own.take(part.rows), name, model=model.name, group=part.name)
    columns, factors = described_columns(analysis)
    for name in columns:
        if name in (analysis.study.outcome.column, analysis.study.data.period):
            continue
        if column := described_column(list(samples.values()), name, name in factors, ()):
            yield from column.shifts_in(parts)
