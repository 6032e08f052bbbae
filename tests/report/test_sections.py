import io
import math
import re
from dataclasses import replace
from pathlib import Path

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.studies import AWKWARD, STUDIES, document, prose, report, table

from reportgen.prose.formatting import significant
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, spans
from reportgen.report.building import build_document
from reportgen.report.document import Equation, Items, Number, Paragraph
from reportgen.report.printed import printed_findings
from reportgen.report.sections.closing.checklist import ENTRIES
from reportgen.report.sections.closing.stard import STARD
from reportgen.results.models import Coefficient
from reportgen.study.about import About


def saved(name, path):
    report(name).save(path)
    return path.read_bytes()


def value(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_is_written_with_all_its_findings_and_no_raw_value(name, tmp_path):
    page = re.sub(r'"data:[^"]*"', "", saved(name, tmp_path / "report.html").decode())
    assert not re.search(r"\b(nan|None|inf)\b|<script", page)
    said = prose(name, "conclusions")
    assert all(finding.text.replace("\xa0", " ") in said for finding in printed_findings(Prose(report(name).results)))


@pytest.mark.parametrize("name", ["plain", "crowded", "survival", "grouped"])
def test_the_text_mentions_every_table_and_figure_of_the_sections(name):
    built = document(name)
    mentioned = {span for each in built.blocks if isinstance(each, Paragraph) for span in spans(each.text)}
    exempt = {"headline", "calibration", "roc", "secondary-measures", "checklist", "verdicts"}
    assert {each.key for each in built.tables + built.figures if Ref(each.key) not in mentioned} <= exempt


@pytest.mark.parametrize("name", ["crowded", "many_samples"])
def test_page_one_fits_on_one_page(name, tmp_path):
    first, second, *_ = pypdf.PdfReader(io.BytesIO(saved(name, tmp_path / "report.pdf"))).pages
    assert "findings" in first.extract_text().lower()
    assert second.extract_text().split()[:2] == ["1", "Data"]


def test_page_one_gives_the_corrected_measures_and_net_benefit_only_at_chosen_cutoffs():
    row = report("plain").results.measure("model", "bootstrap", "c")
    assert table("plain", "headline")["c statistic"][0] == Number(
        f"{row.estimate:.3f}", f"{row.lower:.3f} to {row.upper:.3f}"
    )
    assert "20 bootstrap resamples" in prose("plain")
    assert "Net benefit" not in prose("plain")
    assert "Net benefit at 0.2" in table("crowded", "headline")


def test_page_one_says_when_nothing_was_validated():
    assert "The model was not validated" in prose("unvalidated")


def test_page_one_has_the_findings_and_the_criteria():
    said = prose("crowded")
    assert re.search(r"Acceptance criteria: \d not met.* met", said)
    assert 3 <= len(next(each for each in document("crowded").front if isinstance(each, Items)).items) <= 5


def by_hand(name):
    """The printed linear predictor for the invented subject, and the equation's last line."""
    lines = next(each for each in document(name).blocks if isinstance(each, Equation)).lines
    example, total = report(name).results.models[0].example, 0.0
    for sign, size, term in re.findall(r"([+−]?)\s?([\d.]+)(?:\xa0×\xa0(\S+))?", lines[0].partition(" = ")[2]):
        parts = re.findall(r"(\w+)(?:\[(\w+)\])?", term)
        factors = (example[column] == level if level else example[column] for column, level in parts)
        total += (-1 if sign == "−" else 1) * float(size) * math.prod(factors)
    return total, lines[-1]


def test_printed_equations_give_the_worked_predictions():
    predicted = {
        name: report(name).results.models[0].example_prediction for name in ("plain", "continuous", "survival")
    }
    assert 1 / (1 + math.exp(-by_hand("plain")[0])) == pytest.approx(predicted["plain"], abs=2e-4)
    assert by_hand("continuous")[0] == pytest.approx(predicted["continuous"], rel=1e-4)
    total, last = by_hand("survival")
    assert 1 - value(last.rpartition("= ")[2]) ** math.exp(total) == pytest.approx(predicted["survival"], abs=2e-4)


@settings(derandomize=True, max_examples=60)
@given(st.floats(-1e20, 1e20))
def test_numbers_in_equations_keep_five_figures(number):
    assert value(significant(number)) == pytest.approx(number, rel=5e-5)


def test_coefficients_are_labelled_ratios():
    [row] = report("plain").results.rows(Coefficient, model="model", term="sex[male]")
    cells = table("plain", "coefficients-1")
    assert value(cells["sex: male"][2].value) == pytest.approx(math.exp(row.estimate), abs=0.005)
    assert "Age (years)" in cells
    assert "age × sex: male" in table("continuous", "coefficients-1")


def test_selection_prints_no_interval_and_says_why():
    assert [len(cells) for cells in table("selected", "coefficients-1").values()] == [2, 2, 2]
    assert "would be invalid" in prose("selected", "model")
    assert "Selection removed centre" in prose("selected", "model")


def test_optimism_is_apparent_less_corrected():
    apparent, optimism, corrected, *_ = (
        value(each.value) for each in table("plain", "internal-performance")["c statistic"]
    )
    assert optimism == pytest.approx(apparent - corrected, abs=0.0011)
    assert "R² depends on how common the outcome is" in prose("plain", "internal")


def test_models_are_compared_by_aic():
    core, small = (report("crowded").results.measure(each, "apparent", "aic").estimate for each in ("core", "small"))
    assert value(table("crowded", "likelihood")["small"][3].value) == pytest.approx(core - small, abs=0.05)


def test_derived_models_stand_beside_their_own():
    def spanners(name):
        return [column.spanner for each in document(name).tables for column in each.columns]

    assert "Complete cases only" in spanners("gappy")
    assert "Competing event (coded 2)" in spanners("competing")


def test_sections_appear_only_where_the_study_has_them():
    optional = {"external", "groups", "comparison", "updating", "criteria", "statements"}
    assert not optional & set(document("plain").labels)
    assert optional - set(document("crowded").labels) == {"groups"}
    assert "Prediction interval" in table("grouped", "cluster-performance")


def test_updating_is_left_out_where_the_original_stands():
    results = report("crowded").results
    kept = tuple(replace(each, chosen=each.step == "original") for each in results.updates)
    assert "updating" in build_document(replace(results, updates=kept)).labels
    assert "updating" not in build_document(replace(results, updates=kept, findings=())).labels


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("plain", ["20 bootstrap resamples", "three random folds", "DeLong"], ["imputed", "Cox", "closed test"]),
        ("unvalidated", ["maximum likelihood"], ["bootstrap", "ross-validat", "split"]),
        ("gappy", ["never on the outcome", "on the complete cases"], ["complete-case analysis"]),
        ("survival", ["Efron's method", "Kaplan–Meier", "by 3 years"], ["Aalen", "DeLong", "statsmodels"]),
        ("competing", ["Aalen–Johansen", "cause-specific"], ["DeLong"]),
        ("continuous", ["least squares", "F test"], ["Decision curves", "Brier"]),
        ("grouped", ["Hartung–Knapp"], ["closed test"]),
    ],
)
def test_methods_are_true_to_the_run(name, said, unsaid):
    methods = prose(name, "methods")
    assert [each for each in said + unsaid if each in methods] == said


