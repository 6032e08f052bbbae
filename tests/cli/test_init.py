"""`reportgen init`: a study file from a data file."""

import re
import tomllib

import pytest
from monitoring.portfolios import loans
from report.studies import subjects

import reportgen
from reportgen.cli import main
from reportgen.results.rulings import ruled_criteria
from reportgen.study.file import read_study

FRAME = subjects(200)[["age", "sex", "stage", "died"]]
RAW = FRAME.assign(
    age=FRAME.age.mask(FRAME.index < 7),
    patient_name=[f"Surname{place}" for place in FRAME.index],
    seen=[f"2020-03-{place % 28 + 1:02}" for place in FRAME.index],
    site="Basel",
    weight=[-999 if place % 20 == 0 else 60 + place * 7 % 30 for place in FRAME.index],
)


def command(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(arguments))
    return ended.value.code


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RAW.to_csv("raw.csv", index=False)
    return tmp_path


def comments(path):
    return " ".join(" ".join(line[1:] for line in path.read_text().splitlines() if line.startswith("#")).split())


def test_it_gives_each_columns_type_levels_and_gaps_but_no_ones_name(folder):
    assert command("init", "raw.csv") == 0
    said = comments(folder / "study.toml")
    counts = RAW.sex.value_counts()
    assert f"age number: {RAW.age.min():g} to {RAW.age.max():g}; 7 missing" in said
    assert f"sex factor: female ({counts['female']}), male ({counts['male']})" in said
    assert "seen date: 2020-03-01 to 2020-03-28" in said
    assert "patient_name identifier" in said
    assert "CHECK" in said.partition("weight number")[2]
    assert "Surname" not in (folder / "study.toml").read_text()


def test_with_the_outcome_it_runs_as_it_is_from_another_folder(folder):
    (folder / "work").mkdir()
    RAW.drop(columns="weight").to_csv("raw.csv", index=False, sep=";")
    assert command("init", "raw.csv", "--outcome", "died", "-o", "work/study.toml") == 0
    assert reportgen.run("work/study.toml").models.source[0] == "age + sex + stage"


def test_without_the_outcome_it_guesses_none(folder):
    command("init", "raw.csv")
    with pytest.raises(reportgen.InputError, match="column"):
        reportgen.run("study.toml")


def test_every_setting_that_it_suggests_exists(folder):
    command("init", "raw.csv", "--outcome", "died")
    lines = (folder / "study.toml").read_text().splitlines()
    alternatives = ("# prediction", "# time", "# horizon")
    used = [
        line[2:] if " = " in line and line[:2] == "# " and line[2] != " " else line
        for line in lines
        if not line.startswith(alternatives)
    ]
    (folder / "study.toml").write_text("\n".join(used))
    assert read_study(folder / "study.toml").data.levels["stage"] == ["I", "II", "III"]


def test_awkward_names_and_values_stay_text(folder):
    awkward = FRAME.rename(columns={"sex": 'a "b"\n[x]'}).replace({"II": "two\nkey = 1"})
    awkward.to_csv("raw.csv", index=False)
    command("init", "raw.csv", "--outcome", "died")
    assert set(tomllib.loads((folder / "study.toml").read_text())) == {"data", "outcome", "model", "decision", "report"}


def test_it_never_overwrites(folder):
    (folder / "study.toml").write_text("mine")
    assert command("init", "raw.csv") == 2
    assert (folder / "study.toml").read_text() == "mine"


def test_help_lists_the_flags_by_topic(capsys):
    command("fit", "--help")
    text = capsys.readouterr().out
    places = [
        text.index(each) for each in ("Outcome:", "--event", "Validation:", "--bootstrap", "Report:", "--outline")
    ]
    assert places == sorted(places)


def test_it_does_not_guess_which_word_is_the_event(folder):
    RAW.assign(died=RAW.died.map({1: "bad", 0: "good"})).to_csv("raw.csv", index=False)
    command("init", "raw.csv", "--outcome", "died")
    assert 'event = "?"' in comments(folder / "study.toml")


@pytest.mark.parametrize("outline", ["diagnostic", "credit"])
def test_a_regulators_study_runs_once_its_columns_are_named(folder, outline):
    rows = loans(800).assign(opened=["2023-05-01", "2024-02-01", "2024-05-01", "2023-11-01"] * 200)
    rows.assign(reading=rows.debt > 0.5, debt_ratio=rows.debt).to_csv("raw.csv", index=False)
    assert command("init", "raw.csv", "--outcome", "default", "--outline", outline) == 0
    with pytest.raises(reportgen.InputError, match="`prediction`"):
        reportgen.run("study.toml")
    text = (folder / "study.toml").read_text().replace('prediction = ""', 'prediction = "pd"')
    wanted = "development|quarter|period|grade|describe|name|prediction|scale|higher|cutoffs|prevalences|model|sample"
    text = re.sub(rf"(?m)^# (?=\[\[|({wanted}|measure|against|group|on|min|max|amber) = )", "", text)
    later = 'Portfolio = { where = "year(opened) > 2023",'
    (folder / "study.toml").write_text(text.replace("Portfolio = {", later))
    results = reportgen.run("study.toml", jobs=1).results
    assert (results.study.report.outline, len(results.own_models)) == (outline, 2)
    assert len(ruled_criteria(results)) == 3


def test_an_unknown_outline_is_refused(folder, capsys):
    assert command("init", "raw.csv", "--outline", "credt") == 2
    assert '"credit"' in capsys.readouterr().err
    assert not (folder / "study.toml").exists()


def test_an_empty_name_is_refused_with_its_remedy(folder):
    loans(200).to_csv("raw.csv", index=False)
    command("init", "raw.csv", "--outcome", "default", "--outline", "credit")
    with pytest.raises(reportgen.InputError, match="`prediction` is given an empty name or text: fill it in"):
        reportgen.run("study.toml")


def test_a_banks_file_without_pds_gets_a_fitted_model_that_runs(folder):
    loans(400)[["debt", "region", "default"]].to_csv("raw.csv", index=False)
    command("init", "raw.csv", "--outcome", "default", "--outline", "credit")
    assert read_study(folder / "study.toml").model[0].predictors == "debt + region"
    text = (folder / "study.toml").read_text()
    before, heading, criteria = text.replace("# bands", "bands").partition("# [[criterion]]")
    criteria = re.sub(r"(?m)^# (?=\[\[|(name|model|sample|measure|min|amber) = )", "", heading + criteria)
    (folder / "study.toml").write_text(before + criteria)
    results = reportgen.run("study.toml", jobs=1).results
    assert results.bands
    assert len(ruled_criteria(results)) == 1


@pytest.mark.parametrize("rows_each", [1, 2])
def test_an_identifier_that_repeats_is_marked(folder, rows_each):
    FRAME.assign(ID=1000 + FRAME.index // rows_each).to_csv("visits.csv", index=False)
    assert command("init", "visits.csv") == 0
    assert ('CHECK: values of "ID" repeat' in comments(folder / "study.toml")) == (rows_each > 1)
