"""The type of the outcome, and its values in the rows of one file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.data.coding import FEW_CODES
from reportgen.data.response import Response
from reportgen.data.table import DataTable
from reportgen.errors import InputError, first_rows, listing, setting
from reportgen.formula.levels import level_text
from reportgen.study.schema import Outcome

_SAME_TIME = 1.5e-8  # times this close, relative to their mean, differ only by rounding (as in R's survival)


def type_name(outcome: Outcome, tables: Sequence[DataTable]) -> str:
    """As the study gives it, or as the values make plain."""
    if outcome.type:
        return outcome.type
    if outcome.time:
        return "survival"
    columns = [table.frame[outcome.column].dropna() for table in tables]
    if outcome.event is not None or any(column.dtype != float for column in columns):
        return "binary"
    counts = pd.concat(columns).value_counts()
    if len(counts) <= 2:
        return "binary"
    if _could_be_classes(counts):
        values = listing(map(level_text, sorted(counts.index)), 10, quote="")
        raise InputError(
            f'The outcome "{outcome.column}" of {tables[0].name} has only the values {values}: set '
            f"{setting('type', 'continuous')} if they are amounts, or leave two of them by declaring the others in "
            f"{setting('missing_codes')}."
        )
    return "continuous"


def _could_be_classes(counts: pd.Series) -> bool:
    """From the rows at each value: a few whole numbers, or 0 and 1 with some stray codes."""
    rows = counts.sum()
    if len(counts) <= 2 * FEW_CODES and counts.reindex([0, 1], fill_value=0).sum() > 0.9 * rows:
        return True
    return len(counts) <= min(FEW_CODES, rows / 2) and bool((counts.index % 1 == 0).all())


def numbers(table: DataTable, frame: pd.DataFrame, name: str, role: str) -> np.ndarray:
    column = frame[name]
    if column.dtype == float:
        return column.to_numpy()
    if name in table.codes:
        return column.map(dict(table.codes[name])).to_numpy(float)
    raise InputError(
        f'The {role} "{name}" of {table.name} holds words ({listing(column.unique(), 3)}): name a column of numbers.'
    )


def statuses_of(column: pd.Series, status_of: Mapping[object, int]) -> np.ndarray:
    statuses = np.zeros(len(column), np.int8)
    for value, status in status_of.items():
        statuses[(column == value).to_numpy()] = status
    return statuses


def follow_up_times(outcome: Outcome, table: DataTable, frame: pd.DataFrame) -> np.ndarray:
    """Checked, and with times that differ only by rounding made equal."""
    time = numbers(table, frame, str(outcome.time), "time")
    horizon = outcome.leading_horizon or 0
    if (time < 0).any():
        raise InputError(
            f'The time "{outcome.time}" of {table.name} is negative in {first_rows(frame.index[time < 0])}: '
            f"correct it, or declare a code for missing in {setting('missing_codes')}."
        )
    time = _without_rounding_errors(time, outcome.horizons)
    if horizon > time.max():
        raise InputError(
            f'The horizon {horizon:g} is past the end of follow-up in {table.name}, where "{outcome.time}" reaches '
            f"{time.max():g}: give {setting('horizon')} in the same unit, and no later than that."
        )
    return time


def _without_rounding_errors(time: np.ndarray, horizons: Sequence[float]) -> np.ndarray:
    """Each run of nearly equal times becomes its first, or a horizon if that is among them."""
    distinct, place = np.unique(np.append(time, horizons), return_inverse=True)
    run = np.cumsum(np.diff(distinct, prepend=distinct[0]) > _SAME_TIME * time.mean())
    first_of_run = distinct[run.searchsorted(run)]
    for horizon, own_run in zip(horizons, run[place[len(time) :]], strict=True):
        first_of_run[run == own_run] = horizon
    return first_of_run[place[: len(time)]]


@dataclass(frozen=True)
class OutcomeColumns:
    """The usable rows of one file, from which a type of outcome reads its response."""

    settings: Outcome
    table: DataTable
    frame: pd.DataFrame
    status_of: Mapping[object, int]

    def amounts(self) -> np.ndarray:
        return numbers(self.table, self.frame, self.settings.column, "outcome")

    def statuses(self) -> np.ndarray:
        return statuses_of(self.frame[self.settings.column], self.status_of)


# Gives the rows, in the order that the outcome needs, and their outcome.
ResponseReader = Callable[[OutcomeColumns], tuple[pd.DataFrame, Response]]
