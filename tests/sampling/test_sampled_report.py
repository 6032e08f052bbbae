"""What the report says of a sampling design, and what it must not say under one."""

from functools import cache

import pytest
from reference.designs import DESIGN, LATER_SURVEY, SURVEY
from reference.studies import KINDS, RISKS, fit, score

import reportgen
from reportgen.report.building import build_document
from reportgen.report.document import Figure, References, Table, texts

OF_SIMPLE_SAMPLES = [
    "DeLong",
    "likelihood-ratio",
    "Riley's",
    "Hosmer",
    "Koenker",
    "AIC",
    "Cochran",
    "F test of",
    "Rao–Scott",
]


def said(report, **wanted):
    """With `key`, of that table or figure alone."""
    document = build_document(report.results)
    blocks = [each for each in document.blocks if not isinstance(each, References)]
    if wanted:
        blocks = [each for each in blocks if isinstance(each, Table | Figure) and each.key.startswith(wanted["key"])]
        assert blocks
    return " ".join(document.plain(text) for block in blocks for text in texts(block)).replace("\xa0", " ")


@cache
def surveyed(kind):
    settings = {"bootstrap": 5, "folds": 3, "subgroups": ["sex"], "exclude": {"Old": "age > 78"}}
    settings |= {"bands": [0.3]} if kind in RISKS else {}
    return fit(kind, "age + sex", data=SURVEY, external={"Later": LATER_SURVEY}, sampling=DESIGN, **settings)


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_said_that_needs_a_simple_random_sample(kind):
    text = said(surveyed(kind))
    assert [words for words in OF_SIMPLE_SAMPLES if words in text] == []
    assert "allowed for sampling weights, strata and primary sampling units" in text
    assert "drew one sampling unit fewer than each stratum held" in text


@pytest.mark.parametrize("kind", KINDS)
def test_nor_is_a_design_named_where_there_is_none(kind):
    text = said(fit(kind, "age + sex", external={"Later": LATER_SURVEY}, subgroups=["sex"], bootstrap=5))
    assert [
        words for words in ("sampling design", "sampling weight", "effective sample", "unweighted") if words in text
    ] == []


def test_the_design_is_given_in_numbers():
    text = said(score("binary", LATER_SURVEY, sampling=DESIGN))
    weights = LATER_SURVEY.w
    units = len(LATER_SURVEY.groupby(["centre", "psu"]))
    assert f"came from {units} sampling units in {LATER_SURVEY.centre.nunique()} strata" in text
    assert f"{weights.max() / weights.min():.1f} times the smallest" in text
    assert f"effective sample size of {weights.sum() ** 2 / (weights**2).sum():.0f}" in text
    assert f"weighted prevalence of disease was {(weights @ LATER_SURVEY.disease) / weights.sum():.0%}" in text


def test_weights_alone_name_no_strata_and_units_alone_no_weights():
    of_weights, of_units = (
        said(score("binary", LATER_SURVEY, sampling=each)) for each in ({"weights": "w"}, {"units": "psu"})
    )
    assert "came from" not in of_weights.partition("Methods")[0].partition("Sampling.")[0]
    assert "allowed for sampling weights." in of_weights
    assert "came from 9 sampling units." in of_units
    assert "effective sample size" not in of_units


def test_a_known_prevalence_stands_beside_the_share_of_cases():
    text = said(score("binary", sampling={"prevalence": 0.025}))
    assert "of the sample and were weighted to a prevalence of 2.5%" in text
    assert "weighted prevalence of" not in text
    assert "The prevalence is taken as known without error" in text


def test_each_sample_gets_the_methods_that_it_had():
    report = fit(
        "binary", "age", data=SURVEY, external={"Later": LATER_SURVEY}, sampling=DESIGN, sampling_in={"Later": {}}
    )
    text = said(report)
    assert "No weights were applied to Later." in text
    assert "DeLong" in text
    assert "In the development data, they all came instead from influence functions under the sampling design" in text
    assert "eighted" not in said(report, key="decision")


