"""Fit and refit a regression: by maximum likelihood, with backward selection, or with a penalty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cached import cached
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.errors import InputError, listing, setting
from reportgen.formula.design import Design
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Seed
from reportgen.kernels.inference import Inference
from reportgen.kernels.newton import EXACT, RESAMPLED, Problem, Solution, maximise
from reportgen.kernels.penalised import INNER_FOLDS, PenalisedFit, Penalty, fit_penalised
from reportgen.kernels.selection import Terms, select_backward
from reportgen.models.base import Refits, Trained
from reportgen.models.basis import Basis
from reportgen.models.families import COARSE, FINE, Family, LinearRule
from reportgen.models.predictors import Predictors
from reportgen.models.reporting import Reporting
from reportgen.models.strata import stratified
from reportgen.results.row import Row

_WIDE = 12  # coefficients, from which the information takes much of a refit's time
_SLIGHT_LEVERAGE = 0.01  # each coefficient then rests on over 100 units, and no resample lacks them all


@dataclass(frozen=True)
class _Refitted:
    """One cause's model, refitted to a batch of resamples."""

    beta: Array  # [B, p]
    rescued: Array  # [B]


@dataclass(frozen=True)
class _Final:
    """One cause's model, fitted to all rows."""

    fit: Inference
    strength: float | None = None  # of its penalty


