"""The release that a report says made it, and what that excuses. Nothing proves the claim, so it excuses little."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.audit.check_outcomes import Discrepancy
from reportgen.audit.compare import Scope
from reportgen.results.tables import FORMAT
from reportgen.version import VERSION

_FINDINGS_TEXT = frozenset({"findings.text"})
_WORDING = _FINDINGS_TEXT | {"definitions.label", "definitions.meaning", "models.definitions", "sample_sizes.criterion"}


@dataclass(frozen=True)
class ReleaseFormat:
    """The format of an earlier release's results.json, and the fields of each of its tables."""

    format: int
    tables: dict[str, str]

    def lacks(self, table: str, name: str | None) -> bool:
        return table not in self.tables or (name is not None and name not in self.tables[table].split())


_ESTIMATE = "model sample name at group estimate se lower upper"
EARLIER = {
    "0.1.0": ReleaseFormat(
        1,
        {
            "outcome": "type column event time horizon competing ratio link headline cutoffs",
            "definitions": "name label meaning role digits ideal better",
            "samples": "sample rows used events subjects incomplete events_by_horizon competing_events at_risk "
            "median_follow_up observed",
            "missing": "sample column missing dropped only_cause",
            "characteristics": "sample column level count share mean sd median lower_quartile upper_quartile",
            "shifts": "sample column model standardised_difference psi",
            "models": "name method source fixed evidence internal_evidence columns parameters select dropped "
            "penalty references definitions baseline_survival log_baseline_hazard rules example "
            "example_linear_predictor example_prediction predictor",
            "coefficients": "model term estimate se lower upper p_value",
            "influence": "model term largest influential",
            "resampling": "model sample fits rescued failed undefined rows events",
            "measures": _ESTIMATE,
            "differences": f"{_ESTIMATE} against",
            "tests": "model sample name at group against statistic df p_value distribution",
            "groups": "sample group column level rows events",
            "subgroup_differences": f"{_ESTIMATE} against",
            "heterogeneity": "model sample name clusters tau i_squared prediction_lower prediction_upper",
            "bands": "model sample lower upper rows observed expected rate_lower rate_upper p_value",
            "benefits": "model sample lower upper",
            "sample_sizes": "model sample criterion needed available",
            "updates": "model sample step updated_model intercept slope chosen",
            "findings": "code severity model sample text",
            "criteria": "model sample measure at group against min max on estimate lower upper verdict met",
            "curves": "model sample name group x y lower upper",
        },
    ),
}


@dataclass(frozen=True)
class Release:
    version: str  # as the report states it

    @property
    def is_this(self) -> bool:
        return self.version == VERSION

    @property
    def is_earlier(self) -> bool:
        return self.version in EARLIER

    @property
    def is_later(self) -> bool:
        return _numbers(self.version) > _numbers(VERSION)

    def precedes(self, version: str) -> bool:
        return self.is_earlier and _numbers(self.version) < _numbers(version)

    def impossibilities(self, stated_format: int) -> Iterator[Discrepancy]:
        written = EARLIER[self.version].format if self.is_earlier else FORMAT
        if not (self.is_this or self.is_earlier or self.is_later):
            yield Discrepancy("provenance", "release", self.version, [*EARLIER, VERSION], "the releases are")
        elif stated_format != written:
            yield Discrepancy("provenance", "format", stated_format, written, f"release {self.version} writes")

    def scope(self, has_house_templates: bool) -> Scope:
        if self.is_earlier:
            return Scope(_WORDING, may_lack=EARLIER[self.version].lacks)
        if self.is_later:
            return Scope(_WORDING, may_add=True)
        return Scope(_FINDINGS_TEXT) if has_house_templates else Scope()


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split("."))) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){2}", version) else ()
