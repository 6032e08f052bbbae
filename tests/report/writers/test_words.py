"""No word of a report stands in a writer: a house can reword each, in every format."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from report.writers import specimen
from report.writers.specimen import render

from reportgen.prose.book import built_in
from reportgen.prose.speaker import Speaker
from reportgen.report import document as d
from reportgen.report.words import Words
from reportgen.report.writers import DOCUMENT_SUFFIXES, format_of
from reportgen.report.writers.export import export_files
from reportgen.study.schema import Style


@pytest.fixture
def wordless(tmp_path):
    """A document with every word that a writer adds, each reworded to signs."""
    (tmp_path / "prose").mkdir()
    keys = [key for key, _ in built_in().items() if key.startswith(("furniture.", "export."))]
    words = dict.fromkeys(keys, "§") | {"furniture.page": '</> \\" {{ page }}/{{ pages }}', "furniture.language": "de"}
    (tmp_path / "prose" / "ours.toml").write_text("".join(f'{key} = "{x}"\n' for key, x in words.items()), "utf-8")
    wide = d.Table("t", "1", tuple(d.Column("2") for _ in range(30)), ((d.Number("3.0", "46%"),) * 30,))
    blocks = (wide, d.Items((d.Item("4", "serious"),)), d.SignOff(("5",)))
    document = replace(specimen.brief("0", *blocks), appendices=(d.Section("more", "6"),))
    return replace(document, kind="7", words=Words(Speaker(tmp_path)))


@pytest.mark.parametrize("suffix", DOCUMENT_SUFFIXES)
def test_a_report_prints_no_word_of_its_own(wordless, suffix):
    printed = format_of(suffix).read_printed(render(suffix, specimen.RESULTS, wordless, Style(), Path()))
    text = " ".join(printed.lines)
    assert set(re.findall("[A-Za-z]{2,}", text)) <= {"results", "json", "study", "toml"}
    assert suffix == ".html" or '</> " 1/' in text


def test_nor_does_the_export(wordless):
    texts = [content.decode() for name, content in export_files(wordless).items() if name.endswith((".txt", ".csv"))]
    assert re.findall("[A-Za-z]{2,}", " ".join(texts)) == []
