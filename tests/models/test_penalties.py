"""The search for the penalty against glmnet, and the lasso's solver against its optimality conditions."""

import numpy as np
import pandas as pd
import pytest
from reference.studies import NO_VALIDATION, close

import reportgen
from reportgen.kernels.penalised import LASSO


def two_close_measurements(seed):
    """Only their difference predicts, so the best penalty lies beyond a long stretch that gains nothing."""
    draws = np.random.RandomState(seed)
    noise = draws.normal(size=(8, 500))
    before = draws.normal(size=500)
    change = draws.normal(size=500)
    died = draws.random_sample(500) < 1 / (1 + np.exp(1 - change))
    return pd.DataFrame(noise.T).add_prefix("z").assign(before=before, after=before + change / 20, died=died * 1)


# cv.glmnet(z, died, family = "binomial", alpha =, lambda = grid, foldid = inner, standardize = FALSE) on the
# standardised columns, with the grid of reference/models.R and the inner folds of seed 1: lambda.min, and the
# coefficient of `after` there.
@pytest.mark.parametrize(
    ("seed", "method", "penalty", "after"),
    [
        (0, "ridge", 2.19724e-05, 15.22086003),
        (1, "ridge", 2.28684e-05, 16.97693536),
        (4, "ridge", 2.04204e-05, 14.31559855),
        (0, "lasso", 0.000185669157, 16.04952751),
        (1, "lasso", 0.0002377350121, 18.00597707),
        (4, "lasso", 0.0003352026346, 14.04968446),
    ],
)
def test_the_whole_path_is_searched(seed, method, penalty, after):
    report = reportgen.fit(two_close_measurements(seed), "died ~ .", method=method, jobs=1, **NO_VALIDATION)
    assert report.results.models[0].penalty == close(penalty)
    assert report.coefficients.set_index("term").estimate["after"] == close(after, rel=1e-5)


@pytest.mark.parametrize("rows", [8, 60])
def test_the_lasso_is_solved_from_any_guess_with_twin_columns_and_more_columns_than_rows(rows):
    draws = np.random.default_rng(rows)
    x = draws.normal(size=(50, 20, rows))
    x[:, 1] = x[:, 2]
    curvature = x @ x.swapaxes(1, 2) + 1e-10 * rows * np.eye(20)
    target = np.vecdot(x, draws.normal(size=(50, 1, rows)))
    penalty = np.geomspace(0.01, 20, 50)[:, None] * (np.arange(20) > 0)
    beta = LASSO.solve(curvature, target, penalty, draws.normal(size=(50, 20)))
    pull = target - np.vecdot(curvature, beta[:, None])
    assert pull[beta != 0] == close((penalty * np.sign(beta))[beta != 0], abs=1e-7)
    assert (np.abs(pull) <= penalty + 1e-7).all()