@dataclass
class Regression:
    name: str
    family: Family
    sample: Sample
    design: Design
    matrix: Array  # [1, p, n], with any offset and stratum as further columns
    causes: Sequence[str]  # the codes of competing events
    penalty: Penalty | None = None
    select: bool = False
    cause_designs: tuple[Design, Design] | None = None  # of the event and of those that compete, if `design` joins two
    # For one of several imputed sets, by cause:
    shared: Sequence[Basis] | None = None  # the basis of the first set, so that their coefficients can be pooled
    kept: Sequence[Array] | None = None  # the coefficients that selection over all sets kept
    prices: Sequence[Array] | None = None  # what each term cost in that selection

    holds_interpreter = False

    def __post_init__(self) -> None:
        if self.design.strata:
            self.sample = stratified(self.family, self.sample, self.design, self.matrix[0, -1])

    @cached
    def predictors(self) -> list[Predictors]:
        """Of each cause."""
        traits = (self.matrix, self.sample, self.family.has_intercept, bool(self.penalty), self.select)
        bases: list[Basis | None] = [*self.shared] if self.shared else [None]
        if self.cause_designs is None:
            return [Predictors(self.design, slice(len(self.design.names)), *traits, bases[0])] * len(self.names)
        own, competing = (
            Predictors(design, np.array([self.design.names.index(name) for name in design.names]), *traits, basis)
            for design, basis in zip(self.cause_designs, (bases[0], bases[-1]), strict=True)
        )
        return [own, *[competing] * len(self.causes)]

    def train(self, seed: Seed) -> Trained:
        problems = self._problems(self.matrix, self._ones)
        self._refuse_absent_causes(problems)
        finals = [self._final(problem, cause, seed) for cause, problem in enumerate(problems)]
        reports = [
            Reporting(name, self.family, own.design, own.values, own.basis, final.fit)
            for name, own, final in zip(self.names, self.predictors, finals, strict=True)
        ]
        betas = [final.fit.beta for final in finals]
        response = self.sample.response
        return replace(
            self._rules(problems, betas, response),
            facts={
                "dropped": reports[0].dropped(),
                "penalty": finals[0].strength,
                "parameters": len(self.predictors[0].design.names),
                "strata": self.design.strata,
                "competing_models": dict(zip(self.causes, self.names[1:], strict=True)),
            },
            rows=[row for report in reports for row in self._rows(report)],
            inference=None if self._tuned else finals[0].fit,
            fits=[final.fit for final in finals],
            likelihood_ratio=reports[0].likelihood_ratio(),
            earlier_horizons={time: self._rules(problems, betas, each) for time, each in response.earlier().items()},
        )

    def _rules(self, problems: Sequence[Problem], betas: Sequence[Array], response: Response) -> Trained:
        """For the response's horizon, and for the times before it at which risks are drawn."""
        earlier = [
            (time, self._rule(problems, betas, self.family.until(response, time), COARSE))
            for time in self.family.times(response)[:-1]
        ]
        return Trained(self._rule(problems, betas, response, FINE), earlier=earlier)

    def retrain(self, matrix: Array, counts: Array, seeds: Sequence[Seed]) -> Refits:
        is_averaged = seeds[0][1] == Purpose.BOOTSTRAP  # only the mean of the bootstrap's refits is reported
        tolerance = RESAMPLED if is_averaged else EXACT
        stretches = COARSE if is_averaged else FINE
        problems = self._problems(matrix, counts, self.sample.response.in_refits(seeds))
        refits = [self._refit(problem, cause, seeds, tolerance) for cause, problem in enumerate(problems)]
        betas = [each.beta for each in refits]
        response = self.sample.response
        earlier = {time: self._rule(problems, betas, each, stretches) for time, each in response.earlier().items()}
        rescued = np.any([each.rescued for each in refits], axis=0)
        return Refits.by(self._rule(problems, betas, response, stretches), earlier, matrix, rescued)

    def inference_at(self, cause: int, beta: Array) -> Inference:
        return self._inference(self._problems(self.matrix, self._ones)[cause], beta)

    def fit_with(self, cause: int, free: Array, start: Array | None = None) -> Inference:
        """By maximum likelihood, with all other coefficients at 0."""
        problem = replace(self._problems(self.matrix, self._ones)[cause], free=free[None])
        start = self._starts[cause] if start is None else start
        return self._inference(problem, maximise(problem, start, EXACT).beta)

    @property
    def is_light(self) -> bool:
        return self.family.is_light and not self._tuned

    @property
    def _tuned(self) -> bool:
        return bool(self.penalty or self.select)

    @property
    def names(self) -> list[str]:
        """Of each cause's model."""
        return [self.name, *(f"{self.name}/cause={code}" for code in self.causes)]

    @cached
    def _ones(self) -> Array:
        return np.ones((1, len(self.sample)))

    @cached
    def _terms_by_cause(self) -> list[Terms]:
        if self.prices:
            return [replace(own.terms, prices=each) for own, each in zip(self.predictors, self.prices, strict=True)]
        if self.sample.sampling is None:
            return [each.terms for each in self.predictors]
        fits = map(self._inference, self._problems(self.matrix, self._ones), self._starts)
        return [own.terms.priced_by_design(fit) for own, fit in zip(self.predictors, fits, strict=True)]

    def _inference(self, problem: Problem, beta: Array) -> Inference:
        return Inference(problem, beta, self.sample.subjects, self.sample.sampling)

    def _problems(self, matrix: Array, counts: Array, response: Response | None = None) -> list[Problem]:
        """One for each cause."""
        scaled = [own.scaled_from(matrix) for own in self.predictors[:2]]
        offset = matrix[:, len(self.design.names)] if self.design.offsets else None
        likelihoods = self.family.likelihoods(response or self.sample.response, counts)
        return [Problem(each, scaled[min(cause, 1)], offset) for cause, each in enumerate(likelihoods)]

    def _refuse_absent_causes(self, problems: Sequence[Problem]) -> None:
        for code, problem in zip(self.causes, problems[1:], strict=True):
            if not problem.likelihood.observations[0]:
                raise InputError(
                    f'The competing event "{code}" never happens in the usable rows of {self.sample.where}, so its '
                    f"hazard cannot be fitted: merge it with another, or take it out of {setting('competing')}."
                )

    @cached
    def _starts(self) -> list[Array]:
        """The maximum-likelihood fit of each cause to all rows and terms."""
        starts = []
        for cause, problem in enumerate(self._problems(self.matrix, self._ones)):
            solution = maximise(problem, tolerance=EXACT)
            if not solution.exists[0]:
                raise self._no_maximum(cause, problem, solution)
            starts.append(solution.beta)
        return starts

    @cached
    def _is_surely_regular(self) -> bool:
        """Whether the information of every resample is far from singular, so that single precision can start a search.

        It is asked only where that saves time. Selection's columns may be nearly collinear.
        """
        problem = self._problems(self.matrix, self._ones)[0]
        likelihood = problem.likelihood
        if self.select or likelihood.quadratic or not likelihood.separable or problem.design.shape[1] < _WIDE:
            return False
        leverage = self._inference(problem, self._starts[0]).leverage
        return leverage is not None and self.sample.units.totals(leverage).max() < _SLIGHT_LEVERAGE

    def _no_maximum(self, cause: int, problem: Problem, solution: Solution) -> InputError:
        """Names the terms that make up the direction in which the likelihood is flat."""
        curvature = np.nan_to_num(problem.curvature(problem.eta(solution.beta)))[0]
        values, vectors = np.linalg.eigh(curvature)
        flat = vectors[:, values <= max(values[0], 0) + 1e-7 * problem.likelihood.total[0]]
        direction = flat @ flat.T @ solution.beta[0] if solution.beta.any() else flat[:, 0]
        own = self.predictors[cause]
        sizes = np.abs(own.basis.slopes(direction[None])[0]) * own.basis.spread
        names = [own.design.names[each] for each in np.argsort(-sizes) if sizes[each] > 0.3 * sizes.max()]
        remedy = f"use {setting('method', self.family.remedy)}, " if self.family.remedy else ""
        return InputError(
            f"In {self.sample.where}, {self.family.no_maximum} {listing(names)}, so model "
            f'"{self.names[cause]}" has no finite estimates: {remedy}merge rare levels or take the term out.'
        )

    def _penalised(self, problem: Problem, penalty: Penalty, seeds: Sequence[Seed], tolerance: float) -> PenalisedFit:
        folds = np.array([self.sample.units.folds(seed, INNER_FOLDS) for seed in seeds])
        return fit_penalised(problem, penalty, folds, tolerance)

    def _final(self, problem: Problem, cause: int, seed: Seed) -> _Final:
        if self.penalty:
            penalised = self._penalised(problem, self.penalty, [seed], EXACT)
            if not np.isfinite(penalised.beta).all():
                raise InputError(
                    f'{self.sample.where} has too few events to choose a penalty for model "{self.name}": '
                    "use more data, or another method."
                )
            return _Final(self._inference(problem, penalised.beta), penalised.strength[0])
        beta = self._starts[cause].copy()
        kept: slice | Array = slice(None)  # a slice spares a copy of the design
        if self.kept:
            beta = self.fit_with(cause, self.kept[cause]).beta
        elif self.select:
            beta = select_backward(problem, beta, self._terms_by_cause[cause], EXACT)
        if self.select:
            kept = np.flatnonzero(beta[0])
        if beta.any():
            offset = None if problem.offset is None else problem.offset[0]
            beta[0, kept] = self.family.confirm(self.sample.response, problem.design[0, kept], beta[0, kept], offset)
        return _Final(self._inference(problem, beta))

    def _rows(self, report: Reporting) -> list[Row]:
        """Errors and tests hold only where the data chose neither the model nor any value that it was fitted to."""
        coefficients = report.bare_coefficients(with_zeros=not self._tuned)
        measures = [] if self.penalty else report.measures_of_fit(len(coefficients))
        was_imputed = any(self.sample.frame[column].hasnans for column in self.design.columns)
        if self._tuned or was_imputed:
            return [*measures, *coefficients]
        return [*measures, *report.inference()]

    def _refit(self, problem: Problem, cause: int, seeds: Sequence[Seed], tolerance: float) -> _Refitted:
        if self.penalty:
            return _Refitted(self._penalised(problem, self.penalty, seeds, tolerance).beta, np.zeros(len(seeds), bool))
        is_drawn_from_matrix = seeds[0][1] == Purpose.BOOTSTRAP and problem.design is self.predictors[cause].scaled
        start = problem.start_at(self._starts[cause], roughly=is_drawn_from_matrix and self._is_surely_regular)
        solution = maximise(problem, start, tolerance)
        beta = solution.estimates
        own = self.predictors[cause]
        for remedy in (own.pin_unseen, lambda _: own.prior):
            failed = np.flatnonzero(np.isnan(beta[:, 0]))
            if len(failed):
                penalty = np.zeros((len(beta), *own.prior.shape)) if problem.penalty is None else problem.penalty
                penalty[failed] += remedy(problem.subset(failed))
                problem = replace(problem, penalty=penalty)
                beta[failed] = maximise(problem.subset(failed), self._starts[cause], tolerance).estimates
        if self.select:
            beta = select_backward(problem, beta, self._terms_by_cause[cause], tolerance)
        return _Refitted(beta, rescued=~solution.exists)

    def _rule(
        self, problems: Sequence[Problem], betas: Sequence[Array], response: Response, stretches: int
    ) -> LinearRule:
        coefficients = []
        levels = []
        for own, problem, beta in zip(self.predictors, problems, betas, strict=True):
            slopes = own.basis.slopes(beta)
            coefficients.append(np.zeros((len(beta), len(self.design.names))))
            coefficients[-1][:, own.places] = slopes
            centred = self.family.level(response, problem, beta, stretches)
            levels.append((centred.T - slopes @ own.basis.centre).T)
        return LinearRule(self.family.link, coefficients, levels, self.family.has_intercept)
