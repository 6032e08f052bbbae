"""Time deriving ten columns on a million rows, beside reading the file that they come from.

    python benchmarks/cohort.py

It ends with exit code 1 if deriving costs more than reading.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.data.derivation import Derivations, Workbench
from reportgen.data.files import RawFile
from reportgen.data.table import Request
from reportgen.study.data import Source

ROWS = 1_000_000
REPEATS = 3
DERIVE = {
    "years": "(last_seen - onset) / 365.25",
    "bmi": "weight / (height / 100) ^ 2",
    "log_urea": "log(urea)",
    "band": "cut(age, c(0, 55, 65, Inf), right = FALSE, labels = c('under 55', '55 to 64', '65 or over'))",
    "period": "quarter(onset)",
    "late": "onset >= '2019-01-01'",
    "smoker": "smoking %in% c('c', 'occasional')",
    "points": "(age >= 65) + (urea > 7) + 2 * smoker",
    "build": "ifelse(bmi >= 30, 'obese', 'other')",
    "whole_years": "floor(age)",
}


def write_export(path):
    random = np.random.default_rng(1)
    onset = np.datetime64("2015-01-01") + random.integers(0, 3_000, ROWS)
    columns = {
        "onset": onset,
        "last_seen": onset + random.integers(1, 2_000, ROWS),
        "age": random.uniform(18, 90, ROWS).round(1),
        "weight": random.normal(78, 12, ROWS).round(1),
        "height": random.normal(172, 9, ROWS).round(),
        "urea": random.lognormal(1.7, 0.3, ROWS).round(2),
        "smoking": random.choice(["n", "x", "c", "occasional"], ROWS),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def fastest(work):
    """Processor seconds, which other programs on the machine disturb least."""
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def derive(table):
    bench = Workbench(dict(table.frame.items()), dict(table.codes), table.name, {})
    for name, expression in Derivations.parse(DERIVE).steps.items():
        bench.derive(name, expression).refuse_undefined()


def main():
    sources = Derivations.parse(DERIVE).sources(DERIVE)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        write_export(path)
        request = Request(required=sources, expressed=sources)
        reading, table = fastest(lambda: RawFile.read(path, path.name, Source(), request).table(request))
    deriving, _ = fastest(lambda: derive(table))
    print(f"Reading {reading:.2f} s, deriving {deriving:.2f} s: a ratio of {deriving / reading:.2f}.")
    return int(deriving > reading)


if __name__ == "__main__":
    sys.exit(main())
