"""The notes that reading left on each table, as findings."""

from collections.abc import Iterator, Mapping

from reportgen.data.table import DataTable, Note
from reportgen.data.times import horizon_doubts
from reportgen.results.judgements import Finding
from reportgen.study.schema import Study

_QUOTED_LEVELS = {"levels", "spellings", "codes"}  # values of a note


def reading_findings(study: Study, tables: Mapping[str, DataTable]) -> Iterator[Finding]:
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
