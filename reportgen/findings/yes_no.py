"""Does a test that says only yes or no say yes more often with the event than without it?"""

import math
from collections.abc import Iterator

from reportgen.findings.judged import Judged, tested_in
from reportgen.findings.tolerance import RANKING_CHANCE, Bounded
from reportgen.results.chosen import OF_ONE_CLASS
from reportgen.results.judgements import Finding
from reportgen.results.tables import Results


def informativeness(results: Results) -> Iterator[Finding]:
    for model in results.own_models:
        samples = [] if model.has_ranking else tested_in(results, model)
        for judged in samples:
            index = youden_index(judged)
            if index is None or index.lower > 0:
                continue
            shares = {name: row.estimate for name in OF_ONE_CLASS if (row := judged.row(name))}
            if index.at_chance(RANKING_CHANCE / len(samples)).upper < 0:
                yield judged.finding("uninformative_test", "serious", case="inverted", **shares)
            else:
                yield judged.finding("uninformative_test", "warning", case="unproven", **shares)


def youden_index(judged: Judged) -> Bounded | None:
    """Sensitivity plus specificity less 1, with Newcombe's limits from their own. A coin has 0."""
    one, other = judged.measure("sensitivity"), judged.measure("specificity")
    if one is None or other is None:
        return None
    estimate = one.estimate + other.estimate - 1
    below = math.hypot(one.estimate - one.lower, other.estimate - other.lower)
    above = math.hypot(one.upper - one.estimate, other.upper - other.estimate)
    return Bounded("youden_index", estimate, estimate - below, estimate + above)


RULES = (informativeness,)
