"""Tables, Methods and Limitations stay true where groups are small, samples many or censoring uneven."""

from dataclasses import replace

import pypdf
from report.studies import document, prose, report, run, subjects, table

from reportgen.report.building import build_document
from reportgen.report.document import Equation, Number
from reportgen.results.analyses import PooledEstimate, SampleSize
from reportgen.results.judgements import Finding


def test_many_samples_are_pooled_on_page_one_and_in_their_section():
    [row] = report("many_samples").results.rows(PooledEstimate, name="c")
    pooled = Number(f"{row.estimate:.3f}", f"{row.lower:.3f} to {row.upper:.3f}")
    predicted = f"{row.prediction_lower:.3f} to {row.prediction_upper:.3f}"
    assert table("many_samples", "headline")["c statistic"][:2] == (pooled, predicted)
    assert table("many_samples", "pooled-performance")["c statistic"][:3] == (Number("7"), pooled, predicted)
    assert "pooled over 7 external samples" in prose("many_samples")
    assert "external samples was pooled by random-effects" in prose("many_samples", "methods")
    assert "pooled-performance" not in document("survival").labels
    assert "too little about a new one" in prose("crowded", "external")


def test_a_small_subgroup_has_its_rows_but_no_measures_and_no_line():
    assert table("small_groups", "subgroup-performance")["rare"] == (Number("4"), "", "", "", "")
    assert "A subgroup of under 10 subjects has no measures" in prose("small_groups", "groups")
    drawn = [text.get_text() for text in report("small_groups").figure("groups").axes[0].texts]
    assert any(text.startswith("male") for text in drawn)
    assert not any("rare" in text for text in drawn)


def test_small_clusters_are_counted_but_not_named():
    said = prose("small_groups", "groups")
    assert "six clusters (centre), each left out in turn" in said
    assert "neither named nor shown" in said
    assert "Tiny" not in said
    methods = prose("small_groups", "methods")
    assert "taken over all subjects together" in methods
    assert "Hartung" not in methods


def test_rows_without_a_subgroup_are_not_said_to_be_left_out():
    methods = prose("small_groups", "methods")
    assert "belong to no group" in methods
    assert "complete-case" not in methods


def test_weights_for_censoring_are_stated_wherever_they_matter():
    assert [each.weighted for each in report("uneven_censoring").results.censoring] == [True]
    assert "Both conditions held in A," in prose("uneven_censoring", "methods")
    assert "the weights allow for that" in prose("uneven_censoring", "conclusions")
    assert "weighted for censoring" in prose("uneven_censoring")
    assert "No sample met both conditions" in prose("survival", "methods")


def test_risks_without_a_cox_model_are_said_to_be_judged_at_the_horizon():
    assert "pseudo-observations at the horizon" in prose("uneven_censoring", "methods")
    assert "pseudo-observations" not in prose("survival", "methods")


def test_an_imputed_model_says_why_it_has_no_intervals():
    assert "for the imputed model: missing values were imputed once" in prose("gappy", "model")


def test_a_withheld_interval_is_marked_and_explained():
    assert report("tree").results.measure("model", "cross_validation", "ici").interval_withheld
    assert "–" in [cell.interval for cell in table("tree", "internal-performance")["ICI"] if cell]
    assert "A dash in brackets" in prose("tree", "internal")
    assert "A dash in brackets" not in prose("plain", "internal")


def test_methods_say_whose_intervals_were_widened_and_how():
    methods = prose("tree", "methods")
    assert "except for the slope under a penalty" in methods
    assert "the intervals of the main model and the ridge model were widened" in methods
    assert "the slope of the main model was also doubled" in methods
    assert "In folds, the" not in prose("plain", "methods")


def test_an_equation_that_is_a_risk_is_printed_as_one():
    results = run(None, {"A": subjects()}, model=[{"equation": "100/(1 + exp(4 - 0.06*age))"}]).results
    first = next(each for each in build_document(results).blocks if isinstance(each, Equation))
    assert first.lines == ("risk (%) = 100/(1 + exp(4 - 0.06*age))",)


def test_the_estimator_that_ran_is_stated():
    for section in ("methods", "provenance"):
        assert "HistGradientBoostingClassifier(max_iter=5)" in prose("estimator", section)


def test_gaps_that_an_estimator_deals_with_are_not_called_imputed():
    assert "(40 subjects, kept in the analysis" in prose("estimator", "data")
    methods = prose("estimator", "methods")
    assert "Missing values of marker were passed as they were to the model" in methods
    assert "impute" not in methods + prose("estimator", "data")


def test_a_criterion_of_size_stands_only_under_its_own_purpose():
    results = report("survival").results
    sizes = tuple(
        SampleSize(model="model", sample=sample, criterion="Shared", needed=needed, available=400)
        for sample, needed in (("development", 237), ("A", 235))
    )
    [found] = [
        each for each in build_document(replace(results, sample_sizes=sizes)).tables if each.key == "sample-size"
    ]
    assert [found.rows[2], found.rows[4]] == [("Shared", Number("237"), ""), ("Shared", "", Number("235"))]


def test_page_one_holds_every_serious_finding(tmp_path):
    crowded = report("crowded")
    findings = [
        Finding(code=f"fault_{place}", severity="serious", text=f"{'A long account of a fault. ' * 11}End {place}.")
        for place in range(8)
    ]
    replace(crowded, results=replace(crowded.results, findings=tuple(findings))).save(tmp_path / "report.pdf")
    first = " ".join(pypdf.PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())
    assert all(f"End {place}." in first for place in range(8))
    assert "Acceptance criteria" in first