def test_tables_and_figures_say_what_is_weighted():
    report = surveyed("binary")
    assert "Counts are unweighted" in said(report, key="characteristics")
    assert "counts are not" in said(report, key="subgroup-performance")
    assert "Weighted for the sampling design" in said(report, key="decision")
    assert "eighted" not in said(report, key="flow") + said(report, key="instability")


def test_bands_count_their_events_and_weight_their_risks():
    report = score("binary", LATER_SURVEY, sampling=DESIGN, bands=[0.3])
    high = LATER_SURVEY[LATER_SURVEY.risk >= 0.3]
    band = report.results.bands[-1]
    rate, risk = (high.w @ high[name] / high.w.sum() for name in ("disease", "risk"))
    assert (band.observed, band.expected) == (high.disease.sum(), None)
    assert (band.rate, band.risk) == pytest.approx((rate, risk))
    [table] = (each for each in build_document(report.results).blocks if getattr(each, "key", "") == "bands")
    assert [cell.value for cell in table.rows[-1][1:5]] == [
        f"{len(high)}",
        f"{band.observed:g}",
        f"{risk:.1%}",
        f"{rate:.1%}",
    ]


def test_many_weighted_samples_get_a_table():
    external = dict.fromkeys("ABCD", LATER_SURVEY)
    report = fit("binary", "age", data=SURVEY, external=external, sampling=DESIGN)
    assert "In the five weighted samples, the effective sample size was between" in said(report)
    assert "Development A B C D" in said(report, key="sampling")


def test_a_diagnostic_report_says_which_prevalence_its_predictive_values_have():
    data = LATER_SURVEY.assign(points=100 * LATER_SURVEY.risk)
    report = score(
        "binary",
        data,
        sampling=DESIGN,
        prediction="points",
        scale="score",
        cutoffs=[30],
        outline="diagnostic",
        intervals="exact",
    )
    text = said(report)
    assert "PPV in this weighted sample" in text
    assert "Wilson" not in text
    assert "counts are not" in said(report, key="score-bands-accuracy")


def test_a_manuscript_does_not_deny_the_weighting():
    text = said(fit("binary", "age", sampling={"prevalence": 0.05}, bootstrap=3, outline="manuscript"))
    assert "The fit was weighted to the population sampled" in text
    assert "without rebalancing" not in text


def test_the_terminal_says_which_samples_are_weighted():
    assert "events; estimates are weighted" in repr(surveyed("binary"))
    assert "weighted" not in repr(score("binary"))


@pytest.mark.parametrize(
    ("design", "named"),
    [
        (DESIGN, ", the sampling weights and strata"),
        ({"weights": "w"}, ", the sampling weights"),
        ({"strata": "centre"}, ", the sampling strata"),
        ({"units": "psu"}, ""),
    ],
)
def test_the_imputation_is_said_to_use_only_what_the_design_has(design, named):
    gappy = SURVEY.assign(age=SURVEY.age.where(SURVEY.index % 9 > 0))
    text = said(fit("binary", "age + sex", data=gappy, sampling=design, missing="multiple", imputations=2))
    assert f"included age and sex{named}, as well as the outcome" in text
    assert "Coefficients, calibration and discrimination were tested by pooled" in text
    assert ("weighted fit" in text or "fit is weighted" in text) == ("weights" in design)


def test_an_imputed_score_is_not_said_to_have_its_calibration_tested():
    gappy = SURVEY.assign(age=SURVEY.age.where(SURVEY.index % 9 > 0))
    report = reportgen.score(gappy, outcome="disease", equation="age", scale="score", missing="multiple", imputations=2)
    assert "Discrimination was tested by pooled Wald tests" in said(report)


@pytest.mark.parametrize(("design", "has_units"), [({"units": "psu"}, True), ({"weights": "w"}, False)])
def test_the_evidence_on_leakage_knows_of_sampling_units(design, has_units):
    text = said(fit("binary", "age + sex", data=SURVEY, sampling=design, bootstrap=3, outline="manuscript"))
    assert ("Each sampling unit stayed whole" in text) == has_units
    assert ("No identifier was given" in text) != has_units
