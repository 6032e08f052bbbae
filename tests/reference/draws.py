"""Writes draws.csv, the resamples and folds of seed 1, so that R can repeat an analysis on them: python draws.py"""

from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.kernels.draws import Purpose, Units

HERE = Path(__file__).parent
RESAMPLES = 12


def draws(data):
    strata = {
        "binary": data.disease,
        "continuous": data.pressure > data.pressure.median(),
        "survival": data.died * (1 + (data.years <= 4)),
    }
    columns = {}
    for kind, of_row in strata.items():
        units = Units.of(np.asarray(of_row), None)
        columns[f"inner_{kind}"] = units.folds((1, Purpose.FINAL_FIT), 5)
        columns |= {f"repeat_{kind}_{each}": units.folds((1, Purpose.FOLDS, each), 3) for each in range(2)}
    for name, subjects in {"rows": None, "patients": pd.factorize(data.patient)[0]}.items():
        counts = Units.of(data.disease.to_numpy(), subjects).bootstrap(1, range(RESAMPLES)).astype(int)
        columns |= {f"{name}_{place}": each for place, each in enumerate(counts)}
    return pd.DataFrame(columns)


if __name__ == "__main__":
    draws(pd.read_csv(HERE / "development.csv")).to_csv(HERE / "draws.csv", index=False)
