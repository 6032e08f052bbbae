"""What a device's report says under imputation, other analyses, criteria and small ratios."""

from dataclasses import replace

import numpy as np
import pytest
from reference.device import DEVICE, EVERY_TENTH, READER, READINGS, study
from report.studies import formula, run, subjects, words_of

from reportgen.prose.shares import briefly
from reportgen.prose.speaker import Prose
from reportgen.prose.text import unstyled
from reportgen.report.building import build_document
from reportgen.report.document import Table
from reportgen.report.narrative.differences import side_by_side
from reportgen.report.narrative.passage import Passage
from reportgen.report.narrative.sensitivity import sensitivity_results
from reportgen.report.sections.cells import measure_cell
from reportgen.results.diagnostic import PredictiveValue
from reportgen.results.performance import Estimate

DIAGNOSTIC = {"outline": "diagnostic"}
SUM = {"name": "sum", "equation": "age / 10 + marker", "scale": "score", "cutoffs": [6]}
AT_A_FIFTH = {"prevalences": [0.2]}
FROM_RATIOS = "gave those of the predictive values"
RECOVERED = "were recovered from those of sensitivity and specificity"
YOUNG = [{"name": "Young", "exclude": {"Old": "age > 75"}}]


def said(report):
    return words_of(build_document(report.results))


def labels_in(report, key):
    [table] = (each for each in build_document(report.results).blocks if isinstance(each, Table) and each.key == key)
    return [row[0] for row in table.rows]


def estimate(name, value, lower=None, upper=None):
    return Estimate(model="", sample="", name=name, estimate=value, lower=lower, upper=upper)


@pytest.fixture(scope="module")
def imputed():
    frame = subjects()
    rows = frame.assign(marker=frame.marker.mask(frame.index < 60))
    data = {"missing": "multiple", "labels": {"marker": "Troponin", "age": "Age"}}
    return run(None, {"A": rows}, data, model=[SUM], decision=AT_A_FIFTH, report=DIAGNOSTIC)


@pytest.fixture(scope="module")
def repeated():
    return run(None, {"A": subjects()}, model=[SUM], decision=AT_A_FIFTH, report=DIAGNOSTIC, sensitivity_analysis=YOUNG)


def test_imputed_predictive_values_follow_from_the_likelihood_ratios(imputed):
    """At a prevalence of a fifth the odds are 1 to 4."""
    ppv, npv = imputed.results.rows(PredictiveValue)
    plus, minus = (imputed.results.measure("sum", "A", name, 6) for name in ("lr_positive", "lr_negative"))
    expected = [each / (each + 4) for each in (plus.estimate, plus.lower, plus.upper)]
    assert [ppv.estimate, ppv.lower, ppv.upper] == pytest.approx(expected, rel=1e-12)
    expected = [4 / (each + 4) for each in (minus.estimate, minus.upper, minus.lower)]
    assert [npv.estimate, npv.lower, npv.upper] == pytest.approx(expected, rel=1e-12)
    assert FROM_RATIOS in said(imputed)
    assert RECOVERED not in said(imputed)


def test_the_methods_say_how_corrected_predictive_values_got_their_intervals():
    text = said(run(subjects(), model=[formula()], decision=AT_A_FIFTH | {"cutoffs": [0.4]}))
    assert f"for optimism, the intervals of predictive values at a stated prevalence {RECOVERED}" in text
    assert FROM_RATIOS not in text


def test_the_methods_say_how_predictive_values_got_an_interval_beside_an_empty_cell(tmp_path):
    rows = READINGS.assign(reader=READINGS.reader.where(READINGS.disease == 1, "negative"))
    text = said(study(tmp_path, READER, rows=rows, decision=AT_A_FIFTH, report=DIAGNOSTIC))
    assert "Where a likelihood ratio had no interval, the intervals" in text
    assert FROM_RATIOS in text


@pytest.mark.parametrize(
    ("values", "printed"),
    [
        ((0.00464, 0.00066, 0.0328), "0.0046 (0.0007 to 0.0328)"),
        ((0.12, 0.004, 3.5), "0.120 (0.004 to 3.500)"),
        ((0.35, 0.21, 0.58), "0.35 (0.21 to 0.58)"),
        ((0,), "0.00"),
    ],
)
def test_only_a_ratio_of_0_prints_as_0(repeated, values, printed):
    prose = Prose(repeated.results)
    row = estimate("lr_negative", *values)
    cell = measure_cell(prose, row)
    assert prose.bracketed(cell.value, cell.interval) == prose.with_interval(row) == printed
    assert Passage(prose, has_named_interval=True).value(row) == printed


