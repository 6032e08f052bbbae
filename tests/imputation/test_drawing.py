"""The draws of the chained equations: whom they take values from, and what they must never see."""

import numpy as np
import pandas as pd
import pytest

from reportgen.data.chained_equations import ChainedEquations
from reportgen.data.response import BinaryResponse, Response
from reportgen.data.sample import Sample
from reportgen.kernels.matching import DONORS, DonorPool

pytestmark = pytest.mark.usefixtures("quiet_arithmetic")


def equations_of(frame, y, imputed, subjects=None):
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude=float), "category"))
    response = (BinaryResponse if len(set(y)) == 2 else Response)(np.asarray(y, float))
    return ChainedEquations.of(Sample("development", "data", frame, response, subjects), imputed, list(frame), ())


def drawn(equations, sets=40):
    return equations.sets([equations.of_all_rows(1, range(sets))])


@pytest.mark.parametrize("seed", range(8))
def test_a_match_is_any_of_the_five_nearest_rows_as_often_as_they_were_drawn(seed):
    random = np.random.default_rng(seed)
    counts = random.poisson(1, (3, random.choice([4, 30]))).astype(float)
    counts[:, 0] += 1
    means = random.normal(size=counts.shape)
    targets = random.normal(0, 2, (3, 1))
    chances = np.tile((np.arange(60) + 0.5) / 60, (3, 1))
    matched = DonorPool.of(counts).matched(means, np.repeat(targets, 60, axis=1), chances)
    for own, member_means, target, rows in zip(counts, means, targets, matched, strict=True):
        pool = np.repeat(np.arange(len(own)), own.astype(int))
        nearest = pool[np.argsort(np.abs(member_means[pool] - target))[:DONORS]]
        assert np.bincount(rows, minlength=len(own)) / 60 == pytest.approx(
            np.bincount(nearest, minlength=len(own)) / len(nearest)
        )


def test_donors_with_equal_means_are_equally_likely():
    means = np.repeat([0.0, 1.0], 100)[None] + np.linspace(0, 1e-15, 200)
    chances = np.random.default_rng(1).random((1, 3000))
    matched = DonorPool.of(np.ones((1, 200))).matched(means, np.full((1, 3000), 0.2), chances)
    assert set(matched.ravel()) == set(range(100))


def test_draws_are_proper():
    """The mean of many imputed values varies between sets as the mean of the few observed ones is uncertain."""
    random = np.random.default_rng(1)
    y = random.normal(size=2100)
    level = np.where(np.arange(2100) < 100, random.random(2100) < 0.4, np.nan)
    shares = drawn(equations_of(pd.DataFrame({"x": level}), y, ["x"]), 300).values["x"].mean(axis=1)
    assert shares.std() == pytest.approx(np.sqrt(0.24 / 100 + 0.24 / 2000), rel=0.15)


def test_a_factors_levels_follow_the_outcome():
    random = np.random.default_rng(2)
    y = random.random(6000) < 0.5
    shares = np.array([[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]])
    stage = pd.Series(list("abc"))[(random.random((6000, 1)) > shares[y * 1].cumsum(axis=1)).sum(axis=1)]
    sets = drawn(equations_of(pd.DataFrame({"x": stage.mask(random.random(6000) < 0.3).to_numpy()}), y, ["x"]))
    for outcome in (0, 1):
        values = sets.values["x"][:, y[sets.gaps["x"]] == outcome]
        assert np.bincount(values.ravel()) / values.size == pytest.approx(shares[outcome], abs=0.03)


@pytest.mark.parametrize("order", [["x", "band"], ["band", "x"]])
def test_a_column_that_is_made_from_another_does_not_hold_it_to_its_first_draw(order):
    random = np.random.default_rng(3)
    x = random.normal(size=2000)
    y = x + random.normal(size=2000)
    gaps = random.random(2000) < 0.5
    frame = pd.DataFrame({"x": x, "band": x.round(1)}).mask(np.column_stack([gaps, gaps]))
    sets = drawn(equations_of(frame[order], y, order), 10)
    assert np.mean([np.corrcoef(each, y[gaps])[0, 1] for each in sets.values["x"]]) == pytest.approx(0.707, abs=0.04)


def test_a_subject_has_one_value_of_what_never_changes():
    random = np.random.default_rng(4)
    subjects = random.permutation(np.arange(600) // 4)
    height = random.normal(size=150)[subjects]
    gaps = (subjects < 40) | (random.random(600) < 0.2)
    frame = pd.DataFrame({"height": np.where(gaps, np.nan, height)})
    sets = drawn(equations_of(frame, height + random.normal(size=600), ["height"], subjects), 3)
    is_known_elsewhere = frame["height"].notna().groupby(subjects).transform("any")
    for place in range(3):
        filled = sets.filled(frame, place)["height"]
        assert (filled.groupby(subjects).nunique() == 1).all()
        assert (filled == height)[is_known_elsewhere].all()


def noisy(seed, rows=200):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"a": random.normal(size=rows), "b": random.normal(size=rows), "c": random.random(rows).round()}
    )
    return frame.mask(random.random(frame.shape) < 0.3), random.random(rows) < 0.5


def test_training_rows_are_imputed_from_themselves_alone():
    frame, y = noisy(5)
    training = np.arange(200) < 150
    values = []
    for outcome in (y, np.append(y[:150], y[150:][::-1])):
        [sets] = equations_of(frame, outcome, list(frame)).of_training_rows(training[None] * 1.0, [(1, 2, 0)], 1)
        values.append(sets.values["a"][0, training[sets.gaps["a"]]])
    assert set(values[0]) <= set(frame["a"][training])
    assert np.array_equal(*values)


def test_held_out_rows_do_not_inherit_the_training_rows_link_to_the_outcome():
    random = np.random.default_rng(6)
    y = random.normal(size=4000)
    held_out = np.arange(4000) < 1000
    x = np.where(held_out, 0, y) + random.normal(size=4000)
    own = drawn(equations_of(pd.DataFrame({"x": np.where(random.random(4000) < 0.3, np.nan, x)}), y, ["x"]), 2)
    apart = own.equations.of_held_out_rows(held_out[None] * 1.0, [(1, 2, 0)], 0)
    rows = held_out[own.gaps["x"]]
    links = [np.corrcoef(each.values["x"][0, rows], y[own.gaps["x"][rows]])[0, 1] for each in (own, apart)]
    assert links[0] > 0.4
    assert abs(links[1]) < 0.15


def test_a_members_draws_do_not_depend_on_its_batch():
    frame, y = noisy(7)
    equations = equations_of(frame, y, list(frame))
    together = equations.of_all_rows(1, range(12))
    alone = equations.of_all_rows(1, range(7, 8))
    for all_sets, one in zip(together, alone, strict=True):
        assert np.array_equal(all_sets[7], one[0])
