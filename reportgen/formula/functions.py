"""The functions that exist, their arguments, and where each may stand."""

import math
from collections.abc import Sequence

from reportgen.errors import InputError, listing, nearest, setting
from reportgen.formula.tree import Node, excerpt

EXPONENT = 100
KNOTS = range(3, 21)
DEGREES = range(1, 21)
BASES = ("factor", "rcs", "poly")  # each gives a whole term its columns
LEARNT = ("mean", "scale")
TRUTHS = {word: Node("number", word, float(word == "TRUE"), text=word) for word in ("TRUE", "FALSE")}

_ALIASES = {"C": "factor", "as.factor": "factor", "pmin": "min", "pmax": "max"}
_VARIADIC = ("min", "max", "c")
# Each function's arguments in order, with their defaults.
_SIGNATURES: dict[str, dict[str, Node | None]] = {
    **{name: {"x": None} for name in ("I", "log2", "log10", "log1p", "sqrt", "exp", "abs", "mean", "factor")},
    "as.numeric": {"x": None},
    "log": {"x": None, "base": Node("number", number=math.e)},
    "ifelse": {"test": None, "yes": None, "no": None},
    "scale": {"x": None, "center": TRUTHS["TRUE"], "scale": TRUTHS["TRUE"]},
    "rcs": {"x": None, "k": Node("number", number=5.0)},
    "poly": {"x": None, "degree": Node("number", number=1.0), "raw": TRUTHS["FALSE"]},
}
_INSTEAD = {
    "offset": "offsets are not supported, so enter the column as a predictor",
    **dict.fromkeys(("strata", "strat"), "stratified models are not supported, so enter the column as a factor"),
    **dict.fromkeys(("ns", "bs", "cr", "s", "pspline"), "for a spline write rcs(x, 4)"),
    "ln": "the natural logarithm is log()",
    "Surv": "it belongs to the left of ~",
}

Arguments = Sequence[tuple[str, Node]]  # each with its keyword, or ""


def bind(typed: str, arguments: Arguments, text: str) -> Node:
    """A call with every argument in its place."""
    name = _ALIASES.get(typed, typed)
    if name in _VARIADIC:
        if len(arguments) < 2 or any(keyword for keyword, _ in arguments):
            raise InputError(f"{excerpt(text)} cannot be read: give {typed}() two or more values, without names.")
        return Node("call", name, children=tuple(node for _, node in arguments), text=text)
    if name not in _SIGNATURES:
        raise _unknown(typed)
    return Node("call", name, children=_in_order(typed, _SIGNATURES[name], arguments, text), text=text)


def _unknown(name: str) -> InputError:
    known = sorted({*_SIGNATURES, *_ALIASES, *_VARIADIC} - {"c"}, key=str.casefold)
    guess = ""
    if name in _INSTEAD:
        advice = _INSTEAD[name]
    elif name == "relevel":
        advice = f"choose the reference level with {setting('reference')}"
    else:
        guess = nearest(name, known)
        advice = f"use one of {listing(known, most=len(known), quote='')}"
    return InputError(f"There is no function {excerpt(name)} in formulas and equations{guess}: {advice}.")


def _in_order(function: str, signature: dict[str, Node | None], arguments: Arguments, text: str) -> tuple[Node, ...]:
    given = {keyword: node for keyword, node in arguments if keyword in signature}
    free = [name for name in signature if name not in given]
    given |= zip(free, (node for keyword, node in arguments if not keyword), strict=False)
    bound = tuple(filter(None, (signature | given).values()))
    if len(given) < len(arguments) or len(bound) < len(signature):
        raise InputError(f"{excerpt(text)} has the wrong arguments: write {function}({', '.join(signature)}).")
    return bound


def check_variable(node: Node) -> None:
    """Refuse what cannot be one variable of a formula."""
    if node.calls("rcs"):
        _check_knots(node)
    if node.calls("poly") and (node.children[1].literal not in DEGREES or node.children[2].literal not in (0, 1)):
        raise InputError(
            f"{excerpt(node.text)} needs a degree from 1 to {DEGREES[-1]}, and raw = TRUE or FALSE if any."
        )
    check_arithmetic(node.children[0] if node.calls(*BASES) else node)
    if not node.columns:
        raise InputError(f"The term {excerpt(node.text)} names no column: remove it.")


def given_knots(spline: Node) -> tuple[float, ...]:
    """The knots of `rcs(x, c(0, 1, 9))`; none for `rcs(x, 4)`."""
    knots = spline.children[1]
    values = {each.literal for each in knots.children} if knots.calls("c") else set()
    return tuple(sorted(value for value in values if value is not None))


def _check_knots(spline: Node) -> None:
    knots = spline.children[1]
    given = len(given_knots(spline))
    if knots.literal not in KNOTS and not (given in KNOTS and given == len(knots.children)):
        raise InputError(
            f"{excerpt(spline.text)} needs {KNOTS[0]} to {KNOTS[-1]} different knots: "
            "give their number, as in rcs(x, 4), or their places, as in rcs(x, c(0, 1, 9))."
        )


def check_arithmetic(node: Node) -> None:
    """Refuse what does not give one number for each row."""
    if node.text_comparison:
        return
    if fault := _arithmetic_fault(node):
        raise InputError(f"{excerpt(node.text)} cannot be computed: {fault}.")
    for child in node.children:
        check_arithmetic(child)


def _arithmetic_fault(node: Node) -> str | None:
    if any(child.kind == "text" for child in node.children) or node.kind == "text":
        return "quoted text can only be compared with a column; a column name takes backticks"
    if node.kind == "dot":
        return "a dot stands for the other columns only among the terms of a formula"
    if node.kind == "interaction":
        return "write * for a product"
    if node.calls(*BASES):
        return "it can only stand as a term of a formula, outside any function or power"
    if node.calls("c"):
        return "c() only lists the knots of rcs()"
    if node.calls("scale") and None in (node.children[1].literal, node.children[2].literal):
        return "center and scale must each be TRUE, FALSE or a number"
    if node.kind == "power" and abs(node.children[1].literal or 0) > EXPONENT:
        return f"keep the exponent between -{EXPONENT} and {EXPONENT}"
    return None
