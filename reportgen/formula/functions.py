"""The functions that exist, their arguments, and where each may stand."""

import math
from collections.abc import Sequence

from reportgen.errors import InputError, listing, nearest, setting
from reportgen.formula.arguments import MOST_KNOTS, bands_of, iso_date, listed_knots, spline_arguments
from reportgen.formula.tree import Node, excerpt, factor_operand

EXPONENT = 100
KNOTS = range(3, MOST_KNOTS + 1)
DEGREES = range(1, 21)
CURVES = ("rcs", "lsp", "ns", "bs", "poly", "pol")
BASES = ("factor", "relevel", *CURVES)  # each gives a whole term its columns
LEARNT = ("mean", "scale")
TRUTHS = {word: Node("number", word, float(word == "TRUE"), text=word) for word in ("TRUE", "FALSE")}
SPECIAL_NUMBERS = {
    "NA": Node("number", "NA", math.nan, text="NA"),
    "Inf": Node("number", "Inf", math.inf, text="Inf"),
}

_ABSENT = Node("absent")
_SPLINE_ENDS = {"intercept": TRUTHS["FALSE"], "Boundary.knots": _ABSENT}
_DIGITS = range(-15, 16)
_PACKAGES = ("base", "Hmisc", "rms", "splines", "stats", "survival")
_ALIASES = {"C": "factor", "as.factor": "factor", "pmin": "min", "pmax": "max", "strat": "strata"}
_OF_COLUMNS = {"strata": "strata(site)", "duplicated": "duplicated(id, visit)"}  # each with an example
_VARIADIC = ("min", "max", "c", *_OF_COLUMNS)
# Each function's arguments in order, with their defaults.
_SIGNATURES: dict[str, dict[str, Node | None]] = {
    **{name: {"x": None} for name in ("I", "log2", "log10", "log1p", "sqrt", "exp", "abs", "mean", "factor")},
    **{name: {"x": None} for name in ("as.numeric", "floor", "ceiling", "is.na")},
    **{name: {"x": None} for name in ("as.Date", "year", "quarter", "month")},
    "round": {"x": None, "digits": Node("number")},
    "cut": {
        "x": None,
        "breaks": None,
        "labels": _ABSENT,
        "include.lowest": TRUTHS["FALSE"],
        "right": TRUTHS["TRUE"],
        "dig.lab": Node("number", number=3.0),
    },
    "Surv": {"time": None, "time2": _ABSENT, "event": _ABSENT, "type": _ABSENT},
    "log": {"x": None, "base": Node("number", number=math.e)},
    "ifelse": {"test": None, "yes": None, "no": None},
    "scale": {"x": None, "center": TRUTHS["TRUE"], "scale": TRUTHS["TRUE"]},
    "rcs": {"x": None, "k": Node("number", number=5.0)},
    "lsp": {"x": None, "knots": None},
    "ns": {"x": None, "df": _ABSENT, "knots": _ABSENT, **_SPLINE_ENDS},
    "bs": {"x": None, "df": _ABSENT, "knots": _ABSENT, "degree": Node("number", number=3.0), **_SPLINE_ENDS},
    "relevel": {"x": None, "ref": None},
    "offset": {"x": None},
    "pol": {"x": None, "degree": Node("number", number=2.0)},
    "poly": {"x": None, "degree": Node("number", number=1.0), "raw": TRUTHS["FALSE"]},
}
_INSTEAD = {
    **dict.fromkeys(("cr", "s", "pspline"), "for a spline write rcs(x, 4) or ns(x, 3)"),
    "ln": "the natural logarithm is log()",
    "difftime": "take one date from another, which gives days",
}

Arguments = Sequence[tuple[str, Node]]  # each with its keyword, or ""


def bind(package: str, typed: str, arguments: Arguments, text: str) -> Node:
    """A call with every argument in its place."""
    if package and package not in _PACKAGES:
        raise InputError(
            f"{excerpt(text)} names a package whose functions are not known here: "
            f"use those of {listing(_PACKAGES, most=len(_PACKAGES), quote='')}."
        )
    name = _ALIASES.get(typed, typed)
    if name in _VARIADIC:
        names_columns = arguments and all(node.kind == "column" and not key for key, node in arguments)
        if name in _OF_COLUMNS and not names_columns:
            raise InputError(
                f"{excerpt(text)} takes only the names of columns, as in {_OF_COLUMNS[name]}: make any other grouping "
                f"a column with {setting('derive')}."
            )
        fewest = 2 if name in ("min", "max") else 1
        if len(arguments) < fewest or any(keyword for keyword, _ in arguments):
            raise InputError(f"{excerpt(text)} cannot be read: give {typed}() two or more values, without names.")
        return Node("call", name, children=tuple(node for _, node in arguments), text=text)
    if name not in _SIGNATURES:
        raise _unknown(typed)
    if name in ("rcs", "lsp", "pol"):  # rms calls the second argument of each `parms`
        arguments = [("" if keyword == "parms" else keyword, node) for keyword, node in arguments]
    return Node("call", name, children=_in_order(typed, _SIGNATURES[name], arguments, text), text=text)


def _unknown(name: str) -> InputError:
    in_terms = {*_SIGNATURES, *_ALIASES, *_VARIADIC} - {"Surv", "duplicated"}
    known = sorted(in_terms, key=lambda each: (each.casefold(), each))
    guess = ""
    if name in _INSTEAD:
        advice = _INSTEAD[name]
    else:
        guess = nearest(name, known)
        advice = f"use one of {listing(known, most=len(known), quote='')}"
    return InputError(f"There is no function {excerpt(name)}{guess}: {advice}.")


