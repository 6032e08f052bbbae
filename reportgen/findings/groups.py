"""Where the model does worse: clusters and risk bands."""

from collections.abc import Iterator

from reportgen.findings.judged import RATIO, Judged, evidence
from reportgen.results.chosen import OF_ONE_CLASS, chosen_measures, goes_by_calibration
from reportgen.results.judgements import Finding
from reportgen.results.performance import SIGNIFICANCE, Band, Heterogeneity
from reportgen.results.tables import Results
from reportgen.study.validation_methods import CROSS_VALIDATION

REAL_SPREAD = 0.5  # I²
WIDE_FOR_RANKING = 0.1  # a prediction interval
WIDE_FOR_CALIBRATION = 0.5
WIDE_FOR_ONE_CLASS = 0.2  # sensitivity or specificity


def clusters(results: Results) -> Iterator[Finding]:
    for model in results.own_models:
        for sample in dict.fromkeys(each.sample for each in results.rows(Heterogeneity, model=model.name)):
            judged = Judged(results, model, sample)
            if ranges := list(_wide_ranges(judged)):
                yield judged.finding("heterogeneous_clusters", "warning", ranges=ranges)


def _widest_allowed(judged: Judged) -> dict[str, float]:
    """For each measure that is judged."""
    results = judged.results
    ranking = results.outcome.traits.ranking
    chosen = chosen_measures(results)
    widths = dict.fromkeys(OF_ONE_CLASS if judged.model.chosen_cutoffs else (), WIDE_FOR_ONE_CLASS)
    if chosen.is_default or ranking in chosen.names:
        widths[ranking] = WIDE_FOR_RANKING
    if goes_by_calibration(results):
        for name, tolerance in judged.tolerances.items():
            widths[name] = WIDE_FOR_CALIBRATION if tolerance.ideal else WIDE_FOR_CALIBRATION * judged.outcome_spread
    return widths


def _wide_ranges(judged: Judged) -> Iterator[dict[str, object]]:
    for name, width in _widest_allowed(judged).items():
        for each in judged.rows(Heterogeneity, name=name):
            if each.prediction_lower is None or each.prediction_upper is None:
                continue
            if (each.i_squared or 0) > REAL_SPREAD and each.prediction_upper - each.prediction_lower > width:
                yield {"name": name, "at": each.at, "lower": each.prediction_lower, "upper": each.prediction_upper}


def bands(results: Results) -> Iterator[Finding]:
    for judged in evidence(results):
        counted = judged.at(CROSS_VALIDATION) if judged.method.corrected else judged  # counts are never corrected
        tested = [each for each in counted.rows(Band, grade=None) if each.p_value is not None]
        chance = SIGNIFICANCE / max(len(tested), 1) / len(judged.model.evidence)
        short = [
            _understated(each)
            for each in tested
            if (each.p_value or 0) < chance and (each.rate or 0) > RATIO.high * (each.risk or 0)
        ]
        if short:
            yield counted.finding("band_understated", "warning", bands=short)


def _understated(band: Band) -> dict[str, float | None]:
    values = {"lower": band.lower, "upper": band.upper, "observed": band.observed, "expected": band.expected}
    return values | {"rate": band.rate, "risk": band.risk} if band.is_weighted else values


RULES = (clusters, bands)
