import json
import tomllib
from pathlib import Path

import pytest
from audit.support import command
from jsonschema import Draft202012Validator

import reportgen
from reportgen.audit.schemas import schema_text
from reportgen.results.json import results_json

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(ROOT.glob("examples/*/study.toml"))


def validator(kind):
    return Draft202012Validator(json.loads(schema_text(kind)))


@pytest.mark.parametrize("kind", ["study", "results"])
def test_the_copy_in_the_docs_is_current(kind, capsys):
    assert command("schema", kind) == 0
    text, copy = capsys.readouterr().out, f"docs/schemas/{kind}.schema.json"
    Draft202012Validator.check_schema(json.loads(text))
    assert json.loads((ROOT / copy).read_text()) == json.loads(text), f"run: reportgen schema {kind} > {copy}"


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.parent.name)
def test_the_examples_and_their_results_are_valid(path):
    validator("study").validate(tomllib.loads(path.read_text("utf-8")))
    content = json.loads(results_json(reportgen.run(path).results))
    validator("results").validate(content | {"curves": content["curves"][::10]})
    validator("study").validate(content["provenance"]["study"])
    assert list(content) == validator("results").schema["required"]


@pytest.mark.parametrize("change", [{"titel": "x"}, {"validation": {"bootstrap": -1}}, {"model": []}, {"outcome": {}}])
def test_a_bad_study_is_invalid(change):
    assert not validator("study").is_valid(tomllib.loads(EXAMPLES[0].read_text("utf-8")) | change)


@pytest.mark.parametrize("change", [{"format": 1}, {"samples": [{"sample": "x"}]}, {"provenance": None}])
def test_bad_results_are_invalid(original, change):
    assert not validator("results").is_valid(json.loads(results_json(original.results)) | change)
