"""A flag for each setting, made from the study's own description of it."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from reportgen.errors import InputError, setting
from reportgen.study.schema import Source, Study
from reportgen.study.settings import FILE_SETTINGS, HOMES, SECTIONS


def _typed(text: str) -> Any:
    """A number or true/false where the text is one, as in a study file."""
    try:
        value = tomllib.loads(f"value = {'0' * text.startswith('.')}{text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
    return value if isinstance(value, int | float) else text


def _pairs(key: str, texts: Iterable[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for name, sign, value in (text.partition("=") for text in texts):
        if not sign or name.strip() in pairs:
            raise InputError(f'"{name}" does not suit {setting(key)}: write NAME=VALUE, with each name once.')
        pairs[name.strip()] = value.strip()
    return pairs


def _externals(key: str, texts: Sequence[str]) -> dict[str, str]:
    return _pairs(key, (text if "=" in text else f"{Path(text).name.partition('.')[0]}={text}" for text in texts))


def _values(key: str, texts: Sequence[str]) -> list[Any]:
    return [_typed(part.strip()) for text in texts for part in text.split(",")]


def _codes(key: str, texts: Sequence[str]) -> Any:
    if not any("=" in text for text in texts):
        return _values(key, texts)
    return {column: _values(key, [codes]) for column, codes in _pairs(key, texts).items()}


def _criteria(key: str, texts: Sequence[str]) -> list[dict[str, Any]]:
    tables = (_pairs(key, text.split(",")) for text in texts)
    return [
        {name: _typed(value) if name in ("at", "min", "max") else value for name, value in each.items()}
        for each in tables
    ]


def _by_file(key: str, texts: Sequence[str]) -> dict[str, str]:
    return _pairs(key, (text if "=" in text else f"={text}" for text in texts))


def _names(key: str, texts: Sequence[str]) -> list[str]:
    return list(texts)


# Flags that may be repeated: how each is read, what it takes, and its other spelling.
_REPEATED: dict[str, tuple[Callable[[str, Sequence[str]], Any], str, str | None]] = {
    "external": (_externals, "NAME=FILE", None),
    "about": (_pairs, "KEY=TEXT", None),
    "labels": (_pairs, "COLUMN=TEXT", "--label"),
    "reference": (_pairs, "COLUMN=LEVEL", None),
    "subgroups": (_names, "COLUMN", "--subgroup"),
    "as_is": (_names, "COLUMN", None),
    "prediction": (_names, "COLUMN", None),
    "compare": (_names, "METHOD", None),
    "missing_codes": (_codes, "[COLUMN=]CODE,…", "--missing-code"),
    "competing": (_values, "CODE,…", None),
    "cutoffs": (_values, "RISK,…", "--cutoff"),
    "bands": (_values, "RISK,…", "--band"),
    "criterion": (_criteria, "KEY=VALUE,…", None),
    **dict.fromkeys(FILE_SETTINGS, (_by_file, "[SAMPLE=]VALUE", None)),
}
_TYPED = ("event", "horizon", "baseline_survival", "bootstrap", "folds", "repeats", "split", "seed")


def _help(key: str) -> str:
    if key == "compare":
        return "Also fit the formula by this method, such as tree, and compare the two."
    field = (Source if key in FILE_SETTINGS else SECTIONS.get(HOMES[key] or "", Study)).model_fields[key]
    default = f" [default: {field.default}]" if isinstance(field.default, int | float | str) else ""
    return f"{field.description}{default}"


def flags(keys: Sequence[str]) -> list[click.Option]:
    options = []
    for key in keys:
        _, takes, alias = _REPEATED.get(key, (None, "VALUE", None))
        names = ["--" + key.replace("_", "-"), *filter(None, [alias]), key]
        options.append(click.Option(names, multiple=key in _REPEATED, metavar=takes, help=_help(key)))
    return options


def read_flags(given: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _REPEATED[key][0](key, value) if key in _REPEATED else _typed(value) if key in _TYPED else value
        for key, value in given.items()
        if value is not None and value != ()
    }
