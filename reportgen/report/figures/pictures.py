"""All the figures of a document in one format, drawn side by side where that is possible."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import matplotlib.figure

from reportgen.processes import forks
from reportgen.report.document import Figure
from reportgen.report.figures import render

T = TypeVar("T")


class Saved(NamedTuple, Generic[T]):
    content: T
    width: float  # millimetres, as printed


_svgs: WeakKeyDictionary[Figure, Saved[bytes]] = WeakKeyDictionary()


def saved(figures: Sequence[Figure], save: Callable[[matplotlib.figure.Figure], T]) -> dict[str, Saved[T]]:
    """By their keys."""
    made = forks.results_of([partial(_saved, each, save) for each in figures])
    return dict(zip((each.key for each in figures), made, strict=True))


def svgs(figures: Sequence[Figure]) -> dict[str, Saved[bytes]]:
    """HTML and PDF share one rendering."""
    new = [each for each in figures if each not in _svgs]
    _svgs.update(zip(new, saved(new, render.svg).values(), strict=True))
    return {each.key: _svgs[each] for each in figures}


def _saved(figure: Figure, save: Callable[[matplotlib.figure.Figure], T]) -> Saved[T]:
    return Saved(save(figure.drawn), render.printed_width(figure.drawn))
