"""The invented samples of tests/reference, R's values for them, and short ways to run a study on them."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w

import reportgen
from reportgen.results.tables import ROW_TYPES

FOLDER = Path(__file__).parent
DEVELOPMENT, EXTERNAL, DRAWS = (pd.read_csv(FOLDER / f"{name}.csv") for name in ("development", "external", "draws"))
FULL, SMALL = "age + log(marker) + sex + stage", "age + sex"
WIDE = "age * sex + log(marker) + stage + noise * site + static"
CUTOFF, HORIZON, RESAMPLES = 0.3, 4, 12
THRESHOLDS = (0.16, 0.4, 0.56)

OUTCOMES = {
    "binary": {"column": "disease"},
    "continuous": {"column": "pressure"},
    "survival": {"column": "died", "time": "years", "horizon": HORIZON},
    "competing": {"column": "status", "time": "years", "horizon": HORIZON, "event": 1, "competing": [2]},
}
KINDS = list(OUTCOMES)
ONE_CAUSE = KINDS[:3]
RISKS = ["binary", "survival", "competing"]
NO_VALIDATION = {"bootstrap": 0, "folds": 0, "split": 0}


@cache
def from_r(script):
    return json.loads((FOLDER / f"{script}.json").read_text())


def _settings(kind):
    return OUTCOMES[kind] | {"jobs": 1} | ({"cutoffs": [CUTOFF]} if kind in RISKS else {})


def _same_patients(settings):
    """The invented patients visit several sites, which a study must confirm."""
    return {"as_is": ["patient"]} if settings.get("id") == "patient" else {}


def fit(kind, predictors=FULL, data=DEVELOPMENT, **settings):
    """With no internal validation but what is asked for."""
    settings = _settings(kind) | NO_VALIDATION | _same_patients(settings) | settings
    column, time = settings.pop("column"), settings.pop("time", None)
    return reportgen.fit(data, f"{f'Surv({time}, {column})' if time else column} ~ {predictors}", **settings)


def prediction_column(kind):
    return "risk" if kind in RISKS else "expected"


def score(kind, data=EXTERNAL, **settings):
    supplied = {} if "results" in settings else {"prediction": prediction_column(kind)}
    settings = _settings(kind) | supplied | _same_patients(settings) | settings
    return reportgen.score(data, outcome=settings.pop("column"), **settings)


def run(folder, kind, models, data=None, validation=None):
    """Several models, given by name, in one study file."""
    study = {
        "data": {"development": str(FOLDER / "development.csv")} | (data or {}),
        "outcome": OUTCOMES[kind],
        "model": [{"name": name, "predictors": predictors} for name, predictors in models.items()],
        "validation": NO_VALIDATION | (validation or {}),
        "decision": {"cutoffs": [CUTOFF]} if kind in RISKS else {},
    }
    (folder / "study.toml").write_text(tomli_w.dumps(study))
    return reportgen.run(folder / "study.toml", jobs=1)


def by_name(report, table, **wanted):
    return {row.name: row for row in report.results.rows(ROW_TYPES[table], **{"group": None} | wanted)}


def column(rows, field):
    return [getattr(row, field) for row in rows]


def close(expected, rel=1e-6, abs=1e-9):
    return pytest.approx(expected, rel=rel, abs=abs)


def assert_fields(row, expected, **tolerance):
    assert {field: getattr(row, field) for field in expected} == close(expected, **tolerance)


def assert_estimates(rows, expected, **tolerance):
    assert {name: rows[name].estimate for name in expected} == close(expected, **tolerance)


def untied(data):
    """As in common.R."""
    return data.assign(years=data.years - np.arange(len(data), 0, -1) / 1e4)


def repeated(data, times):
    return data.loc[np.repeat(data.index, times)].reset_index(drop=True)
