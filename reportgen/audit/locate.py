"""Find a report's inputs in a folder: by hash, then by name. Nothing outside the folder is opened."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import InputError, setting
from reportgen.results.provenance import Input


@dataclass(frozen=True)
class Located:
    stated: Input
    path: Path
    sha256: str | None


def locate(inputs: Sequence[Input], folder: Path) -> list[Located]:
    """The likeliest files are hashed first, each once, and the search ends at the first match."""
    if not folder.is_dir():
        raise InputError(f'There is no folder "{folder}"; name the one that holds the data in {setting("data")}.')
    search = _Search(folder.resolve())
    matches = {each: search.named(each) or search.renamed(each) for each in inputs}
    paths = {each: match or search.changed(each, list(matches.values())) for each, match in matches.items()}
    return [Located(each, path, search.sha256(path)) for each, path in paths.items()]


@dataclass(frozen=True)
class _Search:
    root: Path
    hashes: dict[Path, str | None] = field(default_factory=dict)

    def named(self, wanted: Input) -> Path | None:
        return self._with_hash(wanted, lambda path: path.name == wanted.name)

    def renamed(self, wanted: Input) -> Path | None:
        suffix = Path(wanted.name).suffix.lower()
        return self._with_hash(wanted, lambda path: suffix in map(str.lower, path.suffixes))

    def changed(self, wanted: Input, taken: Sequence[Path | None]) -> Path:
        """Only where no file has the name is it worth hashing files of every kind."""
        namesakes = self._files(lambda path: path.name == wanted.name and path not in taken)
        if found := next(namesakes, None) or self._with_hash(wanted, lambda _: True):
            return found
        raise InputError(
            f'No file in the folder "{self.root.name}" has the hash or the name of "{wanted.name}" ({wanted.role}); '
            f"name the folder that holds it in {setting('data')}. Links that lead out of that folder are not followed."
        )

    def sha256(self, path: Path) -> str | None:
        if path not in self.hashes:
            self.hashes[path] = None
            with suppress(OSError), path.open("rb") as file:
                self.hashes[path] = hashlib.file_digest(file, "sha256").hexdigest()
        return self.hashes[path]

    def _with_hash(self, wanted: Input, likely: Callable[[Path], bool]) -> Path | None:
        return next((path for path in self._files(likely) if self.sha256(path) == wanted.sha256), None)

    def _files(self, likely: Callable[[Path], bool]) -> Iterator[Path]:
        """Ordinary files, the shallowest first."""
        folders = deque([self.root])
        while folders:
            for path in _entries(folders.popleft()):
                if os.path.isdir(path) and _real(path) == path:  # noqa: PTH112 (pathlib raises where access is denied)
                    folders.append(path)
                elif likely(path) and _real(path).is_relative_to(self.root) and os.path.isfile(path):  # noqa: PTH113
                    yield path


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
