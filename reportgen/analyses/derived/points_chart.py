"""Each points chart that the study asks for, validated as a model of its own beside its regression."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.analyses import core
from reportgen.analyses.analysis import Analysis, FittedRegression, at_horizon
from reportgen.analyses.derived.summary import derived_summary
from reportgen.kernels.draws import Purpose
from reportgen.models.base import Model, predicted
from reportgen.models.formula_model import FormulaLearner, FormulaPredictor
from reportgen.models.points import chart_learner
from reportgen.results.performance import Estimate, Resampling
from reportgen.results.row import Row
from reportgen.results.tables import Results


def points_charts(analysis: Analysis, results: Results) -> Iterator[object]:
    for name in (settings.name for settings in analysis.study.model if settings.points):
        pairs = [_beside_its_chart(each, name) for each in analysis.at_each_horizon]
        pair = replace(pairs[0], earlier_horizons=pairs[1:])
        yield from at_horizon(_chart_rows)(pair, results)
        for row in core.validation(pair, results):
            is_overall = isinstance(row, Resampling) or (isinstance(row, Estimate) and row.group is None)
            if is_overall and getattr(row, "model", None) != name:
                yield row


def _chart_rows(pair: Analysis, results: Results) -> list[Row]:
    _, chart = pair.models
    return [chart.summary, *chart.rows]


def _chart(analysis: Analysis, regression: FittedRegression) -> Model:
    parent = regression.applied.model
    sample = regression.applied.sample
    name = f"{parent.name}/points"
    assert isinstance(parent.learner, FormulaLearner)
    slopes = regression.rule.coefficients[0]
    learner = chart_learner(name, regression.predictor, slopes, parent.learner, analysis.plan.outcome.family, sample)
    trained = learner.trainer.train((analysis.study.validation.seed, Purpose.FINAL_FIT))
    predictor = FormulaPredictor(learner.design, trained.rule, learner.imputer)
    summary = derived_summary(parent.summary, name, "points", predictor, sample)
    summary = replace(summary, has_equation=False, libraries=(), definitions=())
    return Model(summary, predictor, learner, trained.rows)


def _beside_its_chart(analysis: Analysis, model: str) -> Analysis:
    """For the chart's overall measures, and their differences from the regression's on the same rows and resamples."""
    regression = next(each for each in analysis.regressions() if each.applied.model.name == model)
    parent = regression.applied.model
    chart = _chart(analysis, regression)
    predictions = {
        name: {parent.name: analysis.predictions[name][parent.name], chart.name: predicted(chart.predictor, sample)}
        for name, sample in analysis.samples.by_name.items()
    }
    return replace(
        analysis,
        study=analysis.study.with_data(subgroups=[]),
        plan=replace(analysis.plan, pairs=((chart.name, parent.name),), group_pairs=(), bands=()),
        models=[parent, chart],
        predictions=predictions,
    )
