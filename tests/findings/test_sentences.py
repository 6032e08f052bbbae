"""Each finding fires where it should, says which way the fault lies, and stays silent elsewhere."""

import re
from pathlib import Path

import pytest
from clinic import clinic, codes
from findings.situations import fit, report

from reportgen.prose.book import built_in
from reportgen.results.judgements import Finding

# The situation, the code, its severity, and a pattern for its sentence.
SAID = [
    ("right", "calibration_close", "note", "agree closely"),
    ("right", "net_benefit", "note", r"a higher estimated net benefit than treating all or none at thresholds of \d"),
    ("right, fitted", "internal_validation", "note", r"optimism the model has c 0\.7\d+, .* against an apparent 0\.7"),
    ("right, moderate sample", "carries_over", "note", "carries over .* room for moderate miscalibration"),
    ("right, tiny sample", "calibration_inconclusive", "warning", r"intervals are too wide \(slope [^;]*; O/E [^;]*$"),
    ("right, tiny sample", "few_events", "warning", r"there were \d\d events, fewer than the 100"),
    ("right, five samples", "pooled_performance", "note", r"over 5 external samples, .* slope (0\.9|1\.0)"),
    (
        "too extreme",
        "miscalibrated",
        "serious",
        r"too extreme \(slope 0.*risks are overstated and low risks are under",
    ),
    (
        "too alike",
        "miscalibrated",
        "serious",
        r"too alike \(slope 1.*high risks are understated and low risks are over",
    ),
    ("too high", "miscalibrated", "serious", r"too high on average \(O/E 0\."),
    ("too low", "miscalibrated", "serious", r"too low on average \(O/E 1\."),
    ("somewhat extreme", "calibration_acceptable", "note", "its predictions are somewhat too extreme"),
    ("perhaps too high", "calibration_inconclusive", "warning", "may be too high on average .* chance could explain"),
    ("too high in many small samples", "miscalibrated", "serious", "Pooled over 10 .* too high on average"),
    ("reversed", "miscalibrated", "serious", "the wrong way round"),
    (
        "reversed",
        "worse_than_chance",
        "serious",
        r"worse than chance \(c 0\.2.* which value is the event",
    ),
    ("reversed", "no_net_benefit", "warning", "treating all or none"),
    ("inverted test", "uninformative_test", "serious", "sensitivity"),
    ("unrelated", "no_better_than_chance", "serious", "not shown to rank subjects better than chance"),
    ("noise", "no_net_benefit", "warning", "not shown to beat treating all or none"),
    ("lowest tenth understated", "miscalibrated", "serious", "too low in part of their range .* group 1 of 10"),
    ("middle tenth overstated", "miscalibrated", "serious", "too high in part of their range .* group 5 of 10"),
    ("wavy", "miscalibrated", "serious", r"far from the observed risks \(ICI 0\.0[5-9]"),
    ("one prediction for all", "calibration_inconclusive", "warning", "the slope has no interval"),
    (
        "values too extreme",
        "miscalibrated",
        "serious",
        "extreme .* high values are overstated and low values are under",
    ),
    (
        "values too alike",
        "miscalibrated",
        "serious",
        "too alike .* high values are understated and low values are over",
    ),
    ("values too high", "miscalibrated", "serious", r"too high on average \(intercept −"),
    (
        "values too low in the west",
        "subgroup_worse",
        "serious",
        r"less well calibrated among subjects from the west ward: the calibration intercept is \d",
    ),
    (
        "shuffled in the west",
        "subgroup_worse",
        "serious",
        r"less well calibrated among subjects from the west ward: the calibration slope is −?0\.0",
    ),
    ("later rows do better", "miscalibrated", "serious", "In the split's test set .* too high on average"),
    ("narrower case mix", "lower_discrimination", "warning", r"less well \(c 0\.6.* suggested \(0\.7"),
    ("narrower case mix", "calibration_acceptable", "note", r"is acceptable \(slope"),
    ("better rival", "comparison", "note", r"the poor model does worse than the risk model \(difference in c −0\.2"),
    ("worse rival", "comparison", "note", r"the risk model does better than the poor model \(difference in c 0\.2"),
    ("equal rival", "comparison", "note", "the risk model is not shown to differ from the same model"),
    ("overfitted", "overfitting", "serious", r"is overfitted: .* too extreme for new subjects \(slope 0\.[0-6]"),
    ("perhaps overfitted", "overfitting", "warning", "may be overfitted: .* too extreme"),
    ("unstable", "unstable_predictions", "warning", r"are unstable: .* change by \d+\.\d percentage points"),
    ("not validated", "not_validated", "serious", "has not been validated: .* flatters it"),
    ("made elsewhere", "not_validated", "serious", "list the file as an external sample"),
    ("treats too few", "harmful_cutoff", "serious", r"is worse than treating all at a cut-off of 10% "),
    ("treats too many", "harmful_cutoff", "serious", r"is worse than treating none at a cut-off of 70% .*benefit −"),
    ("unlike centres", "heterogeneous_clusters", "warning", r"varies between clusters: .* O/E from 0\.\d+ to [12]\."),
    ("understated band", "band_understated", "warning", r"understates the risk in the bands 0 to 0\.2 "),
    ("too high", "update_chosen", "note", r"the model fits better with a new intercept\."),
    ("too extreme", "update_chosen", "note", "fits better with a new intercept and slope"),
    ("incomplete", "rows_dropped", "warning", r"100 of 300 subjects \(33%\) were left out for missing values in age"),
    ("imputed", "imputed", "note", r"imputed in 100 of 300 subjects\.$"),
    ("imputed first", "imputed_first", "warning", "imputed before they were resampled"),
    ("multiply imputed in the dead", "missing_follows_outcome", "warning", "Multiple imputation allows for that"),
    ("mostly imputed", "imputed", "warning", "in 200 of 300 subjects, and age in most of them"),
    (
        "missing in the dead",
        "missing_follows_outcome",
        "warning",
        r"100\.0% in subjects with a missing value and \d\d\.\d% in those without",
    ),
    ("dropped in the dead", "missing_follows_outcome", "warning", "Only the latter were analysed"),
    ("no complete row", "no_complete_case", "note", "complete rows"),
    ("censored by risk", "censoring_follows_risk", "warning", r"is then 3\d\.\d%, where .* would give 2\d\.\d%"),
    ("few events", "few_events", "warning", r"had little to learn from: \d\d events for 5 parameters"),
    ("small for Riley", "small_sample", "warning", r"ask for \d{3} subjects, and there were 200"),
    ("late horizon", "few_at_risk", "warning", r"only \d+ of 300 are still at risk"),
    ("older", "population_shift", "note", r"Older differs from the development data, .* in age \("),
    ("older", "outside_range", "warning", r"values beyond .*: age lay outside .* in \d+ subjects"),
    ("copied rows", "shared_rows", "serious", "is not independent .* 12 rows of its 112"),
    ("wrongly certain", "certain_predictions", "serious", "for 10 subjects, wrongly for 10.* flatter the model"),
    (
        "rightly certain",
        "certain_predictions",
        "warning",
        r"for 10 subjects, wrongly for 0\. .* leave these subjects out\.$",
    ),
    ("curved", "non_linear", "warning", "misses the shape of age in"),
    ("crossing hazards", "non_proportional_hazards", "warning", "hazard ratio of sex in the model changes over time"),
    ("spreading errors", "non_constant_variance", "warning", "change in size with the prediction"),
    ("one outlier", "influential_subjects", "warning", "moves the coefficient of age"),
    ("selected", "tuned", "note", "chose the terms"),
    ("penalised", "tuned", "note", "chose the penalty"),
    ("tree", "no_bootstrap", "note", "gets no bootstrap correction"),
    ("rare level", "failed_resamples", "warning", r"Of 50 bootstrap fits of the model, \d\d needed a weak penalty"),
    ("more folds than events", "not_estimable", "note", r"c does not exist in \d\d of 40 folds"),
    (
        "no events",
        "not_estimable",
        "warning",
        "In the well sample .* no value for c, .*all subjects have the same outcome",
    ),
    ("separated", "not_estimable", "warning", "separate the outcomes perfectly"),
    ("cut-off above all", "not_estimable", "note", "a cell of the 2 × 2 table is empty"),
    ("no subgroup there", "column_absent", "note", '"ward"'),
    ("untidy levels", "file_read", "note", 'were merged into "female" and "male"'),
]
# All that may be said where nothing is wrong.
HARMLESS = {"calibration_close", "net_benefit", "internal_validation", "pooled_performance"}
# Close calls: a situation, and a code that it must not have.
UNSAID = [
    ("right, age bands", "subgroup_worse"),
    ("later rows alike", "miscalibrated"),
    ("noise", "net_benefit"),
    ("unrelated", "worse_than_chance"),
    ("overstated band", "band_understated"),
    ("imputed", "missing_follows_outcome"),
    ("incomplete", "missing_follows_outcome"),
    ("imputed", "no_complete_case"),
    ("narrower case mix", "carries_over"),
    ("somewhat extreme", "carries_over"),  # the closed test chose an update
    ("narrower case mix", "calibration_inconclusive"),
    ("lowest tenth understated", "carries_over"),
    ("small for Riley", "few_events"),
    ("selected", "no_bootstrap"),
    ("curved", "influential_subjects"),
    ("late horizon", "non_proportional_hazards"),
]
# Tested beside the code that raises them.
ELSEWHERE = {
    "cautious",
    "cusum_alarm",
    "doubtful_input",
    "drift",
    "estimator_warning",
    "grade_understated",
    "miscalibrated_earlier",
    "missing_left_to_estimator",
}


