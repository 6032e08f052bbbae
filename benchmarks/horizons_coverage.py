"""How often the 95% intervals at each of three horizons hold the final model's performance in new subjects.

    python benchmarks/horizons_coverage.py [--runs 200]

The truth is counted in a population that is never censored, by no code of reportgen's but the prediction.
docs/simulations.md sums up the table.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from tables import markdown

import reportgen
from reportgen.predicting.new_rows import predict_rows
from reportgen.results.json import results_json

HORIZONS = [1, 3, 5]
CUTOFF = 0.25
ROWS = 600
POPULATION = 40_000
RESAMPLES = 100
MEASURES = ["auc", "brier", "oe_ratio", "sensitivity", "specificity", "ppv", "npv"]
SAMPLES = ["external", "bootstrap", "cross_validation"]
DESIGNS = {
    "Cox": ("x0 + x1 + x2 + x3", {}),
    "strata": ("x0 + x1 + x2 + x3 + strata(ward)", {}),
    "competing": ("x0 + x1 + x2 + x3", {"event": 1, "competing": [2], "competing_predictors": "x0 + x4"}),
}


def uncensored(design, rows, random):
    """With strata, each ward has a Weibull hazard of another shape."""
    x = random.normal(size=(5, rows))
    ward = random.integers(0, 3, rows)
    shape = np.array([0.6, 1, 1.6])[ward] if design == "strata" else 1
    event = 6 * (random.exponential(size=rows) / np.exp([0.8, 0.5, -0.4, 0, 0] @ x)) ** (1 / shape)
    other = random.exponential(14 * np.exp(-0.3 * x[0] - 0.7 * x[4])) if design == "competing" else np.inf
    columns = {f"x{place}": each for place, each in enumerate(x)}
    return pd.DataFrame(columns | {"ward": ward, "years": np.minimum(event, other), "status": 1 + (other < event)})


def followed(design, random):
    frame = uncensored(design, ROWS, random)
    lost = random.uniform(0, 12, ROWS)
    return frame.assign(years=np.minimum(frame["years"], lost), status=frame["status"] * (frame["years"] <= lost))


def truth(risk, case):
    positive = risk >= CUTOFF
    cases = case.sum()
    return {
        "auc": (rankdata(risk)[case].mean() - (cases + 1) / 2) / (len(case) - cases),
        "brier": np.mean((case - risk) ** 2),
        "oe_ratio": case.mean() / risk.mean(),
        "sensitivity": positive[case].mean(),
        "specificity": 1 - positive[~case].mean(),
        "ppv": case[positive].mean(),
        "npv": 1 - case[~positive].mean(),
    }


def one_study(design, run, population):
    random = np.random.default_rng([run, list(DESIGNS).index(design)])
    predictors, settings = DESIGNS[design]
    settings = settings | {"bootstrap": RESAMPLES, "folds": 10, "split": 0, "seed": run, "jobs": 1}
    results = reportgen.fit(
        followed(design, random),
        f"Surv(years, status) ~ {predictors}",
        external={"external": followed(design, random)},
        horizon=HORIZONS,
        cutoffs=[CUTOFF],
        **settings,
    ).results
    risks = predict_rows(results_json(results), population).table
    for horizon in HORIZONS:
        case = ((population["status"] == 1) & (population["years"] <= horizon)).to_numpy()
        true = truth(risks[f"prediction_{horizon}"].to_numpy(), case)
        for row in results.at(horizon).measures:
            if row.name in true and row.sample in SAMPLES and row.model == "model" and row.lower is not None:
                yield design, row.sample, horizon, row.name, row.lower <= true[row.name] <= row.upper


def coverage(runs):
    held = []
    for design in DESIGNS:
        population = uncensored(design, POPULATION, np.random.default_rng(0))
        held += [row for run in range(1, runs + 1) for row in one_study(design, run, population)]
    frame = pd.DataFrame(held, columns=["model", "sample", "horizon", "measure", "held"])
    return 100 * frame.groupby(["model", "sample", "measure", "horizon"], sort=False)["held"].mean()


def tabulated(shares):
    """The three horizons share a cell."""
    cells = shares.groupby(level=[0, 1, 2], sort=False).agg(lambda each: " ".join(f"{share:.0f}" for share in each))
    return markdown(cells.unstack(sort=False)[MEASURES].reset_index())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    shares = coverage(options.runs)
    print(tabulated(shares))
    print(f"Mean {shares.mean():.1f}%; {shares.between(93, 97).sum()} of {len(shares)} from 93% to 97%.")
