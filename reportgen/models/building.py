"""Turn a study's `[[model]]` tables into models: first what each needs of the data, then the model itself."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.data.outcome import Coding, canonical
from reportgen.data.sample import Sample
from reportgen.data.samples import Samples
from reportgen.data.tables import Needs
from reportgen.errors import InputError, listing, setting
from reportgen.formula.design import learn_design
from reportgen.formula.syntax import Formula, parse_equation, parse_formula
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose
from reportgen.kernels.penalised import LASSO, RIDGE
from reportgen.models import estimator
from reportgen.models.base import Model, Predictor, Trainer
from reportgen.models.families import LinearRule
from reportgen.models.fixed import Column, Equation
from reportgen.models.formula_model import FormulaLearner, FormulaPredictor, invented_subject, model_matrix
from reportgen.models.regression import Regression
from reportgen.models.stored import StoredOutcome, read_stored, underlying
from reportgen.models.tree import Tree
from reportgen.outcomes import OutcomeType
from reportgen.results.models import ModelSummary
from reportgen.results.provenance import Input
from reportgen.study import schema as spec
from reportgen.study.inputs import Inputs, read_bytes

_PENALTIES = {"ridge": RIDGE, "lasso": LASSO}
_LIBRARIES = {
    "logistic": ("statsmodels",),
    "linear": ("statsmodels",),
    "tree": ("scikit-learn",),
    "estimator": ("scikit-learn",),
}


@dataclass(frozen=True)
class Candidate:
    """A model before the data are known."""

    study: spec.Study
    model: spec.Model
    needs: Needs
    formula: Formula | None = None
    estimator: Any = None
    stored: tuple[Predictor, StoredOutcome, Input] | None = None

    @classmethod
    def of(cls, study: spec.Study, model: spec.Model, inputs: Inputs) -> "Candidate":
        impute, supplied = study.data.missing == "impute", inputs.estimators.get(model.name)
        if model.estimator and supplied is None:
            raise InputError(
                f'Model "{model.name}" is a Python object, which a study file cannot hold: pass it to reportgen.fit.'
            )
        if model.predictors:
            formula = parse_formula(model.predictors)
            needs = Needs(
                columns=formula.columns,
                factors=formula.factor_columns,
                fitted=True,
                imputes=impute,
                everything=formula.has_dot,
                removed=formula.removed,
            )
            return cls(study, model, needs, formula, supplied)
        if model.equation:
            expression = parse_equation(model.equation)
            return cls(study, model, Needs(columns=expression.columns, factors=expression.factor_columns))
        if model.results:
            return cls._of_stored(study, model, inputs)
        if model.prediction:
            return cls(study, model, Needs(columns=[model.prediction]))
        return cls(study, model, Needs(columns=estimator.columns_of(supplied)), estimator=supplied)

    @classmethod
    def _of_stored(cls, study: spec.Study, model: spec.Model, inputs: Inputs) -> "Candidate":
        path = inputs.folder / str(model.results)
        content = read_bytes(path, limits.RESULTS_BYTES)
        predictor, outcome = read_stored(content, path.name, model.results_model)
        needs, base = Needs(columns=predictor.columns), underlying(predictor)
        if isinstance(base, FormulaPredictor):
            imputes = base.imputer is not None  # its imputation is part of it
            needs = replace(needs, factors=list(base.design.levels), levels=base.design.levels, imputes=imputes)
        source = Input(role=f"model {model.name}", name=path.name, sha256=hashlib.sha256(content).hexdigest())
        return cls(study, model, needs, stored=(predictor, outcome, source))

    def expanded(self, columns: Sequence[str]) -> "Candidate":
        """With the `.` of its formula standing for those of the columns that have no other part to play."""
        if not (self.formula and self.formula.has_dot):
            return self
        study = self.study
        taken = {*study.outcome.columns, study.data.id, study.data.cluster, *study.validation.columns}
        taken |= {model.prediction for model in study.model}
        formula = self.formula.expand_dot([name for name in columns if name not in taken])
        return replace(
            self, formula=formula, needs=replace(self.needs, columns=formula.columns, everything=False, removed=())
        )

    def check(self, outcome: OutcomeType, coding: Coding) -> None:
        """Refuse settings that do not suit this type of outcome."""
        model, methods = self.model, [*outcome.families, *_PENALTIES, "tree"]
        subject = f'Model "{model.name}" is for a {outcome.name} outcome'
        if model.method and model.method not in methods:
            raise InputError(
                f"{subject}, which {setting('method', model.method)} cannot fit: choose from {listing(methods)}, or "
                f"check {setting('type')}."
            )
        if model.scale and not outcome.link.is_risk:
            raise InputError(f"{subject}, whose predictions are in its own units: leave out {setting('scale')}.")
        if self.stored:
            was, horizon = self.stored[1], self.study.outcome.horizon
            if (was.link, was.horizon) != (outcome.link.name, horizon):
                then = f"a {was.type} outcome" + (f" at the horizon {was.horizon:g}" if was.horizon else "")
                raise InputError(
                    f'Model "{model.name}" was stored for {then}: validate it on the same kind of outcome and horizon.'
                )
            if was.event is not None and canonical(was.event) in coding.other_values - {canonical(coding.event)}:
                raise InputError(
                    f'Model "{model.name}" was stored for the event "{was.event}", but here the event is '
                    f'"{coding.event}": correct {setting("event")}, or code the outcome as it was coded then.'
                )

    def build(self, outcome: OutcomeType, samples: Samples) -> Model:
        if self.formula and samples.development:
            return self.fit(outcome, samples.development, samples.coding.competing)
        model, link = self.model, outcome.link
        predictor: Predictor
        if model.prediction:
            method, source, predictor = "prediction", model.prediction, Column(link, model.prediction, model.scale)
        elif model.equation:
            method, source, predictor = (
                "equation",
                model.equation,
                Equation(
                    link, model.equation, model.baseline_survival, [each.frame for each in samples.by_name.values()]
                ),
            )
        elif self.stored:
            method, source, predictor = "stored", self.stored[2].name, self.stored[0]
        else:
            method, source = "fitted_estimator", str(model.estimator)
            predictor = estimator.FittedObject(
                self.estimator, link, self.needs.columns, canonical(samples.coding.event)
            )
        return Model(self._summary(method, source, predictor, baseline_survival=model.baseline_survival), predictor)

    def _summary(self, method: str, source: str, predictor: Predictor, **facts: Any) -> ModelSummary:
        fixed, columns = not self.needs.fitted, tuple(predictor.columns)
        return ModelSummary(
            name=self.model.name,
            method=method,
            source=source,
            fixed=fixed,
            flexible=self.model.flexible,
            columns=columns,
            has_equation=method not in ("prediction", "stored", "tree", "estimator", "fitted_estimator"),
            libraries=_LIBRARIES.get(method, ()),
            estimator=self.model.estimator,
            predictor=predictor.to_dict(),
            **facts,
        )

    def renamed(self, name: str, imputes: bool) -> "Candidate":
        return replace(
            self, model=self.model.model_copy(update={"name": name}), needs=replace(self.needs, imputes=imputes)
        )

    def refit(
        self, model: Model, outcome: OutcomeType, sample: Sample, causes: Sequence[str], name: str
    ) -> Model | None:
        """The same columns, knots and imputed values, with coefficients from another sample; only for a regression."""
        base = underlying(model.predictor)
        if not (isinstance(base, FormulaPredictor) and isinstance(base.rule, LinearRule)):
            return None
        matrix = model_matrix(base.design, base.imputer, sample.frame, sample.where)
        trained = Regression(name, outcome.family, sample, base.design, matrix, causes).train((0,))
        predictor = replace(base, rule=trained.rule)
        summary = replace(
            model.summary,
            name=name,
            role="update",
            parent=model.name,
            select=None,
            predictor=predictor.to_dict(),
            **trained.facts,
            **invented_subject(predictor, sample.frame),
        )
        return Model(summary, predictor, None, trained.rows, trained.inference)

    def fit(self, outcome: OutcomeType, sample: Sample, causes: Sequence[str]) -> Model:
        assert self.formula
        _check_varies(sample, self.study.outcome)
        model, seed = self.model, (self.study.validation.seed, Purpose.FINAL_FIT)
        source = f"{model.estimator} on {model.predictors}" if model.estimator else str(model.predictors)
        if self.estimator is not None and estimator.codes_its_own_columns(self.estimator):
            raw = estimator.RawLearner(self.estimator, outcome.link, sample, self._plain_columns())
            fitted = raw.train(seed)
            return Model(self._summary("estimator", source, fitted), fitted, raw)
        reference = {column: level for column, level in self.study.data.reference.items() if column in sample.frame}
        design = learn_design(self.formula, sample.frame, reference, sample.where)
        method = "estimator" if model.estimator else model.method or outcome.default_method
        learner = FormulaLearner.of(
            design, sample, self.needs.imputes, partial(self._trainer, method, outcome, sample, design, causes)
        )
        trained = learner.trainer.train(seed)
        predictor = FormulaPredictor(design, trained.rule, learner.imputer, trained.earlier)
        facts = {
            "parameters": len(design.names),
            "select": model.select,
            "references": {column: levels[0] for column, levels in design.levels.items()},
            "definitions": design.definitions,
            **trained.facts,
            **invented_subject(predictor, sample.frame),
        }
        return Model(
            self._summary(method, source, predictor, **facts),
            predictor,
            learner,
            trained.rows,
            trained.inference,
            trained.likelihood_ratio,
            learner.imputes,
        )

    def _trainer(
        self, method: str, outcome: OutcomeType, sample: Sample, design: Any, causes: Sequence[str], matrix: Array
    ) -> Trainer:
        if method == "estimator":
            return estimator.EstimatorTrainer(self.estimator, outcome.link, sample, matrix)
        if method == "tree":
            return Tree(outcome.link, sample, design, matrix)
        family = outcome.families.get(method, outcome.family)
        return Regression(
            self.model.name, family, sample, design, matrix, causes, _PENALTIES.get(method), bool(self.model.select)
        )

    def _plain_columns(self) -> Sequence[str]:
        assert self.formula
        if any(len(term) > 1 or term[0].kind != "column" for term in self.formula.terms):
            raise InputError(
                f'The pipeline of model "{self.model.name}" codes its own columns, so it gets them as they are: '
                "list plain columns in the formula, and transform them in the pipeline."
            )
        return self.formula.columns


def candidates_of(study: spec.Study, inputs: Inputs) -> list[Candidate]:
    candidates = [Candidate.of(study, model, inputs) for model in study.model]
    if study.data.missing == "impute" and not any(each.needs.imputes for each in candidates):
        raise InputError(
            "Imputation is learnt with a model, and no model here was built with it: leave out "
            f"{setting('missing', 'impute')}."
        )
    return candidates


def _check_varies(sample: Sample, outcome: spec.Outcome) -> None:
    if np.ptp(sample.response.target(np.ones(len(sample)))) == 0:
        raise InputError(
            f"The outcome is the same in all {len(sample):,} usable rows of {sample.where}, so no model can be "
            f"fitted: check the outcome column and {setting('horizon' if outcome.time else 'event')}."
        )
