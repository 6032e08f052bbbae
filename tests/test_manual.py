"""The manual's links lead somewhere, and it keeps up with the study's keys, the flags and the results."""

import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path

import pytest

from reportgen.cli import commands, main

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text("utf-8"))


def examples(page: Path, *languages: str) -> list[str]:
    return [code for language, code in FENCE.findall(page.read_text("utf-8")) if language in languages]


def links(page: Path) -> Iterator[tuple[Path, str]]:
    """The file and the anchor of each link within the repository."""
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r'(?:\]\(|src=")([^)"\s]+)', without_code):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def schema(kind: str) -> dict:
    return json.loads((DOCS / "schemas" / f"{kind}.schema.json").read_text("utf-8"))


def words_in_code(page: Path) -> set[str]:
    code = [*re.findall(r"`([^`\n]+)`", prose(page)), *examples(page, "toml")]
    return set(re.findall(r"\w+", " ".join(code)))


@each_page
def test_links_and_anchors_resolve(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(DOCS.glob("*.md")) <= {path for path, _ in links(ROOT / "README.md")}


def test_every_key_of_a_study_is_on_its_page_or_one_link_away():
    page, study = DOCS / "study-file.md", schema("study")
    keys = {key for table in (study, *study["$defs"].values()) for key in table.get("properties", ())}
    linked = {path for path, _ in links(page) if path.suffix == ".md"}
    assert keys - set().union(*map(words_in_code, {page, *linked})) == set()


def test_every_table_of_the_results_is_listed():
    assert set(schema("results")["properties"]) - words_in_code(DOCS / "results.md") == set()


def command_lines(example: str) -> list[list[str]]:
    return [shlex.split(line, comments=True) for line in example.replace("\\\n", " ").splitlines()]


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(example, id=page.name)
        for page in PAGES
        for example in examples(page, "sh")
        if re.match(r"cd examples/\w+\nreportgen (fit|score)", example)
    ],
)
def test_the_quick_examples_run_on_the_bundled_data(example, tmp_path, monkeypatch):
    (_, folder), *lines = command_lines(example)
    monkeypatch.chdir(shutil.copytree(ROOT / folder, tmp_path / "example"))
    quick = {"fit": ["--bootstrap", "0", "--folds", "0", "-o", "quick.json"], "score": ["-o", "quick.json"]}
    for _, name, *arguments in lines:
        with pytest.raises(SystemExit) as stop:
            main([name, *arguments, *quick.get(name, [])])
        assert stop.value.code == 0


@each_page
def test_examples_are_valid_toml_and_commands(page):
    for example in examples(page, "toml"):
        assert tomllib.loads(example)
    for line in command_lines("".join(examples(page, "sh"))):
        if line[:1] == ["reportgen"]:
            _, name, *arguments = line
            flags = {flag for parameter in commands.commands[name].params for flag in parameter.opts}
            assert {word for word in arguments if word.startswith("--")} <= flags, line
