"""What the models read, and so what a study asks of each file."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.data.files.missing import needs_reading_as_typed
from reportgen.data.mentioned import mentioned_columns
from reportgen.data.preparation import Preparation
from reportgen.data.table import DataTable, Request
from reportgen.errors import InputError, nearest, setting
from reportgen.study.basics import Value
from reportgen.study.sampling import SamplingSettings
from reportgen.study.scales import INDETERMINATE_WORDS
from reportgen.study.schema import Outcome, Study
from reportgen.study.validation_methods import DEVELOPMENT


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What one model reads."""

    columns: Sequence[str]
    factors: Sequence[str] = ()
    fitted: bool = False  # on the development data, which then must have its columns
    imputes: bool = False
    everything: bool = False
    removed: Sequence[str] = ()  # taken out of `.`, so they may hold anything
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # that a stored model knows
    preparation: Preparation = field(default_factory=Preparation)  # that a stored model carries


def columns_of(needs: Iterable[Needs]) -> list[str]:
    return list(dict.fromkeys(column for each in needs for column in each.columns))


def wanted_columns(study: Study, needs: Sequence[Needs], sample: str) -> Request:
    """By the study's names, of which some may be derived."""
    is_development = sample == DEVELOPMENT
    data = study.data
    everything = any(each.everything for each in needs)
    sampling = data.sampling_of(sample) or SamplingSettings()

    predictors = columns_of(needs)
    grouping = [*data.grouping, *filter(None, [data.id_within])]
    if is_development:
        grouping += study.validation.columns
    used = [*predictors, *grouping, *data.describe, *filter(None, [sampling.weights])]
    analysed = {*study.outcome.columns, *used}
    only_mentioned = [name for name in (*mentioned_columns(study), *sampling.grouping) if name not in analysed]
    removed = [name for each in needs for name in each.removed if name not in analysed]

    required = [*study.outcome.columns, *_required_predictors(study, needs, is_development), *removed]
    if is_development:
        required += [*filter(None, [data.id]), *study.validation.columns]

    categorical = {name for each in needs for name in each.factors}
    categorical |= set(grouping).difference(predictors, data.subgroups if everything else ())
    if study.outcome.event is not None or study.outcome.censored:
        categorical.add(study.outcome.column)

    # Nothing is computed from these, so they are read as typed; but a `.` may make a predictor of a mentioned one.
    uncomputed = [name for name in only_mentioned if name in (data.id, *sampling.grouping) or not everything]
    return Request(
        required=list(dict.fromkeys(required)),
        optional=[name for name in dict.fromkeys([*used, *only_mentioned]) if name not in required],
        everything=everything,
        categorical=categorical,
        identifiers=[*uncomputed, *removed],
        as_is=[*data.as_is, *stored_as_typed(needs)],
        explained=[study.outcome.column] if _names_every_value(study.outcome) else (),
        missing_codes=data.missing_codes,
        further_codes=_indeterminate_codes(study),
        scores=_cut_scores(study, needs),
        grouping=[name for name in grouping if name not in predictors],
        dates=data.dates,
        latest_year=data.latest_year,
        date_origins=data.date_origins,
    )


def _indeterminate_codes(study: Study) -> dict[str, list[Value]]:
    """A result that is neither positive nor negative is read as none."""
    tests = [model for model in study.model if model.scale in ("yes-no", "score") or model.indeterminate]
    return {
        column: [*INDETERMINATE_WORDS, *model.indeterminate] for model in tests for column in model.prediction_columns
    }


def _cut_scores(study: Study, needs: Sequence[Needs]) -> dict[str, list[float]]:
    """The columns that serve as scores alone, each with the points that divide it. A target's is not yet known."""
    if study.decision.target or any(each.everything for each in needs):
        return {}
    scores = [(column, model) for model in study.model if model.scale == "score" for column in model.prediction_columns]
    uses = Counter(column for each in needs for column in each.columns)
    uses.subtract(column for column, _ in scores)
    divides: dict[str, list[float]] = {column: [] for column, _ in scores if uses[column] <= 0}
    for column, model in scores:
        if column in divides:
            safe_side = math.inf if model.higher == "safer" else -math.inf
            divides[column] += [math.nextafter(each, safe_side) for each in model.cutoffs or ()]
            divides[column] += [math.nextafter(each, -math.inf) for each in model.bands or ()]
    return divides


def _names_every_value(outcome: Outcome) -> bool:
    """Beside a list of events, a binary outcome may hold any other values, and so a code for a missing one."""
    if isinstance(outcome.event, list) and not outcome.time:
        return False
    return bool(outcome.events or outcome.competing or outcome.censored)


def stored_as_typed(needs: Sequence[Needs]) -> Iterator[str]:
    """The columns in which a stored model tells AA from Aa, or knows a level NA."""
    for each in needs:
        for column, levels in each.levels.items():
            if needs_reading_as_typed(levels):
                yield column


def _required_predictors(study: Study, needs: Sequence[Needs], is_development: bool) -> list[str]:
    """A model made elsewhere can do without the development data, if there is a sample to validate it in."""
    if is_development and study.data.external:
        return columns_of(each for each in needs if each.fitted)
    return columns_of(needs)


def check_steps_of_effects(study: Study, needs: Sequence[Needs], tables: Mapping[str, DataTable]) -> None:
    fitted = [each for each in needs if each.fitted]
    numbers = [name for each in fitted for name in each.columns if name not in each.factors]
    for column in study.data.per:
        values = tables[DEVELOPMENT].frame[column] if column in numbers else None
        if values is None or values.dtype != float or values.nunique() <= 2:
            raise InputError(
                f'No fitted model has "{column}" as a number with more than two values{_other(column, numbers)}, so '
                f"its effect has no step: correct {setting('per')}, or take it out."
            )


def _other(column: str, names: Iterable[str]) -> str:
    return "" if column in names else nearest(column, names)
