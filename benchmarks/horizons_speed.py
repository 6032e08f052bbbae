"""Time three horizons beside R's riskRegression, and beside three runs of one horizon each, in processor seconds.

    python benchmarks/horizons_speed.py [--rscript PATH] [--write]

`--write` puts the table in docs/timings.md.
"""

import subprocess
import time
from itertools import product

import numpy as np
from cohorts import HORIZON, OUTCOMES, cohort, right_side
from speed import PEERS
from tables import publish_speed

import reportgen

HORIZONS = [HORIZON / 5, 3 * HORIZON / 5, HORIZON]
MODELS = {
    "Cox": ("cox", right_side(8), {}),
    "strata": ("cox", f"{right_side(8)} + strata(ward)", {}),
    "competing": ("competing", right_side(8), {"event": 1, "competing": [2]}),
}
RESAMPLES = {1_000: (100, 10), 10_000: (25, 2)}  # by rows: ours, and R's


def seconds(frame, model, horizon, resamples):
    kind, predictors, settings = MODELS[model]
    settings = settings | {"horizon": horizon, "bootstrap": resamples, "folds": 0, "split": 0, "jobs": 1}
    times = []
    for _ in range(2):
        start = time.process_time()
        reportgen.fit(frame, f"{OUTCOMES[kind]} ~ {predictors}", **settings)
        times.append(time.process_time() - start)
    return min(times)


def compared(model, rows, rscript, folder):
    frame = cohort(rows).assign(ward=np.array(list("abcd"))[np.arange(rows) % 4])
    frame.to_csv(folder / "cohort.csv", index=False)
    ours, theirs = RESAMPLES[rows]
    kind, predictors, _ = MODELS[model]
    command = [rscript, PEERS / "horizons.R", folder / "cohort.csv", kind, predictors, *map(str, [theirs, *HORIZONS])]
    their_fit, their_resample = map(float, subprocess.run(command, check=True, capture_output=True).stdout.split())
    fit, few, many = (seconds(frame, model, HORIZONS, count) for count in (0, 2, 2 + ours))
    resample = (many - few) / ours
    apart = sum(seconds(frame, model, each, 2 + ours) for each in HORIZONS)
    return {
        "model": model,
        "rows": f"{rows:,}",
        "run without resamples": f"{fit:.2f} s",
        "R's fit, AUC and Brier": f"{their_fit:.2f} s",
        "one more resample": f"{1000 * resample:.1f} ms",
        "in R": f"{1000 * their_resample:,.0f} ms",
        "times as fast": f"{their_resample / resample:.0f}",
        "share of three runs": f"{many / apart:.0%}",
    }


if __name__ == "__main__":
    publish_speed("horizons", __doc__, compared, product(MODELS, RESAMPLES))
