"""The size and the baseline of each stratum of a Cox model."""

from collections.abc import Iterator

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.models.formula_model import fitted_matrix
from reportgen.results.models import Stratum
from reportgen.results.tables import Results


def strata(analysis: Analysis, results: Results) -> Iterator[Stratum]:
    """With competing events no one baseline gives the risk."""
    for regression in analysis.regressions():
        rule = regression.rule
        if not rule.is_stratified:
            continue
        stratum = fitted_matrix(regression.applied.model)[0, -1]
        has_event = regression.applied.sample.response.y
        for place, levels in enumerate(regression.predictor.design.stratum_levels):
            level = rule.levels[0][0, place, -1] if len(rule.levels) == 1 else np.nan
            yield Stratum(
                model=regression.applied.model.name,
                levels=levels,
                rows=int(np.sum(stratum == place)),
                events=int(has_event[stratum == place].sum()),
                baseline_survival=np.exp(-np.exp(level)),
                log_baseline_hazard=level,
            )
