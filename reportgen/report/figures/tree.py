"""A decision tree, from its root down to a row of leaves. A large one is cut, and its cut branches are marked."""

from dataclasses import dataclass
from functools import cached_property

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from reportgen.prose.formatting import number
from reportgen.report.figures import style
from reportgen.report.figures.style import Margins
from reportgen.report.figures.view import View
from reportgen.report.figures.wrapping import wrapped
from reportgen.report.trees import WordedTree
from reportgen.results.effects import TreeNode

MOST_LEAVES = 10
_WIDEST_SLOT = 27.0  # of one leaf
_LEVEL_HEIGHT = 14.0
_LEAF_HEIGHT = 9.0
_CUT_HEIGHT = 15.0
_TOP = 7.5
_NAME_SIZE = 7.5
_BRANCH_SIZE = 7.0
_PAPER = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}

Segment = list[tuple[float, float]]


def drawn_splits(tree: WordedTree) -> set[int]:
    """As many as fit, those of the most rows first."""
    splits = [node for node in tree.nodes if tree.branches(node)]
    return {node.node for node in sorted(splits, key=lambda node: -node.rows)[: MOST_LEAVES - 1]}


@style.styled
def tree(view: View) -> Figure:
    worded = WordedTree(view.prose, view.model)
    splits = drawn_splits(worded)
    slot = min(style.FULL_WIDTH / (len(splits) + 1), _WIDEST_SLOT)
    floor = _TOP + _LEVEL_HEIGHT * _depth(worded, worded.nodes[0], splits) - 4
    is_cut = 2 * len(splits) + 1 < len(worded.nodes)
    width = slot * (len(splits) + 1)
    height = floor + (_CUT_HEIGHT if is_cut else _LEAF_HEIGHT) + 0.5
    figure = style.new_figure(width, height)
    axes = style.add_axes(figure, Margins(0, 0, 0, 0))
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    drawing = _Drawing(axes, view, worded, splits, slot, floor, [])
    drawing.node(worded.nodes[0], _TOP)
    axes.add_collection(LineCollection(drawing.lines, colors=style.GREY, linewidths=0.7), autolim=False)
    return figure


def _depth(tree: WordedTree, node: TreeNode, splits: set[int]) -> int:
    return 1 + max(_depth(tree, child, splits) for _, child in tree.branches(node)) if node.node in splits else 0


@dataclass
class _Drawing:
    """Lengths are in millimetres, from the top left."""

    axes: Axes
    view: View
    tree: WordedTree
    splits: set[int]
    slot: float
    floor: float  # where the leaves begin
    lines: list[Segment]
    ends: int = 0  # leaves and cut branches drawn so far

    @cached_property
    def _names(self) -> list[str]:
        return [self.view.prose.term(node.term) for node in self.tree.nodes if node.term]

    def node(self, node: TreeNode, y: float) -> tuple[float, float]:
        """Draws it with all below it, and returns the point at which its branch meets it."""
        if node.node not in self.splits:
            return self._end(node)
        branches = self.tree.branches(node)
        below = [self.node(child, y + _LEVEL_HEIGHT) for _, child in branches]
        for (condition, _), (x, end) in zip(branches, below, strict=True):
            self.lines.append([(x, y), (x, end)])
            label = self.view.prose.plain(f"trees.branch.{condition.relation}", value=condition.value)
            lines = wrapped(label, self.slot - 1.5, _BRANCH_SIZE)
            self._text(x, y + 4.2, lines, va="center", size=_BRANCH_SIZE, bbox=_PAPER)
        left, right = (x for x, _ in below)
        middle = (left + right) / 2
        self.lines.append([(left, y), (right, y)])
        name = wrapped(self.view.prose.term(str(node.term)), 1.8 * self.slot, _NAME_SIZE, among=self._names)
        self._text(middle, y - 0.7, name, va="bottom", size=_NAME_SIZE, weight=600, bbox=_PAPER)
        return middle, y

    def _end(self, node: TreeNode) -> tuple[float, float]:
        x = (self.ends + 0.5) * self.slot
        self.ends += 1
        predictions = [leaf.prediction or 0 for leaf, _ in self.tree.leaves(node)]
        rows = self.view.text("trees.rows", rows=number(node.rows, 0))
        box = Rectangle((x - self.slot / 2 + 0.7, self.floor), self.slot - 1.4, _LEAF_HEIGHT, edgecolor=style.GREY)
        if len(predictions) == 1:
            box.set_facecolor(to_rgba(self.view.sample_colour(self.view.samples[0]), self._shade(predictions[0])))
            self._text(x, self.floor + 3, [self.tree.prediction(predictions[0])], va="center", weight=600)
            self._text(x, self.floor + 6.6, [rows], va="center", size=_BRANCH_SIZE)
        else:
            box.set(facecolor="none", linestyle=style.DASHED, height=_CUT_HEIGHT)
            lowest, highest = (self.tree.prediction(each) for each in (min(predictions), max(predictions)))
            span = wrapped(self.view.prose.span(lowest, highest), self.slot - 2.5, _BRANCH_SIZE)
            lines = [self.view.text("trees.cut", leaves=len(predictions)), *span, rows]
            self._text(x, self.floor + _CUT_HEIGHT / 2, lines, va="center", size=_BRANCH_SIZE)
        self.axes.add_artist(box)
        return x, self.floor

    def _shade(self, prediction: float) -> float:
        every = [node.prediction for node in self.tree.nodes if node.prediction is not None]
        return 0.04 + 0.4 * (prediction - min(every)) / ((max(every) - min(every)) or 1)

    def _text(self, x: float, y: float, lines: list[str], **settings: object) -> None:
        self.axes.text(x, y, "\n".join(lines), None, **{"ha": "center", "linespacing": 1, **settings})
