"""Run every method of validation that a study asks for."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from reportgen.data.groups import Part, Rest, parts, rests, subgroups_by
from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.kernels.draws import Units
from reportgen.models.base import Model
from reportgen.results.performance import Scatter
from reportgen.results.row import Row, naming_horizon
from reportgen.study.schema import Study
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, method_of
from reportgen.validation.bootstrap import Bootstrap
from reportgen.validation.clusters import cluster_rows
from reportgen.validation.held_out import AsFitted, HeldOut, predict_held_out
from reportgen.validation.judging import Judging
from reportgen.validation.parts import AssessedWithRests, assess_parts
from reportgen.validation.performance import Assessment, Evaluations, assess, difference_rows, performance_rows
from reportgen.validation.plan import Plan
from reportgen.validation.resamples import Resampler
from reportgen.validation.schemes import Scheme, schemes
from reportgen.validation.subgroup_curves import subgroup_curves
from reportgen.validation.subgroups import subgroup_rows
from reportgen.validation.widening import Widening
from reportgen.validation.workers import Workers

Rows = Iterator[Row | Scatter]


class _SampleAssessment(NamedTuple):
    overall: Assessment
    subgroups: Sequence[Part]
    in_subgroups: AssessedWithRests  # those that are large enough to be shown


@dataclass(frozen=True)
class Validation:
    study: Study
    plan: Plan
    models: Sequence[Model]
    workers: Workers

    def external(self, sample: Sample, evaluations: Evaluations) -> Rows:
        yield from self._judged(sample.name, evaluations, self._assess(sample, evaluations), evaluations)
        yield from self._clusters(sample.name, sample, evaluations, evaluations)

    def internal(self, horizons: Sequence[AsFitted]) -> Iterator[object]:
        """At each horizon, the leading one first. They share every fit, and their rows name them."""
        sample = horizons[0].sample
        held_out = list(schemes(self.study, sample)) if self._refitted else []  # refusals come before the work
        views = [replace(self, plan=each.plan) for each in horizons]
        apparent = []
        for view, fitted in zip(views, horizons, strict=True):
            rows, assessed = view._apparent(fitted.sample, fitted.predictions)
            apparent.append(assessed)
            yield from self._named(view, rows)
        if self._bootstrapped:
            resamplers = [self._resamplers(*each, sample.units) for each in zip(horizons, apparent, strict=True)]
            plans = [each.plan for each in horizons]
            bootstraps = Bootstrap.run(plans, sample, resamplers, self.study.validation.bootstrap, self.workers)
            for view, fitted, assessed, bootstrap in zip(views, horizons, apparent, bootstraps, strict=True):
                yield from self._named(view, view._bootstrap(bootstrap, fitted.sample, assessed))
        for scheme in held_out:
            predicted = predict_held_out(scheme, horizons, self.models, self.workers)
            for view, fitted, assessed, own in zip(views, horizons, apparent, predicted, strict=True):
                yield from self._named(view, view._held_out(scheme, own, fitted, assessed.overall))

    def _named(self, view: "Validation", rows: Iterable[object]) -> Iterator[object]:
        return naming_horizon(rows, view.plan.horizon, leads=view.plan.horizon == self.plan.horizon)

    def _apparent(
        self, sample: Sample, predictions: Mapping[str, Predictions]
    ) -> tuple[list[Row | Scatter], _SampleAssessment]:
        """Its rows, and the assessment that the other methods start from."""
        evaluations = {name: [self.plan.evaluation(sample, each)] for name, each in predictions.items()}
        plain = {name: [each.without_clusters()] for name, [each] in evaluations.items()}
        apparent = self._assess(sample, plain)
        rows = list(self._judged(APPARENT, plain, apparent, predictions))
        if not self._refitted:
            rows += self._clusters(APPARENT, sample, evaluations, predictions)
        if self._bootstrapped and self.plan.cluster:
            apparent = self._assess(sample, evaluations)
        return rows, apparent

    @property
    def _refitted(self) -> list[str]:
        return [model.name for model in self.models if model.learner]

    @property
    def _bootstrapped(self) -> list[str]:
        if not self.study.validation.bootstrap:
            return []
        return [model.name for model in self.models if model.learner and not model.summary.flexible]

    def _widening(self, sample: Sample, apparent: Assessment) -> Widening:
        refitted = [model.summary for model in self.models if model.learner]
        return Widening(refitted, sample, self.plan.outcome.traits, apparent)

    def _assess(self, sample: Sample, evaluations: Evaluations) -> _SampleAssessment:
        by_column = [subgroups_by(sample, column) for column in self.study.data.subgroups]
        subgroups = [part for levels in by_column for part in levels]
        large: list[Part | Rest] = [part for part in subgroups if not part.is_small]
        large += [rest for levels in by_column for rest in rests(sample, levels)]
        return _SampleAssessment(assess(self.plan, evaluations), subgroups, assess_parts(self.plan, evaluations, large))

    def _judged(self, name: str, evaluations: Evaluations, assessed: _SampleAssessment, shown: Collection[str]) -> Rows:
        yield from Judging(self.plan, name, evaluations, assessed.overall, shown).rows()
        yield from subgroup_rows(self.plan, name, assessed.subgroups, assessed.in_subgroups, shown)
        if not (method_of(name).internal and self.study.data.external):
            yield from subgroup_curves(self.plan, name, assessed.subgroups, evaluations, shown)

    def _clusters(self, name: str, sample: Sample, evaluations: Evaluations, shown: Collection[str]) -> Rows:
        return cluster_rows(self.plan, name, parts(sample, self.study.data.cluster, "cluster"), evaluations, shown)

    def _resamplers(self, fitted: AsFitted, apparent: _SampleAssessment, units: Units) -> dict[str, Resampler]:
        plan, sample, predictions = fitted
        return {
            model.name: Resampler(
                plan=plan.for_model(model.name),
                response=sample.response,
                units=units,
                seed=self.study.validation.seed,
                learner=model.learner,
                follower=model.follower,
                apparent=predictions[model.name],
                curve_plan=next((each.plan for each in apparent.overall.models[model.name].curves), None),
                subgroups=[each.part for each in apparent.in_subgroups],
            )
            for model in self.models
            if model.name in predictions and not model.summary.flexible
        }

    def _bootstrap(self, bootstrap: Bootstrap, sample: Sample, apparent: _SampleAssessment) -> Rows:
        corrected = self._widening(sample, apparent.overall).applied(bootstrap.corrected(apparent.overall), {})
        for name in bootstrap.refitted:
            yield from performance_rows(self.plan, corrected, BOOTSTRAP, name)
        yield from difference_rows(corrected, BOOTSTRAP)
        in_subgroups = bootstrap.corrected_subgroups(apparent.in_subgroups)
        yield from subgroup_rows(self.plan, BOOTSTRAP, apparent.subgroups, in_subgroups, bootstrap.refitted)
        yield from bootstrap.rows()

    def _held_out(self, scheme: Scheme, held_out: HeldOut, fitted: AsFitted, apparent: Assessment) -> Rows:
        _, sample, as_fitted = fitted
        yield from (row for row in held_out.counts if row.model in self._refitted)
        rows = held_out.rows
        if not len(rows):
            return
        tested = sample if len(rows) == len(sample) else sample.take(rows)
        repeats = scheme.folds[:, rows] if scheme.in_folds else [None]
        evaluations = {
            name: [
                self.plan.evaluation(tested, each.member(repeat).take(rows), folds)
                for repeat, folds in enumerate(repeats)
            ]
            for name, each in {**as_fitted, **held_out.predictions}.items()
        }
        assessed = self._assess(tested, evaluations)
        if scheme.in_folds:
            widened = self._widening(sample, apparent).applied(assessed.overall, held_out.gaps)
            assessed = assessed._replace(overall=widened)
        yield from self._judged(scheme.name, evaluations, assessed, self._refitted)
        if scheme.by_cluster:
            yield from self._clusters(scheme.name, tested, evaluations, self._refitted)
