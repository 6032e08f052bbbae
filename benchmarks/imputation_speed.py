"""Time one more resample with multiple imputation beside R's mice and a regression, in processor seconds.

    python benchmarks/imputation_speed.py [--rscript PATH] [--write]

`--write` puts the table in docs/timings.md.
"""

import subprocess
import time

import numpy as np
from cohorts import HORIZON, OUTCOMES
from cohorts import cohort as whole_cohort
from speed import PEERS
from tables import publish_speed

import reportgen

NUMBERS = [f"x{place}" for place in range(8)]
PREDICTORS = [*NUMBERS, "smoker", "stage"]
GAPS = {
    "3 numbers": NUMBERS[:3],
    "2 numbers, 2 factors": [*NUMBERS[:2], "smoker", "stage"],
    "all 10": PREDICTORS,
}
CASES = [
    *(("logistic", 2_000, gaps) for gaps in GAPS),
    ("linear", 2_000, "2 numbers, 2 factors"),
    ("cox", 2_000, "2 numbers, 2 factors"),
    ("logistic", 300, "2 numbers, 2 factors"),
    ("logistic", 20_000, "2 numbers, 2 factors"),
]
RESAMPLES = {300: (300, 10), 2_000: (200, 8), 20_000: (20, 2)}  # by rows: ours, and R's
OUTCOME_COLUMNS = {"logistic": ["event"], "linear": ["amount"], "cox": ["years", "died"]}
MISSING = 0.15  # of each column that has gaps


def cohort(kind, rows, gaps):
    random = np.random.default_rng(1)
    frame = whole_cohort(rows, 12)
    frame["smoker"] = np.where(frame["x0"] + random.normal(0, 2, rows) > 0.5, "yes", "no")
    frame["stage"] = np.array(["I", "II", "III"])[np.digitize(frame["x1"] + random.normal(0, 2, rows), [-1, 1])]
    for name in GAPS[gaps]:
        frame[name] = frame[name].mask(random.random(rows) < MISSING)
    return frame[[*PREDICTORS, *OUTCOME_COLUMNS[kind]]]


def seconds(frame, formula, kind, resamples):
    settings = {"horizon": HORIZON} if kind == "cox" else {}
    settings |= {"missing": "multiple", "imputations": 5, "bootstrap": resamples, "folds": 0, "split": 0, "jobs": 1}
    times = []
    for _ in range(2):
        start = time.process_time()
        reportgen.fit(frame, formula, **settings)
        times.append(time.process_time() - start)
    return min(times)


def compared(kind, rows, gaps, rscript, folder):
    frame = cohort(kind, rows, gaps)
    frame.to_csv(folder / "gaps.csv", index=False)
    formula = f"{OUTCOMES[kind]} ~ {' + '.join(PREDICTORS)}"
    ours, theirs = RESAMPLES[rows]
    command = [rscript, PEERS / "mice.R", folder / "gaps.csv", kind, formula, str(theirs)]
    their_resample = float(subprocess.run(command, check=True, capture_output=True).stdout)
    few, many = (seconds(frame, formula, kind, count) for count in (2, 2 + ours))
    resample = (many - few) / ours
    return {
        "model": kind,
        "rows": f"{rows:,}",
        "columns with gaps": gaps,
        "one more resample": f"{1000 * resample:.1f} ms",
        "mice and the refit alone": f"{1000 * their_resample:.0f} ms",
        "times as fast": f"{their_resample / resample:.0f}",
    }


if __name__ == "__main__":
    publish_speed("imputation", __doc__, compared, CASES)
