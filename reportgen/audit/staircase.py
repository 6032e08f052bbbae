"""Which points of a ROC curve are worth comparing.

A run leaves out the points along a straight stretch. With weights for censoring, the last bit of a sum decides
whether a stretch is straight, so two honest runs can keep different points of one curve.
"""

from collections.abc import Sequence
from itertools import groupby

from reportgen.results.json import JsonObject

_ROUNDING = 1e-12

_Point = tuple[float, float]


def redundant_places(curves: Sequence[JsonObject]) -> set[int]:
    """Of the rows that repeat a point of a ROC curve, or lie on a level or upright line between their neighbours."""
    redundant: set[int] = set()
    for _, run in groupby(enumerate(curves), lambda each: [each[1].get(name) for name in ("model", "sample", "name")]):
        points = {place: (row["x"], row["y"]) for place, row in run if _is_roc_point(row)}
        redundant |= points.keys() - _corners(points)
    return redundant


def _is_roc_point(row: JsonObject) -> bool:
    is_bare = row.get("lower") is None and row.get("upper") is None
    return row.get("name") == "roc" and is_bare and all(isinstance(row.get(axis), float) for axis in "xy")


def _corners(points: dict[int, _Point]) -> list[int]:
    kept: list[int] = []
    for place, point in points.items():
        if kept and _lies_between(points[kept[-1]], point, points[kept[-1]]):
            continue
        if len(kept) > 1 and _lies_between(points[kept[-2]], points[kept[-1]], point):
            kept.pop()
        kept.append(place)
    return kept


def _lies_between(before: _Point, middle: _Point, after: _Point) -> bool:
    axes = list(zip(before, middle, after, strict=True))
    is_straight = any(abs(first - last) <= _ROUNDING for first, _, last in axes)
    return is_straight and all(first - _ROUNDING <= each <= last + _ROUNDING for first, each, last in axes)
