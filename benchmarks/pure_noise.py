"""What each method of validation says of models fitted to pure noise, where the true c is 0.5.

python benchmarks/pure_noise.py [--runs 40] [--write]
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from tables import markdown, write_between_marks

import reportgen

ROWS, COLUMNS = 300, 20
METHODS = {
    "logistic": {},
    "backward selection": {"select": "backward"},
    "ridge": {"method": "ridge"},
    "lasso": {"method": "lasso"},
    "tree": {"method": "tree"},
    "random forest": {"method": RandomForestClassifier()},
}


def one_study(settings, run):
    random = np.random.default_rng(run)
    frame = pd.DataFrame(random.normal(size=(ROWS, COLUMNS))).add_prefix("x").assign(y=random.integers(0, 2, ROWS))
    report = reportgen.fit(frame, "y ~ .", bootstrap=100, split=0, seed=run, jobs=1, **settings)
    c = report.measures.query("name == 'c'").set_index("sample")["estimate"]
    return {**c, "page one": c[report.results.models[0].evidence[0]]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    means = {
        name: pd.DataFrame(Parallel(-1)(delayed(one_study)(settings, run) for run in range(options.runs))).mean()
        for name, settings in METHODS.items()
    }
    table = pd.DataFrame(means).T[["apparent", "bootstrap", "cross_validation", "page one"]].rename_axis("method")
    text = markdown(table.map(lambda c: "–" if pd.isna(c) else f"{c:.3f}"))
    text += f"\n\nMean c over {options.runs} data sets of {ROWS} rows and {COLUMNS} noise columns."
    print(text)
    if options.write:
        write_between_marks("simulations.md", "noise", text)


if __name__ == "__main__":
    main()
