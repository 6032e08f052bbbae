"""The study's models, fitted and applied to every sample: what each analysis starts from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.analyses.horizon_order import check_rising
from reportgen.cached import cached
from reportgen.data.periods import Division, periods_of
from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.data.samples import Samples, applies
from reportgen.listening import Heard, keeping_log
from reportgen.measures.evaluation import Evaluation
from reportgen.models.base import Model, predicted
from reportgen.models.families import LinearRule
from reportgen.models.formula_model import FormulaPredictor
from reportgen.models.reimputing import Repredicting
from reportgen.models.sources.base import ModelSource
from reportgen.results.row import naming_horizon
from reportgen.results.tables import Results
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT, label_of
from reportgen.validation.operating_points import OperatingPoints
from reportgen.validation.plan import Plan, decision_thresholds
from reportgen.validation.workers import Workers


@dataclass(frozen=True)
class Applied:
    """One model's predictions for one sample."""

    model: Model
    sample: Sample
    predictions: Predictions

    @property
    def label(self) -> str:
        """The `sample` of the rows about it."""
        return label_of(self.sample.name)

    def sets(self) -> Iterator["Applied"]:
        """In each imputed set, if its predictions differ between them."""
        for place, predictions in enumerate(self.predictions.sets):
            yield Applied(self.model, self.sample.in_set(place), predictions)


@dataclass(frozen=True)
class FittedRegression:
    """One that was fitted here, applied to the development data."""

    applied: Applied
    predictor: FormulaPredictor
    rule: LinearRule


@dataclass(frozen=True, kw_only=True)
class Analysis:
    study: Study
    plan: Plan
    workers: Workers
    sources: Sequence[ModelSource]
    models: Sequence[Model]
    predictions: Mapping[str, Mapping[str, Predictions]]  # by sample, then by model
    samples_as_read: Samples
    samples: Samples  # with the responses that the models are judged by
    response_rows: Sequence[object]  # rows of the results that say how those came about
    heard: Sequence[Heard]  # the warnings of users' estimators while the models were fitted and applied
    earlier_horizons: Sequence["Analysis"] = ()  # the same fits, at each of the study's other horizons

    @classmethod
    def fit(
        cls, study: Study, plan: Plan, samples: Samples, sources: Sequence[ModelSource], workers: Workers
    ) -> "Analysis":
        with keeping_log() as heard:
            models = [each.build(plan.outcome, samples) for each in sources]
            leading = cls._applying(study, plan, samples, sources, models, workers)
            earlier = []
            for horizon in samples.first.response.earlier():
                own_samples = samples.at(horizon)
                own_models = []
                for source, model in zip(sources, models, strict=True):
                    if model.learner:  # one fit serves every horizon
                        own_models.append(model.earlier_horizons[horizon])
                    else:
                        own_models.append(source.at(horizon).build(plan.outcome, own_samples))
                earlier.append(cls._applying(study, plan.at(horizon), own_samples, sources, own_models, workers))
        analysis = replace(leading, heard=heard, earlier_horizons=earlier)
        analysis = replace(analysis, models=list(analysis._with_followers()))
        check_rising({each.plan.horizon: each.predictions for each in analysis.at_each_horizon}, models)
        return analysis

    @classmethod
    def _applying(
        cls,
        study: Study,
        plan: Plan,
        samples: Samples,
        sources: Sequence[ModelSource],
        models: Sequence[Model],
        workers: Workers,
    ) -> "Analysis":
        predictions = {name: _predict(sources, models, sample) for name, sample in samples.by_name.items()}
        if plan.outcome.link.is_risk:
            plan = replace(plan, thresholds=decision_thresholds(study, predictions))
        judged = dict(samples.by_name)
        response_rows: list[object] = []
        for name, sample in samples.by_name.items():
            # On its own rows, a flexible model can remember who was censored.
            sound = [each.name for each in models if name != DEVELOPMENT or not each.summary.flexible]
            if first := next((predictions[name][each] for each in sound if each in predictions[name]), None):
                response, rows = plan.outcome.fit_to_predictions(name, sample.response, first)
                judged[name] = replace(sample, response=response)
                response_rows += rows
        plan = _with_operating_points(study, plan, sources, judged.get(DEVELOPMENT), predictions.get(DEVELOPMENT, {}))
        models = [_with_cutoffs(each, plan.by_model[each.name]) for each in models]
        return cls(
            study=study,
            plan=plan,
            workers=workers,
            sources=sources,
            models=models,
            predictions=predictions,
            samples_as_read=samples,
            samples=replace(samples, by_name=judged),
            response_rows=response_rows,
            heard=(),
        )

    def _with_followers(self) -> Iterator[Model]:
        development = self.samples.development
        for place, model in enumerate(self.models):
            if development and not model.learner and development.has_imputed(model.predictor.columns):
                earlier = {each.plan.horizon or 0: each.models[place].predictor for each in self.earlier_horizons}
                if model.name in self.predictions[DEVELOPMENT]:
                    model = replace(model, follower=Repredicting(development, model.predictor, earlier))
            yield model

    @property
    def at_each_horizon(self) -> list["Analysis"]:
        """The longest first. An outcome without time has just this one."""
        return [self, *self.earlier_horizons]

    @property
    def columns(self) -> list[str]:
        """Those that some model reads."""
        return list(dict.fromkeys(name for each in self.sources for name in each.needs.columns))

    @cached
    def periods(self) -> Division:
        return periods_of(self.study, self.samples)

    def applied(self, *samples: Sample) -> Iterator[Applied]:
        """Each model that has predictions in these samples."""
        for sample in samples:
            predictions = self.predictions[sample.name]
            for model in self.models:
                if model.name in predictions:
                    yield Applied(model, sample, predictions[model.name])

    def calibrated(self, *samples: Sample) -> Iterator[Applied]:
        """As `applied`, without scores and tests."""
        return (each for each in self.applied(*samples) if each.model.summary.has_calibration)

    def applied_everywhere(self) -> Iterator[Applied]:
        return self.applied(*self.samples.by_name.values())

    def calibrated_everywhere(self) -> Iterator[Applied]:
        return self.calibrated(*self.samples.by_name.values())

    def regressions(self) -> Iterator[FittedRegression]:
        development = self.samples_as_read.development
        if development is None:
            return
        for each in self.applied(development):
            predictor = each.model.predictor
            is_fitted_here = not each.model.summary.fixed
            if is_fitted_here and isinstance(predictor, FormulaPredictor) and isinstance(predictor.rule, LinearRule):
                yield FittedRegression(each, predictor, predictor.rule)

    def evaluation(self, applied: Applied) -> Evaluation:
        return self.plan.evaluation(applied.sample, applied.predictions)


