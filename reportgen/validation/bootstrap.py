"""Efron's correction for optimism.

A refit's optimism stands for the error of the apparent performance, so its mean corrects that, and its spread gives
the interval.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cached import cached
from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.statistic import Summary
from reportgen.measures import plots
from reportgen.measures.catalogue import INSTABILITY
from reportgen.models.formula_model import refits_lightly
from reportgen.results.performance import Estimate, Resampling, Scatter
from reportgen.results.row import Row
from reportgen.study.validation_methods import BOOTSTRAP
from reportgen.validation.corrected_ratios import with_ratios_from_shares
from reportgen.validation.over_sets import resampled_to_pooled
from reportgen.validation.parts import AssessedPart, AssessedWithRests
from reportgen.validation.performance import Assessment, Performance, curve_points
from reportgen.validation.plan import Key, Plan
from reportgen.validation.resamples import Draws, Resampler
from reportgen.validation.workers import Workers, blocks, bundles

_INSTABILITY_POINTS = 20
_ROWS_A_POINT = 5
_DRAWN_RESAMPLES = 100

Stretch = Callable[[Summary], float]  # from an apparent value, what the spread of its optimism is multiplied by


@dataclass(frozen=True)
class Bootstrap:
    plan: Plan
    sample: Sample
    resamplers: Mapping[str, Resampler]
    draws: Mapping[str, Draws]

    @classmethod
    def run(
        cls,
        plans: Sequence[Plan],
        sample: Sample,
        resamplers: Sequence[Mapping[str, Resampler]],
        resamples: int,
        workers: Workers,
    ) -> list["Bootstrap"]:
        """One for each horizon, from one pass over the resamples."""
        leading, *earlier = resamplers
        draws: list[dict[str, Draws]] = [{} for _ in plans]
        for name, resampler in leading.items():
            width = resampler.learner.width if resampler.learner else 1
            task = replace(resampler, earlier_horizons=[each[name] for each in earlier])
            items = blocks(resamples, len(sample), width)
            if items and refits_lightly(resampler.learner):
                task = replace(task, block_size=len(items[0]))
                items = bundles(items, len(sample))
            done = workers.map(task, items, BOOTSTRAP, len(sample))
            for own, parts in zip(draws, zip(*done, strict=True), strict=True):
                own[name] = Draws.joined(parts)
        return [cls(plan, sample, own, drawn) for plan, own, drawn in zip(plans, resamplers, draws, strict=True)]

    @property
    def refitted(self) -> list[str]:
        return [name for name, resampler in self.resamplers.items() if resampler.learner]

    def corrected(self, apparent: Assessment) -> Assessment:
        measures = self._corrected_measures(apparent, 0, self._for_sets)
        models = {name: self._with_curves(name, each, apparent.models[name]) for name, each in measures.models.items()}
        return replace(measures, models=models)

    def corrected_subgroups(self, apparent: AssessedWithRests) -> AssessedWithRests:
        return [
            AssessedPart(
                each.part,
                self._corrected_measures(each.assessment, place, _as_it_is if each.part.in_sets else self._for_sets),
            )
            for place, each in enumerate(apparent, 1)
        ]

    @property
    def _is_reimputed(self) -> bool:
        return bool(self.sample.sets and self.sample.sets.equations)

    def _for_sets(self, apparent: Summary) -> float:
        of_clusters = apparent.between.excess if apparent.between else 0.0
        return resampled_to_pooled(apparent.variation, self._is_reimputed, of_clusters)

    def _corrected_measures(self, apparent: Assessment, place: int, stretch: Stretch) -> Assessment:
        """`place` is that of the rows in `Draws.optimism`."""
        optimism = {name: draws.optimism[place] for name, draws in self.draws.items()}
        shifts = {name: np.zeros(each.shape[1]) for name, each in optimism.items()}
        for name in self.refitted:
            optimism[name], shifts[name] = with_ratios_from_shares(
                optimism[name], _mean(optimism[name]), self._columns[name], apparent.models[name].summaries
            )
        models = {
            name: Performance(
                _shifted(apparent.models[name].summaries, self._columns[name], shifts[name], optimism[name], stretch)
            )
            for name in self.refitted
        }
        differences = {}
        for (one, other), paired in apparent.counterparts.items():
            if {one, other} <= set(optimism) and {one, other} & set(models):
                ours = [self._columns[one][key] for key in paired]
                theirs = [self._columns[other][key] for key in paired.values()]
                shift = shifts[one][ours] - shifts[other][theirs]
                gaps = optimism[one].take(ours, axis=1) - optimism[other].take(theirs, axis=1)
                differences[one, other] = _shifted(apparent.differences[one, other], paired, shift, gaps, stretch)
        return replace(apparent, models=models, differences=differences)

    @cached
    def _columns(self) -> dict[str, dict[Key, int]]:
        """Where each measure of each model stands in its optimism."""
        keys = {name: resampler.plan.estimated() for name, resampler in self.resamplers.items()}
        return {name: {key: place for place, key in enumerate(own)} for name, own in keys.items()}

    def _with_curves(self, name: str, corrected: Performance, apparent: Performance) -> Performance:
        if not apparent.curves:
            return corrected
        draws = self.draws[name]
        benefits = None if apparent.net_benefits is None else apparent.net_benefits - _mean(draws.decision)
        curve = apparent.curves[0].corrected(draws.curve)
        curve = curve.widened(resampled_to_pooled(curve.variation, self._is_reimputed))
        return replace(corrected, curves=[curve], net_benefits=benefits)

    def rows(self) -> Iterator[Row | Scatter]:
        """What happened in the resamples, and how much the predictions of the refits vary."""
        for name in self.refitted:
            headline = [key.measure.name in self.plan.outcome.headline for key in self._columns[name]]
            draws = self.draws[name]
            defined = np.isfinite(draws.optimism[0][:, headline]).all(axis=1)
            yield Resampling(
                model=name,
                sample=BOOTSTRAP,
                fits=len(draws.failed),
                rescued=draws.rescued.sum(),
                failed=draws.failed.sum(),
                undefined=int(np.sum(~defined & ~draws.failed)),
                rows=len(self.sample),
                events=self.sample.response.events,
            )
            if not self.resamplers[name].plan.curves:
                continue
            distances = draws.instability[~draws.failed]
            instability = distances.mean() if len(distances) else None
            yield Estimate(model=name, sample=BOOTSTRAP, name=INSTABILITY.name, estimate=instability)
            yield from self._instability(name, draws.watched[~np.isnan(draws.watched[:, 0])])

    def _instability(self, name: str, watched: Array) -> Iterator[Row | Scatter]:
        if not len(watched):
            return
        resampler = self.resamplers[name]
        own = resampler.apparent.value[0, resampler.watched_rows]
        groups = np.array_split(np.arange(len(own)), np.clip(len(own) // _ROWS_A_POINT, 1, _INSTABILITY_POINTS))
        x = np.array([own[group].mean() for group in groups])
        moves = np.array([np.quantile(watched[:, group] - own[group], [0.5, 0.025, 0.975]) for group in groups])
        band = np.clip(x + moves.T, *self.plan.outcome.link.limits)
        yield from curve_points(name, BOOTSTRAP, plots.points("instability", x, *band))
        drawn = watched[:_DRAWN_RESAMPLES]
        yield Scatter(model=name, sample=BOOTSTRAP, name="instability", x=np.tile(own, len(drawn)), y=drawn.ravel())


def _as_it_is(apparent: Summary) -> float:
    """For a subgroup whose column is imputed: it is resampled without those rows, which widens the spread already."""
    return 1.0


def _shifted(
    apparent: Mapping[Key, Summary], keys: Iterable[Key], shifts: Array, optimism: Array, stretch: Stretch
) -> dict[Key, Summary]:
    corrections = zip(keys, shifts, _spread(optimism), strict=True)
    return {
        key: _corrected(apparent[key], shift, spread * stretch(apparent[key])) for key, shift, spread in corrections
    }


def _count_known(draws: Array) -> Array:
    """The resamples in which each value exists; NaN if it does not in most of them."""
    known = np.isfinite(draws)
    return np.where(known.mean(axis=0) > 0.5, known.sum(axis=0), np.nan)


def _mean(draws: Array) -> Array:
    return np.where(np.isfinite(draws), draws, 0).sum(axis=0) / _count_known(draws)


def _spread(draws: Array) -> Array:
    squares = np.where(np.isfinite(draws), np.square(draws - _mean(draws)), 0)
    return np.sqrt(squares.sum(axis=0) / (_count_known(draws) - 1))


def _corrected(apparent: Summary, optimism: float, spread: float) -> Summary:
    """Resamples draw subjects, so what clusters add to the error comes from the apparent value."""
    trials = apparent.trials
    if trials is not None:
        trials = trials._replace(rows=trials.effective(apparent.value, apparent.se))
    corrected = Summary(apparent.value - optimism, spread, trials=trials)
    if apparent.sampled:
        corrected = replace(corrected, df=apparent.df, sampled=True, design_error=apparent.design_error)
    corrected = corrected.plus(apparent.between)
    return replace(corrected, df=apparent.df) if apparent.variation else corrected
