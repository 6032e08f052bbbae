"""Describe the samples, and how each differs from the first."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from reportgen.data.groups import level_codes
from reportgen.data.identifiers import identifies_subjects
from reportgen.data.sample import Predictions, Sample
from reportgen.kernels.arrays import Array
from reportgen.outcomes import OutcomeType
from reportgen.results.cohort import MISSING_VALUES, FlowStep
from reportgen.results.samples import Characteristic, SampleSummary, Shift

_FEW_VALUES = 2  # a number column with no more values is described as a factor
_GLIMPSE = 1_000  # rows that nearly always show that a column has more


def summarise(outcome: OutcomeType, sample: Sample, rows_read: int, columns: Sequence[str]) -> SampleSummary:
    return SampleSummary(
        sample=sample.name,
        rows=rows_read,
        used=len(sample),
        events=sample.response.events,
        subjects=sample.subject_count,
        incomplete=sample.frame[[name for name in columns if name in sample.frame]].isna().any(axis=1).sum(),
        **outcome.describe(sample.response),
    )


def flow(sample: Sample, rows_read: int, excluded: Mapping[str, int]) -> Iterator[FlowStep]:
    left = rows_read
    for reason, rows in excluded.items():
        left -= rows
        yield FlowStep(sample=sample.name, kind="exclusion", reason=reason, rows=rows, left=left)
    yield FlowStep(sample=sample.name, kind="missing", reason=MISSING_VALUES, rows=left - len(sample), left=len(sample))


def characteristics(
    samples: Sequence[Sample], columns: Sequence[str], factors: Sequence[str], orders: Mapping[str, Sequence[str]]
) -> Iterator[Characteristic | Shift]:
    """`orders` holds, for some columns, the levels that come first."""
    for name in columns:
        present = {each.name: each.frame[name].dropna() for each in samples if name in each.frame}
        present = {sample: values for sample, values in present.items() if len(values)}
        has_words = any(values.dtype != float for values in present.values())
        if not (name in factors or has_words or all(map(_has_few_values, present.values()))):
            yield from _number(name, {sample: values.to_numpy() for sample, values in present.items()})
        elif not any(identifies_subjects(each, name) for each in samples if each.name in present):
            yield from _factor(name, present, orders.get(name, ()))


def _has_few_values(values: pd.Series) -> bool:
    return values.iloc[:_GLIMPSE].nunique() <= _FEW_VALUES and values.nunique() <= _FEW_VALUES


def _factor(name: str, present: Mapping[str, pd.Series], order: Sequence[str]) -> Iterator[Characteristic | Shift]:
    coded = {sample: level_codes(values) for sample, values in present.items()}
    levels = list(dict.fromkeys(level for _, own in coded.values() for level in own))
    levels.sort(key=lambda level: order.index(level) if level in order else len(order))
    first = None
    for sample, (codes, own) in coded.items():
        counts = pd.Series(np.bincount(codes), own).reindex(levels, fill_value=0).to_numpy()
        for level, count in zip(levels, counts, strict=True):
            yield Characteristic(sample=sample, column=name, level=level, count=count, share=count / len(codes))
        if first is None:
            first = counts
        else:
            yield Shift(
                sample=sample,
                column=name,
                standardised_difference=factor_difference(first, counts),
                psi=psi(first, counts),
            )


def _number(name: str, present: Mapping[str, Array]) -> Iterator[Characteristic | Shift]:
    first = next(iter(present.values()))
    for sample, values in present.items():
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
        yield Characteristic(
            sample=sample,
            column=name,
            count=len(values),
            mean=values.mean(),
            sd=np.sqrt(_variance(values)),
            median=median,
            lower_quartile=low,
            upper_quartile=high,
        )
        if values is not first:
            yield _number_shift(first, values, sample, column=name)


def _variance(values: Array) -> float:
    return values.var(ddof=1) if len(values) > 1 else np.nan


def prediction_shifts(predictions: Mapping[str, Mapping[str, Predictions]]) -> Iterator[Shift]:
    """`predictions` is by sample, then by model."""
    first: dict[str, Array] = {}
    for sample, by_model in predictions.items():
        for model, each in by_model.items():
            if model in first:
                yield _number_shift(first[model], each.value[0], sample, model=model)
            first.setdefault(model, each.value[0])


def _number_shift(
    first: Array, other: Array, sample: str, column: str | None = None, model: str | None = None
) -> Shift:
    limits = np.unique(np.quantile(first, np.arange(1, 10) / 10))
    counts = (np.bincount(limits.searchsorted(each), minlength=len(limits) + 1) for each in (first, other))
    difference = (other.mean() - first.mean()) / np.sqrt((_variance(first) + _variance(other)) / 2)
    return Shift(sample=sample, column=column, model=model, standardised_difference=difference, psi=psi(*counts))


def factor_difference(first: Array, other: Array) -> float:
    """From counts by level: the Mahalanobis distance of Yang and Dalton, signed by the last level if there are two."""
    shares = [each[1:] / each.sum() for each in (first, other)]
    gap = shares[1] - shares[0]
    covariance = np.mean([np.diag(each) - np.outer(each, each) for each in shares], axis=0)
    if len(gap) == 1:
        return gap[0] / np.sqrt(covariance[0, 0])
    return np.sqrt(gap @ np.linalg.pinv(covariance) @ gap) if len(gap) else 0.0


def psi(first: Array, other: Array) -> float:
    """The population stability index, from counts by bin. A bin that one sample lacks counts half a row there."""
    used = (first + other) > 0
    before, after = (np.maximum(each[used], 0.5) / each.sum() for each in (first, other))
    return np.sum((after - before) * np.log(after / before))
