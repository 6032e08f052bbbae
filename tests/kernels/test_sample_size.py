import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logit

from reportgen.kernels import sample_size as size

CENTILES = (np.arange(100_000) + 0.5) / 100_000


def counts(needed):
    return list(needed.values())


# pmsampsize 1.1.3: pmsampsize("b", parameters =, csrsquared =, prevalence =)$results_table[1:3, 1]
@pytest.mark.parametrize(
    ("inputs", "expected"),
    [((24, 0.288, 0.174), [623, 662, 221]), ((30, 0.05, 0.02), [5249, 3270, 31]), ((1, 0.6, 0.5), [10, 17, 385])],
)
def test_binary_development_matches_pmsampsize(inputs, expected):
    assert counts(size.develop_binary(*inputs)) == expected


# pmsampsize("c", parameters =, rsquared =, intercept =, sd =)$results_table[1:4, 1]
# Its fourth row is the largest of all four criteria.
@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ((25, 0.2, 1.9, 0.6), [918, 401, 259, 918]),
        ((1, 0.2, 125, 19), [3, 17, 235, 235]),
        ((3, 0.01, 125, 19), [696, 61, 237, 696]),
        ((3, 0.9, 125, 19), [5, 7, 237, 237]),
        ((4, 0.5, 125, 19), [23, 41, 238, 238]),
    ],
)
def test_continuous_development_matches_pmsampsize(inputs, expected):
    needed = counts(size.develop_continuous(*inputs))
    assert [*needed[:3], max(needed)] == expected


@pytest.mark.parametrize("mean", [1, -1])
def test_the_mean_is_within_a_tenth(mean):
    # pmsampsize 1.1.3 gives 245 here, where the margin is still 21%: its search stops after one step.
    n = np.arange(12, 2000)
    enough = stats.t.ppf(0.975, n - 11) * np.sqrt(9 * 0.3 / n) <= 0.1
    assert size.develop_continuous(10, 0.7, mean, 3)[size.MEAN_CRITERION] == n[enough][0]


def test_the_residual_standard_deviation_is_within_a_tenth():
    df = np.arange(1, 500)
    fewest_df = df[np.sqrt(df / stats.chi2.ppf(0.025, df)) <= 1.1][0]
    assert size.develop_continuous(7, 0.3, 10, 1)[size.RESIDUAL_CRITERION] == fewest_df + 8
    assert size.validate_continuous(0.3, 1)[size.RESIDUAL_CRITERION] == fewest_df + 2


# pmsampsize("s", parameters =, csrsquared =, rate =, meanfup =, timepoint =)$results_table[1:2, 1]
@pytest.mark.parametrize(
    ("inputs", "expected"), [((30, 0.051, 0.065, 2.07, 2), [5143, 1039]), ((8, 0.4, 0.1, 5.5, 5), [137, 147])]
)
def test_survival_development_matches_pmsampsize(inputs, expected):
    assert counts(size.develop_survival(*inputs))[:2] == expected


@pytest.mark.parametrize(("rate", "follow_up", "horizon"), [(0.065, 2.07, 2), (0.1, 5.5, 5), (0.002, 300, 1000)])
def test_both_limits_of_the_risk_at_the_horizon_are_within_the_margin(rate, follow_up, horizon):
    # pmsampsize prints this interval but does not solve for it.
    n = np.arange(1, 2000)
    limits = rate + np.array([[-1.96], [1.96]]) * np.sqrt(rate / (follow_up * n))
    enough = (abs(np.exp(-limits * horizon) - np.exp(-rate * horizon)) <= 0.05).all(axis=0)
    assert size.develop_survival(5, 0.1, rate, follow_up, horizon)[size.RISK_CRITERION] == n[enough][0]


# pmvalsampsize 0.2.1 for Python: pmvalsampsize("b", prevalence=, cstatistic=, oeseincrement=1e-7, ...)
# with lpnormal=(-5, 2.5) and lpbeta=(1.33, 1.75). Its slope rests on a million random draws, ours on centiles.
@pytest.mark.parametrize(
    ("prevalence", "c", "logits", "expected"),
    [
        (0.018, 0.8, stats.norm.ppf(CENTILES, -5, 2.5), (21028, 4544, 4252)),
        (0.43, 0.77, logit(stats.beta.ppf(CENTILES, 1.33, 1.75)), (511, 2136, 347)),
    ],
)
def test_binary_validation_matches_pmvalsampsize(prevalence, c, logits, expected):
    for_oe, for_slope, for_c = counts(size.validate_binary(prevalence, c, logits))
    assert (for_oe, for_c) == (expected[0], expected[2])
    assert for_slope == pytest.approx(expected[1], rel=0.005)


