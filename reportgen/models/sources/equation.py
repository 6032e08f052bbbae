"""A published equation."""

from dataclasses import dataclass, replace

from reportgen.cached import cached
from reportgen.data.needs import Needs
from reportgen.data.predictions import IDENTITY_LINK
from reportgen.data.samples import Samples
from reportgen.formula.syntax import parse_equation
from reportgen.models.base import Model
from reportgen.models.fixed import PublishedEquation
from reportgen.models.scores import Score
from reportgen.models.sources.base import Modelled, StudyModel


@dataclass(frozen=True)
class EquationSource(StudyModel):
    text: str

    @cached
    def needs(self) -> Needs:
        expression = parse_equation(self.text)
        imputes = self.study.data.missing == "multiple"
        return Needs(columns=expression.columns, factors=expression.factor_columns, imputes=imputes)

    def build(self, outcome: Modelled, samples: Samples) -> Model:
        baseline = self.baseline_survival
        frames = [each.frame for each in samples.by_name.values()]
        codes = [each.codes for each in samples.by_name.values()]
        if self.settings.gives == "score":
            points = PublishedEquation(IDENTITY_LINK, self.text, None, frames, codes)
            score = Score(points, "score", self.settings.higher == "safer")
            return Model(self.summary("equation", self.text, score), score)
        has_intercept = outcome.families[outcome.default_method].has_intercept
        predictor = PublishedEquation(
            outcome.link, self.text, baseline, frames, codes, needs_baseline=not has_intercept
        )
        summary = self.summary("equation", self.text, predictor)
        return Model(replace(summary, has_equation=True, baseline_survival=baseline), predictor)
