"""`leave_out`, `include` and the author's own text."""

import re
from dataclasses import replace
from io import BytesIO

import docx
import pypdf
import pytest
from report.studies import chosen, report, under, words_of

from reportgen.prose import left_out
from reportgen.prose.book import built_in
from reportgen.prose.pointers import without_pointers
from reportgen.prose.text import Code, Emphasis, Ref, Strong, StrongEmphasis, joined
from reportgen.report.authored import markdown_blocks
from reportgen.report.document import Item, Items, Paragraph, flatten
from reportgen.report.loose_ends import missing_keys
from reportgen.study.outlines import outlines, section_names

NAMES = outlines()["validation"].names
HOSTILE = "<script>x()</script> [a](http://b.example) ![c](d.png) <http://e.example> `f` &amp; {{ 7*7 }}"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("study", ["crowded", "grouped"])
def test_nothing_points_to_a_section_that_is_left_out(study, name):
    built = chosen(study, leave_out=[name])
    assert name not in built.labels
    assert missing_keys(built) == []
    assert not re.search(r"\(\)|; \)| \.( |$)", words_of(built))
    numbers = [built.labels[each.key].number for each in built.tables]
    assert numbers == [str(place) for place in range(1, len(numbers) + 1)]


@pytest.mark.parametrize("outline", ["validation", "manuscript"])
@pytest.mark.parametrize(
    ("study", "name", "telltale"),
    [
        ("crowded", "updating", "closed test"),
        ("crowded", "comparison", "paired difference"),
        ("crowded", "decisions", "[Dd]ecision curve|each risk band"),
        ("grouped", "subgroups", "within the levels|by subgroup"),
        ("grouped", "clusters", "random.effects"),
        ("plain", "assumptions", "linearity|DFBETAS|score test"),
        ("plain", "bedside", "For use in new|nomogram"),
    ],
)
def test_no_sentence_speaks_of_a_section_that_is_left_out(outline, study, name, telltale):
    assert re.search(telltale, words_of(chosen(study, outline=outline)))
    assert not re.search(telltale, words_of(chosen(study, outline=outline, leave_out=[name])))


@pytest.mark.parametrize("outline", outlines())
def test_an_outline_without_updating_does_not_speak_of_it(outline):
    built = chosen("crowded", outline=outline)
    assert ("closed test" in words_of(built)) == ("updating" in built.labels)


def test_what_falls_silent_exists():
    keys = [key for key, _ in built_in().items()]
    starts = [*left_out.silenced(left_out.SENTENCES, NAMES)]
    starts += [f"findings.{code}" for code in left_out.silenced(left_out.FINDINGS, NAMES)]
    assert [start for start in starts if not any(key.startswith(start) for key in keys)] == []
    assert {*left_out.SENTENCES, *left_out.FINDINGS} <= set(section_names())


def test_references_follow_what_is_shown():
    whole = chosen("plain")
    assert "tripod" in whole.citations
    shorter = chosen("plain", leave_out=["tripod"])
    assert set(shorter.citations) == set(whole.citations) - {"tripod"}
    assert not re.search(r"\[\d", words_of(chosen("plain", leave_out=["references"])))


def test_the_checklist_owes_what_was_left_out():
    def statuses(**settings):
        [table] = [each for each in chosen("grouped", **settings).tables if each.key == "checklist"]
        return {row[0]: row[3] for row in table.rows}

    assert statuses()["12e"] == statuses()["23b"] == "Reported"
    shorter = statuses(leave_out=["methods", "groups"])
    assert shorter["12e"] == shorter["23b"] == Strong("Owed")


@pytest.mark.parametrize("outline", outlines())
@pytest.mark.parametrize("study", ["plain", "crowded"])
def test_the_authors_text_for_every_section_is_printed_once(study, outline):
    names = {name for each in outlines().values() for name in each.names}
    printed = words_of(chosen(study, outline=outline, text={name: f"Mine on {name}." for name in names}))
    assert {name: printed.count(f"Mine on {name}.") for name in names} == dict.fromkeys(names, 1)


def test_the_authors_text_opens_its_section_and_gets_no_pointer():
    [data] = [each for each in chosen("plain", text={"data": "Mine."}).sections if each.key == "data"]
    assert data.blocks[0] == Paragraph(("Mine.",), by_author=True, written_for="data")
    assert len(list(flatten((data,)))) > 2


def test_markdown_gives_emphasis_and_lists_alone():
    first, listed = markdown_blocks("A *b* **c *d***\nsnake_case_name 2 * 3\n\n3. e\n4. f\n   - g")
    assert first.text == ("A ", Emphasis("b"), " ", Strong("c "), StrongEmphasis("d"), " snake_case_name 2 * 3")
    assert listed == Items((Item(("e",)), Item(("f",), below=(Items((Item(("g",)),)),))), start=3)
    assert markdown_blocks(f"# {HOSTILE}")[0].text == (f"# {HOSTILE}",)


def test_text_nested_too_deeply_is_kept_as_typed():
    source = "- " * 30 + "deep"
    assert markdown_blocks(source)[0].text == source


def test_the_authors_text_is_the_same_in_every_format(tmp_path):
    made = report("unvalidated")
    settings = {
        "text": {"summary": f"For **retail** only. {HOSTILE}\n\n7. seventh\n8. eighth"},
        "leave_out": ["model", "data", "tripod"],
    }
    paths = [tmp_path / f"report.{suffix}" for suffix in ("html", "pdf", "docx")]
    page, pdf, word = replace(made, results=under(made.results, report=settings)).files(paths, None).values()
    assert b"<strong>retail</strong>" in page
    assert b"<script>" not in page
    assert b'href="http' not in page
    printed = " ".join(pypdf.PdfReader(BytesIO(pdf)).pages[0].extract_text().split())
    assert "<script>x()</script>" in printed
    assert "7." in printed
    lines = {line.text: line for line in docx.Document(BytesIO(word)).paragraphs}
    assert [run.style.name for run in lines[f"For retail only. {HOSTILE}"].runs][1] == "Strong"
    assert lines["eighth"].style.name == "List Number"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (("Good (", Ref("a"), ")."), ("Good.",)),
        (("Good (0.8; ", Ref("a"), " and ", Ref("b"), ")."), ("Good (0.8; ", Ref("b"), ").")),
        (("Good (0.8; ", Ref("a"), ") (", Code("x"), ")."), ("Good (0.8) (", Code("x"), ").")),
        ((Ref("a"), " has it."), (Ref("a"), " has it.")),
    ],
)
def test_only_a_pointer_in_brackets_is_taken_out(text, wanted):
    assert without_pointers(text, {"a"}, joined) == wanted