def test_certain_predictions_tell_nothing_about_the_slope():
    # Logits of -1 and 1 carry p(1 - p) = 0.196612 each, and 3.92² / 0.2² / 0.196612 = 1953.9.
    assert size.validate_binary(0.5, 0.7, [-1, 1])[size.SLOPE_CRITERION] == 1954
    assert size.validate_binary(0.5, 0.7, [-1, 1, np.inf, -np.inf])[size.SLOPE_CRITERION] == 3908


def test_continuous_validation_on_the_example_of_archer():
    # By hand: 4 × 0.5 × 0.5² / 0.0255² = 768.9; 400 × 0.5 / 2.55² = 30.8; 0.5 / (0.051² × 0.5) + 1 = 385.5.
    assert size.validate_continuous(0.5, 400, intercept_width=10) == {
        "R² interval no wider than 0.1": 769,
        "Calibration intercept interval no wider than 10": 31,
        "Calibration slope interval no wider than 0.2": 386,
        "Residual standard deviation to within 10%": 235,
    }


def test_continuous_validation_reaches_its_widths_in_simulation():
    random = np.random.default_rng(1)

    def estimates(n):
        predicted = random.normal(0, np.sqrt(0.3 * 400), (4000, n))
        observed = predicted + random.normal(0, np.sqrt(0.7 * 400), (4000, n))
        line = stats.linregress(predicted, observed, axis=1)
        return line.rvalue**2, (observed - predicted).mean(axis=1), line.slope

    needed = counts(size.validate_continuous(0.3, 400))
    widths = [2 * 1.96 * estimates(needed[criterion])[criterion].std() for criterion in range(3)]
    assert widths == pytest.approx([0.1, 4, 0.2], rel=0.04)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [((100, 0.4, 0.2), 400), ((100, 0.1, 0.2), 25), ((100, 0.1 + 0.2, 0.1), 900), ((100, 0, 0.2), None)],
)
def test_width_falls_with_the_root_of_the_sample_size(inputs, expected):
    assert size.for_width(*inputs) == expected


@pytest.mark.parametrize("r2", [-0.1, 0, 1e-300, 1, float("nan")])
def test_an_impossible_or_vanishing_r2_has_no_answer(r2):
    assert size.develop_binary(5, r2, 0.3)[size.SHRINKAGE_CRITERION] is None
    assert size.develop_survival(5, r2, 0.1, 3, 2)[size.SHRINKAGE_CRITERION] is None
    assert size.develop_continuous(5, r2, 10, 2)[size.SHRINKAGE_CRITERION] is None
    assert size.validate_continuous(r2, 4)[size.SLOPE_CRITERION] is None


def test_degenerate_samples_have_no_answer():
    assert counts(size.develop_binary(5, 0.1, 0)) == [None] * 3
    assert counts(size.develop_survival(5, 0.1, 0, 3, 2)) == [None] * 3
    assert counts(size.validate_binary(1, 0.7, [0.3] * 7)) == [None] * 3
    assert size.develop_continuous(5, 0.3, 0, 1)[size.MEAN_CRITERION] is None


shares = st.floats(0, 1) | st.just(float("nan"))
amounts = st.floats(0, 1e100)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, 2000), shares | st.floats(-1e6, 0), shares, amounts, amounts, st.lists(st.floats(-1e6, 1e6)))
def test_every_answer_is_a_count_or_none(parameters, r2, share, first, second, logits):
    answers = [
        *counts(size.develop_binary(parameters, r2, share)),
        *counts(size.develop_continuous(parameters, r2, first, second)),
        *counts(size.develop_survival(parameters, r2, share, first, second)),
        *counts(size.validate_binary(share, r2, logits)),
        *counts(size.validate_continuous(r2, first)),
        size.for_width(parameters, first, second),
    ]
    assert all(each is None or (type(each) is int and each > 0) for each in answers)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 200), st.floats(0.01, 0.4))
def test_more_parameters_need_more_subjects(parameters, r2):
    fewer, more = (size.develop_binary(each, r2, 0.3) for each in (parameters, parameters + 1))
    assert more[size.SHRINKAGE_CRITERION] > fewer[size.SHRINKAGE_CRITERION]
    assert more[size.OPTIMISM_CRITERION] > fewer[size.OPTIMISM_CRITERION]
