"""How far a measure may be from its ideal, and how sure a rule must be before it calls a model wrong."""

import math
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, Protocol

from scipy import special

from reportgen.results.performance import SIGNIFICANCE

# A right model may get a serious finding in at most one report in twenty. Each rule has its share of that chance, and
# divides it among all the samples, groups and measures that it looks at.
CALIBRATION_CHANCE = 0.03
SUBGROUP_CHANCE = 0.008
RANKING_CHANCE = 0.01
CUTOFF_CHANCE = 0.004
ACCURACY_CHANCE = 0.02  # in subgroups; serious only for a model without calibration, which does not spend that share


def multiplier(chance: float, df: float | None = None) -> float:
    """The standard errors on each side of an interval that misses the truth with this chance."""
    return -float(special.ndtri(chance / 2) if df is None else special.stdtrit(df, chance / 2))


class Side(Enum):
    BELOW = "below"
    ABOVE = "above"


class HasLimits(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def estimate(self) -> float | None: ...
    @property
    def lower(self) -> float | None: ...
    @property
    def upper(self) -> float | None: ...


@dataclass(frozen=True)
class Bounded:
    """An estimate that has an interval."""

    name: str
    estimate: float
    lower: float
    upper: float
    df: float | None = None  # of a t interval

    @classmethod
    def of(cls, row: HasLimits | None) -> "Bounded | None":
        if row is None or row.estimate is None or row.lower is None or row.upper is None:
            return None
        return cls(row.name, row.estimate, row.lower, row.upper, getattr(row, "df", None))

    def at_chance(self, chance: float, is_ratio: bool = False) -> "Bounded":
        """With the interval that misses the truth with this chance, in place of one in twenty."""
        stretch = multiplier(chance, self.df) / multiplier(SIGNIFICANCE, self.df)

        def moved(limit: float) -> float:
            if is_ratio and min(limit, self.estimate) > 0:
                return self.estimate * math.exp(min(stretch * math.log(limit / self.estimate), 700))
            return self.estimate + stretch * (limit - self.estimate)

        return replace(self, lower=moved(self.lower), upper=moved(self.upper))


def stated(row: HasLimits) -> dict[str, Any]:
    """As a finding holds it."""
    return {"name": row.name, "estimate": row.estimate, "lower": row.lower, "upper": row.upper}


@dataclass(frozen=True, kw_only=True)
class Tolerance:
    """The values of a measure that are near enough to its ideal to do no harm."""

    ideal: float
    low: float
    high: float
    is_ratio: bool = False

    def admits(self, value: float) -> bool:
        return self.low <= value <= self.high

    def holds(self, row: Bounded) -> bool:
        """Whether the whole interval lies inside."""
        return self.admits(row.lower) and self.admits(row.upper)

    def doubled(self) -> "Tolerance":
        return replace(self, low=2 * self.low - self.ideal, high=2 * self.high - self.ideal)

    def leaning(self, row: Bounded, chance: float = SIGNIFICANCE) -> Side | None:
        """The side of the ideal that the whole interval lies on, however near."""
        sure = row.at_chance(chance, self.is_ratio)
        if sure.upper < self.ideal:
            return Side.BELOW
        if sure.lower > self.ideal:
            return Side.ABOVE
        return None

    def breach(self, row: Bounded, chance: float = SIGNIFICANCE) -> Side | None:
        """The same, if the estimate also lies outside."""
        return None if self.admits(row.estimate) else self.leaning(row, chance)
