"""A raw export, and the means to compare a study of it with one of a copy that pandas has prepared."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError

QUICK = {"bootstrap": 0, "folds": 0, "split": 0, "jobs": 1}


def registry(rows=400, seed=1):
    random = np.random.default_rng(seed)
    onset = pd.Timestamp("2016-01-01") + pd.to_timedelta(random.integers(0, 5 * 365, rows), "D")
    age = random.uniform(12, 90, rows)
    smoking = random.choice(["n", "x", "c", "occasional"], rows)
    risk = (age - 50) / 25 + 0.6 * (smoking == "c")
    days = np.ceil(random.exponential(1500 * np.exp(-risk))).clip(1, 3000)
    return pd.DataFrame(
        {
            "born": onset - pd.to_timedelta(np.round(age * 365.25), "D"),
            "onset": onset,
            "last_seen": onset + pd.to_timedelta(days, "D"),
            "days": days,
            "age": age.round(1),
            "chol": random.lognormal(5.3, 0.2, rows).round(),
            "smoking": smoking,
            "centre": random.choice(["Bern", "Basel"], rows),
            "status": np.where(days < 3000, random.choice([0, 1, 2, 2, 2], rows), 0),
            "died": (random.random(rows) < 1 / (1 + np.exp(-risk))).astype(int),
        }
    )


def fit(data, formula, **settings):
    return reportgen.fit(data, formula, **QUICK | settings).results


def refusal(data, formula, **settings):
    with pytest.raises(InputError) as caught:
        fit(data, formula, **settings)
    return str(caught.value)


def numbers(results):
    measures = {(row.sample, row.name, row.at, row.group): row.estimate for row in results.measures}
    found = measures | {place: row.estimate for place, row in enumerate(results.coefficients)}
    return {key: value for key, value in found.items() if value is not None}


def assert_same(results, expected):
    assert numbers(results) == pytest.approx(numbers(expected), rel=1e-7, abs=1e-9)


def notes(results):
    return {each.values["case"]: each for each in results.findings if each.code in ("file_read", "doubtful_input")}
