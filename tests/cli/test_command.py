"""The command line, and what it leaves on disk."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from clinic import clinic

import reportgen
from reportgen.cli import commands, main
from reportgen.study.fields import SETTINGS

FIT = ["fit", "clinic.csv", "died ~ age + sex", "--bootstrap", "20"]
STUDY = (
    'title = "Größe"\n[data]\ndevelopment = "clinic.csv"\n[outcome]\ncolumn = "died"\n[[model]]\npredictors = "age"\n'
)


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, seed in (("clinic.csv", 0), ("basel.csv", 1)):
        clinic(seed=seed).assign(patient=[f"SECRET{row // 2}" for row in range(300)]).to_csv(name, index=False)


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(arguments)
    return ending.value.code


def results(name="r.json"):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def loaded_by(*arguments):
    program = "import sys\nfrom reportgen.cli import main\ntry: main(sys.argv[1:])\nfinally: print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=False)
    return done.returncode, set(done.stdout.split())


def test_the_demo_writes_both_reports_and_a_summary(capsys):
    assert run("demo") == 0
    assert Path("report.pdf").read_bytes().startswith(b"%PDF")
    assert "In Switzerland its predictions are too low" in Path("report.html").read_text(encoding="utf-8")
    printed = capsys.readouterr()
    assert "In Switzerland its predictions are too low" in " ".join(printed.out.split())
    assert printed.err == ""


def test_flags_python_and_the_saved_study_agree():
    Path("studies").mkdir()
    flags = "--external Basel=basel.csv --cutoffs 0.3,.6 --subgroup ward --reference sex=male --id patient --seed 4"
    more = [
        "--compare",
        "tree",
        "--missing-code",
        "age=-99",
        "--criterion",
        "model=model,sample=Basel,measure=c,min=0.5",
    ]
    assert run(*FIT, *flags.split(), *more, "-o", "r.json", "--save-study", "studies/s.toml") == 0
    assert tomllib.loads(Path("studies/s.toml").read_text())["data"]["development"] == {"path": "../clinic.csv"}
    assert run("run", "studies/s.toml", "-o", "again.json") == 0
    from_python = reportgen.fit(
        Path("clinic.csv"),
        "died ~ age + sex",
        bootstrap=20,
        external={"Basel": "basel.csv"},
        cutoffs=(0.3, 0.6),
        subgroups="ward",
        reference={"sex": "male"},
        id="patient",
        seed=4,
        compare="tree",
        missing_codes={"age": [-99]},
        criterion={"model": "model", "sample": "Basel", "measure": "c", "min": 0.5},
    )
    from_python.save("python.json")
    assert results() == results("again.json") == results("python.json")
    assert "sex[female]" in set(from_python.coefficients.term)


def test_every_setting_has_a_flag():
    flags = {each.name for command in ("fit", "score") for each in commands.commands[command].params}
    assert set(SETTINGS) - flags == {"development", "column", "predictors", "estimator", "path"}


def test_score_calls_its_file_validation_and_takes_a_stored_model():
    assert run(*FIT, "--external", "basel.csv", "-o", "r.json") == 0
    assert run("score", "basel.csv", "--outcome", "died", "--results", "r.json", "-o", "later.json") == 0
    first, later = (
        [row["estimate"] for row in results(name)["measures"] if row["sample"] == sample]
        for name, sample in (("r.json", "basel"), ("later.json", "validation"))
    )
    assert first[:12] == later[:12]


def test_a_refusal_is_one_line_and_changes_no_file(capsys):
    Path("r.json").write_text("earlier")
    assert run("fit", "clinic.csv", "died ~ agee", "-o", "r.json", "-o", "r.html") == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert (Path("r.json").read_text(), Path("r.html").exists()) == ("earlier", False)


def test_ctrl_c_leaves_earlier_outputs(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("reportgen.report.writers.render", interrupt)
    Path("r.json").write_text("earlier")
    assert run(*FIT, "-o", "r.json", "-o", "r.html") == 130
    assert sorted(path.name for path in Path().iterdir()) == ["basel.csv", "clinic.csv", "r.json"]
    assert Path("r.json").read_text() == "earlier"


def test_no_output_holds_an_identifier_or_an_absolute_path(tmp_path):
    outputs = ["-o", "r.json", "-o", "r.html", "--export", "package"]
    assert (
        run("fit", str(tmp_path / "clinic.csv"), "pressure ~ age", "--id", "patient", "--bootstrap", "20", *outputs)
        == 0
    )
    for path in [Path("r.json"), Path("r.html"), *(each for each in Path("package").rglob("*") if each.is_file())]:
        assert b"SECRET" not in path.read_bytes()
        assert tmp_path.name.encode() not in path.read_bytes()


def test_the_results_do_not_grow_with_the_rows():
    for rows in (2_000, 40_000):
        reportgen.fit(clinic(rows), "died ~ age + sex", bootstrap=10).save(f"{rows}.json")
    assert Path("40000.json").stat().st_size < 1.2 * Path("2000.json").stat().st_size


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_study_file_as_windows_saves_it(encoding):
    Path("s.toml").write_text(STUDY + "[validation]\nbootstrap = 0\n", encoding=encoding, newline="\r\n")
    assert reportgen.run("s.toml").study.title == "Größe"


def test_help_and_a_refused_study_load_no_numerical_library():
    Path("s.toml").write_text(STUDY + "metod = 1\n", encoding="utf-8")
    for arguments, status in ((["fit", "--help"], 0), (["run", "s.toml"], 2)):
        ended, modules = loaded_by(*arguments)
        assert (ended, modules & {"numpy", "pandas", "scipy", "matplotlib", "weasyprint"}) == (status, set())


def test_a_json_run_draws_nothing():
    ended, modules = loaded_by(*FIT, "-o", "r.json")
    assert (ended, modules & {"matplotlib", "weasyprint", "docx"}) == (0, set())


def test_a_report_in_python():
    report = reportgen.fit(clinic(), "died ~ age", bootstrap=0)
    assert list(report.coefficients.term) == ["Intercept", "age"]
    assert list(report.criteria.columns)[-2:] == ["verdict", "met"]
    assert report.figure("roc").axes
    assert report._repr_html_().startswith("<iframe")
    assert "c statistic" in repr(report)


def test_a_stored_model_keeps_its_imputation_and_its_event():
    gaps = clinic().assign(age=lambda frame: frame.age.where(frame.index % 6 > 0))
    reportgen.fit(gaps, "died ~ age + sex", missing="impute", bootstrap=0).save("r.json")
    assert reportgen.score(gaps, outcome="died", results="r.json").samples.used[0] == 300
    with pytest.raises(reportgen.InputError, match='stored for the event "1", but here the event is "0"'):
        reportgen.score(gaps, outcome="died", event=0, results="r.json")
