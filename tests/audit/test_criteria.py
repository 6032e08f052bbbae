import json

import pytest
from audit.support import STUDY, command

from reportgen.analyses.analysis import Analysis


def run(folder, *criteria):
    tables = (
        "[[criterion]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in stated.items())
        for stated in ({"sample": "Later", "measure": "c"} | each for each in criteria)
    )
    (folder / "study.toml").write_text(STUDY + "".join(tables))
    return command("run", folder / "study.toml", "-o", folder / "judged.json")


@pytest.mark.parametrize(
    ("limits", "verdict"),
    [
        (lambda c: {"min": c.lower}, "met"),
        (lambda c: {"min": c.lower - 0.01, "max": c.upper + 0.01}, "met"),
        (lambda c: {"min": c.lower + 0.01}, "inconclusive"),
        (lambda c: {"max": c.lower + 0.01}, "inconclusive"),
        (lambda c: {"min": c.upper + 0.01}, "not_met"),
        (lambda c: {"max": c.lower - 0.01}, "not_met"),
        (lambda c: {"min": c.lower + 0.01, "on": "estimate"}, "met"),
        (lambda c: {"min": c.estimate + 0.01, "on": "estimate"}, "not_met"),
    ],
)
def test_the_verdict_and_the_exit_code(folder, original, capsys, limits, verdict):
    status = run(folder, {"min": 0.5}, limits(original.results.measure("model", "Later", "c")))
    judged = json.loads((folder / "judged.json").read_text("utf-8"))["criteria"]
    assert [(each["verdict"], each["met"]) for each in judged] == [("met", True), (verdict, verdict == "met")]
    assert status == (0 if verdict == "met" else 3)
    assert f"Acceptance criteria\n{verdict.replace('_', ' ')}  " in capsys.readouterr().out


@pytest.mark.parametrize(
    "stated",
    [
        {"model": "other"},
        {"against": "other"},
        {"sample": "Earlier"},
        {"sample": "apparent"},
        {"sample": "leave_one_cluster_out"},
        {"measure": "rmse"},
        {"measure": "sensitivity"},
        {"measure": "sensitivity", "at": 0.123},
        {"group": "sex=male"},
    ],
)
def test_a_criterion_that_names_nothing_is_refused_before_any_fit(folder, monkeypatch, capsys, stated):
    monkeypatch.setattr(Analysis, "fit", lambda *_: pytest.fail("a model was fitted"))
    assert run(folder, stated | {"min": 0.5}) == 2
    assert capsys.readouterr().err.startswith("Error: Criterion 1 ")
    assert not (folder / "judged.json").exists()
