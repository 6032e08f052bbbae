"""The kinds of variable that terms are made of: what each learns, and the model columns it gives.

`full` asks a factor for a column for every level, the reference included.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from reportgen.errors import InputError, listing
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.functions import given_knots
from reportgen.formula.splines import harrell_knots, spline_basis
from reportgen.formula.tree import Node, excerpt


def exact(number: float) -> str:
    return f"{number:z.12g}".replace("-", "−")


def knots_in_words(knots: Sequence[float]) -> str:
    """'about 0.75, 3 and 7.083': to four figures, or as many as tell them apart. The formulas hold them exactly."""
    for figures in range(4, 13):
        rounded = [round(knot) if abs(knot) >= 10**figures else float(f"{knot:.{figures}g}") for knot in knots]
        if len(set(rounded)) == len(set(knots)):
            break
    stated = list(map(exact, rounded))
    return ("" if stated == list(map(exact, knots)) else "about ") + listing(stated, most=len(stated), quote="")


def less(number: float) -> str:
    """'− 2', or '+ 2' for a negative number."""
    return ("+ " if number < 0 else "− ") + exact(abs(number))


@dataclass(frozen=True)
class Variable:
    """A number: a column, or arithmetic on columns."""

    node: Node

    @property
    def line(self) -> Node:
        """What it is a function of: itself, unless it is a curve."""
        return self.node

    def names(self, full: bool) -> list[str]:
        return [self.node.label]

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        return [evaluator.numbers(self.node, self.node)]

    def definitions(self) -> Iterator[str]:
        yield from ()


@dataclass(frozen=True)
class Condition(Variable):
    """True or false, coded as R codes a factor with those two levels."""

    def names(self, full: bool) -> list[str]:
        return [f"{self.node.label}[{level}]" for level in ("FALSE", "TRUE")] if full else [self.node.label]

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        holds = evaluator.numbers(self.node, self.node)
        return [1 - holds, holds] if full else [holds]


@dataclass(frozen=True)
class CurvedVariable(Variable):
    """Several columns that are functions of one number, and that between them hold its straight line."""

    begins_with_line: ClassVar[bool] = True  # whether the first column is that number itself

    @property
    def line(self) -> Node:
        return self.node.children[0].bare

    @property
    def straight(self) -> np.ndarray:
        """Coefficients of the columns that give a straight line."""
        return np.eye(len(self.names(False)))[0]


@dataclass(frozen=True)
class LinearSpline(CurvedVariable):
    """rms::lsp."""

    def names(self, full: bool) -> list[str]:
        return [self.node.label + "'" * primes for primes in range(len(given_knots(self.node)) + 1)]

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        x = evaluator.numbers(self.line, self.node)
        return [x, *(np.maximum(x - knot, 0) for knot in given_knots(self.node))]

    def definitions(self) -> Iterator[str]:
        x = _operand(self.node)
        linear, *bent = self.names(False)
        yield f"{linear} = {x}."
        for name, knot in zip(bent, given_knots(self.node), strict=True):
            yield f"{name} = max({x} {less(knot)}, 0)."


@dataclass(frozen=True)
class Spline(CurvedVariable):
    knots: tuple[float, ...]

    def names(self, full: bool) -> list[str]:
        return [self.node.label + "'" * primes for primes in range(len(self.knots) - 1)]

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        x = evaluator.numbers(self.node.children[0], self.node)
        return [x, *spline_basis(x, self.knots)]

    def definitions(self) -> Iterator[str]:
        x = _operand(self.node)
        linear, *curved = self.names(False)
        *inner, penultimate, last = self.knots
        yield (
            f"{linear} has knots at {knots_in_words(self.knots)}. "
            f"Its first column is {x}; in the others, (u)₊ is u where u is positive and 0 elsewhere."
        )
        for name, knot in zip(curved, inner, strict=True):
            weights = [exact((end - knot) / (last - penultimate)) for end in (last, penultimate)]
            cubes = [f"({x} {less(place)})₊³" for place in (knot, penultimate, last)]
            span = exact((last - inner[0]) * (last - inner[0]))
            yield f"{name} = [{cubes[0]} − {weights[0]} × {cubes[1]} + {weights[1]} × {cubes[2]}] / {span}."


@dataclass(frozen=True)
class Powers(CurvedVariable):
    """poly(x, degree, raw = TRUE), and rms::pol."""

    def names(self, full: bool) -> list[str]:
        return [f"{self.node.label}[{power}]" for power in range(1, degree_of(self.node) + 1)]

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        x = evaluator.numbers(self.node.children[0], self.node)
        return [x**power for power in range(1, degree_of(self.node) + 1)]

    def definitions(self) -> Iterator[str]:
        for power, name in enumerate(self.names(False), 1):
            yield f"{name} = {_operand(self.node)}^{power}."


@dataclass(frozen=True)
class Polynomial(Powers):
    """R's orthogonal polynomials, by the three-term recurrence that `definitions` spells out."""

    centres: tuple[float, ...]
    norms: tuple[float, ...]  # one more than the centres: the first is that of the constant

    begins_with_line = False

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        x = evaluator.numbers(self.node.children[0], self.node)
        columns = [np.array(0.0), np.array(1 / self.norms[0])]
        for step, centre in enumerate(self.centres):
            columns.append(((x - centre) * columns[-1] - self.norms[step] * columns[-2]) / self.norms[step + 1])
        return columns[2:]

    def definitions(self) -> Iterator[str]:
        names = [exact(1 / self.norms[0]), *self.names(False)]
        for step, centre in enumerate(self.centres):
            earlier = f" − {exact(self.norms[step])} × {names[step - 1]}" if step else ""
            product = f"({_operand(self.node)} {less(centre)}) × {names[step]}"
            yield f"{names[step + 1]} = [{product}{earlier}] / {exact(self.norms[step + 1])}."


