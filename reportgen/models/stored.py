"""The model in an earlier study's results.json, made to predict again. The file is not trusted."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from reportgen import limits
from reportgen.data.needs import Needs
from reportgen.data.predictions import Link, Predictions
from reportgen.data.preparation import Preparation
from reportgen.data.sample import Sample
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.formula.design import Design
from reportgen.formula.stored import StoredCodes
from reportgen.formula.tree import excerpt
from reportgen.kernels.pruning import LEAF
from reportgen.models.base import Predictor, Rule
from reportgen.models.equation import SettledEquation
from reportgen.models.families import LinearRule, known_links
from reportgen.models.fixed import ColumnPredictor, Recalibrated
from reportgen.models.formula_model import FormulaPredictor
from reportgen.models.imputation import CodedColumn, Imputer
from reportgen.models.risk_form import RiskForm
from reportgen.models.tree import TreeRule
from reportgen.results.models import ModelSummary
from reportgen.results.tables import FORMAT
from reportgen.study.basics import Probability

PREPARATION = "preparation"  # its key in a stored predictor


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Imputer(_Part):
    fields: list[CodedColumn]
    means: list[float]
    coefficients: list[list[float]]

    def build(self, design: Design) -> Imputer:
        size = sum(field.width for field in self.fields)
        if {each.column for each in self.fields if each.levels or each.values} != set(design.columns):
            raise ValueError("the imputer is for other columns")
        means = np.reshape(self.means, (1, size))
        coefficients = np.reshape(self.coefficients, (1, size, size + 1))
        return Imputer(tuple(self.fields), means, coefficients)


class _OnFormula(_Part):
    design: dict[str, JsonValue]
    imputer: _Imputer | None = None

    def rule(self, link: Link, names: tuple[str, ...]) -> Rule:
        raise NotImplementedError

    def build(self, link: Link) -> Predictor:
        design = Design.from_dict(self.design)
        imputer = self.imputer.build(design) if self.imputer else None
        rule = self.rule(link, design.names)
        baselines = rule.levels[0].shape[1] if isinstance(rule, LinearRule) and rule.is_stratified else 0
        if baselines != (len(design.stratum_levels) if design.strata else 0):
            raise ValueError("each stratum has its own levels")
        return FormulaPredictor(design, rule, imputer)


_Levels = Annotated[list[float | None], Field(min_length=1, max_length=1000)]  # None: no hazard yet


class _Cause(_Part):
    coefficients: dict[str, float]
    levels: _Levels | Annotated[list[_Levels], Field(min_length=1, max_length=limits.BASELINES)]  # or of each stratum


class _Regression(_OnFormula):
    kind: Literal["regression"]
    causes: list[_Cause] = Field(min_length=1, max_length=100)

    def rule(self, link: Link, names: tuple[str, ...]) -> Rule:
        coefficients = [np.array([[cause.coefficients[name] for name in names]]) for cause in self.causes]
        levels = np.array([[cause.levels] for cause in self.causes], float)
        if len(self.causes) == 1 and levels.shape[-1] > 1:
            raise ValueError("one cause has one level")
        return LinearRule(link, coefficients, list(np.nan_to_num(levels, nan=-np.inf)))


class _Node(_Part):
    value: float = 0
    column: str | None = None
    threshold: float = 0
    children: tuple[int, int] = (0, 0)


class _Tree(_OnFormula):
    kind: Literal["tree"]
    nodes: list[_Node] = Field(min_length=1, max_length=2**10)

    def rule(self, link: Link, names: tuple[str, ...]) -> Rule:
        for place, node in enumerate(self.nodes):
            if node.column is not None and not all(place < child < len(self.nodes) for child in node.children):
                raise ValueError("a node must come before its children")
        return TreeRule(
            link,
            column=np.array([LEAF if node.column is None else names.index(node.column) for node in self.nodes]),
            threshold=np.array([node.threshold for node in self.nodes]),
            children=np.array([node.children for node in self.nodes]),
            value=np.array([node.value for node in self.nodes]),
        )


class _StoredColumn(_Part):
    kind: Literal["column"]
    column: str
    scale: Literal["probability", "percent", "logit", "survival", "log-hazard"] | None
    baseline_survival: Annotated[float, Field(gt=0, lt=1)] | None = None

    def build(self, link: Link) -> Predictor:
        return ColumnPredictor(link, self.column, self.scale, baseline_survival=self.baseline_survival)


class _Equation(_Part):
    kind: Literal["equation"]
    equation: str
    baseline_survival: Probability | None
    risk: RiskForm | None = None
    codes: dict[str, StoredCodes] = {}
    case_twins: dict[str, list[str]] = {}

    def build(self, link: Link) -> Predictor:
        known = {column: [levels] for column, levels in self.case_twins.items()}
        return SettledEquation(link, self.equation, self.baseline_survival, self.risk, self.codes, known)


@dataclass(frozen=True)
class _TakenAsLinear:
    """An equation that was stored as a linear predictor. Release 0.1.0 stored a risk as one too."""

    equation: SettledEquation

    @property
    def columns(self) -> Sequence[str]:
        return self.equation.columns

    def predict(self, sample: Sample) -> Predictions:
        if self.equation.form_in(sample.frame, sample.codes, sample.where):
            raise InputError(
                f"The stored equation {excerpt(self.equation.text)} is a risk, but was taken for a linear predictor "
                f"when it was stored: give it again as {setting('equation')}."
            )
        return self.equation.predict(sample)

    def to_dict(self) -> dict[str, JsonValue]:
        return self.equation.to_dict()


class _Recalibrated(_Part):
    kind: Literal["recalibrated"]
    intercept: float
    slope: float
    base: "_Predictor"

    def build(self, link: Link) -> Predictor:
        return Recalibrated(link, self.base.build(link), self.intercept, self.slope)


_Predictor = Annotated[_Regression | _Tree | _StoredColumn | _Equation | _Recalibrated, Field(discriminator="kind")]


class _StoredModel(_Part):
    name: str
    horizon: float | None = None  # format 1 has only that of the outcome
    predictor: _Predictor | None


class StoredOutcome(_Part):
    type: str
    link: str
    horizon: float | None = None
    event: str | None = None
    events: list[str] = []  # each of them, where there are several


class _Results(_Part):
    format: int = Field(le=FORMAT)
    outcome: StoredOutcome
    models: list[_StoredModel] = Field(min_length=1)


@dataclass(frozen=True)
class StoredModel:
    by_horizon: Mapping[float | None, Predictor]  # the longest first; one, under None, for an outcome without time
    outcome: StoredOutcome
    preparation: Preparation
    # Of a Python object, which stays in memory: what it reads, and the columns in which it takes missing values.
    own_needs: Needs | None = None
    takes_missing: Sequence[str] = ()

    @property
    def predictor(self) -> Predictor:
        return next(iter(self.by_horizon.values()))

    @property
    def needs(self) -> Needs:
        if self.own_needs:
            return replace(self.own_needs, preparation=self.preparation)
        columns = dict.fromkeys(column for each in self.by_horizon.values() for column in each.columns)
        needs = Needs(columns=tuple(columns), preparation=self.preparation)
        base = underlying(self.predictor)
        if not isinstance(base, FormulaPredictor):
            return needs
        levels = base.design.levels
        return replace(needs, factors=list(levels), levels=levels, imputes=base.imputer is not None)


def read_stored_model(content: bytes, where: str, name: str | None, as_is: Collection[str] = ()) -> StoredModel:
    """The model of this name, or the first. `as_is` holds the columns whose values are not to be doubted."""
    try:
        written = json.loads(content)
        results = _Results.model_validate(written)
        models = {model.name: model.predictor for model in results.models}
        name = name or next(iter(models))
        if name not in models:
            raise no_such_model(where, name, models, "results_model")
        if models[name] is None:
            raise InputError(
                f'Model "{name}" of {where} was a Python object, a score or a yes-no test, which is not stored: give '
                "it again as that study did."
            )
        predictors = _by_horizon(results, name)
        first = next(model["predictor"] for model in written["models"] if model["name"] == name)
        preparation = Preparation.from_json((first or {}).get(PREPARATION, {}))
    except InputError:
        raise
    except (ValidationError, ValueError, KeyError, RecursionError):
        raise InputError(
            f"{where} is not a results.json that this release can read: name an unedited one in {setting('results')}."
        ) from None
    spared = {horizon: _sparing(each, as_is) for horizon, each in predictors.items()}
    return StoredModel(spared, results.outcome, preparation)


def no_such_model(where: str, name: str, held: Collection[str], key: str) -> InputError:
    """`key` is the setting that names the model."""
    return InputError(
        f'{where} holds no model "{name}"{nearest(name, held)}: name one of {listing(held, 10)} in {setting(key)}.'
    )


def _by_horizon(results: _Results, name: str) -> dict[float | None, Predictor]:
    own = {model.horizon or results.outcome.horizon: model.predictor for model in results.models if model.name == name}
    predictors: dict[float | None, Predictor] = {}
    for horizon in sorted(own, key=lambda each: -(each or 0)):
        stored = own[horizon]
        if stored is None or len(own) > limits.HORIZONS:
            raise ValueError("not one predictor for each of a few horizons")
        predictor = stored.build(known_links()[results.outcome.link])
        if isinstance(predictor, SettledEquation) and not predictor.form:
            predictor = _TakenAsLinear(predictor)
        predictors[horizon] = predictor
    return predictors


def carrying(summary: ModelSummary, preparation: Preparation) -> ModelSummary:
    """With the steps from a raw file to the model's columns."""
    if summary.predictor is None or not preparation:
        return summary
    return replace(summary, predictor={**summary.predictor, PREPARATION: preparation.to_json()})


def _sparing(predictor: Predictor, as_is: Collection[str]) -> Predictor:
    if isinstance(predictor, Recalibrated):
        return replace(predictor, base=_sparing(predictor.base, as_is))
    return replace(predictor, as_is=as_is) if isinstance(predictor, ColumnPredictor) else predictor


def underlying(predictor: Predictor) -> Predictor:
    return underlying(predictor.base) if isinstance(predictor, Recalibrated) else predictor
