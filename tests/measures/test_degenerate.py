"""Where a statistic has no variance or no value, it is left empty: never a p-value of 0 or a point for an interval."""

import numpy as np
import pytest
from reference.engine import evaluation
from reference.studies import EXTERNAL, HORIZON, KINDS, RISKS, assert_estimates, by_name, from_r, score

from reportgen.measures.catalogue import SLOPE


def perfect(kind):
    event = EXTERNAL.disease == 1 if kind == "binary" else (EXTERNAL.status == 1) & (EXTERNAL.years <= HORIZON)
    risk = np.where(event, 0.8 - EXTERNAL.years / 100, 0.2 - EXTERNAL.years / 1000)
    return EXTERNAL.assign(risk=risk, expected=2 * EXTERNAL.pressure + 1)


@pytest.mark.parametrize("kind", KINDS)
def test_perfect_discrimination_has_no_interval_and_no_test(kind):
    report = score(kind, perfect(kind))
    rows = by_name(report, "measures")
    for name in rows.keys() & {"c", "c_uno", "auc"}:
        assert (rows[name].estimate, rows[name].lower, rows[name].upper) == (1, None, None), name
    assert by_name(report, "tests")["c_chance"].p_value is None


@pytest.mark.parametrize("kind", ["survival", "competing"])
def test_a_perfect_subgroup_does_not_swamp_the_comparison(kind):
    data = EXTERNAL.assign(risk=EXTERNAL.risk.mask(EXTERNAL.stage == "I", perfect(kind).risk))
    test = by_name(score(kind, data, subgroups=["stage"]), "tests", group="stage:auc")["heterogeneity"]
    assert test.df == 1


def test_one_risk_for_all_is_as_far_from_the_curve_as_from_the_observed_risk():
    rows = by_name(score("survival", EXTERNAL.assign(risk=0.3)), "measures")
    assert_estimates(rows, {"c": 0.5, "ici": from_r("scores")["survival"]["observed"] - 0.3})
    assert rows["ici"].lower < rows["ici"].estimate < rows["ici"].upper
    assert rows["calibration_slope"].estimate is None


@pytest.mark.parametrize("kind", RISKS)
def test_without_events_there_is_no_c_and_no_slope(kind):
    rows = by_name(score(kind, EXTERNAL.assign(disease=0, years=EXTERNAL.years + 4 * EXTERNAL.died)), "measures")
    assert [rows[name].estimate for name in ("c", "calibration_slope", "oe_ratio")] == [None, None, 0]


@pytest.mark.usefixtures("quiet_arithmetic")
@pytest.mark.parametrize("start", range(4))
def test_the_slope_on_pseudo_values_does_not_run_off_in_small_resamples(start):
    """One slope in the thousands would ruin the mean optimism."""
    data, weights = EXTERNAL.iloc[start::4], np.random.default_rng(start).multinomial(50, np.full(50, 0.02), 400)
    slopes = SLOPE.of(evaluation("competing", data, np.tile(data.rival, (400, 1)), weights), None).value
    assert np.isfinite(slopes).mean() > 0.9
    assert np.nanmax(np.abs(slopes)) < 25


def test_one_subject_gives_no_interval():
    data = EXTERNAL[EXTERNAL.patient == EXTERNAL.patient.mode()[0]]
    rows = by_name(score("continuous", data, id="patient"), "measures")
    assert rows["mse"].estimate > 0
    assert [name for name, row in rows.items() if row.lower is not None] == []
