"""Simulate how often the 95% intervals hold the truth, and how often the calibration tests reject a right model.

    python benchmarks/interval_coverage.py [--runs 500] [--write]

The truth is the final model's performance in 100,000 new subjects. `--write` puts the tables in docs/intervals.md.
"""

import argparse
import functools

import numpy as np
import pandas as pd
from cohorts import HORIZON, OUTCOMES, cohort, right_side
from joblib import Parallel, delayed
from tables import markdown, write_between_marks

import reportgen
from reportgen.data.sample import BinaryResponse, Response, Sample
from reportgen.models.stored import read_stored
from reportgen.outcomes import BINARY, CONTINUOUS, SURVIVAL
from reportgen.outcomes.survival.response import SurvivalResponse
from reportgen.results.json import results_json
from reportgen.validation.workers import quiet_arithmetic

PARAMETERS, POPULATION, CUTOFF = 8, 100_000, 0.3
EVENTS_PER_PARAMETER = (5, 10, 50)
TYPES = {"logistic": BINARY, "linear": CONTINUOUS, "cox": SURVIVAL}
MODELS = {
    "Binary": ("logistic", None),
    "Continuous": ("linear", None),
    "Survival": ("cox", None),
    "Binary, by a tree": ("logistic", "tree"),
}
SAMPLES = {"bootstrap": "boot", "cross_validation": "CV", "external": "ext"}


@functools.cache
def population(kind):
    """The new subjects, and the share of them who count as events."""
    frame = cohort(POPULATION, PARAMETERS, seed=0).sort_values("years")
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category"))
    time, status = frame["years"].to_numpy(), frame["died"].to_numpy()
    response, share = {
        "linear": (Response(frame["amount"].to_numpy()), 1),
        "logistic": (BinaryResponse(frame["event"].to_numpy(float)), frame["event"].mean()),
        "cox": (SurvivalResponse(status * (time <= HORIZON) * 1.0, time, status, HORIZON, 1), status.mean()),
    }[kind]
    return Sample("population", "the population", frame, response), share


def truth(kind, report):
    sample, outcome = population(kind)[0], TYPES[kind]
    predictor, _ = read_stored(results_json(report.results), "the results", None)
    with quiet_arithmetic():
        plain = outcome.evaluation(sample.response, predictor.predict(sample))
        quick = plain.reweighted(np.ones((1, POPULATION)))
        values = {each.name: each.of(quick, CUTOFF).value[0] for each in outcome.measures if not each.is_count}
        return values | {each.name: each.summary(plain.curve.distances) for each in outcome.curve_measures}


def rows_for(kind, events_per_parameter):
    return round(events_per_parameter * PARAMETERS / population(kind)[1])


def one_study(kind, method, events_per_parameter, run):
    rows = rows_for(kind, events_per_parameter)
    both = cohort(2 * rows, PARAMETERS, seed=[run + 1, events_per_parameter])
    try:
        report = reportgen.fit(
            both[:rows],
            f"{OUTCOMES[kind]} ~ {right_side(PARAMETERS)}",
            external={"external": both[rows:]},
            horizon=HORIZON if kind == "cox" else None,
            cutoffs=None if kind == "linear" else [CUTOFF],
            method=method,
            split=0,
            seed=run,
            jobs=1,
        )
    except reportgen.InputError:  # separation: no report, so no interval to judge
        return None
    measures = report.measures.assign(kind=kind, size=events_per_parameter, run=run)
    return measures.assign(truth=measures["name"].map(truth(kind, report))).dropna(subset="truth")


def coverage_table(measures):
    """Of the intervals that were given."""
    given = measures[measures["sample"].isin(SAMPLES)].dropna(subset=["lower", "upper"])
    holds = given["truth"].between(given["lower"] - 1e-9, given["upper"] + 1e-9) * 100
    table = holds.groupby([given["name"], given["sample"], given["size"]], sort=False).mean().unstack([1, 2])
    table = table[[(sample, size) for sample in SAMPLES for size in EVENTS_PER_PARAMETER if (sample, size) in table]]
    table.columns = [f"{SAMPLES[sample]} {size}" for sample, size in table.columns]
    return table.map(lambda share: f"**{share:.0f}**" if round(share) < 90 else f"{share:.0f}").rename_axis("measure")


def rejects(events_per_parameter, run):
    """Whether each test rejects predictions that are the true risks."""
    random = np.random.default_rng([run, events_per_parameter])
    risk = cohort(rows_for("logistic", events_per_parameter), seed=[run + 1, 0])["risk"]
    frame = pd.DataFrame({"risk": risk, "event": random.random(len(risk)) < risk})
    report = reportgen.score(frame, outcome="event", prediction="risk")
    tests = report.tests.set_index("name")["p_value"]
    found = tests[["calibration", "intercept", "slope", "spiegelhalter", "hosmer_lemeshow"]] < 0.05
    return {**found, "ICI interval excludes 0": report.results.measure("model", "validation", "ici").lower > 0}


def size_table(runs):
    rates = {
        f"{size * PARAMETERS} events": pd.DataFrame(
            Parallel(-1)(delayed(rejects)(size, run) for run in range(runs))
        ).mean()
        for size in EVENTS_PER_PARAMETER
    }
    return pd.DataFrame(rates).map(lambda share: f"{100 * share:.1f}").rename_axis("test")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    parts = [f"Coverage in per cent, from {options.runs:,} studies a column."]
    for title, (kind, method) in MODELS.items():
        studies = (
            delayed(one_study)(kind, method, size, run) for size in EVENTS_PER_PARAMETER for run in range(options.runs)
        )
        parts += [f"### {title}", markdown(coverage_table(pd.concat(Parallel(-1)(studies))))]
    parts += [
        "### Size of the tests",
        f"Per cent rejected at the 5% level, from {4 * options.runs:,} samples a column.",
    ]
    text = "\n\n".join([*parts, markdown(size_table(4 * options.runs))])
    print(text)
    if options.write:
        write_between_marks("intervals.md", "coverage", text)


if __name__ == "__main__":
    import interval_coverage  # under its own name, so that worker processes can import the cached population

    interval_coverage.main()
