"""How much of page one its text leaves for figures, estimated before anything is laid out. Heights are millimetres."""

import math
import unicodedata
from collections.abc import Iterable

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Text, spans, unstyled
from reportgen.report.document import Block, Facts, Items, Paragraph, Table
from reportgen.report.sections.page_one.headline import MOST_SAMPLES

_REFERENCE_WIDTH = 9  # characters
_TEXT_HEIGHT = {"A4": 263.0, "Letter": 245.0}
_FIXED = 43.0  # what is neither figure nor a line of text


def room_left(prose: Prose, title: str, byline: str, blocks: Iterable[Block]) -> float:
    """For a pair of figures on page one, beside these blocks; in millimetres."""
    page = _TEXT_HEIGHT[prose.results.study.style.paper]
    return page - _FIXED - _title_height(title, byline) - sum(map(_height, blocks))


def _lines(content: Text, per_line: int) -> int:
    printed = unstyled(content)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in printed)
    references = sum(isinstance(span, Ref) for span in spans(content))
    return math.ceil((len(printed) + wide + _REFERENCE_WIDTH * references) / per_line)


def _title_height(title: str, byline: str) -> float:
    return 7.3 * _lines(title, 56) + 4.7 * _lines(byline + " " * 20, 115)  # with room for the date


def _height(block: Block) -> float:
    """An estimate on the high side, from the height of each kind of line and the characters that it holds."""
    match block:
        case Paragraph():
            return 2 + 4.4 * _lines(block.text, 110)
        case Facts():
            return 3 + sum(0.7 + 4.1 * _lines(value, 90) for _, value in block.pairs)
        case Items():
            return sum(0.8 + 4.1 * _lines(item.text, 112) for item in block.items)
        case Table():
            is_stacked = len(block.columns) > MOST_SAMPLES and block.has_intervals  # they stand under their values
            row_height = 8.9 if is_stacked else 5.1
            heading_lines = max(_lines(column.heading, 22) for column in block.columns)
            return 3.9 * (_lines(block.caption, 120) + heading_lines) + row_height * len(block.rows)
    return 8
