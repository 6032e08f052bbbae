"""Run every method of validation that a study asks for."""

from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass

from reportgen.data.groups import Part, parts
from reportgen.data.sample import Predictions, Sample
from reportgen.models.base import Learner, Model
from reportgen.study.schema import Study
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, LEAVE_CLUSTER_OUT, SPLIT
from reportgen.validation.bootstrap import Bootstrap, Task
from reportgen.validation.clusters import cluster_rows
from reportgen.validation.held_out import Scheme, predict_held_out, schemes
from reportgen.validation.judging import Judging
from reportgen.validation.parts import Assessed, assess_parts
from reportgen.validation.performance import (
    Assessment,
    Evaluations,
    assess,
    difference_rows,
    performance_rows,
)
from reportgen.validation.plan import Plan
from reportgen.validation.subgroups import subgroup_rows
from reportgen.validation.widening import allowing_for_instability, allowing_for_overfitting
from reportgen.validation.workers import Workers


@dataclass(frozen=True)
class Validation:
    study: Study
    plan: Plan
    models: Sequence[Model]
    workers: Workers

    def _subgroups(self, sample: Sample) -> list[Part]:
        return [part for column in self.study.data.subgroups for part in parts(sample, column, "subgroups")]

    def _assess_subgroups(self, sample: Sample, evaluations: Evaluations) -> Assessed:
        return assess_parts(self.plan, evaluations, (part for part in self._subgroups(sample) if not part.is_small))

    def _judge(
        self, name: str, sample: Sample, evaluations: Evaluations, assessment: Assessment, shown: Collection[str]
    ) -> Generator[object, None, Assessed]:
        subgroups = self._assess_subgroups(sample, evaluations)
        yield from Judging(self.plan, name, evaluations, assessment, shown).rows()
        yield from subgroup_rows(self.plan, name, self._subgroups(sample), subgroups, shown)
        return subgroups

    def _clusters(
        self, name: str, sample: Sample, evaluations: Evaluations, shown: Collection[str]
    ) -> Iterator[object]:
        return cluster_rows(self.plan, name, parts(sample, self.study.data.cluster, "cluster"), evaluations, shown)

    def external(self, sample: Sample, evaluations: Evaluations) -> Iterator[object]:
        yield from self._judge(sample.name, sample, evaluations, assess(self.plan, evaluations), evaluations)
        yield from self._clusters(sample.name, sample, evaluations, evaluations)

    def internal(self, sample: Sample, predictions: Mapping[str, Predictions]) -> Iterator[object]:
        held_out = schemes(self.study, sample) if self._learners else []  # refusals come before the work
        evaluations = {name: [self.plan.evaluation(sample, each)] for name, each in predictions.items()}
        plain = {name: [each.without_clusters()] for name, [each] in evaluations.items()}
        apparent = assess(self.plan, plain)
        subgroups = yield from self._judge(APPARENT, sample, plain, apparent, predictions)
        if not self._learners:
            yield from self._clusters(APPARENT, sample, evaluations, predictions)
        elif self.plan.cluster and self.study.validation.bootstrap:
            apparent = assess(self.plan, evaluations)
            subgroups = self._assess_subgroups(sample, evaluations)
        del evaluations, plain  # and all that they cache
        yield from self._bootstrap(sample, predictions, apparent, subgroups)
        for scheme in held_out:
            yield from self._held_out(scheme, sample, predictions, apparent)

    @property
    def _learners(self) -> dict[str, Learner]:
        return {model.name: model.learner for model in self.models if model.learner}

    @property
    def _regressions(self) -> dict[str, int]:
        """With their numbers of parameters."""
        return {
            each.name: each.summary.parameters or 1
            for each in self.models
            if each.learner and not each.learner.flexible
        }

    def _bootstrap(
        self, sample: Sample, predictions: Mapping[str, Predictions], apparent: Assessment, subgroups: Assessed
    ) -> Iterator[object]:
        settings, regressions = self.study.validation, self._regressions
        if not (settings.bootstrap and regressions):
            return
        groups, learners = [part for part, _ in subgroups], self._learners
        tasks = {
            name: Task(
                self.plan,
                sample.response,
                sample.units,
                settings.seed,
                learners.get(name),
                own,
                apparent.models[name].curves[0].plan,
                groups,
            )
            for name, own in predictions.items()
            if name in regressions or name not in learners
        }
        bootstrap = Bootstrap.run(self.plan, sample, tasks, settings.bootstrap, self.workers)
        corrected = allowing_for_overfitting(bootstrap.corrected(apparent), apparent, regressions)
        for name in regressions:
            yield from performance_rows(self.plan, corrected, BOOTSTRAP, name)
        yield from difference_rows(corrected, BOOTSTRAP)
        yield from subgroup_rows(
            self.plan, BOOTSTRAP, self._subgroups(sample), bootstrap.corrected_parts(subgroups), regressions
        )
        yield from bootstrap.rows()

    def _held_out(
        self, scheme: Scheme, sample: Sample, as_fitted: Mapping[str, Predictions], apparent: Assessment
    ) -> Iterator[object]:
        held_out = predict_held_out(scheme, self.plan, sample, self._learners, self.workers)
        yield from held_out.counts
        if not len(rows := held_out.rows):
            return
        tested = sample if len(rows) == len(sample) else sample.take(rows)
        folds = [None] if scheme.name == SPLIT else scheme.folds[:, rows]
        evaluations = {
            name: [
                self.plan.evaluation(tested, each.member(repeat).take(rows), own) for repeat, own in enumerate(folds)
            ]
            for name, each in {**as_fitted, **held_out.predictions}.items()
        }
        assessment = assess(self.plan, evaluations)
        if scheme.name != SPLIT:
            assessment = allowing_for_overfitting(assessment, apparent, self._regressions)
            assessment = allowing_for_instability(assessment, apparent, held_out.on_all_rows)
        yield from self._judge(scheme.name, tested, evaluations, assessment, self._learners)
        if scheme.name == LEAVE_CLUSTER_OUT:
            yield from self._clusters(scheme.name, tested, evaluations, self._learners)
