"""A sample's chained equations: which columns are imputed, and what each is drawn from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.data.imputed_sets import ImputedSets, coded
from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.chained import Chain, Donors, Subjects, Unknown
from reportgen.kernels.draws import Purpose, Seed
from reportgen.limits import IMPUTING_LEVELS

ROUNDS = 10
ROUNDS_IN_RESAMPLES = 5
_ROUNDS_APART = 3  # from a set that has settled
_FEWEST_REPEATS = 5  # subjects with two known values, from which a column is seen to have one value for each


@dataclass(frozen=True)
class ChainedEquations:
    chain: Chain
    columns: Sequence[str]  # those of the chain's unknowns, of which some only help to impute others
    sources: Mapping[str, Array]  # the values of those that the models read
    informing: Sequence[str]  # all columns that the equations use
    grouping: Collection[str] = ()  # those that also make subgroups
    settled: Donors = ()  # of the sample's own sets

    @classmethod
    def of(
        cls, sample: Sample, imputed: Sequence[str], helping: Sequence[str], factors: Collection[str]
    ) -> "ChainedEquations":
        """`factors` are columns of numbers that are taken for levels."""
        frame = sample.frame
        names = [name for name in dict.fromkeys([*helping, *imputed]) if name in frame]
        columns = [_Encoded.of(name, frame[name], name in factors) for name in names if frame[name].notna().any()]
        columns = [each for each in columns if each.name in imputed or 0 < len(each.matrix) < IMPUTING_LEVELS]
        outcome = _standardised(sample.response.as_predictors())
        blocks = [np.ones((1, len(frame))), outcome, *(each.matrix for each in columns)]
        ends = np.cumsum([len(each) for each in blocks]).tolist()
        spans = {each.name: slice(*ends[place : place + 2]) for place, each in enumerate(columns, 1)}
        gappy = sorted((each for each in columns if not each.known.all()), key=_Encoded.turn)
        shared = [each.name for each in gappy if each.is_by_subject(sample.subjects)]
        blocks += _design_of_sampling(sample)
        if sample.subjects is not None:
            blocks += [each.in_other_rows(sample.subjects) for each in gappy if each.name not in shared]
        design = np.concatenate(blocks)
        subjects = Subjects.of(sample.subjects) if sample.subjects is not None and shared else None
        unknowns = [
            each.unknown(spans[each.name], _predictors(gappy[place:], spans, len(design)), subjects, shared)
            for place, each in enumerate(gappy)
        ]
        return cls(
            chain=Chain(design, slice(*ends[:2]), unknowns),
            columns=[each.name for each in gappy],
            sources={name: coded(frame[name]) for name in imputed},
            informing=[each.name for each in columns],
        )

    def of_all_rows(self, seed: int, sets: range) -> Donors:
        counts = np.ones((len(sets), self.chain.design.shape[1]))
        return self.chain.draw(counts, [(seed, Purpose.IMPUTATION, each) for each in sets], ROUNDS)[0]

    def sets(self, blocks: Sequence[Donors]) -> ImputedSets:
        """The sample's own, from what `of_all_rows` drew."""
        settled = [np.concatenate(each) for each in zip(*blocks, strict=True)]
        return replace(self._filling(settled), equations=replace(self, settled=settled))

    def of_training_rows(self, counts: Array, seeds: Sequence[Seed], draws: int) -> list[ImputedSets]:
        """Each draw has one set for each member, from equations that it learnt from its own rows."""
        own_seeds = [(*seed, Purpose.IMPUTATION) for seed in seeds]
        return [self._filling(each) for each in self.chain.draw(counts, own_seeds, ROUNDS_IN_RESAMPLES, draws)]

    def of_held_out_rows(self, held_out: Array, seeds: Sequence[Seed], place: int) -> ImputedSets:
        """One set for each member, in place of one of the sample's own. Rows stay in their subgroups."""
        start = [each[place : place + 1] for each in self.settled]
        kept = [number for number, name in enumerate(self.columns) if name in self.grouping]
        own_seeds = [(*seed, Purpose.IMPUTATION, 1 + place, 0) for seed in seeds]
        return self._filling(self.chain.draw_apart(start, held_out, own_seeds, _ROUNDS_APART, kept))

    def _filling(self, donors: Donors) -> ImputedSets:
        places = {name: self.columns.index(name) for name in self.sources}
        return ImputedSets(
            gaps={name: self.chain.unknowns[place].gaps for name, place in places.items()},
            values={name: self.sources[name][donors[place]] for name, place in places.items()},
        )


