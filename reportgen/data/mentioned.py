"""The columns that a study's settings name, which some file must have."""

from collections.abc import Iterable, Mapping

from reportgen.data.derivation import Derivations
from reportgen.data.table import DataTable
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.spelling import level_key
from reportgen.study.schema import Study


def mentioned_columns(study: Study) -> dict[str, str]:
    """Columns that some file must have, each with the setting that names it."""
    data = study.data
    named: dict[str, Iterable[str]] = {
        "id": filter(None, [data.id]),
        "id_within": filter(None, [data.id_within]),
        "labels": data.labels,
        "reference": data.reference,
        "missing_codes": data.missing_codes if isinstance(data.missing_codes, dict) else (),
        "as_is": data.as_is,
        "date_origins": data.date_origins,
        "levels": data.levels,
        "describe": data.describe,
        "derive": data.derive,
    }
    mentioned: dict[str, str] = {}
    for key, columns in named.items():
        for column in columns:
            mentioned.setdefault(column, key)
    return mentioned | data.grouping


def check_mentioned(study: Study, tables: Mapping[str, DataTable]) -> None:
    for column, key in mentioned_columns(study).items():
        if not any(column in table.frame for table in tables.values()):
            raise _absent(study, tables, column, key)
    if study.data.imputed_sets and all(table.imputed is None for table in tables.values()):
        raise _absent(study, tables, study.data.imputed_sets, "imputed_sets")
    if isinstance(study.data.missing_codes, dict) and study.data.derive:
        _check_coded_columns(study, tables)


def _absent(study: Study, tables: Mapping[str, DataTable], column: str, key: str) -> InputError:
    header = [name for table in tables.values() for name in table.header]
    if column in study.data.derive:
        first, table = next(iter(tables.items()))
        sources = Derivations.parse(study.data.derived_in(first)).sources([column])
        lacking = next(name for name in sources if level_key(name) not in map(level_key, table.header))
        return InputError(
            f'There is no column "{lacking}" in {table.name}{nearest(lacking, header)} to derive "{column}" from: '
            f"correct the name in {setting('derive')}, where each column may use only those before it."
        )
    files = listing((table.name for table in tables.values()), quote="")
    hint = nearest(column, [*header, *study.data.derive])
    return InputError(f'There is no column "{column}" in {files}{hint}: correct the name in {setting(key)}.')


def _check_coded_columns(study: Study, tables: Mapping[str, DataTable]) -> None:
    """Missing codes are the first step, so those of a derived column would do nothing."""
    derivations = [Derivations.parse(study.data.derived_in(sample)) for sample in tables]
    for column in map(str, study.data.missing_codes):
        if not any(each.renamed([column]) or column in each.sources([column]) for each in derivations):
            raise InputError(
                f'Column "{column}" is derived, and {setting("missing_codes")} are applied before that: give the codes '
                f"for {listing(derivations[0].sources([column]))}."
            )
