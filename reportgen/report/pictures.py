"""All the figures of a document as files, by their keys. They are drawn side by side where that is possible.

matplotlib loads only once one is asked for, so that reading a report back does without it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from reportgen.processes import forks
from reportgen.report.document import Figure

if TYPE_CHECKING:
    import matplotlib.figure

T = TypeVar("T")


class Saved(NamedTuple, Generic[T]):
    content: T
    width: float  # millimetres, as printed


_svgs: WeakKeyDictionary[Figure, Saved[bytes]] = WeakKeyDictionary()


def svgs(figures: Sequence[Figure]) -> dict[str, Saved[bytes]]:
    """HTML and PDF share one rendering."""
    from reportgen.report.figures import render

    new = [each for each in figures if each not in _svgs]
    made = _saved(new, render.svg)
    _svgs.update({each: made[each.key] for each in new})
    return {each.key: _svgs[each] for each in figures}


def pngs(figures: Sequence[Figure], dpi: int) -> dict[str, Saved[bytes]]:
    from reportgen.report.figures import render

    return _saved(figures, partial(render.png, dpi=dpi))


def for_a_journal(figures: Sequence[Figure]) -> dict[str, Saved[dict[str, bytes]]]:
    """Each in two formats, by their suffixes."""
    from reportgen.report.figures import render

    return _saved(figures, lambda drawn: {".pdf": render.pdf(drawn), ".png": render.png(drawn)})


def _saved(figures: Sequence[Figure], save: Callable[["matplotlib.figure.Figure"], T]) -> dict[str, Saved[T]]:
    from reportgen.report.figures.render import printed_width

    def saved(figure: Figure) -> Saved[T]:
        return Saved(save(figure.drawn), printed_width(figure.drawn))

    backwards = figures[::-1]  # the first are the simplest, and so even out the shares at the end
    made = forks.results_of([partial(saved, each) for each in backwards])
    return {figure.key: each for figure, each in zip(figures, made[::-1], strict=True)}
