"""Fit and refit a regression: by maximum likelihood, with backward selection, or with a penalty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.cached import cached
from reportgen.data.sample import Sample
from reportgen.errors import InputError, listing, setting
from reportgen.formula.design import Design
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Seed
from reportgen.kernels.inference import Inference
from reportgen.kernels.newton import EXACT, RESAMPLED, Problem, Solution, maximise
from reportgen.kernels.penalised import INNER_FOLDS, Penalty, fit_penalised
from reportgen.kernels.selection import Terms, select_backward
from reportgen.models.base import Refits, Trained
from reportgen.models.basis import Basis, standardising, whitening
from reportgen.models.families import COARSE, FINE, Family, LinearRule
from reportgen.models.reporting import Reporting

# A refit with separation is redone with a normal prior of this standard deviation on each coefficient: for a 0/1
# column as it is, for any other per two standard deviations.
RESCUE_PRIOR = 2.5


def _averaged(seeds: Sequence[Seed]) -> bool:
    """Whether these refits are the bootstrap's, of which only a mean is reported."""
    return seeds[0][1] == Purpose.BOOTSTRAP


@dataclass
class Regression:
    name: str
    family: Family
    sample: Sample
    design: Design
    matrix: Array  # [1, p, n]
    causes: Sequence[str]  # the codes of competing events
    penalty: Penalty | None = None
    select: bool = False

    flexible = False
    holds_interpreter = False

    @cached
    def _basis(self) -> Basis:
        matrix, names, where = self.matrix[0], self.design.names, self.sample.where
        intercept = self.family.likelihoods(self.sample.response, self._ones)[0].has_intercept
        if not self.penalty and self.sample.subject_count <= len(names) + 1:
            raise InputError(
                f"{where} has {self.sample.subject_count} usable subjects, too few for {len(names) + intercept} "
                f"coefficients: use fewer terms, or {setting('method', 'ridge')}."
            )
        standard = standardising(matrix, names, intercept, where)
        if self.penalty:
            return standard
        white = whitening(standard, matrix, names, where)
        return standard if self.select else white  # selection needs each column to stay one term's own

    @property
    def _names(self) -> list[str]:
        """Of each cause's model."""
        return [self.name, *(f"{self.name}/cause={code}" for code in self.causes)]

    @cached
    def _ones(self) -> Array:
        return np.ones((1, len(self.sample)))

    @cached
    def _scaled(self) -> Array:
        return self._basis.design(self.matrix)

    def _problems(self, scaled: Array, weights: Array) -> list[Problem]:
        return [Problem(each, scaled) for each in self.family.likelihoods(self.sample.response, weights)]

    @cached
    def _starts(self) -> list[Array]:
        """The maximum-likelihood fit of each cause to all rows and terms."""
        starts = []
        for name, problem in zip(self._names, self._problems(self._scaled, self._ones), strict=True):
            solution = maximise(problem, tolerance=EXACT)
            if not solution.exists[0]:
                raise self._no_maximum(name, problem, solution)
            starts.append(solution.beta)
        return starts

    def _no_maximum(self, name: str, problem: Problem, solution: Solution) -> InputError:
        """Names the terms that make up the direction in which the likelihood is flat."""
        curvature = np.nan_to_num(problem.curvature(problem.eta(solution.beta)))[0]
        values, vectors = np.linalg.eigh(curvature)
        flat = vectors[:, values <= max(values[0], 0) + 1e-7 * problem.likelihood.total[0]]
        direction = flat @ flat.T @ solution.beta[0] if solution.beta.any() else flat[:, 0]
        sizes = np.abs(self._basis.slopes(direction[None])[0]) * self._basis.spread
        names = [self.design.names[each] for each in np.argsort(-sizes) if sizes[each] > 0.3 * sizes.max()]
        remedy = f"use {setting('method', self.family.remedy)}, " if self.family.remedy else ""
        return InputError(
            f"In {self.sample.where}, {self.family.no_maximum} {listing(names)}, so model "
            f'"{name}" has no finite estimates: {remedy}merge rare levels or take the term out.'
        )

    @cached
    def _rescue(self) -> Array:
        matrix, basis = self.matrix[0], self._basis
        units = np.where([np.isin(column, (0, 1)).all() for column in matrix], 1, 2 * basis.spread)
        root = basis.to_reported[basis.intercept :] * (units / RESCUE_PRIOR)[:, None]
        return root.T @ root

    def _pin_unseen(self, problem: Problem) -> Array:
        """A penalty that sets to 0 what the rows say nothing about, such as an absent level, and moves nothing else."""
        values, vectors = np.linalg.eigh(problem.curvature(np.zeros((1, len(self.sample)))))
        unseen = self._rescue @ (vectors * (values < 1e-10 * len(self.sample))[:, None, :])
        return unseen @ unseen.swapaxes(1, 2)

    @cached
    def _terms(self) -> Terms:
        terms, offset = self.design.terms, self._basis.intercept
        columns = np.zeros((len(terms), offset + len(self.design.names)), bool)
        for row, term in zip(columns, terms, strict=True):
            row[offset + np.array(term.columns)] = True
        return Terms(columns, np.array([[one.parts < other.parts for other in terms] for one in terms]))

    def _penalised(self, problem: Problem, seeds: Sequence[Seed], tolerance: float) -> tuple[Array, Array]:
        folds = np.array([self.sample.units.folds(seed, INNER_FOLDS) for seed in seeds])
        fit = fit_penalised(problem, self.penalty, folds, tolerance)  # type: ignore[arg-type]
        return fit.beta, fit.strength

    def _solve(self, problem: Problem, cause: int, seeds: Sequence[Seed]) -> tuple[Array, Array]:
        """A batch of refits, and which of them had to be rescued."""
        tolerance = RESAMPLED if _averaged(seeds) else EXACT
        if self.penalty:
            return self._penalised(problem, seeds, tolerance)[0], np.zeros(len(seeds), bool)
        solution = maximise(problem, self._starts[cause], tolerance)
        beta, rescued = solution.estimates, ~solution.exists
        for remedy in (self._pin_unseen, lambda problem: self._rescue):
            if len(again := np.flatnonzero(np.isnan(beta[:, 0]))):
                penalty = np.zeros((len(beta), *self._rescue.shape)) if problem.penalty is None else problem.penalty
                penalty[again] += remedy(problem.subset(again))
                problem = replace(problem, penalty=penalty)
                beta[again] = maximise(problem.subset(again), self._starts[cause], tolerance).estimates
        if self.select:
            beta = select_backward(problem, beta, self._terms, tolerance)[0]
        return beta, rescued

    def _rule(self, problems: Sequence[Problem], betas: Sequence[Array], stretches: int, **changes: Any) -> LinearRule:
        response = replace(self.sample.response, **changes) if changes else self.sample.response
        slopes = [self._basis.slopes(beta) for beta in betas]
        levels = [
            self.family.level(response, problem.likelihood, beta, problem.design, stretches)
            - (slope @ self._basis.centre)[:, None]
            for problem, beta, slope in zip(problems, betas, slopes, strict=True)
        ]
        return LinearRule(self.family.link, slopes, levels)

    def retrain(self, matrix: Array, weights: Array, seeds: Sequence[Seed]) -> Refits:
        problems = self._problems(self._scaled if matrix is self.matrix else self._basis.design(matrix), weights)
        betas, rescued = zip(*(self._solve(each, cause, seeds) for cause, each in enumerate(problems)), strict=True)
        reported = np.concatenate([beta @ self._basis.to_reported.T for beta in betas], axis=1)
        return Refits(
            self._rule(problems, betas, COARSE if _averaged(seeds) else FINE).apply(matrix),
            np.any(rescued, axis=0),
            reported,
        )

    def train(self, seed: Seed) -> Trained:
        problems = self._problems(self._scaled, self._ones)
        for code, problem in zip(self.causes, problems[1:], strict=True):
            if not problem.likelihood.observations[0]:
                raise InputError(
                    f'The competing event "{code}" never happens in the usable rows of {self.sample.where}, so its '
                    f"hazard cannot be fitted: merge it with another, or take it out of {setting('competing')}."
                )
        fits, strengths = zip(*(self._final(each, cause, seed) for cause, each in enumerate(problems)), strict=True)
        reports = [
            Reporting(name, self.family, self.design, self.matrix[0], self._basis, fit)
            for name, fit in zip(self._names, fits, strict=True)
        ]
        plain = not (self.penalty or self.select)
        rows = [row for each in reports for row in each.rows(has_likelihood=not self.penalty, has_inference=plain)]
        betas = [fit.beta for fit in fits]
        earlier = [
            (time, self._rule(problems, betas, COARSE, horizon=time))
            for time in self.family.times(self.sample.response)[:-1]
        ]
        facts = {
            "dropped": reports[0].dropped(),
            "penalty": strengths[0],
            "competing_models": dict(zip(self.causes, self._names[1:], strict=True)),
        }
        return Trained(
            self._rule(problems, betas, FINE),
            facts,
            rows,
            fits[0] if plain else None,
            reports[0].likelihood_ratio(),
            earlier,
        )

    def _final(self, problem: Problem, cause: int, seed: Seed) -> tuple[Inference, float | None]:
        if self.penalty:
            beta, strength = self._penalised(problem, [seed], EXACT)
            if not np.isfinite(beta).all():
                raise InputError(
                    f'{self.sample.where} has too few events to choose a penalty for model "{self.name}": '
                    "use more data, or another method."
                )
            return Inference(problem, beta, self.sample.subjects), strength[0]
        beta, columns = self._starts[cause].copy(), slice(None)
        if self.select:
            beta = select_backward(problem, beta, self._terms, EXACT)[0]
            columns = np.flatnonzero(beta[0])  # type: ignore[assignment]
        if beta.any():
            beta[0, columns] = self.family.confirm(self.sample.response.y, problem.design[0, columns], beta[0, columns])
        return Inference(problem, beta, self.sample.subjects), None
