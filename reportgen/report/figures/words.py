"""What differs in the report from one type of outcome to another."""

import re
from dataclasses import dataclass, replace

from reportgen.results.tables import Results

_TIME_UNIT = re.compile(r"(?<![a-z])(year|month|week|day|hour)s(?![a-z])")


@dataclass(frozen=True, kw_only=True)
class Words:
    """`{horizon}` stands for the time that risks refer to."""

    kind: str
    prediction: str = "risk"
    predicted: str  # axis labels
    observed: str
    observed_overall: str  # a sample's own rate, risk or mean
    groups_observed: str  # what the points of a calibration plot show
    without_event: str = ""
    roc: str = ""
    area: tuple[str, str] = ("c", "c")  # the measure under the ROC curve, and its short name
    by_group: tuple[str, ...] = ("c", "calibration_slope", "oe_ratio")
    compared: tuple[str, ...] = ("c", "brier")
    link: str  # the link scale of `{}`


_BINARY = Words(
    kind="binary",
    predicted="Predicted risk",
    observed="Observed proportion",
    observed_overall="Event rate",
    groups_observed="observed proportions",
    without_event="None",
    roc="ROC curve",
    link="logit({})",
)
_CONTINUOUS = Words(
    kind="continuous",
    prediction="prediction",
    predicted="Predicted value",
    observed="Observed value",
    observed_overall="Mean outcome",
    groups_observed="observed means",
    by_group=("r2", "calibration_slope", "calibration_intercept"),
    compared=("r2", "rmse", "mae", "c"),
    link="{}",
)
_SURVIVAL = Words(
    kind="survival",
    predicted="Predicted risk at {horizon}",
    observed="Observed risk at {horizon}",
    observed_overall="Risk at {horizon}",
    groups_observed="Kaplan–Meier risks",
    without_event="Other",
    roc="Time-dependent ROC curve at {horizon}",
    area=("auc", "AUC"),
    compared=("c", "auc", "brier"),
    link="log(−log(1 − {}))",
)
_COMPETING = replace(_SURVIVAL, kind="competing", groups_observed="Aalen–Johansen risks")
_BY_KIND = {each.kind: each for each in (_BINARY, _CONTINUOUS, _SURVIVAL, _COMPETING)}


def words_for(results: Results) -> Words:
    words = _BY_KIND["competing" if results.outcome.competing else results.outcome.type]
    timed = {name: text for name, text in vars(words).items() if "{horizon}" in text}
    return replace(words, **{name: text.format(horizon=horizon(results)) for name, text in timed.items()})


def horizon(results: Results) -> str:
    """'5 years' where the label of the time column names one unit, else 'time 5'."""
    outcome = results.outcome
    label = results.provenance.study["data"]["labels"].get(outcome.time, outcome.time)
    match _TIME_UNIT.findall(label.lower()):
        case [unit]:
            return f"{outcome.horizon:g} {unit}" + "s" * (outcome.horizon != 1)
    return f"time {outcome.horizon:g}"
