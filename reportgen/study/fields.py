"""The settings of a one-model study, as flags and Python arguments know them. All is read off the schema."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from reportgen.study.basics import Command, Flag
from reportgen.study.data import Source
from reportgen.study.schema import Study

FILE = "file"  # in place of a table, for a setting of each data file
COMPARE = "compare"
OWN_DERIVE = "derive_in"
OWN_SAMPLING = "sampling_in"
FILE_KEYS = {OWN_DERIVE: "derive", OWN_SAMPLING: "sampling"}  # what a study file calls them


@dataclass(frozen=True)
class Shape:
    """The kinds of value that a type allows."""

    annotation: object

    def _alternatives(self) -> Iterator[object]:
        origin = get_origin(self.annotation)
        arguments = get_args(self.annotation)
        if origin is Annotated:
            yield from Shape(arguments[0])._alternatives()
        elif origin in (Union, UnionType):
            for each in arguments:
                yield from Shape(each)._alternatives()
        elif origin is Literal:
            yield from map(type, arguments)
        elif self.annotation is not NoneType:
            yield self.annotation

    def _inside(self, container: type) -> "Shape | None":
        found = [get_args(each)[-1] for each in self._alternatives() if get_origin(each) is container]
        return Shape(found[0]) if found else None

    @property
    def item(self) -> "Shape | None":
        """Of a list."""
        return self._inside(list)

    @property
    def entry(self) -> "Shape | None":
        """Of a table whose keys the user chooses."""
        return self._inside(dict)

    @property
    def table(self) -> type[BaseModel] | None:
        """A table with fixed keys."""
        tables = (each for each in self._alternatives() if isinstance(each, type) and issubclass(each, BaseModel))
        return next(tables, None)

    @property
    def inner_table(self) -> type[BaseModel] | None:
        """As `table`, or that of its items or entries."""
        return (self.item or self.entry or self).table

    @property
    def takes_text(self) -> bool:
        return str in self._alternatives()

    @property
    def takes_numbers(self) -> bool:
        """Or true and false."""
        return any(each in (int, float, bool) for each in self._alternatives())


@dataclass(frozen=True)
class Setting:
    key: str
    home: str | None  # the table of the study that holds it; None at the top
    shape: Shape
    flag: Flag
    description: str | None
    default: object = None

    @property
    def is_list(self) -> bool:
        if self.flag.several:
            return True
        shape = self.shape
        takes_anything_else = shape.entry is not None or shape.takes_text or shape.takes_numbers
        return shape.item is not None and not takes_anything_else


def _flag_of(field: FieldInfo, otherwise: Flag) -> Flag:
    return next((each for each in field.metadata if isinstance(each, Flag)), otherwise)


def _setting(key: str, home: str | None, field: FieldInfo, otherwise: Flag) -> Setting:
    flag = _flag_of(field, otherwise)
    return Setting(flag.named or key, home, Shape(field.annotation), flag, field.description, field.default)


def _settings() -> Iterator[Setting]:
    """A table is one setting if it has a flag of its own; else each of its keys is."""
    for name, field in Study.model_fields.items():
        flag = _flag_of(field, Flag())
        table = Shape(field.annotation).inner_table
        if table is None or flag.takes:
            yield _setting(name, None, field, flag)
        else:
            yield from (_setting(key, name, inner, flag) for key, inner in table.model_fields.items())
    for key, field in Source.model_fields.items():
        yield _setting(key, FILE, field, Flag("[SAMPLE=]VALUE"))
    description = "Also fit the formula by this method, such as tree, and compare the two."
    yield Setting(COMPARE, None, Shape(str), Flag("[NAME=]METHOD", commands=("fit",), several=True), description)


SETTINGS = {each.key: each for each in _settings()}


def settings_of(command: Command) -> dict[str, Setting]:
    return {key: each for key, each in SETTINGS.items() if command in each.flag.commands}