@dataclass(frozen=True)
class _Encoded:
    """A column as model columns."""

    name: str
    known: Array
    matrix: Array  # centred, with 0 in the gaps
    levels: Array | None  # of a factor: numbered from the commonest, and -1 in a gap

    @classmethod
    def of(cls, name: str, column: pd.Series, is_factor: bool) -> "_Encoded":
        """A number with two values counts as a factor."""
        known = column.notna().to_numpy()
        places, values = pd.factorize(column)
        if column.dtype == float and not is_factor and len(values) > 2:
            matrix = np.zeros((1, len(column)))
            matrix[:, known] = _standardised(column.to_numpy()[None, known])
            return cls(name, known, matrix, None)
        by_frequency = np.argsort(-np.bincount(places[known]), kind="stable")
        levels = np.append(np.argsort(by_frequency), -1)[places]
        return cls(name, known, _indicators(levels), levels)

    def turn(self) -> tuple[int, bytes]:
        """Columns with fewer gaps are drawn first, and those with the same gaps one after the other."""
        return int(np.sum(~self.known)), np.packbits(self.known).tobytes()

    def is_by_subject(self, subjects: Array | None) -> bool:
        """Whether all rows of a subject have one value, as they have of sex."""
        if subjects is None:
            return False
        owners = subjects[self.known]
        values = self.matrix[:, self.known]
        latest = np.zeros((len(values), subjects.max() + 1))
        latest[:, owners] = values
        return int(np.sum(np.bincount(owners) > 1)) >= _FEWEST_REPEATS and np.array_equal(latest[:, owners], values)

    def in_other_rows(self, subjects: Array) -> Array:
        """The mean of the values that are known in the other rows of each row's subject."""
        others = np.bincount(subjects, self.known)[subjects] - self.known
        sums = np.array([np.bincount(subjects, each)[subjects] - each for each in self.matrix])
        return sums.reshape(self.matrix.shape) / np.maximum(others, 1)

    def unknown(self, span: slice, predictors: Array, subjects: Subjects | None, shared: Collection[str]) -> Unknown:
        rows = np.flatnonzero(self.known)
        gaps = np.flatnonzero(~self.known)
        if subjects is None or self.name not in shared:
            return Unknown(span, gaps, np.where(self.known, np.arange(len(self.known)), -1), self.levels, predictors)
        holders = np.full(len(subjects.starts), -1)
        holders[subjects.of_row[rows]] = rows
        levels = None if self.levels is None else np.append(self.levels, -1)[holders]
        return Unknown(span, gaps, holders, levels, predictors, subjects)


def _predictors(remaining: Sequence[_Encoded], spans: Mapping[str, slice], width: int) -> Array:
    """Of the first of the columns that are still to be drawn: all but itself, and those that it could only echo.

    A later column that is never known where this one is not, such as its bands, would hand back its last draw.
    """
    predictors = np.ones(width, bool)
    for each in remaining:
        if not each.known[~remaining[0].known].any():
            predictors[spans[each.name]] = False
    return predictors


def _standardised(columns: Array) -> Array:
    """Without those that are constant."""
    columns = columns[np.ptp(columns, axis=1) > 0]
    columns = columns / np.abs(columns).max(axis=1, keepdims=True)
    return (columns - columns.mean(axis=1, keepdims=True)) / columns.std(axis=1, keepdims=True)


def _indicators(levels: Array) -> Array:
    """Centred, for each level but the first."""
    known = levels >= 0
    matrix = (levels == np.arange(1, levels.max() + 1)[:, None]).astype(float)
    return (matrix - matrix[:, known].mean(axis=1, keepdims=True)) * known


def _design_of_sampling(sample: Sample) -> Iterator[Array]:
    """The equations are not weighted: they take the weights and strata as predictors."""
    if (sampling := sample.sampling) is None:
        return
    yield _standardised(np.array([sampling.copies, np.log(sampling.copies)]))
    if sampling.stratum_count <= IMPUTING_LEVELS:
        yield _indicators(np.unique(sampling.strata, return_inverse=True)[1])
