"""Simulate how often the findings condemn a right model, and how often they catch or praise a wrong one.

    python benchmarks/verdicts.py [--runs 500] [--only WORD] [--part verdicts|alarms]

docs/simulations.md sums up the tables.
"""

import argparse
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit
from tables import markdown

import reportgen
from reportgen.results.timeline import first_alarm

HORIZON = 5
PRAISE = {"calibration_close", "calibration_acceptable", "carries_over"}
OUTCOMES = {
    "binary": {"outcome": "event", "prediction": "risk"},
    "survival": {"outcome": "died", "time": "years", "horizon": HORIZON, "prediction": "risk"},
    "continuous": {"outcome": "amount", "prediction": "mean"},
}


def sample(random, rows, level=-1.7, spread=1.0, dependence=0.0, clusters=0, between=0.0):
    """`risk` and `mean` are the true predictions; with `between`, they are right on average over the clusters."""
    age, marker = random.normal(size=(2, rows))
    signal = spread * (0.85 * age + 0.5 * marker)
    cluster = np.arange(rows) % max(clusters, 1)
    own_risk = expit(level + signal + random.normal(0, between, max(clusters, 1))[cluster])
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    death = random.exponential(HORIZON / -np.log1p(-own_risk))
    loss = random.exponential(15 * np.exp(-dependence * signal))
    frame = {
        "age": age,
        "marker": marker,
        "risk": expit((level + signal)[:, None] + between * nodes) @ weights / weights.sum(),
        "mean": signal,
        "event": (death <= HORIZON) * 1,
        "years": np.minimum(death, loss),
        "died": (death <= loss) * 1,
        "amount": signal + random.normal(size=rows),
        "age_band": np.digitize(age, [-0.6, 0, 0.6]),
        "centre": cluster,
        "late": np.arange(rows) >= rows * 2 // 3,
    }
    return pd.DataFrame(frame | {f"group{place}": random.integers(0, 3, rows) for place in range(5)})


def scored(random, rows, samples=1, kind="binary", times=1.0, settings=(), case_mix=False, **design):
    """With the predicted risks multiplied by `times`. A sample of 500 rows has about 100 events."""
    frames = []
    for _ in range(samples):
        varied = {"spread": random.uniform(0.6, 1.4), "level": random.uniform(-2.3, -1.1)} if case_mix else {}
        frame = sample(random, rows, **design | varied)
        frames.append(frame.assign(risk=np.minimum(times * frame["risk"], 0.999)))
    external = {f"sample {place}": frame for place, frame in enumerate(frames[1:], 2)}
    cutoffs = None if kind == "continuous" else [0.1, 0.3]
    return reportgen.score(frames[0], external=external, cutoffs=cutoffs, jobs=1, **OUTCOMES[kind], **dict(settings))


def fitted(random, rows, **settings):
    return reportgen.fit(sample(random, rows), "event ~ age + marker", bootstrap=100, jobs=1, **settings)


def as_device(random, rows, subgroups, blind=0.0):
    """A score with a cut-off of its own. `blind` is the share of cases that it misses at one level of group0."""
    frame = sample(random, rows)
    is_missed = (frame["group0"] == 0) & (random.random(rows) < blind)
    frame["points"] = 50 + 10 * (random.normal(size=rows) + 2 * frame["event"] * ~is_missed)
    settings = {"scale": "score", "cutoffs": [57], "subgroups": subgroups}
    return reportgen.score(frame, outcome="event", prediction="points", jobs=1, **settings)


def monitored(random, periods, rows, kind="binary", late=1.0, repeats=1, case_mix=False, **design):
    """`rows` in each period. In the last quarter of the periods the true risks are `late` times those predicted.

    With `repeats`, a subject stays in that many periods with the one outcome, as in a bank's overlapping windows.
    """
    frames = []
    for period in range(0, periods, repeats):
        varied = {"level": random.uniform(-2.0, -1.4)} if case_mix else {}
        frame = sample(random, rows, **design | varied).assign(subject=period * rows + np.arange(rows))
        frame["risk"] /= late if period >= 0.75 * periods else 1
        frames += [frame.assign(period=period + place) for place in range(repeats)]
    settings = {"period": "period", "describe": ["age", "group0"], "id": "subject" if repeats > 1 else None}
    return reportgen.score(pd.concat(frames, ignore_index=True), jobs=1, **OUTCOMES[kind], **settings)


