"""What the intervals of internal validation must add to speak of the final model, not of the way it was made."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.statistic import Summary
from reportgen.validation.performance import Assessment
from reportgen.validation.plan import Key

Variances = Mapping[Key, float]


def _widened(summaries: Mapping[Key, Summary], *added: Variances) -> dict[Key, Summary]:
    return {
        key: replace(each, se=np.sqrt(each.se**2 + sum(np.nan_to_num(more.get(key, 0), posinf=0) for more in added)))
        for key, each in summaries.items()
    }


def _with_models_widened(assessment: Assessment, added: Mapping[str, Variances]) -> Assessment:
    models = {
        model: replace(each, summaries=_widened(each.summaries, added[model])) if model in added else each
        for model, each in assessment.models.items()
    }
    return replace(assessment, models=models)


def allowing_for_overfitting(validated: Assessment, apparent: Assessment, parameters: Mapping[str, int]) -> Assessment:
    """For a regression with p parameters, overfitting is a chi-squared on p degrees of freedom whose mean is the
    optimism, so its variance is twice the squared optimism over p."""
    added = {
        model: {
            key: 2 * (apparent.models[model].summaries[key].value - each.value) ** 2 / count
            for key, each in validated.models[model].summaries.items()
        }
        for model, count in parameters.items()
    }
    return _with_models_widened(validated, added)


def allowing_for_instability(validated: Assessment, apparent: Assessment, refits: Mapping[str, Array]) -> Assessment:
    """A tree can differ much from those of the folds. Add their mean squared difference from it on all the rows.

    `refits` holds each fold's model's measures there, [fits, keys].
    """
    added = {}
    for model, values in refits.items():
        own = apparent.models[model].summaries
        gaps = np.ma.masked_invalid(values - [each.value for each in own.values()])
        added[model] = dict(zip(own, np.square(gaps).mean(axis=0).filled(0), strict=True))
    differences = {
        pair: _widened(table, *(added.get(model, {}) for model in pair))
        for pair, table in validated.differences.items()
    }
    return replace(_with_models_widened(validated, added), differences=differences)
