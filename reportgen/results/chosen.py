"""The measures that page one, subgroups, clusters, comparisons and findings go by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.errors import InputError, listing, nearest, setting
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results

OF_ONE_CLASS = ("sensitivity", "specificity")
NET_BENEFIT = "net_benefit"
_MOST_CUTOFFS = 3  # at which groups are shown


class MeasureKey(NamedTuple):
    name: str
    at: float | None = None  # its cut-off


_MOST_BY_DEFAULT = 6  # measures on page one
_MOST_CHOSEN = 10


@dataclass(frozen=True)
class ChosenMeasures:
    names: tuple[str, ...]  # in order; a measure at a cut-off stands for itself at each of a model's cut-offs
    by_author: bool = False
    by_outline: bool = False

    @property
    def is_default(self) -> bool:
        """Nobody chose: they are the outcome's headline."""
        return not (self.by_author or self.by_outline)


def chosen_measures(results: Results) -> ChosenMeasures:
    """The author's, else those of the outline that this outcome has, else the outcome's headline."""
    report = results.study.report
    if names := _of_outcome(results, report.measures):
        return ChosenMeasures(names, by_author=True)
    if names := _of_outcome(results, report.chosen_outline.measures):
        return ChosenMeasures(names, by_outline=True)
    return ChosenMeasures(results.outcome.headline)


def goes_by_calibration(results: Results) -> bool:
    """Whether any chosen measure asks that predictions be right, and not only that they rank or classify."""
    return any(results.definition(name).role in ("calibration", "overall") for name in chosen_measures(results).names)


def page_one_measures(results: Results, model: ModelSummary) -> list[MeasureKey]:
    """Each measure that the model has, with its cut-off. One that nobody chose stays off page one."""
    chosen = chosen_measures(results)
    if not chosen.is_default and (keys := _with_cutoffs(results, model, chosen.names)):
        return keys[:_MOST_CHOSEN]
    is_for_decisions = model.has_calibration and model.target_cutoff is None
    at_cutoffs = (NET_BENEFIT,) if is_for_decisions else OF_ONE_CLASS
    keys = _with_cutoffs(results, model, results.outcome.headline) + _with_cutoffs(results, model, at_cutoffs)
    return keys[:_MOST_BY_DEFAULT]


def _with_cutoffs(results: Results, model: ModelSummary, names: Sequence[str]) -> list[MeasureKey]:
    """In the order of the names; those at a further cut-off follow."""
    first, *further = model.chosen_cutoffs or (None,)
    at_cutoff = {each.name for each in results.definitions if each.role == "classification"}
    keys = [MeasureKey(name, first if name in at_cutoff else None) for name in names]
    keys += [MeasureKey(name, at) for at in further for name in names if name in at_cutoff]
    return in_evidence(results, model, keys)


def in_evidence(results: Results, model: ModelSummary, keys: Iterable[MeasureKey]) -> list[MeasureKey]:
    """Those that the model has in some sample of its evidence."""
    return [key for key in keys if any(results.measure(model.name, sample, *key) for sample in model.evidence)]


def group_measures(results: Results, model: ModelSummary) -> list[MeasureKey]:
    """Those that a model has in subgroups and clusters. A chosen cut-off brings sensitivity and specificity."""
    chosen = chosen_measures(results)
    usual = results.outcome.traits.by_group
    rows = [row for row in results.measures if row.model == model.name and row.group]
    cutoffs = model.cutoffs[:_MOST_CUTOFFS]
    brought = OF_ONE_CLASS if model.chosen_cutoffs else ()
    names = usual if chosen.is_default else chosen.names
    return keys_among(rows, (*names, *brought), cutoffs) or keys_among(rows, usual, cutoffs)


def compared_measures(results: Results, model: ModelSummary, differences: Sequence[Estimate]) -> list[MeasureKey]:
    """Of these differences from a comparator. Without net benefit to weigh them, sensitivity and specificity stand."""
    chosen = chosen_measures(results)
    if not chosen.is_default and (keys := keys_among(differences, chosen.names, model.cutoffs)):
        return keys
    has_benefit = any(row.name == NET_BENEFIT for row in differences)
    at_cutoffs = (NET_BENEFIT,) if has_benefit else OF_ONE_CLASS
    cutoffs = model.chosen_cutoffs if has_benefit else model.cutoffs
    return keys_among(differences, (*results.outcome.traits.compared, *at_cutoffs), cutoffs)


def leading_keys(keys: Sequence[MeasureKey], most: int = 3) -> list[MeasureKey]:
    """The few that a sentence or a figure holds: the first, and those at the first cut-off before any others."""
    cutoff = next((key.at for key in keys if key.at is not None), None)
    by_claim = sorted(keys[1:], key=lambda key: key.at != cutoff)
    kept = [*keys[:1], *by_claim][:most]
    return [key for key in keys if key in kept]


def keys_among(rows: Iterable[Estimate], names: Sequence[str], cutoffs: Sequence[float | None]) -> list[MeasureKey]:
    """Those that the rows have: first the measures that need no cut-off, then those at each cut-off."""
    present = {MeasureKey(row.name, row.at) for row in rows}
    wanted = dict.fromkeys(MeasureKey(name, at) for at in (None, *cutoffs) for name in names)
    return [key for key in wanted if key in present]


def check_measures(results: Results) -> None:
    """It needs only the definitions, so it can come before any model is fitted."""
    outline = results.study.report.chosen_outline
    if outline.needs_events and not results.outcome.traits.has_events:
        raise InputError(
            f'The outline "{outline.name}" is for a model of an event, and this outcome is {results.outcome.type}: '
            f"leave out {setting('outline')}. Periods, criteria and the previous run work in any outline."
        )
    if results.study.data.grade and not results.outcome.traits.has_events:
        raise InputError(
            f"Grades are tested by their events, which a {results.outcome.type} outcome does not have: name the column "
            f"in {setting('subgroups')} in place of {setting('grade')}."
        )
    offered = _offered(results)
    for name in results.study.report.measures:
        if name not in offered:
            raise InputError(
                f'A {results.outcome.type} outcome has no measure "{name}"{nearest(name, offered)}: for '
                f"{setting('measures')}, choose from {listing(offered, len(offered), quote='')}."
            )


def _of_outcome(results: Results, names: Sequence[str]) -> tuple[str, ...]:
    offered = _offered(results)
    return tuple(dict.fromkeys(offered[name] for name in names if name in offered))


def _offered(results: Results) -> dict[str, str]:
    """Each name that an author can give, with the measure that it means."""
    offered = {each.name: each.name for each in results.definitions if each.is_of_performance}
    if area := results.outcome.traits.roc_area:
        offered["auc"] = area
    return offered
