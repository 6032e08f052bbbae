"""Columns that part the rows: subgroups, clusters, and the folds and split that a file gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.data.coding import canonical
from reportgen.data.identifiers import into_periods
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.errors import InputError, first_rows, setting
from reportgen.formula.levels import is_identifier, level_text
from reportgen.kernels.arrays import Array
from reportgen.kernels.clustering import Clusters
from reportgen.results.performance import FEWEST_SUBJECTS


@dataclass(frozen=True)
class Part:
    """The rows at one level of a column."""

    column: str
    level: str
    rows: Array
    response: Response
    subject_count: int
    subjects_with_event: int | None = None  # where subjects have several rows
    in_sets: Sequence["Part"] = ()  # where its column is imputed: with the rows that each set adds to it

    @property
    def is_small(self) -> bool:
        """Whether its measures would give its members away."""
        return self.subject_count < FEWEST_SUBJECTS

    @property
    def name(self) -> str:
        return f"{self.column}={self.level}"

    @property
    def scarcer_count(self) -> float:
        """Of the rows with the event and those without. Where there is no event, half the rows stand for each."""
        if self.response.events is None:
            return len(self.rows) / 2
        return self.response.scarcer_count


@dataclass(frozen=True)
class Rest:
    """The rows at all other levels of a part's column. They are not kept: many levels would fill the memory."""

    of: Part
    has_level: Array  # for each row of the sample
    whole: Response

    @property
    def has_row(self) -> Array:
        is_other = self.has_level.copy()
        is_other[self.of.rows] = False
        return is_other

    @property
    def rows(self) -> Array:
        return np.flatnonzero(self.has_row)

    @property
    def response(self) -> Response:
        return self.whole.take(self.rows)

    @property
    def in_sets(self) -> list["Rest"]:
        return [Rest(each, np.ones_like(self.has_level), self.whole) for each in self.of.in_sets]


def rests(sample: Sample, levels: Sequence[Part]) -> list[Rest]:
    """Of one column. A level that is too small to be shown is in no rest, which would give it away.

    Of two levels, each is the other's rest already.
    """
    shown = [part for part in levels if not part.is_small]
    if len(shown) <= 2:
        return []
    has_level = np.zeros(len(sample), bool)
    for part in shown:
        has_level[part.rows] = True
    return [Rest(part, has_level, sample.response) for part in shown]


def level_codes(column: pd.Series) -> tuple[Array, list[str]]:
    """Each row's level from 0 (-1 where it is missing), and the levels in order."""
    codes, levels = pd.factorize(column, sort=True)
    return codes, [level_text(level) for level in levels]


def parts(sample: Sample, column: str | None, key: str) -> list[Part]:
    """None if the sample lacks the column, or has one level of it. A row with no value there is in no part."""
    found = all_parts(sample, column, key)
    return found if len(found) > 1 else []


def all_parts(sample: Sample, column: str | None, key: str) -> list[Part]:
    """As `parts`, but a single level counts too. `key` is the setting that names the column."""
    if column is None or column not in sample.frame:
        return []
    codes, levels = level_codes(sample.frame[column])
    most = {"cluster": limits.GROUP_LEVELS, "period": limits.PERIODS}.get(key, limits.SUBGROUP_LEVELS)
    if len(levels) > most or is_identifier(len(levels), sample.subject_count):
        grouped = into_periods(column) if key == "period" else "group them"
        raise InputError(
            f'Column "{column}" of {sample.where} has {len(levels):,} values in {len(sample):,} rows, too many for '
            f"{setting(key)} (at most {most:,}, each shared by several subjects): {grouped}, or name another column."
        )
    order = np.argsort(codes, kind="stable")
    _, *members = np.split(order, codes[order].searchsorted(np.arange(len(levels))))
    return [
        Part(column, level, rows, sample.response.take(rows), _subjects_among(sample, rows), _with_event(sample, rows))
        for level, rows in zip(levels, members, strict=True)
    ]


