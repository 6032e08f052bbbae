"""What a device's reviewer and a bank's validator look for, and what they do not want."""

import re
from functools import cache

import pytest
from monitoring.portfolios import loans, monitored, on_now
from report.studies import chosen, formula, run, subjects, under, words_of

from reportgen.report import terminal
from reportgen.report.building import build_document
from reportgen.report.document import Facts, Table


@cache
def device(column, sites=3, as_cluster=False):
    frame = subjects(900).assign(**{column: [f"Place {row % sites}" for row in range(900)]})
    data = {"cluster": column} if as_cluster else {"subgroups": ["sex", column]}
    model = {"prediction": "marker", "scale": "score", "cutoffs": [0]}
    return run(
        None, {"A": frame}, data | {"describe": ["marker"]}, model=[model], report={"outline": "diagnostic"}
    ).results


def by_site(results):
    """Page one's table and line, each of them or None."""
    built = build_document(results)
    table = next((each for each in built.front if isinstance(each, Table) and each.key == "page-one-sites"), None)
    pairs = (pair for each in built.front if isinstance(each, Facts) for pair in each.pairs)
    return table, next((built.plain(value) for name, value in pairs if name.startswith("By ")), None)


def sensitivities(results, column):
    sites = [each for each in results.groups if each.column == column]
    return {each.level: results.measure("model", "A", "sensitivity", 0, each.group).estimate for each in sites}


@pytest.mark.parametrize(("column", "as_cluster"), [("site", False), ("unit", True)])
def test_page_one_of_a_device_has_each_site(column, as_cluster):
    results = device(column, as_cluster=as_cluster)
    table, line = by_site(results)
    expected = {level: f"{value:.1%}" for level, value in sensitivities(results, column).items()}
    assert {row[0]: row[3].value for row in table.rows} == expected
    assert line is None


def test_many_sites_get_their_range():
    results = device("site", sites=10)
    table, line = by_site(results)
    values = sensitivities(results, "site")
    lowest, highest = min(values, key=values.get), max(values, key=values.get)
    assert table is None
    assert line.startswith(
        f"Sensitivity from {values[lowest]:.1%} ({lowest}) to {values[highest]:.1%} ({highest}); spec"
    )


def test_other_subgroups_and_those_left_out_are_no_sites():
    assert by_site(device("batch")) == (None, None)
    assert by_site(under(device("site"), report={"outline": "diagnostic", "leave_out": ["subgroups"]})) == (None, None)


def test_a_tests_own_column_is_described_where_the_author_asks():
    assert "marker" in {each.column for each in device("site").characteristics}


def test_a_bank_gets_clinical_sample_sizes_only_when_it_asks():
    results = run(subjects(90), model=[formula("age + marker + stage + centre")], report={"outline": "credit"}).results
    text = words_of(build_document(results))
    assert "Riley" not in text
    assert "stable fit needs about" in text
    assert not any(key.startswith("riley") for key in build_document(results).citations)
    asked = build_document(under(results, report={"outline": "credit", "include": ["required_sizes"]}))
    assert "sample-size" in asked.labels
    assert "riley_development" in asked.citations
    assert "sample-size" in chosen("plain").labels


def test_the_terminal_gives_each_criterion_in_words_with_its_value_the_worst_first():
    criteria = [on_now("c", min=0.6), on_now("oe_ratio", group="quarter=*", on="estimate", max=0.5, name="Covered")]
    results = monitored(loans(1200), criterion=criteria).results
    lines = " ".join(terminal.summary(results).partition("Acceptance criteria\n")[2].split())
    assert lines.startswith("not met Covered: O/E ratio at most 0.5 (Now, each quarter): ")
    assert re.search(r"quarter\): the worst value was [\d.]+ \(.*?\), for quarter 2026-Q\d, judged on", lines)
    assert "Not met: 2026-Q1, 2026-Q2, 2026-Q3 and 2026-Q4. met c statistic at least 0.6 (Now): " in lines
    assert f"(Now): {results.measure('retail', 'Now', 'c').estimate:.3f} (" in lines
    assert "Acceptance" not in terminal.summary(monitored(loans(1200)).results)
