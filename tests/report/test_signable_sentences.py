"""Sentences that an author can sign as they stand: the verdict, subgroups, cut-offs, the outcome and knots."""

import re
from dataclasses import replace

import pytest
from report.studies import chosen, document, formula, report, run, subjects, under, words_of
from report.test_labels import with_labels
from report.test_narrative import UNSAMPLED, said

from reportgen.formula.variables import knots_in_words
from reportgen.prose.formatting import number, p_relation, risk_cutoff
from reportgen.prose.speaker import Prose
from reportgen.report.building import build_document
from reportgen.report.effects import coefficient_digits
from reportgen.report.narrative import summary
from reportgen.report.narrative.decisions import called
from reportgen.report.narrative.updating import updating_results
from reportgen.report.sections.classification.accuracy_sentences import paired_sentence
from reportgen.report.sections.methodology.methods import outcome_methods
from reportgen.report.sections.methodology.model_methods import model_methods
from reportgen.report.sections.methodology.score_methods import cutoff_methods

PATIENTS = {"words": {"subject": "patient"}}


def share(results, sample, name="c"):
    return f"{results.measure('model', sample, name).estimate:.0%}"


def test_the_verdict_says_what_c_means():
    results = report("plain").results
    pairs = f"correctly ranked {share(results, 'bootstrap')} of pairs of subjects with different outcomes"
    assert f"{pairs} (ties count half; 50% by chance)" in said(summary.verdict, results)
    assert "with and without heart disease (ties" in said(summary.verdict, with_labels(died="Heart disease").results)


def test_the_verdict_says_that_c_is_down_only_where_it_fell():
    results = report("survival").results
    pairs = f"{share(results, 'A')} of comparable pairs of subjects"
    fallen = f"{pairs} (ties count half; down from {share(results, 'bootstrap')} in internal"
    assert fallen in said(summary.verdict, results)
    held = run(subjects(), {"A": subjects(seed=1)}, model=[formula()]).results
    assert f"half; {share(held, 'bootstrap')} in internal validation; 50% by chance)" in said(summary.verdict, held)


def test_the_verdict_says_that_ties_count_since_c_then_exceeds_the_share_in_the_right_order():
    frame = subjects().eval("coarse = 0.3 + 0.4 * (risk > 0.5)")
    results = run(None, {"A": frame}, model=[{"prediction": "coarse"}]).results
    is_high = frame.coarse > 0.5
    in_order = is_high[frame.died == 1].mean() * (~is_high)[frame.died == 0].mean()
    assert results.measure("model", "A", "c").estimate > in_order + 0.1
    assert "ties count half" in said(summary.verdict, results)


@pytest.mark.parametrize(("estimate", "stated"), [(0.00032, "0.0003"), (-0.00004, "−0.00004"), (1e-17, "0.000")])
def test_a_small_coefficient_does_not_print_as_zero(estimate, stated):
    row = replace(report("plain").results.coefficients[1], estimate=estimate, se=0.012)
    assert number(row.estimate, coefficient_digits(row)) == stated


def test_a_yes_no_test_of_a_timed_outcome_is_right_by_the_horizon():
    frame = subjects().eval("called = 1 * (risk > 0.4)").eval("status = status % 2")
    outcome = {"column": "status", "event": 1, "time": "years", "horizon": 3, "competing": []}
    results = run(None, {"A": frame}, outcome=outcome, model=[{"prediction": "called", "scale": "yes-no"}]).results
    assert re.search(r"of subjects with the event by \D*3\D* and \d+% of those", said(summary.verdict, results))


def test_a_model_that_does_not_beat_chance_is_credited_with_no_pairs():
    results = run(None, {"A": subjects(slope=0)}, model=[{"prediction": "risk"}]).results
    assert "better than chance" in said(summary.verdict, results)
    assert "correctly ranked" not in said(summary.verdict, results)


def test_a_measurement_is_judged_by_its_variance_unless_none_is_explained():
    results = report("continuous").results
    assert f"explained {share(results, 'bootstrap', 'r2')} of the variance in pressure" in said(
        summary.verdict, results
    )
    biased = subjects().eval("guess = 160 + 35 * risk")
    results = run(None, {"A": biased}, outcome={"column": "pressure"}, model=[{"prediction": "guess"}]).results
    assert f"correctly ranked {share(results, 'A')} of pairs of subjects by pressure" in said(summary.verdict, results)


@pytest.mark.parametrize(
    ("label", "levels", "named"),
    [
        ("Sex", ["Female"], "female patients"),
        ("Gender", ["men"], "men"),
        ("Sex", ["F"], "patients with sex F"),
        ("Sex", ["2"], "patients with sex 2"),
        ("Sex of the donor", ["male"], "patients with sex of the donor recorded as “male”"),
        ("Age band", ["Under 55", "75 or over"], "patients aged under 55 or 75 or over"),
        ("Age (months)", ["6-12"], "patients with age recorded as “6-12”"),
        ("Age band", ["(0,55]"], "patients with age band recorded as “(0,55]”"),
        ("Age group", ["2"], "patients with age group 2"),
        ("Age", ["65+"], "patients aged 65+"),
        ("Diabetes", ["yes"], "patients with diabetes"),
        ("Diabetes", ["No"], "patients without diabetes"),
        ("No diabetes", ["yes"], "patients with “yes” for no diabetes"),
        ("Current smoker", ["no"], "patients with “no” for current smoker"),
        ("Site", ["Long Beach"], "patients from the Long Beach site"),
        ("Centre", ["A", "B"], "patients from centre A or B"),
        ("Tumour site", ["colon"], "patients with tumour site recorded as “colon”"),
        ("Stage", ["II", "IIIb"], "patients with stage II or IIIb"),
        ("Channel", ["broker"], "patients with channel recorded as “broker”"),
    ],
)
def test_the_members_of_a_subgroup(label, levels, named):
    prose = Prose(under(with_labels(sex=label).results, report=PATIENTS))
    assert prose.members(levels, "sex") == named


