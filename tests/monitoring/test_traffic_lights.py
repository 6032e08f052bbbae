import json

import numpy as np
import pytest
from click.testing import CliRunner
from monitoring.portfolios import GRADES, QUARTERS, found, loans, monitored, on_now, text_of

from reportgen import InputError
from reportgen.cli import commands
from reportgen.results.monitoring import Change
from reportgen.results.performance import Band
from reportgen.results.samples import Shift

FRAME = loans(late_shift=0.7)
RATIO = FRAME["default"].sum() / FRAME["pd"].sum()


def verdicts(*criteria, frame=FRAME, before=None, data=None, **study):
    return monitored(frame, before, data, criterion=list(criteria), **study).results.criteria


def test_amber_replaces_only_not_met_and_only_on_its_own_side():
    above = {"max": RATIO - 0.15}
    cases = [
        ({"max": RATIO + 0.2, "amber": {"max": 3}}, "met"),
        ({"max": RATIO, "amber": {"max": 3}}, "inconclusive"),
        (above | {"amber": {"max": RATIO + 0.01}}, "amber"),
        (above | {"amber": {"max": RATIO - 0.01}}, "not_met"),
        ({"min": RATIO + 0.2, "max": 2, "amber": {"max": 3}}, "not_met"),
    ]
    judged = verdicts(*(on_now("oe_ratio", **limits) for limits, _ in cases))
    assert [(each.verdict, each.met) for each in judged] == [(ruling, ruling == "met") for _, ruling in cases]


def test_each_period_grade_subgroup_and_input_gets_a_verdict():
    data = {"grade": "grade", "subgroups": ["region"], "describe": ["debt"]}
    criteria = [
        on_now("jeffreys_p", group="grade=*", min=0.05),
        on_now("oe_ratio", group="grade=*", max=2),
        on_now("jeffreys_p", group="region=*", min=0.05),
        on_now("auc", group="region=*", min=0.6),
        on_now("herfindahl", group="quarter=*", max=0.5),
        on_now("psi", column="*", max=0.1),
    ]
    results = monitored(FRAME, loans(1000, seed=1, year=2025), data, criterion=criteria).results
    levels = [
        [each.column or each.group.partition("=")[2] for each in results.criteria if each.criterion == number]
        for number in range(1, 7)
    ]
    assert levels == [GRADES, GRADES, ["north", "south"], ["north", "south"], QUARTERS, ["debt", "region", "grade"]]
    assert all(each.estimate is not None for each in results.criteria)
    assert [each.estimate for each in results.criteria[:4]] == [
        each.p_value for each in results.rows(Band, sample="Now")
    ]
    assert results.criteria[-1].estimate == results.rows(Shift, column="grade", group=None)[0].psi


def test_a_change_is_today_less_then_with_the_errors_of_both():
    criterion = on_now("gini", against="development", min=-0.05)
    results = monitored(
        FRAME, loans(2000, seed=1, year=2025), criterion=[criterion, criterion | {"group": "quarter=*"}]
    ).results
    then, now = (results.measure("retail", sample, "gini") for sample in ("apparent", "Now"))
    whole, first, *_ = results.criteria
    assert whole.is_change
    assert whole.estimate == pytest.approx(now.estimate - then.estimate)
    assert whole.upper - whole.lower == pytest.approx(2 * 1.96 * np.hypot(now.se, then.se), rel=0.01)
    assert first.estimate == pytest.approx(
        results.measure("retail", "Now", "gini", None, first.group).estimate - then.estimate
    )


def test_development_means_the_estimate_that_is_corrected_for_optimism():
    results = monitored(loans(800), loans(400, seed=1, year=2025), model=[{"predictors": "debt + region"}]).results
    [change] = results.rows(Change, name="c")
    assert change.before == results.measure("model", "bootstrap", "c").estimate


