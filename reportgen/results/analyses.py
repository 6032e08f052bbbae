"""Rows of the analyses beside validation."""

from dataclasses import dataclass
from typing import Literal

from reportgen.results.row import Row


@dataclass(frozen=True, kw_only=True)
class SampleSize(Row):
    """One of Riley's criteria, for development or for external validation."""

    model: str
    sample: str
    criterion: str  # in words, such as "Shrinkage of at least 0.9"
    needed: int | None  # subjects
    available: int


@dataclass(frozen=True, kw_only=True)
class Update(Row):
    """One step of updating a model on an external sample."""

    model: str
    sample: str
    step: Literal["original", "new-intercept", "recalibrated", "refitted"]
    updated_model: str | None  # its name under `models` and, for a refit, under `coefficients`
    intercept: float | None  # new linear predictor = intercept + slope × the old one, on the outcome's link scale
    slope: float | None
    chosen: bool  # by the closed test at 5%
