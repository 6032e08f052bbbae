"""The batched path, which the public interface does not show: learners and evaluations for the invented samples."""

from dataclasses import replace
from unittest.mock import Mock, patch

import numpy as np
from reference.studies import DEVELOPMENT, FULL, HORIZON, OUTCOMES, fit

from reportgen import outcomes, pipeline
from reportgen.data.response import BinaryResponse, Response
from reportgen.kernels.draws import Purpose
from reportgen.outcomes.survival.response import SurvivalResponse

TYPES = {
    "binary": outcomes.BINARY,
    "continuous": outcomes.CONTINUOUS,
    "survival": outcomes.SURVIVAL,
    "competing": outcomes.COMPETING,
}


def evaluation(kind, data, predictions, weights=None):
    """The rows must be in order of time, as they are in the files. Survival risks have proportional hazards."""
    y = data[OUTCOMES[kind]["column"]].to_numpy()
    if "time" in OUTCOMES[kind]:
        years = data.years.to_numpy()
        response = SurvivalResponse(((y == 1) & (years <= HORIZON)) * 1.0, years, y, HORIZON, 1 + (kind == "competing"))
    else:
        response = (BinaryResponse if kind == "binary" else Response)(y * 1.0)
    risks = TYPES[kind].link.from_value(np.atleast_2d(np.asarray(predictions, float)))
    plain = TYPES[kind].evaluation(response, replace(risks, linear=kind == "survival"))
    return plain if weights is None else plain.reweighted(np.atleast_2d(np.asarray(weights, float)))


def analysis(kind, predictors=FULL, data=DEVELOPMENT, **settings):
    """The report, and the analysis behind it, with its models and their predictions."""
    spy = Mock(return_value=())
    with patch.object(pipeline, "STEPS", (*pipeline.STEPS, spy)):
        report = fit(kind, predictors, data, **settings)
    return report, spy.call_args.args[0]


def refit(analysed, weights, first=0):
    seeds = [(1, Purpose.BOOTSTRAP, first + each) for each in range(len(weights))]
    with np.errstate(all="ignore"):
        return analysed.models[0].learner.refit(np.asarray(weights, float), seeds)


def predictions(analysed, sample):
    return analysed.predictions[sample][analysed.models[0].name].value[0]
