"""The model in an earlier study's results.json, made to predict again. The file is not trusted."""

import json
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from reportgen.data.sample import CLOGLOG_LINK, IDENTITY_LINK, LOGIT_LINK, Link
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.formula.design import Design
from reportgen.models import imputation
from reportgen.models.base import Predictor, Rule
from reportgen.models.families import LinearRule
from reportgen.models.fixed import Column, Equation, Recalibrated
from reportgen.models.formula_model import FormulaPredictor
from reportgen.models.tree import LEAF, TreeRule
from reportgen.results.tables import FORMAT
from reportgen.study.schema import Probability

_LINKS = {link.name: link for link in (IDENTITY_LINK, LOGIT_LINK, CLOGLOG_LINK)}


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Imputer(_Part):
    fields: list[imputation.Field]
    means: list[float]
    coefficients: list[list[float]]

    def build(self, design: Design) -> imputation.Imputer:
        size = sum(field.width for field in self.fields)
        if {each.column for each in self.fields if each.levels or each.values} != set(design.columns):
            raise ValueError("the imputer is for other columns")
        means, coefficients = np.reshape(self.means, (1, size)), np.reshape(self.coefficients, (1, size, size + 1))
        return imputation.Imputer(tuple(self.fields), means, coefficients)


class _OnFormula(_Part):
    design: dict[str, Any]
    imputer: _Imputer | None = None

    def rule(self, link: Link, names: tuple[str, ...]) -> Rule:
        raise NotImplementedError

    def build(self, link: Link) -> Predictor:
        design = Design.from_dict(self.design)
        return FormulaPredictor(
            design, self.rule(link, design.names), self.imputer.build(design) if self.imputer else None
        )


class _Cause(_Part):
    coefficients: dict[str, float]
    levels: list[float | None] = Field(min_length=1, max_length=1000)  # None: no hazard yet


class _Regression(_OnFormula):
    kind: Literal["regression"]
    causes: list[_Cause] = Field(min_length=1, max_length=100)

    def rule(self, link: Link, names: tuple[str, ...]) -> Rule:
        coefficients = [np.array([[cause.coefficients[name] for name in names]]) for cause in self.causes]
        levels = np.array([[cause.levels] for cause in self.causes], float)
        if len(self.causes) == 1 and levels.size > 1:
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
        columns = np.array([LEAF if node.column is None else names.index(node.column) for node in self.nodes])
        parts = (np.array([getattr(node, part) for node in self.nodes]) for part in ("threshold", "children", "value"))
        return TreeRule(link, columns, *parts)


class _Column(_Part):
    kind: Literal["column"]
    column: str
    scale: Literal["probability", "percent", "logit"] | None

    def build(self, link: Link) -> Predictor:
        return Column(link, self.column, self.scale)


class _Equation(_Part):
    kind: Literal["equation"]
    equation: str
    baseline_survival: Probability | None

    def build(self, link: Link) -> Predictor:
        return Equation(link, self.equation, self.baseline_survival)


class _Recalibrated(_Part):
    kind: Literal["recalibrated"]
    intercept: float
    slope: float
    base: "_Predictor"

    def build(self, link: Link) -> Predictor:
        return Recalibrated(link, self.base.build(link), self.intercept, self.slope)


_Predictor = Annotated[_Regression | _Tree | _Column | _Equation | _Recalibrated, Field(discriminator="kind")]


class _Model(_Part):
    name: str
    predictor: _Predictor | None


class StoredOutcome(_Part):
    type: str
    link: Literal["identity", "logit", "cloglog"]
    horizon: float | None = None
    event: str | None = None


class _Results(_Part):
    format: int = Field(le=FORMAT)
    outcome: StoredOutcome
    models: list[_Model] = Field(min_length=1)


def read_stored(content: bytes, where: str, name: str | None) -> tuple[Predictor, StoredOutcome]:
    try:
        results = _Results.model_validate(json.loads(content))
        models = {model.name: model.predictor for model in results.models}
        name = name or next(iter(models))
        if name not in models:
            raise InputError(
                f'{where} holds no model "{name}"{nearest(name, models)}: '
                f"name one of {listing(models, 10)} in {setting('results_model')}."
            )
        if (stored := models[name]) is None:
            raise InputError(
                f'Model "{name}" of {where} was a Python object, which is not stored: pass the object itself.'
            )
        return stored.build(_LINKS[results.outcome.link]), results.outcome
    except InputError:
        raise
    except (ValidationError, ValueError, KeyError, RecursionError):
        raise InputError(
            f"{where} is not a results.json that this release can read: name an unedited one in {setting('results')}."
        ) from None


def underlying(predictor: Predictor) -> Predictor:
    return underlying(predictor.base) if isinstance(predictor, Recalibrated) else predictor
