"""What a careful reader would query: open ranges, unlabelled counts, unlike coefficients and parted tables."""

from dataclasses import replace
from functools import cache

import docx
import numpy as np
import pytest
from report.studies import document, formula, report, run, subjects, under, words_of
from report.test_narrative import UNSAMPLED, fitted, judged, of_model, said

from reportgen.prose.speaker import Prose
from reportgen.prose.text import unstyled
from reportgen.report.building import build_document
from reportgen.report.document import Column, Equation, RowGroup, Table
from reportgen.report.figures.distribution import distribution
from reportgen.report.figures.view import View
from reportgen.report.narrative.decisions import benefit_results
from reportgen.report.narrative.model import assumption_results
from reportgen.report.narrative.participants import participants
from reportgen.report.narrative.subgroups import subgroup_results
from reportgen.report.sections.plates import distribution_plate
from reportgen.report.writers.table_layout import set_table
from reportgen.results.models import Influence


@cache
def cohort():
    """The old lack a marker, so the complete cases have other knots for age."""
    frame = subjects(600)
    frame = frame.assign(status=frame.status % 2, marker=frame.marker.mask((frame.age > 62) & (frame.index % 2 == 0)))
    labels = {"age": "Age (years)", "sex": "Gender"}
    return run(
        frame,
        data={"missing": "multiple", "imputations": 3, "subgroups": ["sex"], "labels": labels},
        outcome={"column": "status", "time": "years", "horizon": 3},
        model=[formula("rcs(age, 4) + rcs(marker, 3) + sex")],
        report={"outline": "manuscript", "words": {"subject": "participant", "event": "death"}},
    )


@cache
def paper():
    return build_document(cohort().results)


def table_of(built, start):
    return next(each for each in built.tables if each.key.startswith(start))


def notes_of(table):
    return " ".join(map(unstyled, table.notes)).replace("\xa0", " ")


@pytest.mark.parametrize(
    ("highest", "words"),
    [(0.62, "from a threshold of about 10% up to 62% (the highest examined)."), (0.8, "of about 10% and 60%.")],
)
def test_the_end_of_the_grid_is_no_end_of_the_gain(highest, words):
    [gain] = [each for each in judged().findings if each.code == "net_benefit"]
    values = {"ranges": [{"lower": 0.1, "upper": 0.62}], "further": 0, "highest": highest}
    assert said(benefit_results, replace(judged(), findings=(replace(gain, values=values),))).endswith(words)


def test_subgroups_say_over_what_time_their_events_are_counted():
    assert "Deaths are counted over all follow-up" in notes_of(table_of(paper(), "subgroup-performance"))
    assert "follow-up" not in notes_of(table_of(document("grouped"), "subgroup-performance"))


def test_numbers_at_risk_are_called_means_only_under_multiple_imputation():
    assert "Numbers at risk are rounded means over the imputed sets" in words_of(paper())
    assert "Numbers at risk" not in words_of(document("survival"))


def test_complete_case_coefficients_on_other_knots_are_left_out():
    table = table_of(paper(), "coefficients")
    assert [row[0] for row in table.rows if not row[-1]] == [f"Age (years), spline term {each}" for each in (1, 2, 3)]
    assert "The complete cases gave age other knots, so those coefficients are not comparable" in notes_of(table)


def test_complete_case_coefficients_that_mean_the_same_stay():
    table = table_of(document("gappy"), "coefficients")
    assert table.columns[-1].spanner == "Complete cases only"
    assert all(row[-1] for row in table.rows[1:])  # the intercept has no ratio
    assert "comparable" not in notes_of(table)


@pytest.mark.parametrize(("predictors", "named"), [(4, 4), (5, 3)])
def test_a_single_further_clear_predictor_is_named_too(predictors, named):
    random = np.random.default_rng(1)
    columns = {f"x{place}": random.normal(size=400) for place in range(predictors)}
    frame = subjects().assign(**columns, pressure=sum(columns.values()) + random.normal(size=400))
    assert said(of_model, fitted(" + ".join(columns), frame, outcome={"column": "pressure"})).count("versus") == named


@pytest.mark.parametrize("bend", [0, 8])
def test_a_contrast_on_a_curve_says_so(bend):
    frame = subjects()
    frame = frame.assign(pressure=frame.pressure + bend * frame.marker**2)
    text = said(of_model, fitted("rcs(marker, 4)", frame, outcome={"column": "pressure"}))
    assert "versus" in text
    assert ("on a nonlinear curve" in text) == bool(bend)


@pytest.mark.parametrize(("flatter", "other"), [("male", "female"), ("female", "male")])
def test_a_difference_that_is_only_named_gets_its_values(flatter, other):
    frame = subjects(6000, seed=4)
    frame = frame.assign(risk=frame.risk.mask(frame.sex == flatter, 0.15 + 0.7 * frame.risk))
    study = {"model": [{"prediction": "risk"}], "decision": {"cutoffs": [0.5]}}
    results = replace(run(None, {"A": frame}, {"subgroups": ["sex"]}, **study).results, findings=())
    own, rest = (results.measure("model", "A", "calibration_slope", group=f"sex={each}") for each in (flatter, other))
    assert (
        f"The calibration slope was {own.estimate:.2f} ({own.lower:.2f} to {own.upper:.2f}) among {flatter} subjects, "
        f"against {rest.estimate:.2f} in the others."
    ) in said(subgroup_results, results)


