"""What a run was made from."""

from dataclasses import dataclass, field
from typing import Any

PREVIOUS_ROLE = "previous run"


@dataclass(frozen=True, kw_only=True)
class Input:
    role: str  # "development", an external sample's name, `stored_model_role`, or PREVIOUS_ROLE
    name: str  # the file's base name
    sha256: str
    in_memory: bool = False  # a DataFrame: no file can be checked against the hash


@dataclass(frozen=True, kw_only=True)
class Provenance:
    study: dict[str, Any]  # valid as a Study; paths are cut to their base names
    study_sha256: str
    results_sha256: str  # of results.json less its provenance
    run_code: str
    inputs: tuple[Input, ...]
    seed: int
    date: str  # ISO 8601, date only
    versions: dict[str, str]
    verifiable: bool  # false for a run from a DataFrame or an estimator
    estimators: dict[str, str] = field(default_factory=dict)  # by model: the object that ran, with its parameters


def stored_model_role(name: str) -> str:
    return f"model {name}"
