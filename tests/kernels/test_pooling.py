from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.kernels.pooling import pool

# metafor 4.8.0:
#   m <- rma(y, sei = s, test = "adhoc", control = list(threshold = 1e-13, maxiter = 10000, stepadj = 0.5))
#   p <- predict(m, pi.type = "Riley")
#   c(m$b, m$se, m$ci.lb, m$ci.ub, sqrt(m$tau2), m$I2 / 100, p$pi.lb, p$pi.ub)
METAFOR = {
    "heterogeneous": (
        [1.2, 0.7, 1.9, 1.4, 0.3, 1.1],
        [0.2, 0.25, 0.3, 0.15, 0.4, 0.22],
        [1.13903632, 0.207253743, 0.606273615, 1.67179903, 0.398649682, 0.752307719, -0.10843651, 2.38650915],
    ),
    "tau of 0": (
        [1, 1.05, 0.98, 1.02],
        [0.2, 0.3, 0.25, 0.4],
        [1.00617801, 0.130899571, 0.589597153, 1.42275887, 0, 0, 0.442962613, 1.56939341],
    ),
    "very unequal variances": (
        [0.5, 0.52, 3, -2, 0.9],
        [0.001, 0.002, 2, 5, 0.3],
        [0.510411044, 0.0105988161, 0.480984013, 0.539838075, 0.0140782855, 0.951971016, 0.454330143, 0.566491945],
    ),
    "three studies": (
        [0.2, 1.4, 0.9],
        [0.1, 0.3, 0.2],
        [0.79087588, 0.349098994, -0.71117586, 2.29292762, 0.567302532, 0.901914671, -7.67285166, 9.25460342],
    ),
    "a lower peak at 0": (
        [0, 0.01, -0.01, 4, -4],
        [0.05, 0.05, 0.05, 0.8, 0.8],
        [0, 1.23147487, -3.41912238, 3.41912238, 2.63554518, 0.999284408, -9.25792653, 9.25792653],
    ),
}

studies = st.lists(st.tuples(st.floats(-5, 5), st.floats(-3, 1).map(lambda x: 10**x)), min_size=3, max_size=8).map(
    lambda pairs: np.array(pairs).T
)
quick = settings(derandomize=True, max_examples=60, deadline=None)


@pytest.mark.parametrize("case", METAFOR)
def test_matches_metafor(case):
    estimates, errors, expected = METAFOR[case]
    assert astuple(pool(estimates, errors)) == pytest.approx((len(estimates), *expected), rel=1e-7, abs=1e-12)


def test_two_studies_match_metafor_and_get_no_prediction_interval():
    fields = astuple(pool([0.2, 1.4], [0.1, 0.3]))
    assert fields[:-2] == pytest.approx((2, 0.766666667, 0.599073359, -6.84528208, 8.37861541, 0.818535277, 0.9305556))
    assert fields[-2:] == (None, None)


@pytest.mark.parametrize(("estimates", "errors"), [([], []), ([1], [0.1]), ([1, np.nan], [0.1, 0.1])])
def test_needs_two_studies(estimates, errors):
    assert pool(estimates, errors) is None


def test_leaves_out_studies_without_an_estimate_or_an_error():
    padded = pool([0.2, np.inf, 1.4, 3, None, 2], [0.1, 0.2, 0.3, 0, 0.1, np.nan])
    assert padded == pool([0.2, 1.4], [0.1, 0.3])


def test_two_studies_have_a_closed_form_however_unequal():
    pooled = pool([0, 3], [1e-10, 1])
    assert (pooled.tau**2, pooled.i_squared) == pytest.approx(((9 - 1) / 2, 1 - 1 / 9))


def contrast_deviance(estimates, errors, tau):
    """REML from its definition: the likelihood of the differences from the most precise study."""
    contrasts = np.delete(np.eye(len(errors)) - np.eye(len(errors))[errors.argmin()], errors.argmin(), axis=0)
    covariance = contrasts * (errors**2 + tau**2) @ contrasts.T
    differences = contrasts @ estimates
    return np.linalg.slogdet(covariance)[1] + differences @ np.linalg.solve(covariance, differences)


@quick
@given(studies)
def test_no_other_tau_is_more_likely(data):
    best = min(contrast_deviance(*data, tau) for tau in [0, *np.geomspace(1e-4, 30, 150)])
    assert contrast_deviance(*data, pool(*data).tau) <= best + 1e-8


@quick
@given(studies)
def test_intervals_nest_and_are_no_narrower_than_plain_t(data):
    pooled = pool(*data)
    assert pooled.prediction_lower < pooled.lower < pooled.estimate < pooled.upper < pooled.prediction_upper
    assert pooled.se**2 * np.sum(1 / (data[1] ** 2 + pooled.tau**2)) >= 1 - 1e-12
    assert 0 <= pooled.i_squared <= 1


@quick
@given(studies, st.sampled_from([1e-8, 1e8]))
def test_units_and_order_do_not_matter(data, unit):
    plain, scaled = pool(*data), pool(*(unit * data[:, ::-1]))
    assert (scaled.upper / unit, scaled.tau / unit) == pytest.approx((plain.upper, plain.tau), rel=1e-6, abs=1e-7)
