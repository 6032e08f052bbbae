"""The outline `manuscript`: its main text, supplement, gaps, checklist and Word file."""

import re
from io import BytesIO

import docx
import pytest
from report.outline_studies import LABELS, OUTCOMES, cohort, study_report
from report.studies import STUDIES, chosen, formula, run, under, words_of

from reportgen.prose.text import Gap, Ref, Strong, spans
from reportgen.report.building import build_document
from reportgen.report.document import Figure, Paragraph, RowGroup, Table, flatten, texts
from reportgen.report.loose_ends import missing_keys
from reportgen.report.outlines.manuscript.statements import HOMES
from reportgen.report.sections.closing.checklist import ENTRIES
from reportgen.report.writers.export_folder import RECORD_NAME, outdated, record_of
from reportgen.study.outlines import outlines

EVERY_KIND = [(outcome, is_given) for outcome in OUTCOMES for is_given in (False, True)]


def manuscript(outcome="binary", is_given=False, about=None, **settings):
    results = study_report("manuscript", outcome, is_given).results
    return build_document(under(results, report={"outline": "manuscript", **settings}, about=about or {}))


def main_blocks(built):
    return list(flatten((*built.front, *built.sections)))


def spans_of(blocks, kind):
    return [span for block in blocks for text in texts(block) for span in spans(text) if isinstance(span, kind)]


def rows_of(built, key):
    [table] = [each for each in built.tables if each.key == key]
    return [row for row in table.rows if not isinstance(row, RowGroup)]


def statuses(built):
    return {row[0]: built.plain(row[3]) for row in rows_of(built, "checklist")}


def check_main_text(built):
    """Its tables and figures are few, and cited before they appear and in the order of their numbers.

    It cites all those of the supplement too.
    """
    assert missing_keys(built) == []
    cited = []
    for block in main_blocks(built):
        if isinstance(block, Paragraph):
            cited += [span.key for span in spans_of([block], Ref)]
        elif isinstance(block, Table | Figure):
            assert block.key in cited
    assert {each.key for each in (*built.tables, *built.figures)} <= set(cited)
    for kind, most in ((Table, 4), (Figure, 7)):
        keys = [block.key for block in main_blocks(built) if isinstance(block, kind)]
        assert len(keys) <= most
        assert list(dict.fromkeys(key for key in cited if key in keys)) == keys


@pytest.mark.parametrize(("outcome", "is_given"), EVERY_KIND)
def test_the_main_text_is_a_paper_and_the_rest_a_supplement(outcome, is_given):
    built = manuscript(outcome, is_given)
    check_main_text(built)
    headings = ["Introduction", "Methods", "Results", "Discussion", "Declarations", "References"]
    assert [section.heading for section in built.sections] == headings
    supplement = [built.labels[each.key].number for each in flatten(built.appendices) if isinstance(each, Table)]
    assert supplement == [f"S{place}" for place in range(1, len(supplement) + 1)]
    assert built.labels["characteristics"].number == "1"
    assert not re.search("Hosmer|Approved by|single split", words_of(built))


@pytest.mark.parametrize("study", STUDIES)
def test_any_study_makes_a_manuscript(study):
    check_main_text(chosen(study, outline="manuscript"))


def test_a_developed_model_has_the_usual_tables_and_figures():
    shown = [block.key for block in main_blocks(manuscript()) if isinstance(block, Table | Figure)]
    tables = ["characteristics", "effects-1", "main-performance"]
    assert sorted(shown) == sorted([*tables, "flow", "effects", "calibration", "decision-external-1"])


def test_every_table_and_figure_of_the_reports_sections_is_kept():
    results = study_report("manuscript", "survival").results
    report = build_document(under(results, report={}))
    keys = {block.key for block in flatten(report.sections) if isinstance(block, Table | Figure)}
    assert keys <= set(manuscript("survival").labels)


def test_the_table_of_performance_holds_the_stored_numbers():
    results = study_report("manuscript", "survival").results
    [table] = [each for each in manuscript("survival").tables if each.key == "main-performance"]
    name = table.columns[-1].heading
    size, events, c, *_ = (row[-1] for row in table.rows)
    sample = results.sample("Basel")
    assert (name, size.value, events.value) == ("Basel", str(sample.used), str(sample.events_by_horizon))
    assert c.value == f"{results.measure('model', 'Basel', 'c').estimate:.3f}"


def test_what_a_journal_does_not_want_comes_only_when_asked_for():
    assert "split" not in {each.sample for each in study_report("manuscript", "binary").results.resampling}
    asked = manuscript(include=["hosmer_lemeshow", "sign_off"])
    assert "Hosmer" in words_of(asked)
    assert type(asked.blocks[-1]).__name__ == "SignOff"


@pytest.mark.parametrize("name", outlines()["manuscript"].names)
def test_any_part_can_be_left_out(name):
    built = manuscript(leave_out=[name])
    assert name not in built.labels
    assert missing_keys(built) == []


