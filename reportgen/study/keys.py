"""Say in one sentence which key of a study is unknown, missing or of the wrong kind."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel

from reportgen.errors import listing, nearest, setting
from reportgen.study.schema import Study


def _section(location: tuple) -> tuple[type[BaseModel], str, str | None]:
    """The innermost table on the way to an error: its class, its name, and the key in it."""
    section: type[BaseModel] = Study
    names: list[str] = []
    for key in (step for step in location if step in section.model_fields):
        if (inner := next(_tables_in(section.model_fields[key].annotation), None)) is None:
            return section, ".".join(names), key
        section, names = inner, [*names, key]
    return section, ".".join(names), None


def _tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _tables_in(argument)


def _homes(section: type[BaseModel] = Study, name: str = "") -> Iterator[tuple[str, str]]:
    for key, field in section.model_fields.items():
        yield key, _place(name)
        for inner in _tables_in(field.annotation):
            yield from _homes(inner, f"{name}.{key}".strip("."))


def _heading(name: str) -> str:
    return f"[[{name}]]" if name in ("model", "criterion") else f"[{name}]"


def _place(name: str) -> str:
    return f"under {_heading(name)}" if name else "at the top of the file"


def _unknown_key(location: tuple) -> str:
    (section, name, _), key = _section(location[:-1]), str(location[-1])
    if home := next((heading for known, heading in _homes() if known == key), None):
        return f'The key "{key}" does not belong {_place(name)}: put it {home}.'
    hint = nearest(key, section.model_fields) or f" (it takes {listing(section.model_fields, 40, quote='')})"
    return f'There is no key "{key}" {_place(name)}{hint}: correct it or take it out.'


def explain(errors: list[Any]) -> str:
    error = next((each for each in errors if each["type"] == "extra_forbidden"), errors[0])
    location = error["loc"]
    if error["type"] == "extra_forbidden":
        return _unknown_key(location)
    _, name, key = _section(location)
    if error["type"] == "missing":
        return (
            f"The study lacks {setting(key)} under {_heading(name)}: add it."
            if key
            else f"The study lacks {_heading(name)}: add it."
        )
    if key is None:
        return f"The study must give {name} as {_heading(name)} with keys under it."
    # Of the alternatives that a key allows, the one that came nearest says most.
    error = next(
        (each for each in errors if _section(each["loc"])[1:] == (name, key) and not each["type"].endswith("_type")),
        error,
    )
    wanted = (
        error["msg"].replace("Input should", "it must").replace("valid integer", "whole number").replace("valid ", "")
    )
    hint = nearest(str(error["input"]), wanted.split("'")[1::2])
    return f"The value {repr(error['input'])[:60]} does not suit {setting(key)}{hint}: {wanted[0].lower()}{wanted[1:]}."
