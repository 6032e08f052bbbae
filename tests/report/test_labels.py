"""Labels and names inside sentences."""

from dataclasses import replace

import pytest
from report.studies import report

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref
from reportgen.report.sentences import pointing


def with_labels(**labels):
    results = report("plain").results
    study = results.provenance.study
    provenance = replace(results.provenance, study=study | {"data": study["data"] | {"labels": labels}})
    return Prose(replace(results, provenance=provenance))


@pytest.mark.parametrize(
    ("label", "noun", "unit"),
    [
        ("Age (years)", "age", "years"),
        ("Systolic blood pressure (mm Hg)", "systolic blood pressure", "mm Hg"),
        ("Creatinine [µmol/L]", "creatinine", "µmol/L"),
        ("ST depression on exercise (mm)", "ST depression on exercise", "mm"),
        ("Stage (AJCC)", "stage (AJCC)", ""),
        ("Smoker (yes/no)", "smoker (yes/no)", ""),
        ("Gleason score", "Gleason score", ""),
        ("Body Mass Index", "Body Mass Index", ""),
        ("Graves's disease", "Graves's disease", ""),
        ("Mother's weight (lb)", "mother's weight", "lb"),
        ("C-reactive protein", "C-reactive protein", ""),
        ("Ki67", "Ki67", ""),
        ("Vitamin D", "vitamin D", ""),
    ],
)
def test_a_label_loses_only_its_unit_and_the_capital_that_opened_it(label, noun, unit):
    prose = with_labels(age=label)
    assert (prose.noun("age"), prose.unit("age")) == (noun, unit)


def test_labels_that_differ_only_in_their_units_keep_them():
    assert with_labels(a="Age (years)", b="Age (days)").noun("b") == "age (days)"


def test_a_column_without_a_label_loses_its_underscores():
    assert with_labels().noun("chest_pain") == "chest pain"


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["logistic"], "the logistic model"),
        (["B"], "model B"),
        (["full model"], "the full model"),
        (["Model 2"], "Model 2"),
        (["model"], "the main model"),
        (["Registry score 2", "extended model with age"], "Registry score 2 and the extended model with age"),
        (["core", "small"], "the core and small models"),
        (["core", "risk score"], "the core model and the risk score"),
    ],
)
def test_models_are_named_as_an_author_would(names, said):
    assert Prose(report("tree").results).subjects(names) == said


def test_numbers_are_spelt_up_to_a_limit():
    prose = with_labels()
    assert [prose.spelt(each) for each in (4, 10, 1200)] == ["four", "10", "1,200"]
    assert [prose.spelt(each, 99) for each in (19, 24, 90, 100)] == ["nineteen", "twenty-four", "ninety", "100"]


def test_a_pointer_joins_the_brackets_that_end_its_sentence():
    prose = with_labels()
    assert pointing(prose, "It rose.", ["a"]) == ("It rose (", Ref("a"), ").")
    assert pointing(prose, "It rose (by 2).", ["a", "b"]) == ("It rose (by 2; ", Ref("a"), " and ", Ref("b"), ").")
    assert pointing(prose, "It rose.", []) == "It rose."
