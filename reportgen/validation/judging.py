"""All that is said of fixed predictions: on the development rows, on held-out rows or in an external sample."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from reportgen.kernels.distributions import z_test
from reportgen.measures import plots
from reportgen.measures.catalogue import C
from reportgen.results.performance import HypothesisTest, Scatter
from reportgen.study.validation_methods import APPARENT, CROSS_VALIDATION, LEAVE_CLUSTER_OUT
from reportgen.validation.bands import band_rows
from reportgen.validation.performance import Assessment, Evaluations, curve_points, difference_rows, performance_rows
from reportgen.validation.plan import Plan


@dataclass(frozen=True)
class Judging:
    plan: Plan
    sample: str
    evaluations: Evaluations
    assessment: Assessment
    shown: Collection[str]  # the other models only stand in comparisons

    @property
    def _independent(self) -> bool:
        """Whether tests hold: no model saw these rows, and one fit predicts them all."""
        return self.sample not in (APPARENT, CROSS_VALIDATION, LEAVE_CLUSTER_OUT)

    def rows(self) -> Iterator[object]:
        for model in self.shown:
            yield from performance_rows(self.plan, self.assessment, self.sample, model)
            yield from self._tests(model)
            yield from self._drawings(model)
            if self.plan.bands:
                yield from band_rows(self.plan.bands, model, self.sample, self.evaluations[model][0])
        if self.sample != APPARENT:
            yield from difference_rows(self.assessment, self.sample)
        if self._independent:
            yield from self._c_differences()

    def _tests(self, model: str) -> Iterator[HypothesisTest]:
        evaluation = self.evaluations[model][0]
        tests = (
            evaluation.tests() if self._independent else evaluation.apparent_tests() if self.sample == APPARENT else {}
        )
        return (
            HypothesisTest(
                model=model, sample=self.sample, name=name, **vars(evaluation.allowing_for_clusters(name, test))
            )
            for name, test in tests.items()
        )

    def _c_differences(self) -> Iterator[HypothesisTest]:
        for (model, against), table in self.assessment.differences.items():
            gap = next(summary for (measure, _), summary in table.items() if measure.name == C.name)
            ratio = np.divide(gap.value, gap.se) if gap.value else 0.0
            test = z_test(ratio, gap.df)
            yield HypothesisTest(model=model, against=against, sample=self.sample, name="c_difference", **vars(test))

    def _drawings(self, model: str) -> Iterator[object]:
        """Of the first repeat."""
        evaluation: Any = self.evaluations[model][0]
        drawn = [
            plots.calibration_line(evaluation, *evaluation.calibration_line()),
            plots.calibration_groups(evaluation),
            plots.roc_cutoffs(evaluation, self.plan.cutoffs),
            *(plot(evaluation) for plot in self.plan.outcome.plots),
        ]
        yield from curve_points(model, self.sample, chain(*drawn))
        yield from (Scatter(model=model, sample=self.sample, **each) for each in self.plan.outcome.scatters(evaluation))
