"""From the study's files to tables: read each for the columns that it must and may have, and spell levels alike."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from reportgen.data.files import read_file, read_frame
from reportgen.data.files.missing import MISSING_WORDS
from reportgen.data.records import check_records
from reportgen.data.respelling import Spellings
from reportgen.data.table import Note, Request, Table
from reportgen.data.times import horizon_doubts
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.results.judgements import Finding
from reportgen.spelling import level_key
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT

_QUOTED_LEVELS = {"levels", "spellings", "codes"}  # values of a note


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


@dataclass(frozen=True, kw_only=True)
class StudyTable(Table):
    """A table as one study reads it."""

    as_is: Collection[str] = ()  # the columns that stay as they were typed


def columns_of(needs: Iterable[Needs]) -> list[str]:
    return list(dict.fromkeys(column for each in needs for column in each.columns))


def read_table(study: Study, needs: Sequence[Needs], inputs: Inputs, name: str) -> StudyTable:
    read: Callable[[Request], Table]
    if name in inputs.frames:
        read = partial(read_frame, inputs.frames[name], f'DataFrame "{name}"')
    else:
        source = study.data.sources[name]
        read = partial(read_file, inputs.folder / study.data.path_of(name), source)
    request = _request(study, needs, is_development=name == DEVELOPMENT)
    table = read(request)

    used = table.frame.columns.difference(request.identifiers) if request.everything else columns_of(needs)
    doubts = check_records(study, table, list(used), partial(_glance, table, read, request))
    table = replace(table, notes=[*table.notes, *doubts])
    return StudyTable(**vars(table), as_is=request.as_is)


def _request(study: Study, needs: Sequence[Needs], is_development: bool) -> Request:
    data = study.data
    everything = any(each.everything for each in needs)
    predictors = columns_of(needs)
    grouping = [*data.grouping, *filter(None, [data.id_within])]
    required = [*study.outcome.columns, *_required_predictors(study, needs, is_development)]
    if is_development:
        grouping += study.validation.columns

    analysed = {*required, *predictors, *grouping}
    only_mentioned = [name for name in mentioned_columns(study) if name not in analysed]
    removed = [name for each in needs for name in each.removed if name not in analysed]
    required += removed
    if is_development:
        required += [*filter(None, [data.id]), *study.validation.columns]

    categorical = {name for each in needs for name in each.factors}
    categorical |= set(grouping).difference(predictors, data.subgroups if everything else ())
    if study.outcome.event is not None:
        categorical.add(study.outcome.column)
    return Request(
        required=list(dict.fromkeys(required)),
        optional=[name for name in dict.fromkeys([*predictors, *grouping, *only_mentioned]) if name not in required],
        everything=everything,
        categorical=categorical,
        identifiers=[name for name in only_mentioned if name == data.id or not everything] + removed,
        as_is=[*data.as_is, *_stored_as_typed(needs)],
        explained=[study.outcome.column] if study.outcome.event is not None or study.outcome.competing else (),
        missing_codes=data.missing_codes,
    )


def _stored_as_typed(needs: Sequence[Needs]) -> Iterator[str]:
    """The columns in which a stored model tells AA from Aa, or knows a level NA."""
    for each in needs:
        for column, levels in each.levels.items():
            keys = set(map(level_key, levels))
            if len(keys) < len(levels) or keys & MISSING_WORDS:
                yield column


def _required_predictors(study: Study, needs: Sequence[Needs], is_development: bool) -> list[str]:
    """A model made elsewhere can do without the development data, if there is a sample to validate it in."""
    if is_development and study.data.external:
        return columns_of(each for each in needs if each.fitted)
    return columns_of(needs)


def _glance(table: Table, read: Callable[[Request], Table], request: Request, wanted: Sequence[str]) -> pd.DataFrame:
    """Columns by their names in the header. The study does not ask for them, so they cannot cause a refusal."""
    known = {level_key(name): name for name in table.frame}
    found = table.frame[list(dict.fromkeys(known[key] for key in map(level_key, wanted) if key in known))]
    unread = [name for name in wanted if level_key(name) not in known]
    if unread:
        further = replace(request, optional=unread, everything=False, identifiers=[*request.identifiers, *unread])
        with suppress(InputError):
            return found.join(read(further).frame.filter(unread))
    return found


def mentioned_columns(study: Study) -> dict[str, str]:
    """Columns that some file must have, each with the setting that names it."""
    data = study.data
    named: dict[str, Iterable[str]] = {
        "id": filter(None, [data.id]),
        "id_within": filter(None, [data.id_within]),
        "labels": data.labels,
        "reference": data.reference,
        "missing_codes": data.missing_codes if isinstance(data.missing_codes, dict) else (),
        "as_is": data.as_is,
    }
    mentioned: dict[str, str] = {}
    for key, columns in named.items():
        for column in columns:
            mentioned.setdefault(column, key)
    return mentioned | data.grouping


def check_mentioned(study: Study, tables: Mapping[str, Table]) -> None:
    for column, key in mentioned_columns(study).items():
        if not any(column in table.frame for table in tables.values()):
            hint = nearest(column, (name for table in tables.values() for name in table.header))
            files = listing((table.name for table in tables.values()), quote="")
            raise InputError(f'There is no column "{column}" in {files}{hint}: correct the name in {setting(key)}.')


def spelt_alike(
    tables: Mapping[str, StudyTable], needs: Sequence[Needs], skipped: Sequence[str | None]
) -> dict[str, Table]:
    """Each level as it is first spelt: by a stored model, or else in the first file that has it."""
    spellings = Spellings()
    for each in needs:
        for column, levels in each.levels.items():
            spellings.learn(column, levels)
    return {name: spellings.applied(table, [*skipped, *table.as_is]) for name, table in tables.items()}


def reading_findings(study: Study, tables: Mapping[str, Table]) -> Iterator[Finding]:
    """What was merged, skipped or doubted in each file, and what a file cannot be asked."""
    data = study.data
    for name, table in tables.items():
        notes = [*table.notes, *horizon_doubts(study, table)]
        yield from (_as_finding(name, _without_cluster_names(note, data.cluster)) for note in notes)
        if data.id and data.id not in table.frame:
            yield Finding(code="column_absent", severity="warning", sample=name, values={"case": "id", "id": data.id})
        undivided = [each for each in data.grouping if each not in table.frame or table.frame[each].nunique() < 2]
        if undivided:
            values = {"case": "groups", "columns": undivided}
            yield Finding(code="column_absent", severity="note", sample=name, values=values)


def _without_cluster_names(note: Note, cluster: str | None) -> Note:
    """A small cluster is named nowhere, so no note quotes the levels of that column."""
    if cluster is None or note.values.get("column") != cluster or not _QUOTED_LEVELS & note.values.keys():
        return note
    return Note("clusters", {"column": cluster}, note.doubt)


def _as_finding(sample: str, note: Note) -> Finding:
    values = {"case": note.case, **note.values}
    if note.doubt:
        return Finding(code="doubtful_input", severity="warning", sample=sample, values=values)
    return Finding(code="file_read", severity="note", sample=sample, values=values)