def subgroups_by(sample: Sample, column: str) -> list[Part]:
    """The rows that have the value may differ in their outcome from those that lack it, so imputed values count too."""
    observed = parts(sample, column, "subgroups")
    if not (observed and sample.has_imputed([column])):
        return observed
    sets = [{part.level: part for part in parts(each, column, "subgroups")} for each in sample.completed()]
    return [replace(part, in_sets=[each[part.level] for each in sets]) for part in observed]


def _subjects_among(sample: Sample, rows: Array) -> int:
    return len(rows) if sample.subjects is None else len(np.unique(sample.subjects[rows]))


def _with_event(sample: Sample, rows: Array) -> int | None:
    if sample.subjects is None or sample.response.events is None:
        return None
    return _subjects_among(sample, rows[sample.response.y[rows] == 1])


def clusters_of(sample: Sample, column: str | None) -> Clusters | None:
    """For standard errors. The rows with no value are taken for one more cluster."""
    if column is None or column not in sample.frame:
        return None
    codes, levels = level_codes(sample.frame[column])
    return Clusters(np.where(codes < 0, len(levels), codes), len(levels) + 1)


def given_folds(sample: Sample, column: str) -> Array:
    folds, levels = level_codes(sample.frame[column])
    if (folds < 0).any():
        raise InputError(
            f'Column "{column}" of {sample.where} gives no fold in {first_rows(sample.frame.index[folds < 0])}: '
            "give every row one."
        )
    if not 2 <= len(levels) <= limits.FOLDS:
        raise InputError(
            f'Column "{column}" of {sample.where} has {len(levels):,} different values, but there must be 2 to '
            f"{limits.FOLDS:,} folds: name another column, or a number, in {setting('folds')}."
        )
    return _keeping_units(sample, folds, column)


def given_split(sample: Sample, column: str) -> Array:
    """Whether each row is a test row. An empty cell marks a training row."""
    codes, levels = level_codes(sample.frame[column])
    marks = np.array([*map(canonical, levels), "0"])[codes]
    if (odd := ~np.isin(marks, ["0", "1"])).any():
        raise InputError(
            f'Column "{column}" of {sample.where} holds "{levels[codes[odd][0]]}" '
            f"({first_rows(sample.frame.index[odd])}): mark test rows with 1 or true, and the others with 0 or false."
        )
    if len(set(marks)) < 2:
        raise InputError(
            f'Column "{column}" of {sample.where} marks {"all" if marks[0] == "1" else "none"} of the usable rows as '
            f"test rows: mark some with 1 or true, or give a share in {setting('split')}."
        )
    return _keeping_units(sample, marks == "1", column)


def keeping_subjects(sample: Sample, sides: Array, column: str) -> Array:
    """Refuse to train on one row of a subject and test on another."""
    if (parted := parted_rows(sample.subjects, sides)).any():
        raise InputError(
            f'Column "{column}" of {sample.where} parts the rows of a subject '
            f"({first_rows(sample.frame.index[parted])}): give all rows with one id the same value."
        )
    return sides


def _keeping_units(sample: Sample, sides: Array, column: str) -> Array:
    """Rows of one sampling unit are alike, so a model that was trained on some would be flattered by the others."""
    keeping_subjects(sample, sides, column)
    if sample.sampling is not None and (parted := parted_rows(sample.units.of_row, sides)).any():
        raise InputError(
            f'Column "{column}" of {sample.where} parts the rows of a sampling unit '
            f"({first_rows(sample.frame.index[parted])}): give all rows of a unit the same value, or give a number in "
            "place of the column."
        )
    return sides


def parted_rows(owners: Array | None, sides: Array) -> Array:
    """Those that are not on the side of their owner's first row. Owners are numbered from 0."""
    if owners is None:
        return np.zeros(len(sides), bool)
    first = np.empty(owners.max() + 1, sides.dtype)
    first[owners[::-1]] = sides[::-1]
    return first[owners] != sides