def _with_operating_points(
    study: Study,
    plan: Plan,
    sources: Sequence[ModelSource],
    development: Sample | None,
    predictions: Mapping[str, Predictions],
) -> Plan:
    """`predictions` are those for the development data, in which the cut-off for a target is chosen."""
    by_model = {}
    for source in sources:
        name = source.settings.name
        evaluation = plan.evaluation(development, predictions[name]) if development and name in predictions else None
        by_model[name] = OperatingPoints.of(study, source.settings, plan.cutoffs).chosen_in(evaluation, name)
    return replace(plan, by_model=by_model)


def _with_cutoffs(model: Model, points: OperatingPoints) -> Model:
    summary = replace(
        model.summary, cutoffs=points.cutoffs, cutoffs_chosen=points.are_chosen, target_cutoff=points.chosen
    )
    return replace(model, summary=summary)


def _predict(sources: Sequence[ModelSource], models: Sequence[Model], sample: Sample) -> dict[str, Predictions]:
    return {
        model.name: predicted(model.predictor, sample)
        for source, model in zip(sources, models, strict=True)
        if sample.name != DEVELOPMENT or applies(source.needs, sample.frame)
    }


# An analysis: from the fitted models and the results so far to more rows of the results.
Step = Callable[[Analysis, Results], Iterable[object]]


def at_horizon(step: Step) -> Step:
    """The same step, run at each horizon. Its rows name the time that the predictions refer to."""

    def at_each(analysis: Analysis, results: Results) -> Iterator[object]:
        for each in analysis.at_each_horizon:
            horizon = each.plan.horizon
            yield from naming_horizon(step(each, results.at(horizon)), horizon, leads=each is analysis)

    return at_each
