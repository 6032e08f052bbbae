"""A formula, to be fitted to the development data by one of our own methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from reportgen.cached import cached
from reportgen.data.needs import Needs
from reportgen.data.sample import Sample
from reportgen.data.samples import Samples
from reportgen.errors import InputError, listing, setting
from reportgen.formula.design import Design
from reportgen.formula.learning import learn_design
from reportgen.formula.syntax import Formula, parse_formula
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Seed
from reportgen.kernels.penalised import LASSO, RIDGE
from reportgen.models.base import Model, Trained, Trainer
from reportgen.models.formula_model import FormulaLearner, FormulaPredictor, invented_subject
from reportgen.models.objects.values import Rows
from reportgen.models.pooled_fit import pooled_training
from reportgen.models.regression import Regression
from reportgen.models.sources.base import Modelled, StudyModel
from reportgen.models.tree import Tree
from reportgen.results.models import Coefficient
from reportgen.study.validation_methods import DEVELOPMENT

_PENALTIES = {"ridge": RIDGE, "lasso": LASSO}
_LIBRARIES = {"logistic": ("statsmodels",), "linear": ("statsmodels",), "tree": ("scikit-learn",)}


@dataclass(frozen=True)
class FormulaSource(StudyModel):
    formula: Formula
    expanded_competing: Formula | None = field(default=None, kw_only=True)  # once its `.` stands for columns

    @cached
    def competing_formula(self) -> Formula | None:
        text = self.settings.competing_predictors
        return self.expanded_competing or (parse_formula(text) if text else None)

    @property
    def _formulas(self) -> list[Formula]:
        return [self.formula, *filter(None, [self.competing_formula])]

    @property
    def needs(self) -> Needs:
        formulas = self._formulas
        columns = tuple(dict.fromkeys(column for each in formulas for column in each.columns))
        removed = [set(each.removed) for each in formulas if each.has_dot]
        return Needs(
            columns=columns,
            factors=tuple(dict.fromkeys(column for each in formulas for column in each.factor_columns)),
            fitted=True,
            imputes=self.study.data.missing != "complete-case",
            everything=bool(removed),
            removed=sorted(set.intersection(*removed).difference(columns)) if removed else (),
        )

    def with_development(self, rows: Rows) -> Self:
        """The `.` of the formula stands for the columns that have no other part to play."""
        if not any(each.has_dot for each in self._formulas):
            return self
        study, data = self.study, self.study.data
        taken = {*study.outcome.columns, data.id, data.id_within, data.cluster, *study.validation.columns}
        taken |= {data.period, data.grade}
        taken |= {column for model in study.model for column in model.prediction_columns}
        free = [name for name in rows.frame if name not in taken]
        competing = self.competing_formula and self.competing_formula.expand_dot(free)
        return replace(self, formula=self.formula.expand_dot(free), expanded_competing=competing)

    def check(self, outcome: Modelled, event: str | None, other_values: set[str]) -> None:
        method = self.settings.method
        methods = [*outcome.families, *_PENALTIES, "tree"]
        if method and method not in methods:
            raise InputError(
                f'Model "{self.settings.name}" is for a {outcome.name} outcome, which {setting("method", method)} '
                f"cannot fit: choose from {listing(methods)}, or check {setting('type')}."
            )
        offsets = [offset for each in self._formulas for offset in each.offsets]
        if offsets and (method == "tree" or self.settings.estimator or self.study.outcome.competing):
            raise InputError(
                f'Model "{self.settings.name}" has "{offsets[0].label}", which a tree, an estimator and '
                "the hazards of competing events cannot honour: enter it as a predictor, without offset()."
            )
        if self.settings.points and self.study.outcome.competing:
            raise InputError(
                f'With competing events the risk of model "{self.settings.name}" depends on one sum for each event, '
                f"so no single total of points gives it: leave out {setting('points')}."
            )

    def build(self, outcome: Modelled, samples: Samples) -> Model:
        sample = self._development(samples)
        design = self._design(Rows.of(sample))
        method = self.settings.method or outcome.default_method
        cause_designs = None
        if self.competing_formula:
            cause_designs = design, self._design(Rows.of(sample), self.competing_formula)
            design = self._joined(*cause_designs)
        trainer = partial(self._trainer, method, outcome, sample, design, cause_designs, samples.coding.competing)
        return self._trained(method, str(self.settings.predictors), design, sample, trainer)

    @property
    def _seed(self) -> Seed:
        return self.study.validation.seed, Purpose.FINAL_FIT

    def _development(self, samples: Samples) -> Sample:
        sample = samples.by_name[DEVELOPMENT]
        if np.ptp(sample.response.target(np.ones(len(sample)))) == 0:
            raise InputError(
                f"The outcome is the same in all {len(sample):,} usable rows of {sample.where}, so no model can be "
                f"fitted: check the outcome column and {setting('horizon' if self.study.outcome.time else 'event')}."
            )
        return sample

    def _design(self, rows: Rows, formula: Formula | None = None) -> Design:
        reference = {column: level for column, level in self.study.data.reference.items() if column in rows.frame}
        return learn_design(formula or self.formula, rows.frame, reference, rows.where, rows.codes)

    def _joined(self, own: Design, competing: Design) -> Design:
        joined = own.joined(competing)
        if lost := [name for name in competing.names if name not in joined.names]:
            raise InputError(
                f'The two formulas of model "{self.settings.name}" code the term "{lost[0]}" differently: write each '
                f"interaction in {setting('competing_predictors')} with its main effects, and in the same order."
            )
        return joined

    def _trainer(
        self,
        method: str,
        outcome: Modelled,
        sample: Sample,
        design: Design,
        cause_designs: tuple[Design, Design] | None,
        causes: Sequence[str],
        matrix: Array,
    ) -> Trainer:
        if method == "tree":
            return Tree(outcome.link, sample, design, matrix)
        family = outcome.families.get(method, outcome.families[outcome.default_method])
        selects = bool(self.settings.select)
        if self.settings.pool_competing:
            sample = replace(sample, response=family.with_one_competing_cause(sample.response))
            causes = [" or ".join(causes)]
        penalty = _PENALTIES.get(method)
        return Regression(self.settings.name, family, sample, design, matrix, causes, penalty, selects, cause_designs)

    def _trained(
        self, method: str, source: str, design: Design, sample: Sample, trainer: Callable[[Array], Trainer]
    ) -> Model:
        if sample.has_imputed(design.columns):
            learner, trained = pooled_training(design, sample, trainer, self._seed)
        else:
            learner = FormulaLearner.of(design, sample, self.study.data.missing == "impute", trainer)
            trained = learner.trainer.train(self._seed)
        earlier = {
            horizon: self._model(method, source, sample, learner, replace(trained, rule=own.rule, earlier=own.earlier))
            for horizon, own in trained.earlier_horizons.items()
        }
        return replace(self._model(method, source, sample, learner, trained), earlier_horizons=earlier)

    def _model(self, method: str, source: str, sample: Sample, learner: FormulaLearner, trained: Trained) -> Model:
        design = learner.design
        predictor = FormulaPredictor(design, trained.rule, learner.imputer, trained.earlier)
        facts: dict[str, Any] = {"parameters": len(design.names), **trained.facts}
        summary = replace(
            self.summary(method, source, predictor),
            has_equation=any(isinstance(row, Coefficient) for row in trained.rows),
            libraries=_LIBRARIES.get(method, tuple(self.versions())),
            competing_source=self.settings.competing_predictors,
            select=self.settings.select,
            references={column: levels[0] for column, levels in design.levels.items()},
            definitions=design.definitions,
            **facts,
            **invented_subject(predictor, sample.frame),
        )
        return Model(
            summary,
            predictor,
            learner,
            rows=trained.rows,
            inference=trained.inference,
            likelihood_ratio=trained.likelihood_ratio,
            imputed=learner.imputes,
            pooled=trained.pooled,
        )
