import shutil

import numpy as np
import pandas as pd
import pytest
from browser import Browser

from reportgen.report.writers.export.calculator import calculator

_ENTER = """(rows) => rows.map((row) => {
  const form = document.querySelector("form:not([hidden])");
  for (const field of form.querySelectorAll("input, select")) {
    const text = row[field.dataset.column];
    if (text === undefined) continue;
    if (field.options) field.selectedIndex = [...field.options].findIndex((option) => option.text === text);
    else field.value = text;
  }
  form.dispatchEvent(new Event("input"));
  return Object.fromEntries([...form.querySelectorAll("[data-number]")].map((at) => [at.dataset.number, at.value]));
})"""


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
    started = Browser(program, tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


def _typed(value):
    if pd.isna(value):
        return ""
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        self.path = path

    def open(self, report, **size):
        made = calculator(report.results)
        assert made.page, made.omissions
        self.path.write_bytes(made.page)
        self.browser.open(self.path, **size)
        return self

    def enter(self, rows):
        """The page's numbers, at full precision, for each row of a frame."""
        typed = [{name: _typed(value) for name, value in row.items()} for row in pd.DataFrame(rows).to_dict("records")]
        batches = np.array_split(np.array(typed), 1 + len(typed) // 40)
        shown = [each for batch in batches for each in self.browser.run(_ENTER, batch.tolist())]
        return pd.DataFrame(shown).astype(float)

    def choose(self, model):
        self.browser.run(
            "(name) => { chooser.value = name; chooser.dispatchEvent(new Event('change')); }",
            model,
        )

    def text(self, selector="body"):
        return self.browser.run("(selector) => document.querySelector(selector).innerText", selector)

    @property
    def columns(self):
        return self.browser.run(
            "() => [...document.querySelectorAll('form:not([hidden]) [data-column]')].map((at) => at.dataset.column)"
        )


@pytest.fixture
def page(browser, tmp_path):
    """No test may leave a script's error, a blocked resource or a request for anything but the file."""
    browser.events.clear()
    opened = Page(browser, tmp_path / "calculator.html")
    yield opened
    assert browser.heard("Runtime.exceptionThrown") == []
    assert browser.heard("Log.entryAdded") == []
    asked = {each["request"]["url"] for each in browser.heard("Network.requestWillBeSent")}
    assert {url for url in asked if not url.startswith("data:")} <= {opened.path.as_uri()}  # a date field has an icon
