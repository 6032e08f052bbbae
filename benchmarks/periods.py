"""Time a bank's report on a million loans over 20 quarters, beside the same report without periods.

    python benchmarks/periods.py [--write]

`--write` puts the table in docs/timings.md.
"""

import numpy as np
import pandas as pd
from predicting import cost
from scipy.special import expit
from tables import publish_costs

ROWS = 1_000_000
INPUTS = ("income", "debt", "age", "months", "limit")
REPORT = ["score", "loans.csv", "--outcome", "default", "--prediction", "pd", "--outline", "credit", "--grade", "grade"]
REPORT += [word for name in INPUTS for word in ("--describe", name)]
BY_QUARTER = ["--derive", "quarter=quarter(opened)", "--period", "quarter"]


def write_loans():
    random = np.random.default_rng(1)
    inputs = random.normal(size=(len(INPUTS), ROWS))
    log_odds = -3.8 + 0.5 * inputs.sum(axis=0)
    loans = {
        "opened": pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 1826, ROWS), unit="D"),
        **dict(zip(INPUTS, inputs.round(3), strict=True)),
        "grade": 1 + np.digitize(log_odds, np.linspace(-6, -1.5, 9)),
        "pd": expit(log_odds).round(6),
        "default": (random.random(ROWS) < expit(log_odds)).astype(int),
    }
    pd.DataFrame(loans).to_csv("loans.csv", index=False)


def compared(output):
    plain, monitored = (cost(*REPORT, *more, "-o", output) for more in ([], BY_QUARTER))
    return {
        "output": f"`{output}`",
        "without periods": f"{plain[0]:.1f} s, {plain[1]:.2f} GB",
        "20 quarters": f"{monitored[0]:.1f} s, {monitored[1]:.2f} GB",
        "ratio of time": f"{monitored[0] / plain[0]:.2f}",
    }


def measured():
    write_loans()
    return [compared(output) for output in ("results.json", "report.pdf")]


if __name__ == "__main__":
    publish_costs("periods", __doc__, measured)
