"""Tables and columns of any library, as those of pandas."""

import os
from collections.abc import Mapping
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.limits import LARGEST_EXACT

Passed = Any  # whatever the caller gave


def is_file(data: Passed) -> bool:
    """A path, or the settings of a file as a study gives them."""
    return isinstance(data, str | os.PathLike) or (isinstance(data, Mapping) and not _is_table_of_arrays(data))


def is_array(values: Passed) -> bool:
    """Of any library; a list is not one."""
    if isinstance(values, np.ndarray | np.generic):
        return values.ndim > 0
    return hasattr(values, "__array__") and hasattr(values, "__len__") and not hasattr(values, "predict")


def _is_table_of_arrays(data: Mapping) -> bool:
    return bool(data) and all(is_array(each) or isinstance(each, list) for each in data.values())


def as_frame(data: Passed) -> pd.DataFrame | None:
    """None if it is not a table. A pandas DataFrame stays the same object."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        return pd.DataFrame(data) if _is_table_of_arrays(data) else None
    if isinstance(data, np.ndarray):
        return pd.DataFrame(data) if data.dtype.names else None
    table = nw.from_native(data, pass_through=True)
    if isinstance(table, nw.LazyFrame):
        table = table.collect()
    if not isinstance(table, nw.DataFrame):
        return None
    return pd.DataFrame({name: _converted(table[name]) for name in table.columns})


def as_column(values: Passed, what: str) -> pd.Series:
    """From an array, a Series or a list. Only a pandas Series has labels for its rows."""
    if isinstance(values, pd.Series):
        return values
    if nw.dependencies.is_into_series(values):
        series = nw.from_native(values, series_only=True)
        return _converted(series).rename(series.name or None)
    if (frame := as_frame(values)) is not None and frame.shape[1] == 1:
        return frame.iloc[:, 0]
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray | list | tuple) and np.ndim(values) == 1:
        return pd.Series(values)
    array = np.asanyarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{what} has the shape {array.shape}: give one value for each row.")
    return pd.Series(array)


def has_labels(values: Passed) -> bool:
    return isinstance(values, pd.Series | pd.DataFrame)


def _converted(column: nw.Series) -> pd.Series:
    if column.dtype.is_integer() and column.null_count() and (column.abs().max() or 0) > LARGEST_EXACT:
        return column.to_arrow().to_pandas(types_mapper=pd.ArrowDtype)  # NumPy would round long identifiers
    converted = column.to_pandas()
    if column.dtype == nw.Categorical and column.implementation.is_polars():  # they come in the order of the rows
        return converted.cat.remove_unused_categories().pipe(_with_sorted_categories)
    return converted


def _with_sorted_categories(column: pd.Series) -> pd.Series:
    return column.cat.reorder_categories(sorted(column.cat.categories))
