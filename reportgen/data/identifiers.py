"""Columns that tell subjects apart must not be fitted or printed. No message here quotes one of their values."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from reportgen.data import names
from reportgen.data.sample import Sample
from reportgen.errors import InputError, setting
from reportgen.formula.levels import is_identifier
from reportgen.formula.parser import quote
from reportgen.formula.syntax import parse_formula
from reportgen.kernels.arrays import Array
from reportgen.study.schema import Study

_FEWEST_SUBJECTS = 5  # fewer could each have a level of their own by chance
_FEWEST_NAMED = 10  # values, in a column whose name says that it is an identifier
_FEWEST_UNNAMED = 20  # values, in a column that only looks like one
_FEWEST_CODES = 30  # the same, in text
_FEW_ROWS_EACH = 20
_LONG_NUMBER = 100_000
_GLIMPSE = 1_000  # rows that suffice to tell that a column holds fractions


def identifies_subjects(sample: Sample, column: str) -> bool:
    """Whether to print its levels would be to list the subjects."""
    values = sample.frame[column]
    if _has_few_levels(values):
        return False
    levels = values.nunique()
    if sample.subjects is None:
        return is_identifier(levels, int(values.count()))
    rows_with_value = np.bincount(sample.subjects[values.notna().to_numpy()])
    subjects = int(np.count_nonzero(rows_with_value))
    if is_identifier(levels, subjects):
        return True
    return levels == subjects >= _FEWEST_SUBJECTS and _is_constant_within_subjects(sample, column)


def _has_few_levels(values: pd.Series) -> bool:
    """Known without a pass over the rows."""
    return values.dtype != float and len(values.cat.categories) < _FEWEST_SUBJECTS


def _is_constant_within_subjects(sample: Sample, column: str) -> bool:
    return bool(sample.frame[column].groupby(sample.subjects).nunique().max() == 1)


def check_groups(study: Study, sample: Sample) -> None:
    """The report names the levels of subgroups and clusters."""
    for column, key in study.data.grouping.items():
        if column in sample.frame:
            _check_printable(study, sample, column, setting(key))


def check_factors(study: Study, sample: Sample, columns: Collection[str]) -> None:
    """The report names the levels of a fitted factor."""
    for column in columns:
        is_refused_by_formula = sample.subjects is None and identifies_subjects(sample, column)
        if not is_refused_by_formula:
            _check_printable(study, sample, column, "a factor")


def _check_printable(study: Study, sample: Sample, column: str, role: str) -> None:
    """No setting has a long list of subjects printed. Anything less is a question."""
    values = sample.frame[column]
    if _has_few_levels(values):
        return
    levels = values.nunique()
    start = f'Column "{column}" of {sample.where} has {levels:,} values for {sample.subject_count:,} subjects'
    identifies = identifies_subjects(sample, column)
    if identifies and levels >= _FEWEST_NAMED:
        raise InputError(
            f"{start}, so as {role} it would print who they are: leave it out, or {_grouped(study, column)}. The "
            f"column that tells subjects apart belongs in {setting('id')}."
        )
    if column not in study.data.as_is and (identifies or _holds_people(column, values, levels)):
        raise InputError(
            f"{start} and seems to identify people, whom it would print as {role}: leave it out, name it in "
            f"{setting('id')} instead, or set {setting('as_is', [column])} if its values are groups that may be named. "
            f"Matched sets and families are the units of {setting('sampling')}."
        )


def _grouped(study: Study, column: str) -> str:
    return into_periods(column) if column == study.data.period else "group its values"


def into_periods(column: str) -> str:
    """Advice for a column of single days."""
    return f"derive quarter({quote(column)}) or month({quote(column)}) from dates"


def _holds_people(column: str, values: pd.Series, levels: int) -> bool:
    if names.names_person(column):
        return levels >= _FEWEST_NAMED
    if values.dtype != float or levels < _FEWEST_UNNAMED or len(values) > _FEW_ROWS_EACH * levels:
        return False
    return _are_long_numbers(values.dropna().unique())


def check_swept_in(study: Study, sample: Sample, fitted: Collection[str]) -> None:
    """`fitted` are the columns of the formulas, with `.` written out."""
    for column in _swept_in(study, fitted):
        if column not in study.data.as_is and looks_like_identifier(column, sample.frame[column]):
            raise InputError(
                f'The "." of the formula takes in column "{column}" of {sample.where}, which seems to identify rows or '
                f"subjects: write . - {quote(column)}, or name it in {setting('id')}. If it is a predictor, write "
                f". + {quote(column)}."
            )


def _swept_in(study: Study, fitted: Collection[str]) -> Iterator[str]:
    formulas = [parse_formula(each.predictors) for each in study.model if each.predictors and "." in each.predictors]
    if any(formula.has_dot for formula in formulas):
        named = {column for formula in formulas for column in formula.columns}
        yield from (column for column in fitted if column not in named)


def looks_like_identifier(column: str, values: pd.Series) -> bool:
    if values.dtype == float and (values.iloc[:_GLIMPSE] % 1 > 0).any():
        return False
    levels = values.nunique()
    if levels >= _FEWEST_NAMED and names.names_identifier(column):
        return True
    if levels < _FEWEST_UNNAMED:
        return False
    if values.dtype != float:
        return levels >= _FEWEST_CODES and _are_numbered_codes(values)
    return _are_serial_numbers(values.dropna().sort_index().to_numpy())


def _are_numbered_codes(values: pd.Series) -> bool:
    """Such as P001, P002 and so on: few rows each, or alike but for their digits."""
    levels = values.cat.categories
    return len(values) <= _FEW_ROWS_EACH * len(levels) or levels.str.replace(r"\d+", "0", regex=True).nunique() == 1


def _are_serial_numbers(numbers: Array) -> bool:
    """`numbers` are in the order of the file."""
    distinct, rows = np.unique(numbers, return_counts=True)
    if (distinct % 1).any():
        return False
    filled = len(distinct) / (np.ptp(distinct) + 1)
    is_ascending = bool((np.diff(numbers) >= 0).all())
    if rows.max() == 1:
        return is_ascending or filled > 2 / 3 or _are_long_numbers(distinct)
    if _are_long_numbers(distinct) and rows.mean() >= 2:
        return True
    # Several rows each. Ages in a sorted file come in runs too, but they seldom count up from 1 or 1001.
    counts_up = filled > 0.9 and distinct[0] % 100 <= 1
    return counts_up and (rows.min() == rows.max() or (is_ascending and rows.max() <= _FEW_ROWS_EACH))


def _are_long_numbers(distinct: Array) -> bool:
    """Whole, of one length, and not rounded as measurements of that size are."""
    if distinct.min() < _LONG_NUMBER or (distinct % 1).any():
        return False
    return bool(np.ptp(np.log10(distinct).astype(int)) == 0 and np.mean(distinct % 10 == 0) < 0.5)
