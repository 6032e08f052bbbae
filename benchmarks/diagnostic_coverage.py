"""How often the intervals and tests at a cut-off are right, in simulated studies of a device against a reader.

    python benchmarks/diagnostic_coverage.py [RUNS]

Both tests call a row positive where a normal reading passes a cut-off, so every true value is known exactly.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.analyses.performance.predictive_values import at_prevalences
from reportgen.data.predictions import Predictions
from reportgen.data.response import BinaryResponse
from reportgen.kernels.intervals import IDENTITY
from reportgen.outcomes.binary import BINARY
from reportgen.results.performance import Estimate
from reportgen.validation.operating_points import OperatingPoints
from reportgen.validation.performance import assess, difference_rows, performance_rows
from reportgen.validation.plan import Plan
from reportgen.validation.workers import quiet_arithmetic

SPECIFICITY = 0.9
PREVALENCE = 0.05
MODELS = ("reader", "device")


@dataclass(frozen=True)
class Design:
    subjects: int  # with the condition; twice as many are without
    rows: int  # the most that a subject has
    reader: float  # its sensitivity
    device: float

    def __str__(self) -> str:
        return f"{self.subjects} cases, up to {self.rows} rows, {self.device:.0%} against {self.reader:.0%}"


DESIGNS = [
    Design(subjects, rows, reader, device)
    for subjects, rows in ((30, 1), (100, 1), (15, 5), (30, 5), (100, 5))
    for reader, device in ((0.85, 0.85), (0.95, 0.90))
]


def _evaluations(design: Design, random: np.random.Generator) -> dict[str, list]:
    """A reading's variance is 30% the subject's, 20% the subject's for that test, 30% the row's and 20% noise."""
    count = 3 * design.subjects
    subjects = np.repeat(np.arange(count), random.integers(1, design.rows + 1, count))
    is_case = subjects < design.subjects
    shared = 0.3**0.5 * (random.normal(size=count)[subjects] + random.normal(size=len(subjects)))
    evaluations = {}
    for name, sensitivity in zip(MODELS, (design.reader, design.device), strict=True):
        own = 0.2**0.5 * (random.normal(size=count)[subjects] + random.normal(size=len(subjects)))
        calls = (shared + own < special.ndtri(np.where(is_case, sensitivity, 1 - SPECIFICITY))).astype(float)[None]
        predictions = Predictions(calls, calls, linear=False, gives="yes-no")
        response = BinaryResponse(is_case.astype(float))
        evaluations[name] = [BINARY.evaluation(response, predictions, subjects if design.rows > 1 else None)]
    return evaluations


def _holds(row: Estimate, truth: float) -> bool:
    return row.lower is not None and row.upper is not None and row.lower <= truth <= row.upper


def _verdicts(design: Design, random: np.random.Generator) -> Iterator[tuple[str, bool]]:
    evaluations = _evaluations(design, random)
    points = dict.fromkeys(MODELS, OperatingPoints("yes-no", (None,)))
    for kind in ("exact", "Wilson"):
        settings = {"cutoffs": (), "thresholds": None, "bands": (), "pairs": (("device", "reader"),)}
        plan = Plan(outcome=BINARY, by_model=points, exact=kind == "exact", **settings)
        assessment = assess(plan, evaluations)
        rows = {row.name: row for row in performance_rows(plan, assessment, "sample", "device")}
        yield kind, _holds(rows["sensitivity"], design.device)
    ppv, _ = at_prevalences(rows, [PREVALENCE])
    found = design.device * PREVALENCE
    yield "PPV", _holds(ppv, found / (found + (1 - SPECIFICITY) * (1 - PREVALENCE)))

    truth = design.device - design.reader
    [row] = (each for each in difference_rows(assessment, "sample") if each.name == "sensitivity")
    [gap] = (each for key, each in assessment.differences["device", "reader"].items() if key.measure.name == row.name)
    wald_lower, wald_upper = IDENTITY.interval(gap.value, gap.se, gap.df)
    yield "difference", _holds(row, truth)
    yield "by Wald", wald_lower <= truth <= wald_upper
    yield "non-inferior", row.lower > truth  # wrongly, with the margin at the true difference
    if truth == 0:
        yield "p < 0.05", gap.pairs.test(gap.value, gap.se, gap.df).p_value < 0.05


def main(runs: int) -> None:
    random = np.random.default_rng(1)
    for design in DESIGNS:
        tallies = defaultdict(list)
        for _ in range(runs):
            for name, verdict in _verdicts(design, random):
                tallies[name].append(verdict)
        print(f"{design}: " + ", ".join(f"{name} {np.mean(each):.1%}" for name, each in tallies.items()), flush=True)


if __name__ == "__main__":
    with quiet_arithmetic():
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
