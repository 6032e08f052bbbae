"""The summary of a model that is made from another: by updating, by shrinkage or as a points chart."""

from dataclasses import replace
from typing import Literal

from reportgen.data.sample import Sample
from reportgen.models.formula_model import FormulaPredictor, invented_subject
from reportgen.results.models import ModelSummary


def derived_summary(
    parent: ModelSummary,
    name: str,
    role: Literal["update", "shrunk", "points"],
    predictor: FormulaPredictor,
    sample: Sample,
) -> ModelSummary:
    """The parent's, with the new predictor and a worked example from the sample that it was made on."""
    return replace(
        parent,
        name=name,
        role=role,
        parent=parent.name,
        method="updated" if role == "update" else role,
        source=parent.name,
        predictor=predictor.to_dict(),
        **invented_subject(predictor, sample.frame),
    )
