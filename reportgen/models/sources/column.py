"""Predictions that a column already holds."""

from dataclasses import dataclass, replace

import pandas as pd

from reportgen.data.needs import Needs
from reportgen.data.predictions import IDENTITY_LINK
from reportgen.data.samples import Samples
from reportgen.models.base import Model, Predictor
from reportgen.models.fixed import ColumnPredictor
from reportgen.models.scores import Grades, Score, YesNo
from reportgen.models.sources.base import Modelled, StudyModel
from reportgen.study.basics import listed


@dataclass(frozen=True)
class ColumnSource(StudyModel):
    @property
    def column(self) -> str:
        return str(self.study.for_horizon(self.settings.prediction, self.horizon))

    @property
    def needs(self) -> Needs:
        has_levels = self.settings.gives == "yes-no" or bool(self._grades)
        return Needs(columns=self.settings.prediction_columns, factors=[self.column] if has_levels else ())

    @property
    def _grades(self) -> list[str]:
        """Of a score in words that the study puts in order. Numbers would be mistaken for their places."""
        data = self.study.data
        names = list(data.level_names(self.column)) if self.column in data.levels else []
        has_words = pd.to_numeric(pd.Series(names), errors="coerce").hasnans
        return names if self.settings.gives == "score" and has_words else []

    def build(self, outcome: Modelled, samples: Samples) -> Model:
        predictor = self._predictor(outcome)
        summary = self.summary("prediction", self.column, predictor)
        return Model(replace(summary, baseline_survival=self.baseline_survival), predictor)

    def _predictor(self, outcome: Modelled) -> Predictor:
        settings = self.settings
        if settings.gives == "yes-no":
            return YesNo(self.column, listed(settings.positive))
        if settings.gives != "predictions":
            numbers: Predictor = ColumnPredictor(IDENTITY_LINK, self.column, None)
            if self._grades:
                numbers = Grades(self.column, self._grades)
            return Score(numbers, settings.gives, settings.higher == "safer")
        return ColumnPredictor(outcome.link, self.column, settings.scale, self.study.data.as_is, self.baseline_survival)
