"""Predictions that a column already holds."""

from dataclasses import dataclass

from reportgen.data.samples import Samples
from reportgen.data.tables import Needs
from reportgen.models.base import Model
from reportgen.models.fixed import Column
from reportgen.models.sources.base import Modelled, StudyModel


@dataclass(frozen=True)
class ColumnSource(StudyModel):
    column: str

    @property
    def needs(self) -> Needs:
        return Needs(columns=[self.column])

    def build(self, outcome: Modelled, samples: Samples) -> Model:
        predictor = Column(outcome.link, self.column, self.settings.scale, self.study.data.as_is)
        return Model(self.summary("prediction", self.column, predictor), predictor)
