"""What the rest of the code knows of a type of outcome."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Required, TypedDict, TypeVar

from reportgen.data.outcome import ResponseReader
from reportgen.data.predictions import Link, Predictions
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.kernels.sample_size import Needed
from reportgen.measures.measure import CurveMeasure, EvaluationType, Measure
from reportgen.measures.plots import Cloud, Points
from reportgen.models.families import Family
from reportgen.results.outcome import OutcomeTraits
from reportgen.results.performance import Estimate

ResponseType = TypeVar("ResponseType", bound=Response)


class Described(TypedDict, total=False):
    """A response, as fields of its sample's summary."""

    observed: Required[float]
    events_by_horizon: int
    competing_events: int | None
    at_risk: int
    median_follow_up: float


def _as_it_is(sample: str, response: Response, predictions: Predictions) -> tuple[Response, Sequence[object]]:
    return response, ()


@dataclass(frozen=True, kw_only=True)
class OutcomeType(Generic[ResponseType, EvaluationType]):
    name: str
    traits: OutcomeTraits
    read_response: ResponseReader
    evaluation: type[EvaluationType]
    families: Mapping[str, Family]  # by method; the first is the default
    measures: tuple[Measure, ...]
    curve_measures: tuple[CurveMeasure, ...] = ()
    headline: tuple[str, ...]
    describe: Callable[[ResponseType], Described]
    plots: tuple[Callable[[EvaluationType], Points], ...]  # beside the calibration curve
    scatters: Callable[[EvaluationType], Iterable[Cloud]] = lambda evaluation: ()
    # From the sample, the candidate parameters, and the Cox-Snell R² expected in new subjects.
    development_size: Callable[[Sample, int, float], Needed]
    # From an evaluation, and its estimates by name.
    validation_size: Callable[[EvaluationType, Mapping[str, Estimate]], Needed]
    # From a sample's name, its response and the first model's predictions, before any validation: the response by
    # which all models are judged there, and rows of the results that say so.
    fit_to_predictions: Callable[[str, ResponseType, Predictions], tuple[Response, Sequence[object]]] = _as_it_is

    @property
    def link(self) -> Link:
        return self.evaluation.link

    @property
    def default_method(self) -> str:
        return next(iter(self.families))

    @property
    def family(self) -> Family:
        return self.families[self.default_method]
