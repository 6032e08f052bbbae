"""R's ns() and bs(). Each column is kept as one polynomial for each stretch between knots."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.errors import InputError
from reportgen.formula.arguments import SplineArguments, spline_arguments
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.tree import Node, excerpt
from reportgen.formula.variables import CurvedVariable, exact, knots_in_words, less, operand_text, too_few_values

Pieces = tuple[tuple[tuple[float, ...], ...], ...]
_ROUNDING = 1e-13  # the columns are of the order of 1


@dataclass(frozen=True)
class Piecewise(CurvedVariable):
    """Stretch 0 lies below the first knot, and stretch i begins at the i-th.

    `pieces[column][stretch][power]` is the coefficient of (x - origin)^power. The origin is the knot at which the
    stretch begins; for stretch 0 it is the first knot.
    """

    knots: tuple[float, ...]  # increasing, with the two boundary knots
    pieces: Pieces

    begins_with_line = False

    def names(self, full: bool) -> list[str]:
        return [f"{self.node.label}[{number}]" for number in range(1, len(self.pieces) + 1)]

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        return self._at(evaluator.numbers(self.line, self.node))

    @property
    def _origins(self) -> tuple[float, ...]:
        return (self.knots[0], *self.knots)

    def _at(self, x: np.ndarray) -> list[np.ndarray]:
        stretch = np.searchsorted(self.knots, x, side="right")
        distance = x - np.take(self._origins, stretch)
        columns = []
        for pieces in np.array(self.pieces):
            column = np.zeros(len(x))
            for coefficients in pieces.T[::-1]:
                column *= distance
                column += coefficients.take(stretch)
            columns.append(column)
        return columns

    @property
    def straight(self) -> np.ndarray:
        points = len(self.pieces[0][0]) + 1
        x = np.concatenate([np.linspace(low, high, points) for low, high in pairwise(self.knots)])
        return np.linalg.lstsq(np.transpose(self._at(x)), x - self.knots[0])[0]

    def definitions(self) -> Iterator[str]:
        x = operand_text(self.line)
        knots = list(map(exact, self.knots))
        yield (
            f"{self.node.label} has knots at {knots_in_words(self.knots)}, the outer two being its "
            "boundaries. Each column is a polynomial in u on each stretch:"
        )
        stretches = [f"{x} < {knots[0]}", *(f"{low} ≤ {x} < {high}" for low, high in pairwise(knots))]
        stretches.append(f"{x} ≥ {knots[-1]}")
        for place, (stretch, origin) in enumerate(zip(stretches, self._origins, strict=True)):
            columns = (f"[{number}] = {_polynomial(own[place])}" for number, own in enumerate(self.pieces, 1))
            yield f"For {stretch}, with u = {x} {less(origin)}: {'; '.join(columns)}."


def _polynomial(coefficients: Sequence[float]) -> str:
    powers = ["", " × u", *(f" × u^{power}" for power in range(2, len(coefficients)))]
    parts = [exact(value) + power for value, power in zip(coefficients, powers, strict=True) if value]
    return " + ".join(parts).replace("+ −", "− ") or "0"


def learn_piecewise(node: Node, evaluator: Evaluator) -> Piecewise:
    arguments = spline_arguments(node)
    x = evaluator.observed(node)
    low, high = arguments.boundaries or (float(x.min()), float(x.max()))
    inner = np.array(arguments.knots) if arguments.knots else _quantile_knots(x, arguments.count, low, high)
    inside = bool(((inner > low) & (inner < high)).all())
    if arguments.knots and not inside:
        raise InputError(
            f"The knots of {excerpt(node.text)} must lie between its boundaries, which are {exact(low)} and "
            f"{exact(high)} in {evaluator.where}: move them, or give Boundary.knots."
        )
    width = len(inner) + (1 if arguments.natural else arguments.degree)
    most_tied = np.unique(inner, return_counts=True)[1].max(initial=0)
    if not inside or len(inner) < arguments.count or most_tied > arguments.degree or len(np.unique(x)) <= width:
        raise too_few_values(node, x, evaluator, "lower df, or give the knots")
    knots = np.unique([low, *inner, high])
    pieces = _pieces(arguments, inner, knots)
    if not np.isfinite(pieces).all():
        raise InputError(
            f"The values of {excerpt(node.text)} in {evaluator.where} are too extreme: change their units."
        )
    return Piecewise(node, tuple(knots.tolist()), as_pieces(pieces.tolist()))


def as_pieces(nested: Sequence[Sequence[Sequence[float]]]) -> Pieces:
    return tuple(tuple(map(tuple, column)) for column in nested)


def _quantile_knots(x: np.ndarray, count: int, low: float, high: float) -> np.ndarray:
    """As R, a knot on a boundary moves an eighth of the way to the next knot."""
    x = x[(x >= low) & (x <= high)]
    if not len(x):
        return np.empty(0)
    knots = np.quantile(x, np.linspace(0, 1, count + 2)[1:-1])
    if (knots > low).any():
        knots[knots == low] += (knots[knots > low].min() - low) / 8
    if (knots < high).any():
        knots[knots == high] -= (high - knots[knots < high].max()) / 8
    return knots


def _pieces(arguments: SplineArguments, inner: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """[columns, stretches, powers], from the derivatives of the B-splines at each stretch's origin."""
    from scipy.interpolate import BSpline

    order = arguments.degree + 1
    span = knots[-1] - knots[0]
    padded = (np.concatenate([[knots[0]] * order, inner, [knots[-1]] * order]) - knots[0]) / span
    if not np.isfinite(padded).all():
        return padded
    splines = BSpline(padded, np.eye(len(inner) + order)[:, 1:], arguments.degree)  # the first is the intercept's
    origins = (np.array([knots[0], *knots]) - knots[0]) / span
    pieces = np.array([splines(origins, power) / math.factorial(power) for power in range(order)])
    if arguments.natural:
        # The combinations with no curvature at either boundary, which go on as straight lines.
        pieces = pieces @ np.linalg.qr(splines([0, 1], 2).T, mode="complete").Q[:, 2:]
        pieces[2:, [0, -1]] = 0
    lengths = np.diff(origins[1:])
    reach = np.array([lengths[0], *lengths, lengths[-1]])
    powers = np.arange(order)[:, None, None]
    pieces[np.abs(pieces) * reach[:, None] ** powers < _ROUNDING] = 0
    scale = span**powers
    return np.where(np.isfinite(scale), pieces / scale, np.nan).T
