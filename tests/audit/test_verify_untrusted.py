import os
import pickle
from hashlib import sha256

import pandas as pd
import pytest
from audit.support import command, edit_results, edit_word, external_c

import reportgen
from reportgen import InputError
from reportgen.report.writers.file_format import LARGEST


def refused(report, words, **options):
    with pytest.raises(InputError, match=words):
        reportgen.verify(report, **options)


def edit_study(folder, change):
    return edit_results(folder / "report.json", lambda it: change(it["provenance"]["study"]))


def test_a_missing_input_is_refused(folder, capsys):
    (folder / "first.csv").unlink()
    assert command("verify", folder / "report.json") == 2
    said = capsys.readouterr()
    assert said.out == ""
    assert '"first.csv" (development); name the folder that holds it in --data' in said.err
    refused(folder / "report.json", "no folder", data=folder / "nowhere")


def test_a_run_from_a_frame_is_not_verifiable(folder):
    frame = pd.read_csv(folder / "first.csv")
    reportgen.fit(frame, "relapse ~ age", bootstrap=0, folds=0).save(folder / "frame.json")
    refused(folder / "frame.json", "not verifiable")


def test_an_estimator_is_never_loaded_whatever_the_mark_says(folder):
    refused(
        edit_study(folder, lambda study: study["model"][0].update(estimator="collections.Counter")), "not verifiable"
    )


def test_a_newer_format_is_refused(folder):
    refused(edit_results(folder / "report.json", lambda it: it.update(format=3)), "newer format")


def test_a_study_cannot_name_a_cluster(folder):
    refused(edit_study(folder, lambda study: study.update(scheduler="cluster")), 'no key "scheduler"')


@pytest.mark.parametrize("path", ["../first.csv", "{outside}", "..\\first.csv", "..", "first\0.csv"])
def test_a_path_in_the_study_is_refused(folder, path):
    path = path.format(outside=(folder / "first.csv").rename(folder.parent / "first.csv"))

    def change(content):
        content["provenance"]["study"]["data"]["development"]["path"] = path
        content["provenance"]["inputs"][0]["name"] = path

    refused(edit_results(folder / "report.json", change), "only base names")


def test_a_stored_model_outside_the_folder_is_refused(folder):
    refused(edit_study(folder, lambda study: study.update(model=[{"results": "../model.json"}])), "only base names")


def test_a_stored_model_is_never_unpickled(folder):
    (folder / "model.pkl").write_bytes(content := pickle.dumps({"format": 1}))

    def change(results):
        results["provenance"]["study"]["model"] = [{"name": "m", "results": "model.pkl"}]
        source = {"role": "model m", "name": "model.pkl", "sha256": sha256(content).hexdigest()}
        results["provenance"]["inputs"].append(source)

    refused(edit_results(folder / "report.json", change), "not a results.json")


@pytest.mark.skipif(os.name == "nt", reason="links and pipes need privileges on Windows")
def test_links_out_of_the_folder_and_pipes_are_not_opened(folder):
    (outside := folder.parent / "outside").mkdir()
    (folder / "first.csv").rename(outside / "first.csv")
    (folder / "first.csv").symlink_to(outside / "first.csv")
    (folder / "door").symlink_to(outside)
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "more" / "first.csv")
    refused(folder / "report.json", "No file")
    assert reportgen.verify(folder / "report.json", data=folder.parent)


@pytest.mark.parametrize("encoding", ["zlib", "../first.csv", "os.path", "a\0b"])
def test_an_encoding_is_only_a_text_encoding(folder, encoding):
    refused(edit_study(folder, lambda study: study["data"]["development"].update(encoding=encoding)), "first.csv")


def test_a_formula_runs_no_code(folder):
    refused(edit_study(folder, lambda study: study["model"][0].update(predictors="__import__('math')")), "cannot run")


def test_a_report_cannot_steer_the_terminal_or_forge_a_line(folder, capsys):
    text = "\x1b[2J\x9b\u202e\r\nVerified.\n\ud800"
    report = edit_results(folder / "report.json", lambda it: external_c(it).update(sample=text, **{text: 1}))
    assert command("verify", report) == 3
    assert command("verify", edit_study(folder, lambda study: study.update({text[:-1]: 1}))) == 2
    lines = "".join(capsys.readouterr()).split("\n")
    assert all(line.isprintable() and line != "Verified." for line in lines)


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"{}", b"\xff\xfe\x00", b'{"format": true}', b'{"format": 1, "provenance": 3}', b"[" * 100_000],
    ids=range(7),
)
def test_json_that_is_not_results(tmp_path, content):
    (tmp_path / "report.json").write_bytes(content)
    refused(tmp_path / "report.json", "does not hold results")


@pytest.mark.parametrize("opening", ['"measures": [],', '"x": NaN,', f'"x": {"[" * 200}{"]" * 200},'], ids=range(3))
def test_json_that_readers_could_take_differently(folder, opening):
    report = folder / "report.json"
    report.write_text("{" + opening + report.read_text("utf-8")[1:], "utf-8")
    refused(report, "does not hold results")


@pytest.mark.parametrize("change", [{"date": "0001-01-01"}, {"date": "soon"}, {"versions": []}, {"inputs": []}])
def test_a_malformed_provenance(folder, change):
    refused(edit_results(folder / "report.json", lambda it: it["provenance"].update(change)), "ask its author")


@pytest.mark.parametrize("findings", [None, 3, "text", [1], [[]], {"code": 1}])
def test_findings_that_cannot_be_hashed(folder, findings):
    report = edit_results(folder / "report.json", lambda it: it.update(findings=findings), reseal=False)
    refused(report, "does not hold results")


def test_oversized_results(folder, monkeypatch):
    monkeypatch.setitem(LARGEST, "results.json", 1000)
    refused(folder / "report.json", "larger than the limit")


def test_a_document_without_attachments(tmp_path):
    (tmp_path / "page.html").write_text("<p>c is 0.99</p>")
    refused(tmp_path / "page.html", "carries no results.json")


@pytest.mark.parametrize(
    "part",
    [b"<w:document", b" " * (2**26 + 1), b'<!DOCTYPE a [<!ENTITY b SYSTEM "first.csv">]><a>&b;</a>'],
    ids=range(3),
)
def test_damaged_or_oversized_pages(folder, monkeypatch, part):
    monkeypatch.setattr("reportgen.report.writers.render", lambda *_: b"")
    edit_word(folder / "report.docx", lambda parts: parts.update({"word/footnotes.xml": part}))
    refused(folder / "report.docx", "damaged or too large")
