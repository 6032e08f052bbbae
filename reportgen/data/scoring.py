"""The rows of a new file as a stored model reads them. No outcome is needed, and no row is left out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from reportgen.data.cohort import OpenFile, Prepared
from reportgen.data.needs import Needs, stored_as_typed
from reportgen.data.preparation import Preparation
from reportgen.data.recipe import Recipe
from reportgen.data.respelling import spelt_alike
from reportgen.data.table import Request
from reportgen.study.data import Data, Source


def prepared_rows(
    needs: Needs,
    data: Path | pd.DataFrame,
    source: Source | None = None,
    settings: Data | None = None,
    keep: Sequence[str] = (),
) -> tuple[Prepared, pd.DataFrame]:
    """The model's columns, and beside them the columns `keep` as they are typed in the file, with the same index.

    `needs` is the stored model's. `source` says how to read the file (`sheet`, `encoding`, `decimal`, `derive`). Of
    `settings`, `missing_codes`, `as_is`, `derive` and those for dates count. Where a derivation is undefined or a
    value is not among the levels, the column is missing and a `Lapse` says why.
    """
    source = source or Source()
    settings = settings or Data()
    own = source.derive
    stated = Preparation(derive=own | {name: text for name, text in settings.derive.items() if name not in own})
    recipe = Recipe(stated=stated, carried=Recipe.merged([needs.preparation], stated))
    wanted = Request(
        required=needs.columns,
        categorical=needs.factors,
        as_is=[*settings.as_is, *stored_as_typed([needs])],
        missing_codes=settings.missing_codes,
        dates=settings.dates,
        latest_year=settings.latest_year,
        date_origins=settings.date_origins,
    )
    request = recipe.opening_request(wanted)
    file = OpenFile(data, "the DataFrame", source, replace(request, required=[*request.required, *keep]))
    prepared = file.prepared("new", recipe, wanted, {})
    table = spelt_alike({"new": prepared.table}, [needs], ())["new"]
    kept = file.file.as_typed(keep).loc[table.frame.index]
    return replace(prepared, table=table), kept
