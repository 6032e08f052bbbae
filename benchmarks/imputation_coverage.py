"""Simulate the intervals and the bias of studies with multiple imputation.

    python benchmarks/imputation_coverage.py [--runs 200] [--keep FOLDER] [--only TITLE]

The truth of a measure is the pooled model's performance in new subjects who have all their values, and that of a
coefficient is its value in a fit to those subjects. docs/simulations.md sums up the tables.
"""

import argparse
import tempfile
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from coverage_designs import Design
from coverage_study import POPULATION, one_study
from interval_coverage import COLUMNS, METHODS, judged, per_cent
from tables import markdown

import reportgen
from reportgen.data.chained_equations import ChainedEquations

MULTIPLE = {"missing": "multiple", "imputations": 20, "bootstrap": 100, "folds": 5}
DESIGNS = [
    Design("logistic", "logistic", 10, MULTIPLE),
    Design("linear", "linear", 25, MULTIPLE),
    Design("Cox", "cox", 15, MULTIPLE),
    Design("100 subjects", "logistic", 15, MULTIPLE | {"id": "group"}, groups=100, group_spread=0.7),
]
NOISE_ROWS = 200
NOISE_COLUMNS = 10
NOISE_GAPS = 0.3  # of each column


@cache
def true_coefficients(place):
    design = DESIGNS[place]
    settings = design.all_settings | {"bootstrap": 0, "folds": 0, "missing": "complete-case", "imputations": None}
    report = reportgen.fit(design.population(4 * POPULATION), design.formula, **settings)
    return report.coefficients.set_index("term")["estimate"]


def with_coefficients(place, run):
    """Those of the three predictors that have gaps, as rows like a measure's."""
    reports = []
    fit = reportgen.fit
    with patch("reportgen.fit", lambda *given, **settings: reports.append(fit(*given, **settings)) or reports[0]):
        measures = one_study(DESIGNS[place], run)
    if measures is None:
        return None
    rows = reports[0].coefficients.query("model == 'model' and term in ('x0', 'x1', 'x2[yes]')")
    truth = rows["term"].map(true_coefficients(place))
    return pd.concat([measures, rows.assign(name="coefficient", sample="apparent", run=run, truth=truth)])


def kept(path, simulate, runs):
    """Only the runs that the file lacks are simulated."""
    done = [pd.read_csv(path)] if path.exists() else []
    first = done[0]["run"].max() + 1 if done else 0
    pd.concat([*done, *map(simulate, range(first, runs))]).to_csv(path, index=False)
    return pd.read_csv(path)


def coverage_row(design, rows):
    methods = [each for each in METHODS if (rows["sample"] == each).any()]
    coverage = judged(rows).groupby(["sample", "name"])["holds"].mean()
    row = {"study, events a parameter": design.name, "runs": rows["run"].nunique()}
    row["coefficients"] = per_cent(coverage["apparent", "coefficient"])
    for column, names in COLUMNS.items():
        name = next(each for each in names if (rows["name"] == each).any())
        row[column] = " ".join(per_cent(coverage.get((each, name), np.nan)) for each in methods)
    errors = (rows["estimate"] - rows["truth"])[rows["name"] == "c"].groupby(rows["sample"]).mean()
    return row | {"bias of c": " ".join(f"{errors[each]:+.3f}" for each in methods)}


def noise_study(run):
    """Predictors that have nothing to do with the outcome, so that the true c is 0.5."""
    random = np.random.default_rng(run)
    values = random.normal(size=(NOISE_ROWS, NOISE_COLUMNS))
    frame = pd.DataFrame(np.where(random.random(values.shape) < NOISE_GAPS, np.nan, values)).add_prefix("x")
    frame["event"] = random.random(NOISE_ROWS) < 0.5
    settings = MULTIPLE | {"imputations": 10, "bootstrap": 40, "split": 0, "seed": run, "jobs": 1}
    rows = []
    for order, imputes_first in (("inside each resample and fold", False), ("first, for all rows", True)):
        with patch.object(ChainedEquations, "sets", _without_equations if imputes_first else ChainedEquations.sets):
            measures = reportgen.fit(frame, "event ~ .", **settings).measures
        rows.append(measures.query("model == 'model' and name == 'c'").assign(imputed=order, run=run))
    return pd.concat(rows)


def _without_equations(equations, blocks, own=ChainedEquations.sets):
    """As if the sets had been made elsewhere."""
    sets = own(equations, blocks)
    return sets.chosen(np.arange(len(sets)))


def noise_table(rows):
    summary = rows.groupby(["imputed", "sample"], sort=False)["estimate"].agg(["mean", "sem"])
    cells = summary.apply(lambda each: f"{each['mean']:.3f} ({each['sem']:.3f})", axis=1)
    return cells.unstack(sort=False).rename(columns=lambda name: name.replace("_", "-"))


def tables(options):
    rows = []
    for place, design in enumerate(DESIGNS):
        if options.only in design.name:
            studies = kept(options.keep / f"{design.name}.csv", partial(with_coefficients, place), options.runs)
            rows.append(coverage_row(design, studies))
    if rows:
        yield markdown(pd.DataFrame(rows))
    if options.only in "noise":
        studies = kept(options.keep / "noise.csv", noise_study, options.runs // 4)
        yield markdown(noise_table(studies))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        options.keep.mkdir(exist_ok=True)
        for table in tables(options):
            print(table, end="\n\n")
