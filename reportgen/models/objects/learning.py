"""Settle from the development data what an unfitted pipeline is given, so that all samples are given alike."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from reportgen.models.objects.parts import Foreign, is_estimator, parts
from reportgen.models.objects.routes import Reading, expected_by, is_encoder, readings
from reportgen.models.objects.values import AsStored, Categories, Expected, Features, Numbers, Rows


def codes_its_own_columns(estimator: Foreign) -> bool:
    """Such a pipeline gets the data's columns as they are; any other estimator gets the formula's model columns."""
    return any(
        is_encoder(each) or hasattr(each, "transformers") or isinstance(getattr(each, "categorical_features", 0), list)
        for each in filter(is_estimator, parts(estimator))
    )


def learn_features(estimator: Foreign, rows: Rows, columns: Sequence[str]) -> Features:
    by_dtype = _selects_by_dtype(estimator)
    stored = AsStored("labels" if by_dtype else "codes")
    frame = pd.DataFrame({name: stored.values(rows, name) for name in columns})
    expected = {}
    for name in columns:
        found = list(readings([estimator], frame, name))
        is_text_of_file = frame[name].dtype == object and rows.as_passed(name) is None
        if by_dtype and is_text_of_file and not any(is_encoder(each.step) for each in found):
            frame[name] = frame[name].astype("category")  # a file cannot say which of the two a selector asks for
            found = list(readings([estimator], frame, name))
        expected[name] = _expected(found, rows, frame[name], by_dtype)
    return Features(expected)


def _selects_by_dtype(estimator: Foreign) -> bool:
    """Or by any other function of the data."""
    steps = list(filter(is_estimator, parts(estimator)))
    selections = [selection for each in steps for _, _, selection in getattr(each, "transformers", ())]
    return any(map(callable, selections)) or any(hasattr(each, "allow_drop") for each in steps)


def _expected(found: Sequence[Reading], rows: Rows, values: pd.Series, by_dtype: bool) -> Expected:
    name = str(values.name)
    declared = expected_by(found)
    if isinstance(declared, Categories):
        return declared
    is_encoded = any(is_encoder(each.step) for each in found)
    is_number = values.dtype.kind in "iuf"
    labels = {} if by_dtype else rows.codes.get(name, {})
    if by_dtype and (is_number or values.dtype == bool):
        return AsStored("codes")
    if is_encoded or by_dtype:
        cleaned = rows.frame[name].dropna().drop_duplicates()
        known = values.loc[cleaned.index].tolist()
        if values.dtype == "category":
            return Categories([each for each in values.cat.categories if each in known], "category", labels=labels)
        return Categories(known, "inferred" if is_number else "object", labels=labels)
    return replace(declared, labels=labels) if isinstance(declared, Numbers) else declared
