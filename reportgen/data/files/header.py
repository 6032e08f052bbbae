"""Finding the header row, and the wanted columns in it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.data.files.raw import Cells, cell_text, check_size
from reportgen.data.table import Request
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.spelling import level_key, tidy

SEARCHED_ROWS = 1_000
# What pandas and R call a column that had no name.
_UNNAMED = re.compile(r"|Unnamed: \d+|__index_level_\d+__|\.\.\.\d+")


@dataclass(frozen=True)
class HeaderRow:
    """The row that is most like the header."""

    matches: int  # required names in it
    words: int  # cells that could be names
    position: int


def find_header(rows: Sequence[Cells], request: Request) -> HeaderRow:
    """The first row that holds most of the required names and, after that, most words."""
    wanted = {level_key(name) for name in request.required}
    searched = rows[:SEARCHED_ROWS]
    unbeatable = (len(wanted), max(map(len, searched), default=0))
    best = HeaderRow(0, 0, 0)
    for position, row in enumerate(searched):
        best = max(best, _candidate(row, position, wanted), key=_likeness)
        if _likeness(best) == unbeatable:
            break
    return best


def _likeness(row: HeaderRow) -> tuple[int, int]:
    return row.matches, row.words


def _candidate(row: Cells, position: int, wanted: set[str]) -> HeaderRow:
    keys = [level_key(cell_text(cell)) for cell in row]
    return HeaderRow(len(wanted.intersection(keys)), sum(key[:1].isalpha() for key in keys), position)


def count_lacking(rows: Sequence[Cells], request: Request) -> int:
    """How many of the required names the best of these rows lacks."""
    return len(set(map(level_key, request.required))) - find_header(rows, request).matches


def locate(header: Cells, request: Request, name: str) -> dict[str, int]:
    """The position of each column to be read."""
    check_size(name, columns=len(header))
    names = [cell_text(cell) for cell in header]
    by_key = defaultdict(list)
    for position, each in enumerate(names):
        by_key[level_key(each)].append(position)
    if absent := [each for each in request.required if level_key(each) not in by_key]:
        raise _absent(absent, names, request, name)
    wanted = [each for each in (*request.required, *request.optional) if level_key(each) in by_key]
    found = {each: _best(each, by_key[level_key(each)], names, name) for each in wanted}
    _refuse_two_spellings(found, name)
    if not request.everything:
        return found
    taken = set(found.values())
    others = [tidy(each) for at, each in enumerate(names) if at not in taken and not _UNNAMED.fullmatch(tidy(each))]
    found |= {each: _best(each, by_key[level_key(each)], names, name) for each in others}
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _refuse_two_spellings(positions: Mapping[str, int], name: str) -> None:
    spellings = {position: column for column, position in positions.items()}
    for column, position in positions.items():
        if spellings[position] != column:
            raise InputError(
                f'"{column}" and "{spellings[position]}" are one column of {name}; spell it one way throughout.'
            )


def _best(column: str, alike: list[int], names: list[str], name: str) -> int:
    exact = [at for at in alike if names[at] == column]
    padded = [at for at in alike if tidy(names[at]) == tidy(column)]
    positions = exact or padded or alike
    if len(positions) > 1:
        numbers = listing((at + 1 for at in positions), quote="")
        raise InputError(f'{name} has more than one column named "{column}" (columns {numbers}); rename all but one.')
    return positions[0]


def _absent(absent: list[str], names: list[str], request: Request, name: str) -> InputError:
    known = [tidy(each) for each in names if tidy(each)]
    start = f'{name} has no column "{absent[0]}"{nearest(absent[0], known)}'
    if absent[1:]:
        start += f", nor {listing(absent[1:])}"
    if len(absent) == len(request.required):  # the row may be data, which is never shown
        return InputError(f"{start}; check the spelling, and that the data has a row of column names.")
    message = f"{start}; its columns are {listing(known, most=12)}."
    if made := request.derived.get(absent[0]):
        message += (
            f' Column "{made}" is derived from "{absent[0]}": correct {setting("derive")}, where each column may use '
            f'only those before it, or say in this file\'s own derivations what "{made}" is here.'
        )
    return InputError(message)
