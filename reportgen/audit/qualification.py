"""The record of a self-check, as a document and as text for the terminal. Its words are in qualification.toml."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from reportgen.audit.selfcheck import CheckedValue, Qualification, ReferenceProblem
from reportgen.prose.formatting import ABSENT
from reportgen.prose.speaker import Speaker
from reportgen.prose.text import Strong
from reportgen.report import writers
from reportgen.report.document import Cell, Column, Document, Facts, Number, Paragraph, Section, SignOff, Table
from reportgen.results.json import QUALIFICATION_NAME, Carried
from reportgen.study.schema import Style

_speaker = cache(Speaker)


def qualification_files(record: Qualification, paths: Iterable[Path]) -> dict[Path, bytes]:
    content = record.json()
    document = _document(record)

    def written(suffix: str) -> bytes:
        if suffix == ".json":
            return content
        return writers.render(suffix, Carried({QUALIFICATION_NAME: content}), document, Style(), Path())

    return {path: written(path.suffix.lower()) for path in paths}


def summary_lines(record: Qualification) -> Iterator[str]:
    for problem in record.problems:
        yield _say("line", result=_result(not problem.failures), values=len(problem.checks), title=problem.title)
        yield from (f"      {line}" for line in _stopped(problem) or map(_failure, problem.failures))
    yield f"\n{_verdict(record)}"


def _say(key: str, **values: object) -> str:
    return _speaker().plain(f"qualification.{key}", **values)


def _failure(check: CheckedValue) -> str:
    expected, obtained, tolerance = _numbers(check)
    return _say("failure", label=_label(check), expected=expected, obtained=obtained, tolerance=tolerance)


def _stopped(problem: ReferenceProblem) -> list[str]:
    return [_say("stopped", error=problem.error)] if problem.error else []


def _result(passed: bool) -> str:
    return _say("pass" if passed else "fail")


def _result_cell(passed: bool) -> Cell:
    return _result(passed) if passed else Strong(_result(passed))


def _verdict(record: Qualification) -> str:
    return _say("failed" if record.failed else "passed", failed=record.failed, total=record.total)


def _label(check: CheckedValue) -> str:
    parts = [
        _worded(f"names.sample.{check.sample}") or check.sample,
        check.group,
        _say("coefficient", term=check.name) if check.table == "coefficients" else check.name,
        _say("at", cutoff=f"{check.at:g}") if check.at else None,
        _say("by", time=f"{check.horizon:g}") if check.horizon else None,
        _worded(f"qualification.field.{check.field}"),
    ]
    return ", ".join(filter(None, parts))


def _worded(key: str) -> str | None:
    return _speaker().plain(key) if _speaker().has(key) else None


def _numbers(check: CheckedValue) -> list[str]:
    obtained = ABSENT if check.obtained is None else f"{check.obtained:.11g}"
    return [text.replace("-", "−") for text in (f"{check.expected:.11g}", obtained, f"{check.tolerance:.1e}")]


def _document(record: Qualification) -> Document:
    versions = ", ".join(f"{name} {version}" for name, version in record.versions.items())
    facts = Facts(((_say("heading.result"), Strong(_verdict(record))), (_say("heading.versions"), versions or ABSENT)))
    sign_off = SignOff(tuple(_say(f"role.{role}") for role in ("run", "reviewed", "approved")))
    return Document(
        kind=_say("kind"),
        title=_say("title"),
        running_title=_say("title"),
        date=record.date,
        run_code=record.run_code,
        front=(facts, Paragraph(_say("scope")), _overview(record), sign_off),
        sections=(Section("values", _say("section"), tuple(map(_table, record.problems))),),
    )


def _overview(record: Qualification) -> Table:
    columns = (
        Column(_say("heading.problem"), "left"),
        Column(_say("heading.values")),
        Column(_say("heading.failed")),
        Column(_say("heading.result"), "left"),
    )
    rows = tuple(
        (each.title, Number(str(len(each.checks))), Number(str(len(each.failures))), _result_cell(not each.failures))
        for each in record.problems
    )
    return Table("overview", _say("overview"), columns, rows)


def _table(problem: ReferenceProblem) -> Table:
    columns = (
        *(Column(_say(f"heading.{name}"), "left") for name in ("value", "source")),
        *(Column(_say(f"heading.{name}"), "right") for name in ("expected", "obtained", "tolerance")),
        Column(_say("heading.result"), "left"),
    )
    rows = tuple(
        (_label(check), check.source, *map(Number, _numbers(check)), _result_cell(check.passed))
        for check in problem.checks
    )
    return Table(problem.name, f"{problem.title}.", columns, rows, tuple(_stopped(problem)))
