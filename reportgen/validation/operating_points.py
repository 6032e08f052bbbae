"""Where each model turns positive: at its own cut-offs, the study's, or one that is chosen for a target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

import numpy as np

from reportgen.data.predictions import Calls, Predictions
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array
from reportgen.measures.evaluation import Evaluation
from reportgen.measures.risk import of_risks
from reportgen.measures.target import thresholds_for
from reportgen.study.scales import Gives
from reportgen.study.schema import ModelSettings, Study, Target


@dataclass(frozen=True)
class OperatingPoints:
    """Of one model."""

    gives: Gives
    cutoffs: tuple[float | None, ...]  # in its own units; None for the one point of a yes-no test
    are_chosen: bool = True  # by the author, not by default
    target: Target | None = None
    chosen: float | None = None  # for the target, once the model is fitted; it then leads the cut-offs

    @classmethod
    def of(cls, study: Study, model: ModelSettings, risks: Sequence[float]) -> "OperatingPoints":
        """`risks` are the study's cut-offs."""
        if model.gives == "yes-no":
            return cls(model.gives, (None,))
        if model.cutoffs:
            return cls(model.gives, tuple(dict.fromkeys(model.cutoffs)))
        target = study.target_of(model)
        if model.gives != "predictions":
            return cls(model.gives, (), bool(target), target)
        return cls(model.gives, tuple(risks), bool(target or study.decision.cutoffs), target)

    def chosen_in(self, development: Evaluation | None, model: str) -> "OperatingPoints":
        """With the cut-off for the target."""
        if self.target is None:
            return self
        if development is None:
            raise InputError(
                f'Model "{model}" has no values in the development data, where the cut-off for the '
                f"{setting('target')} is chosen: supply them, or give the model its own {setting('cutoffs')}."
            )
        threshold = median_low(thresholds_for(self.target, of_risks(each)).item() for each in development.sets())
        if not np.isfinite(threshold):
            raise InputError(
                f'No cut-off of model "{model}" reaches that specificity in the development data, short of calling '
                f"everyone negative: lower the {setting('target')}."
            )
        chosen = development.predictions.threshold(threshold)
        return replace(self, chosen=chosen, cutoffs=tuple(dict.fromkeys((chosen, *self.cutoffs))))

    def rechosen(self, refitted: Evaluation, counts: Array, training: Predictions | None = None) -> Evaluation:
        """With the calls that each refit makes at a cut-off chosen in its own training rows, which `counts` give.

        `training` are its predictions for those rows, if it imputed them for itself.
        """
        predictions = refitted.predictions
        if self.target is None or self.chosen is None:
            return refitted
        chosen_in = refitted if training is None else replace(refitted, predictions=training, _shared={})
        thresholds = thresholds_for(self.target, of_risks(chosen_in.reweighted(counts)))
        first, *others = (
            replace(each, calls=Calls(self.chosen, each.value >= thresholds)) for each in predictions.sets
        )
        return replace(refitted, predictions=replace(first, others=tuple(others)))