def test_subgroups_that_do_not_differ_get_no_further_values():
    results = run(None, {"A": subjects(3000, seed=4)}, {"subgroups": ["sex"]}, model=[{"prediction": "risk"}]).results
    assert "all included zero" in said(subgroup_results, results)
    assert "in the others" not in said(subgroup_results, results)


@pytest.mark.parametrize(
    ("label", "expression", "members"),
    [
        ("Aged under 26", "age < 26", ["patients not aged under 26", "patients aged under 26"]),
        ("Hypertension", "pressure >= 140", ["patients without hypertension", "patients with hypertension"]),
        ("Young", "age < 26", ["patients coded 0 for “Young”", "patients coded 1 for “Young”"]),
        ("Grade", "marker - 1", ["patients with grade 0", "patients with grade 1"]),
    ],
)
def test_the_members_of_a_subgroup_made_by_a_condition(label, expression, members):
    data = judged().provenance.study["data"] | {"derive": {"group": expression}, "labels": {"group": label}}
    prose = Prose(under(judged(), data=data))
    assert [prose.members(level, "group") for level in "01"] == members


def test_those_with_the_only_gap_are_counted_once():
    assert "Only marker had missing values (60 subjects, kept in the analysis)." in said(
        participants, report("gappy").results
    )


@pytest.mark.parametrize(
    ("gaps", "words"),
    [(0, "No values of the variables analysed were missing."), (5, "Of the variables analysed, only marker had")],
)
def test_nothing_is_claimed_of_the_gaps_in_a_described_column(gaps, words):
    frame = subjects()
    frame = frame.assign(marker=frame.marker.mask(frame.index < gaps), pressure=frame.pressure.mask(frame.index < 9))
    results = run(frame, data={"describe": ["pressure"]}, model=[formula()], validation=UNSAMPLED).results
    assert words in said(participants, results)


def test_participants_die_and_are_not_with_death():
    assert "those who died by the horizon" in words_of(paper())
    assert "with death" not in words_of(paper())


def test_the_example_names_a_column_apart_from_its_value():
    assert "Gender = " in words_of(paper())
    assert "In the equation, sex stands for gender." in words_of(paper())
    assert "In the equation," not in words_of(document("plain"))


@pytest.mark.parametrize(
    ("largest", "influential", "words"),
    [
        (0.503, 1, "by just over 0.5 standard errors (age); no other subject moved one by more than 0.5."),
        (0.8, 1, "by 0.80 standard errors (age); no other subject moved one by more than 0.5."),
        (0.8, 3, "by up to 0.80 standard errors (age); 3 subjects moved one by more than 0.5."),
    ],
)
def test_the_largest_influence_agrees_with_its_limit(largest, influential, words):
    row = Influence(model="model", term="age", largest=largest, influential=influential)
    assert said(assumption_results, replace(report("plain").results, influence=(row,))).endswith(words)


def test_both_sides_of_a_distribution_have_a_scale_and_the_cutoff_is_marked():
    frame = subjects()
    frame = frame.assign(score=np.where(frame.died, frame.index % 80, 0))
    model = {"prediction": "score", "scale": "score", "cutoffs": [20]}
    view = View(Prose(run(None, {"A": frame}, model=[model]).results), ["model"], ["A"])
    [axes] = distribution(view).axes
    bottom, top = axes.get_ylim()
    assert {np.sign(each) for each in axes.get_yticks() if bottom <= each <= top} == {-1, 0, 1}
    assert [line.get_xdata()[0] for line in axes.lines] == [20]
    caption = unstyled(distribution_plate(view, "distribution").caption)
    assert caption.endswith("add up to 100 on each side. A dashed line marks the cut-off.")


def test_default_cutoffs_are_not_marked():
    view = View(Prose(report("plain").results), ["model"], ["apparent"])
    assert not distribution(view).axes[0].lines
    assert "cut-off" not in unstyled(distribution_plate(view, "distribution").caption)


def test_few_samples_with_many_measures_are_set_as_columns():
    table = table_of(paper(), "main-performance")
    assert [each.heading for each in table.columns] == ["Measure", "Apparent", "Internal validation"]
    assert table.rows[0][0] == "Participants"
    assert len(set_table(table, unstyled)) == 1


def test_a_short_group_of_rows_is_tied_to_its_heading():
    rows = (RowGroup("Long"), *[("a", "1")] * 20, RowGroup("Short"), *[("b", "2")] * 3, RowGroup(""), ("c", "3"))
    [part] = set_table(Table("key", "Caption", (Column("Name"), Column("Value")), rows), unstyled)
    assert part.tied_rows == {22, 23, 24}


def test_an_equation_breaks_only_between_terms():
    equation = next(each for each in paper().blocks if isinstance(each, Equation))
    assert "rcs(age,\xa04)" in unstyled(equation.lines[0])


def test_only_a_long_statement_may_run_over_a_page_in_word(tmp_path):
    about = {"funding": "None at all.", "conflicts": "There are many. " * 60}
    run(subjects(), model=[formula()], validation=UNSAMPLED, about=about).save(tmp_path / "report.docx")
    word = docx.Document(tmp_path / "report.docx")
    whole = {row.cells[-1].text[:9]: row._tr.xpath("w:trPr/w:cantSplit") for each in word.tables for row in each.rows}
    assert whole["None at a"]
    assert not whole["There are"]
