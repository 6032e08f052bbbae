"""Efron's correction for optimism. One pass over the resamples feeds every measure, curve and subgroup.

A refit's optimism is its performance on its own resample less that on the original rows. It stands for the error of
the apparent performance, so its mean corrects that, and its spread gives the interval.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.cached import cached
from reportgen.data.groups import Part
from reportgen.data.sample import Predictions, Response, Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Units
from reportgen.kernels.statistic import Summary
from reportgen.measures import plots
from reportgen.measures.catalogue import INSTABILITY
from reportgen.measures.evaluation import Evaluation
from reportgen.models.base import Learner
from reportgen.results.performance import Estimate, Resampling, Scatter
from reportgen.study.validation_methods import BOOTSTRAP
from reportgen.validation.parts import Assessed, AssessedPart
from reportgen.validation.performance import Assessment, Performance, curve_points
from reportgen.validation.plan import Key, Plan
from reportgen.validation.workers import Workers, blocks

_WATCHED_ROWS, _WATCHED_RESAMPLES, _INSTABILITY_POINTS, _DRAWN_RESAMPLES = 300, 500, 20, 100
Draws = dict[Any, Array]  # each with the resamples along its first axis


@dataclass(frozen=True)
class Task:
    """What a worker needs to resample one model."""

    plan: Plan
    response: Response
    units: Units
    seed: int
    learner: Learner | None  # None for a model made elsewhere, which is resampled only to be compared with
    apparent: Predictions
    curve_plan: Any
    parts: Sequence[Part]

    @cached
    def watched(self) -> Array:
        """Rows whose predictions are kept, by rising prediction."""
        return np.argsort(self.apparent.value[0], kind="stable")[plots.even_rows(len(self.response.y), _WATCHED_ROWS)]

    def __call__(self, resamples: range) -> Draws:
        weights = self.units.bootstrap(self.seed, resamples)
        predictions, failed, rescued = self._refit(weights, resamples)
        test = self.plan.outcome.evaluation(self.response, predictions, resample_counts=np.ones((1, weights.shape[1])))
        train = test.reweighted(weights)
        draws: Draws = {None: _optimism(self.plan, train, test)}
        for place, part in enumerate(self.parts):
            within = test.take(part.rows, part.response)
            draws[place] = _optimism(self.plan.for_groups(), within.reweighted(weights.take(part.rows, axis=1)), within)
        if self.learner:
            draws |= self._curves(train, test)
            draws["instability"] = np.abs(predictions.value - self.apparent.value).mean(axis=1)
            draws["watched"] = predictions.value[: max(_WATCHED_RESAMPLES - resamples.start, 0), self.watched]
        for values in draws.values():
            values[failed[: len(values)]] = np.nan
        return draws | {"failed": failed, "rescued": rescued & ~failed}

    def _refit(self, weights: Array, resamples: range) -> tuple[Predictions, Array, Array]:
        if self.learner is None:
            none = np.zeros(len(weights), bool)
            return (
                self.apparent.changed(lambda each: np.repeat(each, len(weights), axis=0)),
                none,
                none,
            )
        refits = self.learner.refit(weights, [(self.seed, Purpose.BOOTSTRAP, each) for each in resamples])
        predictions = refits.predictions
        failed = np.isnan(predictions.value.sum(axis=1))
        predictions.value[failed], predictions.link[failed] = self.apparent.value, self.apparent.link
        return predictions, failed, refits.rescued

    def _curves(self, train: Any, test: Any) -> Draws:
        draws = {"curve": train.curve_like(self.curve_plan) - test.curve_like(self.curve_plan)}
        if (thresholds := self.plan.thresholds) is not None:
            draws["decision"] = train.net_benefits(thresholds) - test.net_benefits(thresholds)
        return draws


def _corrected_keys(plan: Plan) -> list[Key]:
    return [key for key in plan.measured() if not key[0].is_count]


def _optimism(plan: Plan, train: Evaluation, test: Evaluation) -> Array:
    """[B, keys]."""
    gaps = [measure.of(train, at).value - measure.of(test, at).value for measure, at in _corrected_keys(plan)]
    return np.stack(gaps, axis=1)


def _mean_and_spread(draws: Array) -> tuple[Array, Array]:
    """Over the resamples in which a value exists; NaN if it does not in most of them."""
    known = np.isfinite(draws)
    count = np.where(known.mean(axis=0) > 0.5, known.sum(axis=0), np.nan)
    mean = np.where(known, draws, 0).sum(axis=0) / count
    return mean, np.sqrt(np.where(known, np.square(draws - mean), 0).sum(axis=0) / (count - 1))


@dataclass(frozen=True)
class Bootstrap:
    plan: Plan
    sample: Sample
    tasks: Mapping[str, Task]
    draws: Mapping[str, Draws]

    @classmethod
    def run(
        cls, plan: Plan, sample: Sample, tasks: Mapping[str, Task], resamples: int, workers: Workers
    ) -> "Bootstrap":
        draws = {}
        for name, task in tasks.items():
            done = list(
                workers.map(
                    task,
                    blocks(resamples, len(sample), task.learner.width if task.learner else 1),
                    "Bootstrap",
                    len(sample),
                )
            )
            draws[name] = {key: np.concatenate([block[key] for block in done]) for key in done[0]}
        return cls(plan, sample, tasks, draws)

    @property
    def corrected_models(self) -> list[str]:
        return [name for name, task in self.tasks.items() if task.learner]

    def corrected(self, apparent: Assessment, part: int | None = None) -> Assessment:
        keys = _corrected_keys(self.plan if part is None else self.plan.for_groups())
        shifts = {
            name: _mean_and_spread(draws[part])[0] if self.tasks[name].learner else np.zeros(len(keys))
            for name, draws in self.draws.items()
        }

        def correct(summaries: Mapping[Key, Summary], shift: Array, draws: Array) -> dict[Key, Summary]:
            corrections = zip(keys, shift, _mean_and_spread(draws)[1], strict=True)
            return {key: _corrected(summaries[key], by, spread) for key, by, spread in corrections}

        models = {
            name: Performance(
                correct(apparent.models[name].summaries, shifts[name], self.draws[name][part]),
                *(self._corrected_curves(apparent.models[name], self.draws[name]) if part is None else ()),
            )
            for name in self.corrected_models
        }
        differences = {
            (one, other): correct(table, shifts[one] - shifts[other], self.draws[one][part] - self.draws[other][part])
            for (one, other), table in apparent.differences.items()
            if {one, other} <= set(self.draws) and {one, other} & set(models)
        }
        return Assessment(models, differences, apparent.event_rate)

    def corrected_parts(self, apparent: Assessed) -> Assessed:
        return [
            AssessedPart(part, self.corrected(assessment, place)) for place, (part, assessment) in enumerate(apparent)
        ]

    def _corrected_curves(self, apparent: Performance, draws: Draws) -> tuple[Any, Any]:
        benefits = (
            None if apparent.net_benefits is None else apparent.net_benefits - _mean_and_spread(draws["decision"])[0]
        )
        return [apparent.curves[0].corrected(draws["curve"])], benefits

    def rows(self) -> Iterator[object]:
        """What happened in the resamples, and how much the predictions of the refits vary."""
        headline = [measure.name in self.plan.outcome.headline for measure, _ in _corrected_keys(self.plan)]
        for name in self.corrected_models:
            draws = self.draws[name]
            yield Resampling(
                model=name,
                sample=BOOTSTRAP,
                fits=len(draws["failed"]),
                rescued=draws["rescued"].sum(),
                failed=draws["failed"].sum(),
                undefined=int(np.sum(~np.isfinite(draws[None][:, headline]).all(axis=1) & ~draws["failed"])),
                rows=len(self.sample),
                events=self.sample.response.events,
            )
            yield Estimate(
                model=name, sample=BOOTSTRAP, name=INSTABILITY.name, estimate=float(np.nanmean(draws["instability"]))
            )
            yield from self._instability(name, draws["watched"][~np.isnan(draws["watched"][:, 0])])

    def _instability(self, name: str, watched: Array) -> Iterator[object]:
        if not len(watched):
            return
        task = self.tasks[name]
        own = task.apparent.value[0, task.watched]
        groups = np.array_split(np.arange(len(own)), max(1, min(_INSTABILITY_POINTS, len(own) // 5)))
        x = np.array([own[group].mean() for group in groups])
        moves = np.array([np.quantile(watched[:, group] - own[group], [0.5, 0.025, 0.975]) for group in groups])
        yield from curve_points(
            name, BOOTSTRAP, plots.points("instability", x, *np.clip(x + moves.T, *self.plan.outcome.link.limits))
        )
        drawn = watched[:_DRAWN_RESAMPLES]
        yield Scatter(model=name, sample=BOOTSTRAP, name="instability", x=np.tile(own, len(drawn)), y=drawn.ravel())


def _corrected(apparent: Summary, optimism: float, spread: float) -> Summary:
    """Resamples draw subjects, so what clusters add to the error comes from the apparent value."""
    trials = apparent.trials
    if trials is not None:
        trials = trials._replace(rows=trials.effective(apparent.value, apparent.se))
    return Summary(apparent.value - optimism, spread, trials=trials).plus(apparent.between)
