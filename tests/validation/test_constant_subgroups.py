"""A model of one factor gives all in each of its levels one prediction, and rounding must not look like evidence."""

import pytest
from clinic import NO_RESAMPLING, clinic

import reportgen
from reportgen.results.performance import HypothesisTest, SubgroupDifference

CASES = pytest.mark.parametrize(
    ("outcome", "constant", "varying"),
    [("died", {"discrimination_slope", "scaled_brier", "r2_nagelkerke"}, "brier"), ("pressure", {"r2"}, "rmse")],
)


def compared_between_sexes(formula):
    """The measures that are tested, and those that have a difference."""
    results = reportgen.fit(clinic(600, 3), formula, subgroups="sex", jobs=1, **NO_RESAMPLING).results
    tested = {each.group.partition(":")[2] for each in results.rows(HypothesisTest, name="heterogeneity")}
    return tested, {each.name for each in results.rows(SubgroupDifference)}


@CASES
def test_a_measure_that_cannot_vary_is_not_compared(outcome, constant, varying):
    for measures in compared_between_sexes(f"{outcome} ~ sex"):
        assert not constant & measures
        assert varying in measures


@CASES
def test_it_is_compared_once_the_predictions_vary(outcome, constant, varying):
    for measures in compared_between_sexes(f"{outcome} ~ sex + age"):
        assert {*constant, varying} <= measures
