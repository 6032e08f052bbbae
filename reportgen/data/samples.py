"""From tables to samples: all models use the same rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.data.outcome import Coding, OutcomeColumns, ResponseReader, canonical, numbers
from reportgen.data.sample import Sample, number_subjects
from reportgen.data.table import Table
from reportgen.data.tables import Needs
from reportgen.errors import InputError, setting
from reportgen.results.samples import MissingValues
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT


@dataclass(frozen=True)
class Samples:
    by_name: Mapping[str, Sample]  # development first
    coding: Coding
    missing: Sequence[MissingValues]
    rows_read: Mapping[str, int]

    @property
    def development(self) -> Sample | None:
        return self.by_name.get(DEVELOPMENT)

    @property
    def external(self) -> list[Sample]:
        return [sample for name, sample in self.by_name.items() if name != DEVELOPMENT]

    @property
    def first(self) -> Sample:
        return next(iter(self.by_name.values()))

    def complete(self, columns: Sequence[str]) -> "Samples | None":
        """The rows that have all these columns, and the samples that have such rows; None if that is every row."""
        kept = {
            name: np.flatnonzero(each.frame.filter(columns).notna().all(axis=1)) for name, each in self.by_name.items()
        }
        if all(len(kept[name]) == len(each) for name, each in self.by_name.items()):
            return None
        by_name = {name: each.take(kept[name]) for name, each in self.by_name.items() if len(kept[name])}
        return replace(self, by_name=by_name)


def applies(needs: Needs, frame: pd.DataFrame) -> bool:
    """A model made elsewhere is judged on the development rows only if they have what it reads."""
    return needs.fitted or all(name in frame and frame[name].notna().any() for name in needs.columns)


def make_samples(
    study: Study,
    needs: Sequence[Needs],
    tables: Mapping[str, Table],
    frames: Mapping[str, pd.DataFrame],
    coding: Coding,
    read_response: ResponseReader,
) -> Samples:
    samples: dict[str, Sample] = {}
    missing: list[MissingValues] = []
    for place, (name, table) in enumerate(tables.items()):
        used, vital = _columns(study, needs, name, table)
        gaps = table.frame[used].isna()
        causes = gaps[vital].sum(axis=1)
        if causes.all():
            raise _no_rows(study, table, gaps[vital])
        missing += _costs(name, gaps, causes, vital)
        complete = table.frame[causes == 0] if causes.any() else table.frame
        status_of = coding.statuses[place] if coding.statuses else {}
        usable = _with_split_codes(study, table, complete)
        frame, response = read_response(OutcomeColumns(study.outcome, table, usable, status_of))
        subjects = number_subjects(frame[study.data.id].cat.codes.to_numpy()) if study.data.id in frame else None
        samples[name] = Sample(name, table.name, frame, response, subjects, frames.get(name), table.codes)
    return Samples(samples, coding, missing, {name: len(table.frame) for name, table in tables.items()})


def _with_split_codes(study: Study, table: Table, frame: pd.DataFrame) -> pd.DataFrame:
    """A split that is labelled in other words than yes and no, such as train and test, goes by its codes."""
    column = str(study.validation.split)
    if {*map(canonical, table.codes.get(column, ()))} <= {"0", "1"}:
        return frame
    return frame.assign(**{column: numbers(table, frame, column, "split")})


def _columns(study: Study, needs: Sequence[Needs], name: str, table: Table) -> tuple[list[str], list[str]]:
    """Those that are used, and those that a row cannot do without."""
    active = [each for each in needs if name != DEVELOPMENT or not study.data.external or applies(each, table.frame)]
    vital = [*study.outcome.columns, *([study.data.id] if study.data.id and study.data.id in table.frame else [])]
    used = vital + [column for each in active for column in each.columns]
    vital += [column for each in active if not each.imputes for column in each.columns]
    return list(dict.fromkeys(used)), list(dict.fromkeys(vital))


def _costs(name: str, gaps: pd.DataFrame, causes: pd.Series, vital: Sequence[str]) -> Iterator[MissingValues]:
    for column in gaps.columns[gaps.any()]:
        own = causes[gaps[column]]
        alone = (own == 1).sum() if column in vital else 0
        yield MissingValues(sample=name, column=column, missing=len(own), dropped=(own > 0).sum(), only_cause=alone)


def _no_rows(study: Study, table: Table, gaps: pd.DataFrame) -> InputError:
    if gaps.empty:
        return InputError(f"{table.name} has no rows of data: check that it is the right file.")
    worst = gaps.sum().idxmax()
    way_out = "check the column" if worst in study.outcome.columns else "take it out of the model"
    if worst not in (*study.outcome.columns, study.data.id) and any(model.predictors for model in study.model):
        way_out += f", or set {setting('missing', 'impute')}" * (study.data.missing != "impute")
    return InputError(
        f'No row of {table.name} is complete: column "{worst}" is missing in {gaps[worst].sum():,} of its '
        f"{len(gaps):,} rows, so {way_out}."
    )
