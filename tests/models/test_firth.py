"""Firth's fit and its profile limits under complete separation, where logistf does not converge: by brute force."""

import numpy as np
import pytest
from reference.studies import close
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from reportgen.kernels.distributions import Z
from reportgen.kernels.inference import Inference
from reportgen.kernels.likelihood import Firth
from reportgen.kernels.newton import Problem
from reportgen.kernels.profile import Profile


def small_and_separated(seed):
    draws = np.random.default_rng(seed)
    rows = int(draws.integers(15, 120))
    x = np.vstack([np.ones(rows), draws.normal(size=(2, rows)), np.arange(rows) % draws.integers(2, 9) == 0])
    y = draws.random(rows) < expit(-1 + draws.choice([0.5, 3, 50]) * x[1] - draws.choice([0, 9]) * x[3])
    return x, y * 1.0


def penalised_deviance(beta, x, y):
    eta = beta @ x
    information = (x * expit(eta) * expit(-eta)) @ x.T
    return -2 * log_expit(eta * (2 * y - 1)).sum() - np.linalg.slogdet(information)[1]


def least_deviance(slope, others, x, y):
    """With the first slope held, from many starts: there are several peaks."""
    starts = others + np.random.default_rng(0).normal(size=(30, 3)) * slope / 4
    with np.errstate(all="ignore"):
        fits = [minimize(lambda rest: penalised_deviance(np.insert(rest, 1, slope), x, y), each) for each in starts]
    return np.nanmin([fit.fun for fit in fits])


@pytest.mark.parametrize("seed", [3, 21, 35, 38, 74])  # in the last two, plain Newton steps swing for ever
def test_the_fit_is_a_maximum_and_the_likelihood_falls_by_chi_squared_to_each_limit(seed):
    x, y = small_and_separated(seed)
    with np.errstate(all="ignore"):
        fit = Inference.at_maximum(Problem(Firth(y, np.ones((1, len(y)))), x[None]), None)
        limits = [Profile(fit, np.eye(4)[1]).limit(root) for root in (-Z, Z)]
    beta = fit.beta[0]
    best = minimize(penalised_deviance, beta + 0.01, (x, y))
    assert beta == close(best.x, abs=1e-3)

    for limit in limits:
        assert least_deviance(limit, np.delete(beta, 1), x, y) - best.fun == close(Z**2, abs=1e-4)