def test_a_risk_is_in_per_cent_and_a_score_in_its_own_unit():
    models = [{"name": "risk", "prediction": "risk"}, {"name": "old", "prediction": "age", "scale": "score"}]
    models[1]["cutoffs"] = [65]
    labels = {"labels": {"age": "Age (years)"}}
    results = run(None, {"A": subjects()}, labels, model=models, decision={"cutoffs": [0.3]}).results
    prose = Prose(results)
    assert said(cutoff_methods, results).startswith("A predicted risk of 30% or more counted as positive;")
    assert called(prose, "risk", 0.3) == "a risk of 30% or more"
    assert called(prose, "old", 65) == "a value of 65\xa0years or more"
    assert (prose.spoken_cutoff(0.3), prose.spoken_cutoff(65)) == ("30%", "65")
    shared = replace(results, models=tuple(replace(each, cutoffs=(0.3,)) for each in results.models))
    assert Prose(shared).spoken_cutoff(0.3) == "0.3"


@pytest.mark.parametrize(("risk", "stated"), [(0.07, "7%"), (0.075, "7.5%"), (0.0005, "0.05%"), (1 / 3, "33.33%")])
def test_a_cutoff_keeps_its_figures_in_per_cent(risk, stated):
    assert risk_cutoff(risk) == stated


@pytest.mark.parametrize(("p", "stated"), [(0.0001, "< 0.001"), (0.045, "= 0.045"), (0.999, "> 0.99")])
def test_p_has_one_sign(p, stated):
    assert p_relation(p).replace("\xa0", " ") == stated
    assert Prose(report("plain").results).plain("narrative.p", value=p).replace("\xa0", " ") == f"p {stated}"


def test_a_paired_difference_has_its_direction():
    models = [{"name": name, "prediction": "risk", "cutoffs": [at]} for name, at in (("keen", 0.2), ("shy", 0.6))]
    results = run(None, {"A": subjects()}, model=models, report={"outline": "diagnostic"}).results
    text = said(lambda prose: [paired_sentence(prose, "keen", "shy", "A", 0.2)], results)
    assert re.search(r"keen test showed higher sensitivity \(difference \d.* and lower specificity \(−\d", text)


def test_models_of_one_method_share_a_plural():
    models = [formula(name="PD model"), formula("age", name="scorecard")]
    results = run(subjects(), model=models, validation=UNSAMPLED).results
    assert "The PD model and the scorecard were logistic regressions, fitted" in said(model_methods, results)
    assert "The model was a logistic regression, fitted" in said(model_methods, report("plain").results)


@pytest.mark.parametrize(
    ("column", "event", "words", "stated"),
    [
        ("died", "1", {}, "the event coded 1 in “died”"),
        ("died", "1", {"event": "death"}, "death (coded 1 in “died”)"),
        ("death", "1", {}, "death"),
        ("death", "0", {}, "the event coded 0 in “death”"),
        ("heart_disease", "yes", {}, "heart disease"),
        ("Status", "bad", {"event": "default"}, "default (recorded as “bad” in “Status”)"),
    ],
)
def test_an_outcome_without_a_label(column, event, words, stated):
    results = under(report("plain").results, report={"words": words})
    results = replace(results, outcome=replace(results.outcome, column=column, event=event))
    assert said(outcome_methods, results) == f"The outcome was {stated}."


def test_the_title_takes_the_authors_word_for_an_unlabelled_outcome():
    assert chosen("plain", words={"event": "death"}).title.endswith("to predict death")
    assert document("plain").title.endswith("to predict the outcome “died”")


@pytest.mark.parametrize(
    ("knots", "stated"),
    [
        ((51, 60.5, 84), "51, 60.5 and 84"),
        ((0.75, 3, 85 / 12), "about 0.75, 3 and 7.083"),
        ((2000.11111, 2000.14444, 123456.7), "about 2000.11, 2000.14 and 123457"),
        ((-1 / 3, 0, 1), "about −0.3333, 0 and 1"),
    ],
)
def test_knots_are_rounded_in_words_and_stay_apart(knots, stated):
    assert knots_in_words(knots) == stated


def test_predictions_that_are_slightly_off_are_not_called_calibrated():
    results = report("survival").results
    [update] = [each for each in results.updates if each.chosen]
    [fault] = [each for each in results.findings if each.code == "miscalibrated"]

    def with_verdict(**values):
        finding = replace(fault, code="calibration_acceptable", values=values)
        refit = replace(update, step="refitted", updated_model="model/refitted=A")
        return said(updating_results, replace(results, findings=(finding,), updates=(refit,)))

    assert "were calibrated overall" in with_verdict()
    assert "were calibrated overall" not in with_verdict(slight=[{"fault": "too_low"}])


def test_an_abstract_names_its_comparator_and_gives_the_difference():
    models = [formula(name="new"), formula("age", name="basic")]
    results = run(subjects(), model=models, report={"outline": "manuscript"}).results
    abstract = words_of(build_document(results)).partition("We aimed")[0]
    assert "and to compare it with the basic model." in abstract
    assert re.search(r"for the new model and 0\.\d+ for the basic model \(difference 0\.", abstract)
    assert "(difference" not in words_of(chosen("plain", outline="manuscript")).partition("We aimed")[0]
