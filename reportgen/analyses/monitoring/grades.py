"""Rating grades: the back-test of each, and how the rows are spread over them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analyses.analysis import Analysis, Applied
from reportgen.analyses.monitoring.back_tests import back_test
from reportgen.analyses.monitoring.periods import measures_in
from reportgen.data.groups import Part
from reportgen.data.periods import Division, grades_of
from reportgen.data.sample import Sample
from reportgen.kernels import concentration as index
from reportgen.kernels.arrays import Array
from reportgen.measures.evaluation import Evaluation
from reportgen.results.monitoring import Concentration
from reportgen.results.performance import Band
from reportgen.results.row import Row
from reportgen.results.tables import Results
from reportgen.study.criteria import INDICATORS
from reportgen.study.validation_methods import label_of
from reportgen.validation.bands import with_risks


def _ordered_grades(analysis: Analysis) -> Division:
    """Where nothing gives an order, from the lowest mean prediction to the highest: AAA then comes before AA."""
    grades, is_ordered = grades_of(analysis.study, analysis.samples)
    if is_ordered:
        return grades
    if all(level.isdecimal() for level in grades.levels):
        return grades.ordered(sorted(grades.levels, key=int))
    means: dict[str, float] = {}
    for name, parts in grades.parts.items():
        if (predictions := analysis.predictions[name].get(analysis.models[0].name)) is not None:
            means = {part.level: predictions.value[0, part.rows].mean() for part in parts} | means
    return grades.ordered(sorted(grades.levels, key=lambda level: means.get(level, np.inf)))


def grade_tests(analysis: Analysis, results: Results) -> Iterator[Row]:
    grades = _ordered_grades(analysis)
    for name, parts in grades.parts.items():
        sample = analysis.samples.by_name[name]
        by_level = {part.level: part for part in parts}
        for each in analysis.applied(sample):
            evaluation = analysis.evaluation(each)
            yield from (_band(each, evaluation, level, by_level.get(level)) for level in grades.levels)
        if _has_criteria_by_grade(analysis):
            yield from measures_in(analysis, sample, parts)


def _has_criteria_by_grade(analysis: Analysis) -> bool:
    """On a measure, which a grade has otherwise only if it is a subgroup too."""
    data = analysis.study.data
    asked = [each for each in analysis.study.criterion if each.group_column == data.grade]
    return data.grade not in data.subgroups and any(each.measure not in INDICATORS for each in asked)


def _band(applied: Applied, evaluation: Evaluation, grade: str, part: Part | None) -> Band:
    band = Band(
        model=applied.model.name, sample=applied.label, grade=grade, lower=0, upper=0, rows=0, observed=0, expected=0
    )
    if part is None:
        return band
    rows = len(part.rows)
    if part.is_small:
        return replace(band, rows=rows, observed=None, expected=None, withheld=True)
    within = evaluation.take(part.rows, part.response)
    test = back_test(band.model, band.sample, within)
    return replace(
        with_risks(replace(band, rows=rows), within, test.observed, test.expected),
        lower=within.predictions.in_own_units.min(),
        upper=within.predictions.in_own_units.max(),
        rate_lower=test.lower,
        rate_upper=test.upper,
        p_value=test.p_value,
    )


def concentrations(analysis: Analysis, results: Results) -> Iterator[Concentration]:
    """In each sample and each period, against the first sample that has grades."""
    grades = _ordered_grades(analysis)
    if len(grades.levels) < 2:
        return
    first: Concentration | None = None
    for name, parts in grades.parts.items():
        sample = analysis.samples.by_name[name]
        codes = np.full(len(sample), len(grades.levels))  # a row with no grade is past them all
        for part in parts:
            codes[part.rows] = grades.levels.index(part.level)
        groups: dict[str | None, Array] = {None: np.arange(len(sample))}
        groups |= {part.name: part.rows for part in analysis.periods.of(name) if not part.is_small}
        for group, rows in groups.items():
            if (row := _concentration(sample, group, rows, codes, grades.levels)) is None:
                continue
            first = first or row
            if row.sample != first.sample and row.variation and first.variation is not None:
                row = replace(row, p_value=index.rise_p_value(row.variation, first.variation, row.grades))
            yield row


def _concentration(
    sample: Sample, group: str | None, rows: Array, codes: Array, levels: Sequence[str]
) -> Concentration | None:
    weights = sample.response.sampling_weights
    amounts = np.bincount(codes[rows], None if weights is None else weights[rows], len(levels) + 1)[:-1]
    if not amounts.any():
        return None
    shares = amounts / amounts.sum()
    return Concentration(
        sample=label_of(sample.name),
        group=group,
        grades=len(levels),
        herfindahl=index.herfindahl(shares),
        sum_of_squares=shares @ shares,
        variation=index.variation(shares),
        largest=levels[int(shares.argmax())],
        largest_share=shares.max(),
    )