@pytest.mark.parametrize(("situation", "code", "severity", "pattern"), SAID, ids=[f"{a}: {b}" for a, b, *_ in SAID])
def test_what_is_said(situation, code, severity, pattern):
    found = [(each.severity, each.text) for each in report(situation).results.rows(Finding, code=code)]
    assert any(level == severity and re.search(pattern, text) for level, text in found), found


@pytest.mark.parametrize("situation", ["right", "right, fitted", "right, continuous", "right, survival"])
def test_of_a_right_model_on_good_data_nothing_else_is_said(situation):
    assert codes(report(situation)) <= HARMLESS


@pytest.mark.parametrize(("situation", "code"), UNSAID)
def test_what_is_not_said(situation, code):
    assert code not in codes(report(situation))


def test_every_documented_code_is_tested_and_has_a_sentence():
    manual = (Path(__file__).parents[2] / "docs" / "findings.md").read_text(encoding="utf-8")
    first_cells = re.findall(r"^\| (`.*?`) \|", manual, re.MULTILINE)
    documented = set(re.findall(r"`(\w+)`", " ".join(first_cells)))
    assert documented == {code for _, code, *_ in SAID} | ELSEWHERE
    assert documented <= {key.split(".")[1] for key, _ in built_in().items() if key.startswith("findings.")}


def test_under_five_events_per_parameter_cross_validation_leads():
    formula = "died ~ rcs(age, 4) + sex + marker + ward"
    assert fit(clinic(70), formula, bootstrap=20, folds=5).results.models[0].evidence == ("cross_validation",)
    assert fit(clinic(300), formula, bootstrap=20, folds=5).results.models[0].evidence == ("bootstrap",)
