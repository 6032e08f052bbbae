"""The results as JSON and the study as TOML: the two files that every report carries."""

import json
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import tomli_w

from reportgen.results.provenance import Provenance
from reportgen.results.tables import NOT_STORED, ROW_TYPES, Results

JsonObject = dict[str, Any]  # as `json.loads` gives it

RESULTS_NAME = "results.json"
STUDY_NAME = "study.toml"
QUALIFICATION_NAME = "qualification.json"
MEDIA_TYPES = {RESULTS_NAME: "application/json", STUDY_NAME: "application/toml", QUALIFICATION_NAME: "application/json"}
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
_SCALARS = (str, float, int, type(None))


@dataclass(frozen=True)
class Carried:
    """What a document's file holds beside its pages."""

    files: dict[str, bytes]
    provenance: Provenance | None = None  # for house templates


def results_dict(results: Results) -> JsonObject:
    """The content of results.json, as `json.loads` would give it."""
    names = [each.name for each in fields(results) if each.name not in NOT_STORED]
    return {name: _plain(results.table(name) if name in ROW_TYPES else getattr(results, name)) for name in names}


def results_json(results: Results) -> bytes:
    """One row of a table to a line."""
    entries = (f"{_encode(key)}: {_table_lines(value)}" for key, value in results_dict(results).items())
    return _utf8("{\n" + ",\n".join(entries) + "\n}\n")


def study_toml(study: JsonObject) -> bytes:
    """A study, such as `results.provenance.study`, as a study file."""
    return _utf8(tomli_w.dumps(_without_nulls(study)))


def carried_files(results: Results) -> dict[str, bytes]:
    return {RESULTS_NAME: results_json(results), STUDY_NAME: study_toml(results.provenance.study)}


def _plain(value: object) -> object:
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {key: each if isinstance(each, _SCALARS) else _plain(each) for key, each in value.items()}
    if is_dataclass(value):
        return _plain(vars(value))
    return value.tolist()  # type: ignore[attr-defined]  # a NumPy number or array


def _table_lines(value: object) -> str:
    if isinstance(value, list) and value:
        return "[\n  " + ",\n  ".join(map(_encode, value)) + "\n]"
    return _encode(value)


def _without_nulls(table: JsonObject) -> JsonObject:
    def cleaned(value: object) -> object:
        if isinstance(value, list | tuple):
            return [cleaned(each) for each in value]
        return _without_nulls(value) if isinstance(value, dict) else value

    return {key: cleaned(each) for key, each in table.items() if each is not None}


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # a file name may hold bytes that are not text
