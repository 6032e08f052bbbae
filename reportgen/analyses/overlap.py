"""Findings that need the rows themselves: copied rows, values out of range, and predictions of exactly 0 or 1."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from reportgen.data.sample import Predictions, Sample
from reportgen.kernels.intervals import wilson
from reportgen.prose.formatting import count, number, percent
from reportgen.results.judgements import Finding


def _pattern_counts(sample: Sample, columns: Sequence[str], time: str | None) -> pd.Series:
    """How many subjects have each distinct row."""
    frame = sample.frame[[*columns, *filter(None, [time])]].reset_index(drop=True)
    frame.insert(0, None, sample.response.y)
    patterns = pd.DataFrame({"row": pd.util.hash_pandas_object(frame, index=False), "subject": sample.subjects})
    return (patterns if sample.subjects is None else patterns.drop_duplicates())["row"].value_counts()


def shared_rows(development: Sample, external: Sample, columns: Sequence[str], time: str | None) -> Iterator[Finding]:
    """Coarse columns match by chance, but then rows also match within each sample.

    Among distinct rows that occur twice in all, those with one copy in each sample are expected to number at most
    twice the geometric mean of those with both in one or in the other, however the populations differ (Cauchy-Schwarz).
    """
    columns = [name for name in columns if name in development.frame and name in external.frame]
    here, there = _pattern_counts(development, columns, time).align(
        _pattern_counts(external, columns, time), fill_value=0
    )
    first, across, second = (np.sum((here == 2 - copies) & (there == copies)) + 0.5 for copies in range(3))
    by_chance = 2 * np.sqrt(first * second)
    if across > by_chance + 3 * np.sqrt(by_chance + first + second) or (here.equals(there) and len(external) > 20):
        matched = int(there[here > 0].sum())
        yield Finding(
            code="shared_rows",
            severity="serious",
            sample=external.name,
            text=f"{external.name} is not independent of the development data: {count(matched, 'row')} of its "
            f"{len(external):,} equal a development row in the outcome and every predictor, more than chance explains. "
            "They stay in, and may flatter the model.",
        )


def outside_range(
    development: Sample, external: Sample, columns: Sequence[str], labels: Mapping[str, str]
) -> Iterator[Finding]:
    beyond = []
    for name in columns:
        seen, values = development.frame[name], external.frame[name].dropna()
        if seen.dtype == float and values.dtype == float and len(values):
            low, high = seen.min(), seen.max()
            excess = np.maximum(low - values, values - high)
            share, by_chance = (excess > 0).mean(), max(0.01, 2 / (development.subject_count + 1))
            if wilson(share, len(values))[0] > by_chance or excess.max() > high - low:
                rows = f"{count(int((excess > 0).sum()), 'row')}, {percent(share, int(share < 0.01))}"
                beyond.append(f"{labels.get(name, name)} ({rows}, outside {number(low)} to {number(high)})")
    if beyond:
        text = (
            f"In {external.name} the model extrapolates beyond the values seen in development: {'; '.join(beyond[:5])}."
        )
        yield Finding(code="outside_range", severity="warning", sample=external.name, text=text)


def certain_predictions(model: str, name: str, sample: Sample, predictions: Predictions) -> Iterator[Finding]:
    if (certain := np.isinf(predictions.link[0])).any():
        wrong = int(np.sum(predictions.value[0, certain] != sample.response.y[certain]))
        yield Finding(
            code="certain_predictions",
            severity="serious" if wrong else "warning",
            model=model,
            sample=name,
            text=f"In {sample.name}, {model} predicts a risk of exactly 0 or 1 for {count(int(certain.sum()), 'row')}, "
            f"wrongly for {wrong:,}. The calibration slope, intercept and their tests leave these rows out"
            + (", and so flatter the model." if wrong else "."),
        )
