"""Each method of validation, repeated whole in R on the same resamples and folds by reference/validation.R."""

from functools import cache

import pandas as pd
import pytest
from reference.draws import draws
from reference.studies import (
    DEVELOPMENT,
    DRAWS,
    EXTERNAL,
    FULL,
    KINDS,
    ONE_CAUSE,
    RESAMPLES,
    RISKS,
    SMALL,
    THRESHOLDS,
    WIDE,
    assert_estimates,
    by_name,
    close,
    fit,
    from_r,
    run,
)

from reportgen.results.performance import CurvePoint

R = from_r("validation")
REFITTED = {"abs": 2e-5}  # a refit stops within a ten-thousandth of a standard error


@cache
def validated(kind):
    groups = {"subgroups": ["sex"], "cluster": "centre"}
    return fit(kind, bootstrap=RESAMPLES, folds="fold", split="test", external={"external": EXTERNAL}, **groups)


def corrected(report, **wanted):
    return by_name(report, "measures", sample="bootstrap", **wanted)


def test_a_seed_gives_the_resamples_and_folds_that_it_always_gave():
    pd.testing.assert_frame_equal(draws(DEVELOPMENT), DRAWS)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sample", ["apparent", "external", "cross_validation", "split", "leave_one_cluster_out"])
def test_every_measure(kind, sample):
    assert_estimates(by_name(validated(kind), "measures", model="model", sample=sample), R[kind][sample])


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_repeats_are_averaged(kind):
    rows = by_name(fit(kind, folds=3, repeats=2), "measures", sample="cross_validation")
    assert_estimates(rows, R[kind]["repeated"])


@pytest.mark.parametrize("kind", KINDS)
def test_correction_for_optimism(kind):
    expected = R[kind]["bootstrap"]
    assert_estimates(corrected(validated(kind)), expected["all"] | {"instability": expected["instability"]}, **REFITTED)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("level", ["female", "male"])
def test_correction_within_a_subgroup(kind, level):
    rows, expected = corrected(validated(kind), group=f"sex={level}"), R[kind]["bootstrap"]["sex"][level]
    assert {"c", "calibration_slope"} <= set(rows)
    assert_estimates(rows, {name: expected[name] for name in rows}, **REFITTED)


@pytest.mark.parametrize("kind", RISKS)
def test_corrected_decision_curve(kind):
    """With censoring, the optimism comes from one set of weights for all thresholds, not from Kaplan-Meier at each."""
    tolerance = REFITTED if kind == "binary" else {"abs": 0.01}
    curve = {
        point.x: point.y for point in validated(kind).results.rows(CurvePoint, sample="bootstrap", name="decision")
    }
    assert [curve[each] for each in THRESHOLDS] == close(R[kind]["bootstrap"]["decision"], **tolerance)


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_correction_repeats_the_selection(kind):
    assert_estimates(
        corrected(fit(kind, WIDE, select="backward", bootstrap=RESAMPLES)), R[kind]["selected"], **REFITTED
    )


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_correction_draws_whole_subjects(kind):
    assert_estimates(corrected(fit(kind, id="patient", bootstrap=RESAMPLES)), R[kind]["by_patient"], **REFITTED)


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_corrected_differences(tmp_path, kind):
    report = run(tmp_path, kind, {"small": SMALL, "large": FULL}, validation={"bootstrap": RESAMPLES})
    gaps = {name: R[kind]["bootstrap"]["all"][name] - value for name, value in R[kind]["small"].items()}
    assert_estimates(by_name(report, "differences", sample="bootstrap", model="large"), gaps, **REFITTED)
