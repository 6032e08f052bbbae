"""The flow of participants: a column of boxes for each sample, with what was left out beside its arrows.

Lengths are in millimetres, from the top left. A few samples have the labels in their boxes. More have them once, in a
margin on the left, and stand in as many bands as they need.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from reportgen.prose.formatting import number
from reportgen.report.figures import style
from reportgen.report.figures.style import Margins
from reportgen.report.figures.view import View
from reportgen.report.flow import SampleFlow, flow_of

_MOST_COLUMNS = 6
_MOST_LABELLED_COLUMNS = 3
_MARGIN_WIDTH = 40.0
_SIZE = style.SMALL_FONT_SIZE
_BOLD = 600
_BOLD_STRETCH = 1.05  # bold type is this much wider
_LINE_HEIGHT = 3.4
_PADDING = 1.4
_GAP = 3.2  # between boxes
_EDGE = 0.3  # keeps the outer lines inside the figure
_INDENT = 2.0
_STEM = 0.1  # how far across a column its arrow runs
_ASIDE = 0.24  # how far across a column the boxes of rows left out begin
_ARROW_LENGTH = 1.5
_ARROW_HALF_WIDTH = 0.55
_MOST_LINES = 10  # of one text
_SHADE = "#eef1f4"

Point = tuple[float, float]


class _Line(NamedTuple):
    label: str
    amount: Callable[[SampleFlow], int | None]
    is_detail: bool = False


class _FlowStage(NamedTuple):
    """A box in every column."""

    lines: list[_Line]
    is_aside: bool = False


class _Words(NamedTuple):
    """One line of type."""

    x: float
    y: float
    text: str
    align: Literal["left", "center", "right"]
    is_bold: bool


@dataclass
class _Sketch:
    """Everything to draw. It is laid out first, since the figure's height follows from it."""

    words: list[_Words] = field(default_factory=list)
    boxes: list[list[Point]] = field(default_factory=list)
    fills: list[str] = field(default_factory=list)
    shafts: list[list[Point]] = field(default_factory=list)
    heads: list[list[Point]] = field(default_factory=list)

    def write(
        self, x: float, top: float, lines: Sequence[str], align: Literal["left", "center", "right"], is_bold: bool
    ) -> None:
        for place, line in enumerate(lines):
            self.words.append(_Words(x, top + (place + 0.76) * _LINE_HEIGHT, line, align, is_bold))

    def box(self, left: float, right: float, top: float, bottom: float, fill: str = "white") -> None:
        self.boxes.append([(left, top), (right, top), (right, bottom), (left, bottom)])
        self.fills.append(fill)

    def arrow_down(self, x: float, start: float, end: float) -> None:
        base = end - _ARROW_LENGTH
        self.shafts.append([(x, start), (x, base)])
        self.heads.append([(x, end), (x - _ARROW_HALF_WIDTH, base), (x + _ARROW_HALF_WIDTH, base)])

    def arrow_right(self, y: float, start: float, end: float) -> None:
        base = end - _ARROW_LENGTH
        self.shafts.append([(start, y), (base, y)])
        self.heads.append([(end, y), (base, y - _ARROW_HALF_WIDTH), (base, y + _ARROW_HALF_WIDTH)])


class _Column(NamedTuple):
    flow: SampleFlow
    left: float
    right: float

    def across(self, share: float) -> float:
        return self.left + share * (self.right - self.left)

    @property
    def room(self) -> float:
        return self.right - self.left - 2 * _PADDING


def bands(view: View) -> list[list[SampleFlow]]:
    """The samples, with those of one file together, shared evenly among as few rows of columns as hold them."""
    every = [flow_of(view.results, sample) for sample in view.samples]
    files = [each.file for each in every]
    every.sort(key=lambda each: files.index(each.file))
    size = math.ceil(len(every) / math.ceil(len(every) / _MOST_COLUMNS))
    return [every[start : start + size] for start in range(0, len(every), size)]


