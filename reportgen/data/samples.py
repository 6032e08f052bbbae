"""From tables to samples: all models use the same rows.

In order: the times are checked; rows that lack a vital value are left out and counted; the outcome is coded; the
subjects are numbered; and what would be fitted or printed is checked. The cohort has been chosen before them all.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.data import identifiers
from reportgen.data.coding import Coding, canonical
from reportgen.data.gaps import KnownOutcomes, TableGaps
from reportgen.data.imputed_sets import given_sets
from reportgen.data.needs import Needs, columns_of
from reportgen.data.outcome import OutcomeColumns, ResponseReader, numbers, statuses_of
from reportgen.data.sample import Sample
from reportgen.data.sampling import reading_design
from reportgen.data.subjects import subjects_of
from reportgen.data.table import DataTable
from reportgen.data.times import Histories, check_times
from reportgen.errors import InputError, setting
from reportgen.results.samples import MissingValues
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT


@dataclass(frozen=True)
class Samples:
    by_name: Mapping[str, Sample]  # development first
    coding: Coding
    missing: Sequence[MissingValues]
    rows_read: Mapping[str, int]  # before the exclusions
    excluded: Mapping[str, Mapping[str, int]]  # by sample, the rows that each exclusion removed
    orders: Mapping[str, Sequence[str]]  # by column, the levels that the study put in order
    with_gaps: Mapping[str, KnownOutcomes]  # of the samples in which some of those rows are complete and some not

    @property
    def development(self) -> Sample | None:
        return self.by_name.get(DEVELOPMENT)

    @property
    def external(self) -> list[Sample]:
        return [sample for name, sample in self.by_name.items() if name != DEVELOPMENT]

    @property
    def first(self) -> Sample:
        return next(iter(self.by_name.values()))

    def at(self, horizon: float) -> "Samples":
        """The same rows, with their outcome by an earlier horizon."""
        return replace(
            self,
            by_name={name: replace(each, response=each.response.at(horizon)) for name, each in self.by_name.items()},
            with_gaps={
                name: replace(each, response=each.response.at(horizon)) for name, each in self.with_gaps.items()
            },
        )

    def complete(self, columns: Sequence[str]) -> "Samples | None":
        """The rows that have all these columns, and the samples that have such rows; None if that is every row."""
        kept = {}
        for name, each in self.by_name.items():
            kept[name] = np.flatnonzero(each.frame.filter(columns).notna().all(axis=1))
        if all(len(kept[name]) == len(each) for name, each in self.by_name.items()):
            return None
        by_name = {name: _on_its_own(each.take(kept[name])) for name, each in self.by_name.items() if len(kept[name])}
        return replace(self, by_name=by_name)


def _on_its_own(part: Sample) -> Sample:
    if part.sampling is None:
        return part
    return replace(part, response=replace(part.response, sampling=part.sampling.as_whole_sample()))


def applies(needs: Needs, frame: pd.DataFrame) -> bool:
    """A model made elsewhere is judged on the development rows only if they have what it reads."""
    return needs.fitted or all(name in frame and frame[name].notna().any() for name in needs.columns)


def make_samples(
    study: Study,
    needs: Sequence[Needs],
    tables: Mapping[str, DataTable],
    coding: Coding,
    read_response: ResponseReader,
) -> Samples:
    _check_times(study, list(tables.values()), coding)
    samples: dict[str, Sample] = {}
    missing: list[MissingValues] = []
    with_gaps: dict[str, KnownOutcomes] = {}
    for place, (name, table) in enumerate(tables.items()):
        gaps = TableGaps.of(study, _judged_in(study, needs, name, table), table)
        missing += gaps.costs(name)
        usable = _with_split_codes(study, table, gaps.usable_rows())
        read = reading_design(study, name, read_response)
        frame, response = read(OutcomeColumns(study.outcome, table, usable, coding.in_table(place)))
        subjects = subjects_of(study, frame)
        sample = Sample(name, table.name, frame, response, subjects, table.original, table.codes)
        if table.imputed and study.data.missing == "multiple":
            sample = replace(sample, sets=given_sets(frame, table.imputed, gaps.imputed))
        _check_measured(study, sample, gaps.imputed)
        _check_identifiers(study, needs, sample)
        samples[name] = sample
        if known := gaps.known_outcomes(coding.in_table(place), read):
            with_gaps[name] = known
    rows_read = {name: len(table.frame) + sum(table.excluded.values()) for name, table in tables.items()}
    excluded = {name: table.excluded for name, table in tables.items()}
    return Samples(samples, coding, missing, rows_read, excluded, _orders(tables.values()), with_gaps)


def _orders(tables: Iterable[DataTable]) -> dict[str, list[str]]:
    """A sample may lack some bands or periods, so each level is placed by those round it."""
    orders: dict[str, list[str]] = {}
    for table in tables:
        for column, own in table.orders.items():
            known = orders.setdefault(column, [])
            if known == sorted(known) and list(own) == sorted(own):
                known[:] = sorted({*known, *own})
            for place, level in enumerate(own):
                if level not in known:
                    following = [known.index(each) for each in own[place:] if each in known]
                    known.insert(min(following, default=len(known)), level)
    return orders


def _check_times(study: Study, tables: Sequence[DataTable], coding: Coding) -> None:
    outcome = study.outcome
    if outcome.time is None or outcome.time in study.data.as_is:
        return
    files = [
        Histories.of(study, table, statuses_of(table.frame[outcome.column], coding.in_table(place)))
        for place, table in enumerate(tables)
        if table.frame[outcome.time].dtype == float
    ]
    check_times(study, files)


def _judged_in(study: Study, needs: Sequence[Needs], name: str, table: DataTable) -> Sequence[Needs]:
    if name == DEVELOPMENT and study.data.external:
        return [each for each in needs if applies(each, table.frame)]
    return needs


def _with_split_codes(study: Study, table: DataTable, frame: pd.DataFrame) -> pd.DataFrame:
    """A split that is labelled in other words than yes and no, such as train and test, goes by its codes."""
    column = str(study.validation.split)
    if {*map(canonical, table.codes.get(column, ()))} <= {"0", "1"}:
        return frame
    return frame.assign(**{column: numbers(table, frame, column, "split")})


def _check_measured(study: Study, sample: Sample, imputed: Sequence[str]) -> None:
    """A predictor that is imputed in every row is a copy of the others, and validates nothing."""
    if study.data.missing == "multiple":  # which asks for more, once it imputes
        return
    for column in imputed:
        if sample.frame[column].notna().any():
            continue
        cause = f'Column "{column}" has no value in any usable row of {sample.where} (the sample "{sample.name}")'
        if sample.name == DEVELOPMENT:
            raise InputError(f"{cause}, so nothing can be learnt of it: take it out of the model.")
        if column not in study.data.as_is:
            raise InputError(
                f"{cause}, and to impute them all would not validate the model: supply the values, or validate a model "
                f"without it. To judge the model as it would be used where this is never measured, set "
                f"{setting('as_is', [column])}."
            )


def _check_identifiers(study: Study, needs: Sequence[Needs], sample: Sample) -> None:
    if sample.name == DEVELOPMENT:
        fitted = columns_of(each for each in needs if each.fitted)
        declared = {name for each in needs for name in each.factors}
        identifiers.check_swept_in(study, sample, fitted)
        factors = [name for name in fitted if name in declared or sample.frame[name].dtype != float]
        identifiers.check_factors(study, sample, factors)
    identifiers.check_groups(study, sample)
