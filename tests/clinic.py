"""A simulated clinic for tests of behaviour."""

import numpy as np
import pandas as pd
from scipy.special import expit

from reportgen.results.judgements import Finding
from reportgen.results.models import Coefficient

NO_RESAMPLING = {"bootstrap": 0, "folds": 0, "split": 0}


def clinic(rows=300, seed=0):
    """`risk` is the true chance of `died`."""
    random = np.random.default_rng(seed)
    age, marker = random.normal(60, 10, rows).round(1), random.lognormal(0, 0.5, rows).round(3)
    male, ward = random.random(rows) < 0.5, random.choice(["east", "north", "west"], rows)
    signal = 0.07 * (age - 60) + 0.8 * male + 0.9 * np.log(marker) - 0.9
    death, loss = random.exponential(4 * np.exp(-signal)), random.uniform(1, 12, rows)
    return pd.DataFrame(
        {
            "age": age,
            "sex": np.where(male, "male", "female"),
            "marker": marker,
            "ward": ward,
            "risk": expit(signal),
            "died": (random.random(rows) < expit(signal)).astype(int),
            "pressure": (120 + 10 * signal + random.normal(0, 10, rows)).round(1),
            "years": np.minimum(death, loss).round(3),
            "status": (death <= loss).astype(int),
        }
    )


def noise(rows, columns, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns)), columns=[f"x{place}" for place in range(columns)])
    return frame.assign(died=random.integers(0, 2, rows))


def value(report, sample, name, model="model", **where):
    return report.results.measure(model, sample, name, **where).estimate


def coefficients(report, model="model"):
    return {row.term: row.estimate for row in report.results.rows(Coefficient, model=model)}


def codes(report, **where):
    return {finding.code for finding in report.results.rows(Finding, **where)}
