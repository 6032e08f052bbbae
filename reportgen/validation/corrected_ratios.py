"""Likelihood ratios after correction for optimism are those of the corrected sensitivity and specificity.

A ratio's own optimism hangs on the resamples with almost no false results, and can exceed the ratio itself.
"""

from collections.abc import Mapping

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.statistic import Summary
from reportgen.validation.plan import Key


def with_ratios_from_shares(
    optimism: Array, shifts: Array, columns: Mapping[Key, int], apparent: Mapping[Key, Summary]
) -> tuple[Array, Array]:
    """`optimism` [resamples, columns] and its means, with those of the ratios made anew by the delta method."""
    optimism, shifts = optimism.copy(), shifts.copy()
    keys = {(key.measure.name, key.at): key for key in columns}

    def share(name: str, at: float | None) -> tuple[float, Array]:
        key = keys[name, at]
        return np.clip(apparent[key].value - shifts[columns[key]], 0, 1), optimism[:, columns[key]]

    for (name, at), key in keys.items():
        if name not in ("lr_positive", "lr_negative"):
            continue
        sensitivity, of_sensitivity = share("sensitivity", at)
        specificity, of_specificity = share("specificity", at)
        if name == "lr_positive":
            ratio = sensitivity / (1 - specificity)
            linearised = (of_sensitivity + ratio * of_specificity) / (1 - specificity)
        else:
            ratio = (1 - sensitivity) / specificity
            linearised = -(of_sensitivity + ratio * of_specificity) / specificity
        optimism[:, columns[key]] = linearised
        shifts[columns[key]] = apparent[key].value - ratio
    return optimism, shifts
