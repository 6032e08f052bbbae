"""Simulate how often the 95% intervals of a sampled study hold the population's truth, and the size of its tests.

    python benchmarks/sampling_coverage.py [--runs 200] [--jobs 2] [--keep FOLDER]

`--keep` stores each design's studies, as in interval_coverage.py. docs/simulations.md sums up the tables.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from coverage_study import POPULATION
from interval_coverage import coverage_row, simulate
from joblib import Parallel, delayed
from sampling_designs import SAMPLED_DESIGNS
from tables import markdown

import reportgen
from reportgen.results.effects import TermTest

NO_RESAMPLING = {"bootstrap": 0, "folds": 0}
CHECKS = ["linearity", "proportional_hazards"]
TRUTH_ROWS = 4 * POPULATION


def true_coefficients(design):
    settings = design.all_settings | NO_RESAMPLING | {"sampling": None}
    return reportgen.fit(design.population(TRUTH_ROWS), design.formula, **settings).coefficients["estimate"]


def one_fit(design, run, truth):
    """With one more predictor, which is noise."""
    random = np.random.default_rng([run, 4])
    frame = design.sample([run + 1, 5])
    frame = frame.assign(noise=random.choice(list("abc"), len(frame)))
    report = reportgen.fit(frame, f"{design.formula} + noise", **design.all_settings | NO_RESAMPLING)
    rows = report.coefficients.iloc[: len(truth)]
    holds = truth.between(rows["lower"], rows["upper"])[rows["term"] != "Intercept"]
    [test] = report.results.rows(TermTest, column="noise", part="all")
    checks = report.tests[report.tests["name"].isin(CHECKS) & report.tests["group"].notna()]
    return {
        "coefficients covered": holds.mean(),
        "Wald test of noise rejects": test.p_value < 0.05,
        "checks of assumptions reject": (checks["p_value"] < 0.05).mean(),
    }


def fit_row(design, options):
    path = options.keep / f"fits, {design.name}.csv"
    if not path.exists():
        truth = true_coefficients(design)
        fits = Parallel(options.jobs)(delayed(one_fit)(design, run, truth) for run in range(options.runs))
        pd.DataFrame(fits).to_csv(path, index=False)
    fits = pd.read_csv(path)
    return {"study": design.name, "runs": len(fits), **{name: f"{100 * fits[name].mean():.1f}" for name in fits}}


def tables(options):
    rows = [coverage_row(design, simulate(design, options)) for design in SAMPLED_DESIGNS]
    yield markdown(pd.DataFrame(rows).rename(columns={"study, events a parameter": "study"}))
    yield markdown(pd.DataFrame([fit_row(design, options) for design in SAMPLED_DESIGNS]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        options.keep.mkdir(exist_ok=True)
        text = "\n\n".join(tables(options))
    print(text)


if __name__ == "__main__":
    main()
