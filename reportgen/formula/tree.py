"""The tree that a formula or an equation is read into."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

LOGICAL_KINDS = ("either", "both", "negation", "comparison")


@dataclass(frozen=True)
class Node:
    """Nodes that differ only in spelling (`x^2` and `x ** 2`) are equal."""

    kind: str  # "column", "dot", or a rule of grammar.lark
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
        return self.kind in LOGICAL_KINDS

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
        return self.bare.kind == "number" and bool(self.bare.name)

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


def compared_strings(nodes: Iterable[Node]) -> dict[str, list[str]]:
    """The strings that each column is compared with."""
    strings: dict[str, list[str]] = {}
    for part in parts_of(nodes):
        if compared := part.text_comparison:
            column, string = compared
            strings.setdefault(column, []).append(string)
    return strings


def factor_column(node: Node) -> str | None:
    """The column of `factor(x)`."""
    return node.children[0].bare.name if node.calls("factor") and node.children[0].bare.kind == "column" else None


def excerpt(text: str) -> str:
    """A piece of a formula, quoted and short enough for a message."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:59]}…"'
