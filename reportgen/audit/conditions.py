"""The words in which the table of corrections says when each applies, and to which rows."""

import math
import re
from collections.abc import Callable

from reportgen.audit.check_outcomes import ABSENT
from reportgen.audit.compare import RowDifference, is_number
from reportgen.audit.explaining import Condition, Recomputation, RowTest
from reportgen.findings.data import events_per_parameter
from reportgen.findings.evidence import FEWEST_FOR_BOOTSTRAP
from reportgen.kernels.statistic import ROUNDING
from reportgen.results.analyses import CensoringCheck
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate, Group, Heterogeneity
from reportgen.study.validation_methods import APPARENT, DEVELOPMENT, POOLED, method_of

_SLIGHT = 1e-3  # relative
_COMPARISON = r"\s*([=!<>]=?|%in%)\s*"
_CALIBRATION_GROUPS = 10


def noted(*cases: str) -> Condition:
    """Reading a file gave one of these findings."""
    return lambda run: any(each.values.get("case") in cases for each in run.results.rows(Finding, code="file_read"))


def reads(*suffixes: str) -> Condition:
    return lambda run: any(each.name.lower().endswith(suffixes) for each in run.results.provenance.inputs)


def named(*names: str) -> RowTest:
    """Rows about these measures, tests or curves."""
    return lambda run, change: (change.text("measure") or change.text("name")) in names


def tests_levels_in(measure: str) -> RowTest:
    """The test that this measure is the same in all levels of a column."""
    return lambda run, change: change.text("name") == "heterogeneity" and change.text("group").endswith(f":{measure}")


def in_samples(*samples: str) -> RowTest:
    return lambda run, change: change.text("sample") in samples


def of_model(test: Callable[[ModelSummary], bool]) -> RowTest:
    return lambda run, change: any(map(test, run.models_in(change)))


def by_method(*methods: str) -> RowTest:
    return of_model(lambda model: model.method in methods)


def unless(test: RowTest) -> RowTest:
    return lambda run, change: not test(run, change)


def either(*tests: RowTest) -> RowTest:
    return lambda run, change: any(test(run, change) for test in tests)


def is_new(run: Recomputation, change: RowDifference) -> bool:
    """The report lacks it, so no stored number is at stake."""
    return change.stored is ABSENT


def is_comparison(run: Recomputation, change: RowDifference) -> bool:
    return change.row.get("against") is not None


def is_withdrawn(run: Recomputation, change: RowDifference) -> bool:
    """This release gives no value there."""
    return change.recomputed is None or change.recomputed is ABSENT


def has_interval_withheld(run: Recomputation, change: RowDifference) -> bool:
    """The measure's own row says so. A criterion goes by the measure that it judges."""
    if change.table != "criteria":
        return change.row.get("interval_withheld") is True
    return change.row.get("lower") is None and change.row.get("upper") is None


def is_slight(run: Recomputation, change: RowDifference) -> bool:
    stored = change.stored
    recomputed = change.recomputed
    if not (is_number(stored) and is_number(recomputed)):
        return False
    return math.isclose(stored, recomputed, rel_tol=_SLIGHT, abs_tol=_SLIGHT**2)


def from_refits(run: Recomputation, change: RowDifference) -> bool:
    sample = change.text("sample")
    return sample not in ("", APPARENT, DEVELOPMENT) and method_of(sample).internal


def had_troubled_refits(run: Recomputation, change: RowDifference) -> bool:
    return run.differs_in("resampling", "rescued") or run.differs_in("resampling", "failed")


def of_derived_model(run: Recomputation, change: RowDifference) -> bool:
    return "/" in change.text("name" if change.table == "models" else "model")


def of_shrunk_model(run: Recomputation, change: RowDifference) -> bool:
    name = change.text("name" if change.table == "models" else "model")
    return bool(run.results.rows(ModelSummary, name=name, role="shrunk"))


def of_altered_model(run: Recomputation, change: RowDifference) -> bool:
    return any(model.name in run.altered_models for model in run.models_in(change))


def is_pooled(run: Recomputation, change: RowDifference) -> bool:
    return change.text("group") == POOLED


def has_few_events(run: Recomputation, change: RowDifference) -> bool:
    fitted = (model for model in run.models_in(change) if not model.fixed)
    return any(events_per_parameter(run.results, model) < FEWEST_FOR_BOOTSTRAP for model in fitted)


def at_the_horizon(run: Recomputation, change: RowDifference) -> bool:
    return any(map(_is_column_or_tree, run.models_in(change)))


def _is_column_or_tree(model: ModelSummary) -> bool:
    predictor = model.predictor or {}
    while predictor.get("kind") == "recalibrated":
        predictor = predictor["base"]
    return predictor.get("kind") in ("column", "tree")


