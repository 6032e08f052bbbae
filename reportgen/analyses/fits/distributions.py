"""Where each predictor's values lay in development: the values at which effects are stated and models are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analyses.analysis import Analysis
from reportgen.data.distinct import has_few_values
from reportgen.formula.levels import is_identifier, positions
from reportgen.kernels.arrays import Array
from reportgen.kernels.centiles import weighted_centiles
from reportgen.kernels.sampling import Sampling
from reportgen.models.formula_model import FormulaPredictor
from reportgen.results.effects import PredictorDistribution, Value
from reportgen.results.tables import Results

_CENTILES = np.array([0.01, 0.25, 0.5, 0.75, 0.99])


def predictor_distributions(analysis: Analysis, results: Results) -> Iterator[PredictorDistribution]:
    """For each model that was fitted here on a formula."""
    development = analysis.samples.development
    if development is None:
        return
    references = analysis.study.data.reference
    sampling = development.sampling
    known: dict[tuple[str, tuple[str, ...]], PredictorDistribution | None] = {}
    for model in analysis.models:
        if model.summary.fixed or not isinstance(model.predictor, FormulaPredictor):
            continue
        levels = model.predictor.design.levels
        for column in model.predictor.columns:
            key = column, levels.get(column, ())
            if key not in known:
                values = development.frame[column]
                known[key] = distribution_of(model.name, values, key[1], references.get(column), sampling)
            if row := known[key]:
                yield replace(row, model=model.name)


def distribution_of(
    model: str,
    values: pd.Series,
    levels: Sequence[str] = (),
    reference: object = None,
    sampling: Sampling | None = None,
) -> PredictorDistribution | None:
    """Of the values that are present. `levels` are those of a factor in the formula, the reference first.

    `reference` is the one that the study states, for text that the formula only compares.
    Text that could identify subjects has no distribution.
    """
    column = str(values.name)
    copies = None if sampling is None else sampling.copies[values.notna().to_numpy()]
    values = values.dropna()
    is_text = values.dtype != float
    if not (is_text or levels or has_few_values(values, 2)):
        first, lower, median, upper, last = _centiles(values.to_numpy(), copies)
        return PredictorDistribution(
            model=model,
            column=column,
            first_centile=first,
            lower_quartile=lower,
            median=median,
            upper_quartile=upper,
            last_centile=last,
        )
    counts = values.value_counts().sort_index()
    if copies is not None:
        counts = pd.Series(copies, values.index).groupby(values, observed=True).sum()
    counts = counts[counts > 0]
    if is_identifier(len(counts), len(values)):
        return None
    ordered: list[Value] = counts.index.tolist()
    if is_text and not levels and reference is not None:
        [place] = positions([str(reference)], counts.index.tolist())
        ordered.insert(0, ordered.pop(max(place, 0)))
    if levels:
        ordered = list(levels) if is_text else [float(level) for level in levels]
    return PredictorDistribution(model=model, column=column, levels=tuple(ordered), commonest=counts.idxmax())


def _centiles(values: Array, copies: Array | None) -> Array:
    """In a small sample the outer ones move inwards, so that the lowest and highest value play no part."""
    outermost = 1 / (len(values) - 1)
    return weighted_centiles(values, np.clip(_CENTILES, outermost, 1 - outermost), copies)
