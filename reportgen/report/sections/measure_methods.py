"""How the measures were defined, and how their intervals and tests were made, by kind of outcome."""

from typing import NamedTuple

from reportgen.prose.text import Text
from reportgen.report.sections.prose import cited


class MeasureMethods(NamedTuple):
    measures: tuple[Text, ...]
    intervals: Text  # of fixed predictions
    tests: str
    validation_size: Text


_TIMED_RANKING = cited(
    "Discrimination was measured by Harrell's c and Uno's c, with follow-up cut at the horizon, and by the "
    "time-dependent area under the ROC curve (AUC).",
    "harrell",
    "uno",
)
_TIMED_OVERALL = (
    "The AUC and the Brier score were weighted by the inverse Kaplan–Meier probability of remaining uncensored; the "
    "scaled Brier score compares "
    "the latter with giving everyone the sample's own risk."
)
_TIMED_SIZE = cited(
    "the precision proposed for binary outcomes, by scaling the widths of the observed intervals.",
    "riley_validation",
)

MEASURE_METHODS = {
    "binary": MeasureMethods(
        (
            "Discrimination was measured by the c statistic, the area under the ROC curve.",
            cited(
                "Calibration was described by the slope of a logistic regression of the outcome on the logit of the "
                "risk, the intercept with that "
                "slope fixed at 1, and the ratio of observed to expected events (O/E).",
                "calibration",
            ),
            cited(
                "A lowess curve (span 2/3) gave the integrated calibration index (ICI) and the median, 90th centile "
                "and maximum distance from the diagonal (E50, E90, Emax).",
                "ici",
            ),
            "Overall performance was measured by the Brier score, its scaled form and Nagelkerke's R², each against "
            "the sample's own event rate.",
        ),
        cited(
            "For fixed predictions they were DeLong's for c (on the logit scale), Wald's for the slope and "
            "intercept, Wilson's for proportions, "
            "and otherwise from influence functions.",
            "delong",
        ),
        "by a likelihood-ratio test of intercept 0 and slope 1, its two parts, and Spiegelhalter's test",
        cited(
            "precise estimates of O/E, the slope and c.",
            "riley_validation",
        ),
    ),
    "continuous": MeasureMethods(
        (
            "Overall performance was measured by R² about the sample's own mean and by the squared and absolute "
            "errors.",
            "Calibration was described by the slope of the outcome on the prediction, their mean difference (the "
            "intercept) and a lowess curve.",
            cited("Discrimination was measured by c, over the pairs of subjects whose outcomes differ.", "harrell"),
        ),
        "For fixed predictions they were t intervals for the slope and intercept, and otherwise from influence "
        "functions.",
        "by an F test of intercept 0 and slope 1, and its two parts",
        cited("precise estimates of R² and calibration.", "archer"),
    ),
    "survival": MeasureMethods(
        (
            _TIMED_RANKING,
            "Calibration was described by the Kaplan–Meier risk over the mean predicted risk (O/E), and by the slope "
            "of a Cox regression on the complementary log-log of the risk, with follow-up cut at the horizon.",
            cited(
                "A restricted cubic spline with three knots in that regression gave the smooth curve, the integrated "
                "calibration index (ICI) and "
                "the median and 90th centile of the distance from the diagonal (E50, E90).",
                "ici_survival",
            ),
            _TIMED_OVERALL,
        ),
        "For fixed predictions they were Wald's for the slope, and otherwise from influence functions.",
        "by a likelihood-ratio test of slope 1",
        _TIMED_SIZE,
    ),
    "competing": MeasureMethods(
        (
            cited(
                "The measures allowed for competing events, counting subjects who had one as free of the event of "
                "interest.",
                "competing",
            ),
            _TIMED_RANKING,
            "Calibration was described by the Aalen–Johansen risk over the mean predicted risk (O/E), and by the "
            "slope and intercept of a regression of "
            "pseudo-observations on the complementary log-log of the risk.",
            "A lowess curve of the pseudo-observations (span 0.33) gave the integrated calibration index (ICI) and "
            "the median and 90th centile of the distance from the diagonal (E50, E90).",
            _TIMED_OVERALL,
        ),
        "For fixed predictions they were Wald's, with robust errors, for the slope and intercept, and otherwise from "
        "influence functions.",
        "by Wald tests of intercept 0 and slope 1, together and apart",
        _TIMED_SIZE,
    ),
}
