"""Describe the samples, and how each differs from the first."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from reportgen.data.groups import level_codes
from reportgen.data.sample import Predictions, Sample
from reportgen.formula.levels import is_identifier
from reportgen.kernels.arrays import Array
from reportgen.outcomes import OutcomeType
from reportgen.results.samples import Characteristic, SampleSummary, Shift

_FEW_VALUES = 2  # a number column with no more values is described as a factor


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


def characteristics(
    samples: Sequence[Sample], columns: Sequence[str], factors: Sequence[str], references: Mapping[str, str]
) -> Iterator[object]:
    for name in columns:
        present = {each.name: each.frame[name].dropna() for each in samples if name in each.frame}
        present = {sample: values for sample, values in present.items() if len(values)}
        if name in factors or any(values.dtype != float for values in present.values()) or _has_few_values(present):
            yield from _factor(name, present, references.get(name))
        else:
            yield from _number(name, {sample: values.to_numpy() for sample, values in present.items()})


def _has_few_values(present: Mapping[str, pd.Series]) -> bool:
    return all(
        values.iloc[:1000].nunique() <= _FEW_VALUES and values.nunique() <= _FEW_VALUES for values in present.values()
    )


def _factor(name: str, present: Mapping[str, pd.Series], reference: str | None) -> Iterator[object]:
    coded = {sample: level_codes(values) for sample, values in present.items()}
    levels = list(dict.fromkeys(level for _, own in coded.values() for level in own))
    levels.sort(key=lambda level: level != reference)
    if any(is_identifier(len(own), len(codes)) for codes, own in coded.values()):
        return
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


def _number(name: str, present: Mapping[str, Array]) -> Iterator[object]:
    first = next(iter(present.values()))
    for sample, values in present.items():
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
        spread = {"sd": values.std(ddof=1), "lower_quartile": low, "upper_quartile": high}
        yield Characteristic(sample=sample, column=name, count=len(values), mean=values.mean(), median=median, **spread)
        if values is not first:
            yield Shift(sample=sample, column=name, **_number_shift(first, values))


def prediction_shifts(predictions: Mapping[str, Mapping[str, Predictions]]) -> Iterator[Shift]:
    """`predictions` is by sample, then by model."""
    first: dict[str, Array] = {}
    for sample, by_model in predictions.items():
        for model, each in by_model.items():
            if model in first:
                yield Shift(sample=sample, model=model, **_number_shift(first[model], each.value[0]))
            first.setdefault(model, each.value[0])


def _number_shift(first: Array, other: Array) -> dict:
    limits = np.unique(np.quantile(first, np.arange(1, 10) / 10))
    counts = (np.bincount(limits.searchsorted(each), minlength=len(limits) + 1) for each in (first, other))
    difference = (other.mean() - first.mean()) / np.sqrt((first.var(ddof=1) + other.var(ddof=1)) / 2)
    return {"standardised_difference": difference, "psi": psi(*counts)}


def factor_difference(first: Array, other: Array) -> float:
    """From counts by level: the Mahalanobis distance of Yang and Dalton, signed by the last level if there are two."""
    shares = [each[1:] / each.sum() for each in (first, other)]
    gap, covariance = shares[1] - shares[0], np.mean([np.diag(each) - np.outer(each, each) for each in shares], axis=0)
    if len(gap) == 1:
        return gap[0] / np.sqrt(covariance[0, 0])
    return np.sqrt(gap @ np.linalg.pinv(covariance) @ gap) if len(gap) else 0.0


def psi(first: Array, other: Array) -> float:
    """The population stability index, from counts by bin. A bin that one sample lacks counts half a row there."""
    used = (first + other) > 0
    before, after = (np.maximum(each[used], 0.5) / each.sum() for each in (first, other))
    return np.sum((after - before) * np.log(after / before))