def test_a_finding_keeps_a_small_ratio():
    assert [briefly(0.004, name) for name in ("oe_ratio", "intercept")] == ["0.0040", "0.00"]


def test_other_analyses_show_the_measures_at_the_cutoff(imputed, repeated):
    for labels in (labels_in(imputed, "complete-rows"), labels_in(repeated, "sensitivity-analyses")[2:]):
        assert [each.split()[0] for each in labels] == ["Sensitivity", "Specificity", "c"]
    assert "with complete cases only, sensitivity was" in said(imputed)


def sentence_with(results, name, main, again):
    """Of the sensitivity analysis, if this measure had these values."""

    def changed(rows, value):
        values = {"estimate": value, "lower": value - 0.03, "upper": value + 0.03}
        return tuple(replace(row, **values) if row.name == name else row for row in rows)

    tables = {"measures": changed(results.measures, main)}
    tables["sensitivity_analyses"] = changed(results.sensitivity_analyses, again)
    return unstyled(sensitivity_results(Prose(replace(results, **tables)))[0])


def test_a_specificity_that_moves_is_named(repeated):
    moved = sentence_with(repeated.results, "specificity", 0.9, 0.8)
    assert "specificity was 80.0% (95% CI 77.0% to 83.0%) instead of 90.0%; this estimate alone lay outside" in moved
    assert "every estimate lay within" in sentence_with(repeated.results, "specificity", 0.9, 0.89)


def test_unchanged_means_unchanged_in_the_table():
    results = run(None, {"A": subjects()}, model=[{"prediction": "risk"}], sensitivity_analysis=YOUNG).results
    assert "was 0.837 (95% CI 0.807 to 0.867) instead of 0.835" in sentence_with(results, "c", 0.8352, 0.837)
    assert "unchanged at 0.84 " in sentence_with(results, "c", 0.8371, 0.8372)
    assert "unchanged at 0.835 " in sentence_with(results, "c", 0.8349, 0.8351)


def test_a_cutoff_for_a_target_is_compared_with_the_one_chosen_anew():
    decision = {"target": {"sensitivity": 0.9}}
    report = run(subjects(), model=[formula()], decision=decision, report=DIAGNOSTIC, sensitivity_analysis=YOUNG)
    assert "Specificity at each analysis's own cut-off" in labels_in(report, "sensitivity-analyses")
    assert "that could be compared" not in said(report)
    assert " at a cut-off of " in unstyled(sensitivity_results(Prose(report.results))[0])


def test_the_equation_of_a_score_is_printed(imputed, repeated):
    assert "score = age / 10 + marker" in said(imputed)
    assert "Here marker is troponin." in said(imputed)
    assert "Here marker" not in said(repeated)


@pytest.mark.parametrize("words", ["values were imputed for 60 participants", "means over the imputed sets, rounded"])
def test_page_one_says_that_values_were_imputed(imputed, repeated, words):
    assert words in words_of(replace(build_document(imputed.results), sections=(), appendices=()))
    assert "imputed" not in said(repeated)


def with_gaps(folder, **criterion):
    """Of the 100 without disease, 90 are negative and 10 have no result; all 100 with it are positive."""
    place = np.arange(len(READINGS))
    reading = np.where(place < 100, "positive", np.where(EVERY_TENTH, "equivocal", "negative"))
    rows = READINGS.assign(disease=(place < 100).astype(int), reader=reading)
    return said(study(folder, READER, rows=rows, criterion=[{"sample": "Basel", **criterion}], report=DIAGNOSTIC))


# In R, prop.test(90, 100, correct = FALSE) gives 0.826 to 0.945, and prop.test(90, 90, correct = FALSE) 0.959 to 1.
@pytest.mark.parametrize(("least", "verdict"), [(0.85, "be inconclusive"), (0.95, "fail")])
def test_a_criterion_that_rests_on_leaving_out_results_is_named(tmp_path, least, verdict):
    criterion = f"the criterion “Specificity at least {100 * least:.0f}%” would no longer be met"
    sentence = f"With no result counted as positive, {criterion}, but {verdict} at 90.0% (82.6% to 94.5%"
    text = with_gaps(tmp_path, measure="specificity", min=least)
    assert sentence in text
    assert "no result counted as negative" not in text


@pytest.mark.parametrize("limits", [{"min": 0.8}, {"min": 0.99}, {"min": 0.85, "on": "estimate"}])
def test_a_criterion_that_still_holds_or_never_did_is_not(tmp_path, limits):
    assert "no longer" not in with_gaps(tmp_path, measure="specificity", **limits)


