"""When a subgroup or a set of clusters is a finding, by the measures and cut-offs that the author chose."""

import re

import numpy as np
import pytest
from clinic import codes
from findings.situations import BY_RISK, LARGE, WEST, device, moved, score

from reportgen.prose.speaker import Prose
from reportgen.report.printed import printed_findings
from reportgen.results.judgements import Finding


def worse(report):
    return report.results.rows(Finding, code="subgroup_worse")


def test_a_device_that_misses_the_young_is_a_serious_finding_with_both_values():
    report = device()
    [finding] = worse(report)
    assert (finding.severity, finding.values["level"]) == ("serious", "young")
    own, others = (
        report.results.measure("model", "validation", "sensitivity", 50, f"band={each}") for each in ("young", "old")
    )
    assert own.estimate < 0.6 < 0.9 < others.estimate
    assert re.search(
        rf"sensitivity at a cut-off of 50 is {own.estimate:.0%} .* against {others.estimate:.0%}", finding.text
    )


@pytest.mark.parametrize("given", [{"missed": 0}, {"missed": 0.07, "rows": 40_000}, {"missed": 1, "rows": 40}])
def test_no_shortfall_a_slight_one_or_one_among_a_few_cases_is_none(given):
    assert not worse(device(**given))


def test_a_yes_no_test_is_judged_at_its_one_point():
    [finding] = worse(device(scale="yes-no"))
    assert "among subjects with band recorded as “young”: sensitivity is 55%" in finding.text


def test_a_score_without_a_cutoff_is_judged_by_its_ranking():
    [finding] = worse(device(cutoffs=None, missed=0.7))
    assert finding.severity == "warning"
    assert "among subjects with band recorded as “young”: the c statistic is 0.6" in finding.text


def test_right_risks_that_differ_by_case_mix_get_one_warning_and_only_at_a_chosen_cutoff():
    assert not worse(score(BY_RISK, subgroups="band"))
    [printed] = printed_findings(Prose(score(BY_RISK, subgroups="band", cutoffs=[0.3]).results))
    assert printed.severity == "warning"
    assert "recorded as “low”, sensitivity" in printed.text and "recorded as “high”, specificity" in printed.text


def test_risks_that_are_too_low_in_a_subgroup_make_its_low_sensitivity_serious():
    report = score(moved(shift=-1.5 * WEST), subgroups="ward", cutoffs=[0.3], measures=["sensitivity"])
    [finding] = (each for each in worse(report) if each.values["level"] == "west")
    assert finding.severity == "serious"
    assert [gap["measure"]["name"] for gap in finding.values["gaps"]] == ["sensitivity"]


def test_calibration_in_a_subgroup_counts_only_if_it_is_among_the_measures():
    frame = moved(shift=-0.8 * WEST)
    assert worse(score(frame, subgroups="ward"))
    assert not worse(score(frame, subgroups="ward", measures=["c"]))


def test_a_later_model_is_judged_and_printed_too():
    report = score(LARGE.assign(other=moved(shift=-0.8 * WEST)["risk"]), ["risk", "other"], subgroups="ward")
    assert any(
        "other model is less well calibrated among subjects from the west ward" in each.text
        for each in printed_findings(Prose(report.results))
    )


def test_sensitivity_that_varies_between_sites():
    assert "heterogeneous_clusters" not in codes(device(missed=0, subgroups=(), cluster="site", rows=4000))
    report = device(missed=np.linspace(0, 0.7, 8)[np.arange(4000) % 8], subgroups=(), cluster="site", rows=4000)
    [finding] = report.results.rows(Finding, code="heterogeneous_clusters")
    assert "sensitivity at a cut-off of 50 from 6" in finding.text
