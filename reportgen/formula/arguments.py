"""The constants that calls are given: lists of values, ISO dates, and the bands of cut()."""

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
