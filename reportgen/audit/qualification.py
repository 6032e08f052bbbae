"""The record of a self-check, as a document and as text for the terminal."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from reportgen.audit.selfcheck import Check, Problem, Qualification
from reportgen.prose.formatting import ABSENT, count, sample_name
from reportgen.prose.text import Strong
from reportgen.report import writers
from reportgen.report.document import Cell, Column, Document, Facts, Number, Paragraph, Section, SignOff, Table
from reportgen.results.json import QUALIFICATION_NAME, Carried
from reportgen.study.schema import Style

_TITLE = "Self-check of a reportgen installation"
_SCOPE = (
    "Each reference problem was run on this installation by the steps that make a report, from reading the file "
    "onwards. A value passes if it lies within the tolerance of an answer that was published or computed in R. "
    "This is evidence about these problems on this installation. It is not an approval of the software or of a model."
)
_FIELDS = {"se": "standard error", "lower": "lower limit", "upper": "upper limit", "statistic": "test statistic"}
_COLUMNS = (
    Column("Value", "left"),
    Column("Source", "left"),
    *(Column(heading, "right") for heading in ("Expected", "Obtained", "Tolerance")),
    Column("Result", "left"),
)


def qualification_files(record: Qualification, paths: Iterable[Path]) -> dict[Path, bytes]:
    content, document = record.json(), _document(record)
    carried = Carried({QUALIFICATION_NAME: content})
    return {
        path: content
        if path.suffix.lower() == ".json"
        else writers.render_carrying(path.suffix, carried, document, Style(), Path())
        for path in paths
    }


def summary_lines(record: Qualification) -> Iterator[str]:
    for problem in record.problems:
        yield f"{_result(not problem.failures)}  {len(problem.checks):>2} values  {problem.title}"
        yield from (f"      {line}" for line in _stopped(problem) or map(_failure, problem.failures))
    yield f"\n{_verdict(record)}"


def _failure(check: Check) -> str:
    expected, obtained, tolerance = _numbers(check)
    return f"{_label(check)}: expected {expected} within {tolerance}, obtained {obtained}"


def _stopped(problem: Problem) -> list[str]:
    return [f"The run stopped with {problem.error}, so it gave no value."] if problem.error else []


def _result(passed: bool) -> str:
    return "Pass" if passed else "FAIL"


def _result_cell(passed: bool) -> Cell:
    return _result(passed) if passed else Strong(_result(passed))


def _verdict(record: Qualification) -> str:
    if record.failed:
        return f"Failed: {record.failed} of {count(record.total, 'value')} did not agree with the known answer."
    return f"Passed: all {count(record.total, 'value')} agree with the known answers."


def _label(check: Check) -> str:
    name = f"Coefficient of {check.name}" if check.table == "coefficients" else check.name
    cutoff = f"at {check.at:g}" if check.at else None
    return ", ".join(
        filter(None, [check.sample and sample_name(check.sample), check.group, name, cutoff, _FIELDS.get(check.field)])
    )


def _numbers(check: Check) -> list[str]:
    obtained = ABSENT if check.obtained is None else f"{check.obtained:.11g}"
    return [text.replace("-", "−") for text in (f"{check.expected:.11g}", obtained, f"{check.tolerance:.1e}")]


def _document(record: Qualification) -> Document:
    versions = ", ".join(f"{name} {version}" for name, version in record.versions.items())
    facts = Facts((("Result", Strong(_verdict(record))), ("Versions", versions or ABSENT)))
    return Document(
        kind="Qualification record",
        title=_TITLE,
        running_title=_TITLE,
        date=record.date,
        run_code=record.run_code,
        front=(facts, Paragraph(_SCOPE), _overview(record), SignOff(("Run by", "Reviewed by", "Approved by"))),
        sections=(Section("values", "Expected and obtained values", tuple(map(_table, record.problems))),),
    )


def _overview(record: Qualification) -> Table:
    rows = tuple(
        (each.title, Number(str(len(each.checks))), Number(str(len(each.failures))), _result_cell(not each.failures))
        for each in record.problems
    )
    columns = (Column("Problem", "left"), Column("Values"), Column("Failed"), _COLUMNS[-1])
    return Table("overview", "The reference problems.", columns, rows)


def _table(problem: Problem) -> Table:
    rows = tuple(
        (_label(check), check.source, *map(Number, _numbers(check)), _result_cell(check.passed))
        for check in problem.checks
    )
    return Table(problem.name, f"{problem.title}.", _COLUMNS, rows, tuple(_stopped(problem)))
