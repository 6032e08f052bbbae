import errno
import os
import signal
from pathlib import Path

import pytest

from reportgen.errors import InputError
from reportgen.report.writers.output import check_export, check_targets, write_all


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.html").write_bytes(b"old")
    return tmp_path


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


FILES = {Path("old.html"): b"1", Path("export/tables/new.csv"): b"2", Path("last.pdf"): b"3"}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["report.txt"], "suffix names no format"),
        (["folder.pdf"], "it is a folder"),
        (["absent/report.pdf"], "folder does not exist"),
        (["old.html/report.pdf"], "is a file, not a folder"),
        (["report.pdf", "folder.pdf/../report.pdf"], "named twice"),
        (["input.json"], "an input"),
        (["soft.json"], "an input"),
        (["hard.json"], "an input"),
        (["x" * 300 + ".pdf"], "too long"),
    ],
)
def test_bad_targets_are_refused(folder, names, cause):
    Path("folder.pdf").mkdir()
    Path("input.json").touch()
    Path("soft.json").symlink_to("input.json")
    Path("hard.json").hardlink_to("input.json")
    with pytest.raises(InputError, match=cause):
        check_targets(map(Path, names), [folder / "input.json"])


def test_an_unwritable_folder_is_refused(folder, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(InputError, match="not writable"):
        check_targets([Path("report.pdf")], [])


def test_good_targets_pass_untouched(folder):
    check_targets([Path("old.html"), Path("NEW.PDF")], [Path("data.csv")], others=[Path("study.toml")])
    check_export(Path("not/yet"), [], {Path("not/yet/a.csv"): b""})
    assert contents(folder) == {"old.html": b"old"}


def test_an_export_never_replaces_a_file_or_an_input(folder):
    with pytest.raises(InputError, match="not a folder"):
        check_export(Path("old.html"))
    with pytest.raises(InputError, match="an input"):
        check_export(folder, [Path("old.html")], {folder / "old.html": b""})


def test_files_are_written_with_ordinary_permissions(folder):
    ordinary = Path("old.html").stat().st_mode
    Path("old.html").chmod(0o600)
    write_all(FILES)
    assert contents(folder) == {"export": False, "export/tables": False} | {str(k): v for k, v in FILES.items()}
    assert (Path("old.html").stat().st_mode & 0o777, Path("last.pdf").stat().st_mode) == (0o600, ordinary)


def test_a_link_is_written_through(folder):
    Path("link.html").symlink_to("old.html")
    write_all({Path("link.html"): b"new"})
    assert Path("link.html").is_symlink()
    assert Path("old.html").read_bytes() == b"new"


def act_on_call(monkeypatch, name, number, act):
    real, calls = getattr(os, name), []

    def interposed(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            act()
        return real(*arguments)

    monkeypatch.setattr(os, name, interposed)


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(("name", "number"), [("fsync", 1), ("fsync", 3), *(("replace", n) for n in range(1, 5))])
def test_a_full_disk_changes_nothing(folder, monkeypatch, name, number):
    act_on_call(monkeypatch, name, number, fill_the_disk)
    with pytest.raises(InputError, match="no space left"):
        write_all(FILES)
    assert contents(folder) == {"old.html": b"old"}


def test_ctrl_c_while_writing_changes_nothing(folder, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    act_on_call(monkeypatch, "fsync", 3, interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_all(FILES)
    assert contents(folder) == {"old.html": b"old"}


def test_ctrl_c_during_the_swap_lets_it_finish(folder, monkeypatch):
    handler = signal.getsignal(signal.SIGINT)
    act_on_call(monkeypatch, "replace", 2, lambda: signal.raise_signal(signal.SIGINT))
    write_all(FILES)
    assert {path: path.read_bytes() for path in FILES} == FILES
    assert signal.getsignal(signal.SIGINT) == handler
