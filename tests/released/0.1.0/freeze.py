"""Made the data, results, predictions and reports here. Run it only with reportgen 0.1.0 (commit 5a7a9ef)."""

import lzma
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.special import expit

import reportgen
from reportgen.models.stored import read_stored

HERE = Path(__file__).parent
DATE = "2027-01-02"
PREDICTED_ROWS = 12


def cohort(subjects, seed, shift):
    """Simulated. Every fourth subject has a second row, and `shift` raises all risks."""
    random = np.random.default_rng(seed)
    subject = np.sort(np.concatenate([np.arange(subjects), np.arange(0, subjects, 4)]))
    rows = len(subject)
    age = random.normal(60, 10, subjects).round()[subject]
    male = (random.random(subjects) < 0.5)[subject]
    marker = random.lognormal(0, 0.5, rows).round(2)
    signal = 0.08 * (age - 60) + 0.8 * male + 0.9 * np.log(marker) - 0.8
    death = random.exponential(4 * np.exp(-signal - shift))
    other_cause = random.exponential(14, rows)
    loss = random.uniform(1, 12, rows)
    first = np.minimum(death, loss)
    return pd.DataFrame(
        {
            "subject": 1000 * seed + subject,
            "centre": random.choice(["east", "north", "west", "isle"], subjects, p=[0.33, 0.32, 0.32, 0.03])[subject],
            "age": age,
            "sex": np.where(male, "male", "female"),
            "marker": marker,
            "noise": random.normal(size=rows).round(2),
            "urea": np.where(random.random(rows) < 0.15, np.nan, (6 + signal + random.normal(size=rows)).round(1)),
            "risk": expit(signal).round(3),
            "guess": (120 + 9 * signal).round(1),
            "died": (random.random(rows) < expit(signal + shift)).astype(int),
            "pressure": (120 + 10 * (signal + shift) + random.normal(0, 10, rows)).round(1),
            "years": (first + 0.01).round(2),
            "status": (death <= loss).astype(int),
            "followed": (np.minimum(first, other_cause) + 0.01).round(2),
            "cause": np.where(other_cause < first, 2, (death <= loss).astype(int)),
        }
    )


def predictions(study, report, content):
    """Of every stored model, for the first rows of the external sample."""
    frame = pd.read_csv(HERE / "later.csv", nrows=PREDICTED_ROWS, dtype={"sex": "category"})
    for name in report.models["name"]:
        if name.endswith("/complete-case"):
            continue
        predictor, _ = read_stored(content, study, name)
        values = predictor.predict(SimpleNamespace(frame=frame, where=study)).value[0]
        yield [study, name, *values]


def saved_packed(report, name):
    with tempfile.TemporaryDirectory() as folder:
        report.save(Path(folder, name))
        content = Path(folder, name).read_bytes()
    (HERE / f"{name}.xz").write_bytes(lzma.compress(content))
    return content


def main():
    assert version("reportgen") == "0.1.0"
    cohort(160, seed=1, shift=0).to_csv(HERE / "first.csv", index=False)
    cohort(120, seed=2, shift=0.6).to_csv(HERE / "later.csv", index=False)
    predicted = []
    for path in sorted(HERE.glob("*.toml")):
        report = reportgen.run(path, jobs=1, date=DATE)
        content = saved_packed(report, f"{path.stem}.json")
        if path.stem in ("compared", "competing"):
            saved_packed(report, f"{path.stem}.html")
        predicted += predictions(path.stem, report, content)
    pd.DataFrame(predicted, columns=["study", "model", *range(PREDICTED_ROWS)]).to_csv(
        HERE / "predictions.csv", index=False
    )
    report = reportgen.run(HERE / "plain.toml", jobs=1, date=DATE)
    report.save(HERE / "plain.pdf", HERE / "plain.docx")
    saved_packed(report, "plain.html")
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(HERE, Path(folder, "copy"))
        printed = subprocess.run([sys.executable, "program.py"], cwd=copy, check=True, capture_output=True).stdout
    (HERE / "program.json").write_bytes(printed)


if __name__ == "__main__":
    main()
