"""What the file's columns hold from which predictors are derived, so that the calculator can ask for them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from reportgen.analyses.fits.distributions import distribution_of
from reportgen.data.needs import Needs, columns_of
from reportgen.data.study_files import recipe_of
from reportgen.data.table import DataTable
from reportgen.results.calculator import SourceColumn
from reportgen.study.schema import Study

_MOST_LEVELS = 20  # among more, such as diagnoses or places, a rare one could point to a subject


def source_columns(study: Study, needs: Sequence[Needs], tables: Mapping[str, DataTable]) -> Iterator[SourceColumn]:
    """Of the first sample, whose steps are those that stored models carry."""
    sample, table = next(iter(tables.items()))
    derivations = recipe_of(study, needs, sample).derivations.needed_for(columns_of(needs))
    wanted = derivations.sources(derivations.steps)
    for column, values in table.sources.items():
        if column in wanted and values.count() > 1:
            yield _described(sample, column, values, table.source_codes.get(column, {}))


def _described(sample: str, column: str, values: pd.Series, codes: Mapping[str, float]) -> SourceColumn:
    if values.dtype.kind == "M":
        dates = values.dropna()
        return SourceColumn(sample=sample, column=column, kind="date" if dates.dt.normalize().equals(dates) else "time")
    row = SourceColumn(sample=sample, column=column, kind="number" if values.dtype == float else "text")
    found = distribution_of("", values)
    if found is None or (len(found.levels) > _MOST_LEVELS and not codes):
        return row
    return replace(
        row,
        levels=found.levels,
        codes=dict(codes),
        typical=found.typical,
        first_centile=found.first_centile,
        last_centile=found.last_centile,
    )
