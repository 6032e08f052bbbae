"""What a study refers to but does not hold: its folder, and objects passed from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import InputError
from reportgen.study.schema import Study

if TYPE_CHECKING:
    import pandas as pd


def working_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise InputError("The working folder has been deleted; change to one that exists.") from None


@dataclass(frozen=True)
class OnUnnamedColumns:
    """A fitted object that was passed with a plain matrix."""

    fitted: object
    columns: Sequence[str]  # the names that the matrix's columns were given, in order


@dataclass(frozen=True)
class Inputs:
    folder: Path = field(default_factory=working_folder)  # that the study's paths are relative to
    frames: Mapping[str, "pd.DataFrame"] = field(default_factory=dict)  # by sample, in place of its file
    estimators: Mapping[str, object] = field(default_factory=dict)  # by model
    study_file: Path | None = None

    def templates(self, study: Study) -> Path | None:
        """The house's folder of templates."""
        return self.folder / study.style.templates if study.style.templates else None

    def paths(self, study: Study) -> list[Path]:
        """Every file that a run reads, and so must never overwrite."""
        data = [study.data.path_of(name) for name in study.data.sources if name not in self.frames]
        others = [*(model.results for model in study.model), study.data.previous, study.style.logo, study.style.css]
        paths = [self.folder / name for name in [*data, *others] if name]
        if self.study_file:
            paths.append(self.study_file)
        if templates := self.templates(study):
            paths += templates.rglob("*")
        return paths


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise InputError(f'Cannot read "{path}" ({(error.strerror or "no access").lower()}): check the path.') from None
    if len(content) > most:
        raise InputError(
            f"{path.name} is larger than the limit of {most // 2**20:,} MB: check that it is the right file."
        )
    return content
