"""Tell an equation that gives a risk, such as 1/(1 + exp(-x)) or 1 - 0.9^exp(x), from a linear predictor.

Papers write a risk in many ways, so the equation is probed and not matched against patterns. Its exponentials are set
to values from nearly 0 to huge. A risk moves with them but stays between 0 and 1; a linear predictor that merely has
an exponential term does not.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.data.predictions import Link
from reportgen.errors import InputError
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.tree import Node, excerpt
from reportgen.kernels.arrays import Array

_EXPONENTS = np.array([-30.0, -1, 0, 1, 30])
_ROUNDING = 1e-9


@dataclass(frozen=True)
class RiskForm:
    scale: Literal["probability", "percent"]
    linear: bool  # it is the outcome's own inverse link of a linear predictor


def risk_form(root: Node, evaluator: Evaluator, link: Link) -> RiskForm | None:
    """None for a linear predictor. I() round the whole equation says that it is one."""
    if not link.is_risk or root.bare.calls("I"):
        return None
    for exponentials in _groups_to_vary(root):
        probes = _probes(root, exponentials, evaluator)
        if not probes.size or probes.min() < -_ROUNDING or not np.ptp(probes, axis=0).any():
            continue
        if probes.max() <= 1 + _ROUNDING:
            return RiskForm("probability", _is_linear(root, probes, link))
        if 50 < probes.max() <= 100 + _ROUNDING:
            return RiskForm("percent", _is_linear(root, probes / 100, link))
    if root.bare.calls("exp") and root.columns:
        raise InputError(
            f"The equation {excerpt(root.text)} looks like odds or a hazard ratio, not a linear predictor: leave out "
            "exp(), or put I() round the whole equation if it is the linear predictor."
        )
    return None


def _is_linear(root: Node, risks: Array, link: Link) -> bool:
    if _follows_link(risks, link):
        return True
    if _follows_link(1 - risks, link):
        raise InputError(
            f"The equation {excerpt(root.text)} gives the chance of no event: write 1 - (…) for the risk, or give only "
            "its linear predictor."
        )
    return False


def _follows_link(risks: Array, link: Link) -> bool:
    """Whether the link of the risk rises or falls by 1 with the exponent."""
    steps = np.diff(link.forward(risks[1:-1]), axis=0)
    return bool(np.allclose(np.abs(steps), 1, atol=1e-6))


def _is_exponential(node: Node) -> bool:
    return (node.calls("exp") or node.kind == "power") and bool(node.children[-1].columns)


def _outermost(nodes: Collection[Node]) -> Iterator[Node]:
    for node in nodes:
        if _is_exponential(node):
            yield node
        else:
            yield from _outermost(node.children)


def _groups_to_vary(root: Node) -> Iterator[set[Node]]:
    """The outermost exponentials, then those just inside them, and so on. At each depth: all, then the first alone."""
    exponentials = list(_outermost([root]))
    while exponentials:
        yield set(exponentials)
        if len(exponentials) > 1:
            yield {exponentials[0]}
        exponentials = list(_outermost([child for each in exponentials for child in each.children]))


def _probes(root: Node, exponentials: set[Node], evaluator: Evaluator) -> Array:
    """The equation's values [exponents, rows], for the rows where it is defined."""
    values = np.array([evaluator.unchecked(_replaced(root, exponentials, value)) for value in np.exp(_EXPONENTS)])
    return values[:, ~np.isnan(values).any(axis=0)]


def _replaced(node: Node, parts: set[Node], number: float) -> Node:
    if node in parts:
        return Node("number", number=number)
    return replace(node, children=tuple(_replaced(child, parts, number) for child in node.children))
