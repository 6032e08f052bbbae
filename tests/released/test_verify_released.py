"""Reports of release 0.1.0 go on verifying, and claiming that release hides no more than it must."""

import json
import re
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest
from audit.support import command, edit_results, edit_word

import reportgen
from reportgen.audit.releases import EARLIER

STUDIES = sorted(path.stem for path in Path(__file__).with_name("0.1.0").glob("*.toml"))
DOCUMENTS = ["plain.html", "plain.pdf", "plain.docx", "compared.html", "competing.html"]


def row(content, table, **wanted):
    return next(each for each in content[table] if wanted.items() <= each.items())


@pytest.mark.parametrize("name", [*(f"{study}.json" for study in STUDIES), *DOCUMENTS])
def test_an_honest_report_is_verified(released, name):
    found = reportgen.verify(released / name, jobs=1)
    assert found.differences == ()
    if not name.endswith(".json"):
        assert int(re.match(r"(\d+) rows of the printed tables", found.checked[-1])[1]) > 40


def test_the_layout_of_the_release_is_as_it_wrote_it(released):
    written = {}
    for study in STUDIES:
        content = json.loads((released / f"{study}.json").read_bytes())
        written |= {table: " ".join(rows[0]) for table, rows in content.items() if rows and isinstance(rows, list)}
        written["outcome"] = " ".join(content["outcome"])
    assert written == EARLIER["0.1.0"].tables


def test_explained_differences_stand_apart_with_both_values(released, capsys):
    assert command("verify", released / "imputed.json", "--jobs", 1) == 0
    text = capsys.readouterr().out
    heading = "Explained by a correction in 0.2.0: Coefficients after imputation get no intervals or tests"
    assert re.search(f"{heading}.*\n  Not confirmed: coefficients \\(se, lower, upper and p_value\\)", text)
    assert re.search(r"term Intercept, se: the report has 1\.2579\d+; recomputed null", text)
    assert text.endswith("The report's values there could not be confirmed.\n")


@pytest.mark.parametrize(
    ("study", "forgeries"),
    [
        (
            "binary",
            [
                ("measures", "estimate", {"model": "ridge", "sample": "Later", "name": "c"}),
                ("measures", "lower", {"model": "logistic", "sample": "Later", "name": "c"}),
                ("measures", "estimate", {"model": "logistic", "sample": "bootstrap", "name": "ici"}),
                ("coefficients", "estimate", {"model": "firth"}),
                ("coefficients", "p_value", {"model": "logistic"}),
                ("curves", "y", {"model": "logistic", "name": "roc", "y": 1.0}),
                ("criteria", "verdict", {}),
            ],
        ),
        (
            "survival",
            [
                ("measures", "estimate", {"model": "cox", "sample": "Later", "name": "calibration_slope"}),
                ("measures", "estimate", {"model": "column", "sample": "Later", "name": "oe_ratio"}),
            ],
        ),
        (
            "grouped",
            [
                ("measures", "estimate", {"sample": "Later", "name": "c", "group": None}),
                ("measures", "estimate", {"sample": "Later", "name": "c", "group": "centre=east"}),
                ("coefficients", "lower", {}),
            ],
        ),
        ("imputed", [("coefficients", "estimate", {"model": "core"}), ("samples", "observed", {})]),
    ],
)
def test_a_number_outside_the_corrections_cannot_be_changed(released, study, forgeries):
    def forge(content):
        for table, field, wanted in forgeries:
            row(content, table, **wanted)[field] = 0.4321

    found = reportgen.verify(edit_results(released / f"{study}.json", forge), jobs=1)
    caught = [each.part for each in found.differences if each.stored == 0.4321]
    assert sorted(caught) == sorted(table for table, _, _ in forgeries)


def test_a_number_inside_a_correction_is_named_as_unconfirmed(released):
    report = edit_results(released / "imputed.json", lambda it: it["coefficients"][1].update(p_value=0.4321))
    found = reportgen.verify(report, jobs=1)
    [explained] = [each for each in found.explained if any(x.stored == 0.4321 for x in each.differences)]
    assert "p_value" in explained.unconfirmed


@pytest.mark.parametrize("suffix", [".html", ".docx"])
def test_a_number_changed_in_a_printed_table(released, suffix):
    content = json.loads((released / "plain.json").read_bytes())
    true = f">{row(content, 'measures', sample='Later', name='c')['estimate']:.3f}".encode()

    def forged(markup):
        return markup.replace(true, b">0.999", 1)

    report = released / f"plain{suffix}"
    if suffix == ".html":
        report.write_bytes(forged(report.read_bytes()))
    else:
        edit_word(report, lambda parts: parts.update({"word/document.xml": forged(parts["word/document.xml"])}))
    [difference] = reportgen.verify(report, jobs=1).differences
    assert (difference.what, difference.stored[:5]) == ('the row "c statistic"', "0.999")


@pytest.mark.parametrize(("model", "column"), [("full", "se"), ("core", "aic")])
def test_a_number_changed_where_several_models_share_a_label(released, model, column):
    content = json.loads((released / "compared.json").read_bytes())
    if column == "se":
        true = f"{row(content, 'coefficients', model=model, term='Intercept')['se']:.2f}"
    else:
        true = f"{row(content, 'measures', model=model, name='aic')['estimate']:.1f}"
    report = released / "compared.html"
    report.write_bytes(report.read_bytes().replace(f">{true}".encode(), f">7{true}".encode(), 1))
    differences = reportgen.verify(report, jobs=1).differences
    assert {(each.part, f"7{true}" in each.stored) for each in differences} == {("printed text", True)}


def test_a_study_that_is_now_refused_says_so_and_why(released):
    frame = pd.read_csv(released / "first.csv")
    frame.loc[3, "age"] = 999
    frame.to_csv(released / "first.csv", index=False)
    digest = sha256((released / "first.csv").read_bytes()).hexdigest()
    report = edit_results(released / "plain.json", lambda it: it["provenance"]["inputs"][0].update(sha256=digest))
    with pytest.raises(reportgen.InputError, match=r"made by release 0\.1\.0, and this release .* refuses .*age.*999"):
        reportgen.verify(report, jobs=1)
