from functools import cache
from pathlib import Path

import pytest
from report.writers import specimen
from report.writers.specimen import render

from reportgen.study.schema import Style


@pytest.fixture(scope="session")
def document():
    return specimen.full()


@pytest.fixture(scope="session")
def report(document, tmp_path_factory):
    """The specimen's file in a format, written once."""
    folder = tmp_path_factory.mktemp("reports")

    @cache
    def written(suffix):
        path = folder / f"report{suffix}"
        path.write_bytes(render(suffix, specimen.RESULTS, document, Style(paper="Letter"), Path()))
        return path

    return written
