import numpy as np
from clinic import NO_RESAMPLING, clinic

import reportgen
from reportgen.results.json import results_json


def test_a_note_on_spellings_does_not_name_a_small_cluster():
    frame = clinic()
    frame.loc[:3, "ward"] = ["Hospice", "Hospice", "hospice", "Hospice"]
    report = reportgen.score(frame, outcome="died", prediction="risk", cluster="ward")
    assert "Names of clusters" in report.findings.query("code == 'file_read'")["text"].item()
    assert b"ospice" not in results_json(report.results)


def test_a_competing_event_coded_9_is_no_code_for_missing():
    frame = clinic()
    frame["status"] *= np.where(frame.index % 4, 1, 9)
    report = reportgen.fit(frame, "Surv(years, status) ~ age", horizon=3, competing=[9], **NO_RESAMPLING)
    assert report.results.samples[0].competing_events == (frame["status"] == 9).sum()