def refittable(random, **design):
    """Fitted to so many rows that it is right, and validated where the closed test can go on to a refit."""
    external = {"other": sample(random, 2500, **design)}
    development = sample(random, 40_000, clusters=1000, between=design["between"]).drop(columns="centre")
    settings = {"bootstrap": 0, "folds": 0, "split": 0, "cluster": "centre"}
    return reportgen.fit(development, "event ~ age + marker", external=external, jobs=1, **settings)


def on_noise(random):
    frame = sample(random, 500, spread=0).drop(columns=["age_band"])
    return reportgen.fit(frame, "event ~ age + marker + group0 + group1 + group2", bootstrap=100, split=0, jobs=1)


SUBGROUPS = {"subgroups": ["age_band", *(f"group{place}" for place in range(5))]}
CLUSTERS = {"cluster": "centre"}
RIGHT = {
    "1 sample, 30 events": partial(scored, rows=150),
    "1 sample, 100 events": partial(scored, rows=500),
    "1 sample, 1,000 events": partial(scored, rows=5000),
    "1 sample, 100 events at a risk of 2%": partial(scored, rows=5000, level=-4.35),
    "3 samples of 100 events": partial(scored, rows=500, samples=3),
    "10 samples of 100 events, differing in case mix": partial(scored, rows=500, samples=10, case_mix=True),
    "10 samples of 20 events": partial(scored, rows=100, samples=10),
    "an age band as subgroup, 400 events": partial(scored, rows=2000, settings={"subgroups": ["age_band"]}),
    "19 subgroups in each of 3 samples of 200 events": partial(scored, rows=1000, samples=3, settings=SUBGROUPS),
    "50 clusters of 2 events": partial(scored, rows=500, clusters=50, settings=CLUSTERS),
    "10 unlike clusters of 50 events": partial(scored, rows=2500, clusters=10, between=0.5, settings=CLUSTERS),
    "survival, 3 samples of 100 events": partial(scored, rows=600, samples=3, kind="survival"),
    "survival, censoring follows the risk": partial(scored, rows=2000, kind="survival", dependence=1),
    "continuous, 3 samples, 4 age bands": partial(
        scored, rows=200, samples=3, kind="continuous", settings={"subgroups": ["age_band"]}
    ),
    "fitted, with a given split and 4 age bands": partial(fitted, rows=3000, split="late", subgroups=["age_band"]),
    "chosen cut-offs and measures, 19 subgroups, 400 events": partial(
        scored, rows=2000, settings=SUBGROUPS | {"measures": ["sensitivity", "specificity", "c"]}
    ),
    "a score at its cut-off, 19 subgroups, 200 events": partial(as_device, rows=1000, **SUBGROUPS),
    "a score at its cut-off, 3 subgroups of 15 events": partial(as_device, rows=225, subgroups=["group0"]),
}
BLIND = {"half the cases in one of 19 subgroups": partial(as_device, rows=1000, blind=0.5, **SUBGROUPS)}
IN_CLUSTERS = {
    "10 like clusters": partial(scored, rows=2500, clusters=10, settings=CLUSTERS),
    "10 unlike clusters": partial(scored, rows=2500, clusters=10, between=0.5, settings=CLUSTERS),
    "25 unlike clusters, with a refit": partial(refittable, clusters=25, between=0.5),
}
WRONG = {
    "half the true risk": partial(scored, rows=1000, times=0.5),
    "1.5 times the true risk": partial(scored, rows=1000, times=1.5),
    "half, over 10 samples": partial(scored, rows=100, samples=10, times=0.5),
    "1.5 times, over 10 samples": partial(scored, rows=100, samples=10, times=1.5),
    "half, in 10 clusters": partial(scored, rows=1000, clusters=10, times=0.5, settings=CLUSTERS),
    "1.5 times, in 10 clusters": partial(scored, rows=1000, clusters=10, times=1.5, settings=CLUSTERS),
    "half, survival": partial(scored, rows=1150, kind="survival", times=0.5),
    "1.5 times, survival": partial(scored, rows=1150, kind="survival", times=1.5),
}
STEADY = {
    "4 periods of 100 events": partial(monitored, periods=4, rows=500),
    "20 periods of 20 events": partial(monitored, periods=20, rows=100),
    "60 periods of 4 events": partial(monitored, periods=60, rows=20),
    "12 periods of 20 events at a risk of 2%": partial(monitored, periods=12, rows=1000, level=-4.35),
    "8 periods of 40 events, differing in case mix": partial(monitored, periods=8, rows=200, case_mix=True),
    "8 periods of 40 events, each subject in 4": partial(monitored, periods=8, rows=200, repeats=4),
    "survival, 8 periods of 30 events": partial(monitored, periods=8, rows=180, kind="survival"),
    "continuous, 8 periods of 50 rows": partial(monitored, periods=8, rows=50, kind="continuous"),
}
DRIFTING = {
    "1.5 times, 8 periods of 100 events": partial(monitored, periods=8, rows=500, late=1.5),
    "twice, 8 periods of 20 events": partial(monitored, periods=8, rows=100, late=2),
}


