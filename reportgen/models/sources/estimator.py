"""A scikit-learn estimator, to be cloned and fitted to the development data and in every fold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from reportgen.data.needs import Needs
from reportgen.data.samples import Samples
from reportgen.errors import InputError, listing, setting
from reportgen.formula.design import Design
from reportgen.listening import listening_to
from reportgen.models.base import Model, Predictor
from reportgen.models.formula_model import model_matrix
from reportgen.models.objects.adapter import PredictionTarget, refusing
from reportgen.models.objects.description import described, libraries_of
from reportgen.models.objects.learning import codes_its_own_columns, learn_features
from reportgen.models.objects.parts import Foreign
from reportgen.models.objects.predicting import ObjectPredictor, new_categories, tolerated, trial_rows, with_gaps
from reportgen.models.objects.refitting import Cloning, EstimatorLearner, EstimatorTrainer, plainly_named, prefit_part
from reportgen.models.objects.values import Features, Rows
from reportgen.models.sources.base import Modelled
from reportgen.models.sources.formula import FormulaSource
from reportgen.results.models import ModelSummary
from reportgen.study.validation_methods import DEVELOPMENT


@dataclass(frozen=True)
class EstimatorSource(FormulaSource):
    estimator: Foreign
    features: Features | None = None  # of a pipeline that codes its own columns; others get the formula's

    @property
    def needs(self) -> Needs:
        needs = super().needs
        return replace(needs, columns=self.features.columns) if self.features else needs

    def with_development(self, rows: Rows) -> Self:
        source = super().with_development(rows)
        with refusing(self.estimator, "to act as a scikit-learn estimator"), listening_to(self.settings.name):
            self.estimator.get_params()
            self._refuse_prefit()
            if not codes_its_own_columns(self.estimator):
                return source
        if any(len(term) > 1 or term[0].kind != "column" for term in source.formula.terms):
            raise InputError(
                f'The pipeline of model "{self.settings.name}" codes its own columns, so it gets them as they are: '
                "list plain columns in the formula, and transform them in the pipeline."
            )
        with refusing(self.estimator, "to fit"), listening_to(self.settings.name):
            return replace(source, features=learn_features(self.estimator, rows, source.formula.columns))

    def _refuse_prefit(self) -> None:
        validation = self.study.validation
        has_folds = isinstance(validation.folds, str) or (validation.folds and validation.repeats)
        if (has_folds or validation.split or self.study.data.cluster) and (part := prefit_part(self.estimator)):
            raise InputError(
                f'Model "{self.settings.name}" holds a part that is already fitted ({part}) and may know the '
                "held-out rows: pass that part unfitted, or judge the fitted model on new data with reportgen.score."
            )

    def tolerated_gaps(self, outcome: Modelled, tables: Mapping[str, Rows]) -> Sequence[str]:
        if self.needs.imputes and not self.features:
            return ()
        development = tables[DEVELOPMENT]
        columns = self.needs.columns
        gaps = with_gaps(columns, tables.values())
        cloning = self._cloning(outcome)

        def attempt(blank: Sequence[str]) -> None:
            training = trial_rows(development, columns, with_gaps(blank, [development]))
            features = self._features(training)
            fitted = cloning.fit(features(training), cloning.trial_outcome(len(training.frame)), self._seed)
            fitted.on(features(trial_rows(development, columns, blank)))

        found = tolerated(gaps, attempt)
        if self.needs.imputes and (others := [name for name in gaps if name not in found]):
            raise InputError(
                f'The pipeline of model "{self.settings.name}" gets its columns as they are, and cannot do without '
                f"values of {listing(others)}: give it an imputer, or leave out {setting('missing', 'impute')}."
            )
        return found

    def build(self, outcome: Modelled, samples: Samples) -> Model:
        sample = self._development(samples)
        rows = Rows.of(sample)
        cloning = self._cloning(outcome)
        if sample.response.earlier() and not cloning.learns_times:
            raise InputError(
                f'Model "{self.settings.name}" is a regressor, which is fitted for one horizon, so it cannot be judged '
                f"at several: give one {setting('horizon')}, or use a model of scikit-survival."
            )
        source = f"{self.settings.estimator} on {self.settings.predictors}"
        gaps = with_gaps(self.needs.columns, [Rows.of(each) for each in samples.by_name.values()])
        if not self.features and (self.needs.imputes or not gaps):
            trainer = partial(EstimatorTrainer, cloning, sample.response)
            return self._trained("estimator", source, self._design(rows), sample, trainer)
        doubts = []
        if self.features:
            doubts = list(new_categories(self.settings.name, self.features, samples.by_name, self.study.data.as_is))
        features = self._features(rows)
        learner = EstimatorLearner(cloning, features(rows), sample.response)
        fitted = cloning.fit_all(learner.features, sample.response, self._seed)
        predictor = ObjectPredictor(fitted, self.needs.columns, features)
        summary = replace(self.summary("estimator", source, predictor), takes_missing=tuple(gaps))
        model = Model(summary, predictor, learner, doubts)
        earlier = {
            horizon: replace(model, predictor=replace(predictor, predicting=fitted.at(horizon)))
            for horizon in sample.response.earlier()
        }
        return replace(model, earlier_horizons=earlier)

    def summary(self, method: str, source: str, predictor: Predictor) -> ModelSummary:
        return replace(super().summary(method, source, predictor), estimator=described(self.estimator))

    def versions(self) -> Mapping[str, str]:
        return libraries_of(self.estimator)

    def _cloning(self, outcome: Modelled) -> Cloning:
        stated = self.study.outcome
        target = PredictionTarget(outcome.link, self.horizon, competing=bool(stated.competing))
        return Cloning(self.settings.name, self.estimator, target)

    def _features(self, training: Rows) -> Callable[[Rows], pd.DataFrame]:
        if self.features:
            return self.features.of
        design = self._design(training)
        return partial(_model_columns, design, training.frame[list(design.columns)].bfill().iloc[0].to_dict())


def _model_columns(design: Design, stand_ins: Mapping[str, object], rows: Rows) -> pd.DataFrame:
    """The formula's model columns, missing wherever a value that they are made from is."""
    frame = rows.frame[list(design.columns)]
    empty = {name: stand_ins[name] for name in frame if frame[name].isna().all()}
    matrix = model_matrix(design, None, frame.ffill().bfill().assign(**empty), rows.where, rows.codes)
    for term in design.terms:
        sources = list({name for variable, _ in term.coding for name in variable.node.columns})
        matrix[0][np.ix_(term.columns, frame[sources].isna().any(axis=1))] = np.nan
    return plainly_named(matrix)
