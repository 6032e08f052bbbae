from collections.abc import Mapping

import numpy as np

from reportgen.data.response import BinaryResponse
from reportgen.kernels.sample_size import Needed, develop_binary, validate_binary
from reportgen.measures import catalogue, plots
from reportgen.outcomes.base import OutcomeType
from reportgen.outcomes.binary.evaluation import BinaryEvaluation
from reportgen.outcomes.binary.families import FirthLogistic, Logistic
from reportgen.results.outcome import OutcomeTraits
from reportgen.results.performance import Estimate


def _validation_size(evaluation: BinaryEvaluation, estimates: Mapping[str, Estimate]) -> Needed:
    return validate_binary(evaluation.observed.value[0], estimates["c"].estimate or 0.5, evaluation.predictions.link[0])


BINARY: OutcomeType[BinaryResponse, BinaryEvaluation] = OutcomeType(
    name="binary",
    traits=OutcomeTraits(wording=("risk", "binary"), is_risk=True, has_events=True, has_classes=True, roc_area="c"),
    read_response=lambda columns: (columns.frame, BinaryResponse(columns.statuses().astype(float))),
    evaluation=BinaryEvaluation,
    families={"logistic": Logistic(), "firth": FirthLogistic()},
    measures=catalogue.BINARY,
    curve_measures=catalogue.BINARY_CURVE,
    headline=("c", "calibration_slope", "oe_ratio", "scaled_brier"),
    describe=lambda response: {"observed": np.average(response.y, weights=response.sampling_weights)},
    plots=(plots.roc, plots.distribution_by_outcome),
    development_size=lambda sample, parameters, r2: develop_binary(parameters, r2, sample.response.y.mean()),
    validation_size=_validation_size,
)
