"""Conditions, codes and terms are put in words, and no sentence argues with its own numbers."""

from dataclasses import replace

import numpy as np
import pytest
from report.studies import formula, run, subjects
from report.test_labels import with_labels
from report.test_narrative import UNSAMPLED, fitted, of_model, said

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Code, unstyled
from reportgen.report.narrative import summary
from reportgen.report.narrative.caveats import all_caveats
from reportgen.report.narrative.conditions import condition_in_words
from reportgen.report.narrative.imputation import imputation_results
from reportgen.report.writers.pdf.line_breaks import with_sound_breaks


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("diag < '1998-01-01'", "date of diagnosis was before 1 January 1998"),
        ("diag >= '1998-01-01'", "date of diagnosis was on or after 1 January 1998"),
        ("age ≤ 18 | (age > 90)", "age was at most 18 or age was above 90"),
        ("age >= -1.5 & sex != 'm'", "age was at least −1.5 and sex was not “m”"),
        ("site %in% c(1, 2, 5)", "site was 1, 2 or 5"),
        ("is.na(age)", "age was missing"),
    ],
)
def test_a_simple_condition_is_put_in_words(condition, words):
    assert unstyled(condition_in_words(with_labels(diag="Date of diagnosis"), condition)) == words


@pytest.mark.parametrize("condition", ["a > 1 & (b > 1 | c > 1)", "!(a > 1)", "a / b > 2", "a > b", "18 > a", "a"])
def test_any_other_condition_stays_as_typed(condition):
    assert condition_in_words(with_labels(), condition) == Code(condition)


def test_a_bent_term_takes_its_label():
    prose = with_labels(age="Age (years)")
    assert prose.term("log(age)") == "Age (years), log"
    assert prose.term_noun("log(age)") == "age on the log scale"
    assert prose.term("rcs(age, 4)''") == "Age (years), spline term 3"
    assert prose.term("rcs(age, c(40, 50, 60))", is_whole=True) == "Age (years), spline"
    for term in ("log(marker)", "log(age + 1)", "log(age, 2)", "rcs(age, 3):log(age)"):
        assert prose.term(term) == term


@pytest.mark.parametrize(
    ("label", "event", "words", "outcome", "target"),
    [
        ("Death", "2", {"event": "death"}, "death (coded 2)", "death"),
        ("Vital status", "2", {"event": "death"}, "death (vital status coded 2)", "death"),
        ("Vital status", "Death", {"event": "death"}, "death", "death"),
        ("Vital status", "Dead", {}, "vital status recorded as “Dead”", "vital status"),
        ("Relapse", "1", {"event": "case"}, "relapse", "relapse"),
    ],
)
def test_the_outcome_is_named_by_its_event(label, event, words, outcome, target):
    results = with_labels(died=label).results
    provenance = replace(results.provenance, study=results.provenance.study | {"report": {"words": words}})
    prose = Prose(replace(results, provenance=provenance, outcome=replace(results.outcome, event=event)))
    assert (prose.plain("describing.outcome"), prose.plain("describing.target")) == (outcome, target)


def test_a_curve_whose_quartiles_have_one_risk_is_not_quoted_by_their_ratio():
    frame = subjects(1500)
    risk = 1 / (1 + np.exp(1 - ((frame.age - 60) / 10) ** 2))
    frame["died"] = (np.random.default_rng(1).random(len(frame)) < risk).astype(int)
    text = said(of_model, fitted("rcs(age, 3) + sex", frame))
    assert "age (a nonlinear relation; p < 0.001 for its terms together)" in text
    assert "odds ratio" in said(of_model, fitted("rcs(age, 3) + sex"))


def validated_in(frame, **data):
    study = {"model": [formula("age + marker + sex + stage")], "validation": UNSAMPLED}
    return run(subjects(2000), {"Basel": frame}, data, **study).results


def with_logit_moved(change):
    frame = subjects(4000, seed=5)
    odds = frame.risk / (1 - frame.risk) * np.exp(change(frame))
    return frame.assign(died=(np.random.default_rng(2).random(len(frame)) < odds / (1 + odds)).astype(int))


def test_the_conclusion_advises_the_update_that_the_closed_test_chose():
    results = validated_in(with_logit_moved(lambda frame: -1 - 0.9 * frame.marker))
    assert "should be refitted, and then" in said(summary.conclusion, results)
    milder = replace(results, updates=tuple(replace(each, step="recalibrated") for each in results.updates))
    assert "should be recalibrated, and then" in said(summary.conclusion, milder)


def test_several_subgroups_make_one_sentence_of_the_caveat():
    frame = with_logit_moved(lambda frame: 1.5 * (frame.centre == "A") - 1.5 * (frame.centre == "B"))
    results = validated_in(frame, subgroups=["centre"])
    caveat = "However, the O/E ratio was worse among subjects from centre "
    assert said(summary.caveat, results) in (caveat + "A or B.", caveat + "B or A.")
    assert unstyled(all_caveats(Prose(results))[0]).startswith("The O/E ratio was worse among")


def test_imputed_values_are_said_to_differ_only_with_numbers_that_do():
    frame = subjects()
    frame.loc[::4, "age"] = np.nan
    data = {"missing": "multiple", "imputations": 3}
    results = run(frame, data=data, model=[formula()], validation=UNSAMPLED).results

    def with_imputed(gap, median):
        rows = tuple(
            replace(each, standardised_difference=gap, median=median) if each.imputed else replace(each, median=60)
            for each in results.imputed_values
        )
        return said(imputation_results, replace(results, imputed_values=rows))

    assert "resembled the observed ones (standardised difference 0.05, for age)" in with_imputed(0.05, 61)
    assert "differed from the observed ones for age (standardised difference 0.30)" in with_imputed(0.3, 60)
    assert "differed from the observed ones for age (median 64" in with_imputed(0.3, 64)


def test_no_line_of_a_printed_paragraph_ends_after_its_first_word():
    weasyprint = pytest.importorskip("weasyprint")
    paragraph = (
        "The standard error was the standard deviation of the optimism over the resamples, in <b>each</b> sample."
    )
    page = "".join(f'<p style="width: {width}px">{paragraph}</p>' for width in range(400, 800, 2))
    printed = weasyprint.HTML(string="<style>@page { size: 900px 20000px }</style>" + with_sound_breaks(page)).render()
    blocks = [box for box in printed.pages[0]._page_box.descendants() if type(box).__name__ == "BlockBox"]
    lines = [(line, box) for box in blocks if box.element_tag == "p" for line in box.children[:-1]]
    assert lines and all(line.width > box.width / 2 for line, box in lines)


def test_a_quotient_stays_on_one_line():
    assert with_sound_breaks("<p>An O/E of 1</p>") == '<p>An <span class="cited">O/E</span> of 1</p>'