def degree_of(poly: Node) -> int:
    return int(poly.children[1].literal or 0)


def is_raw(poly: Node) -> bool:
    return poly.calls("pol") or bool(poly.children[2].literal)


def operand_text(node: Node) -> str:
    return node.label if node.kind in ("column", "call", "group") else f"({node.label})"


def _operand(call: Node) -> str:
    return operand_text(call.children[0])


def learn_variable(node: Node, evaluator: Evaluator) -> Variable:
    if node.calls("rcs"):
        return _learn_spline(node, evaluator)
    if node.calls("lsp"):
        return _learn_linear_spline(node, evaluator)
    if node.calls("poly", "pol"):
        return _learn_polynomial(node, evaluator)
    values = evaluator.numbers(node, node)
    if node.is_logical and not ((values == 0).any() and (values == 1).any()):
        raise InputError(
            f"{excerpt(node.text)} is the same in every row of {evaluator.where}: change or remove the term."
        )
    return Condition(node) if node.is_logical else Variable(node)


def _learn_spline(node: Node, evaluator: Evaluator) -> Spline:
    x = evaluator.observed(node)
    knots = given_knots(node) or tuple(harrell_knots(x, int(node.children[1].literal or 0)).tolist())
    if len(knots) < 3 or len(np.unique(x)) < len(knots):
        raise too_few_values(node, x, evaluator, "place the knots yourself, as in rcs(x, c(0, 1, 9))")
    return Spline(node, knots)


def _learn_linear_spline(node: Node, evaluator: Evaluator) -> LinearSpline:
    x = evaluator.observed(node)
    if outside := [knot for knot in given_knots(node) if not x.min() < knot < x.max()]:
        raise InputError(
            f"{excerpt(node.text)} has a knot at {exact(outside[0])}, with values on only one side of it in "
            f"{evaluator.where}: give the places of the knots, not their number, and keep them inside the data."
        )
    return LinearSpline(node)


def _learn_polynomial(node: Node, evaluator: Evaluator) -> Variable:
    x = evaluator.observed(node)
    if len(np.unique(x)) <= degree_of(node):
        raise too_few_values(node, x, evaluator, "lower the degree")
    if is_raw(node):
        return Powers(node)
    centres = []
    norms = [float(np.sqrt(len(x)))]
    previous = np.zeros_like(x)
    current = np.full_like(x, 1 / norms[0])
    for _ in range(degree_of(node)):
        centres.append(float((x * current * current).sum()))
        following = (x - centres[-1]) * current - norms[-1] * previous
        norms.append(float(np.sqrt(np.square(following).sum())))
        previous = current
        current = following / norms[-1]
    if not all(0 < norm < np.inf for norm in norms):
        raise InputError(
            f"The values of {excerpt(node.text)} in {evaluator.where} are too extreme: change their units."
        )
    return Polynomial(node, tuple(centres), tuple(norms))


def too_few_values(node: Node, x: np.ndarray, evaluator: Evaluator, advice: str) -> InputError:
    return InputError(
        f"{excerpt(node.text)} needs more varied values than {listing(node.columns)} has in {evaluator.where} "
        f"({len(np.unique(x)):,} distinct in {len(x):,} rows): enter it as a plain term or a factor, or {advice}."
    )
