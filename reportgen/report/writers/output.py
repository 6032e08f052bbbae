"""Output files: checked before any work, then all written whole or none changed."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from reportgen.errors import InputError, listing
from reportgen.report.writers import SUFFIXES, export_folder


def check_targets(paths: Iterable[Path], inputs: Iterable[Path], others: Iterable[Path] = ()) -> None:
    """Refuse outputs that cannot be written, or that would destroy an input or one another.

    `paths` are reports, whose suffix names the format. `others`, such as a saved study, may have any suffix.
    """
    paths = list(paths)
    for path in paths:
        _check_suffix(path)
    taken = dict.fromkeys(map(_identity, inputs), "it is an input of this run")
    for path in [*paths, *others]:
        with _refusing(path):
            _check_place(path)
        if (identity := _identity(path)) in taken:
            raise _refusal(path, taken[identity], "choose another name")
        taken[identity] = "the same file is named twice as an output"


def check_export(folder: Path, inputs: Iterable[Path] = (), files: Mapping[Path, bytes] | None = None) -> None:
    """Refuse a folder that cannot be made or written in, or in which these `files` would replace the user's."""
    with _refusing(folder):
        nearest = next(each for each in (_real(folder), *_real(folder).parents) if each.exists())
        _check_folder(folder, nearest)
        if not files:
            return
        package = {path.name: content for path, content in files.items()}
        replaced = [*(path for path in files if path.exists()), *export_folder.outdated(folder, package)]
        check_targets((), inputs, replaced)
        users = export_folder.in_the_way(folder, package)
    if (folder / export_folder.RECORD_NAME).is_symlink():
        users.append(export_folder.RECORD_NAME)
    if users:
        cause = f"the export would replace {listing(users, 10)}, which may hold your own work"
        raise _refusal(folder, cause, "move or delete what is named, or export to another folder")


def write_all(files: Mapping[Path, bytes]) -> None:
    """Write beside each target, then swap all the files in. Missing folders are made.

    A new export takes the place of the whole earlier one, whose other files go in the same swap.
    """
    outdated = _outdated(files)
    with ExitStack() as undo:
        staged = {path: _stage(path, content, undo) for path, content in files.items()}
        with _uninterrupted(), undo.pop_all() as rollback:
            set_aside = [_set_aside(path, rollback) for path in outdated]
            for path, draft in staged.items():
                set_aside.append(_set_aside(path, rollback))
                _move_in(path, draft, rollback)
            rollback.pop_all()
            for earlier in set_aside:
                _remove(earlier)


def _outdated(files: Mapping[Path, bytes]) -> list[Path]:
    outdated = []
    for folder in (path.parent for path in files if path.name == export_folder.RECORD_NAME):
        names = [path.name for path in files if _real(path.parent) == _real(folder)]
        with _refusing(folder):
            outdated += export_folder.outdated(folder, names)
    return outdated


def _check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise _refusal(path, "its suffix names no format", f"the formats are {listing(SUFFIXES, quote='')}")


def _check_place(path: Path) -> None:
    target = _real(path)
    _check_folder(path, target.parent)
    if target.exists() and not target.is_file():
        raise _refusal(path, "it is a folder" if target.is_dir() else "it is not an ordinary file", "name a file")
    if target.exists() and not os.access(target, os.W_OK):
        raise _refusal(path, "it is read-only", "choose another name")


def _check_folder(path: Path, folder: Path) -> None:
    if not folder.exists():
        raise _refusal(path, "its folder does not exist", "make the folder or choose another")
    if not folder.is_dir():
        raise _refusal(path, f'"{folder.name}" is a file, not a folder', "choose another place")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise _refusal(path, "the folder is not writable", "choose another place")


def _identity(path: Path) -> object:
    """Equal for two names of one file, through links of either kind."""
    try:
        status = path.stat()
    except OSError:
        return _real(path)
    return status.st_dev, status.st_ino


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, it does not raise on a loop of links


def _stage(path: Path, content: bytes, undo: ExitStack) -> Path:
    target = _real(path)
    draft = _hidden_beside(target)
    with _refusing(path):
        _make_folders(target.parent, undo)
        _check_place(path)
        undo.callback(_remove, draft)
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk only now
        if target.exists():
            shutil.copymode(target, draft)
    return draft


def _make_folders(folder: Path, undo: ExitStack) -> None:
    if not folder.exists():
        _make_folders(folder.parent, undo)
        undo.callback(_remove, folder)
        folder.mkdir()


def _set_aside(path: Path, rollback: ExitStack) -> Path:
    """Where the earlier file, if there is one, now is."""
    target = _real(path)
    earlier = _hidden_beside(target)
    with _refusing(path):
        if target.exists():
            target.replace(earlier)
            rollback.callback(earlier.replace, target)
    return earlier


def _move_in(path: Path, draft: Path, rollback: ExitStack) -> None:
    target = _real(path)
    with _refusing(path):
        draft.replace(target)
    rollback.callback(_remove, target)


def _hidden_beside(target: Path) -> Path:
    return target.with_name(f".reportgen-{secrets.token_hex(8)}")


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C for the instant that the swap takes. Only the main thread can, if Python handles the signal."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is not None:
            restore.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (error.strerror or "the system refused").lower()
        raise _refusal(path, cause, "no output was changed, so put that right or choose another place") from error


def _refusal(path: Path, cause: str, way_out: str) -> InputError:
    return InputError(f'Cannot write "{path}": {cause}; {way_out}.')
