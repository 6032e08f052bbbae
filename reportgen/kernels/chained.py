"""Imputation by chained equations, for a batch of sets or resamples at once.

Each column with gaps is drawn in turn from its regression on the others, whose coefficients are first drawn from their
posterior. A number is matched on its predicted mean. A factor is drawn by logistic models: its commonest level against
the rest, then the next against the rest of those. What is drawn is always a donor: a row that has the value.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, expit
from reportgen.kernels.draws import Seed, uniform
from reportgen.kernels.likelihood import Binomial
from reportgen.kernels.matching import MOST_MEMBERS, DonorPool
from reportgen.kernels.newton import Problem, maximise, restrict, times
from reportgen.kernels.products import combine, gram

Donors = Sequence[Array]  # for each column with gaps, [B, gaps]

# A normal prior with a standard deviation of 2.5 on each coefficient: of log odds, or of residual standard deviations.
# It keeps the draws finite under separation, with collinear columns, and for a level that a resample lacks.
_PRIOR = 1 / 2.5**2
_TOLERANCE = 1e-2  # a fit this near its maximum is lost in the draw around it
_CELLS = 2**18  # of the designs that are worked on together
_FEWEST_APART = 5  # known values, below which rows apart do not wholly decide the outcome's coefficients


@dataclass(frozen=True)
class Subjects:
    """For a column that has one value for all rows of a subject."""

    of_row: Array
    order: Array  # the rows, subject by subject
    starts: Array  # of each subject among those

    @classmethod
    def of(cls, of_row: Array) -> "Subjects":
        order = np.argsort(of_row, kind="stable")
        return cls(of_row, order, np.flatnonzero(np.diff(of_row[order], prepend=-1)))

    def means(self, values: Array) -> Array:
        """Along the last axis."""
        sizes = np.diff(self.starts, append=len(self.order))
        return np.add.reduceat(values.take(self.order, axis=-1), self.starts, axis=-1) / sizes


@dataclass(frozen=True)
class Unknown:
    """A column with gaps. Its units are rows, or subjects if each has one value of it."""

    span: slice  # its model columns
    gaps: Array  # rows
    holders: Array  # for each unit, a row that has its value; -1 where none has
    levels: Array | None  # of a factor, for each unit: numbered from the commonest, and -1 in a gap
    predictors: Array  # [q] bool: the model columns that it is drawn from
    subjects: Subjects | None = None

    @cached
    def known(self) -> Array:
        return self.holders >= 0

    @cached
    def lacking(self) -> Array:
        """The units to draw a value for."""
        return np.flatnonzero(~self.known)

    @cached
    def examples(self) -> Array:
        """A unit at each level."""
        assert self.levels is not None
        return np.flatnonzero(self.known)[np.unique(self.levels[self.known], return_index=True)[1]]

    @property
    def equations(self) -> int:
        return 1 if self.levels is None else len(self.examples) - 1

    def by_unit(self, values: Array) -> Array:
        return values if self.subjects is None else self.subjects.means(values)

    def donors(self, units: Array) -> Array:
        """From the units [B, lacking] that give their values to the rows that do."""
        if self.subjects is None:
            return units
        holders = np.tile(self.holders, (len(units), 1))
        holders[:, self.lacking] = self.holders[units]
        return holders[:, self.subjects.of_row[self.gaps]]


@dataclass(frozen=True)
class Chain:
    design: Array  # [q, n]: ones, then centred columns on a scale near 1, with 0 in their gaps
    outcome: slice  # its model columns
    unknowns: Sequence[Unknown]  # in the order in which they are drawn

    @cached
    def is_monotone(self) -> bool:
        """Whether no column is drawn from a later one, so that one round is exact."""
        return not any(each.predictors[self._later(place)].any() for place, each in enumerate(self.unknowns))

    def _later(self, place: int) -> Array:
        later = np.zeros(len(self.design), bool)
        for each in self.unknowns[place + 1 :]:
            later[each.span] = True
        return later

    def can_learn(self, counts: Array) -> Array:
        """Which members have some value of every column."""
        return np.all([each.by_unit(counts) @ each.known > 0 for each in self.unknowns], axis=0)

    def draw(self, counts: Array, seeds: Sequence[Seed], rounds: int, draws: int = 1) -> list[Donors]:
        """The gaps of all rows, from equations that each member learns from its own `counts` [B, n].

        The first of the `draws` is that after so many rounds, and each further one is a round later.
        """
        rounds = 1 if self.is_monotone else rounds
        parts = []
        for some in self._batches(len(seeds)):
            run = _Run(self, counts[some], seeds[some])
            for number in range(rounds - 1):
                run.go_round(number)
            parts.append([run.go_round(rounds - 1 + draw) for draw in range(draws)])
        return [_joined(each) for each in zip(*parts, strict=True)]

    def draw_apart(
        self, start: Donors, apart: Array, seeds: Sequence[Seed], rounds: int, kept: Sequence[int]
    ) -> Donors:
        """Further rounds from one set, in which the rows `apart` [B, n] learn the outcome's part from themselves.

        Held-out rows would otherwise be filled in with whatever chance links to the outcome the training rows have.
        They are too few to give all of an equation, so the rest of it comes from all rows. `kept` are not drawn anew.
        """
        parts = []
        for some in self._batches(len(seeds)):
            run = _Run(self, np.ones_like(apart[some]), seeds[some], apart[some])
            run.begin_at(start, kept)
            for number in range(1 if self.is_monotone else rounds):
                donors = run.go_round(number)
            parts.append(donors)
        return _joined(parts)

    def _batches(self, count: int) -> Iterator[slice]:
        size = int(np.clip(_CELLS // self.design.size, 1, MOST_MEMBERS))
        return (slice(start, start + size) for start in range(0, count, size))


def _joined(parts: Sequence[Donors]) -> Donors:
    return [np.concatenate(each) for each in zip(*parts, strict=True)]


class _Run:
    """The state of a batch of chains."""

    def __init__(self, chain: Chain, counts: Array, seeds: Sequence[Seed], apart: Array | None = None) -> None:
        self.chain = chain
        self.seeds = seeds
        self.design = np.repeat(chain.design[None], len(seeds), axis=0)
        self.steps = {place: _Step(each, counts, apart, chain.outcome) for place, each in enumerate(chain.unknowns)}
        self.donors: dict[int, Array] = {}

    def begin_at(self, start: Donors, kept: Sequence[int]) -> None:
        for place, donors in enumerate(start):
            self._fill(place, np.repeat(donors, len(self.seeds), axis=0))
        self.steps = {place: step for place, step in self.steps.items() if place not in kept}

    def go_round(self, number: int) -> Donors:
        """The first round draws each column from those before it alone, which starts near where the chain ends."""
        sizes = [step.chances_needed for step in self.steps.values()]
        chances = np.array([uniform((*seed, number), sum(sizes)) for seed in self.seeds])
        is_first = not self.donors
        for (place, step), own in zip(self.steps.items(), np.split(chances, np.cumsum(sizes), axis=1), strict=False):
            predictors = step.unknown.predictors
            if is_first:
                predictors = predictors & ~self.chain._later(place)
            self._fill(place, step.draw(self.design, predictors[None], own))
        return [self.donors[place] for place in range(len(self.chain.unknowns))]

    def _fill(self, place: int, donors: Array) -> None:
        unknown = self.chain.unknowns[place]
        self.design[:, unknown.span, unknown.gaps] = self.chain.design[unknown.span].take(donors, axis=1).swapaxes(0, 1)
        self.donors[place] = donors


class _Step:
    """Draws one column, round after round."""

    def __init__(self, unknown: Unknown, counts: Array, apart: Array | None, outcome: slice) -> None:
        self.unknown = unknown
        self.outcome = outcome
        self.weights = unknown.by_unit(counts) * unknown.known
        self.apart = None if apart is None else unknown.by_unit(apart)
        self.width = len(unknown.predictors)
        self.prior = _PRIOR * np.eye(self.width)[None]
        self.latest: dict[int, Array] = {}  # each logistic model's fit, to start the next from
        self.chances_needed = unknown.equations * (1 + self.width + len(unknown.lacking))

    def draw(self, design: Array, free: Array, chances: Array) -> Array:
        unknown = self.unknown
        design = unknown.by_unit(design)
        if unknown.levels is None:
            return unknown.donors(self._matched(design, free, chances))
        level = np.full((len(design), len(unknown.lacking)), unknown.equations)
        for place, own in reversed(
            list(enumerate(np.split(chances, unknown.equations, axis=1) if chances.size else ()))
        ):
            level[self._has_level(place, design, free, own)] = place
        return unknown.donors(unknown.examples[level])

    @cached
    def _pool(self) -> DonorPool:
        return DonorPool.of(self.weights)

    def _matched(self, design: Array, free: Array, chances: Array) -> Array:
        own = self.unknown.span.start
        products = gram(self.weights, design)
        root = _inverse_root(restrict(products + self.prior, free))
        projected = times(root, products[:, own] * free)
        beta = times(root.swapaxes(1, 2), projected)
        squares = np.maximum(products[:, own, own] - np.vecdot(projected, projected), 0)
        df = np.maximum(products[:, 0, 0] - free.sum(), 1)
        spread = np.sqrt(squares / special.chdtri(df, chances[:, 0]))
        means = combine(beta, design)
        residuals = None if self.apart is None else (design[:, own] - means) * self.weights
        targets = self._drawn_means(design, beta, root * free[:, None], spread, residuals, self.weights, chances)
        return self._pool.matched(means, targets, chances[:, 1 + self.width :])

    def _has_level(self, place: int, design: Array, free: Array, chances: Array) -> Array:
        """Whether each gap has this level, if it has none of the commoner ones."""
        levels = self.unknown.levels
        assert levels is not None
        likelihood = Binomial((levels == place).astype(float), self.weights * (levels >= place))
        problem = Problem(likelihood, design, penalty=self.prior, free=free)
        beta = self.latest[place] = maximise(problem, self.latest.get(place), _TOLERANCE).beta
        eta = problem.eta(beta)
        root = _inverse_root(problem.curvature(eta)) * free[:, None]
        residuals = None if self.apart is None else likelihood.residuals(eta)
        link = self._drawn_means(design, beta, root, np.ones(1), residuals, likelihood.weights, chances)
        return chances[:, 1 + self.width :] < expit(link)

    def _drawn_means(
        self,
        design: Array,
        beta: Array,
        root: Array,
        spread: Array,
        residuals: Array | None,
        weights: Array,
        chances: Array,
    ) -> Array:
        """The linear predictors of the gaps, by coefficients drawn around `beta`. Their covariance is root' root."""
        noise = special.ndtri(chances[:, 1 : 1 + self.width] + 2.0**-54)
        drawn = beta + spread[:, None] * times(root.swapaxes(1, 2), noise)
        in_gaps = design.take(self.unknown.lacking, axis=2)
        means = combine(drawn, in_gaps)
        if self.apart is None or residuals is None:
            return means
        # One Newton step on the outcome's coefficients, by the score of the rows apart and their share of all.
        to_outcome = root[:, :, self.outcome].swapaxes(1, 2) @ root
        score = times(to_outcome, times(design, residuals * self.apart))
        times_as_many = weights.sum(axis=1) / np.maximum(np.vecdot(weights, self.apart), _FEWEST_APART)
        step = np.linalg.solve(to_outcome[:, :, self.outcome], score[:, :, None])[:, :, 0] * times_as_many[:, None]
        return means + combine(times(to_outcome.swapaxes(1, 2), step), in_gaps) * self.apart[:, self.unknown.lacking]


def _inverse_root(matrices: Array) -> Array:
    return np.linalg.inv(np.linalg.cholesky(matrices))
