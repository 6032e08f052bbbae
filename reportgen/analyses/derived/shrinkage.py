"""The final model: coefficients shrunk by the bootstrap's slope, and the intercept or baseline estimated again."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analyses.analysis import Analysis, FittedRegression
from reportgen.analyses.derived.summary import derived_summary
from reportgen.models.additive import levels_for
from reportgen.results.bedside import Shrinkage
from reportgen.results.models import Coefficient
from reportgen.results.row import Row
from reportgen.results.tables import Results
from reportgen.study.validation_methods import BOOTSTRAP

# Below it, nearly all that the model found is noise. Noise alone can give more, so the slope's interval counts too.
LEAST_SLOPE = 0.2


def shrunk_models(analysis: Analysis, results: Results) -> Iterator[Row]:
    """The slope at the leading horizon serves them all, so that the shrunk model stays one model."""
    leading = results.at(analysis.study.outcome.leading_horizon)
    for regression in analysis.regressions():
        if shrinkage := _shrinkage(regression, leading):
            yield shrinkage
            if shrinkage.shrunk_model:
                factor = min(shrinkage.slope or 1, 1)
                yield from _shrunk(analysis, regression, shrinkage.shrunk_model, factor)


def _shrinkage(regression: FittedRegression, results: Results) -> Shrinkage | None:
    """A penalty has shrunk the coefficients already. So has Firth's, but it also pulls the risks towards a half."""
    model = regression.applied.model.summary
    name = f"{model.name}/shrunk"
    if model.method == "firth":
        return Shrinkage(model=model.name, case="intercept", shrunk_model=name)
    row = results.measure(model.name, BOOTSTRAP, results.outcome.traits.slope)
    if model.penalty is not None or row is None:
        return None
    if model.competing_models:
        return Shrinkage(model=model.name, case="competing_events")
    if model.strata:
        return Shrinkage(model=model.name, case="strata")
    if regression.predictor.design.offsets:
        return Shrinkage(model=model.name, case="offset")
    slope = row.estimate
    if slope is None or slope < LEAST_SLOPE or (row.lower is not None and row.lower <= 0):
        return Shrinkage(model=model.name, case="no_signal", slope=slope)
    return Shrinkage(model=model.name, case="shrunk" if slope < 1 else "not_needed", slope=slope, shrunk_model=name)


def _shrunk(analysis: Analysis, regression: FittedRegression, name: str, factor: float) -> Iterator[Row]:
    parent = regression.applied.model
    sample = regression.applied.sample
    rule = regression.rule
    family = analysis.plan.outcome.family
    sums = (factor * (each.link - rule.levels[0]) for each in regression.applied.predictions.sets)
    level = np.mean([levels_for(family, sample.response, each, np.ones_like(each)) for each in sums], axis=0)
    shrunk = replace(rule, coefficients=[factor * rule.coefficients[0]], levels=[level])
    predictor = replace(regression.predictor, rule=shrunk, earlier=())
    summary = derived_summary(parent.summary, name, "shrunk", predictor, sample)
    yield replace(summary, fixed=True, libraries=())
    for row in parent.rows:
        if isinstance(row, Coefficient):
            is_slope = row.term != "Intercept"
            yield Coefficient(model=name, term=row.term, estimate=factor * row.estimate if is_slope else level[0, 0])
