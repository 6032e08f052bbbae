import json
import subprocess
import sys
from dataclasses import replace

import pytest
from audit.support import command
from pypdf import PdfReader

from reportgen.audit import problems
from reportgen.kernels import draws


@pytest.fixture
def only(monkeypatch, tmp_path):
    studies = problems.studies()
    monkeypatch.chdir(tmp_path)
    return lambda name: monkeypatch.setattr(problems, "studies", lambda: {name: studies[name]})


def test_this_installation_passes_and_the_record_says_so(tmp_path, capsys):
    pdf, data = tmp_path / "q.pdf", tmp_path / "q.json"
    assert command("selfcheck", "-o", pdf, "-o", data, "--date", "2026-03-09") == 0
    verdict = f"Passed: all {len(problems.answers())} values agree"
    assert verdict in capsys.readouterr().out
    record, reader = json.loads(data.read_text()), PdfReader(pdf)
    assert (record["format"], record["passed"], record["date"]) == (1, True, "2026-03-09")
    assert all(problem["checks"] for problem in record["problems"])
    assert reader.attachments["qualification.json"] == [data.read_bytes()]
    text = "".join(page.extract_text() for page in reader.pages)
    for words in (verdict, "9 March 2026", f"numpy {record['versions']['numpy']}", "Approved by", "−3482258.6346"):
        assert words in text


def test_a_fault_in_the_engine_fails_it(only, monkeypatch, tmp_path, capsys):
    only("resampling")
    uniform = draws.uniform
    monkeypatch.setattr(draws, "uniform", lambda seed, count, skip=0: uniform(seed, count, skip + 7) ** 1.1)
    assert command("selfcheck", "-o", "q.html", "-o", "q.docx", "-o", "q.json") == 3
    assert "Bootstrap, c: expected 0.83" in capsys.readouterr().out
    [problem] = json.loads((tmp_path / "q.json").read_text())["problems"]
    assert {check["sample"] for check in problem["checks"] if not check["passed"]} == {"bootstrap"}
    assert "<strong>FAIL</strong>" in (tmp_path / "q.html").read_text("utf-8")


@pytest.mark.parametrize("change", [{"expected": 0.8938}, {"name": "absent"}])
def test_a_value_out_of_tolerance_or_absent_fails_it(only, monkeypatch, tmp_path, change):
    only("ratings")
    answer = next(each for each in problems.answers() if each.problem == "ratings")
    monkeypatch.setattr(problems, "answers", lambda: [replace(answer, **change)])
    assert command("selfcheck") == 3
    assert list(tmp_path.iterdir()) == []


def test_a_run_that_stops_fails_it(only, monkeypatch, capsys):
    only("ratings")
    monkeypatch.setattr("reportgen.pipeline.compute", lambda *_: 1 / 0)
    assert command("selfcheck") == 3
    assert "stopped with ZeroDivisionError" in capsys.readouterr().out


def test_a_bad_output_is_refused():
    assert command("selfcheck", "-o", "record.txt") == 2


def test_help_and_schemas_load_no_numerical_library():
    script = (
        "import sys; from reportgen.cli import commands\n"
        "for each in ('--help', 'verify --help', 'selfcheck --help', 'schema results'):\n"
        "    commands.main(each.split(), standalone_mode=False)\n"
        "sys.exit(bool({'numpy', 'pandas', 'scipy', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
