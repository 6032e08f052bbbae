"""Each sentence on scores and tests fires, stays silent and points the right way."""

import pytest
from pypdf import PdfReader
from reference.device import DEVICE, EVERY_TENTH, READER, READINGS, study
from report.studies import words_of

from reportgen.errors import InputError
from reportgen.prose.formatting import cutoff
from reportgen.prose.shares import share_percent
from reportgen.report.building import build_document

DIAGNOSTIC = {"outline": "diagnostic"}
SCORE = {key: value for key, value in DEVICE.items() if key != "cutoffs"}


def said(folder, *models, **tables):
    return words_of(build_document(study(folder, *models, **{"report": DIAGNOSTIC} | tables).results))


def against_reader(measure, **limits):
    return [{"model": "device", "sample": "Basel", "measure": measure, "at": 640, "against": "reader", **limits}]


# In R the difference in sensitivity is -0.011 (-0.106 to 0.083), and in specificity 0.064 (-0.031 to 0.161).
@pytest.mark.parametrize("models", [(DEVICE, READER), (READER, DEVICE)])
@pytest.mark.parametrize(
    ("margin", "verdict"),
    [(-0.11, "was non-inferior to"), (-0.1, "was not shown to be non-inferior to")],
)
def test_non_inferiority_in_either_order_of_the_models(tmp_path, models, margin, verdict):
    text = said(tmp_path, *models, criterion=against_reader("sensitivity", min=margin))
    assert f"Sensitivity of the device {verdict} that of the reader (margin {-100 * margin:.0f} points;" in text
    assert "no clear difference in sensitivity (−1.1 percentage points, 95% CI −10.6 to 8.3; p = 0.81)" in text
    assert "in specificity (6.4 points, −3.1 to 16.1; p = 0.18)" in text


def test_a_test_that_falls_short_of_the_margin_is_inferior(tmp_path):
    rows = READINGS.assign(reader=READINGS.disease)
    text = said(tmp_path, DEVICE, READER, rows=rows, criterion=against_reader("sensitivity", min=-0.05))
    assert "was inferior, by more than the margin, to that of the reader" in text


def test_the_margin_of_an_error_is_above_0(tmp_path):
    text = said(tmp_path, DEVICE, READER, criterion=against_reader("classification_error", max=0.1))
    assert "Classification error non-inferior to that of the reader (margin 10 points)" in text


@pytest.mark.parametrize("limits", [{"min": 0}, {"min": -0.1, "max": 0.1}, {"min": -0.1, "on": "estimate"}])
def test_other_criteria_are_not_called_non_inferiority(tmp_path, limits):
    assert "inferior" not in said(tmp_path, DEVICE, READER, criterion=against_reader("sensitivity", **limits))


@pytest.mark.parametrize(("higher", "side"), [("safer", "less"), ("riskier", "more")])
def test_the_positive_side_of_a_cutoff(tmp_path, higher, side):
    assert f"With a value of 640 or {side} as positive" in said(tmp_path, DEVICE | {"higher": higher})


def test_bands_run_from_the_safest_to_the_riskiest(tmp_path):
    text = said(tmp_path, DEVICE | {"bands": [600, 650]})
    assert "was 36.2% at values of 650 or more and 67.9% at values of under 600" in text


@pytest.mark.parametrize(("target", "end"), [("sensitivity", "lowest"), ("specificity", "highest")])
def test_the_cutoff_for_a_target_in_a_safer_score(tmp_path, target, end):
    data = {"development": "rows.csv", "external": {}}
    text = said(tmp_path, SCORE, data=data, decision={"target": {target: 0.8}}, validation={"bootstrap": 20})
    assert f"as the {end} with a {target} of at least 80%" in text
    assert "With the cut-off chosen anew in each bootstrap resample" in text
    assert "only an external sample can validate it" in text


@pytest.mark.parametrize("outline", ["diagnostic", "validation"])
def test_results_that_are_lacking_are_stated(tmp_path, outline):
    rows = READINGS.assign(reader=READINGS.reader.mask(EVERY_TENTH, "Inconclusive"))
    assert "gave no result for 20 of 200" in said(tmp_path, READER, rows=rows, report={"outline": outline})
    assert "no result" not in said(tmp_path, READER, report={"outline": outline})


