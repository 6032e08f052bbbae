"""Today's values beside those at development, in another sample, or in the previous run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from scipy import special

from reportgen.analyses.monitoring.previous import Previous
from reportgen.results.monitoring import Change
from reportgen.results.performance import Estimate
from reportgen.results.row import Row
from reportgen.results.tables import Results
from reportgen.results.values import ValuePlace, Values, values_of
from reportgen.study.criteria import PREVIOUS, PSI
from reportgen.study.validation_methods import APPARENT, DEVELOPMENT, label_of, method_of


@dataclass(frozen=True)
class Comparing:
    """At one horizon."""

    results: Results
    previous: Previous | None

    @cached_property
    def values(self) -> Values:
        return values_of(self.results, self.results.study.data.grade)

    @cached_property
    def _previous_values(self) -> Values:
        return self.previous.values(self.results.outcome.horizon) if self.previous else {}

    def change(self, place: ValuePlace, against: str) -> Change | None:
        """None unless both values exist."""
        now = self.values.get(place)
        before = self._earlier(place, against)
        if now is None or before is None or now.estimate is None or before.estimate is None:
            return None
        row = Change(
            horizon=self.results.outcome.horizon,
            model=place.model or self.results.models[0].name,
            sample=place.sample,
            name=place.name,
            at=place.at,
            group=place.group,
            column=place.column,
            against=against,
            against_sample=before.sample,
            estimate=now.estimate - before.estimate,
            now=now.estimate,
            before=before.estimate,
            before_lower=before.lower,
            before_upper=before.upper,
        )
        row = _with_interval(row, now, before)
        if place.name == self.results.outcome.traits.ranking and now.se:
            statistic = (before.estimate - now.estimate) / now.se
            row = replace(row, statistic=statistic, p_value=special.ndtr(-statistic))
        return row

    def _earlier(self, place: ValuePlace, against: str) -> Estimate | None:
        """A subgroup is set beside the same subgroup, and a period beside the whole of the earlier sample."""
        data = self.results.study.data
        if place.group and place.group.startswith(f"{data.period}="):
            place = place._replace(group=None)
        if against == PREVIOUS and self.previous:
            return self._in_previous(place, self.previous)
        if place.name == PSI and label_of(against) == label_of(self.results.samples[0].sample):
            return Estimate(model=place.model or "", sample=label_of(against), name=PSI, estimate=0.0)
        samples = [against]
        if against == DEVELOPMENT:  # corrected for optimism, where that was done
            corrected = place.model and self.results.model(place.model).internal_evidence
            samples = [*filter(None, [corrected]), APPARENT]
        return next(filter(None, (self.values.get(place._replace(sample=each)) for each in samples)), None)

    def _in_previous(self, place: ValuePlace, previous: Previous) -> Estimate | None:
        model = place.model and previous.model_for(place.model, [each.name for each in self.results.own_models])
        if place.model and not model:
            return None
        sample = previous.sample_for(place.sample, model, method_of(place.sample).internal)
        return self._previous_values.get(place._replace(model=model, sample=sample))

    def changes(self) -> Iterator[Change]:
        """Of whole samples: each that page one goes by, against the first sample and against the previous run."""
        results = self.results
        first, *later = (each.sample for each in results.samples)
        evidence = {model.name: model.evidence for model in results.own_models}
        unchanging = {each.name for each in results.definitions if not each.is_of_performance}
        for place in self.values:
            samples = evidence.get(place.model or results.models[0].name, ())
            if place.group or place.name in unchanging or place.sample not in samples:
                continue
            against = [first] if place.sample in later and place.name != PSI else []
            if self.previous:
                against.append(PREVIOUS)
            yield from filter(None, (self.change(place, each) for each in against))


def _with_interval(change: Change, now: Estimate, before: Estimate) -> Change:
    """From the two intervals, as for independent samples.

    So it keeps their skew, and exists wherever they do.
    """
    if now.lower is None or now.upper is None or before.lower is None or before.upper is None:
        return change
    gap = change.now - change.before
    return replace(
        change,
        se=None if now.se is None or before.se is None else math.hypot(now.se, before.se),
        lower=gap - math.hypot(change.now - now.lower, before.upper - change.before),
        upper=gap + math.hypot(now.upper - change.now, change.before - before.lower),
    )


def change_rows(results: Results, previous: Previous | None) -> Iterator[Row]:
    if previous:
        yield previous.summary(results)
    if results.study.is_monitoring:
        for horizon in results.outcome.horizons or [None]:
            yield from Comparing(results.at(horizon), previous).changes()
