"""A tree, drawn; and a table of its leaves where the drawing cannot hold them all."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Number, Table
from reportgen.report.figures import tree as drawing
from reportgen.report.figures.view import View
from reportgen.report.sections import plates
from reportgen.report.sections.cells import count_cell, number_columns, text_column
from reportgen.report.sections.fits import equations
from reportgen.report.trees import WordedTree
from reportgen.results.models import ModelSummary
from reportgen.study.validation_methods import APPARENT

# Characters, beyond which the figure may have to shorten a name or a level.
_LONGEST_NAME = 40
_LONGEST_LEVEL = 18


def tree_blocks(prose: Prose, model: ModelSummary, place: int) -> Iterator[Block]:
    tree = WordedTree(prose, model.name)
    example = tuple(equations.worked_example(prose, model))
    has_split = len(tree.nodes) > 1
    is_cut = len(model.rules) > drawing.MOST_LEAVES
    has_table = is_cut or not has_split or _has_long_words(tree)
    table_key = f"rules-{place}"
    if has_split:
        view = View(prose, [model.name], [APPARENT])
        title = prose.say("captions.tree.title", model=model.name)
        detail = prose.say("captions.tree.detail", is_cut=is_cut, table=table_key if has_table else "")
        yield plates.plate(f"tree-{place}", drawing.tree, view, title, detail, *(() if has_table else example))
    if has_table:
        yield _leaves(tree, table_key, example)
    yield from equations.definitions(model)


def _has_long_words(tree: WordedTree) -> bool:
    conditions = [condition for node in tree.nodes for condition, _ in tree.branches(node)]
    return any(
        len(tree.prose.term(term)) > _LONGEST_NAME or len(value) > _LONGEST_LEVEL for term, _, value in conditions
    )


def _leaves(tree: WordedTree, key: str, notes: tuple[Text, ...]) -> Table:
    prose = tree.prose
    rows = tuple(
        (tree.rule(path), count_cell(leaf.rows), Number(tree.prediction(leaf.prediction)))
        for leaf, path in tree.leaves(tree.nodes[0])
    )
    columns = (text_column(prose, "models.rule"), *number_columns(prose, "tables.column.rows", "figures.predicted"))
    return Table(key, prose.say("models.rules", model=tree.model), columns, rows, notes)
