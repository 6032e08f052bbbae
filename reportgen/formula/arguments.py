"""The constants that calls are given: lists of values, ISO dates, the bands of cut() and the knots of ns()."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from reportgen.errors import InputError
from reportgen.formula.tree import Node, excerpt

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")
_MOST_DIGITS = 12
MOST_KNOTS = 20
_SPLINE_DEGREES = range(1, 6)


def listed_numbers(node: Node) -> tuple[float, ...] | None:
    """The numbers of `c(1, 5)`, `1:3` or `5`, in order of size. None if any is something else."""
    values = [each.literal for each in node.listed]
    numbers = sorted(value for value in values if value is not None and not math.isnan(value))
    return tuple(numbers) if len(numbers) == len(values) else None


def iso_date(node: Node) -> datetime | None:
    """The date of a text such as '2019-01-31' or '2019-01-31 14:30'."""
    if node.bare.kind == "text" and _ISO_DATE.fullmatch(node.bare.name):
        with suppress(ValueError):
            return datetime.fromisoformat(node.bare.name)
    return None


def listed_knots(node: Node) -> tuple[float, ...]:
    """In order of size. Nothing unless all are finite and different, and not too many."""
    knots = listed_numbers(node) or ()
    return knots if len(set(knots)) == len(knots) <= MOST_KNOTS and all(map(math.isfinite, knots)) else ()


@dataclass(frozen=True)
class SplineArguments:
    """Of ns() or bs()."""

    natural: bool
    degree: int
    count: int  # of the inner knots
    knots: tuple[float, ...]  # the inner ones, if they are given
    boundaries: tuple[float, ...]  # if they are given


def spline_arguments(call: Node) -> SplineArguments:
    natural = call.name == "ns"
    _, df, placed, *_, intercept, outer = call.children
    degree = 3 if natural else call.children[3].literal or 0
    if degree not in _SPLINE_DEGREES or intercept.literal != 0:
        raise InputError(
            f"{excerpt(call.text)} cannot be read: leave out intercept, which the model has already, and keep any "
            f"degree from 1 to {_SPLINE_DEGREES[-1]}."
        )
    knots = listed_knots(placed)
    boundaries = listed_knots(outer)
    if not (knots or placed.is_absent) or not (len(boundaries) == 2 or outer.is_absent):
        raise InputError(
            f"{excerpt(call.text)} needs different numbers for its knots, at most {MOST_KNOTS}, and two for any "
            "boundaries, as in knots = c(50, 65), Boundary.knots = c(20, 90)."
        )
    least = 1 if natural else int(degree)
    if not df.is_absent and df.literal not in range(least, least + MOST_KNOTS + 1):
        raise InputError(f"{excerpt(call.text)} needs a whole df from {least} to {least + MOST_KNOTS}.")
    count = len(knots) or int(df.literal or least) - least
    return SplineArguments(natural, int(degree), count, knots, boundaries)


@dataclass(frozen=True)
class Bands:
    """The arguments of cut()."""

    breaks: tuple[float, ...]
    labels: tuple[str, ...]
    right: bool  # whether a band holds its upper break, or else its lower one
    closed: bool  # whether the outermost break that no band would hold is included


def bands_of(cut: Node) -> Bands:
    _, listed, named, closed, right, digits = cut.children
    breaks = listed_numbers(listed) or ()
    if len(breaks) < 2 or len(set(breaks)) < len(breaks):
        raise InputError(f"{excerpt(cut.text)} needs two or more different breaks, as in cut(x, c(0, 55, 70, Inf)).")
    if not {closed.literal, right.literal} <= {0, 1} or digits.literal not in range(1, _MOST_DIGITS + 1):
        raise InputError(
            f"{excerpt(cut.text)} needs TRUE or FALSE for right and include.lowest, "
            f"and 1 to {_MOST_DIGITS} for dig.lab."
        )
    if named.is_absent or named.is_truth:
        labels = _interval_labels(breaks, bool(right.literal), bool(closed.literal), int(digits.literal or 0))
    else:
        labels = _given_labels(named)
    if len(labels) != len(breaks) - 1 or (named.is_truth and named.literal):
        raise InputError(
            f"{excerpt(cut.text)} needs one label for each of its bands, which number {len(breaks) - 1}: "
            "list them, as in labels = c('low', 'high')."
        )
    return Bands(breaks, labels, bool(right.literal), bool(closed.literal))


def _given_labels(labels: Node) -> tuple[str, ...]:
    """Those that are a text or a number."""
    texts = (each.name if each.kind == "text" else each.text for each in labels.listed if each.is_constant)
    return tuple(text for text in texts if text.strip())


def _interval_labels(breaks: tuple[float, ...], right: bool, closed: bool, least_digits: int) -> tuple[str, ...]:
    """R's labels, such as (55,70], with as many digits as tell the breaks apart."""
    for digits in range(least_digits, 18):
        texts = [f"{value:z.{digits}g}".replace("inf", "Inf") for value in breaks]
        if len(set(texts)) == len(texts):
            break
    if breaks[0] == -math.inf and breaks[-1] == math.inf:
        texts[-1] = " Inf"  # R pads it to the width of -Inf
    labels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(texts)]
    if closed:
        outermost = 0 if right else -1
        labels[outermost] = f"[{labels[outermost][1:-1]}]"
    return tuple(labels)
