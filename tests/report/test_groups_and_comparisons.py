"""What is shown and said of subgroups, clusters and comparisons follows the chosen measures and the numbers."""

import re

import numpy as np
import pytest
from clinic import clinic
from findings.situations import BY_RISK, LARGE, WEST, device, moved, report, score, shuffled, study_file

from reportgen.prose.speaker import Prose
from reportgen.prose.text import unstyled
from reportgen.report.building import build_document
from reportgen.report.document import RowGroup
from reportgen.report.narrative.clusters import cluster_results
from reportgen.report.narrative.comparison import comparison_results
from reportgen.report.narrative.subgroups import subgroup_results
from reportgen.results.compared import comparisons
from reportgen.results.performance import Difference

POOR = LARGE.assign(poor=shuffled()["risk"])


def said(narrate, made):
    return " ".join(unstyled(each) for each in narrate(Prose(made.results))).replace("\xa0", " ")


def tables(made):
    return {each.key: each for each in build_document(made.results).tables}


def headings(table):
    return [column.heading for column in table.columns]


def row(table, label):
    return next(each for each in table.rows if not isinstance(each, RowGroup) and each[0] == label)


@pytest.mark.parametrize(
    ("given", "measures"),
    [
        ({}, ["c statistic", "Calibration slope", "O/E ratio"]),
        (
            {"cutoffs": [0.3]},
            ["c statistic", "Calibration slope", "O/E ratio", "Sensitivity at 0.3", "Specificity at 0.3"],
        ),
        ({"measures": ["brier", "c"]}, ["Brier score", "c statistic"]),
        ({"measures": ["ici"]}, ["c statistic", "Calibration slope", "O/E ratio"]),  # which no group has
    ],
)
def test_the_chosen_measures_head_the_tables_of_groups(given, measures):
    found = tables(score(clinic(600).assign(site=np.arange(600) % 4), subgroups="sex", cluster="site", **given))
    for name in ("subgroup-performance", "cluster-performance"):
        assert [each for key in found if key.startswith(name) for each in headings(found[key])[3:]] == measures


def test_a_devices_low_sensitivity_is_shown_and_said_with_its_subjects_and_rows():
    made = device(id="patient", words={"subject": "patient", "row": "image"})
    young, old = (
        made.results.measure("model", "validation", "sensitivity", 50, f"band={each}") for each in ("young", "old")
    )
    table = tables(made)["subgroup-performance"]
    assert headings(table) == [
        "Subgroup",
        "Patients",
        "Images",
        "Events",
        "c statistic",
        "Sensitivity at 50",
        "Specificity at 50",
    ]
    assert [each.value for each in row(table, "young")[1:3]] == ["100", "400"]
    assert row(table, "young")[5].value == f"{young.estimate:.3f}"
    text = said(subgroup_results, made)
    assert "“young” (400 images from 100 patients)" in text
    assert (
        f"band recorded as “young”: sensitivity at a cut-off of 50 was {young.estimate:.0%}, against {old.estimate:.0%}"
        in text
    )
    assert f"(difference −{100 * (old.estimate - young.estimate):.1f} percentage points" in text
    assert "included zero" not in text and "case mix" not in text


def test_subgroups_that_are_alike_are_said_to_be_so_only_as_far_as_the_intervals_reach():
    text = said(subgroup_results, score(clinic(600), subgroups="sex"))
    assert re.search(r"all included zero; for the c statistic they allowed differences of up to 0\.\d+\.$", text)
    assert "worse" not in text


def test_a_difference_that_is_no_finding_is_still_said():
    text = said(subgroup_results, report("right, age bands"))
    assert "not adjusted for the number of comparisons suggested differences by band (in the c statistic" in text
    assert "ranged from" in text and "worse" not in text


def test_a_shortfall_of_right_risks_is_put_down_to_case_mix_and_wrong_ones_are_not():
    assert "case mix" in said(subgroup_results, score(BY_RISK, subgroups="band", cutoffs=[0.3]))
    text = said(subgroup_results, score(moved(shift=-0.8 * WEST), subgroups="ward"))
    assert re.search(
        r"less well calibrated among subjects from the west ward: the O/E ratio was 1\.[4-9]\d, against [01]\.[09]",
        text,
    )
    assert "case mix" not in text


def test_case_mix_is_not_blamed_beside_intervals_that_suggest_worse_calibration():
    frame = moved(clinic(2500, 1))
    frame = moved(frame, shift=-0.8 * (frame["ward"] == "west")).assign(site=frame.index % 6)
    text = said(subgroup_results, score(frame, subgroups="ward", cluster="site", cutoffs=[0.3]))
    assert "also suggested differences by ward (in the O/E ratio)" in text and "case mix" not in text


def test_values_in_the_outcomes_units_share_their_decimals():
    assert re.search(
        r"was 5\.\d\d, against −?0\.\d\d in all", said(subgroup_results, report("values too low in the west"))
    )


def test_one_level_that_is_large_enough_is_not_passed_off_as_all():
    assert not said(subgroup_results, score(clinic(24), subgroups="ward"))


def test_every_model_is_shown_by_subgroup_and_many_in_brief():
    frame = clinic(600)
    rivals = {f"m{place}": frame["risk"] ** (1 + place / 100) for place in range(1, 5)}
    few = tables(score(frame.assign(**rivals), ["risk", "m1"], subgroups="sex"))
    assert "m1 model by subgroup" in unstyled(few["subgroup-performance-model2"].caption)
    many = tables(score(frame.assign(**rivals), ["risk", *rivals], subgroups="sex"))
    assert len(many["subgroup-performance-others"].rows) == 4 and "subgroup-performance-model2" not in many


