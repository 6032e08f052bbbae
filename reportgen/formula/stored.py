"""What a formula learnt, and its form in results.json."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, ValidationError

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formula.factors import Factor
from reportgen.formula.functions import KNOTS, LEARNT, check_variable
from reportgen.formula.labels import Codes
from reportgen.formula.parser import parse
from reportgen.formula.tree import Node, columns_of, excerpt
from reportgen.formula.variables import Condition, Polynomial, Powers, Spline, Variable, degree_of


@dataclass(frozen=True, kw_only=True)
class Learnt:
    terms: tuple[tuple[Variable, ...], ...]
    columns: tuple[str, ...]
    text_columns: tuple[str, ...]
    compared_levels: dict[str, tuple[str, ...]]  # of the columns that are compared with text; none for identifiers
    codes: Codes  # of the columns that were labelled
    centres: dict[str, float]
    spreads: dict[str, float]

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return tuple({variable.node.text: variable for term in self.terms for variable in term}.values())


def _distinct(codes: dict[str, float]) -> dict[str, float]:
    if len(set(codes.values())) < len(codes):
        raise ValueError("two labels have one code")
    return codes


StoredCodes = Annotated[dict[str, float], Field(min_length=1), AfterValidator(_distinct)]
_Positive = Annotated[float, Field(gt=0)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class _Constants(_Strict):
    levels: list[str] = []
    knots: list[float] = []
    centres: list[float] = []
    norms: list[_Positive] = []


class _Saved(_Strict):
    names: list[str]
    terms: list[Annotated[list[str], Field(min_length=1)]] = Field(min_length=1, max_length=limits.MODEL_COLUMNS)
    variables: dict[str, _Constants]
    columns: list[str]
    text_columns: list[str]
    compared_levels: dict[str, list[str]]
    codes: dict[str, StoredCodes] = {}
    centres: dict[str, float]
    spreads: dict[str, _Positive]


def stored(learnt: Learnt, names: Sequence[str]) -> dict[str, JsonValue]:
    saved: dict[str, JsonValue] = {
        "names": list(names),
        "terms": [[variable.node.text for variable in term] for term in learnt.terms],
        "variables": {each.node.text: constants for each in learnt.variables if (constants := _constants(each))},
        "columns": list(learnt.columns),
        "text_columns": list(learnt.text_columns),
        "compared_levels": {column: list(levels) for column, levels in learnt.compared_levels.items()},
        "centres": dict(learnt.centres),
        "spreads": dict(learnt.spreads),
    }
    if learnt.codes:
        saved["codes"] = {column: dict(codes) for column, codes in learnt.codes.items()}
    return saved


def _constants(variable: Variable) -> dict[str, JsonValue]:
    return {each.name: list(getattr(variable, each.name)) for each in fields(variable) if each.name != "node"}


def restored(untrusted: object) -> tuple[Learnt, tuple[str, ...]]:
    """What was learnt, and the names that its model columns had."""
    saved = _validated(untrusted)
    texts = dict.fromkeys(text for term in saved.terms for text in term)
    # A dot can stand for columns whose names are together longer than any formula.
    if sum(map(len, texts)) > 5 * limits.FORMULA_CHARACTERS or any(len(set(term)) < len(term) for term in saved.terms):
        raise _damaged("terms")
    variables = {text: _variable(text, saved) for text in texts}
    if sorted(saved.columns) != sorted(columns_of(variable.node for variable in variables.values())):
        raise _damaged("columns")
    learnt = Learnt(
        terms=tuple(tuple(variables[text] for text in term) for term in saved.terms),
        columns=tuple(saved.columns),
        text_columns=tuple(saved.text_columns),
        compared_levels={column: tuple(levels) for column, levels in saved.compared_levels.items()},
        codes=saved.codes,
        centres=saved.centres,
        spreads=saved.spreads,
    )
    return learnt, tuple(saved.names)


def _validated(untrusted: object) -> _Saved:
    try:
        return _Saved.model_validate(untrusted)
    except ValidationError as error:
        raise _damaged(".".join(map(str, error.errors()[0]["loc"])) or "design") from None


def _variable(text: str, saved: _Saved) -> Variable:
    node = parse(text, "saved term")
    check_variable(node)
    constants = saved.variables.get(text, _Constants())
    variable = _rebuilt(node, constants, is_text=node.kind == "column" and node.name in saved.text_columns)
    calls = [part for part in node.walk() if part.calls(*LEARNT)]
    centred = all(call.text in saved.centres and (call.name == "mean" or call.text in saved.spreads) for call in calls)
    if not variable or not centred or _constants(variable) != constants.model_dump(exclude_defaults=True):
        raise _damaged(text)
    return variable


def _rebuilt(node: Node, constants: _Constants, is_text: bool) -> Variable | None:
    """Nothing where the constants do not suit the variable."""
    if is_text or node.calls("factor"):
        levels = constants.levels
        return Factor(node, tuple(levels)) if len(set(levels)) == len(levels) > 1 else None
    if node.calls("rcs"):
        knots = constants.knots
        increasing = all(low < high for low, high in pairwise(knots))
        return Spline(node, tuple(knots)) if increasing and KNOTS[0] <= len(knots) <= 2 * KNOTS[-1] else None
    if node.calls("poly") and node.children[2].literal:
        return Powers(node)
    if node.calls("poly"):
        complete = len(constants.centres) == len(constants.norms) - 1 == degree_of(node)
        return Polynomial(node, tuple(constants.centres), tuple(constants.norms)) if complete else None
    return Condition(node) if node.is_logical else Variable(node)


def _damaged(place: str) -> InputError:
    return InputError(f"The saved model is damaged at {excerpt(place)}: use a results file that has not been edited.")
