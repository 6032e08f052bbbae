"""Observed against predicted risk over time, in groups of predicted risk."""

from collections.abc import Iterator

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.sample import Sample
from reportgen.measures import plots
from reportgen.models.base import Model
from reportgen.models.formula_model import FormulaPredictor
from reportgen.outcomes.survival.evaluation import SurvivalEvaluation
from reportgen.results.performance import FEWEST_SUBJECTS, CurvePoint
from reportgen.results.tables import Results
from reportgen.validation.over_sets import pooled_points
from reportgen.validation.performance import curve_points

_NAMES = {1: ["All"], 2: ["Lower risk", "Higher risk"], 3: ["Low risk", "Middle risk", "High risk"]}
_OBSERVED_POINTS = 61
_AT_RISK_POINTS = 6
_AVERAGED_ROWS = 5000


def risk_over_time(analysis: Analysis, results: Results) -> Iterator[CurvePoint]:
    for each in analysis.calibrated_everywhere():
        times = analysis.plan.outcome.family.times(each.sample.response)
        evaluation = analysis.evaluation(each)
        if isinstance(evaluation, SurvivalEvaluation) and len(times):
            yield from _curves(each.model, each.label, each.sample, evaluation)


def _curves(model: Model, label: str, sample: Sample, evaluation: SurvivalEvaluation) -> Iterator[CurvePoint]:
    sets = (_in_one_set(model, sample.in_set(place), each) for place, each in enumerate(evaluation.sets()))
    for point in pooled_points(sets, evaluation.link.limits):
        if point.name == "at_risk":
            point = point._replace(y=round(point.y, 0))
        yield from curve_points(model.name, label, [point])


def _in_one_set(model: Model, sample: Sample, evaluation: SurvivalEvaluation) -> plots.Points:
    groups = evaluation.risk_groups(len(_NAMES))
    for place, label in enumerate(_NAMES[groups.max() + 1]):
        rows = np.flatnonzero(groups == place)
        part = evaluation.take(rows)
        if part.subject_count >= FEWEST_SUBJECTS:
            some = sample.take(rows[plots.even_rows(len(rows), _AVERAGED_ROWS)])
            yield from _observed(part, label)
            yield from _predicted(model, some, part, label)
            yield from _at_risk(part, label)


def _observed(part: SurvivalEvaluation, label: str) -> plots.Points:
    """As far as anyone in the group is followed."""
    horizon = part.response.horizon
    last = part.response.time[-1]
    times = np.linspace(0, horizon, _OBSERVED_POINTS)
    times = np.append(times[times < last], min(horizon, last))
    return plots.points("observed_risk", times, part.censoring.risk_by(times)[0], group=label)


def _predicted(model: Model, some: Sample, part: SurvivalEvaluation, label: str) -> plots.Points:
    """A model that knows only the horizon gets one point."""
    risks = {part.response.horizon: part.expected.value[0]}
    if isinstance(model.predictor, FormulaPredictor):
        risks = model.predictor.earlier_risks(some) | risks
    return plots.points("predicted_risk", np.array(list(risks)), np.array(list(risks.values())), group=label)


def _at_risk(part: SurvivalEvaluation, label: str) -> plots.Points:
    times = np.linspace(0, part.response.horizon, _AT_RISK_POINTS)
    followed = len(part.response.time) - part.response.time.searchsorted(times)
    return plots.points("at_risk", times, followed, group=label)
