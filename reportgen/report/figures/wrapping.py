"""Users' text on a few lines of a figure."""

import textwrap
from collections.abc import Sequence

from reportgen.report.figures import style

_FILL = 0.8  # of a line, that whole words can be counted on to use
SLACK = 1.0  # by which a line may overrun into the gap beside it


def wrapped(text: str, width: float, size: float, most_lines: int = 2, among: Sequence[str] = ()) -> list[str]:
    """Lines of at most this width, in millimetres. Text that is too long for them is shortened."""
    lines = _lines(text, width, size)
    if len(lines) > most_lines:
        lines = _lines(style.shortened(text, _FILL * width * most_lines, size, among), width, size)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])]
    return [style.shortened(line, width + SLACK, size) for line in lines]


def _lines(text: str, width: float, size: float) -> list[str]:
    needed = style.text_width(text, size)
    if needed <= width + SLACK:
        return [text]
    for characters in range(int(len(text) * width / needed) + 2, 1, -1):
        lines = textwrap.wrap(text, characters)
        if all(style.text_width(line, size) <= width + SLACK for line in lines):
            return lines
    return [text]
