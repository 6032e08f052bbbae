"""From samples and candidate models to every row of the results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from reportgen.analyses import describe, imputed, overlap, sizes
from reportgen.analyses.comparison import nested_tests
from reportgen.analyses.risk_groups import over_time
from reportgen.analyses.updating import updates
from reportgen.data.sample import Predictions, Sample
from reportgen.data.samples import Samples, applies
from reportgen.errors import InputError
from reportgen.measures import plots
from reportgen.measures.evaluation import Evaluation
from reportgen.models.base import Model
from reportgen.models.building import Candidate
from reportgen.results.judgements import Finding
from reportgen.results.models import Coefficient
from reportgen.results.performance import Estimate, Scatter
from reportgen.results.tables import Results
from reportgen.study.schema import Study
from reportgen.study.validation_methods import APPARENT, DEVELOPMENT
from reportgen.validation.methods import Validation
from reportgen.validation.plan import Plan, decision_thresholds
from reportgen.validation.workers import Workers

COMPLETE_CASE = "complete-case"


@dataclass(frozen=True)
class Analysis:
    study: Study
    plan: Plan
    samples: Samples
    candidates: Sequence[Candidate]
    models: Sequence[Model]
    predictions: Mapping[str, Mapping[str, Predictions]]  # by sample, then by model
    workers: Workers

    @classmethod
    def fit(
        cls, study: Study, plan: Plan, samples: Samples, candidates: Sequence[Candidate], workers: Workers
    ) -> "Analysis":
        models = [each.build(plan.outcome, samples) for each in candidates]
        predictions = {
            name: {
                model.name: model.predictor.predict(sample)
                for candidate, model in zip(candidates, models, strict=True)
                if name != DEVELOPMENT or applies(candidate.needs, sample.frame)
            }
            for name, sample in samples.by_name.items()
        }
        if plan.outcome.link.is_risk:
            plan = replace(plan, thresholds=decision_thresholds(study, predictions))
        return cls(study, plan, samples, candidates, models, predictions, workers)

    @property
    def _validation(self) -> Validation:
        return Validation(self.study, self.plan, self.models, self.workers)

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.candidates for name in each.needs.columns))

    def results(self, results: Results) -> Results:
        results = results.plus(self._model_rows()).plus(self._data_rows())
        if (development := self.samples.development) and self.predictions[DEVELOPMENT]:
            results = results.plus(self._development_rows(development))
        for sample in self.samples.external:
            results = self._with_external(results, sample)
        return results.plus(self._complete_case_rows())

    def _model_rows(self) -> Iterator[object]:
        for model in self.models:
            yield model.summary
            yield from imputed.model_rows(model, self.samples.development, self.study.validation.seed, self.workers)
        yield from nested_tests(self.models)

    def _data_rows(self) -> Iterator[object]:
        samples, outcome, data = list(self.samples.by_name.values()), self.plan.outcome, self.study.data
        for sample in samples:
            read = {
                name
                for model in self.models
                if model.name in self.predictions[sample.name]
                for name in model.predictor.columns
            }
            yield describe.summarise(outcome, sample, self.samples.rows_read[sample.name], list(read))
        yield from self.samples.missing
        supplied = {model.prediction for model in self.study.model}
        continuous = [] if outcome.link.is_risk else [self.study.outcome.column]
        described = [
            name for name in dict.fromkeys([*self._columns, *data.subgroups, *continuous]) if name not in supplied
        ]
        factors = [*data.subgroups, *(name for each in self.candidates for name in each.needs.factors)]
        references = {column: level for model in self.models for column, level in model.summary.references.items()}
        yield from describe.characteristics(samples, described, factors, references)
        yield from describe.prediction_shifts(self.predictions)

    def _sample_rows(self, name: str, sample: Sample, model: Model, evaluation: Any) -> Iterator[object]:
        yield from overlap.certain_predictions(model.name, name, sample, evaluation.predictions)
        yield from over_time(model, name, sample, evaluation, self.plan.outcome.family.times(sample.response))
        if (
            self.plan.outcome.scatters(evaluation)
            and len(columns := model.summary.columns) == 1
            and not model.summary.fixed
        ):
            yield from _against_predictor(model.name, name, sample, columns[0], evaluation.predictions)

    def _development_rows(self, sample: Sample) -> Iterator[object]:
        predictions = self.predictions[DEVELOPMENT]
        for model in self.models:
            if model.name in predictions:
                yield from self._sample_rows(
                    APPARENT, sample, model, self.plan.evaluation(sample, predictions[model.name])
                )
                yield from sizes.for_development(self.plan.outcome, sample, model)
        yield from self._validation.internal(sample, predictions)

    def _evaluations(self, sample: Sample) -> dict[str, list[Evaluation]]:
        return {name: [self.plan.evaluation(sample, each)] for name, each in self.predictions[sample.name].items()}

    def _with_external(self, results: Results, sample: Sample) -> Results:
        evaluations = self._evaluations(sample)
        results = results.plus(self._validation.external(sample, evaluations)).plus(self._overlap_findings(sample))
        suffix = f"={sample.name}" if len(self.samples.external) > 1 else ""
        for candidate, model in zip(self.candidates, self.models, strict=True):
            [evaluation] = evaluations[model.name]
            results = results.plus(
                [
                    *self._sample_rows(sample.name, sample, model, evaluation),
                    *sizes.for_validation(self.plan.outcome, sample, model.name, evaluation, results),
                    *updates(
                        model,
                        sample.name,
                        suffix,
                        evaluation,
                        partial(candidate.refit, model, self.plan.outcome, sample, self.samples.coding.competing),
                    ),
                ]
            )
        return results

    def _overlap_findings(self, sample: Sample) -> Iterator[Finding]:
        if development := self.samples.development:
            fitted = dict.fromkeys(name for each in self.candidates if each.needs.fitted for name in each.needs.columns)
            yield from overlap.shared_rows(development, sample, self._columns, self.study.outcome.time)
            yield from overlap.outside_range(development, sample, list(fitted), self.study.data.labels)

    def _complete_case_rows(self) -> Iterator[object]:
        """Beside imputation: the same models, fitted and validated on the complete rows alone."""
        complete = self.samples.complete(
            [name for each in self.candidates if each.needs.imputes for name in each.needs.columns]
        )
        if complete is None:
            return
        data = self.study.data.model_copy(update={"subgroups": [], "cluster": None})
        study, plan = self.study.model_copy(update={"data": data}), replace(self.plan, pairs=(), bands=())
        candidates = [
            each.renamed(f"{each.model.name}/{COMPLETE_CASE}", imputes=False)
            for each in self.candidates
            if each.needs.imputes
        ]
        try:
            if self.samples.development and not complete.development:
                raise InputError("No development row is complete.")
            rows = list(Analysis.fit(study, plan, complete, candidates, self.workers)._estimates())
        except InputError:
            text = (
                "The complete rows alone are too few, or too alike, for a complete-case analysis beside the imputed "
                "one."
            )
            rows = [Finding(code="no_complete_case", severity="note", text=text)]
        yield from rows

    def _estimates(self) -> Iterator[object]:
        rows = list(self._model_rows())
        if (development := self.samples.development) and self.predictions[DEVELOPMENT]:
            rows += self._validation.internal(development, self.predictions[DEVELOPMENT])
        for sample in self.samples.external:
            evaluations = self._evaluations(sample)
            rows += self._validation.external(sample, evaluations)
        for model in self.models:
            yield replace(model.summary, role="complete_case", parent=model.name.removesuffix(f"/{COMPLETE_CASE}"))
        yield from (row for row in rows if type(row) in (Coefficient, Estimate))


def _against_predictor(
    model: str, name: str, sample: Sample, column: str, predictions: Predictions
) -> Iterator[Scatter]:
    if (values := sample.frame[column]).dtype == float:
        rows = plots.even_rows(len(sample), plots.SCATTER_POINTS)
        x, y, fitted = values.to_numpy()[rows], sample.response.y[rows], predictions.value[0, rows]
        yield Scatter(model=model, sample=name, name="single_predictor", x=x, y=y, fitted=fitted, label=column)
