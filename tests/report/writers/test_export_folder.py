"""An export into a used folder replaces our own earlier files, and never the user's."""

import errno
import os
import shutil
import time

import pytest

from reportgen.errors import InputError
from reportgen.report.writers.export_folder import RECORD_NAME, record_of
from reportgen.report.writers.output import check_export, write_all

FIRST = ["figure-01-roc.pdf", "figure-08-decision.pdf", "table-01-a.csv", "table-09-b.tex", "methods.txt"]
SECOND = ["figure-01-roc.pdf", "figure-08-forest.pdf", "table-01-a.csv", "methods.txt"]
TICK = 0.02  # seconds, longer than a step of the file system's clock


def package(names, content):
    files = dict.fromkeys([*names, "results.txt", "captions.txt"], content)
    return files | {RECORD_NAME: record_of(files)}


def export(folder, names, content, inputs=()):
    files = {folder / name: each for name, each in package(names, content).items()}
    check_export(folder, inputs, files)
    write_all(files)


def export_without_record(folder):
    """As release 0.1.0 did: all are written, and then moved into place."""
    folder.mkdir(exist_ok=True)
    names = [*FIRST, "results.txt", "captions.txt"]
    for name in names:
        (folder / f".{name}").write_bytes(b"old")
    time.sleep(TICK)
    for name in names:
        (folder / f".{name}").replace(folder / name)
    time.sleep(TICK)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(params=["with a record", "of release 0.1.0"])
def used(request, tmp_path):
    folder = tmp_path / "package"
    if request.param == "with a record":
        export(folder, FIRST, b"old")
    elif os.name == "nt":
        pytest.skip("Windows keeps no time of change")
    else:
        export_without_record(folder)
    return folder


def test_our_files_are_replaced_and_the_users_stay(used):
    users = {"letter.docx": b"mine", "figure-20-flow.pdf": b"mine"}
    for name, content in users.items():
        (used / name).write_bytes(content)
    export(used, SECOND, b"new")
    assert contents(used) == package(SECOND, b"new") | users


@pytest.mark.parametrize("name", ["methods.txt", "captions.txt", "figure-01-roc.pdf", "figure-08-decision.pdf"])
def test_an_edited_file_in_the_way_stops_it_until_it_is_moved(used, name):
    (used / name).write_bytes(b"edited")
    before = contents(used)
    with pytest.raises(InputError, match=f'"{name}", which may hold your own work'):
        export(used, SECOND, b"new")
    assert contents(used) == before
    (used / name).rename(used / "mine")
    export(used, SECOND, b"new")
    assert contents(used) == package(SECOND, b"new") | {"mine": b"edited"}


def test_an_edited_file_that_is_in_no_ones_way_stays(used):
    (used / "table-09-b.tex").write_bytes(b"edited")
    export(used, SECOND, b"new")
    assert contents(used) == package(SECOND, b"new") | {"table-09-b.tex": b"edited"}


def test_a_file_of_the_users_with_one_of_our_names(tmp_path):
    (tmp_path / "methods.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match=r'"methods\.txt"'):
        export(tmp_path, FIRST, b"new")
    assert contents(tmp_path) == {"methods.txt": b"mine"}


def test_a_copy_without_a_record_cannot_be_told_from_the_users_work(tmp_path):
    export_without_record(tmp_path / "first")
    copy = shutil.copytree(tmp_path / "first", tmp_path / "copy", copy_function=copied_slowly)
    with pytest.raises(InputError, match="your own work"):
        export(copy, SECOND, b"new")


def copied_slowly(source, target):
    shutil.copyfile(source, target)
    time.sleep(TICK)


def test_an_input_is_not_removed(used):
    with pytest.raises(InputError, match="an input"):
        export(used, SECOND, b"new", inputs=[used / "table-09-b.tex"])


def test_a_record_reaches_nothing_but_exported_names_in_its_folder(tmp_path):
    folder = tmp_path / "package"
    folder.mkdir()
    others = {"../table-01-x.csv": b"mine", "data.csv": b"mine"}
    for name, content in others.items():
        (folder / name).write_bytes(content)
    (folder / RECORD_NAME).write_bytes(record_of(others) + b"\xff nonsense")
    export(folder, SECOND, b"new")
    assert {name: (folder / name).read_bytes() for name in others} == others


@pytest.mark.parametrize("failing", range(1, 13))
def test_a_failure_at_any_step_brings_back_all_the_earlier_files(tmp_path, monkeypatch, failing):
    export(tmp_path, FIRST, b"old")
    calls = []
    replace = os.replace

    def failing_once(*arguments):
        calls.append(arguments)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(*arguments)

    monkeypatch.setattr(os, "replace", failing_once)
    with pytest.raises(InputError, match="no space left"):
        export(tmp_path, SECOND, b"new")
    assert contents(tmp_path) == package(FIRST, b"old")
