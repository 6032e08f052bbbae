"""For a model of one number: the outcome and the fitted values against that number."""

from collections.abc import Iterator

from reportgen.analyses.analysis import Analysis
from reportgen.measures import plots
from reportgen.results.performance import Scatter
from reportgen.results.tables import Results


def against_predictor(analysis: Analysis, results: Results) -> Iterator[Scatter]:
    for each in analysis.applied_everywhere():
        summary = each.model.summary
        if summary.fixed or len(summary.columns) != 1:
            continue
        [column] = summary.columns
        values = each.sample.in_set(0).frame[column]
        if values.dtype == float and analysis.plan.outcome.scatters(analysis.evaluation(each)):
            rows = plots.even_rows(len(values), plots.SCATTER_POINTS)
            yield Scatter(
                model=summary.name,
                sample=each.label,
                name="single_predictor",
                x=values.to_numpy()[rows],
                y=each.sample.response.y[rows],
                fitted=each.predictions.value[0, rows],
                label=column,
            )
