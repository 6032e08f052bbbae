"""Periods without data show in the figures and the text, and only where the names prove them."""

import numpy as np
import pytest
from monitoring.portfolios import loans, monitored, text_of

from reportgen.data.time_order import after_gaps
from reportgen.report.building import build_document


@pytest.mark.parametrize(
    ("levels", "resumed"),
    [
        ("2025-Q3, 2025-Q4, 2026-Q1", ""),
        ("2025-Q2, 2025-Q3, 2026-Q1", "2026-Q1"),
        ("2Q25, 3Q25, 1Q26", "1Q26"),
        ("Q4 2023, Q4 2024, Q4 2025", ""),
        ("2025 H1, 2025 H2, 2026 H1", ""),
        ("Nov-25, Dec-25, Jan-26, Mar-26", "Mar-26"),
        ("Jan-25, Feb-25, Jan-26", "Jan-26"),
        ("2025-11, 2025-12, 2026-01", ""),
        ("202511, 202512, 202601, 202604", "202604"),
        ("2026-01-31, 2026-02-28, 2026-03-31", ""),
        ("20260131, 20260228, 20260430", "20260430"),
        ("2025-W51, 2025-W52, 2026-W01", ""),
        ("2020-W52, 2020-W53, 2021-W01", ""),
        ("2010, 2015, 2020", ""),
        ("2016, 2017, 2020, 2021, 2024", "2020, 2024"),
        ("Wave 1, Wave 2, Wave 4", "Wave 4"),
        ("early, middle, late", ""),
        ("2020, 2026", ""),
    ],
)
def test_gaps_are_read_from_the_names(levels, resumed):
    assert after_gaps(levels.split(", ")) == set(filter(None, resumed.split(", ")))


def first_panel(report):
    [figure] = [each for each in build_document(report.results).figures if each.key == "trend"]
    return figure.drawn.axes[0]


def test_the_axis_and_its_lines_are_broken_at_a_gap():
    report = monitored(loans(1200).query("quarter != '2026-Q3'"))
    axes = first_panel(report)
    assert [(each.get_text(), each.get_position()[0]) for each in axes.texts] == [("//", 2)]
    np.testing.assert_array_equal(axes.lines[0].get_xdata(), [0, 1, np.nan, 3])
    assert "three periods with data from 2026-Q1 to 2026-Q4" in text_of(report)
    assert "The axis is broken" in text_of(report)


def test_unbroken_periods_get_no_mark():
    report = monitored(loans(1200))
    assert not first_panel(report).texts
    assert "four periods from 2026-Q1" in text_of(report)
    assert "broken" not in text_of(report)
