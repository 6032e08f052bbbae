"""A user's program, written from the docs of release 0.1.0. It is run in a copy of this folder, and never edited."""

import json

import pandas as pd
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression

import reportgen

first = pd.read_csv("first.csv")
later = pd.read_csv("later.csv")
seen = {}


def external_c(report, sample):
    rows = report.measures.query("name == 'c' and sample == @sample")
    return dict(zip(rows["model"], rows["estimate"], strict=True))


fitted = reportgen.fit(
    first,
    "died ~ age + sex",
    external={"Later": "later.csv"},
    compare=[LogisticRegression(tol=1e-10, max_iter=1000)],
    cutoffs=[0.3, 0.6],
    reference={"sex": "male"},
    about={"funding": "None."},
    criterion=[{"model": "model", "sample": "Later", "measure": "c", "min": 0.5}],
    bootstrap=10,
    folds=3,
    jobs=1,
    date="2027-01-02",
    progress=False,
)
seen["fit"] = external_c(fitted, "Later")["model"]
seen["coefficients"] = fitted.coefficients.query("model == 'model'")["estimate"].tolist()
seen["verdicts"] = fitted.criteria["verdict"].tolist()
seen["rows"] = fitted.samples["used"].tolist()
seen["figure"] = type(fitted.figure("calibration")).__name__
fitted.save("results.json")

for name, model in {
    "prediction": {"prediction": "risk"},
    "equation": {"equation": "-5 + 0.07*age + 0.8*(sex == 'male')"},
    "results": {"results": "results.json", "results_model": "model/recalibrated"},
    "statsmodels": {"model": smf.logit("died ~ age", first).fit(disp=False)},
}.items():
    [seen[name]] = external_c(reportgen.score(later, outcome="died", **model), "validation").values()

reportgen.run("imputed.toml", jobs=1).save("again.json")
found = reportgen.verify("again.json", data=".")
seen["verify"] = [found.verified, len(found.differences), len(found.unchecked), len(found.notes), bool(found.checked)]

try:
    reportgen.fit(first, "died ~ height")
except reportgen.InputError:
    seen["refused"] = True

print(json.dumps(seen, indent=1))
