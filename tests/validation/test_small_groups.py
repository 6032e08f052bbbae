"""A group of a few subjects gives away nothing, and a sample of one or two is no crash."""

import numpy as np
import pytest
from reference.studies import CUTOFF, DEVELOPMENT, EXTERNAL, KINDS, by_name, close, fit, run, score

import reportgen
from reportgen.results.json import results_json
from reportgen.results.performance import Band, Estimate, Group, Heterogeneity, SubgroupDifference


def with_unit(data, rows):
    """So many rows are in the annexe, and the others in two large units."""
    place = np.arange(len(data))
    return data.assign(unit=np.select([place % 20 + place // (20 * rows) == 0, place % 2 == 0], ["annexe", "a"], "b"))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [1, 9])
def test_a_small_subgroup_has_only_its_size(kind, rows):
    settings = {"bootstrap": 5, "folds": 3, "split": 0.3, "external": {"external": with_unit(EXTERNAL, rows)}}
    results = fit(kind, data=with_unit(DEVELOPMENT, rows), subgroups=["unit"], **settings).results
    assert results.rows(Estimate, group="unit=annexe") == results.rows(SubgroupDifference, group="unit=annexe") == []
    assert {(each.events, each.withheld) for each in results.rows(Group, level="annexe")} == {(None, True)}
    [gap] = results.rows(SubgroupDifference, sample="external", group="unit=a", name="c")
    one, other = (results.measure("model", "external", "c", group=each).estimate for each in ("unit=a", "unit=b"))
    assert gap.estimate == close(one - other)


def test_ten_subjects_are_enough_but_not_ten_rows_of_fewer():
    data = with_unit(EXTERNAL, 10)
    assert by_name(score("continuous", data, subgroups=["unit"]), "measures", group="unit=annexe")
    data = data.assign(person=np.where(data.index == 0, 20, data.index))
    assert not by_name(score("continuous", data, subgroups=["unit"], id="person"), "measures", group="unit=annexe")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [1, 9])
def test_a_small_cluster_has_no_name_but_counts(kind, rows):
    external = {"external": with_unit(EXTERNAL, rows)}
    results = fit(kind, data=with_unit(DEVELOPMENT, rows), cluster="unit", external=external).results
    assert "annexe" not in str(results_json(results))
    assert {(each.clusters, each.unnamed) for each in results.rows(Heterogeneity)} == {(3, 1)}
    error = "mse" if kind == "continuous" else "brier"
    pooled, overall = (results.measure("model", "external", error, group=each) for each in ("pooled", None))
    assert pooled.estimate == close(overall.estimate)


def test_a_criterion_on_a_small_subgroup_is_inconclusive(tmp_path):
    with_unit(DEVELOPMENT, 3).to_csv(tmp_path / "few.csv")
    data = {"development": str(tmp_path / "few.csv"), "subgroups": ["unit"]}
    run(tmp_path, "binary", {"model": "age"}, data, {"folds": 3})
    study = tmp_path / "study.toml"
    criterion = '[[criterion]]\nmeasure = "c"\nsample = "cross_validation"\ngroup = "unit=annexe"\nmin = 0.6\n'
    study.write_text(study.read_text() + criterion)
    [verdict] = reportgen.run(study, jobs=1).results.criteria
    assert (verdict.verdict, verdict.estimate) == ("inconclusive", None)


def test_a_band_or_a_group_of_risk_with_few_subjects_is_withheld():
    results = score("binary", EXTERNAL.assign(risk=np.where(EXTERNAL.index < 2, 0.9, 0.2)), bands=[CUTOFF]).results
    low, high = results.rows(Band)
    assert (low.observed, low.withheld) == (EXTERNAL.disease[2:].sum(), False)
    assert (high.rows, high.observed, high.expected, high.p_value, high.withheld) == (2, None, None, None, True)
    assert [point.x for point in results.curve("model", "validation", "calibration_groups")] == close([0.2])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [[-1], [-2, -1], [0, -1]])
@pytest.mark.parametrize("one_subject", [False, True])
def test_an_external_sample_of_one_or_two_rows(kind, rows, one_subject):
    few = EXTERNAL.iloc[rows].assign(patient=EXTERNAL.patient.iloc[0])
    settings = {"id": "patient"} if one_subject else {}
    results = fit(kind, external={"few": few}, subgroups=["sex"], cluster="centre", **settings).results
    assert results.was_evaluated("model", "few")
    if one_subject:
        assert results.measure("model", "few", "c").lower is None
