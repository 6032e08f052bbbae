"""Shared by the tests of nomograms, points charts and shrunk models."""

import operator
import re

import numpy as np
import pandas as pd

from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.models.stored import read_stored_model
from reportgen.report.building import build_document
from reportgen.report.document import texts
from reportgen.results.json import results_json

_SIGNS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}


def stored_predictions(report, frame, model="model"):
    """From results.json alone."""
    predictor = read_stored_model(results_json(report.results), "results.json", model).predictor
    columns = {
        name: each.astype(float if pd.api.types.is_numeric_dtype(each) else "category") for name, each in frame.items()
    }
    return predictor.predict(Sample("new", "new", pd.DataFrame(columns), Response(np.zeros(len(frame))))).value[0]


def prose_of(report):
    document = build_document(report.results)
    return " ".join(document.plain(text) for block in document.blocks for text in texts(block))


def is_named_by(label, value):
    """Whether a level's name, or a band such as "> 0 to 3", takes in this value."""
    if isinstance(value, str):
        return label == value
    ends = [re.fullmatch(r"(?:([<≤>≥]) )?(\S+)", end).groups() for end in label.replace("−", "-").split(" to ")]
    defaults = [operator.ge, operator.le] if len(ends) == 2 else [operator.eq]
    return all(
        _SIGNS.get(sign, default)(value, float(end)) for (sign, end), default in zip(ends, defaults, strict=True)
    )
