"""Refusals, worded for the interface in use."""

import difflib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Literal

Interface = Literal["study", "command", "python"]
_interface: ContextVar[Interface] = ContextVar("interface", default="study")


class InputError(ValueError):
    """Input that is refused. The message names the cause and the way out."""


@contextmanager
def speaking(interface: Interface) -> Iterator[None]:
    """Make `setting` use the words of this interface."""
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def setting(name: str, value: object = None) -> str:
    """A setting as the user would type it: `--event dead`, `event = "dead"` or `event="dead"`."""
    interface = _interface.get()
    if interface == "command":
        flag = "--" + name.replace("_", "-")
        if value is None:
            return flag
        values = value if isinstance(value, list) else [value]
        return " ".join(f"{flag} {_shell_word(each)}" for each in values) or flag
    if value is None:
        return f"`{name}`"
    sign = " = " if interface == "study" else "="
    return f"{name}{sign}{json.dumps(value, ensure_ascii=False)}"


def _shell_word(value: object) -> str:
    text = str(value)
    return text if text.replace(".", "").replace("-", "").isalnum() else f'"{text}"'


def nearest(word: str, known: Iterable[str]) -> str:
    """' (did you mean "age"?)', or nothing when no known word is close."""
    spellings = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(word.casefold(), spellings, n=1)
    return f' (did you mean "{spellings[close[0]]}"?)' if close else ""


def listing(items: Iterable[object], most: int = 5, quote: str = '"') -> str:
    """'"a", "b" and "c"', cut short after `most` items."""
    words = [f"{quote}{item}{quote}" for item in islice(items, most + 1)]
    if len(words) > most:
        words[most] = "others"
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def first_rows(numbers: Iterable[int]) -> str:
    """'row 7' or 'rows 7, 9, 12 and others', numbered as in the user's file."""
    ordered = sorted(numbers)
    noun = "row" if len(ordered) == 1 else "rows"
    return f"{noun} {listing(ordered, most=3, quote='')}"
