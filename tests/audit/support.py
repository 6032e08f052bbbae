"""A small study, and the means to alter the reports that it gives."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from reportgen.cli import main
from reportgen.results.seal import results_sha256, run_code, study_sha256

SUFFIXES = (".html", ".pdf", ".docx", ".json")
STUDY = """
title = "Relapse"
[data]
development = "first.csv"
external = { Later = "more/later.csv" }
[outcome]
column = "relapse"
[[model]]
predictors = "age + dose"
[validation]
bootstrap = 20
folds = 3
"""


def write_study(folder, extra=""):
    (folder / "more").mkdir()
    random = np.random.default_rng(4)
    for name in ("first.csv", "more/later.csv"):
        age, dose = random.integers(30, 80, 160), random.normal(size=160).round(2)
        relapse = (random.logistic(size=160) < 0.06 * (age - 55) + dose).astype(int)
        pd.DataFrame({"age": age, "dose": dose, "relapse": relapse}).to_csv(folder / name, index=False)
    (folder / "study.toml").write_text(STUDY + extra)
    return folder / "study.toml"


def command(*arguments):
    """The exit code."""
    with pytest.raises(SystemExit) as stop:
        main([str(each) for each in arguments])
    return stop.value.code


def edit_results(path, change, reseal=True):
    """As a careful forger would, with hashes that fit."""
    content = json.loads(path.read_text("utf-8"))
    change(content)
    if reseal:
        stated = content["provenance"]
        stated["study_sha256"], stated["results_sha256"] = study_sha256(stated["study"]), results_sha256(content)
        stated["run_code"] = run_code(content)
    path.write_text(json.dumps(content), "utf-8")
    return path


def edit_word(path, change):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    change(parts)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)


def external_c(content):
    return next(row for row in content["measures"] if (row["sample"], row["name"]) == ("Later", "c"))
