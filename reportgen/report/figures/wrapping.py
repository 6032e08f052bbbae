"""Users' text on a few lines of a figure."""

import textwrap
from collections.abc import Sequence

from reportgen.report.figures import style

_FILL = 0.8  # of a line, that whole words can be counted on to use


def wrapped(text: str, width: float, size: float, most_lines: int = 2, among: Sequence[str] = ()) -> list[str]:
    """Lines of at most this width, in millimetres. Text that is too long for them is shortened."""
    if style.text_width(text, size) <= width:
        return [style.shortened(text, width, size)]
    text = style.shortened(text, _FILL * width * most_lines, size, among)
    longest_word = max(map(len, text.replace("-", "- ").split()), default=1)
    characters = int(len(text) * width / style.text_width(text, size))
    lines = textwrap.wrap(text, max(characters, min(longest_word, characters + 2), 1))
    lines[most_lines - 1 :] = filter(None, [" ".join(lines[most_lines - 1 :])])
    return [style.shortened(line, width + 1, size) for line in lines]
