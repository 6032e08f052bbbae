"""Each sentence of the Results and the summary fires, stays silent and points the right way."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.text import Text
from report.studies import STUDIES, document, formula, prose, report, run, subjects, table, under
from scipy.special import expit, logit

from reportgen.prose.speaker import Prose
from reportgen.prose.text import unstyled
from reportgen.report.building import build_document
from reportgen.report.document import Figure, Items, Paragraph, Table
from reportgen.report.narrative import summary
from reportgen.report.narrative.decisions import band_results, benefit_results
from reportgen.report.narrative.external import external_results
from reportgen.report.narrative.internal import internal_results
from reportgen.report.narrative.model import assumption_results, model_results
from reportgen.report.narrative.participants import participants
from reportgen.report.narrative.passage import numerals
from reportgen.report.narrative.sample_size import sample_size
from reportgen.report.narrative.updating import updating_results
from reportgen.report.printed import printed_findings
from reportgen.results.analyses import SampleSize
from reportgen.results.judgements import Finding
from reportgen.results.performance import Estimate

UNSAMPLED = {"bootstrap": 0, "folds": 0, "split": 0}
PATIENTS = {"words": {"subject": "patient"}}


def said(part, results):
    return " ".join(map(unstyled, part(Prose(results)))).replace("\xa0", " ")


def of_model(prose):
    return model_results(prose, prose.results.models[0])


@cache
def judged(shift=0.0, stretch=1.0, rows=3000):
    """True risks, moved on the logit scale."""
    frame = subjects(rows, seed=4)
    frame = frame.assign(risk=expit(shift + stretch * logit(frame.risk)))
    data = {"labels": {"died": "Disease"}}
    decision = {"cutoffs": [0.5], "bands": [0.3, 0.6]}
    return run(
        None, {"Hungary": frame}, data, model=[{"prediction": "risk"}], decision=decision, report=PATIENTS
    ).results


def fitted(predictors, frame=None, **study):
    labels = {"age": "Age (years)", "sex": "Sex", "stage": "Type of chest pain", "marker": "Marker"}
    study = {"model": [formula(predictors)], "validation": UNSAMPLED} | study
    return run(subjects() if frame is None else frame, data={"labels": labels}, **study).results


def test_an_external_sample_gets_its_counts_its_c_and_a_verdict():
    results = judged()
    c, ratio = (results.measure("model", "Hungary", name) for name in ("c", "oe_ratio"))
    assert said(external_results, results).startswith(
        f"Among 3,000 patients in Hungary ({subjects(3000, seed=4).died.sum():,} with disease), the c statistic was "
        f"{c.estimate:.2f} (95% CI {c.lower:.2f} to {c.upper:.2f}) and predicted risks agreed closely with those "
        f"observed (O/E {ratio.estimate:.2f}, {ratio.lower:.2f} to {ratio.upper:.2f}; slope "
    )


@pytest.mark.parametrize(
    ("moved", "fault", "update"),
    [
        ({"shift": 0.7}, "too high on average", "to lower the intercept"),
        ({"shift": -0.7}, "too low on average", "to raise the intercept"),
        ({"stretch": 2.0}, "too extreme", "recalibration, with an intercept of .* and a slope of 0.[45]"),
        ({"stretch": 0.5}, "too narrow in range", "recalibration, with an intercept of .* and a slope of [12]"),
    ],
)
def test_a_fault_is_named_in_the_same_direction_everywhere(moved, fault, update):
    results = judged(**moved)
    for part in (external_results, summary.verdict):
        assert f"predicted risks were {fault}" in said(part, results)
        assert "agreed" not in said(part, results)
    assert re.search(
        f"the closed test rejected the original model .* and chose {update}", said(updating_results, results)
    )
    assert "should be recalibrated" in said(summary.conclusion, results)


def test_a_right_model_is_neither_updated_nor_doubted():
    assert said(updating_results, judged()) == ""
    for part in (external_results, summary.summary, summary.conclusion):
        assert not re.search("inconclusive|recalibrat|too (high|low|extreme)", said(part, judged()))


def test_a_wide_interval_is_inconclusive():
    results = judged(rows=80, stretch=1.2)
    assert "calibration was inconclusive" in said(external_results, results)
    assert "calibration was inconclusive" in said(summary.verdict, results)
    assert "More data are needed" in said(summary.conclusion, results)
    assert "rest on a small sample" in said(summary.caveat, results)


def test_a_narrow_interval_is_not_called_inconclusive_beside_a_wide_one():
    wide = {"case": "wide", "measures": [{"name": "calibration_slope"}]}
    finding = Finding(code="calibration_inconclusive", severity="warning", model="model", sample="Hungary", values=wide)
    for part in (external_results, summary.verdict):
        text = said(part, replace(judged(), findings=(finding,)))
        assert "the calibration slope was inconclusive" in text
        assert "calibration was" not in text


def test_a_serious_finding_beyond_the_verdict_is_the_main_caveat():
    text = "The model misses the young. It misses the old too."
    finding = Finding(code="subgroup_worse", severity="serious", model="model", sample="Hungary", text=text)
    assert said(summary.caveat, replace(judged(), findings=(finding,))) == "However, the model misses the young."
    assert said(summary.caveat, report("plain").results) == "The model has not been validated externally."


def test_a_reversed_model_is_not_supported():
    results = judged(stretch=-1.0)
    assert "ranked patients worse than chance" in said(summary.verdict, results)
    assert "do not support its use" in said(summary.conclusion, results)
    assert "exceeded" not in said(benefit_results, results)


@pytest.mark.parametrize(
    ("result", "verdict"),
    [
        ("risk > 0.5", "correctly classified 63% of subjects with the event and 75% of those without"),
        ("risk < 0.5", "ranked subjects worse"),
        ("centre == 'A'", "was not shown to"),
    ],
)
def test_a_yes_no_test_gets_a_verdict_too(result, verdict):
    frame = subjects().assign(result=subjects().eval(result).astype(int))
    results = run(None, {"A": frame}, model=[{"prediction": "result", "scale": "yes-no"}]).results
    assert verdict in said(summary.verdict, results)
    assert re.search(r"sensitivity was \d+% \(95% CI", said(summary.evidence, results))


def test_a_harmful_cutoff_is_in_the_summary():
    assert re.search(r"at a cut-off of 50% was worse than treating none", said(summary.summary, judged(stretch=-1.0)))
    assert "worse than" not in said(summary.summary, judged())


def test_bands_give_the_observed_and_predicted_risk_at_each_end():
    frame = subjects(3000, seed=4)
    low, high = frame[frame.risk < 0.3], frame[frame.risk >= 0.6]
    assert said(lambda prose: band_results(prose, "Hungary"), judged()) == (
        f"In Hungary, the observed risk was {low.died.mean():.0%} in the lowest risk band ({low.risk.mean():.0%} "
        f"predicted) and {high.died.mean():.0%} in the highest ({high.risk.mean():.0%} predicted)."
    )


@pytest.mark.parametrize(
    ("ranges", "stated"),
    [
        ([(0.08, 0.08), (0.18, 0.18), (0.62, 0.9)], "between thresholds of about 60% and 90%"),
        ([(0.004, 0.031)], "between thresholds of about 0.4% and 3.1%"),
        ([(0.352, 0.412)], "between thresholds of about 35% and 41%"),
        ([(0.3, 0.3)], "at a threshold of about 30%"),
    ],
)
def test_net_benefit_is_given_over_its_widest_range(ranges, stated):
    values = {"ranges": [{"lower": lower, "upper": upper} for lower, upper in ranges], "highest": 0.99}
    gain = Finding(code="net_benefit", severity="note", model="model", sample="Hungary", values=values)
    results = replace(judged(), findings=(gain,))
    assert said(benefit_results, results) == f"Net benefit exceeded both default strategies {stated}."


def test_a_cutoff_that_nobody_chose_gets_no_result():
    assert judged().models[0].chosen_cutoffs
    assert not report("plain").results.models[0].chosen_cutoffs
    for name, is_marked in (("plain", False), ("crowded", True)):
        [roc] = [each for each in document(name).figures if each.key == "roc"]
        assert any("Cut-off" in each.get_text() for each in roc.drawn.findobj(Text)) == is_marked


def test_samples_are_called_similar_only_where_no_difference_is_large():
    def beside(frame):
        return said(participants, run(subjects(), {"A": frame}, model=[formula()], validation=UNSAMPLED).results)

    assert "The samples were similar" in beside(subjects().iloc[::-1].assign(age=lambda frame: frame.age + 0.2))
    assert "largest difference from the development data was in age (standardised difference 1." in beside(
        subjects().assign(age=lambda frame: frame.age + 15)
    )


@pytest.mark.parametrize(
    ("predictors", "listed"),
    [
        (
            "rcs(age, 4) * sex + stage",
            "age (restricted cubic spline, four knots), sex, their interaction and type of chest pain",
        ),
        ("stage + age + sex + age:sex", "type of chest pain, age, sex and the interaction of age with sex"),
        ("log(age) + marker + I(marker^2)", "age (log-transformed), marker and the square of marker"),
    ],
)
def test_a_formula_is_put_into_words(predictors, listed):
    results = fitted(predictors, model=[formula(predictors, name="logistic"), formula("age", name="small")])
    assert said(of_model, results).startswith(f"The logistic model included {listed}")


def test_only_clear_associations_are_called_clear():
    assert re.search(
        r"clearest associations were with marker \(odds ratio [34]\.", said(of_model, fitted("stage + marker + age"))
    )
    assert "chest pain (odds" not in said(of_model, fitted("stage + marker + age"))
    assert "No predictor was clearly associated" in said(of_model, fitted("stage + centre"))


def test_a_bent_effect_fails_the_check_of_linearity_and_a_straight_one_does_not():
    frame = subjects(1500)
    bent = frame.assign(died=(np.random.default_rng(1).random(1500) < expit(frame.marker**2 - 1)).astype(int))
    assert "did not meet the assumption of linearity for marker (p < 0.001)" in said(
        assumption_results, fitted("marker + age", bent)
    )
    assert "no clear evidence against linearity" in said(assumption_results, report("plain").results)


def test_overfitting_is_stated_only_where_the_slope_shows_it():
    assert "but was overfitted" in said(summary.verdict, report("wide").results)
    assert "The slope shows overfitting" in said(internal_results, report("wide").results)
    assert "suggests little overfitting" in said(internal_results, report("plain").results)
    assert "overfitting" not in said(internal_results, report("unvalidated").results)


@pytest.mark.parametrize(
    ("counts", "sentence"),
    [
        ({"rescued": 24}, "Twenty-four of 200 bootstrap fits needed a weak penalty to converge."),
        ({"failed": 1}, "One of 200 bootstrap fits failed and was left out."),
    ],
)
def test_troubled_fits_are_counted(counts, sentence):
    results = report("plain").results
    runs = tuple(
        replace(each, fits=200, **counts) if each.sample == "bootstrap" else each for each in results.resampling
    )
    assert sentence in said(internal_results, replace(results, resampling=runs))
    assert "bootstrap fits" not in said(internal_results, results)


def test_development_states_its_greatest_need():
    results = under(report("plain").results, report=PATIENTS)
    needed = max(each.needed for each in results.sample_sizes)
    assert said(sample_size, results) == f"Development required {needed} patients; 400 were available."


@pytest.mark.parametrize("reached", [True, False])
def test_a_width_that_was_reached_needs_no_more_subjects(reached):
    size = SampleSize(model="model", sample="Hungary", criterion="Width", needed=392, available=234, reached=reached)
    results = replace(judged(), sample_sizes=(size,))
    [sizes] = [each for each in build_document(results).tables if each.key == "sample-size"]
    assert ("392" in said(sample_size, results)) != reached
    assert ("392" in str(sizes.rows)) != reached


def test_subjects_rows_and_events_are_kept_apart():
    frame = subjects(260).assign(centre="A", person=np.arange(260) // 10)
    frame["died"] = frame.died.where(frame.person < 10, 0)
    words = {"words": {"subject": "patient", "row": "image"}}
    results = run(None, {"A": frame}, {"id": "person"}, model=[{"prediction": "risk"}], report=words).results
    for part in (participants, external_results, summary.evidence):
        assert "260 images from 26 patients" in said(part, results)
        assert f"({frame.died.sum()} events in 10 patients)" in said(part, results)
    built = build_document(results)
    assert not re.search(
        r"\b(10 events|260 patients)",
        " ".join(built.plain(each.text) for each in built.blocks if isinstance(each, Paragraph)),
    )


def test_one_is_singular():
    frame = subjects(40).assign(died=[1] + [0] * 39)
    frame.loc[5, "risk"] = None
    results = run(
        None, {"A": frame}, {"exclude": {"Odd": f"marker == {frame.marker[7]}"}}, model=[{"prediction": "risk"}]
    ).results
    assert "1 was excluded and 1 had missing values, leaving 38 for analysis (1 event)." in said(participants, results)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.floats(0.3, 2), st.floats(0.002, 0.3))
def test_rounding_never_hides_that_an_interval_excludes_the_ideal(lower, width):
    row = Estimate(model="", sample="", name="oe_ratio", estimate=lower + width / 2, lower=lower, upper=lower + width)
    _, low, high = map(float, numerals(Prose(judged()), row))
    assert low < high
    if row.lower > 1.001 or row.upper < 0.999:
        assert low > 1 or high < 1


@pytest.mark.parametrize("name", STUDIES)
def test_page_one_opens_with_three_or_four_sentences_that_do_not_grade_c(name):
    sentences = summary.summary(Prose(report(name).results))
    assert len(sentences) in (3, 4)
    assert all(unstyled(each).endswith(".") for each in sentences)
    assert unstyled(sentences[0]) in unstyled(document(name).front[0].text)
    assert not re.search(r"\b(good|poor|excellent|moderate|fair|acceptable)\b", " ".join(map(unstyled, sentences)))


def test_page_one_keeps_its_order_and_puts_a_failed_criterion_first():
    front = document("crowded").front
    assert re.match(r"Summary\. Of six acceptance criteria, three were not met", prose("crowded"))
    criteria, findings = (each for each in front if isinstance(each, Items))
    assert criteria.items[0].marker == "not_met"
    [headline] = [each for each in front if isinstance(each, Table)]
    assert front.index(criteria) < front.index(headline) < front.index(findings)
    printed = printed_findings(Prose(report("crowded").results))
    serious = [each.text for each in printed if each.severity == "serious" and not each.is_of_comparator]
    assert serious
    assert set(serious) <= {each.text for each in findings.items}


def test_several_samples_get_one_sentence_with_a_pooled_estimate():
    results = report("many_samples").results
    values = [results.measure("model", each, "c").estimate for each in results.external_samples]
    [pooled] = [each for each in results.pooled if each.name == "c"]
    assert (
        f"the c statistic ranged from {min(values):.2f} to {max(values):.2f} (pooled {pooled.estimate:.2f}, 95% CI"
    ) in said(summary.evidence, results)


def test_the_chosen_measures_lead_page_one_but_never_at_a_default_cutoff():
    def headline(results):
        built = build_document(under(results, report={"measures": ["sensitivity", "brier"]}))
        return [row[0] for row in built.tables[0].rows], unstyled(built.front[0].text)

    labels, opening = headline(judged())
    assert labels == ["Sensitivity at 0.5", "Brier score"]
    assert re.search(r"sensitivity was \d\d% \(95% CI .*\) at a cut-off of 50% and the Brier score was 0\.", opening)
    labels, opening = headline(report("plain").results)
    assert labels == ["Brier score"]
    assert "sensitivity" not in opening
    assert "Net benefit at 0.2" in table("crowded", "headline")


@pytest.mark.parametrize("name", ["plain", "crowded", "survival", "continuous", "grouped"])
def test_no_sentence_only_points_at_a_table(name):
    built = document(name)
    text = " ".join(built.plain(each.text) for each in built.blocks if isinstance(each, Paragraph))
    assert not re.search(r"(^|\. )(See )?(Table|Figure)\xa0\d", text)


@pytest.mark.parametrize("name", ["plain", "crowded", "survival", "continuous", "grouped", "gappy"])
def test_the_studys_words_replace_the_defaults_everywhere(name):
    words = {"subject": "obligor", "event": "default", "row": "loan", "treat": "decline", "treating": "declining"}
    results = under(report(name).results, report={"words": words, "leave_out": ["tripod", "references"]})
    built = build_document(results)
    texts = [str(each) for each in built.blocks if not isinstance(each, Figure)]
    texts += [built.plain(each.caption) for each in built.figures]
    if name == "plain":
        texts += [each.get_text() for figure in built.figures for each in figure.drawn.findobj(Text)]
    stored = [each.text for each in results.findings]  # worded before these words were given
    left = re.findall(
        r".{0,40}\b(?:[Ss]ubjects?|[Ee]vents?|[Rr]ows?|[Tt]reat(?:ing)?|a obligor)\b(?!=).{0,20}",
        _without(" ".join(texts), stored),
    )
    assert left == []


def _without(text, parts):
    for part in parts:
        text = text.replace(repr(part)[1:-1], "")
    return text


def methods(results):
    built = build_document(results)
    [section] = [each for each in built.sections if each.key == "methods"]
    return " ".join(built.plain(each.text) for each in section.blocks)


def test_methods_name_the_folds_that_were_made():
    frame = subjects(240).assign(centre="A", person=np.arange(240) // 40)
    few = run(frame, data={"id": "person"}, model=[formula()], validation=UNSAMPLED | {"folds": 10}).results
    assert "six folds of one subject each" in methods(few)
    assert "in six-fold cross-validation" in said(summary.evidence, few)
    assert "three random folds, stratified by the outcome;" in prose("plain", "methods")


def test_methods_name_the_intervals_that_were_used():
    frame = subjects().assign(centre="A", person=np.arange(400) // 2)

    def given_model(data=None, **decision):
        decision = {"cutoffs": [0.4], **decision}
        return methods(run(None, {"A": frame}, data, model=[{"prediction": "risk"}], decision=decision).results)

    assert re.findall("Wilson|Clopper|Obuchowski", given_model()) == ["Wilson"]
    assert re.findall("Wilson|Clopper|Obuchowski", given_model(intervals="exact")) == ["Clopper"]
    assert re.findall("Wilson|Clopper|Obuchowski", given_model({"id": "person"})) == ["Obuchowski", "Wilson"]