@pytest.mark.parametrize("outline", ["validation", "diagnostic", "credit", "manuscript"])
def test_the_authors_limitations_stand_once_under_limitations(outline):
    about = {"limitations": "One site\nonly.", "funding": "None."}
    report = run(None, {"A": subjects()}, model=[SUM], about=about, report={"outline": outline})
    document = build_document(report.results)
    parts = (part for section in document.sections for part in section.subsections)
    [limitations] = (part for part in parts if part.key == "limitations")
    assert unstyled(limitations.blocks[0].text).startswith("One site only.")
    assert words_of(document).count("One site") == 1


@pytest.mark.parametrize("left_out", ["limitations", "conclusions"])
def test_without_that_section_they_stand_in_the_appendix(left_out):
    report = run(
        None, {"A": subjects()}, model=[SUM], about={"limitations": "One site."}, report={"leave_out": [left_out]}
    )
    assert said(report).count("One site.") == 1


@pytest.mark.parametrize(
    ("criterion", "rule"),
    [
        ({"measure": "sensitivity", "min": 0}, "Sensitivity superior to"),
        ({"measure": "classification_error", "max": 0}, "Classification error superior to"),
        ({"measure": "sensitivity", "min": 0, "on": "estimate"}, "Sensitivity no worse than"),
        ({"measure": "sensitivity", "max": 0}, "Sensitivity less"),
    ],
)
def test_a_criterion_without_a_margin(tmp_path, criterion, rule):
    criteria = [{"model": "device", "sample": "Basel", "against": "reader", **criterion}]
    text = said(study(tmp_path, DEVICE, READER, criterion=criteria, report=DIAGNOSTIC))
    assert f"{rule} that of the reader" in text
    assert ("Superiority required" in text) == ("superior" in rule)


def test_a_score_is_not_superior_to_its_copy(tmp_path):
    criteria = [{"model": "device", "sample": "Basel", "against": "copy", "measure": "c", "min": 0}]
    report = study(tmp_path, DEVICE, DEVICE | {"name": "copy"}, criterion=criteria, report=DIAGNOSTIC)
    assert "superior" not in said(report).lower()


def test_estimates_in_one_sentence_share_their_decimals(repeated):
    passage = Passage(Prose(repeated.results), has_named_interval=True)
    assert side_by_side(passage, [estimate("c", 0.996), estimate("c", 0.95)]) == ["0.996", "0.950"]
    assert side_by_side(passage, [estimate("specificity", 0.901), estimate("specificity", 0.914)]) == ["90.1%", "91.4%"]
    assert passage.value(estimate("c", 0.976, 0.961, 0.9846)) == "0.976 (0.961 to 0.985)"


def test_two_scores_get_the_paired_difference_of_their_areas(tmp_path):
    """In R: roc.test(roc(disease, -points), roc(disease, rival), method = "delong")."""
    rival = {"name": "marker", "prediction": "rival", "scale": "score", "cutoffs": [0.35]}
    text = said(study(tmp_path, DEVICE, rival, report=DIAGNOSTIC))
    assert "The paired difference in area, the device less the marker, was 0.052 (−0.001 to 0.106; p = 0.056" in text
    assert "difference in area" not in said(study(tmp_path, DEVICE, READER, report=DIAGNOSTIC))


@pytest.mark.parametrize("higher", ["riskier", "safer"])
@pytest.mark.parametrize("cutoff", [float(READINGS.points.quantile(0.33, "lower")), 640.5])
def test_no_default_band_straddles_the_cutoff(tmp_path, higher, cutoff):
    bands = study(tmp_path, DEVICE | {"higher": higher, "cutoffs": [cutoff]}).results.score_bands
    is_below = READINGS.points <= cutoff if higher == "safer" else READINGS.points < cutoff
    assert is_below.sum() in np.cumsum([band.rows for band in bands])
    assert min(band.rows for band in bands) >= len(READINGS) / 10


@pytest.mark.parametrize("resamples", [0, 10])
def test_the_methods_say_how_likelihood_ratios_were_corrected(resamples):
    report = run(subjects(), model=[formula()], decision={"cutoffs": [0.4]}, validation={"bootstrap": resamples})
    assert ("those of the corrected sensitivity and specificity" in said(report)) == bool(resamples)


@pytest.mark.parametrize("data", [{}, {"id": "visitor", "as_is": ["visitor"]}])
def test_the_methods_name_the_allowance_for_repeated_rows_in_the_error_of_c(data):
    rows = subjects().assign(visitor=lambda frame: frame.index // 2)
    report = run(None, {"A": rows}, data, model=[SUM], report=DIAGNOSTIC)
    assert ("Obuchowski" in said(report)) == bool(data)
