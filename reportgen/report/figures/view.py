"""What a figure is asked to show, and the colours that models and samples keep throughout."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.report.figures import style
from reportgen.report.figures.words import Words, words_for
from reportgen.results.performance import CurvePoint, Scatter
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP

_NAME_WIDTH = 19.0
_DEVELOPMENT_COLOUR = "#4a5360"  # beside external samples, which take the palette


@dataclass(frozen=True)
class View:
    results: Results
    models: Sequence[str]
    samples: Sequence[str]
    height: float = 66.0  # of a figure with one panel

    @property
    def model(self) -> str:
        return self.models[0]

    @property
    def words(self) -> Words:
        return words_for(self.results)

    def curve(self, sample: str, name: str, model: str | None = None) -> list[CurvePoint]:
        """The bootstrap corrects only some curves; for the others, the apparent one stands in."""
        own = self.results.curve(model or self.model, sample, name)
        return own or (self.results.curve(model or self.model, APPARENT, name) if sample == BOOTSTRAP else [])

    def scatter(self, sample: str, name: str) -> Scatter | None:
        places = (sample, APPARENT) if sample == BOOTSTRAP else (sample,)
        found = (self.results.rows(Scatter, model=self.model, sample=each, name=name) for each in places)
        return next((rows[0] for rows in found if rows), None)

    def short_name(self, name: str) -> str:
        """Of a model or a sample, for a key."""
        return style.shortened(
            name, _NAME_WIDTH, 7, self.models if name in self.models else self.results.external_samples
        )

    def sample_colour(self, sample: str) -> str:
        external = self.results.external_samples
        if sample in external:
            return style.pen(external.index(sample)).colour
        return _DEVELOPMENT_COLOUR if external else style.pen(0).colour

    def model_colour(self, model: str) -> str:
        """Models take the colours after those of the samples."""
        names = [each.name for each in self.results.own_models]
        return style.pen(max(1, len(self.results.external_samples)) + names.index(model)).colour


def coordinates(points: Sequence[CurvePoint], group: str | None = None) -> Any:
    """x, y, lower and upper as arrays, with NaN for None."""
    rows = [(each.x, each.y, each.lower, each.upper) for each in points if group in (None, each.group)]
    return np.array(rows, float).reshape(-1, 4).T
