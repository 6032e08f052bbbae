import os
import subprocess
import sys

import pytest
from audit.support import STUDY, SUFFIXES, write_study

import reportgen
from reportgen.results.json import results_json

MODELS = """
[[model]]
name = "tree"
predictors = "age + dose"
method = "tree"
[[model]]
name = "lasso"
predictors = "age + dose"
method = "lasso"
"""


def test_no_number_depends_on_the_workers(tmp_path):
    study = write_study(tmp_path)
    study.write_text(STUDY.replace("bootstrap = 20", "bootstrap = 260\nrepeats = 2") + MODELS)
    one, three = (results_json(reportgen.run(study, jobs=jobs, date="2026-03-09").results) for jobs in (1, 3))
    assert one == three


def test_another_process_folder_and_time_zone_give_the_same_bytes(folder, original):
    """The original was dated by argument, and this run is by SOURCE_DATE_EPOCH: noon on the same day."""
    outputs = [word for suffix in SUFFIXES for word in ("-o", f"again{suffix}")]
    environment = os.environ | {"SOURCE_DATE_EPOCH": "1773057600", "TZ": "Pacific/Auckland", "PYTHONHASHSEED": "5"}
    arguments = [sys.executable, "-m", "reportgen", "run", "study.toml", "--jobs", "2", *outputs]
    subprocess.run(arguments, cwd=folder, env=environment, check=True, capture_output=True)
    same = [(folder / f"again{x}").read_bytes() == (folder / f"report{x}").read_bytes() for x in SUFFIXES]
    assert dict(zip(SUFFIXES, same, strict=True)) == dict.fromkeys(SUFFIXES, True)


@pytest.mark.parametrize(("change", "is_same"), [({"date": "2030-01-01"}, True), ({"seed": 2}, False)])
def test_the_run_code_follows_the_seed_but_not_the_date(folder, change, is_same):
    codes = [
        reportgen.fit(folder / "first.csv", "relapse ~ age", bootstrap=10, **settings).results.provenance.run_code
        for settings in ({}, change)
    ]
    assert (codes[0] == codes[1]) == is_same
