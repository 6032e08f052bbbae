"""Time `reportgen predict` beside `reportgen score`, with the same stored model on the same million rows.

    python benchmarks/predicting.py [--write]

`--write` puts the table in docs/timings.md.
"""

import os

from cohorts import HORIZON, OUTCOMES, right_side
from speed import COMMAND, data_file, process
from tables import publish_costs

ROWS = 1_000_000
TIMED = ["--horizon", str(HORIZON)]
COMPETING = [*TIMED, "--event", "1", "--competing", "2"]
# The flags of `fit`, and those that `score` needs beside them.
MODELS = {
    "logistic": ([], ["--outcome", "event"]),
    "linear": ([], ["--outcome", "amount"]),
    "competing": (COMPETING, ["--outcome", "cause", "--time", "years"]),
}
NO_RESAMPLING = ["--bootstrap", "0", "--folds", "0", "--split", "0"]


def cost(*arguments):
    """Processor seconds, which other work on the machine hardly changes, and peak gigabytes."""
    before = os.times()
    _, memory = process(*COMMAND, *arguments)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, memory


def compared(kind):
    fitting, scoring = MODELS[kind]
    formula = f"{OUTCOMES[kind]} ~ rcs(x0, 4) + {right_side()}"
    process(*COMMAND, "fit", data_file(2000), formula, *fitting, *NO_RESAMPLING, "-o", "model.json")
    seconds, memory = cost("predict", "model.json", data_file(ROWS))
    scored = cost("score", data_file(ROWS), "--results", "model.json", *fitting, *scoring, "-o", "out.json")
    return {
        "model": kind,
        "`predict`": f"{seconds:.1f} s, {memory:.2f} GB",
        "`score`": f"{scored[0]:.1f} s, {scored[1]:.2f} GB",
        "ratio of time": f"{seconds / scored[0]:.2f}",
        "ratio of memory": f"{memory / scored[1]:.2f}",
    }


if __name__ == "__main__":
    publish_costs("predicting", __doc__, lambda: map(compared, MODELS))
