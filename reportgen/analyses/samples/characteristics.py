"""The numbers of Table 1. Sampling weights enter all but the counts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from reportgen.analyses.analysis import Analysis
from reportgen.analyses.samples.shifts import NumberBaseline, factor_difference, psi
from reportgen.cached import cached
from reportgen.data.distinct import has_few_values
from reportgen.data.groups import Part, level_codes
from reportgen.data.identifiers import identifies_subjects
from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.weighted_values import WeightedValues
from reportgen.results.performance import FEWEST_SUBJECTS
from reportgen.results.row import Row
from reportgen.results.samples import (
    Characteristic,
    GroupCharacteristic,
    OutcomeGroup,
    OutcomeGroupName,
    Shift,
)
from reportgen.results.tables import Results
from reportgen.study.schema import Study

_FEW_VALUES = 2  # a number column with no more values is described as a factor


class _Group(NamedTuple):
    """Some rows of a sample."""

    sample: Sample
    name: OutcomeGroupName
    rows: Array  # true or false for each


@dataclass(frozen=True)
class DescribedColumn:
    """A column in each sample that has some value of it."""

    name: str
    values: Mapping[str, WeightedValues]  # numbers, or the places of levels; NaN where missing
    levels: Sequence[str] | None = None  # None for a number

    def known(self, sample: str, rows: Array | None = None) -> WeightedValues:
        values = self.values[sample] if rows is None else self.values[sample].take(rows)
        return values.known()

    def amounts(self, known: WeightedValues) -> Array:
        return known.amounts(known.values.astype(np.intp), len(self.levels or ()))

    def lines(self, sample: str, rows: Array | None = None) -> Iterator[Characteristic]:
        values = self.known(sample, rows)
        total = len(values)
        if not total:
            return
        if self.levels is not None:
            counts = self.amounts(WeightedValues(values.values))
            for level, count, amount in zip(self.levels, counts, self.amounts(values), strict=True):
                yield Characteristic(sample=sample, column=self.name, level=level, count=count, share=amount / total)
            return
        low, median, high = values.centiles(np.array([0.25, 0.5, 0.75]))
        yield Characteristic(
            sample=sample,
            column=self.name,
            count=total,
            mean=values.mean(),
            sd=np.sqrt(values.variance()),
            median=median,
            lower_quartile=low,
            upper_quartile=high,
        )

    def shifts(self) -> Iterator[Shift]:
        _, *later = self.values
        return (self._shift(self.known(sample), sample) for sample in later)

    def shifts_in(self, parts: Mapping[str, Sequence[Part]]) -> Iterator[Shift]:
        """Of these parts of each sample, against the whole of the first."""
        for sample in self.values:
            for part in parts.get(sample, ()):
                if len(known := self.known(sample, part.rows)) >= FEWEST_SUBJECTS:
                    yield self._shift(known, sample, part.name)

    @cached
    def _baseline(self) -> NumberBaseline:
        return NumberBaseline(self.known(next(iter(self.values))))

    @cached
    def _first_amounts(self) -> Array:
        return self.amounts(self._baseline.first)

    def _shift(self, known: WeightedValues, sample: str, group: str | None = None) -> Shift:
        if self.levels is None:
            return self._baseline.shift(known, sample, column=self.name, group=group)
        counts = self._first_amounts, self.amounts(known)
        difference = factor_difference(*counts)
        return Shift(sample=sample, column=self.name, group=group, standardised_difference=difference, psi=psi(*counts))


def _all_lines(
    samples: Sequence[Sample], columns: Sequence[str], factors: Sequence[str], orders: Mapping[str, Sequence[str]]
) -> Iterator[Characteristic | Shift | OutcomeGroup]:
    """`orders` holds, for some columns, the levels that come first."""
    groups = [_Group(each, "all", np.ones(len(each), bool)) for each in samples]
    if len(samples) == 1:
        groups += _by_outcome(samples[0])
    yield from map(_size, groups)
    for name in columns:
        if column := described_column(samples, name, name in factors, orders.get(name, ())):
            for sample in column.values:
                yield from column.lines(sample)
            yield from column.shifts()
            yield from _group_lines(column, [each for each in groups if each.sample.name in column.values])


def _by_outcome(sample: Sample) -> list[_Group]:
    """None without events, or if either side is so small that its summaries would give its members away."""
    has_event = sample.response.has_event
    if has_event is None:
        return []
    groups = [_Group(sample, "no event", ~has_event), _Group(sample, "event", has_event)]
    return groups if all(_size(each).subjects >= FEWEST_SUBJECTS for each in groups) else []


def _size(group: _Group) -> OutcomeGroup:
    rows = int(np.count_nonzero(group.rows))
    subjects = rows if group.sample.subjects is None else len(np.unique(group.sample.subjects[group.rows]))
    return OutcomeGroup(sample=group.sample.name, group=group.name, rows=rows, subjects=subjects)


def described_column(
    samples: Sequence[Sample], name: str, is_factor: bool, order: Sequence[str]
) -> DescribedColumn | None:
    """None for a column with no values, or one that would list the subjects."""
    present = {each.name: each.frame[name] for each in samples if name in each.frame and each.frame[name].count()}
    if not present:
        return None
    samplings = {each.name: each.sampling for each in samples}

    def weighted(by_sample: Mapping[str, Array]) -> dict[str, WeightedValues]:
        return {sample: WeightedValues.of(values, samplings[sample]) for sample, values in by_sample.items()}

    has_words = any(values.dtype != float for values in present.values())
    if not (is_factor or has_words or all(has_few_values(each, _FEW_VALUES) for each in present.values())):
        return DescribedColumn(name, weighted({sample: values.to_numpy() for sample, values in present.items()}))
    if any(identifies_subjects(each, name) for each in samples if each.name in present):
        return None
    coded = {sample: level_codes(values) for sample, values in present.items()}
    levels = list(dict.fromkeys(level for _, own in coded.values() for level in own))
    levels.sort(key=lambda level: order.index(level) if level in order else len(order))
    places = {level: place for place, level in enumerate(levels)}
    values = {sample: np.array([*map(places.get, own), np.nan])[codes] for sample, (codes, own) in coded.items()}
    return DescribedColumn(name, weighted(values), levels)


def _group_lines(column: DescribedColumn, groups: Sequence[_Group]) -> Iterator[GroupCharacteristic]:
    """What the plain lines do not say: the sides of the outcome, and subjects where they have several rows."""
    samples = [each.sample for each in groups if each.name == "all"]
    has_repeats = any(each.subjects is not None for each in samples)
    of_subjects = has_repeats and all(_is_of_subjects(each, column.values[each.name].values) for each in samples)
    for sample, name, rows in groups:
        if name == "all" and not of_subjects:
            continue
        if of_subjects and sample.subjects is not None:
            known = np.flatnonzero(rows & ~np.isnan(column.values[sample.name].values))
            rows = known[np.unique(sample.subjects[known], return_index=True)[1]]
        for line in column.lines(sample.name, rows):
            yield GroupCharacteristic(**vars(line), group=name, of_subjects=of_subjects)


def _is_of_subjects(sample: Sample, values: Array) -> bool:
    """Whether no subject has two different values."""
    return sample.subjects is None or pd.Series(values).groupby(sample.subjects).nunique().max() <= 1


def characteristics(analysis: Analysis, results: Results) -> Iterator[Row]:
    described, factors = described_columns(analysis)
    references = {column: [level] for model in analysis.models for column, level in model.summary.references.items()}
    orders = {**references, **analysis.samples.orders}
    yield from _all_lines(list(analysis.samples.by_name.values()), described, factors, orders)


def described_columns(analysis: Analysis) -> tuple[list[str], list[str]]:
    """Those of Table 1, and those of them that are factors whatever their values."""
    study = analysis.study
    columns = input_columns(study, analysis.columns)
    if not analysis.plan.outcome.link.is_risk and study.outcome.column not in columns:
        columns.append(study.outcome.column)
    factors = [*study.data.subgroups, *filter(None, [study.data.grade])]
    factors += [name for each in analysis.sources for name in each.needs.factors]
    return columns, factors


def input_columns(study: Study, read: Iterable[str]) -> list[str]:
    """What describes the subjects. `read` holds the columns that the models read."""
    data = study.data
    predictions = {column for model in study.model for column in model.prediction_columns}
    columns = [*read, *data.describe, *data.subgroups, *filter(None, [data.grade])]
    return [name for name in dict.fromkeys(columns) if name not in predictions or name in data.describe]