def test_the_checklist_has_52_items_and_a_key_for_each_that_the_author_owes():
    assert len({entry.number for entry in ENTRIES}) == 52
    keys = {entry.about for entry in (*ENTRIES, *STARD.entries)} - {"", "title"}
    assert keys == set(About.model_fields) - {"authors", "model_version"}


def test_the_checklist_never_ticks_for_the_author():
    bare, filled = table("plain", "checklist"), table("crowded", "checklist")
    statuses = {document("plain").plain(bare[entry.number][2]) for entry in ENTRIES if entry.about and not entry.needs}
    assert statuses == {"Owed", "Owed: to finish"}
    assert filled["3b"][1:3] == ((Ref("statements"),), "Authors' statement given")
    assert "3a, 3c, 4" in prose("crowded", "tripod")


def test_provenance_names_every_hash():
    provenance, said = report("crowded").results.provenance, prose("crowded", "provenance")
    hashes = [provenance.study_sha256, provenance.results_sha256, *(each.sha256 for each in provenance.inputs)]
    assert all(each in said for each in [*hashes, provenance.run_code, "2.1"])


def test_users_text_stays_as_typed():
    assert f"sex: {AWKWARD}" in table("awkward", "coefficients-1") or "sex: _under" in table(
        "awkward", "coefficients-1"
    )
    assert document("awkward").title == AWKWARD
    assert all(re.fullmatch(r"[a-z0-9_-]+", key) for key in document("awkward").labels)


def test_the_manual_lists_every_key_of_about():
    manual = "".join(
        (Path(__file__).parents[2] / "docs" / name).read_text("utf-8") for name in ("journal.md", "regulator.md")
    )
    assert [key for key in About.model_fields if f"| `{key}` |" not in manual] == []