def test_the_methods_name_the_intervals_that_were_used(tmp_path):
    assert "Wilson's score intervals" in said(tmp_path)
    exact = said(tmp_path, decision={"intervals": "exact"})
    assert "Wilson" not in exact
    assert "McNemar's exact test" in exact
    repeated = said(tmp_path, decision={"intervals": "exact"}, data={"id": "patient", "as_is": ["patient"]})
    assert "McNemar's test, on the effective number of pairs" in repeated


def test_an_unclear_result_is_refused_and_the_advice_leads_to_the_number(tmp_path):
    rows = READINGS.assign(reader=READINGS.reader.map({"positive": "refer", "negative": "discharge"}))
    with pytest.raises(InputError, match="name the positive result in `positive`"):
        study(tmp_path, READER, rows=rows)
    named = study(tmp_path, READER | {"positive": "refer"}, rows=rows).results
    assert named.measures == study(tmp_path, READER).results.measures


def test_points_in_an_equation_are_refused_and_the_advice_leads_to_the_number(tmp_path):
    equation = {"name": "device", "equation": "points + 0"}
    with pytest.raises(InputError, match=r'seems to give points: set .*"score"'):
        study(tmp_path, equation)
    as_score = study(tmp_path, equation | {"scale": "score", "higher": "safer", "cutoffs": [640]}).results
    assert as_score.measures == study(tmp_path, DEVICE).results.measures


def test_numbers_keep_what_tells_them_apart():
    assert [cutoff(each) for each in (12345, 580.25, -1.5, 0.195584842)] == ["12345", "580.25", "−1.5", "0.1956"]
    assert [share_percent(each) for each in (0.9996, 1, 0.0002)] == ["99.96%", "100.0%", "0.02%"]


def test_a_test_that_is_coded_the_wrong_way_round(tmp_path):
    rows = READINGS.assign(reader=READINGS.disease.mask(EVERY_TENTH, 0))
    assert "chance" not in said(tmp_path, READER, rows=rows).replace("The diagonal is chance", "")
    inverted = said(tmp_path, READER | {"positive": 0}, rows=rows)
    assert "is positive less often with the condition than without" in inverted
    assert "is not shown to do better than chance" in said(tmp_path, READER, rows=READINGS.assign(reader=EVERY_TENTH))


def test_a_score_that_runs_the_other_way(tmp_path):
    assert "check whether a higher score is safer or riskier" in said(tmp_path, DEVICE | {"higher": "riskier"})
    assert "check whether" not in said(tmp_path, DEVICE)


def test_grades_in_words_are_refused_and_the_advice_leads_to_the_number(tmp_path):
    places = 1 + (READINGS.risk > 0.3) + (READINGS.risk > 0.5)
    rows = READINGS.assign(place=places, points=places.map({1: "low", 2: "medium", 3: "high"}))
    graded = {"prediction": "points", "scale": "score", "cutoffs": [2]}
    with pytest.raises(InputError, match="with the words in order in `levels`"):
        study(tmp_path, graded, rows=rows)
    in_words = study(tmp_path, graded, rows=rows, data={"levels": {"points": ["low", "medium", "high"]}}).results
    assert in_words.measures == study(tmp_path, graded | {"prediction": "place"}, rows=rows).results.measures


def test_a_comparator_s_gaps_and_a_score_s_gini_are_stated_in_the_default_outline(tmp_path):
    rows = READINGS.assign(reader=READINGS.reader.mask(EVERY_TENTH))
    assert "The reader gave no result for 20 of 200" in said(tmp_path, DEVICE, READER, rows=rows, report={})
    assert "the Gini coefficient was 0.329" in said(tmp_path, DEVICE, report={})


def test_a_limit_that_just_misses_the_margin_is_not_rounded_onto_it(tmp_path):
    text = said(tmp_path, DEVICE, READER, criterion=against_reader("specificity", min=-0.031))
    assert "(margin 3.1 points; 95% CI of the difference −3.1 to" not in text
    assert "(margin 3.1 points; 95% CI of the difference −3." in text


def test_page_one_spells_out_every_goal(tmp_path):
    name = "A co-primary endpoint of the protocol, whose name is long enough to take a second line, number"
    goals = [against_reader("sensitivity", min=-place / 10, name=f"{name} {place}")[0] for place in range(1, 7)]
    report = study(tmp_path, DEVICE, READER, report=DIAGNOSTIC, criterion=goals, style={"paper": "Letter"})
    report.save(tmp_path / "report.pdf")
    first = " ".join(PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())
    assert first.count("A co-primary endpoint") == 6
    assert "Negative likelihood ratio" in first
