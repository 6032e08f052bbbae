"""The tree that a formula or an equation is read into."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

LOGICAL_KINDS = ("either", "both", "negation", "comparison", "membership")
_LONGEST_RANGE = 1000


@dataclass(frozen=True)
class Node:
    """Nodes that differ only in spelling (`x^2` and `x ** 2`) are equal."""

    kind: str  # "column", "dot", "absent" for an argument that was left out, or a rule of grammar.lark
    name: str = ""  # of a column or function; a string's contents
    number: float = 0.0
    operators: tuple[str, ...] = ()
    children: tuple["Node", ...] = ()
    text: str = field(default="", compare=False)  # as typed

    @property
    def label(self) -> str:
        """How results name it."""
        return self.name if self.kind == "column" else " ".join(line.strip() for line in self.text.splitlines())

    @property
    def columns(self) -> tuple[str, ...]:
        return unique(node.name for node in self.walk() if node.kind == "column")

    @property
    def has_dot(self) -> bool:
        return any(node.kind == "dot" for node in self.walk())

    @property
    def bare(self) -> "Node":
        """Without the brackets round it."""
        return self.children[0].bare if self.kind == "group" else self

    @property
    def is_logical(self) -> bool:
        if self.kind == "group" or self.calls("I"):
            return self.children[0].is_logical
        return self.kind in LOGICAL_KINDS or self.calls("is.na")

    @property
    def literal(self) -> float | None:
        """The value of a number written out, with or without a sign."""
        node = self.bare
        if node.kind == "signed" and (value := node.children[0].literal) is not None:
            return -value if node.operators == ("-",) else value
        return node.number if node.kind == "number" else None

    @property
    def text_comparison(self) -> tuple[str, str] | None:
        """The column and the string of `sex == 'male'` or `stage >= 'III'`, whichever comes first."""
        if self.kind != "comparison":
            return None
        sides = {side.bare.kind: side.bare.name for side in self.children}
        return (sides["column"], sides["text"]) if sides.keys() == {"column", "text"} else None

    @property
    def number_comparison(self) -> tuple[str, float] | None:
        """The column and the number of `smoker == 2`, whichever comes first. TRUE and FALSE are not such numbers."""
        if self.kind != "comparison":
            return None
        for column, other in (self.children, self.children[::-1]):
            if column.bare.kind == "column" and other.literal is not None and not other.is_truth:
                return column.bare.name, other.literal
        return None

    @property
    def is_truth(self) -> bool:
        """Whether it is TRUE or FALSE."""
        return self.bare.kind == "number" and self.bare.name in ("TRUE", "FALSE")

    @property
    def is_na(self) -> bool:
        return math.isnan(self.literal or 0)

    @property
    def is_absent(self) -> bool:
        return self.kind == "absent"

    @property
    def is_constant(self) -> bool:
        """Whether it is a text or a number written out."""
        return self.kind == "text" or (self.literal is not None and not self.is_na)

    @property
    def listed(self) -> tuple["Node", ...]:
        """The values of `c(1, 5)` or `1:3`. Anything else lists itself."""
        node = self.bare
        if node.calls("c"):
            return tuple(each for child in node.children for each in child.listed)
        if node.kind == "interaction" and len(node.children) == 2:
            low, high = (each.literal for each in node.children)
            if low is not None and high is not None and 0 <= high - low < _LONGEST_RANGE:
                steps = range(int(high - low) + 1)
                return tuple(Node("number", number=low + step, text=f"{low + step:.15g}") for step in steps)
        return (node,)

    @property
    def comparisons(self) -> tuple["Node", ...]:
        """`x %in% c(1, 2)` as `x == 1` and `x == 2`. Anything else is itself."""
        if self.kind != "membership":
            return (self,)
        value, listed = self.children
        return tuple(Node("comparison", "", 0.0, ("==",), (value, each), self.text) for each in listed.listed)

    @property
    def operands(self) -> tuple["Node", ...]:
        """The children that have a value in each row."""
        return self.children[:1] if self.kind == "membership" or self.calls("cut") else self.children

    @property
    def alternatives(self) -> tuple["Node", ...]:
        """The arguments of a call that gives one of them as it is, and so is of their kind."""
        if self.calls("ifelse"):
            return self.children[1:]
        return self.children if self.calls("I", "min", "max") else ()

    @property
    def outcomes(self) -> tuple["Node", ...]:
        """The innermost alternatives."""
        return tuple(each for child in self.bare.alternatives for each in child.outcomes) or (self.bare,)

    @property
    def gives_text(self) -> bool:
        """Whether it is text whatever its columns hold."""
        if self.calls("cut"):
            return not self.children[2].is_truth  # labels = FALSE numbers the bands
        if self.kind == "group" or self.calls("I"):
            return self.children[0].gives_text
        if self.calls("ifelse"):
            return any(each.gives_text for each in self.alternatives)
        return self.kind == "text" or self.calls("factor", "relevel", "quarter", "month")

    def calls(self, *functions: str) -> bool:
        return self.kind == "call" and self.name in functions

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def columns_of(nodes: Iterable[Node]) -> tuple[str, ...]:
    return unique(column for node in nodes for column in node.columns)


def parts_of(nodes: Iterable[Node]) -> Iterator[Node]:
    return (part for node in nodes for part in node.walk())


def comparisons_in(nodes: Iterable[Node]) -> Iterator[Node]:
    return (each for part in parts_of(nodes) for each in part.comparisons if each.kind == "comparison")


def compared_strings(nodes: Iterable[Node]) -> dict[str, list[str]]:
    """The strings that each column is compared with."""
    strings: dict[str, list[str]] = {}
    for part in comparisons_in(nodes):
        if compared := part.text_comparison:
            column, string = compared
            strings.setdefault(column, []).append(string)
    return strings


def factor_operand(node: Node) -> Node:
    """The `x` of `factor(x)` or `relevel(factor(x), 'a')`. Anything else is itself."""
    if node.calls("relevel"):
        node = node.children[0].bare
    return node.children[0].bare if node.calls("factor") else node


def factor_column(node: Node) -> str | None:
    """The column of `factor(x)` or `relevel(x, 'a')`."""
    operand = factor_operand(node)
    return operand.name if operand is not node and operand.kind == "column" else None


def excerpt(text: str) -> str:
    """A piece of a formula, quoted and short enough for a message."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:59]}…"'