@pytest.mark.parametrize(("outcome", "is_given"), EVERY_KIND)
def test_an_item_is_owed_exactly_where_the_text_has_a_gap(outcome, is_given):
    built = manuscript(outcome, is_given)
    in_gaps = {number for gap in spans_of(built.blocks, Gap) for number in re.findall(r"(\d+[a-g]?)\)", gap.text)}
    owed = {row[0] for row in rows_of(built, "checklist") if isinstance(row[3], Strong) and row[4].text}
    assert owed == in_gaps | {"2"}


def test_every_statement_is_printed_once_and_closes_its_gap():
    about = {key: f"Ours on {key}." for key in ("authors", "abstract", *HOMES)}
    assert {entry.about for entry in ENTRIES} - {"", "title"} <= set(about)
    built = manuscript(about=about)
    printed = " ".join(built.plain(text) for block in main_blocks(built) for text in texts(block))
    assert {key for key, text in about.items() if printed.count(text) != 1} == {"authors"}
    assert spans_of(built.blocks, Gap) == []
    assert not any("Owed" in status or "finish" in status for status in statuses(built).values())


def test_a_given_model_leaves_a_gap_for_its_source():
    assert "which model this is" in words_of(manuscript(is_given=True))
    assert "which model this is" not in words_of(manuscript(is_given=True, about={"model_rationale": "It is ours."}))
    assert "which model this is" not in words_of(manuscript())


def test_the_authors_discussion_takes_the_place_of_the_draft_and_its_gaps():
    built = manuscript(text={"discussion": "We *think* so."})
    [discussion] = [each for each in built.sections if each.key == "discussion"]
    assert [built.plain(each.text) for each in discussion.blocks] == ["We think so."]
    assert spans_of(flatten((discussion,)), Gap) == []
    assert statuses(built)["25"] == "Left to the authors' text"


def test_only_what_was_drafted_is_marked_so():
    whole = statuses(manuscript())
    assert [whole[item] for item in ("3a", "8a", "12e", "17", "23a")] == ["Owed", "Owed", "Drafted", "Owed", "Drafted"]
    assert statuses(manuscript(is_given=True))["13"] == "Owed"
    assert statuses(manuscript(leave_out=["methods"]))["12e"] == "Owed"
    assert statuses(manuscript(leave_out=["model"]))["22"] == "Owed"
    assert statuses(manuscript(leave_out=["subgroups"]))["14"] == "Owed"


def test_probast_gets_evidence_for_each_question_and_no_verdict():
    built = manuscript()
    evidence = [built.plain(row[1]).replace("\xa0", " ") for row in rows_of(built, "probast-evidence")]
    assert len(evidence) == 5 + 7
    assert all(evidence)
    assert evidence[0].startswith("There were 388 subjects")
    assert evidence[2] == "Of 400 subjects, 12 were left out for missing values."
    assert not re.search("(low|high) (risk|concern)", " ".join(evidence))
    assert len(rows_of(manuscript(is_given=True), "probast-evidence")) == 7


def test_the_word_file_has_real_headings_captions_and_tables(tmp_path):
    path = tmp_path / "paper.docx"
    word = docx.Document(BytesIO(study_report("manuscript", "continuous", True).files([path], None)[path]))
    headings = [line.text for line in word.paragraphs if line.style.name == "Heading 1"]
    assert headings[:4] == ["Abstract", "Introduction", "Methods", "Results"]
    captions = [line for line in word.paragraphs if line.style.name == "Table Caption"]
    assert captions[0].text.startswith("Table\xa01.")
    assert captions[2].text.startswith("Table\xa0S1.")
    assert "SEQ TableS" in captions[2]._p.xml
    assert len(word.tables) >= len(captions)
    assert any(run.style.name == "Gap" for line in word.paragraphs for run in line.runs)


def test_a_new_export_replaces_the_supplements_files(tmp_path):
    for name in ("table-S1-missing.csv", "figure-S12-roc.png"):
        (tmp_path / name).write_bytes(b"old")
    (tmp_path / RECORD_NAME).write_bytes(record_of({path.name: b"old" for path in tmp_path.iterdir()}))
    assert [path.name for path in outdated(tmp_path, [])] == ["figure-S12-roc.png", "table-S1-missing.csv"]


@pytest.mark.parametrize(
    ("data", "outcome", "phrases"),
    [
        ({"missing": "multiple", "imputations": 3}, "binary", ["multiply imputed"]),
        ({"sampling": {"weights": "age"}}, "continuous", ["allowed for sampling weights", "effective sample size of"]),
        ({}, "survival", ["at 1 and 3 years", "at 1 year"]),
    ],
)
def test_the_main_text_tells_of_imputation_sampling_and_horizons(data, outcome, phrases):
    settings = OUTCOMES[outcome] | ({"horizon": [1, 3]} if outcome == "survival" else {})
    made = run(
        cohort(0),
        None,
        {"labels": LABELS, **data},
        outcome=settings,
        model=[formula()],
        report={"outline": "manuscript"},
    )
    built = build_document(made.results)
    check_main_text(built)
    printed = " ".join(built.plain(text) for block in main_blocks(built) for text in texts(block)).replace("\xa0", " ")
    assert [phrase for phrase in phrases if phrase not in printed] == []
