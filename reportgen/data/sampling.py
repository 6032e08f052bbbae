"""The sampling design of a sample, read from its file and checked."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.data.groups import parted_rows
from reportgen.data.outcome import OutcomeColumns, ResponseReader, numbers
from reportgen.data.response import BinaryResponse, Response
from reportgen.data.sample import number_subjects
from reportgen.data.subjects import subject_labels, subjects_of
from reportgen.data.table import DataTable
from reportgen.errors import InputError, first_rows, listing, nearest, setting
from reportgen.formula.levels import level_text
from reportgen.kernels.arrays import Array
from reportgen.kernels.sampling import Sampling, stratum_sizes
from reportgen.results.sampling import ZERO_WEIGHT
from reportgen.study.sampling import SamplingSettings
from reportgen.study.schema import Study

_WIDEST_RATIO = 1e9  # of two weights; beyond it the lighter rows are lost in the rounding of sums


def without_weightless_rows(settings: SamplingSettings, table: DataTable) -> DataTable:
    """A row of weight 0 stands for nobody. It is left out, and counted like an exclusion."""
    _check_columns(settings, table)
    if settings.weights is None:
        return table
    weightless = numbers(table, table.frame, settings.weights, "sampling weight") == 0
    if not weightless.any():
        return table
    frame = table.frame[~weightless]
    if frame[settings.weights].isna().all():
        raise InputError(
            f'The sampling weight "{settings.weights}" of {table.name} is zero in every row that has one '
            f"({first_rows(table.frame.index[weightless][:4])}): name the right column in {setting('sampling')}."
        )
    levelled = {name: each.cat.remove_unused_categories() for name, each in frame.select_dtypes("category").items()}
    return replace(
        table,
        frame=frame.assign(**levelled),
        excluded={**table.excluded, ZERO_WEIGHT: int(weightless.sum())},
        sources={name: each[~weightless] for name, each in table.sources.items()},
    )


def _check_columns(settings: SamplingSettings, table: DataTable) -> None:
    for column in settings.columns:
        if column not in table.frame:
            raise InputError(
                f'There is no column "{column}" in {table.name}{nearest(column, table.header)}: correct the name in '
                f"{setting('sampling')}, or give that file a sampling of its own (an empty one, if it has no weights)."
            )


def reading_design(study: Study, sample: str, read_response: ResponseReader) -> ResponseReader:
    """The same reader, whose response holds the sample's design."""
    settings = study.data.sampling_of(sample)
    if settings is None:
        return read_response

    def read(columns: OutcomeColumns) -> tuple[pd.DataFrame, Response]:
        frame, response = read_response(columns)
        rows = _DrawnRows(study, settings, columns.table, columns.table.frame.loc[frame.index])
        sampling = rows.by_columns() if settings.prevalence is None else rows.by_outcome(response, settings.prevalence)
        return frame, replace(response, sampling=sampling)

    return read


