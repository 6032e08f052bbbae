"""A first study file, with a comment on each column of the data."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import tomli_w
from jinja2 import Environment, PackageLoader, StrictUndefined

from reportgen.formula.parser import quote
from reportgen.prose.speaker import Speaker
from reportgen.report.terminal import printable

if TYPE_CHECKING:
    from reportgen.data.overview import ColumnOverview, FileOverview

_WIDTH = 116
_MOST_CODES = 5  # values of a number that may stand for levels
_WIDEST_NAME = 24  # beyond which the descriptions are not lined up


def starter_study(
    found: "FileOverview", file: Mapping[str, str], outcome: str | None, time: str | None, outline: str | None
) -> bytes:
    """`file` is the study's table for the data file."""
    others = [each for each in found.columns if each.name not in (outcome, time)]
    usable = [each for each in others if each.kind in ("number", "factor") and not each.refusal]
    environment = Environment(
        loader=PackageLoader("reportgen.templates", ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["toml"] = _value
    text = environment.get_template("starter.toml.jinja").render(
        file=file,
        rows=f"{found.rows:,}",
        described=list(_described(found.columns)),
        outcome=next((each for each in found.columns if each.name == outcome), None),
        time=time,
        outline=outline,
        two_valued=[each.name for each in others if each.distinct == 2],
        predictors=" + ".join(quote(each.name) for each in usable),
        usable=usable,
        unsettled=[each.name for each in others if each.refusal],
        factors=[each for each in usable if each.kind == "factor" and each.counts],
        coded=[each for each in usable if each.kind == "number" and 1 < len(each.counts) <= _MOST_CODES],
        identifiers=[each for each in others if each.kind == "identifier"],
        row_count=found.rows,
        has_risks=any(map(_may_be_risks, others)),
        has_gaps=any(each.missing for each in usable),
    )
    return text.encode(errors="replace")


def _may_be_risks(column: "ColumnOverview") -> bool:
    """Numbers from 0 to 1 that are more than a flag."""
    if column.kind != "number" or column.distinct <= 2:
        return False
    return all(0 <= float(value) <= 1 for value in column.extent or column.counts)


def _value(value: str | Sequence[str]) -> str:
    """On one line, so that it can stand in a comment too."""
    if isinstance(value, str):
        return tomli_w.dumps({"key": value}).removeprefix("key = ").removesuffix("\n")
    return f"[{', '.join(map(_value, value))}]"


def _described(columns: Sequence["ColumnOverview"]) -> Iterator[str]:
    speaker = Speaker()
    width = min(max((len(each.name) for each in columns), default=0), _WIDEST_NAME) + 2
    indent = " " * width
    for column in columns:
        values = [speaker.plain("starter.value", value=value, rows=rows) for value, rows in column.counts.items()]
        said = speaker.plain(
            "starter.column", column=column, kind=speaker.plain(f"starter.kind.{column.kind}"), values=values
        )
        yield from textwrap.wrap(printable(f"{column.name:<{width - 2}}  {said}"), _WIDTH, subsequent_indent=indent)
        doubts = [speaker.plain(f"findings.doubtful_input.{note.case}", **note.values) for note in column.notes]
        for doubt in filter(None, [column.refusal, *doubts]):
            line = printable(speaker.plain("starter.doubt", doubt=doubt))
            yield from textwrap.wrap(line, _WIDTH, initial_indent=indent, subsequent_indent=indent)
