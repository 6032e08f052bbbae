"""Follow a column through a scikit-learn estimator, fitted or not, to the steps that read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.models.objects.parts import Foreign, comes_from, is_estimator, is_frozen
from reportgen.models.objects.values import AsStored, Categories, Expected, Numbers, Unread

_HOLDERS_OF_ONE = ("best_estimator_", "regressor_", "estimator_", "regressor", "estimator")


@dataclass(frozen=True)
class Reading:
    """The first step on one route that does more with a column than fill it in."""

    step: Foreign
    column: str
    place: int | None  # among the step's columns, where that is known
    imputer: Foreign = None  # before it


def readings(
    steps: Sequence[Foreign], frame: pd.DataFrame | None, column: str, imputer: Foreign = None
) -> Iterator[Reading]:
    """`frame` has the columns that enter the first step; None where they are not known."""
    if not steps:
        return
    step, rest = steps[0], steps[1:]
    if isinstance(step, str) or step is None or _is_identity(step):
        if step != "drop":
            yield from readings(rest, frame, column, imputer)
    elif hasattr(step, "steps"):
        yield from readings([*(each for _, each in step.steps), *rest], frame, column, imputer)
    elif hasattr(step, "transformers") and frame is not None:
        yield from _through_branches(step, rest, frame, column, imputer)
    elif members := _members(step):
        for member in members:
            yield from readings([member, *rest], frame, column, imputer)
    elif _is_imputer(step):
        yield from readings(rest, _output(step, frame, frame), column, imputer or step)
    elif _encodes_by_dtype(step) and column not in getattr(step, "categories_", [column]):
        yield from readings(rest, None, column, imputer)
    else:
        place = list(frame).index(column) if frame is not None and column in frame else None
        yield Reading(step, column, place, imputer)


def _through_branches(
    splitter: Foreign, rest: Sequence[Foreign], frame: pd.DataFrame, column: str, imputer: Foreign
) -> Iterator[Reading]:
    output = _output(splitter, frame, None)
    for name, branch, chosen in _branches(splitter, frame):
        if column not in chosen:
            continue
        for reading in readings([branch, _END], frame[chosen], column, imputer):
            if reading.step is not _END:
                yield reading
            elif output is None:
                yield from readings(rest, None, column, reading.imputer)
            else:
                renamed = column if column in output else f"{name}__{column}"
                yield from readings(rest, output if renamed in output else None, renamed, reading.imputer)


_END = object()  # of a branch that hands the column on


def _branches(splitter: Foreign, frame: pd.DataFrame) -> Iterator[tuple[str, Foreign, list[str]]]:
    """Of a ColumnTransformer: the name, the step and the columns of each."""
    from sklearn.utils import _safe_indexing  # public, in spite of its name

    taken: list[str] = []
    for name, step, selection in getattr(splitter, "transformers_", splitter.transformers):
        selection = selection(frame) if callable(selection) else selection
        chosen = list(pd.DataFrame(_safe_indexing(frame, selection, axis=1)))
        taken += chosen
        yield name, step, chosen
    if not hasattr(splitter, "transformers_"):
        yield "remainder", splitter.remainder, [name for name in frame if name not in taken]


def _output(step: Foreign, frame: pd.DataFrame | None, otherwise: pd.DataFrame | None) -> pd.DataFrame | None:
    """The columns that a step gives. Only one that is fitted, and made of parts that name theirs, can tell."""
    try:
        return None if frame is None else pd.DataFrame(columns=step.get_feature_names_out(list(frame)))
    except (AttributeError, ValueError):
        return otherwise


def _members(step: Foreign) -> list[Foreign]:
    """The estimators to which a search, a wrapper or an ensemble hands its columns as they are."""
    if is_frozen(step):
        return [step.estimator] if hasattr(step, "estimator") else []
    if not is_estimator(step) or _is_imputer(step):
        return []
    made_with = step.get_params(deep=False)
    if "transformer_list" in made_with:
        return [each for _, each in step.transformer_list]
    if "estimators" in made_with:
        return list(getattr(step, "estimators_", [each for _, each in step.estimators]))
    if hasattr(step, "calibrated_classifiers_"):
        return [each.estimator for each in step.calibrated_classifiers_]
    if not {"estimator", "regressor"} & made_with.keys() or "n_estimators" in made_with:
        return []
    held = (getattr(step, name, None) for name in _HOLDERS_OF_ONE)
    return [each for each in held if each is not None][:1]


def _is_identity(step: Foreign) -> bool:
    return type(step).__name__ == "FunctionTransformer" and step.func is None


def _is_imputer(step: Foreign) -> bool:
    return hasattr(step, "missing_values") and hasattr(step, "add_indicator")


def _encodes_by_dtype(step: Foreign) -> bool:
    """scikit-survival's encoder takes the columns of dtype category, and hands on the others."""
    return comes_from(step, "sksurv") and hasattr(step, "allow_drop")


def is_encoder(step: Foreign) -> bool:
    return hasattr(step, "categories") or hasattr(step, "categories_") or _encodes_by_dtype(step)


def _known_categories(reading: Reading) -> Sequence[object] | None:
    step, place = reading.step, reading.place
    known = getattr(step, "categories_", getattr(step, "categories", None))
    if isinstance(known, dict):
        return list(known[reading.column])
    if getattr(step, "is_categorical_", None) is not None and place is not None and step.is_categorical_[place]:
        encoder = step._preprocessor.named_transformers_["encoder"]  # gradient boosting has no public record
        return list(encoder.categories_[np.count_nonzero(step.is_categorical_[:place])])
    return list(known[place]) if isinstance(known, list) and place is not None else None


def _reads_numbers(step: Foreign) -> bool:
    if hasattr(step, "func"):
        return isinstance(step.func, np.ufunc)
    is_standard = type(step).__module__.partition(".")[0] in ("sklearn", "sksurv")
    takes_words = is_encoder(step) or hasattr(step, "transformers") or hasattr(step, "vocabulary")
    return hasattr(step, "predict") or (is_standard and not takes_words)


def expected_by(found: Sequence[Reading]) -> Expected:
    if not found:
        return Unread()
    imputer = found[0].imputer
    missing = imputer.missing_values if imputer else np.nan
    for reading in found:
        if (known := _known_categories(reading)) is not None:
            filler = getattr(imputer, "fill_value", None) or "missing_value"
            categories = Categories([each for each in known if not pd.isna(each) and each != filler], missing=missing)
            if _encodes_by_dtype(reading.step):
                return replace(categories, dtype="category")
            return replace(categories, missing=None) if any(each is None for each in known) else categories
    if all(_reads_numbers(each.step) for each in found):
        return Numbers(np.nan if pd.isna(missing) else missing)
    return AsStored()
