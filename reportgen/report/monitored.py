"""What the parts of a report on monitoring agree on: which sample is today's, and which measures are followed."""

from collections.abc import Collection

from reportgen.prose.speaker import Prose
from reportgen.results.chosen import MeasureKey, group_measures, leading_keys
from reportgen.results.models import ModelSummary
from reportgen.results.monitoring import BackTest, Period
from reportgen.results.performance import Band
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, DEVELOPMENT, label_of


def current_sample(results: Results) -> str:
    """The last of the study, as the rows about its predictions name it."""
    return label_of(results.samples[-1].sample)


def data_heading(prose: Prose, sample: str) -> str:
    """'Development' for the rows that a model was fitted to, else the sample's name."""
    return prose.sample_name(DEVELOPMENT if sample == APPARENT else sample)


def followed_measures(results: Results, model: ModelSummary, most: int = 3) -> list[MeasureKey]:
    return leading_keys(group_measures(results, model), most)


def periods_in_time(results: Results) -> list[Period]:
    """Sample by sample, the earliest first."""
    starts: dict[str, int] = {}
    for period in results.periods:
        starts.setdefault(period.sample, period.place)
    return sorted(results.periods, key=lambda period: starts[period.sample])


def skipped_periods(results: Results, samples: Collection[str]) -> list[Period]:
    """Those that follow a gap which lies inside the time that these samples span."""
    own = [each for each in results.periods if each.sample in samples]
    first = min((each.place for each in own), default=0)
    return [each for each in own if each.follows_gap and each.place > first]


def back_test_of(results: Results, model: str, sample: str, group: str | None = None) -> BackTest | None:
    return next(iter(results.rows(BackTest, model=model, sample=sample, group=group)), None)


def set_rate(results: Results, sample: str) -> float | None:
    """The prevalence that the author gave a sample, whose event rate is then no observation."""
    sampling = results.study.data.samplings.get(results.sample(sample).sample)
    return sampling.prevalence if sampling else None


def grades_in(results: Results, model: str, sample: str) -> list[Band]:
    return [each for each in results.rows(Band, model=model, sample=sample) if each.grade is not None]


def rate_digits(*rates: float | None) -> int:
    """The decimals of a percentage: two where any is under 2%."""
    return 2 if any(rate is not None and 0 < rate < 0.02 for rate in rates) else 1