@dataclass(frozen=True)
class _DrawnRows:
    study: Study
    settings: SamplingSettings
    table: DataTable
    frame: pd.DataFrame  # the rows that are analysed

    def by_outcome(self, response: Response, prevalence: float) -> Sampling:
        """Cases and controls are the strata, and are weighted to the prevalence."""
        if not isinstance(response, BinaryResponse) or self.study.outcome.time:
            raise InputError(
                f"A prevalence can only weight a binary outcome: give {setting('sampling')} a column of weights, each "
                "the inverse of a row's chance of being drawn."
            )
        strata = response.y.astype(np.intp)
        subjects = subjects_of(self.study, self.frame)
        if (mixed := parted_rows(subjects, strata)).any():
            raise InputError(
                f"A subject of {self.table.name} has rows with the event and without ({self._rows(mixed)}), so cases "
                f"and controls were not drawn apart: give {setting('sampling')} weights in place of a prevalence."
            )
        sampling = Sampling.of_known_shares(np.array([1 - prevalence, prevalence]), strata, subjects)
        if len(sampling.sizes) < 2 or sampling.sizes.min() < 2:
            raise InputError(
                f"{self.table.name} has fewer than two cases or two controls, so it cannot be weighted to a "
                f"prevalence: check the outcome column, or leave out {setting('sampling')}."
            )
        return sampling

    def by_columns(self) -> Sampling:
        """Units that exclusions and missing values have emptied still count, as in a subpopulation of R's survey."""
        weights = self._weights()
        for column in self.settings.grouping:
            self._refuse_missing(column, "stratum" if column == self.settings.strata else "sampling unit")
        drawn = self.table.frame if self.table.drawn is None else self.table.drawn
        drawn = drawn.dropna(subset=self.settings.grouping)
        strata = _codes(drawn, self.settings.strata)
        units = self._units(drawn, strata)
        sizes = stratum_sizes(strata, units)

        used = drawn.index.get_indexer(self.frame.index)
        own_strata, present = pd.factorize(strata[used])
        own_units = None if units is None else pd.factorize(units[used])[0]
        self._refuse_lone_units(own_strata, sizes[present])
        self._refuse_parted_subjects(np.arange(len(used)) if own_units is None else own_units)
        return Sampling.of(weights, own_strata, own_units, sizes[present])

    def _rows(self, marked: Array) -> str:
        return first_rows(self.frame.index[marked])

    def _weights(self) -> Array:
        column = self.settings.weights
        if column is None:
            return np.ones(len(self.frame))
        self._refuse_missing(column, "sampling weight")
        weights = numbers(self.table, self.frame, column, "sampling weight")
        subject = f'The sampling weight "{column}" of {self.table.name}'
        if (weights < 0).any():
            raise InputError(
                f"{subject} is negative in {self._rows(weights < 0)}: correct it, or leave those rows out with "
                f"{setting('exclude')}."
            )
        if weights.max() > _WIDEST_RATIO * weights.min():
            raise InputError(
                f"{subject} is over a billion times as large in {self._rows(weights == weights.max())} as in "
                f"{self._rows(weights == weights.min())}: correct it, or give a row that stands for nobody a 0."
            )
        return weights

    def _refuse_missing(self, column: str, role: str) -> None:
        lacking = self.frame[column].isna().to_numpy()
        if lacking.any():
            raise InputError(
                f'The {role} "{column}" of {self.table.name} is missing in {self._rows(lacking)}: supply it, or leave '
                f"those rows out with the condition is.na({column}) in {setting('exclude')}."
            )

    def _units(self, drawn: pd.DataFrame, strata: Array) -> Array | None:
        """Those of the column, else the subjects; None where each row is one. Each stratum may number them anew."""
        labels = _codes(drawn, self.settings.units) if self.settings.units else subject_labels(self.study, drawn)
        if labels is None:
            return None
        labels = np.where(labels < 0, labels.max() + 1 + np.arange(len(labels)), labels)
        return number_subjects(labels.astype(np.int64) * (strata.max() + 1) + strata)

    def _refuse_lone_units(self, strata: Array, sizes: Array) -> None:
        if sizes.min() > 1:
            return
        column = self.settings.strata
        if column is None:
            raise InputError(
                f"All rows of {self.table.name} are in one sampling unit, so no error can be estimated: check the "
                f"units of {setting('sampling')}."
            )
        lone = self.frame[column][sizes[strata] == 1].unique()
        names = listing(map(level_text, lone))
        subject = f"The stratum {names} has" if len(lone) == 1 else f"The strata {names} each have"
        raise InputError(
            f'{subject} only one sampling unit in column "{column}" of {self.table.name}, so no variance can be '
            f"estimated there: merge each with a similar stratum in {setting('derive')}, and give its unit a number "
            "that the other stratum lacks."
        )

    def _refuse_parted_subjects(self, units: Array) -> None:
        subjects = subjects_of(self.study, self.frame)
        parted = parted_rows(subjects, units)
        if parted.any():
            raise InputError(
                f"A subject of {self.table.name} has rows in several sampling units or strata ({self._rows(parted)}): "
                f"give all rows with one id the same, or set {setting('id_within')} if sites number their ids anew."
            )


def _codes(frame: pd.DataFrame, column: str | None) -> Array:
    return np.zeros(len(frame), np.intp) if column is None else pd.factorize(frame[column])[0]
