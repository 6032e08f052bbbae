from collections.abc import Mapping

import numpy as np

from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.kernels.sample_size import Needed, develop_continuous, validate_continuous
from reportgen.measures import catalogue, plots
from reportgen.outcomes.base import OutcomeType
from reportgen.outcomes.continuous.evaluation import ContinuousEvaluation
from reportgen.outcomes.continuous.families import Linear
from reportgen.results.outcome import OutcomeTraits
from reportgen.results.performance import Estimate


def _development_size(sample: Sample, parameters: int, r2: float) -> Needed:
    return develop_continuous(parameters, r2, sample.response.y.mean(), sample.response.y.std(ddof=1))


def _validation_size(evaluation: ContinuousEvaluation, estimates: Mapping[str, Estimate]) -> Needed:
    return validate_continuous(estimates["r2"].estimate or 0, evaluation.variance().value[0])


CONTINUOUS: OutcomeType[Response, ContinuousEvaluation] = OutcomeType(
    name="continuous",
    traits=OutcomeTraits(
        wording=("continuous",),
        level="calibration_intercept",
        by_group=("r2", "calibration_slope", "calibration_intercept"),
        compared=("r2", "rmse", "mae", "c"),
    ),
    read_response=lambda columns: (columns.frame, Response(columns.amounts())),
    evaluation=ContinuousEvaluation,
    families={"linear": Linear()},
    measures=catalogue.CONTINUOUS,
    headline=("r2", "rmse", "calibration_slope", "calibration_intercept", "c"),
    describe=lambda response: {"observed": np.average(response.y, weights=response.sampling_weights)},
    plots=(plots.distribution,),
    scatters=plots.residuals,
    development_size=_development_size,
    validation_size=_validation_size,
)
