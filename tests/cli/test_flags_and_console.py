"""Flags that are given twice, consoles that lack symbols, and the file of --save-study."""

import io
import json
import sys
import tomllib
from pathlib import Path

import click
import pytest
from clinic import clinic

from reportgen import console
from reportgen.cli import commands, main

FIT = ["fit", "clinic.csv", "died ~ age", "--bootstrap", "0", "--folds", "0", "-o", "r.json"]
TAKE_ONE_VALUE = [
    (name, option.opts[0])
    for name, command in commands.commands.items()
    for option in command.params
    if isinstance(option, click.Option) and (option.callback or not option.multiple)
]


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clinic(100).to_csv("clinic.csv", index=False)


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(arguments)
    return ending.value.code


def test_no_flag_of_any_command_keeps_only_its_last_value(capsys):
    assert {("fit", "--seed"), ("score", "--outcome"), ("verify", "--data"), ("run", "--export")} < set(TAKE_ONE_VALUE)
    for command, flag in TAKE_ONE_VALUE:
        assert run(command, flag, "1", flag, "2") == 2
        assert f'{flag} takes one value, but is given "1" and "2"' in capsys.readouterr().err


@pytest.mark.parametrize(
    "twice",
    [
        "--sheet A --sheet B",
        "--sheet A --sheet development=B",
        "--label age=A --label age=B",
        "--criterion sample=split,measure=c,min=0.5,min=0.6",
    ],
)
def test_nor_does_a_flag_that_takes_names(twice, capsys):
    assert run(*FIT, *twice.split()) == 2
    assert twice.split()[0] in capsys.readouterr().err


def test_the_same_value_twice_is_no_conflict():
    assert run(*FIT, "--seed", "4", "--seed", "4") == 0
    assert json.loads(Path("r.json").read_text(encoding="utf-8"))["provenance"]["seed"] == 4


@pytest.mark.parametrize(
    ("encoding", "text", "printed"),
    [
        ("cp1252", "−0.25 ≤ χ² ≥ γ × Größe…", "-0.25 <= chi² >= gamma × Größe…"),
        ("cp1252", "Łódź Δ 10⁻⁴ 年", "\\u0141ódz Delta 10^-^4 \\u5e74"),
        ("cp437", "R² – “a”…", 'R² - "a"...'),
        ("utf-8", "−1 ≤ γ", "−1 ≤ γ"),
    ],
)
def test_a_console_gets_plain_equivalents(monkeypatch, encoding, text, printed):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    console.use_plain_equivalents()
    click.echo(text, nl=False)
    assert stream.buffer.getvalue().decode(encoding) == printed


def test_a_summary_in_windows_1252_keeps_its_minus_signs(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", stream)
    assert run("score", "clinic.csv", "--outcome", "died", "--equation", "3 - 0.05*age", "-o", "r.json") == 0
    printed = stream.buffer.getvalue().decode("cp1252")
    assert " -0." in printed
    assert "?" not in printed


def saved():
    return tomllib.loads(Path("s.toml").read_text(encoding="utf-8"))


def test_our_own_study_is_replaced_until_it_is_edited(capsys):
    assert run(*FIT, "--save-study", "s.toml") == 0
    assert run(*FIT, "--as-is", "age", "--as-is", "ward", "--save-study", "s.toml") == 0
    assert saved()["data"]["as_is"] == ["age", "ward"]
    first = Path("r.json").read_bytes()
    assert run("run", "s.toml", "-o", "r.json") == 0
    assert Path("r.json").read_bytes() == first

    edited = Path("s.toml").read_text(encoding="utf-8") + "# checked with the statistician\n"
    Path("s.toml").write_text(edited, encoding="utf-8")
    assert run(*FIT, "--save-study", "s.toml") == 2
    assert "was edited since" in capsys.readouterr().err
    assert Path("s.toml").read_text(encoding="utf-8") == edited
    assert run(*FIT, "--save-study", "other.toml") == 0


def test_a_file_of_the_users_stops_the_run_before_anything_is_written():
    Path("s.toml").write_text('title = "Mine"\n', encoding="utf-8")
    assert run(*FIT, "--save-study", "s.toml") == 2
    assert (saved(), Path("r.json").exists()) == ({"title": "Mine"}, False)
