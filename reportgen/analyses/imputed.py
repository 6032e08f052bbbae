"""Standard errors of coefficients that allow for imputation: from a bootstrap that imputes again each time."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Units
from reportgen.models.base import Learner, Model
from reportgen.models.formula_model import FormulaLearner
from reportgen.models.reporting import coefficient
from reportgen.results.models import Coefficient
from reportgen.validation.workers import Workers, blocks

RESAMPLES = 400


def _coefficients(learner: Learner, units: Units, seed: int, resamples: range) -> Array | None:
    return learner.refit(
        units.bootstrap(seed, resamples), [(seed, Purpose.BOOTSTRAP, each) for each in resamples]
    ).coefficients


def model_rows(model: Model, sample: Sample | None, seed: int, workers: Workers) -> Iterator[object]:
    """The model's own rows, with the coefficients' errors replaced where values were imputed."""
    learner = model.learner
    if not (sample and model.inference and isinstance(learner, FormulaLearner) and learner.imputes):
        yield from model.rows
        return
    task = partial(_coefficients, learner, sample.units, seed)
    draws = np.concatenate(
        list(workers.map(task, blocks(RESAMPLES, len(sample), learner.width), "Imputation", len(sample)))
    )
    errors = iter(np.nanstd(draws, axis=0, ddof=1))
    for row in model.rows:
        if isinstance(row, Coefficient):
            row = coefficient(row.model, row.term, row.estimate, next(errors), model.inference.residual_df)
        yield row
