"""An object that was fitted elsewhere, and is judged as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.cached import cached
from reportgen.data.coding import canonical
from reportgen.data.needs import Needs
from reportgen.data.samples import Samples
from reportgen.errors import InputError, listing
from reportgen.listening import listening_to
from reportgen.models.base import Model
from reportgen.models.objects.adapter import Adapter, PredictionTarget, refusing
from reportgen.models.objects.predicting import (
    ObjectPredictor,
    Predicting,
    new_categories,
    tolerated,
    trial_rows,
    with_gaps,
)
from reportgen.models.objects.values import Categories, Features, Rows
from reportgen.models.sources.base import Modelled, StudyModel


@dataclass(frozen=True)
class FittedSource(StudyModel):
    adapter: Adapter

    @cached
    def features(self) -> Features:
        with refusing(self.adapter.fitted, "to say what it reads"), listening_to(self.settings.name):
            return Features(self.adapter.expected())

    @property
    def needs(self) -> Needs:
        expected = self.features.expected.items()
        known = {name: each.known for name, each in expected if isinstance(each, Categories)}
        words = {name: list(map(str, each)) for name, each in known.items() if all(isinstance(x, str) for x in each)}
        return Needs(columns=self.features.columns, factors=self.features.factors, levels=words)

    def tolerated_gaps(self, outcome: Modelled, tables: Mapping[str, Rows]) -> Sequence[str]:
        columns = self.features.columns
        rows = next(each for each in tables.values() if set(columns) <= set(each.frame))
        predicting = self._predicting(outcome, event_class=1)
        gaps = with_gaps(columns, tables.values())
        return tolerated(gaps, lambda blank: predicting.on(self.features.of(trial_rows(rows, columns, blank))))

    def build(self, outcome: Modelled, samples: Samples) -> Model:
        features = self.features
        doubts = list(new_categories(self.settings.name, features, samples.by_name, self.study.data.as_is))
        event_class = self._event_class(samples) if outcome.link.is_risk else 1
        predictor = ObjectPredictor(self._predicting(outcome, event_class), features.columns, features.of)
        summary = replace(
            self.summary("fitted_estimator", str(self.settings.estimator), predictor),
            estimator=self.adapter.description(),
            takes_missing=tuple(with_gaps(features.columns, [Rows.of(each) for each in samples.by_name.values()])),
        )
        return Model(summary, predictor, rows=doubts)

    def versions(self) -> Mapping[str, str]:
        return self.adapter.versions()

    def _predicting(self, outcome: Modelled, event_class: int) -> Predicting:
        stated = self.study.outcome
        target = PredictionTarget(outcome.link, self.horizon, bool(stated.competing), event_class)
        return Predicting(self.settings.name, self.adapter, target)

    def _event_class(self, samples: Samples) -> int:
        """Which of its two classes is the study's event. A model without classes predicts the mean of 0 and 1."""
        column = self.study.outcome.column
        classes = self.adapter.classes(column)
        known: list[object] = [0, 1] if classes is None else list(classes)
        meanings = [canonical(each) for each in known]
        if len(known) != 2:
            return 1  # refused when it predicts
        if self.study.outcome.time and set(meanings) == {"0", "1"}:
            return meanings.index("1")  # the event by the horizon, however the data flag it
        for sample in sorted(samples.by_name.values(), key=lambda each: -each.frame[column].nunique()):
            matches = Categories(known).matches(Rows.of(sample), column)
            for event in sample.frame[column][sample.response.y == 1].head(1):
                if event in matches:
                    return known.index(matches[event])
        if (event := canonical(samples.coding.event)) in meanings:
            return meanings.index(event)
        if classes is None:
            return 1
        raise InputError(
            f"The classes of {self.adapter.name} are {listing(classes)}, and none is the event: code the outcome as "
            "it was coded for fitting."
        )
