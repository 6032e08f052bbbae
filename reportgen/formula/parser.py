"""Text to tree. The text is only ever parsed: no part of it is run."""

import math
import re
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formula.functions import SPECIAL_NUMBERS, TRUTHS, bind
from reportgen.formula.tree import Node, excerpt

NESTING = 60
_SYNONYMS = {"−": "-", "–": "-", "×": "*", "·": "*", "**": "^", "≤": "<=", "≥": ">=", "≠": "!=", "&&": "&", "||": "|"}
_ADVICE = {
    "~": "give only what stands to the right of ~",
    "%": "the only operators with % are %in% and %ia%",
    "=": "write == to compare",
    **dict.fromkeys("'\"`", "close each quote and backtick, and put an operator before it"),
    **dict.fromkeys("‘’“”", "use straight quotes"),
    **dict.fromkeys("<>", "join two comparisons with &"),
}
_USUAL_ADVICE = "check the operators and brackets, and put backticks round a column name that holds spaces or signs"


@cache
def _lark() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", propagate_positions=True)


def parse(text: str, what: str) -> Node:
    """`what` is "formula", "equation" or "expression". Only in the last are NA and Inf never columns."""
    if len(text) > limits.FORMULA_CHARACTERS:
        raise InputError(
            f"The {what} is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters: shorten it."
        )
    if not text.strip():
        advice = 'write one such as "age < 18"' if what == "expression" else 'name the predictors, as in "age + sex"'
        raise InputError(f"The {what} is empty: {advice}.")
    try:
        return _node(_lark().parse(text), text, depth=0, reserved=what == "expression")
    except UnexpectedInput as error:
        raise InputError(f"The {what} {excerpt(text)} {_fault(error, text)}.") from None


def quote(column: str) -> str:
    """A column's name as a formula must spell it."""
    if column not in (".", *TRUTHS, *SPECIAL_NUMBERS) and re.fullmatch(
        _lark().get_terminal("NAME").pattern.to_regexp(), column
    ):
        return column
    return "`" + re.sub(r"[`\\]", r"\\\g<0>", column) + "`"


def column_node(column: str) -> Node:
    return Node("column", name=column, text=quote(column))


def _fault(error: UnexpectedInput, text: str) -> str:
    if getattr(getattr(error, "token", None), "type", None) == "$END":
        return "ends too soon: close every bracket, and follow every operator with a term"
    start = error.pos_in_stream or 0
    advice = _ADVICE.get(text[start], _USUAL_ADVICE)
    return f"cannot be read from {excerpt(text[start:])} (character {start + 1}): {advice}"


def _node(tree: Tree, source: str, depth: int, reserved: bool) -> Node:
    """`reserved` says that NA and Inf are numbers here."""
    if depth > NESTING:
        raise InputError(f"{excerpt(source)} is nested more than {NESTING} deep: use fewer brackets.")
    text = source[tree.meta.start_pos : tree.meta.end_pos]
    if reserved and text in SPECIAL_NUMBERS:
        return SPECIAL_NUMBERS[text]
    if tree.data in ("number", "text", "name"):
        return _leaf(str(tree.data), text)
    branches = [child for child in tree.children if isinstance(child, Tree)]
    if tree.data == "call":
        package, function = (str(token or "") for token in tree.children[:2])
        reserved = reserved or function == "c"
        values = [_node(each.children[1], source, depth + 1, reserved) for each in branches]
        keywords = [str(each.children[0] or "") for each in branches]
        return bind(package.rstrip(":"), function, list(zip(keywords, values, strict=True)), text)
    operators = tuple(_SYNONYMS.get(child, str(child)) for child in tree.children if isinstance(child, Token))
    children = tuple(_node(branch, source, depth + 1, reserved) for branch in branches)
    return Node(str(tree.data), operators=operators, children=children, text=text)


def _leaf(kind: str, text: str) -> Node:
    if kind == "number":
        return _number(text)
    if text[0] in "`'\"":
        contents = re.sub(rf"\\([\\{text[0]}])", r"\1", text[1:-1])
        return Node("text" if kind == "text" else "column", name=contents, text=text)
    if text == ".":
        return Node("dot", text=text)
    return TRUTHS.get(text) or Node("column", name=text, text=text)


def _number(text: str) -> Node:
    value = float(text.replace("−", "-"))
    if math.isinf(value):
        raise InputError(f"The number {excerpt(text)} is too large to compute with: use a smaller one.")
    return Node("number", number=value, text=text)
