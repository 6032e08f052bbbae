"""What must hold of every measure of every outcome, whatever its definition."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.engine import TYPES, evaluation
from reference.studies import CUTOFF, EXTERNAL, KINDS, close, prediction_column, repeated

pytestmark = [pytest.mark.parametrize("kind", KINDS), pytest.mark.usefixtures("quiet_arithmetic")]
examples = settings(max_examples=25, derandomize=True, deadline=None)
samples = given(seed=st.integers(0, 10**6), rows=st.integers(2, 80), digits=st.sampled_from([1, 2, 9]))


def draw(kind, seed, rows, digits, batch=1):
    """Some rows, predictions that tie more with fewer digits, and weights from 0 up."""
    random = np.random.default_rng(seed)
    data = EXTERNAL.iloc[np.sort(random.choice(len(EXTERNAL), rows, replace=False))]
    risks = (0.1 + 0.5 * data.rival.to_numpy() + 0.3 * random.random((batch, rows))).round(digits)
    weights = random.poisson(1.0, (batch, rows))
    weights[:, 0] += 1
    return data, risks * (200 if kind == "continuous" else 1), weights


def values(kind, evaluated, member=0):
    return {each.name: each.of(evaluated, CUTOFF).value[member] for each in TYPES[kind].measures}


def assert_same(one, other):
    assert one == pytest.approx(other, rel=1e-3, abs=1e-3, nan_ok=True)  # resamples' fits stop early
    exact = [name for name in one if not name.startswith("calibration")]
    assert [one[name] for name in exact] == pytest.approx([other[name] for name in exact], abs=1e-9, nan_ok=True)


@examples
@samples
def test_weights_equal_repeated_rows(kind, seed, rows, digits):
    data, risks, weights = draw(kind, seed, rows, digits)
    copies = evaluation(kind, repeated(data, weights[0]), np.repeat(risks[0], weights[0]))
    weighted, expected = values(kind, evaluation(kind, data, risks, weights)), values(kind, copies)
    if kind == "competing":  # where its regressions have no optimum, the looser search of a resample may rest early
        expected |= {name: weighted[name] for name in expected if "calibration" in name and np.isnan(expected[name])}
    assert_same(weighted, expected)


@examples
@samples
def test_a_batch_equals_its_members(kind, seed, rows, digits):
    data, risks, weights = draw(kind, seed, rows, digits, batch=3)
    for shared in (weights, weights[:1]):
        batch = evaluation(kind, data, risks, shared)
        for member in range(3):
            alone = evaluation(kind, data, risks[member], shared[member % len(shared)])
            assert_same(values(kind, batch, member), values(kind, alone))


def test_influence_values_are_the_derivatives_by_each_weight(kind):
    """Against a numerical infinitesimal jackknife: one of many copies of a row is added, or taken away."""
    data, copies = EXTERNAL.iloc[::2], 10_000
    predictions, nudges = data[prediction_column(kind)].to_numpy(), np.eye(len(data))
    more, fewer = (
        evaluation(kind, data, np.tile(predictions, (len(data), 1)), copies + sign * nudges) for sign in (1, -1)
    )
    plain = evaluation(kind, data, predictions)
    for measure in TYPES[kind].measures:
        if measure.is_count or measure.name.startswith("calibration"):  # the latter have R's errors
            continue
        slopes = (measure.of(more, CUTOFF).value - measure.of(fewer, CUTOFF).value) * copies / 2
        if measure.name == "c_uno":  # as in `survival::concordance`, the censoring weights are taken as known
            assert measure.of(plain, CUTOFF).standard_error(None) == close(np.linalg.norm(slopes), rel=0.02)
            continue
        if kind == "binary" and measure.name in ("c", "gini"):  # DeLong divides by one less than each class
            size = data.groupby("disease").disease.transform("size").to_numpy()
            slopes *= np.sqrt(size / (size - 1))
        assert measure.of(plain, CUTOFF).influence == close(slopes, rel=1e-5, abs=1e-8), measure.name