@style.styled
def flow(view: View) -> Figure:
    rows = bands(view)
    across = len(rows[0])
    width = style.HALF_WIDTH if across == 1 else style.FULL_WIDTH
    margin = _MARGIN_WIDTH if across > _MOST_LABELLED_COLUMNS else 0.0
    pitch = (width - margin - 2 * _EDGE + _GAP) / across
    stages = list(_stages(view, [each for band in rows for each in band]))
    sketch = _Sketch()
    top = _EDGE
    for band in rows:
        lefts = (_EDGE + margin + place * pitch for place in range(across))
        columns = [_Column(each, left, left + pitch - _GAP) for each, left in zip(band, lefts, strict=False)]
        names_top = _files(sketch, view, columns, top)
        stages_top = _names(sketch, view, columns, names_top)
        bottom = _counts(sketch, stages, columns, stages_top, margin)
        top = bottom + 2 * _GAP
    return _drawn(sketch, width, bottom + _EDGE)


def _stages(view: View, every: Sequence[SampleFlow]) -> Iterator[_FlowStage]:
    reasons = list(every[0].exclusions)
    any_missing = any(each.missing for each in every)
    if reasons or any_missing:
        yield _FlowStage([_Line(view.text("flow.assessed" if reasons else "flow.available"), lambda each: each.read)])
    if reasons:
        total = _Line(view.text("flow.excluded"), lambda each: each.excluded)
        yield _FlowStage([total, *map(_reason_line, reasons)], is_aside=True)
    if reasons and any_missing:
        yield _FlowStage([_Line(view.text("flow.eligible"), lambda each: each.eligible)])
    if any_missing:
        yield _FlowStage([_Line(view.text("flow.missing"), lambda each: each.missing)], is_aside=True)
    yield _FlowStage(list(_analysed(view, every)))


def _reason_line(reason: str) -> _Line:
    return _Line(reason, lambda each: each.exclusions[reason], is_detail=True)


def _analysed(view: View, every: Sequence[SampleFlow]) -> Iterator[_Line]:
    if any(each.summary.has_repeats for each in every):
        yield _Line(view.text("flow.rows_analysed"), lambda each: each.summary.used)
        yield _Line(view.text("data.count.subjects"), lambda each: each.summary.subjects, is_detail=True)
    else:
        yield _Line(view.text("flow.subjects_analysed"), lambda each: each.summary.used)
    outcome = view.results.outcome
    if outcome.traits.has_events:
        yield _Line(view.text("data.count.events"), lambda each: each.summary.events, is_detail=True)
    if outcome.traits.is_timed:
        label = view.text("data.count.events_by_horizon")
        yield _Line(label, lambda each: each.summary.events_by_horizon, is_detail=True)
    if outcome.competing:
        label = view.text("data.count.competing_events")
        yield _Line(label, lambda each: each.summary.competing_events, is_detail=True)


def _files(sketch: _Sketch, view: View, columns: Sequence[_Column], top: float) -> float:
    """A box over the samples that were cut from each file. Like the other parts, it returns where the next begins."""
    if not any(column.flow.where for column in columns):
        return top
    bottom = top + _LINE_HEIGHT + 2 * _PADDING
    for file, group in groupby(columns, lambda column: column.flow.file):
        sharing = list(group)
        span = sharing[0]._replace(right=sharing[-1].right)
        title = style.shortened(view.prose.plain("flow.file", file=file.name), span.room, _SIZE)
        sketch.box(span.left, span.right, top, bottom)
        sketch.write(span.across(0.5), top + _PADDING, [title], "center", is_bold=False)
        for column in sharing:
            sketch.arrow_down(column.across(0.5), bottom, bottom + 1.5 * _GAP)
    return bottom + 1.5 * _GAP


def _names(sketch: _Sketch, view: View, columns: Sequence[_Column], top: float) -> float:
    """Each sample's name, over the condition that chose its rows."""
    most_lines = 0
    for column in columns:
        name = _wrapped(view.prose.sample_name(column.flow.sample), column.room / _BOLD_STRETCH)
        condition = _wrapped(column.flow.where, column.room)
        middle = column.across(0.5)
        sketch.write(middle, top + _PADDING, name, "center", is_bold=True)
        sketch.write(middle, top + _PADDING + len(name) * _LINE_HEIGHT, condition, "center", is_bold=False)
        most_lines = max(most_lines, len(name) + len(condition))
    bottom = top + most_lines * _LINE_HEIGHT + 2 * _PADDING
    for column in columns:
        sketch.box(column.left, column.right, top, bottom, _SHADE)
    return bottom


