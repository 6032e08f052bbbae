"""What a run was made from, and the hashes that tie a report to it."""

import copy
import datetime
import hashlib
import json
import platform
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version

from reportgen.results.json import JsonObject, results_dict
from reportgen.results.provenance import Input, Provenance
from reportgen.results.tables import Results
from reportgen.study.basics import base_name
from reportgen.study.schema import Study
from reportgen.version import VERSION

_LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "scikit-learn", "matplotlib", "pillow", "jinja2", "weasyprint")


def sha256_of(value: object) -> str:
    """Of JSON with sorted keys, no spaces and ASCII escapes."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def study_sha256(study: JsonObject) -> str:
    """The tables whose order has a meaning enter as lists of [key, value], which no sorting changes."""
    content = copy.deepcopy(study)
    data = content["data"]
    sources = [data.get("development"), *data.get("external", {}).values()]
    places = [(table, "derive") for table in (data, *sources)]
    places += [(table, "exclude") for table in (data, *content.get("sensitivity_analysis", ()))]
    places += [(data["levels"], column) for column in data.get("levels", ())]
    for table, key in places:
        if isinstance(table, dict) and isinstance(table.get(key), dict):
            table[key] = list(table[key].items())
    return sha256_of(content)


def results_sha256(content: JsonObject) -> str:
    return sha256_of(_without(content, "provenance"))


def short_code(hashes: Sequence[str]) -> str:
    code = sha256_of(hashes)[:8].upper()
    return f"{code[:4]}-{code[4:]}"


def run_code(content: JsonObject) -> str:
    """Of the content of a results.json. Neither the house style nor the wording of a finding changes it."""
    stated = content["provenance"]
    inputs = [each["sha256"] for each in stated["inputs"]]
    if content["format"] == 1:  # it hashed both
        return short_code([stated["study_sha256"], *inputs, stated["results_sha256"]])
    findings = [_without(each, "text") for each in content["findings"]]
    study = study_sha256(_without(stated["study"], "style"))
    return short_code([study, *inputs, results_sha256(content | {"findings": findings})])


def _without(table: JsonObject, left_out: str) -> JsonObject:
    return {key: value for key, value in table.items() if key != left_out}


def provenance(study: Study, inputs: Sequence[Input], date: datetime.date) -> Provenance:
    """Every setting is written out, so that a later change of a default cannot change a stored study."""
    stated = study.with_paths(base_name).model_dump(exclude_none=True)
    return Provenance(
        study=stated,
        study_sha256=study_sha256(stated),
        results_sha256="",
        run_code="",
        inputs=tuple(inputs),
        seed=study.validation.seed,
        date=date.isoformat(),
        versions={
            "reportgen": VERSION,
            "system": f"{platform.system()} {platform.machine()}",
            "python": platform.python_version(),
            **_library_versions(),
        },
        verifiable=not any(each.in_memory for each in inputs) and not any(model.estimator for model in study.model),
    )


@cache
def _library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def sealed(results: Results) -> Results:
    content = results_dict(results)
    stated = replace(
        results.provenance,
        estimators={model.name: model.estimator for model in results.own_models if model.estimator},
        results_sha256=results_sha256(content),
        run_code=run_code(content),
    )
    return replace(results, provenance=stated)
