"""A bank's report on a model that is fitted in the run, often to cases and controls with an assumed default rate."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from monitoring import grade_test_size as simulated
from monitoring.portfolios import example, found, loans, monitored, on_now, text_of
from pypdf import PdfReader
from report.studies import run, under, words_of

from reportgen import InputError
from reportgen.report.building import build_document
from reportgen.report.document import Number, flatten, texts
from reportgen.results.monitoring import BackTest
from reportgen.study.about import About

CREDIT = {"outline": "credit"}
SET = {"sampling": {"prevalence": 0.05}}
FITTED = [{"predictors": "debt"}]
GIVEN = [{"prediction": "pd"}]


def undated(development, now=None, data=None, model=GIVEN, report=CREDIT, **study):
    external = {} if now is None else {"Now": now}
    return run(development, external, data, outcome={"column": "default"}, model=model, report=report, **study)


@cache
def with_holdout():
    return undated(loans(600, seed=1), loans(600), SET | {"grade": "grade"}, FITTED)


@cache
def without_holdout():
    return undated(loans(600), data=SET, model=FITTED, decision={"bands": [0.03, 0.06]})


@cache
def banded(times):
    """Only PDs under 0.04 are scaled, so the model as a whole is not miscalibrated."""
    rows = loans(4000)
    return undated(None, rows.assign(pd=rows.pd.mask(rows.pd < 0.04, times * rows.pd)), decision={"bands": [0.04, 0.2]})


def page_one(report):
    document = build_document(report.results)
    said = (document.plain(text) for block in flatten(document.front) for text in texts(block))
    return " ".join(said).replace("\xa0", " ")


def table(report, key):
    return next(each for each in build_document(report.results).tables if each.key == key)


def test_a_set_rate_has_no_interval_and_no_test():
    tests = with_holdout().results.rows(BackTest, group=None)
    assert [(each.lower, each.upper, each.p_value) for each in tests] == [(None, None, None)] * 2
    assert table(with_holdout(), "grade-tests").rows[-1][3] == Number("5.00%")
    assert "Jeffreys' p-value is one-sided: it is small where the PDs" not in text_of(with_holdout())


def test_page_one_says_that_the_rate_was_set_and_what_is_left_to_test():
    said = page_one(with_holdout())
    assert "the default rate was not observed but set at 5.0% in the study file" in said
    assert "O/E tests only the level of the PDs against that assumption, to which the model was also fitted." in said
    assert "Jeffreys p" not in said
    assert "by construction" not in said
    assert "O/E is near 1 by construction" in page_one(without_holdout())
    assert "against that assumption." in page_one(undated(None, loans(600), SET))


def test_an_observed_rate_keeps_its_interval_and_test_even_with_weights():
    report = undated(None, loans(600).assign(w=[1, 2] * 300), {"sampling": {"weights": "w"}})
    [test] = report.results.back_tests
    assert test.lower < test.observed < test.upper
    assert "; Jeffreys p" in page_one(report)
    assert "it is small where the PDs are too low" in text_of(report)
    assert not re.search("not observed|assumption\\.|is set in the study file|study file sets", text_of(report))


def test_a_group_that_holds_the_whole_sample_has_the_set_rate_too():
    report = undated(None, loans(600).assign(grade="A"), SET | {"grade": "grade"}, decision={"bands": [0.999]})
    assert [each.p_value for each in report.results.bands if each.rows] == [None, None]


def test_a_criterion_on_the_test_of_a_set_rate_is_refused_and_the_advice_works():
    with pytest.raises(InputError, match="whose rate is set by the prevalence"):
        undated(None, loans(600), SET, criterion=[on_now("jeffreys_p", min=0.05)])
    by_grade = on_now("jeffreys_p", group="grade=*", min=0.05)
    verdicts = undated(None, loans(600), SET | {"grade": "grade"}, criterion=[by_grade]).results.criteria
    assert [each.verdict for each in verdicts] == ["met"] * 4


def test_the_test_of_a_grade_is_the_one_that_was_simulated():
    cases, controls = simulated.drawn(30, 300, 1, seed=6)
    cases[0, :2] = 0, cases[0, :2].sum()  # a grade without defaults
    grades = np.repeat(np.tile(np.arange(6), 2), np.append(cases, controls))
    rows = pd.DataFrame({"grade": grades, "pd": simulated.PDS[grades], "default": [1] * 30 + [0] * 300})
    report = undated(None, rows, {"grade": "grade", "sampling": {"prevalence": simulated.PREVALENCE}})
    assert [each.p_value for each in report.results.bands] == pytest.approx(simulated.p_values(cases, controls)[0])


@pytest.mark.parametrize("sizes", [(99, 219), (100, 1000), (1000, 1000)])
def test_the_test_of_a_grade_holds_its_size_under_case_control_sampling(sizes):
    rates = simulated.rejected(*sizes)
    assert rates.min() > 0.02
    assert rates.max() < 0.06


def test_methods_give_the_effective_size_only_where_it_is_used():
    assert "To allow for the sampling design, N is not the count" in text_of(with_holdout())
    assert "N is found for each grade" in text_of(with_holdout())
    repeated = text_of(undated(None, loans(600).assign(who=np.arange(600) // 2), {"id": "who"}))
    assert "To allow for repeated obligors, N is not the count" in repeated
    assert "Kish" not in repeated
    assert "N is not the count" not in text_of(banded(1))


def test_weighted_grades_show_their_counted_defaults():
    counted = loans(600).groupby("grade").default.sum()
    shown = {row[0]: int(row[2].value) for row in table(with_holdout(), "grade-tests").rows}
    assert shown == {**counted, "All": counted.sum()}


def test_bands_grade_a_fitted_model():
    text = text_of(without_holdout())
    assert "risk_bands" in build_document(without_holdout().results).labels
    assert "The back-test of each band in cross-validation." in text
    assert "In each risk band" in text
    assert len(table(without_holdout(), "bands").rows) == 3
    assert not re.search("each band|risk band", text_of(with_holdout()))


def test_a_band_whose_pd_is_too_low_is_named_and_has_its_finding():
    [finding] = found(banded(0.25), "band_understated")
    assert finding.text.replace("\xa0", " ") in text_of(banded(0.25))
    assert "the PD was too low in one of three bands (0 to under 0.04)" in page_one(banded(0.25))
    assert "no band's PD was too low" in page_one(banded(1))


@pytest.mark.parametrize("report", [CREDIT | {"leave_out": ["risk_bands"]}, {"leave_out": ["decisions"]}])
def test_bands_that_are_left_out_take_their_finding_and_methods_along(report):
    text = words_of(build_document(under(banded(0.25).results, report=report)))
    assert not re.search("understates the risk in|In each risk band|0 to under", text)


def test_cross_validation_is_shown_where_methods_describe_it():
    assert "Cross-validation used" in text_of(with_holdout())
    for key in ("ranking-measures", "back-test"):
        assert "Development (cross-validation)" in [each.heading for each in table(with_holdout(), key).columns]


def test_every_statement_is_printed_under_a_banks_label():
    about = {key: f"Typed{place}." for place, key in enumerate(About.model_fields)}
    report = undated(None, loans(600), about=about)
    text = text_of(report) + build_document(report.results).byline
    assert [key for key, typed in about.items() if typed not in text] == []
    [appendix] = (each for each in build_document(report.results).appendices if each.key == "statements")
    labels = " ".join(label for label, _ in appendix.blocks[-1].pairs)
    assert "Dates covered" in labels
    assert not re.findall("(?i)patient|participant|treatment|recruit|disease|health|index test|blinding", labels)
    assert "statements" not in build_document(with_holdout().results).labels


@pytest.mark.parametrize(
    ("slope", "said"),
    [(0.3, "was lower than in development"), (1, "not significantly lower than in"), (2.5, "was higher than in")],
)
def test_a_study_without_periods_does_not_speak_of_time(slope, said):
    report = undated(loans(4000, seed=1), loans(8000, late_slope=slope).query("quarter == '2026-Q4'"))
    assert said in page_one(report)
    assert text_of(report).count(said) == 3
    assert not re.findall("since dev|fallen|risen|periods sampled|today|earlier|Then", text_of(report))


def test_a_study_with_periods_does():
    assert "the portfolio and the periods sampled" in text_of(example())


def test_the_summary_counts_the_lights_in_the_order_of_their_table():
    undecided = on_now("oe_ratio", max=1)
    amber = on_now("gini", min=0.9, amber={"min": 0.1})
    report = undated(None, loans(600), criterion=[undecided, amber])
    assert "one was amber and one was undecided" in page_one(report)


def printed(report, folder):
    report.save(folder / "report.pdf")
    return [page.extract_text() for page in PdfReader(folder / "report.pdf").pages[:2]]


def test_the_body_follows_on_where_page_one_overflows(tmp_path):
    long = {"text": {"summary": "The committee has read this report. " * 130}}
    _, second = printed(monitored(loans(600), report=CREDIT | long), tmp_path)
    assert "Figure 1." in second
    assert "were analysed" in second


def test_the_figures_of_page_one_leave_room_for_the_notes_on_weighting():
    criteria = [on_now("oe_ratio", max=1 + place / 10) for place in range(8)]
    concluded = CREDIT | {"text": {"summary": "The committee has read this report. " * 42}}

    def height(data):
        report = undated(None, loans(2000).assign(w=[1, 1.01] * 1000), data, report=concluded, criterion=criteria)
        return build_document(report.results).figures[0].drawn.get_figheight() * 25.4

    assert height({}) - height({"sampling": {"weights": "w"}}) > 4  # a line of a note
