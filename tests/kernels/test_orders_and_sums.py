"""The quick ways to sort, sum and count pairs, against the plain ones."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.kernels import concordance
from reportgen.kernels.concordance import Concordance, Levels
from reportgen.kernels.follow_up import RiskSets, StratifiedRiskSets
from reportgen.kernels.products import combine_exactly, dots, gram, project
from reportgen.kernels.ranking import Ranking

NEARLY_EQUAL = st.integers(-4, 4).map(lambda steps: 1 + steps * 2.0**-52)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.floats() | NEARLY_EQUAL | NEARLY_EQUAL.map(np.negative), min_size=1, max_size=40))
def test_a_ranking_sorts_any_numbers(numbers):
    keys = np.array([numbers, numbers[::-1]])
    for values in (keys, keys[::-1].copy()):
        ranking = Ranking(values, keys)
        np.testing.assert_array_equal(np.sort(ranking.order), np.indices(keys.shape)[1])
        np.testing.assert_array_equal(ranking.arrange(keys), np.sort(keys))
        np.testing.assert_array_equal(ranking.sorted, np.sort(values))


@pytest.mark.parametrize("columns", [1, 2, 3, 20, 40])
@pytest.mark.parametrize(("weightings", "designs"), [(1, 1), (13, 1), (13, 13), (1, 13)])
def test_cross_products(columns, weightings, designs):
    random = np.random.default_rng(1)
    weights = random.random((weightings, 700))
    design = random.normal(size=(designs, columns, 700))
    expected = (design * weights[:, None]) @ design.swapaxes(1, 2)
    np.testing.assert_allclose(gram(weights, design), expected, atol=1e-10)


@pytest.mark.parametrize("rows", [5, 70_001])
@pytest.mark.parametrize(("weightings", "designs"), [(1, 1), (4, 1), (4, 4), (1, 4)])
def test_long_sums_lose_no_row(rows, weightings, designs):
    random = np.random.default_rng(1)
    weights = random.integers(1, 9, (weightings, rows)).astype(float)
    design = random.integers(1, 9, (designs, 3, rows)).astype(float)
    expected = (design * weights[:, None]).sum(axis=2)
    np.testing.assert_array_equal(project(weights, design), expected)
    np.testing.assert_array_equal(dots(weights, design[:, 0]), expected[:, 0])


def test_equal_rows_get_equal_sums_wherever_they_stand():
    random = np.random.default_rng(1)
    coefficients = random.normal(size=(9, 20))
    row = random.normal(size=20)
    sums = combine_exactly(coefficients, np.repeat(row[None, :, None], 20_003, axis=2))
    assert not np.ptp(sums, axis=1).any()
    np.testing.assert_allclose(sums[:, 0], coefficients @ row)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.booleans(), st.integers(0, 2)), min_size=1, max_size=30), st.booleans())
def test_sums_over_risk_sets(rows, is_stratified):
    time, ends, stratum = map(np.array, zip(*sorted(rows), strict=True))
    stratum = stratum * is_stratified
    members = [np.flatnonzero(stratum == each) for each in np.unique(stratum)]
    sets = StratifiedRiskSets(time, ends, members) if is_stratified else RiskSets(time, ends)
    values = np.random.default_rng(1).random((2, 7, len(rows)))
    at_risk, ending = sets.sums(values)
    moments = sorted(set(zip(stratum[ends], time[ends], strict=True)))
    assert at_risk.shape == ending.shape == (2, 7, len(moments))
    for place, (own, moment) in enumerate(moments):
        np.testing.assert_allclose(at_risk[..., place], values @ ((stratum == own) & (time >= moment)))
        np.testing.assert_allclose(ending[..., place], values @ ((stratum == own) & (time == moment) & ends))


@pytest.mark.parametrize("top", [1, 32, 33, 70])
@pytest.mark.parametrize("cached_rows", [3, 50, 1000])
@pytest.mark.parametrize("all_count", [True, False])
def test_pairs_are_counted_alike_however_the_walk_is_split(cached_rows, all_count, top, monkeypatch):
    monkeypatch.setattr(concordance, "_CACHED_ROWS", cached_rows)
    random = np.random.default_rng(2)
    level = np.minimum(random.integers(0, 70, 200), top)
    counted = None if all_count else random.random(200) < 0.4
    predicted = random.normal(size=(3, 200)).round(1)
    order = np.sign(predicted[:, None, :] - predicted[:, :, None])
    pairs = (level[:, None] > level) * (order + 1) / 2  # [member, higher row, lower row]
    counter = Concordance(Levels(level, counted), Ranking(predicted, predicted))
    ones = np.ones((1, 200), int)
    for upper in (ones, random.integers(0, 4, (3, 200)), ones):
        lower = upper if all_count else upper * counted
        [total] = counter.totals(upper, [lower])
        np.testing.assert_array_equal(total, (pairs * upper[:, :, None] * lower[:, None, :]).sum(axis=(1, 2)))