def _counts(
    sketch: _Sketch, stages: Sequence[_FlowStage], columns: Sequence[_Column], top: float, margin: float
) -> float:
    """The stages in turn. An arrow runs from each box of rows kept to the next, past those of rows left out."""
    last_kept = None
    for stage in stages:
        inset = _ASIDE if stage.is_aside else 0
        boxes = [column._replace(left=column.across(inset)) for column in columns]
        bottom = _lines(sketch, stage.lines, boxes, top + _PADDING, margin) + _PADDING
        for column, box in zip(columns, boxes, strict=True):
            sketch.box(box.left, box.right, top, bottom)
            if stage.is_aside:
                sketch.arrow_right((top + bottom) / 2, column.across(_STEM), box.left)
            elif last_kept is not None:
                sketch.arrow_down(column.across(_STEM), last_kept, top)
        if not stage.is_aside:
            last_kept = bottom
        top = bottom + _GAP
    return bottom


def _lines(sketch: _Sketch, lines: Sequence[_Line], boxes: Sequence[_Column], top: float, margin: float) -> float:
    """The labels and counts of one stage, level with each other across the columns."""
    counts = [[number(line.amount(box.flow), 0) for box in boxes] for line in lines]
    widest_count = _BOLD_STRETCH * style.text_width(max((each for row in counts for each in row), key=len), _SIZE)
    room = margin - _GAP if margin else boxes[0].room - widest_count - _PADDING
    label_lefts = [_EDGE] if margin else [box.left + _PADDING for box in boxes]
    for line, row in zip(lines, counts, strict=True):
        indent = _INDENT if line.is_detail else 0
        is_bold = not line.is_detail
        label = _wrapped(line.label, room / _BOLD_STRETCH if is_bold else room - indent, _INDENT)
        for left in label_lefts:
            sketch.write(left + indent, top, label[:1], "left", is_bold)
            sketch.write(left + indent + _INDENT, top + _LINE_HEIGHT, label[1:], "left", is_bold)
        for box, count in zip(boxes, row, strict=True):
            sketch.write(box.right - _PADDING, top, [count], "right", is_bold)
        top += max(len(label), 1) * _LINE_HEIGHT
    return top


def _wrapped(text: str, width: float, indent: float = 0) -> list[str]:
    """`indent` is that of the lines after the first."""
    lines: list[str] = []
    room = width
    for word in text.split():
        if lines and style.text_width(f"{lines[-1]} {word}", _SIZE) <= room:
            lines[-1] += f" {word}"
        else:
            lines += _pieces(word, width - indent)
        if len(lines) > 1:
            room = width - indent
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = ["…"]
            break
    return [style.literal(line) for line in lines]


def _pieces(word: str, width: float) -> list[str]:
    """A word is broken only if no line holds it."""
    if len(word) == 1 or style.text_width(word, _SIZE) <= width:
        return [word]
    middle = len(word) // 2
    return [*_pieces(word[:middle], width), *_pieces(word[middle:], width)]


def _drawn(sketch: _Sketch, width: float, height: float) -> Figure:
    figure = style.new_figure(width, height)
    axes = style.add_axes(figure, Margins(0, 0, 0, 0))
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    axes.add_collection(PolyCollection(sketch.boxes, facecolors=sketch.fills, edgecolors=style.INK, linewidths=0.5))
    axes.add_collection(LineCollection(sketch.shafts, colors=style.INK, linewidths=0.5))
    axes.add_collection(PolyCollection(sketch.heads, facecolors=style.INK, linewidths=0))
    for each in sketch.words:
        axes.text(each.x, each.y, each.text, ha=each.align, size=_SIZE, weight=_BOLD if each.is_bold else "normal")
    return figure
