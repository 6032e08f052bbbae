"""Settling whether 1.234 is about one or about a thousand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from reportgen.data.files.faults import Place
from reportgen.data.files.numerals import has_marks, marks_in_sample, parse_numbers, reads_either_way, shown_mark
from reportgen.data.files.raw import RawColumn, RawTable
from reportgen.errors import setting
from reportgen.spelling import tidy

_SUSPECT_JUMP = 100


@dataclass(frozen=True)
class DecimalMark:
    """The setting decides; else the column itself; else the other columns; else the custom of the format."""

    table: RawTable
    given: str | None = None
    from_file: bool = True

    @cached_property
    def _elsewhere(self) -> set[str]:
        shown = {shown_mark(column.texts) for column in self.table.columns.values() if column.texts is not None}
        return marks_in_sample(self.table.sample) | {mark for mark in shown if mark}

    def numbers(self, column: RawColumn) -> tuple[np.ndarray, np.ndarray]:
        """The cells as numbers, NaN where they are none, and which of them could be read in another way."""
        if column.texts is None:
            return np.array(column.numbers), np.zeros_like(column.numbers, dtype=bool)
        numbers, doubtful = self._parse(column.texts)
        if column.numbers is not None:
            numbers = np.where(np.isnan(numbers), column.numbers, numbers)
        return numbers, doubtful

    def _parse(self, texts: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
        none = np.zeros(len(texts), dtype=bool)
        if self.given or not has_marks(texts):
            return parse_numbers(texts, self.given or "."), none
        if mark := shown_mark(texts):
            numbers = parse_numbers(texts, mark)
            if not _jumps(numbers):
                return numbers, none
            return numbers, reads_either_way(texts) & (np.abs(numbers) >= 1000)
        doubtful = reads_either_way(texts)
        if doubtful.any() and len(self._elsewhere) == 1:
            return parse_numbers(texts, min(self._elsewhere)), none
        numbers = parse_numbers(texts, ".")
        if doubtful.any() and self.table.point_is_usual and not self._elsewhere:
            doubtful &= np.abs(numbers) >= 1000
        return numbers, doubtful

    def refuse_doubt(self, column: RawColumn, doubtful: np.ndarray, place: Place) -> None:
        if column.texts is None or not doubtful.any():
            return
        value = tidy(column.texts[int(doubtful.argmax())].as_py())
        way_out = f"give the decimal mark with {setting('decimal', '.')} or {setting('decimal', ',')}"
        raise place.refusal(
            f'has "{value}", whose mark could set off decimals or thousands,',
            doubtful,
            way_out if self.from_file else "convert the column to numbers",
        )


def _jumps(numbers: np.ndarray) -> bool:
    """Whether values in the thousands stand far above all others, as when 1,075 is a slip for 1.075."""
    sizes = np.abs(numbers)
    small = sizes.max(where=sizes < 1000, initial=0)
    large = sizes.min(where=sizes >= 1000, initial=np.inf)
    return bool(0 < _SUSPECT_JUMP * small < large < np.inf)
