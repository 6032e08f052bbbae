"""A condition on rows in words: 'date of diagnosis was before 1 January 1998'."""

from contextlib import suppress

from reportgen.formula.syntax import parse_exclusion
from reportgen.formula.tree import Node
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Code, Text
from reportgen.report.words import Words

_RELATIONS = {"==": "equal", "!=": "unequal", "<": "below", "<=": "at_most", ">": "above", ">=": "at_least"}
_SPELLINGS = {"≠": "!=", "≤": "<=", "≥": ">="}
_JOINS = {"both": "and", "either": "or"}


def condition_in_words(prose: Prose, condition: str) -> Text:
    """As it was typed, where words could be read in two ways: arithmetic, a negation, or 'and' beside 'or'."""
    parsed = parse_exclusion(condition)
    if parsed.finds_repeats:
        return prose.say("conditions.repeated", columns=parsed.columns)
    root = parsed.root.bare
    clauses = [_clause(prose, each.bare) for each in (root.children if root.kind in _JOINS else [root])]
    if not all(clauses):
        return Code(" ".join(condition.split()))
    return prose.words(clauses, last=_JOINS.get(root.kind, "and"))


def _clause(prose: Prose, node: Node) -> Text:
    """Nothing, unless it sets one column against values that are written out."""
    if not node.children or node.children[0].bare.kind != "column":
        return ""
    column = node.children[0].bare.name
    if node.calls("is.na"):
        return prose.say("conditions.missing", column=column)
    if node.kind not in ("comparison", "membership"):
        return ""
    constants = node.children[1].listed
    if not all(each.is_constant and not each.is_truth for each in constants):
        return ""
    operator = node.operators[0] if node.kind == "comparison" else "=="
    relation = _RELATIONS[_SPELLINGS.get(operator, operator)]
    if len(constants) == 1 and (date := _date(prose, constants[0])):
        return prose.say(f"conditions.date.{relation}", column=column, value=date)
    values = prose.words((_value(prose, each) for each in constants), last="or")
    return prose.say(f"conditions.value.{relation}", column=column, value=values)


def _date(prose: Prose, constant: Node) -> str:
    if constant.kind == "text" and constant.name.count("-") == 2:
        with suppress(ValueError):
            return Words(prose).long_date(constant.name)
    return ""


def _value(prose: Prose, constant: Node) -> Text:
    if constant.kind == "text":
        return prose.say("conditions.text", text=constant.name)
    return f"{constant.literal:.15g}".replace("-", "−")
