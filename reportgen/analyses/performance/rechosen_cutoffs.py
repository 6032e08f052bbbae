"""Internal validation of the one thing that is learnt about a model made elsewhere: its cut-off for a target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.predictions import Predictions
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Seed
from reportgen.models.base import Refits
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results
from reportgen.study.validation_methods import method_of
from reportgen.validation.held_out import AsFitted
from reportgen.validation.methods import Validation


@dataclass(frozen=True)
class _Unchanged:
    """A learner whose every refit predicts the same, so that only the cut-off is chosen anew."""

    predictions: Predictions
    holds_interpreter: bool = False
    width: int = 1

    def refit(self, counts: Array, seeds: Sequence[Seed]) -> Refits:
        repeated = self.predictions.changed(lambda each: np.repeat(each, len(counts), axis=0))
        return Refits(repeated, rescued=np.zeros(len(counts), bool))


def rechosen_cutoffs(analysis: Analysis, results: Results) -> Iterator[Estimate]:
    """Only the measures at that cut-off: resampling cannot tell whether the model itself has seen these rows."""
    development = analysis.samples.development
    if development is None:
        return
    study = analysis.study.with_data(subgroups=[])
    plan = replace(analysis.plan, pairs=(), group_pairs=(), thresholds=None, bands=(), curves=False)
    for each in analysis.applied(development):
        at = each.model.summary.target_cutoff
        if at is None or each.model.learner:
            continue
        model = replace(each.model, learner=_Unchanged(each.predictions))
        fitted = AsFitted(plan, each.sample, {model.name: each.predictions})
        for row in Validation(study, plan, [model], analysis.workers).internal([fitted]):
            if type(row) is Estimate and (row.at, row.group) == (at, None) and method_of(row.sample).validates:
                yield row