def test_a_dash_gets_its_cause_under_the_table():
    frame = clinic(600)
    frame["part"] = np.where((frame["died"] == 0) & (frame.index < 60), "well", "others")
    [note] = tables(score(frame, subgroups="part"))["subgroup-performance"].notes
    assert "cannot be computed: all subjects have the same outcome" in unstyled(note)


def test_each_level_gets_a_calibration_curve_unless_calibration_is_not_chosen():
    made = score(LARGE, subgroups="ward")
    [axes] = made.figure("subgroup_calibration").axes
    assert [each.get_text() for each in axes.get_legend().get_texts()] == sorted(LARGE["ward"].unique())
    assert "subgroup-calibration-1" in [each.key for each in build_document(made.results).figures]
    ranked = build_document(score(LARGE, subgroups="ward", measures=["c"]).results)
    assert "subgroup-calibration-1" not in [each.key for each in ranked.figures]


def test_clusters_are_said_to_vary_only_where_they_do():
    unlike = report("unlike centres")
    pooled = unlike.results.measure("model", "validation", "c", group="pooled")
    text = said(cluster_results, unlike)
    assert (
        f"Pooled over eight clusters (centre) in the validation data, the c statistic was {pooled.estimate:.2f}" in text
    )
    assert "varied substantially" in text
    alike = said(cluster_results, score(LARGE.assign(centre=LARGE.index % 8), cluster="centre"))
    assert "prediction interval for a new cluster" in alike and "varied" not in alike
    assert "too few or too small" in said(
        cluster_results, score(LARGE.assign(centre=LARGE.index % 2), cluster="centre")
    )


@pytest.mark.parametrize(("situation", "sign"), [("worse rival", ""), ("better rival", "−")])
def test_a_comparison_is_the_first_model_less_its_comparator_in_table_and_text(situation, sign):
    made = report(situation)
    first, other = (each.name for each in made.results.own_models)
    [stored] = made.results.rows(Difference, name="c", group=None)
    assert (stored.model, stored.against) == (other, first)
    gap = f"{sign}{abs(stored.estimate):.3f}"
    table = tables(made)["differences"]
    assert row(table, "c statistic")[1].value == gap
    assert f"the {first} model less that of the {other} model" in unstyled(table.caption)
    assert re.search(
        rf"for the {first} model and 0\.\d+ for the {other} model \(difference {gap}, ", said(comparison_results, made)
    )


def test_a_criterion_that_judges_a_challenger_turns_the_comparison_round():
    models = '[[model]]\nname = "old"\nprediction = "poor"\n[[model]]\nname = "new"\nprediction = "risk"\n'
    criterion = '[[criterion]]\nmodel = "new"\nagainst = "old"\nsample = "a"\nmeasure = "c"\nmin = 0\n'
    made = study_file('[data.external]\na = "a.csv"\n[outcome]\ncolumn = "died"\n' + models + criterion, a=POOR)
    assert [(each.new, each.comparator) for each in comparisons(made.results)] == [("new", "old")]
    assert row(tables(made)["differences"], "c statistic")[1].value == f"{made.results.criteria[0].estimate:.3f}"


def test_the_chosen_measures_drive_the_comparison_and_a_default_cutoff_stays_out():
    labels = [each[0] for each in tables(report("worse rival"))["differences"].rows]
    assert labels == ["c statistic", "p for c", "Brier score"]
    made = score(POOR, ["risk", "poor"], cutoffs=[0.3], measures=["sensitivity"])
    assert [each[0] for each in tables(made)["differences"].rows] == ["Sensitivity at 0.3", "p for sensitivity"]
    assert re.search(
        r"sensitivity at a cut-off of 30% was \d+% for the risk model .* percentage points",
        said(comparison_results, made),
    )


def test_over_several_samples_the_text_says_where_the_new_model_did_better_and_where_worse():
    swapped = POOR.rename(columns={"risk": "poor", "poor": "risk"})
    made = score(POOR, ["risk", "poor"], external={"Basel": swapped})
    assert "the risk model did better in the validation data and worse in Basel." in said(comparison_results, made)
    many = score(
        POOR[:900], ["risk", "poor"], external={f"s{place}": POOR[900 * place :][:900] for place in range(1, 6)}
    )
    assert "did better in six of the six samples and worse in none" in said(comparison_results, many)


def test_many_comparators_are_summed_up():
    rivals = {f"m{place}": np.roll(POOR["poor"], place) for place in range(5)}
    text = said(comparison_results, score(POOR.assign(**rivals), ["risk", *rivals]))
    assert re.search(r"the risk model less each of the five other models, ranged from 0\.2\d+ to 0\.\d+", text)


def test_further_terms_are_said_to_improve_the_fit_only_if_they_do():
    def nested(small):
        large = '[[model]]\nname = "large"\npredictors = "age + sex + log(marker) + noise"\n'
        models = f'{large}[[model]]\nname = "small"\npredictors = "{small}"\n'
        frame = LARGE.assign(noise=shuffled()["risk"])
        head = '[data]\ndevelopment = "a.csv"\n[outcome]\ncolumn = "died"\n[validation]\nbootstrap = 20\nfolds = 0\n'
        return study_file(head + models, a=frame)

    better = nested("age")
    assert "adds to the small model improved the fit" in said(comparison_results, better)
    assert row(tables(better)["likelihood"], "small")[4].value.startswith("−")  # the first model's AIC less its own
    assert "were not shown to improve" in said(comparison_results, nested("age + sex + log(marker)"))
