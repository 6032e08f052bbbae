"""Which rows a table's missing values cost, and what is known of those rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from reportgen.data.needs import Needs, columns_of
from reportgen.data.outcome import OutcomeColumns, ResponseReader
from reportgen.data.response import Response
from reportgen.data.subjects import subjects_of
from reportgen.data.table import DataTable
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array
from reportgen.results.samples import MissingValues
from reportgen.study.schema import Study


@dataclass(frozen=True)
class KnownOutcomes:
    """All rows of a file that have an outcome, whether or not they are used."""

    response: Response
    incomplete: Array  # whether each lacks a predictor
    subjects: Array | None
    frame: pd.DataFrame


@dataclass(frozen=True)
class TableGaps:
    """The missing values of one table, in the columns that are used."""

    study: Study
    table: DataTable
    vital: list[str]  # a row cannot do without these
    imputed: list[str]
    lacking: pd.Series  # how many vital values each row lacks

    @classmethod
    def of(cls, study: Study, needs: Sequence[Needs], table: DataTable) -> "TableGaps":
        ids = [name for name in (study.data.id, study.data.id_within) if name and name in table.frame]
        given: Mapping[str, pd.DataFrame] = {}
        if study.data.missing == "multiple" and table.imputed:
            given = table.imputed
        never_imputed = [name for name in columns_of(each for each in needs if not each.imputes) if name not in given]
        predictors = columns_of(needs)
        vital = [*study.outcome.columns, *ids, *(name for name in predictors if name in never_imputed)]
        vital = list(dict.fromkeys(vital))
        imputed = [name for name in predictors if name not in vital]
        lacking = table.frame[vital].isna().sum(axis=1)
        if given:
            for name in imputed:
                lacking += _left_open(table.frame[name], given.get(name))
        return cls(study, table, vital, imputed, lacking)

    def usable_rows(self) -> pd.DataFrame:
        if self.lacking.all():
            raise self._no_rows()
        frame = self.table.frame
        return frame[self.lacking == 0] if self.lacking.any() else frame

    def known_outcomes(self, status_of: Mapping[object, int], read_response: ResponseReader) -> KnownOutcomes | None:
        frame = self.table.frame
        keys = [name for name in self.vital if name in (*self.study.outcome.columns, *self._id_columns)]
        gappy = [name for name in (*self.vital, *self.imputed) if name not in keys and frame[name].hasnans]
        if not gappy:
            return None
        known = frame[keys].dropna()
        try:
            known, response = read_response(OutcomeColumns(self.study.outcome, self.table, known, status_of))
        except InputError:  # a row that is left out cannot cause a refusal
            return None
        incomplete = frame[gappy].isna().any(axis=1).loc[known.index].to_numpy()
        if incomplete.all() or not incomplete.any():
            return None
        return KnownOutcomes(response, incomplete, subjects_of(self.study, known), frame.loc[known.index])

    @property
    def _id_columns(self) -> tuple[str | None, ...]:
        return self.study.data.id, self.study.data.id_within

    def costs(self, sample: str) -> Iterator[MissingValues]:
        frame = self.table.frame
        used = [*self.vital, *self.imputed]
        for column in used:
            if frame[column].hasnans:
                lacking = self.lacking[frame[column].isna()]
                yield MissingValues(
                    sample=sample,
                    column=column,
                    missing=len(lacking),
                    dropped=(lacking > 0).sum(),
                    only_cause=(lacking == 1).sum() if column in self.vital else 0,
                )
        for column in self.study.data.grouping:
            if column in frame and column not in used and (count := frame[column].isna().sum()):
                yield MissingValues(
                    sample=sample, column=column, missing=count, dropped=0, only_cause=0, groups_only=True
                )

    def _no_rows(self) -> InputError:
        study, table = self.study, self.table
        if table.frame.empty:
            return InputError(f"{table.name} has no rows of data: check that it is the right file.")
        counts = table.frame[self.vital].isna().sum()
        worst = counts.idxmax()
        could_impute = study.data.missing == "complete-case" and any(model.predictors for model in study.model)
        if worst in (*study.outcome.columns, *self._id_columns):
            way_out = "check the column"
        elif could_impute and counts[worst] < len(table.frame):
            way_out = f"take it out of the model, or set {setting('missing', 'multiple')}"
        else:
            way_out = "take it out of the model"
        return InputError(
            f'No row of {table.name} is complete: column "{worst}" is missing in {counts[worst]:,} of its '
            f"{len(table.frame):,} rows, so {way_out}."
        )


def _left_open(column: pd.Series, by_set: pd.DataFrame | None) -> pd.Series:
    """The gaps that some set of a stacked file does not fill."""
    if by_set is None:
        return column.isna()
    is_filled = by_set.notna().all(axis=1).reindex(column.index, fill_value=False)
    return column.isna() & ~is_filled
