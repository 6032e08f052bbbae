"""What page one chooses to say: its measures, its findings and the verdicts."""

from collections.abc import Sequence

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Column, Item, Items, Subheading, Table
from reportgen.report.printed import leading_findings, printed_findings
from reportgen.report.sections.cells import (
    measure_row,
    number_columns,
    text_column,
    withheld_note,
)
from reportgen.report.sections.performance.pooled import pooled_cells, pooled_rows
from reportgen.report.sentences import clipped, sentences
from reportgen.results.analyses import PooledEstimate
from reportgen.results.chosen import chosen_measures, page_one_measures
from reportgen.study.validation_methods import method_of

MOST_SAMPLES = 4
_LONGEST_FINDING = 560  # characters
_LONGEST_HEADING = 60


def headline_table(prose: Prose) -> Table:
    """Samples that are too many to stand side by side are pooled, if every measure can be."""
    results = prose.results
    model = results.models[0]
    names = [name for name, _ in page_one_measures(results, model)]
    if chosen_measures(results).is_default:
        names = [name for name in names if name in results.outcome.headline]
    pooled = pooled_rows(results, model.name, names)
    if len(model.evidence) > MOST_SAMPLES and pooled and len(pooled) == len(names):
        return _pooled_table(prose, pooled)
    return _table_by_sample(prose, model.evidence[:MOST_SAMPLES])


def _pooled_table(prose: Prose, pooled: Sequence[PooledEstimate]) -> Table:
    rows = tuple((prose.label(row.name), *pooled_cells(prose, row), prose.reading(row.name)) for row in pooled)
    columns = (
        text_column(prose, "tables.column.measure"),
        *number_columns(prose, "tables.pooling.pooled", "front.new_sample"),
        text_column(prose, "front.reading"),
    )
    caption = prose.say("front.pooled_performance", total=max(row.samples for row in pooled))
    return Table("headline", caption, columns, rows)


def _table_by_sample(prose: Prose, samples: Sequence[str]) -> Table:
    """With one sample, there is room to say how to read each measure."""
    results = prose.results
    model = results.models[0]
    keys = page_one_measures(results, model)
    rows = {key: row for key in keys if any((row := measure_row(prose, model.name, samples, key))[1:])}
    columns = [text_column(prose, "tables.column.measure")]
    columns += [Column(clipped(prose.sample_name(each), _LONGEST_HEADING)) for each in samples]
    if len(samples) == 1:
        rows = {key: (*row, prose.reading(key.name)) for key, row in rows.items()}
        columns.append(text_column(prose, "front.reading"))
    is_external = not method_of(samples[0]).internal
    caption: list[Text] = [prose.say("front.performance", where=prose.where(samples), is_external=is_external)]
    if len(samples) < len(model.evidence):
        caption.append(prose.say("front.first_samples", shown=len(samples), total=len(model.evidence)))
    caption += withheld_note(prose, rows.values())
    return Table("headline", sentences(caption), tuple(columns), tuple(rows.values()))


def finding_blocks(prose: Prose, most: int) -> list[Block]:
    printed = printed_findings(prose)
    chosen = leading_findings(printed, most)
    if not chosen:
        return []
    heading = prose.plain("front.findings", shown=len(chosen), total=len(printed))
    items = tuple(Item(clipped(each.text, _LONGEST_FINDING), each.severity) for each in chosen)
    return [Subheading(heading), Items(items)]
