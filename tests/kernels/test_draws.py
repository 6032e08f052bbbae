"""The draws are part of format 1. If one of these fails, earlier reports can no longer be verified."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.kernels.draws import Purpose, Units, uniform


@pytest.fixture(scope="module")
def manual():
    script = Path(__file__).parents[2] / "docs" / "draws.py"
    return SimpleNamespace(**runpy.run_path(str(script)))


def test_the_draws_of_seed_1():
    units = Units.of(np.array([0, 1, 0, 0, 1, 0, 1, 0, 0, 1]), None)
    assert {each.name: each.value for each in Purpose}.items() >= {
        ("FINAL_FIT", 0),
        ("BOOTSTRAP", 1),
        ("FOLDS", 2),
        ("SPLIT", 3),
        ("CLUSTERS", 4),
        ("CURVE_NOISE", 5),
    }
    assert uniform((1, 1), 3).tolist() == [0.4757645185899906, 0.6005884039084781, 0.24508622403606528]
    assert units.bootstrap(1, range(2)).tolist() == [[0, 0, 3, 2, 1, 0, 2, 0, 1, 1], [0, 0, 2, 3, 1, 1, 0, 2, 1, 0]]
    assert units.folds((1, 2, 0), 3).tolist() == [0, 1, 1, 2, 0, 1, 2, 2, 0, 0]
    assert np.flatnonzero(units.split((1, 3), 0.2)).tolist() == [3, 6]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(seed=st.integers(0, 2**140), strata=st.lists(st.integers(0, 3), min_size=1, max_size=30), b=st.integers(0, 20))
def test_the_manual_gives_the_same_draws(manual, seed, strata, b):
    units, n = Units.of(np.array(strata), None), len(strata)
    drawn = np.bincount(manual.resample(seed, b, n), minlength=n)
    assert units.bootstrap(seed, range(b, b + 1)).tolist() == [drawn.tolist()]
    assert units.folds((seed, Purpose.FOLDS, b), 4).tolist() == manual.folds(seed, b, strata, 4)
    assert units.split((seed, Purpose.SPLIT), 0.3).tolist() == manual.test_units(seed, strata, 0.3)


@pytest.mark.parametrize(
    ("outcome", "options", "stratum"),
    [
        ("event", {}, lambda it: it.event),
        ("event", {"id": "subject"}, lambda it: it.event),
        ("time", {}, lambda it: it.time > it.time.median()),
        (
            "Surv(time, status)",
            {"horizon": 8, "event": 1, "competing": [2]},
            lambda it: it.status + 2 * ((it.status == 1) & (it.time <= 8)),
        ),
    ],
)
def test_a_run_deals_its_folds_and_split_as_the_manual_says(manual, outcome, options, stratum):
    random, size = np.random.default_rng(2), 200
    frame = pd.DataFrame(
        {
            "x": random.normal(size=size),
            "time": random.integers(1, 15, size),
            "status": random.integers(0, 3, size),
            "subject": random.integers(0, 120, size) if "id" in options else range(size),
        }
    )
    frame["event"] = (frame.status == 1) * 1
    rows = frame.sort_values("time", kind="stable") if "horizon" in options else frame
    strata = stratum(rows).groupby(rows.subject, sort=False).max()
    frame["fold"] = frame.subject.map(dict(zip(strata.index, manual.folds(9, 0, strata, 3), strict=True)))
    frame["test"] = frame.subject.map(dict(zip(strata.index, manual.test_units(9, strata, 0.3), strict=True)))
    seeded, stated = (
        reportgen.fit(frame, f"{outcome} ~ x", bootstrap=0, seed=9, **options, **dealt).measures
        for dealt in ({"folds": 3, "split": 0.3}, {"folds": "fold", "split": "test"})
    )
    assert {"cross_validation", "split"} <= set(seeded["sample"])
    np.testing.assert_array_equal(seeded.estimate, stated.estimate)