def compares_factor_with_number(run: Recomputation, change: RowDifference) -> bool:
    """As in `smoker == 2`, where the column has levels."""
    factors = {each.column for each in run.results.characteristics if each.level is not None}
    for model in run.models_in(change):
        for column in map(re.escape, factors.intersection(model.columns)):
            if re.search(rf"{column}`?{_COMPARISON}(c\(\s*)?-?\d|\d{_COMPARISON}`?{column}", model.source):
                return True
    return False


def is_equation_of_risk(model: ModelSummary) -> bool:
    return bool(model.predictor and model.predictor.get("risk"))


def imputes(model: ModelSummary) -> bool:
    return bool(model.predictor and model.predictor.get("imputer"))


def selects(model: ModelSummary) -> bool:
    return model.select is not None


def in_weighted_sample(run: Recomputation, change: RowDifference) -> bool:
    sample = change.text("sample") or DEVELOPMENT
    data = DEVELOPMENT if method_of(sample).internal else sample
    return bool(run.results.rows(CensoringCheck, sample=data, weighted=True))


def any_sample_is_weighted(run: Recomputation) -> bool:
    return bool(run.results.rows(CensoringCheck, weighted=True))


def pooled_over_all_rows(run: Recomputation, change: RowDifference) -> bool:
    return bool(run.results.rows(Heterogeneity, sample=change.text("sample"), method="all_rows"))


def of_small_group(run: Recomputation, change: RowDifference) -> bool:
    """A subgroup that is withheld, or a cluster that has no row where some clusters are unnamed."""
    sample = change.text("sample")
    group = change.text("group")
    if sizes := run.results.rows(Group, sample=sample, group=group):
        return sizes[0].withheld
    has_unnamed = any(each.unnamed for each in run.results.rows(Heterogeneity, sample=sample))
    return has_unnamed and group.startswith(f"{run.results.study.data.cluster}=")


def lacks_a_calibration_group(run: Recomputation, change: RowDifference) -> bool:
    model = change.text("model")
    sample = change.text("sample")
    points = run.results.curve(model, sample, "calibration_groups")
    return len(points) < _CALIBRATION_GROUPS and (model, sample, "calibration_groups") in run.shortened_curves


def is_among_several_levels(run: Recomputation, change: RowDifference) -> bool:
    """Of a subgroup whose column has more than two."""
    groups = run.results.rows(Group, sample=change.text("sample"))
    columns = {each.column for each in groups if each.group == change.text("group")}
    return sum(each.column in columns for each in groups) > 2


def is_of_share(run: Recomputation, change: RowDifference) -> bool:
    return any(each.name == change.text("name") and each.role == "classification" for each in run.results.definitions)


def has_certain_subgroup(run: Recomputation, change: RowDifference) -> bool:
    """A test of the levels of a column, in one of which the share is 0 or 1."""
    column, _, name = change.text("group").rpartition(":")
    rows = run.results.rows(Estimate, model=change.text("model"), sample=change.text("sample"), name=name)
    own = (each for each in rows if each.at is not None and each.at == change.row.get("at"))
    return any(each.estimate in (0, 1) and (each.group or "").startswith(f"{column}=") for each in own)


def has_constant_subgroup(run: Recomputation, change: RowDifference) -> bool:
    """A comparison of the levels of a column, in one of which the measure has no error but that of rounding."""
    if change.table == "tests":
        column, _, name = change.text("group").rpartition(":")
    else:
        column = change.text("group").partition("=")[0]
        name = change.text("name")
    rows = run.results.rows(Estimate, model=change.text("model"), sample=change.text("sample"), name=name, at=None)
    own = (each for each in rows if (each.group or "").startswith(f"{column}="))
    return any(each.se is not None and each.se <= ROUNDING for each in own)


def beside_small_subgroup(run: Recomputation, change: RowDifference) -> bool:
    """A comparison of the levels of a column in which one is withheld."""
    withheld = run.results.rows(Group, sample=change.text("sample"), withheld=True)
    return any(change.text("group").startswith((f"{each.column}=", f"{each.column}:")) for each in withheld)


def was_limit_of_perfect_score(run: Recomputation, change: RowDifference) -> bool:
    return change.stored == change.row.get("estimate") == 1


def was_out_of_range(run: Recomputation, change: RowDifference) -> bool:
    """The stored value lies beyond the new one, and the new one is at an end of a range or at the estimate."""
    stored = change.stored
    recomputed = change.recomputed
    if not (is_number(stored) and is_number(recomputed)):
        return False
    cutoff = change.row.get("at")
    lowest_benefit = -cutoff / (1 - cutoff) if is_number(cutoff) else 0
    if recomputed == change.row.get("estimate") and change.field != "estimate":
        return True
    if stored < recomputed:
        return any(math.isclose(recomputed, end) for end in (0, -1, -2, lowest_benefit, lowest_benefit - 1))
    return any(math.isclose(recomputed, end) for end in (0, 1, 2, 1 - lowest_benefit))
