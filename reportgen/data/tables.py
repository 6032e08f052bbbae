"""Read the study's files, each for the columns that it must and may have, and spell their levels alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from reportgen.data.files import read_file, read_frame
from reportgen.data.table import Note, Request, Table
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.prose.formatting import sample_name
from reportgen.results.judgements import Finding
from reportgen.spelling import folded
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What one model reads."""

    columns: Sequence[str]
    factors: Sequence[str] = ()
    fitted: bool = False  # on the development data, which then must have its columns
    imputes: bool = False
    everything: bool = False
    removed: Sequence[str] = ()  # taken out of `.`, so they may hold anything
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # that a stored model knows


def read_table(study: Study, needs: Sequence[Needs], inputs: Inputs, name: str) -> Table:
    source, request = study.data.sources[name], _request(study, needs, name == DEVELOPMENT)
    if name in inputs.frames:
        return read_frame(inputs.frames[name], f'DataFrame "{name}"', request)
    return read_file(inputs.folder / source.path, source, request)


def _request(study: Study, needs: Sequence[Needs], development: bool) -> Request:
    data, lenient = study.data, development and bool(study.data.external)
    required = [
        *study.outcome.columns,
        *(name for each in needs if each.fitted or not lenient for name in each.columns),
    ]
    grouping = [*filter(None, [data.cluster]), *data.subgroups, *(study.validation.columns if development else ())]
    optional = [*(name for each in needs for name in each.columns), *grouping]
    as_typed = [
        name for name in [*filter(None, [data.id]), *mentioned_columns(study)] if name not in required + optional
    ]
    everything = any(each.everything for each in needs)
    predictors = {*(name for each in needs for name in each.columns), *(data.subgroups if everything else ())}
    removed = [name for each in needs for name in each.removed if name not in required + optional]
    required += removed
    if development:
        required += [*filter(None, [data.id]), *study.validation.columns]
    return Request(
        required=list(dict.fromkeys(required)),
        optional=[name for name in dict.fromkeys(optional + as_typed) if name not in required],
        everything=everything,
        categorical={
            *(name for each in needs for name in each.factors),
            *(name for name in grouping if name not in predictors),
            *([study.outcome.column] if study.outcome.event is not None else []),
        },
        identifiers=[name for name in as_typed if name == data.id or not everything] + removed,
        as_is=data.as_is,
        missing_codes=data.missing_codes,
    )


def mentioned_columns(study: Study) -> dict[str, str]:
    """Columns that some file must have, each with the setting that names it."""
    data = study.data
    named: dict[str, Iterable[str]] = {
        "labels": data.labels,
        "reference": data.reference,
        "missing_codes": data.missing_codes if isinstance(data.missing_codes, dict) else (),
        "subgroups": data.subgroups,
        "cluster": filter(None, [data.cluster]),
        "id": filter(None, [data.id]),
    }
    return {column: key for key, columns in named.items() for column in columns}


def check_mentioned(study: Study, tables: Mapping[str, Table]) -> None:
    for column, key in mentioned_columns(study).items():
        if not any(column in table.frame for table in tables.values()):
            hint = nearest(column, (name for table in tables.values() for name in table.header))
            files = listing((table.name for table in tables.values()), quote="")
            raise InputError(f'There is no column "{column}" in {files}{hint}: correct the name in {setting(key)}.')


def _as_finding(sample: str, note: Note) -> Finding:
    values = {"case": note.case, **note.values}
    if note.doubt:
        return Finding(code="doubtful_input", severity="warning", sample=sample, values=values)
    return Finding(code="file_read", severity="note", sample=sample, values=values)


def reading_findings(study: Study, tables: Mapping[str, Table]) -> Iterator[Finding]:
    """What was merged or skipped in each file, and what a file cannot be asked."""
    data = study.data
    for name, table in tables.items():
        yield from (_as_finding(name, note) for note in table.notes)
        if data.id and data.id not in table.frame:
            text = f'{name} has no column "{data.id}", so each of its rows is taken to be a subject of its own.'
            yield Finding(code="column_absent", severity="warning", sample=name, text=text)
        grouping = [*data.subgroups, *filter(None, [data.cluster])]
        if absent := [column for column in grouping if column not in table.frame or table.frame[column].nunique() < 2]:
            text = f"{sample_name(name)} is not divided by {listing(absent)}: the column is absent or does not vary."
            yield Finding(code="column_absent", severity="note", sample=name, text=text)


def spelt_alike(tables: Mapping[str, Table], needs: Sequence[Needs], skipped: Sequence[str | None]) -> dict[str, Table]:
    """Each level as it is first spelt: by a stored model, or else in the first file that has it."""
    spellings: dict[tuple[str, str], str] = {}
    for each in needs:
        spellings |= {(column, folded(level)): level for column, levels in each.levels.items() for level in levels}
    return {name: _respelt(table, spellings, skipped) for name, table in tables.items()}


def _as_known_codes(numbers: pd.Series, levels: Sequence[str]) -> pd.Series | None:
    """Levels such as 01 and 02 are read as numbers in a file that lacks 3a."""
    by_value = pd.Series(levels, pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce"), dtype=object)
    by_value = by_value[by_value.index.notna()]
    if by_value.empty or not by_value.index.is_unique or not numbers.dropna().isin(by_value.index).all():
        return None
    return numbers.map(by_value).astype("category")


def _respelt(table: Table, spellings: dict[tuple[str, str], str], skipped: Sequence[str | None]) -> Table:
    frame, notes = table.frame, list(table.notes)
    for column in frame.columns.difference(skipped, sort=False):
        if frame[column].dtype == float:
            known = [level for (name, _), level in spellings.items() if name == column]
            if known and (codes := _as_known_codes(frame[column], known)) is not None:
                frame = frame.assign(**{column: codes})
            continue
        levels = frame[column].cat.categories
        if len(set(map(folded, levels))) < len(levels):  # the file has both yes and true
            continue
        wanted = {level: spellings.setdefault((column, folded(level)), level) for level in levels}
        if changed := {level: spelling for level, spelling in wanted.items() if level != spelling}:
            frame = frame.assign(**{column: frame[column].cat.rename_categories(wanted)})
            notes.append(
                Note("respelt", {"column": column, "spellings": list(changed), "levels": list(changed.values())})
            )
    return replace(table, frame=frame, notes=notes)
