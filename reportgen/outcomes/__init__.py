"""The types of outcome. Each is one value that says which models, measures and analyses apply."""

from collections.abc import Sequence

from reportgen.data.coding import Coding, learn_coding
from reportgen.data.outcome import type_name
from reportgen.data.table import DataTable
from reportgen.outcomes.base import OutcomeType
from reportgen.outcomes.binary import BINARY
from reportgen.outcomes.continuous import CONTINUOUS
from reportgen.outcomes.survival import COMPETING, SURVIVAL
from reportgen.results.outcome import OutcomeSummary
from reportgen.study.schema import Outcome

_TYPES: dict[str, OutcomeType] = {each.name: each for each in (BINARY, CONTINUOUS, SURVIVAL)}


def learn_outcome(settings: Outcome, tables: Sequence[DataTable]) -> tuple[OutcomeType, Coding]:
    """The type of the outcome, and what its values mean in each file."""
    outcome = COMPETING if settings.competing else _TYPES[type_name(settings, tables)]
    if outcome.traits.has_events:
        return outcome, learn_coding(settings, outcome.name, tables)
    return outcome, Coding(outcome.name)


def outcome_of(summary: OutcomeSummary) -> OutcomeType:
    return outcome_type(summary.type, bool(summary.competing))


def outcome_type(name: str, has_competing: bool) -> OutcomeType:
    return COMPETING if has_competing else _TYPES[name]