def test_a_scores_only_cutoff_need_not_be_named():
    model = {"prediction": "points", "scale": "score", "higher": "safer", "cutoffs": [580]}
    plain, named = verdicts(on_now("sensitivity", min=0.3), on_now("sensitivity", min=0.3, at=580), model=[model])
    assert plain.estimate == named.estimate == (FRAME.query("default == 1")["points"] <= 580).mean()


REFUSED = {
    "no wider": on_now("c", min=0.7, amber={"min": 0.75}),
    "names none": on_now("c", min=0, against="previous"),
    "no model or sample": on_now("c", min=0, against="development"),
    "same rows": on_now("c", min=0, against="Now"),
    "name their column": on_now("herfindahl", max=0.2),
    "first sample": on_now("psi", max=0.1),
    "cannot take": on_now("jeffreys_p", min=5),
    "only with the measure psi": on_now("c", min=0.7, column="debt"),
    r"did you mean .quarter=\*": on_now("c", min=0.7, group="quater=*"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_criterion_that_cannot_be_judged_is_refused(cause):
    with pytest.raises(InputError, match=f"Criterion 1 .*{cause}"):
        verdicts(REFUSED[cause], frame=loans(200))


def test_a_name_that_is_a_model_and_a_sample_is_refused():
    models = [{"name": "retail", "prediction": "pd"}, {"name": "development", "prediction": "points", "scale": "score"}]
    with pytest.raises(InputError, match="names a model and a sample too"):
        verdicts(on_now("c", min=0, against="development", model="retail"), before=loans(200), model=models)


def test_amber_on_the_command_line_exits_with_3(tmp_path):
    FRAME.to_csv(tmp_path / "loans.csv", index=False)
    criterion = "name=Covered,sample=validation,measure=oe_ratio,group=quarter=*,on=estimate,max=1.3,amber.max=2"
    arguments = [
        "score",
        str(tmp_path / "loans.csv"),
        "--outcome",
        "default",
        "--prediction",
        "pd",
        "--period",
        "quarter",
    ]
    output = tmp_path / "results.json"
    ran = CliRunner().invoke(commands, [*arguments, "--criterion", criterion, "-o", str(output)], standalone_mode=False)
    assert ran.return_value == 3, ran.exception
    assert [each["verdict"] for each in json.loads(output.read_text())["criteria"]] == ["met", "met", "met", "amber"]
    assert "\namber    Covered: O/E ratio at most" in ran.output


def test_a_value_never_prints_as_the_limit_that_it_misses():
    report = monitored(FRAME, criterion=[on_now("oe_ratio", on="estimate", max=round(RATIO, 2))])
    assert f"{RATIO:.3f}" in text_of(report)


CAUTIOUS = loans(6000, times=1.5)


@pytest.mark.parametrize(
    "criterion", [on_now("oe_ratio", max=1.1), on_now("oe_ratio", min=0.5, max=1.1), on_now("jeffreys_p", min=0.05)]
)
def test_the_findings_agree_with_criteria_that_accept_caution(criterion):
    report = monitored(CAUTIOUS, criterion=[criterion])
    assert report.criteria_met
    assert [
        each.code for each in report.results.findings if each.severity == "serious" or each.code == "cusum_alarm"
    ] == []
    assert "the criteria accept such caution" in found(report, "cautious")[0].text
    assert not found(report, "update_chosen")
    assert "cautious, as the criteria allow" in text_of(report)


@pytest.mark.parametrize("criteria", [[], [on_now("c", min=0.6)], [on_now("oe_ratio", min=0.9, max=1.1)]])
def test_caution_that_no_criterion_accepts_is_a_fault(criteria):
    assert found(monitored(CAUTIOUS, criterion=criteria), "miscalibrated")


def test_such_criteria_excuse_no_understatement_and_make_a_safer_turn_no_drift():
    criteria = [on_now("oe_ratio", max=1.1)]
    assert found(monitored(loans(6000, times=0.6), criterion=criteria), "miscalibrated")
    assert not found(monitored(loans(8000, late_shift=-0.9), criterion=criteria), "drift")
