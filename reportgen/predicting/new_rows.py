"""From the bytes of a results.json and a file or a DataFrame to a prediction for each row."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from reportgen import outcomes as outcomes  # its families say which links a stored model may have
from reportgen.data.cohort import Prepared
from reportgen.data.derivation import Derivations
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.data.scoring import prepared_rows
from reportgen.data.table import DataTable, Note
from reportgen.errors import InputError, nearest, setting
from reportgen.models.base import Predictor
from reportgen.models.stored import StoredModel, no_such_model, read_stored_model
from reportgen.predicting.obstacles import Obstacle
from reportgen.predicting.rows import Sieve, UnpredictedRows
from reportgen.spelling import level_key
from reportgen.study.basics import Value
from reportgen.study.data import Data, DateOrder
from reportgen.study.schema import TimeUnit
from reportgen.study.settings import SCORED, DataSource, score_study
from reportgen.validation.workers import quiet_arithmetic

PREDICTION = "prediction"
_NO_COLUMN = "\0"


class _Model(BaseModel):
    name: str
    predictor: object


class PredictedOutcome(BaseModel):
    column: str
    event: str | None = None


class _FileSettings(BaseModel):
    """The settings of a study that hold for any file with its columns. A sheet or an encoding is one file's own."""

    missing_codes: list[Value] | dict[str, list[Value]] = []
    as_is: list[str] = []
    dates: DateOrder | None = None


class _Timing(BaseModel):
    time_unit: TimeUnit | None = None


class _Study(BaseModel):
    outcome: _Timing = _Timing()
    data: _FileSettings = _FileSettings()


class _Provenance(BaseModel):
    study: _Study


class _ResultsOutline(BaseModel):
    """What is read of the results beside the model."""

    provenance: _Provenance
    outcome: PredictedOutcome
    models: list[_Model] = Field(min_length=1)


@dataclass(frozen=True)
class NewPredictions:
    model: str
    outcome: PredictedOutcome
    table: pd.DataFrame  # the kept columns as text, then the predictions; the index numbers the rows as the file does
    horizons: Sequence[float]  # of those predictions, for a survival outcome
    time_unit: str | None
    gaps: Sequence[UnpredictedRows]
    imputed: int  # rows
    dates: DateOrder | None  # the study's order, where this file's dates may have been read by it
    notes: Sequence[Note]  # what was merged, skipped or doubted


def predict_rows(
    results: bytes,
    data: DataSource,
    *,
    where: str = "results.json",
    model: str | None = None,
    keep: Sequence[str] = (),
    settings: Mapping[str, object] | None = None,
    objects: Mapping[str, StoredModel] | None = None,
) -> NewPredictions:
    """`where` names the results in messages. `settings` say how to read the data, as for `score`.

    `objects` are the models that the results cannot hold, where they are still in memory.
    """
    objects = objects or {}
    outline = _outline(results, where)
    name = _chosen(outline, model, where, objects)
    keep = list(dict.fromkeys(keep))
    # A study of one stored model, so that the settings are checked as they are everywhere else.
    study, inputs = score_study(data, _NO_COLUMN, None, {**(settings or {}), "results": where})
    of_study = outline.provenance.study.data
    with quiet_arithmetic():
        stored = objects.get(name) or _stored(results, where, name, [*of_study.as_is, *study.data.as_is])
        predictors = _by_column(stored)
        if taken := next((column for column in predictors if column in keep), None):
            raise InputError(f'Two columns would be named "{taken}": rename it, or take it out of {setting("keep")}.')
        reading = _with_settings_of_study(study.data, of_study, stored)
        file = inputs.frames.get(SCORED, inputs.folder / study.data.path_of(SCORED))
        prepared, kept = prepared_rows(stored.needs, file, study.data.sources[SCORED], reading, keep)
        _check_mentioned(study.data, prepared.table)
        sieve = _sieve(prepared, stored)
        predictions = sieve.predictions(predictors, stored.takes_missing)
    return NewPredictions(
        model=name,
        outcome=outline.outcome,
        table=kept.assign(**predictions.reindex(kept.index)),
        horizons=sorted(filter(None, stored.by_horizon)),
        time_unit=outline.provenance.study.outcome.time_unit,
        gaps=sieve.gaps,
        imputed=sieve.imputed,
        dates=of_study.dates if stored.preparation.derive and not study.data.dates else None,
        notes=prepared.table.notes,
    )


def _by_column(stored: StoredModel) -> dict[str, Predictor]:
    """By the name of the column that each fills: with several horizons, `prediction_1` and so on, rising."""
    if len(stored.by_horizon) == 1:
        return {PREDICTION: stored.predictor}
    return {f"{PREDICTION}_{horizon:.15g}": each for horizon, each in reversed(list(stored.by_horizon.items()))}


def _outline(results: bytes, where: str) -> _ResultsOutline:
    try:
        return _ResultsOutline.model_validate(json.loads(results))
    except (ValidationError, ValueError, RecursionError):
        raise _unreadable(where) from None


def _stored(results: bytes, where: str, name: str, as_is: Sequence[str]) -> StoredModel:
    try:
        return read_stored_model(results, where, name, as_is)
    except InputError:  # its way out is that of a study
        raise _unreadable(where) from None


def _unreadable(where: str) -> InputError:
    return InputError(
        f"{where} is not a results.json or a report that this release can read: name an unedited one first, and the "
        "data second."
    )


def _chosen(outline: _ResultsOutline, name: str | None, where: str, objects: Collection[str]) -> str:
    names = {each.name: each.predictor for each in outline.models}
    name = name or outline.models[0].name
    if name not in names:
        raise no_such_model(where, name, names, "model")
    if names[name] is None and name not in objects:
        raise InputError(
            f'Model "{name}" of {where} was a Python object, which is not stored: predict with the object itself, or '
            f"name another model in {setting('model')}."
        )
    return name


def _check_mentioned(given: Data, table: DataTable) -> None:
    known = [*table.header, *table.frame]
    keys = set(map(level_key, known))
    by_column = given.missing_codes if isinstance(given.missing_codes, dict) else ()
    for key, columns in {"missing_codes": by_column, "as_is": given.as_is}.items():
        if absent := next((column for column in columns if level_key(column) not in keys), None):
            raise InputError(
                f'There is no column "{absent}" in {table.name}{nearest(absent, known)}: correct the name in '
                f"{setting(key)}."
            )


def _with_settings_of_study(given: Data, study: _FileSettings, stored: StoredModel) -> Data:
    """Missing codes and `as_is` are added to those of the study; the order of dates replaces its own."""
    derive = {**given.derive, **stored.preparation.derive}
    columns = [*stored.needs.columns, *Derivations.parse(derive).sources(stored.needs.columns)]
    codes: dict[str, list[Value]] = {}
    for own in (study.missing_codes, given.missing_codes):
        for column, listed in (own if isinstance(own, dict) else dict.fromkeys(columns, own)).items():
            codes[column] = [*codes.get(column, ()), *listed]
    changes = {"missing_codes": codes, "as_is": [*study.as_is, *given.as_is], "dates": given.dates or study.dates}
    return given.model_copy(update=changes)


def _sieve(prepared: Prepared, stored: StoredModel) -> Sieve:
    table = prepared.table
    frame = table.frame[list(stored.needs.columns)]
    sieve = Sieve(Sample(SCORED, table.name, frame, Response(np.empty(0)), codes=table.codes, original=table.original))
    levelled = prepared.recipe.whole.levels
    sieve.sift(
        Obstacle("unlisted" if lapse.column in levelled else "underivable", lapse.column, lapse.rows)
        for lapse in prepared.lapses
    )
    return sieve
