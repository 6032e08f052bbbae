"""The model-based c and the standardised net benefit, against brute force, and the sentence on case mix."""

import numpy as np
import pytest
from report.studies import subjects

import reportgen
from reportgen.prose.speaker import Prose
from reportgen.prose.text import unstyled
from reportgen.report.narrative.case_mix import case_mix_results


def scored(frame, **settings):
    return reportgen.score(frame, outcome="died", prediction="risk", **settings)


def by_every_pair(risks):
    """Equation 2 of van Klaveren et al. (2016), with half for a tie."""
    discordant = np.outer(risks, 1 - risks)
    np.fill_diagonal(discordant, 0)
    return (discordant * (np.sign(risks[:, None] - risks) + 1) / 2).sum() / discordant.sum()


def sentence(report):
    return " ".join(unstyled(each) for each in case_mix_results(Prose(report.results), report.results.models[0]))


def test_it_is_the_sum_over_pairs_and_its_error_is_the_jackknifes():
    frame = subjects(150)
    risks = frame.risk.round(2).clip(0.01, 0.99).to_numpy()
    [row] = scored(frame.assign(risk=risks)).results.case_mix
    assert row.estimate == pytest.approx(by_every_pair(risks))
    left_out = np.array([by_every_pair(np.delete(risks, place)) for place in range(len(risks))])
    assert (row.upper - row.lower) / 3.92 == pytest.approx(np.sqrt(149 * left_out.var()), rel=0.03)


def test_a_narrow_case_mix_lowers_c_and_is_not_blamed_on_the_coefficients():
    narrow = subjects(6000).query("0.3 < risk < 0.6")
    report = scored(narrow)
    assert report.results.case_mix[0].estimate < 0.62
    assert "the observed value was not clearly lower" in sentence(report)


def test_wrong_coefficients_are_named_with_their_sample():
    report = scored(subjects(1500), external={"Basel": subjects(1500, seed=1, slope=0.5)})
    assert "in Basel was lower" in sentence(report)
    assert "validation" not in sentence(report)
    assert "Model-based c" in " ".join(report.table("external-performance").index)


def test_a_ranking_that_is_better_than_the_model_expects_is_no_fault():
    assert "the observed value was not clearly lower" in sentence(scored(subjects(1500, slope=2)))


def test_standardised_net_benefit_is_net_benefit_over_prevalence():
    frame = subjects(300)
    treated = frame.risk >= 0.3
    benefit = (treated & (frame.died == 1)).mean() - (treated & (frame.died == 0)).mean() * 0.3 / 0.7
    row = scored(frame, cutoffs=0.3).results.measure("model", "validation", "standardised_net_benefit", 0.3)
    assert row.estimate == pytest.approx(benefit / frame.died.mean())