def _in_order(function: str, signature: dict[str, Node | None], arguments: Arguments, text: str) -> tuple[Node, ...]:
    given = {keyword: node for keyword, node in arguments if keyword in signature}
    free = [name for name in signature if name not in given]
    given |= zip(free, (node for keyword, node in arguments if not keyword), strict=False)
    bound = tuple(filter(None, (signature | given).values()))
    if len(given) < len(arguments) or len(bound) < len(signature):
        raise InputError(f"{excerpt(text)} has the wrong arguments: write {function}({', '.join(signature)}).")
    return bound


def check_variable(node: Node) -> None:
    """Refuse what cannot be one variable of a formula, or an offset, or strata."""
    if node.calls("strata"):
        return
    if node.calls(*CURVES):
        _check_curve(node)
    if node.calls("relevel") and not node.children[1].is_constant:
        raise InputError(f"{excerpt(node.text)} needs a level in quotes, as in relevel(sex, ref = 'male').")
    check_arithmetic(node.children[0] if node.calls(*CURVES, "offset") else factor_operand(node))
    refuse_asking_for_missing(node)
    if not node.columns:
        raise InputError(f"The term {excerpt(node.text)} names no column: remove it.")


def given_knots(spline: Node) -> tuple[float, ...]:
    """The knots of `rcs(x, c(0, 1, 9))` or `lsp(x, 5)`; none for `rcs(x, 4)`."""
    knots = spline.children[1]
    return () if spline.calls("rcs") and knots.literal is not None else listed_knots(knots)


def _check_curve(curve: Node) -> None:
    _, second, *others = curve.children
    if curve.calls("ns", "bs"):
        spline_arguments(curve)
    if curve.calls("rcs") and second.literal not in KNOTS and len(given_knots(curve)) not in KNOTS:
        raise InputError(
            f"{excerpt(curve.text)} needs {KNOTS[0]} to {KNOTS[-1]} different knots: "
            "give their number, as in rcs(x, 4), or their places, as in rcs(x, c(0, 1, 9))."
        )
    if curve.calls("lsp") and not given_knots(curve):
        raise InputError(
            f"{excerpt(curve.text)} needs the places of 1 to {MOST_KNOTS} different knots, as in lsp(x, c(50, 70))."
        )
    if curve.calls("poly", "pol") and (
        second.literal not in DEGREES or any(raw.literal not in (0, 1) for raw in others)
    ):
        about_raw = ", and raw = TRUE or FALSE if any" if others else ""
        raise InputError(f"{excerpt(curve.text)} needs a degree from 1 to {DEGREES[-1]}{about_raw}.")


def refuse_asking_for_missing(root: Node) -> None:
    if asked := next((node for node in root.walk() if node.calls("is.na")), None):
        raise InputError(
            f"{excerpt(asked.text)} would never hold, since missing values are left out or filled in before a model "
            f"sees them: make it a column with {setting('derive')}."
        )


def check_arithmetic(node: Node) -> None:
    """Refuse what does not give one value for each row."""
    if fault := _misplaced(node) or _wrong_constants(node):
        raise InputError(f"{excerpt(node.text)} cannot be computed: {fault}.")
    if node.calls("cut"):
        bands_of(node)
    for child in node.operands:
        if child.bare.kind != "text":
            check_arithmetic(child)


def _misplaced(node: Node) -> str | None:
    if node.kind == "text" or not all(_takes_text(node, each) for each in node.operands if each.bare.kind == "text"):
        return "quoted text can only be compared with a column; a column name takes backticks"
    if node.kind == "dot":
        return "a dot stands for the other columns only among the terms of a formula"
    if node.kind == "interaction":
        return "write * for a product"
    if node.calls(*BASES, "offset", "strata") or node.kind == "restricted":
        return "it can only stand as a term of a formula, outside any function or power"
    if node.calls("c"):
        return "c() only lists knots, breaks, labels, or the values after %in%"
    if node.calls("duplicated"):
        return f"it can only be a whole condition of {setting('exclude')}"
    if node.calls("Surv"):
        return "it belongs to the left of ~"
    return None


def _takes_text(node: Node, text: Node) -> bool:
    if node.kind == "comparison":
        return not all(side.bare.is_constant for side in node.children)
    if node.kind == "sum" or node.calls("min", "max"):
        return bool(iso_date(text))
    return node.calls("as.Date") or (node.calls("ifelse") and text is not node.children[0])


def _wrong_constants(node: Node) -> str | None:
    if node.calls("scale") and None in (node.children[1].literal, node.children[2].literal):
        return "center and scale must each be TRUE, FALSE or a number"
    if node.calls("round") and node.children[1].literal not in _DIGITS:
        return f"digits must be a whole number from {_DIGITS[0]} to {_DIGITS[-1]}"
    if node.kind == "power" and abs(node.children[1].literal or 0) > EXPONENT:
        return f"keep the exponent between -{EXPONENT} and {EXPONENT}"
    if node.kind == "membership" and not all(each.is_constant for each in node.children[1].listed):
        return "list numbers or quoted texts after %in%, as in c('a', 'b'), and ask for a missing value with is.na()"
    if node.kind == "comparison" and any(side.is_na for side in node.children):
        return "ask for a missing value with is.na(), and put backticks round a column that is named NA"
    return None
