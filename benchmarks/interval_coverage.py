"""Simulate how often the 95% intervals hold the truth, and how often the calibration tests reject a right model.

    python benchmarks/interval_coverage.py [--runs 200] [--jobs 2] [--keep FOLDER] [--rscript PATH] [--size]

`--keep` stores each design's studies, so that a later call simulates only those that are missing. `--rscript` adds the
comparison with rms. `--size` simulates the tests instead. docs/simulations.md sums up the tables.
"""

import argparse
import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import cohort
from coverage_designs import DESIGNS, RESAMPLES, ROWS_PER_EVENT
from coverage_study import one_study
from joblib import Parallel, delayed
from tables import markdown

import reportgen

METHODS = {
    "bootstrap": "boot",
    "cross_validation": "CV",
    "leave_one_cluster_out": "clusters out",
    "external": "ext",
    "pooled": "pooled",
}
COLUMNS = {
    "c": ["c"],
    "slope": ["calibration_slope"],
    "level": ["oe_ratio", "calibration_intercept"],  # the first that the outcome has
    "overall": ["scaled_brier", "r2"],
}
BESIDE_RMS = ("logistic, 2.5", "logistic, 10")
SIZE_SAMPLES = 2000
LEAST = 90  # per cent


def simulate(design, options):
    path = options.keep / f"{design.name}.csv"
    if not path.exists():
        studies = Parallel(options.jobs)(delayed(one_study)(design, run) for run in range(options.runs))
        pd.concat(studies).to_csv(path, index=False)
    return pd.read_csv(path)


def judged(rows):
    """The intervals that were given, with whether each holds the truth. A sure risk that fails makes that infinite."""
    given = rows[np.isfinite(rows["truth"])].dropna(subset=["lower", "upper"])
    return given.assign(holds=given["truth"].between(given["lower"] - 1e-9, given["upper"] + 1e-9) * 100.0)


def by_method(design, rows):
    """A pooled value has the population's truth only where the clusters are alike."""
    pooled = rows["group"].notna()
    rows = rows.assign(sample=rows["sample"].mask(pooled, "pooled"))
    return rows[~pooled] if design.group_spread else rows


def per_cent(share):
    if np.isnan(share):
        return "–"
    return f"**{share:.0f}**" if round(share) < LEAST else f"{share:.0f}"


def coverage_row(design, rows):
    rows = by_method(design, rows)
    methods = [each for each in METHODS if (rows["sample"] == each).any()]
    coverage = judged(rows).groupby(["sample", "name"])["holds"].mean().loc[methods]
    row = {
        "study, events a parameter": design.name,
        "runs": rows["run"].nunique(),
        "methods": ", ".join(METHODS[each] for each in methods),
    }
    for column, names in COLUMNS.items():
        name = next(each for each in names if (rows["name"] == each).any())
        row[column] = " ".join(per_cent(coverage.get((each, name), np.nan)) for each in methods)
    method, name = coverage.idxmin()
    return row | {"lowest of all measures": f"{per_cent(coverage.min())} `{name}`, {METHODS[method]}"}


def rms_limits(design, options):
    path = options.keep / f"rms, {design.name}.csv"
    if not path.exists():
        studies = options.keep / "studies.csv"
        samples = [design.sample([run + 1, 0]).assign(run=run) for run in range(options.runs)]
        pd.concat(samples).to_csv(studies, index=False)
        script = Path(__file__).parent / "peers" / "validate.R"
        command = [options.rscript, script, studies, design.formula, str(RESAMPLES)]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        pd.read_csv(io.StringIO(printed)).to_csv(path, index=False)
    return pd.read_csv(path)


def rms_rows(design, rows, options):
    """On the same studies, but each with its own resamples."""
    theirs = rms_limits(design, options)
    ours = rows[rows["sample"] == "bootstrap"].merge(theirs[["run", "name"]])
    theirs = theirs.merge(ours[["run", "name", "truth"]])
    for source, limits in {"reportgen": judged(ours), "rms": judged(theirs)}.items():
        cells = {
            name: f"{per_cent(own['holds'].mean())} ({(own['upper'] - own['lower']).median():.3f})"
            for name, own in limits.groupby("name")
        }
        yield {"study": design.name, "runs": limits["run"].nunique(), "limits of": source, **cells}


def rejects(events, run):
    """Whether each test rejects predictions that are the true risks."""
    random = np.random.default_rng([run, events])
    risk = cohort(round(events * ROWS_PER_EVENT["logistic"]), seed=[run + 1, 0])["risk"]
    frame = pd.DataFrame({"risk": risk, "event": random.random(len(risk)) < risk})
    tests = reportgen.score(frame, outcome="event", prediction="risk").tests.set_index("name")["p_value"]
    return tests[["calibration", "intercept", "slope", "spiegelhalter", "hosmer_lemeshow"]] < 0.05


def size_table(options):
    rates = {}
    for events in (40, 80, 400):
        found = Parallel(options.jobs)(delayed(rejects)(events, run) for run in range(SIZE_SAMPLES))
        rates[f"{events} events"] = pd.DataFrame(found).mean()
    return pd.DataFrame(rates).map(lambda share: f"{100 * share:.1f}").rename_axis("test")


def coverage_tables(options):
    studies = {design.name: simulate(design, options) for design in DESIGNS}
    yield "Coverage in per cent. A true 95 has a standard error of 2.2 in 100 runs, and of 1.1 in 400."
    yield markdown(pd.DataFrame([coverage_row(design, studies[design.name]) for design in DESIGNS]))
    if options.rscript:
        compared = [design for design in DESIGNS if design.name in BESIDE_RMS]
        yield "### Beside rms"
        yield "Coverage of the bootstrap intervals in the same studies, with their median width."
        yield markdown(pd.DataFrame([row for each in compared for row in rms_rows(each, studies[each.name], options)]))


def size_tables(options):
    yield f"Per cent rejected at the 5% level when the risks are true, from {SIZE_SAMPLES:,} samples a column."
    yield markdown(size_table(options))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--rscript")
    parser.add_argument("--size", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        options.keep.mkdir(exist_ok=True)
        text = "\n\n".join(size_tables(options) if options.size else coverage_tables(options))
    print(text)


if __name__ == "__main__":
    main()