def findings_of(make, run):
    report = make(np.random.default_rng(run))
    found = {(each.code, each.severity) for each in report.results.findings}
    if any(first_alarm(report.results.cusum, direction) for direction in ("rise", "fall")):
        found.add(("cusum", "alarm"))
    return found


def simulated(scenarios, options):
    for name, make in scenarios.items():
        if options.only in name:
            reports = Parallel(options.jobs)(delayed(findings_of)(make, run) for run in range(options.runs))
            serious = Counter(code for found in reports for code, severity in found if severity == "serious")
            print(name, dict(serious), flush=True)
            yield name, reports


def share(reports, wanted):
    return f"{100 * np.mean([any(wanted(*each) for each in found) for found in reports]):.1f}"


def is_serious(code, severity):
    return severity == "serious"


def table(heading, scenarios, columns, options):
    rows = {
        name: [share(reports, wanted) for wanted in columns.values()] for name, reports in simulated(scenarios, options)
    }
    return markdown(pd.DataFrame.from_dict(rows, orient="index", columns=list(columns)).rename_axis(heading))


def verdict_tables(options):
    caught = {"miscalibrated": lambda code, _: code == "miscalibrated", "praised": lambda code, _: code in PRAISE}
    benefit = {"has a higher net benefit": lambda code, _: code == "net_benefit", "a serious finding": is_serious}
    return [
        table("a right model", RIGHT, {"a serious finding": is_serious}, options),
        table("a wrong model, with 200 events in all", WRONG, caught, options),
        table("a score that misses", BLIND, {"a serious finding": is_serious}, options),
        table("a right model in", IN_CLUSTERS, {"is updated": lambda code, _: code == "update_chosen"}, options),
        table("a model of pure noise", {"5 predictors, 80 events": on_noise}, benefit, options),
    ]


def alarm_tables(options):
    alarms = {
        "drift": lambda code, _: code == "drift",
        "CUSUM": lambda code, _: code == "cusum",
        "either": lambda code, _: code in ("drift", "cusum"),
        "a serious finding": is_serious,
    }
    return [
        table("a right model over time", STEADY, alarms, options),
        table("true risks in the last quarter of the periods", DRIFTING, alarms, options),
    ]


PARTS = {"verdicts": verdict_tables, "alarms": alarm_tables}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--only", default="")
    parser.add_argument("--part", choices=PARTS)
    options = parser.parse_args()
    for part in [options.part] if options.part else PARTS:
        print(f"Per cent of {options.runs:,} reports a row.", *PARTS[part](options), sep="\n\n")


if __name__ == "__main__":
    main()
