"""Spell each level alike in all files, and as a stored model knows it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from reportgen.data.needs import Needs
from reportgen.data.table import DataTable, Note
from reportgen.spelling import folded


class Spellings:
    """The first spelling that was met of each level of each column."""

    def __init__(self) -> None:
        self._by_column: dict[str, dict[str, str]] = {}

    def learn(self, column: str, levels: Sequence[str]) -> dict[str, str]:
        """The spelling for each of these levels; nothing if two of them fold into one, as yes and true do."""
        if len(set(map(folded, levels))) < len(levels):
            return {}
        known = self._by_column.setdefault(column, {})
        return {level: known.setdefault(folded(level), level) for level in levels}

    def applied(self, table: DataTable, skipped: Collection[str | None]) -> DataTable:
        for column in table.frame:
            if column in skipped:
                continue
            if table.frame[column].dtype == float:
                table = _with_known_codes(table, column, list(self._by_column.get(column, {}).values()))
            else:
                table = _respelt(table, column, self.learn(column, table.frame[column].cat.categories))
        return table


def _with_known_codes(table: DataTable, column: str, levels: Sequence[str]) -> DataTable:
    """Levels such as 01 and 02 are read as numbers in a file that lacks 3a."""
    if not levels:
        return table
    numbers = table.frame[column]
    by_value = pd.Series(levels, pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce"), dtype=object)
    by_value = by_value[by_value.index.notna()]
    if by_value.empty or not by_value.index.is_unique or not numbers.dropna().isin(by_value.index).all():
        return table
    return replace(table, frame=table.frame.assign(**{column: numbers.map(by_value).astype("category")}))


def _respelt(table: DataTable, column: str, spellings: Mapping[str, str]) -> DataTable:
    changed = {level: spelling for level, spelling in spellings.items() if level != spelling}
    if not changed:
        return table
    frame = table.frame.assign(**{column: table.frame[column].cat.rename_categories(changed)})
    codes = dict(table.codes)
    if column in codes:
        codes[column] = {changed.get(label, label): code for label, code in codes[column].items()}
    note = Note("respelt", {"column": column, "spellings": list(changed), "levels": list(changed.values())})
    return replace(table, frame=frame, codes=codes, notes=[*table.notes, note])


def spelt_alike(
    tables: Mapping[str, DataTable], needs: Sequence[Needs], skipped: Sequence[str | None]
) -> dict[str, DataTable]:
    """Each level as it is first spelt: by a stored model, or else in the first file that has it."""
    spellings = Spellings()
    for each in needs:
        for column, levels in each.levels.items():
            spellings.learn(column, levels)
    return {name: spellings.applied(table, [*skipped, *table.as_is, *table.orders]) for name, table in tables.items()}
