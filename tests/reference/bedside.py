"""The models of bedside.R."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

import reportgen

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "bedside.json").read_text())
HEART = pd.read_csv(HERE.parents[1] / "examples/coronary/cleveland.csv")
BREAST = pd.read_csv(HERE.parents[1] / "examples/breast_cancer/gbsg.csv")
MODELS = {
    "logistic": (HEART, "disease ~ rcs(age, c(40, 52, 60, 68)) * sex + chest_pain + st_depression", {"event": "yes"}),
    "linear": (HEART, "st_depression ~ age + sex + chest_pain + exercise_angina", {"type": "continuous"}),
    "cox": (
        BREAST,
        "Surv(years, recurrence_or_death) ~ rcs(age, c(40, 52, 66)) + size + log(nodes) + hormone_therapy",
        {"event": "yes", "horizon": 5},
    ),
}


@cache
def fitted(name):
    data, formula, settings = MODELS[name]
    return reportgen.fit(data, formula, folds=0, split=0, **settings)
