"""Has calibration, ranking or the population changed over the periods? One finding for each model and series."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from scipy import special

from reportgen.findings.caution import accepts_caution
from reportgen.findings.data import SHIFTED_PSI
from reportgen.findings.judged import Judged
from reportgen.findings.stretches import FEWEST, PeriodReading, Stretch, surest
from reportgen.findings.tolerance import multiplier
from reportgen.prose.formatting import decimals
from reportgen.results.chosen import OF_ONE_CLASS
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.monitoring import BackTest, CusumPoint, Period
from reportgen.results.samples import Characteristic
from reportgen.results.tables import Results
from reportgen.results.timeline import Series, first_alarm, series_of, watched
from reportgen.study.validation_methods import label_of

# The least changes that matter.
LEAST_RATIO = 1.15  # of two O/E ratios
LEAST_MEAN_ERROR = 0.1  # in standard deviations of the outcome
LEAST_SLOPE = 0.2
LEAST_RANKING = 0.025  # of c, which is 0.05 of Gini; also of a test's sensitivity or specificity
LEAST_PSI = 0.1

# Shares of the chance of a false finding.
_LEVEL_SHARE = 0.45
_SLOPE_SHARE = 0.2
_RANKING_SHARE = 0.25
_POPULATION_SHARE = 0.1
_SERIOUS_CHANCE = 0.001
_PSI_BINS = 10

Values = dict[str, Any]  # of one change; its `kind` names its sentence


def drift(results: Results) -> Iterator[Finding]:
    every = [(model, series) for model in results.own_models for series in watched(results, model) if len(series) > 1]
    for model, series in every:
        watch = _Watch(results, model, series, results.study.monitoring.drift_chance / len(every))
        if finding := watch.finding():
            yield finding


@dataclass(frozen=True)
class _Watch:
    results: Results
    model: ModelSummary
    series: Series
    chance: float  # of a false finding

    @property
    def judged(self) -> Judged:
        return Judged(self.results, self.model, self.series[-1].sample)

    def finding(self) -> Finding | None:
        level = self._level()
        changes = [*filter(None, [level, self._slope()]), *self._ranking(), *self._population()]
        alarm = self._alarm()
        if not changes:
            return self.judged.finding("cusum_alarm", "warning", **alarm) if alarm else None
        is_serious = any(each.get("is_serious") for each in changes)
        return self.judged.finding("drift", "serious" if is_serious else "warning", changes=changes, alarm=alarm)

    def _alarm(self) -> Values | None:
        periods = {(each.sample, each.group): each for each in self.series}
        points = self.results.rows(CusumPoint, model=self.model.name)
        points = [each for each in points if (each.sample, each.group) in periods]
        for direction in ("rise", "fall"):
            if (point := first_alarm(points, direction)) is None:
                continue
            period = periods[point.sample, point.group]
            level = self.judged.at(period.sample).row(self.results.outcome.traits.level, group=period.group)
            estimate = level.estimate if level else None
            if direction == "rise" or not accepts_caution(self.results, self.model.name, estimate):
                return {"direction": direction, "period": period.level}
        return None

    def _readings(self, name: str, weight: Callable[[Period], float], least: float) -> list[PeriodReading]:
        """`weight` counts events, or the like. A period needs `least` of them."""
        rows = (
            (each, self.results.measure(self.model.name, each.sample, name, None, each.group)) for each in self.series
        )
        readings = [
            PeriodReading(period, row.estimate, row.se or 0, weight(period), row.df)
            for period, row in rows
            if row and row.estimate is not None and weight(period) > least
        ]
        by_sample = groupby(readings, lambda each: each.period.sample)
        return [each for sample, own in by_sample for each in self._allowing_for_repeats(name, sample, list(own))]

    def _allowing_for_repeats(self, name: str, sample: str, readings: list[PeriodReading]) -> list[PeriodReading]:
        """A subject or sampling unit that is in several periods makes them agree, so they tell less than they seem to.

        The whole sample's error allows for that. The periods' errors are raised until together they give it.
        """
        summary = self.results.sample(sample)
        whole = self.results.measure(self.model.name, sample, name)
        may_repeat = summary.has_repeats or self.results.design(sample)
        as_if_apart = math.hypot(*(each.weight * each.se for each in readings)) / sum(each.weight for each in readings)
        if not (may_repeat and whole and whole.se and whole.se > as_if_apart > 0):
            return readings
        return [replace(each, se=each.se * whole.se / as_if_apart) for each in readings]

    def _expected_events(self, period: Period) -> float:
        [test] = self.results.rows(BackTest, model=self.model.name, sample=period.sample, group=period.group)
        return period.subjects * (test.expected or 0)

    def _pairs(self, period: Period) -> float:
        """About the count of the scarcer outcome, which a ranking's precision follows."""
        if period.events is None:
            return period.rows
        if not self.results.outcome.traits.has_classes:
            return period.events
        return period.events * (period.rows - period.events) / period.rows

    def _sure(self, kind: str, name: str, stretch: Stretch | None, share: float, is_harmful: bool) -> Values | None:
        if stretch is None or stretch.p_value >= share * self.chance:
            return None
        digits = self.results.definition(name).digits
        return {
            "kind": kind,
            "name": name,
            "first": stretch.periods[0].level,
            "periods": len(stretch.periods),
            "is_to_the_end": stretch.is_to_the_end,
            "estimate": stretch.estimate,
            "others": stretch.others,
            "digits": decimals(max(abs(stretch.estimate), abs(stretch.others))) if digits is None else digits,
            "is_serious": is_harmful and stretch.is_to_the_end and stretch.p_value < _SERIOUS_CHANCE * share,
        }

    def _level(self) -> Values | None:
        if not self.model.has_calibration:
            return None
        name = self.results.outcome.traits.level
        tolerance = self.judged.tolerances[name]

        def is_sound(value: float) -> bool:
            is_cautious = value < tolerance.ideal and accepts_caution(self.results, self.model.name, value)
            return is_cautious or tolerance.admits(value)

        def matters(estimate: float, others: float) -> bool:
            if tolerance.is_ratio:
                return max(estimate, others) > LEAST_RATIO * min(estimate, others)
            return abs(estimate - others) > LEAST_MEAN_ERROR * self.judged.outcome_spread

        weight = self._expected_events if tolerance.is_ratio else lambda period: period.subjects
        stretch = surest(self._readings(name, weight, 0), matters)
        if stretch is None:
            return None
        is_harmless = is_sound(stretch.estimate)
        if is_harmless and is_sound(stretch.others) and stretch.estimate < stretch.others:  # a turn to the safe side
            return None
        return self._sure("level", name, stretch, _LEVEL_SHARE, is_harmful=not is_harmless)

    def _slope(self) -> Values | None:
        """A slope from few events is biased, so such periods are passed over."""
        name = self.results.outcome.traits.slope
        stretch = surest(self._readings(name, self._pairs, FEWEST), lambda one, other: abs(one - other) > LEAST_SLOPE)
        is_off = bool(stretch and not self.judged.tolerances[name].admits(stretch.estimate))
        return self._sure("slope", name, stretch, _SLOPE_SHARE, is_off)

    def _ranking(self) -> Iterator[Values]:
        """Only a fall calls for action. It can come from a change of the population, so it is never serious."""
        names = [self.results.outcome.traits.ranking] if self.model.has_ranking else OF_ONE_CLASS
        for name in names:
            stretch = surest(self._readings(name, self._pairs, 1), lambda one, other: other - one > LEAST_RANKING)
            if change := self._sure("ranking", name, stretch, _RANKING_SHARE / len(names), is_harmful=False):
                yield change

    def _population(self) -> Iterator[Values]:
        """Of the predictions; the inputs, which all models share, go with the first."""
        results = self.results
        timeline = next(each for each in series_of(results.periods) if self.series[-1] in each)
        periods = {(each.sample, each.group): each for each in timeline}
        by_column: dict[str | None, dict[Period, float]] = {}
        for row in results.shifts:
            is_own = row.model == self.model.name or (row.column and self.model is results.models[0])
            if is_own and row.psi is not None and (period := periods.get((label_of(row.sample), str(row.group)))):
                by_column.setdefault(row.column, {})[period] = row.psi
        chance = _POPULATION_SHARE * self.chance / max(sum(map(len, by_column.values())), 1)
        moved = {column: found for column, own in by_column.items() if (found := self._moved(column, own, chance))}
        if None in moved:
            yield {"kind": "predictions", **moved.pop(None)}
        if moved:
            inputs = [{"column": column, **found} for column, found in moved.items()]
            yield {"kind": "inputs", "inputs": sorted(inputs, key=lambda each: -each["psi"])}

    def _moved(self, column: str | None, indices: dict[Period, float], chance: float) -> Values | None:
        """The highest index, if it is large and surely above that of another period.

        A sample that differs from the first in the same way throughout has not drifted. The square root of an index
        is a distance, whose standard error is about one over the square root of the subjects.
        """
        first = self.results.samples[0]
        levels = len(self.results.rows(Characteristic, sample=first.sample, column=column))
        noise = special.chdtri(max(levels, _PSI_BINS) - 1, chance)
        z = multiplier(chance / len(indices))

        def is_above(period: Period, other: Period) -> bool:
            gap = math.sqrt(indices[period]) - math.sqrt(indices[other])
            is_far = indices[period] - indices[other] > LEAST_PSI
            return is_far and gap > z * math.sqrt(1 / period.subjects + 1 / other.subjects)

        moved = [
            period
            for period, index in indices.items()
            if index > max(SHIFTED_PSI, LEAST_PSI + noise * (1 / period.subjects + 1 / first.subjects))
            and period in self.series
            and any(is_above(period, other) for other in indices)
        ]
        if not moved:
            return None
        furthest = max(moved, key=indices.__getitem__)
        return {"period": furthest.level, "psi": indices[furthest]}


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """An alarm that comes from predictions that are wrong throughout is the finding on calibration again."""
    wrong = {each.model for each in findings if each.code == "miscalibrated"}
    return [each for each in findings if each.code != "cusum_alarm" or each.model not in wrong]


RULES = (drift,)
