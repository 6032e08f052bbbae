"""Time a sampled study beside R's survey, and beside the same study without its design, in processor seconds.

    python benchmarks/sampling_speed.py [--rscript PATH] [--write]

`--write` puts the table in docs/timings.md.
"""

import subprocess
import time
from itertools import product

import numpy as np
from cohorts import HORIZON, cohort
from speed import FORMULAS, PEERS
from tables import publish_speed

import reportgen

DESIGN = {"weights": "w", "strata": "stratum", "units": "unit"}
RESAMPLES = {2_000: (200, 100), 50_000: (40, 50)}  # by rows: ours, and R's
UNITS = 100


def survey(rows):
    units = np.arange(rows) % UNITS
    weights = np.random.default_rng(1).lognormal(0, 0.6, rows).round(3)
    return cohort(rows).assign(w=weights, stratum=units // 2, unit=units % 2)


def seconds(frame, kind, resamples, sampling):
    settings = {"horizon": HORIZON} if kind == "cox" else {}
    settings |= {"bootstrap": resamples, "folds": 0, "split": 0, "jobs": 1, "sampling": sampling}
    times = []
    for _ in range(3):
        start = time.process_time()
        reportgen.fit(frame, FORMULAS[kind], **settings)
        times.append(time.process_time() - start)
    return min(times)


def compared(kind, rows, rscript, folder):
    frame = survey(rows)
    frame.to_csv(folder / "survey.csv", index=False)
    ours, theirs = RESAMPLES[rows]
    command = [rscript, PEERS / "survey.R", folder / "survey.csv", kind, FORMULAS[kind], str(theirs)]
    their_fit, their_resample = map(float, subprocess.run(command, check=True, capture_output=True).stdout.split())
    fit, few, many = (seconds(frame, kind, count, DESIGN) for count in (0, 2, 2 + ours))
    resample = (many - few) / ours
    return {
        "model": kind,
        "rows": f"{rows:,}",
        "run without resamples": f"{fit:.2f} s",
        "survey's fit alone": f"{their_fit:.2f} s",
        "one more resample": f"{1000 * resample:.1f} ms",
        "survey's refit alone": f"{1000 * their_resample:.1f} ms",
        "times as fast": f"{their_resample / resample:.1f}",
        "cost of the design": f"{many / seconds(frame, kind, 2 + ours, None):.2f}x",
    }


if __name__ == "__main__":
    publish_speed("sampling", __doc__, compared, product(("logistic", "linear", "cox"), RESAMPLES))
