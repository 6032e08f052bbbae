"""Say in one sentence which key of a study is unknown, missing or of the wrong kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from reportgen.errors import listing, nearest, setting
from reportgen.formula.syntax import NO_START_TIMES
from reportgen.study.fields import Shape
from reportgen.study.schema import Outcome, Study

_KEYS_FOR_A_START = ("start", "stop", "entry", "time2", "tstart", "tstop", "start_time", "entry_time")


@dataclass(frozen=True)
class _StudyPart:
    """A table of the study file."""

    section: type[BaseModel] = Study
    name: str = ""
    repeats: bool = False

    def inner(self, key: str) -> "_StudyPart | None":
        shape = Shape(self.section.model_fields[key].annotation)
        if shape.inner_table is None:
            return None
        return _StudyPart(shape.inner_table, f"{self.name}.{key}".lstrip("."), repeats=shape.item is not None)

    def homes(self) -> Iterator[tuple[str, "_StudyPart"]]:
        """Every key in it or below it, with the table that holds it."""
        for key in self.section.model_fields:
            yield key, self
            if inner := self.inner(key):
                yield from inner.homes()

    @property
    def heading(self) -> str:
        return f"[[{self.name}]]" if self.repeats else f"[{self.name}]"

    @property
    def place(self) -> str:
        return f"under {self.heading}" if self.name else "at the top of the file"


def _locate(location: Sequence[int | str]) -> tuple[_StudyPart, str | None]:
    """The innermost table on the way to an error, and the key in it."""
    part = _StudyPart()
    for key in map(str, location):
        if key in part.section.model_fields:
            inner = part.inner(key)
            if inner is None:
                return part, key
            part = inner
    return part, None


def explain(errors: Sequence[ErrorDetails]) -> str:
    for error in errors:
        if error["type"] == "extra_forbidden":
            return _unknown_key(error["loc"])
    part, key = _locate(errors[0]["loc"])
    if errors[0]["type"] == "missing":
        lacking = f"{setting(key)} under {part.heading}" if key else part.heading
        return f"The study lacks {lacking}: add it."
    if key is None:
        return f"The study must give {part.name} as {part.heading} with keys under it."
    return _wrong_value(key, [each for each in errors if _locate(each["loc"]) == (part, key)])


def _unknown_key(location: Sequence[int | str]) -> str:
    part, _ = _locate(location[:-1])
    key = str(location[-1])
    if part.section is Outcome and key in _KEYS_FOR_A_START:
        return f'There is no key "{key}" {part.place}. {NO_START_TIMES}'
    for known, home in _StudyPart().homes():
        if known == key:
            return f'The key "{key}" does not belong {part.place}: put it {home.place}.'
    keys = part.section.model_fields
    hint = nearest(key, keys) or f" (it takes {listing(keys, 40, quote='')})"
    return f'There is no key "{key}" {part.place}{hint}: correct it or take it out.'


def _wrong_value(key: str, errors: Sequence[ErrorDetails]) -> str:
    """Of the alternatives that a key allows, the one that came nearest says most."""
    error = next((each for each in errors if not each["type"].endswith("_type")), errors[0])
    if error["type"] == "string_too_short":
        return f"{setting(key)} is given an empty name or text: fill it in between the quotes, or take it out."
    wanted = error["msg"].replace("Input should", "it must").replace("valid integer", "whole number")
    wanted = wanted.replace("valid ", "")
    choices = wanted.split("'")[1::2]
    hint = nearest(str(error["input"]), choices)
    return f"The value {repr(error['input'])[:60]} does not suit {setting(key)}{hint}: {wanted[0].lower()}{wanted[1:]}."
