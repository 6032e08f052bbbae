"""Do the predictions agree with the outcomes? One verdict for each independent sample, and one for them all."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from reportgen.findings.discrimination import internal_c_if_fallen
from reportgen.findings.judged import Judged, tested_in
from reportgen.findings.shape import bend, wrong_ends
from reportgen.findings.tolerance import CALIBRATION_CHANCE, Bounded, Side, multiplier, stated
from reportgen.kernels.distributions import two_sided
from reportgen.results.analyses import PooledEstimate, Update
from reportgen.results.judgements import Finding
from reportgen.results.performance import SIGNIFICANCE, Resampling
from reportgen.results.tables import Results

FEWEST_POOLED = 3  # samples; with two, the pooled interval says next to nothing
_POOLED_SHARE = 0.25  # of the chance of a false verdict; the samples share the rest
_MEASURE_SHARE = 0.4  # of a sample's share: for the slope, and again for the average
_SHAPE_SHARE = 0.2
_LEAST_CHANCE = 1e-12

Fault = dict[str, Any]  # its `fault` names its phrase
Measures = Mapping[str, Bounded]


def calibration(results: Results, false_verdicts: float = CALIBRATION_CHANCE) -> Iterator[Finding]:
    """`false_verdicts` is the chance that a right model is called miscalibrated in any sample."""
    for model in results.own_models:
        samples = [each for each in tested_in(results, model) if each.method.independent and _is_given(each)]
        if not samples:
            continue
        pooled = _pooled(results, model.name)
        pooled_chance = _POOLED_SHARE * false_verdicts if pooled else 0
        chance = (false_verdicts - pooled_chance) / len(samples)
        yield from filter(None, (_verdict(each, _allowing_for_training(each, chance)) for each in samples))
        if pooled:
            yield _pooled_verdict(samples[0], pooled, pooled_chance)


def _is_given(judged: Judged) -> bool:
    """A random split differs from the training rows only by chance."""
    return not judged.method.internal or isinstance(judged.results.study.validation.split, str)


def _allowing_for_training(judged: Judged, chance: float) -> float:
    """A split tests a fit that is not the final one. Its error from the training rows is no fault of the model."""
    for split in judged.rows(Resampling):
        training = judged.results.sample(judged.sample).used - split.rows
        needed = multiplier(chance) * math.sqrt(1 + split.rows / training)
        return max(two_sided(needed), _LEAST_CHANCE)
    return chance


def _pooled(results: Results, model: str) -> Measures:
    rows = [each for each in results.rows(PooledEstimate, model=model) if each.samples >= FEWEST_POOLED]
    if not any(each.name == results.outcome.traits.level for each in rows):
        return {}
    return {row.name: replace(found, df=row.samples - 1) for row in rows if (found := Bounded.of(row))}


def _phrase(judged: Judged, row: Bounded, side: Side) -> Fault:
    if row.name != judged.results.outcome.traits.slope:
        fault = "too_high" if side is Side.BELOW else "too_low"
    elif side is Side.ABOVE:
        fault = "too_alike"
    else:
        fault = "too_extreme" if row.estimate > 0 else "unrelated"
    return {"fault": fault, "measure": stated(row)}


def _breaches(judged: Judged, measures: Measures, chance: float) -> list[Fault]:
    return [
        _phrase(judged, measures[name], side)
        for name, tolerance in judged.tolerances.items()
        if name in measures and (side := tolerance.breach(measures[name], chance))
    ]


def _quoted(judged: Judged, measures: Measures) -> list[dict[str, Any]]:
    names = (judged.results.outcome.traits.ranking, *judged.tolerances)
    return [stated(measures[name]) for name in names if name in measures]


def _verdict(judged: Judged, chance: float) -> Finding | None:
    names = (judged.results.outcome.traits.ranking, *judged.tolerances)
    measures = {name: row for name in names if (row := judged.measure(name))}
    if faults := _breaches(judged, measures, _MEASURE_SHARE * chance):
        return judged.finding("miscalibrated", "serious", case="sample", faults=faults, ends=_ends(judged, faults))
    if fault := bend(judged, _SHAPE_SHARE * chance):
        return judged.finding("miscalibrated", "serious", case="sample", faults=[fault], ends=[])
    if suspected := _suspected(judged, measures):
        return judged.finding("calibration_inconclusive", "warning", case="suspected", faults=suspected)
    return _without_faults(judged, measures)


def _ends(judged: Judged, faults: list[Fault]) -> list[dict[str, str]]:
    """What a wrong slope means, where it is the only fault."""
    [first, *others] = (each["fault"] for each in faults)
    return wrong_ends(judged) if first in ("too_extreme", "too_alike") and not others else []


def _suspected(judged: Judged, measures: Measures) -> list[Fault]:
    """Faults that would stand if nothing else had been looked at. They rule out praise."""
    if faults := _breaches(judged, measures, SIGNIFICANCE):
        return faults
    fault = bend(judged, SIGNIFICANCE)
    return [fault] if fault else []


def _without_faults(judged: Judged, measures: Measures) -> Finding | None:
    tolerances = judged.tolerances
    absent = [name for name in tolerances if name not in measures]
    if len(absent) == len(tolerances) or not judged.model.has_calibration:
        return None
    if absent:
        return judged.finding("calibration_inconclusive", "warning", case="partial", absent=absent)
    if all(tolerance.holds(measures[name]) for name, tolerance in tolerances.items()):
        return judged.finding("calibration_close", "note", measures=_quoted(judged, measures))
    wide = [
        stated(measures[name])
        for name, tolerance in tolerances.items()
        if not (tolerance.admits(measures[name].estimate) and tolerance.doubled().holds(measures[name]))
    ]
    if wide:
        return judged.finding("calibration_inconclusive", "warning", case="wide", measures=wide)
    is_updated = any(each.updated_model for each in judged.rows(Update, chosen=True))
    code = "calibration_acceptable" if is_updated or internal_c_if_fallen(judged) else "carries_over"
    return judged.finding(code, "note", measures=_quoted(judged, measures), slight=_slight_faults(judged, measures))


def _slight_faults(judged: Judged, measures: Measures) -> list[Fault]:
    return [
        _phrase(judged, measures[name], side)
        for name, tolerance in judged.tolerances.items()
        if (side := tolerance.leaning(measures[name]))
    ]


def _pooled_verdict(first: Judged, pooled: Measures, chance: float) -> Finding:
    """A fault that is too slight to show in any one sample can show in them all."""
    counts = [int(pooled[name].df or 0) + 1 for name in first.tolerances if name in pooled]
    samples = max(counts)
    if faults := _breaches(first, pooled, chance / len(first.tolerances)):
        finding = first.finding("miscalibrated", "serious", case="pooled", samples=samples, faults=faults)
    else:
        finding = first.finding("pooled_performance", "note", samples=samples, measures=_quoted(first, pooled))
    return replace(finding, sample=None)


RULES = (calibration,)
