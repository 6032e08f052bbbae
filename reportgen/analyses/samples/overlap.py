"""Findings that need the rows themselves: copied rows, values out of range, and predictions of exactly 0 or 1."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.analyses.analysis import Analysis
from reportgen.data.sample import Sample
from reportgen.kernels.intervals import wilson
from reportgen.results.judgements import Finding
from reportgen.results.tables import Results

_SMALLEST_COPY = 20  # rows, above which two equal samples are no coincidence


def overlap(analysis: Analysis, results: Results) -> Iterator[Finding]:
    """Of each external sample with the development data."""
    development = analysis.samples.development
    if development is None:
        return
    fitted = dict.fromkeys(name for each in analysis.sources if each.needs.fitted for name in each.needs.columns)
    for sample in analysis.samples.external:
        yield from _shared_rows(development, sample, analysis.columns, analysis.study.outcome.time)
        yield from _outside_range(development, sample, list(fitted))


def _pattern_counts(sample: Sample, columns: Sequence[str]) -> pd.Series:
    """How many subjects have each distinct row."""
    frame = sample.frame[list(columns)].reset_index(drop=True)
    frame.insert(0, None, sample.response.y)
    patterns = pd.DataFrame({"row": pd.util.hash_pandas_object(frame, index=False), "subject": sample.subjects})
    if sample.subjects is not None:
        patterns = patterns.drop_duplicates()
    return patterns["row"].value_counts()


def _shared_rows(development: Sample, external: Sample, columns: Sequence[str], time: str | None) -> Iterator[Finding]:
    """Coarse columns match by chance, but then rows also match within each sample.

    Among distinct rows that occur twice in all, those with one copy in each sample are expected to number at most
    twice the geometric mean of those with both in one or in the other, however the populations differ (Cauchy-Schwarz).
    """
    compared = [name for name in (*columns, time) if name and name in development.frame and name in external.frame]
    here, there = _pattern_counts(development, compared).align(_pattern_counts(external, compared), fill_value=0)
    both_here = np.sum((here == 2) & (there == 0)) + 0.5
    one_in_each = np.sum((here == 1) & (there == 1)) + 0.5
    both_there = np.sum((here == 0) & (there == 2)) + 0.5
    by_chance = 2 * np.sqrt(both_here * both_there)
    is_beyond_chance = one_in_each > by_chance + 3 * np.sqrt(by_chance + both_here + both_there)
    is_copy = here.equals(there) and len(external) > _SMALLEST_COPY
    if is_beyond_chance or is_copy:
        values = {"matched": int(there[here > 0].sum()), "rows": len(external)}
        yield Finding(code="shared_rows", severity="serious", sample=external.name, values=values)


def _outside_range(development: Sample, external: Sample, columns: Sequence[str]) -> Iterator[Finding]:
    beyond = [found for name in columns if (found := _beyond(name, development, external))]
    if beyond:
        yield Finding(code="outside_range", severity="warning", sample=external.name, values={"columns": beyond})


def _beyond(column: str, development: Sample, external: Sample) -> dict[str, object] | None:
    """If more of a column's values lie outside the development range than chance gives, or one lies far outside."""
    seen = development.frame[column]
    values = external.frame[column].dropna()
    if seen.dtype != float or values.dtype != float or values.empty:
        return None
    low = float(seen.min())
    high = float(seen.max())
    excess = np.maximum(low - values, values - high)
    rows = int((excess > 0).sum())
    share = rows / len(values)
    by_chance = max(0.01, 2 / (development.subject_count + 1))
    if wilson(share, len(values))[0] > by_chance or excess.max() > high - low:
        return {"column": column, "rows": rows, "share": share, "low": low, "high": high}
    return None


def certain_predictions(analysis: Analysis, results: Results) -> Iterator[Finding]:
    for each in analysis.calibrated_everywhere():
        certain = np.isinf(each.predictions.link[0])
        if certain.any():
            wrong = int(np.sum(each.predictions.value[0, certain] != each.sample.response.y[certain]))
            yield Finding(
                code="certain_predictions",
                severity="serious" if wrong else "warning",
                model=each.model.name,
                sample=each.label,
                values={"rows": int(certain.sum()), "wrong": wrong},
            )
