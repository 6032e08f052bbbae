"""Simulated cohorts for the benchmarks."""

import numpy as np
import pandas as pd
from scipy.special import expit

OUTCOMES = {"logistic": "event", "linear": "amount", "cox": "Surv(years, died)", "competing": "Surv(years, cause)"}
HORIZON = 5


def cohort(rows, predictors=8, seed=1, shift=0, subjects=None):
    """Correlated predictors, a third of them yes/no, with one outcome of each type and a column of predictions.

    `shift` is added to each row's linear predictor. The rows of one of `subjects` share half the predictors.
    """
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, predictors))
    common = random.normal(size=(rows, 1))
    if subjects is not None:
        x[:, ::2] = x[subjects, ::2]
        common = common[subjects]
    x += 0.4 * common
    x[:, 2::3] = x[:, 2::3] > 0.4
    effects = np.resize([0.9, -0.6, 1.2, 0.4], predictors) * (2 / predictors) ** 0.5
    signal = x @ effects - 0.35 * effects[2::3].sum() + shift
    frame = pd.DataFrame(x.round(3), columns=[f"x{place}" for place in range(predictors)])
    for name in frame.columns[2::3]:
        frame[name] = np.where(frame[name], "yes", "no")
    death = random.exponential(12 * np.exp(-0.7 * signal))
    loss = random.uniform(1, 12, rows)
    frame = frame.assign(
        event=(random.random(rows) < expit(signal - 1.2)).astype(int),
        amount=(signal + random.normal(size=rows)).round(3),
        years=(np.ceil(np.minimum(death, loss) * 365) / 365).round(5),
        died=(death <= loss).astype(int),
        risk=expit(1.1 * signal - 1.1).round(8),
    )
    other_cause = random.random(rows) < 0.25
    return frame.assign(cause=frame["died"] * np.where(other_cause, 2, 1))


def right_side(predictors=8):
    return " + ".join(f"x{place}" for place in range(predictors))
