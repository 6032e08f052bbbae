"""Simulated follow-up with known risks. Only PCG64's raw stream is used, so the frozen values of R stay valid."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from reportgen.kernels.draws import uniform

HORIZON = 5


def followed(rows, seed, dependence=0.0):
    """`risk` is the true risk by the horizon. The log hazard of censoring rises by `dependence` with the signal."""
    chance, death, loss = uniform((seed,), 3 * rows).reshape(3, rows)
    signal = ndtri(chance)
    rate = np.exp(signal) / 14
    death = -np.log(death) / rate
    loss = -np.log(loss) * 7 * np.exp(-dependence * signal)
    risk = -np.expm1(-HORIZON * rate)
    return pd.DataFrame({"years": np.minimum(death, loss), "died": (death <= loss) * 1, "risk": risk})


def log_normal(rows, seed):
    """Its hazards are not proportional."""
    chance, error, loss = uniform((seed,), 3 * rows).reshape(3, rows)
    centre = 2 + ndtri(chance)
    death = np.exp(centre + ndtri(error))
    loss = 1 + 11 * loss
    risk = ndtr(np.log(HORIZON) - centre)
    return pd.DataFrame({"years": np.minimum(death, loss), "died": (death <= loss) * 1, "risk": risk})
