"""What the report says of rows that were cut, excluded or incomplete. pandas counts them again."""

from functools import cache
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from report.studies import AWKWARD, document, formula, prose, run, subjects

import reportgen
from reportgen.report.building import build_document
from reportgen.report.document import Number, Paragraph, RowGroup, flatten
from reportgen.report.figures import render
from reportgen.results.judgements import Finding

LONG_REASON = "Transferred from another hospital more than 24 hours after the onset of symptoms, without imaging"
EXCLUDE = {"Under 45": "age < 45", LONG_REASON: "age < 50 & sex == 'male'"}
UNSAMPLED = {"bootstrap": 0, "folds": 0, "split": 0}


def registry():
    frame = subjects(1200)
    return frame.assign(
        site=frame.index % 12,
        person=frame.index // 2,
        marker=frame.marker.mask(frame.index % 25 == 0),
        pressure=frame.pressure.mask(frame.index % 7 == 0),
    )


def made(data, frame=None, external=None, **study):
    study = {"model": [formula()], "validation": UNSAMPLED} | study
    return run(registry() if frame is None else frame, external, data, **study).results


def cut(samples):
    first = {"path": "development.csv", "where": "site == 0"}
    others = {f"Site {site}": {"where": f"site == {site}"} for site in range(1, samples)}
    return {"development": first, "external": others, "exclude": EXCLUDE}


@cache
def cut_document(samples):
    return build_document(made(cut(samples)))


def said(built, key):
    [section] = [each for each in built.sections if each.key == key]
    texts = []
    for block in flatten((section,)):
        texts += [block.text] if isinstance(block, Paragraph) else [item.text for item in getattr(block, "items", ())]
    return " ".join(map(built.plain, texts)).replace("\xa0", " ")


def rows(built, key):
    [table] = [each for each in built.tables if each.key == key]
    return [row for row in table.rows if not isinstance(row, RowGroup)]


def counts(built, key="characteristics"):
    return {row[0]: [cell.value for cell in row[1:] if isinstance(cell, Number)] for row in rows(built, key)}


def diagrams(built):
    return [each for each in built.figures if each.key.startswith("flow")]


def recounted(site):
    """Read, excluded, for each reason, eligible, missing, analysed, events."""
    read = registry().query(f"site == {site}")
    adults = read.query("age >= 45")
    eligible = adults.query("age >= 50 or sex != 'male'")
    used = eligible.dropna(subset="marker")
    reasons = [len(read) - len(adults), len(adults) - len(eligible)]
    return [len(read), sum(reasons), *reasons, len(eligible), len(eligible) - len(used), len(used), used.died.sum()]


@pytest.mark.parametrize("samples", [1, 2, 5, 12])
def test_each_column_of_the_diagram_counts_down_from_the_rows_read(samples):
    columns = []
    for diagram in diagrams(cut_document(samples)):
        numbers = [each for each in diagram.drawn.axes[0].texts if each.get_horizontalalignment() == "right"]
        by_place = {}
        for each in sorted(numbers, key=lambda each: each.get_position()):
            by_place.setdefault(each.get_position()[0], []).append(int(each.get_text()))
        columns += by_place.values()
    assert columns == [recounted(site) for site in range(samples)]


def assert_legible(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [each.get_window_extent(renderer).padded(0, -1) for each in figure.axes[0].texts]
    assert all(figure.bbox.contains(box.x0, box.y0) and figure.bbox.contains(box.x1, box.y1) for box in boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert render.printed_width(figure) == pytest.approx(figure.get_figwidth() * 25.4)


@pytest.mark.parametrize("samples", [1, 3, 5, 12])
def test_no_words_of_the_diagram_collide_or_are_lost(samples):
    for diagram in diagrams(cut_document(samples)):
        assert_legible(diagram.drawn)
        printed = " ".join(each.get_text() for each in diagram.drawn.axes[0].texts)
        assert LONG_REASON in printed
        assert printed.count("development.csv") == 1
        assert "site == " in printed


def test_the_diagram_holds_awkward_text():
    [diagram] = diagrams(build_document(made({"exclude": {AWKWARD: "age < 45", "x" * 150: "age > 80"}})))
    assert_legible(diagram.drawn)
    assert render.pdf(diagram.drawn).startswith(b"%PDF")


def test_the_diagram_tells_subjects_from_rows():
    built = build_document(made({"id": "person", "as_is": ["person"]}))
    [diagram] = diagrams(built)
    printed = [each.get_text() for each in diagram.drawn.axes[0].texts]
    assert printed[-6:-2] == ["Rows analysed", "1,152", "Subjects", "600"]
    assert "all counts but that of subjects are of rows" in built.plain(diagram.caption)


def test_table_1_has_the_counts_only_where_there_is_no_diagram(monkeypatch):
    assert "Subjects selected" not in counts(cut_document(2))
    monkeypatch.setattr("reportgen.report.flow._MOST_DRAWN_SAMPLES", 1)
    read, _, young, transferred, _, missing, used, _ = (
        [str(a), str(b)] for a, b in zip(recounted(0), recounted(1), strict=True)
    )
    assert list(counts(build_document(made(cut(2)))).items())[:5] == [
        ("Subjects selected", read),
        ("Excluded: Under 45", young),
        (f"Excluded: {LONG_REASON}", transferred),
        ("Left out for missing values", missing),
        ("Subjects used", used),
    ]


def test_exclusions_are_counted_apart_from_missing_values():
    built = cut_document(2)
    read, excluded, _, _, eligible, missing, used, events = recounted(0)
    assert said(built, "data").startswith(
        f"Of {read} subjects in the development data, {excluded} were excluded and {missing} had missing values, "
        f"leaving {used} for analysis ({events} events)."
    )
    assert rows(built, "missing")[0][2] == Number(str(missing), f"{missing / eligible:.1%}")


def test_many_samples_are_counted_in_one_sentence():
    read, excluded, _, _, _, missing, used, events = map(sum, zip(*map(recounted, range(1, 5)), strict=True))
    assert (
        f"{excluded} were excluded and {missing} had missing values, leaving {used} for analysis ({events} events;"
    ) in said(cut_document(5), "data").partition(f"Of {read} subjects in four samples, ")[2]


def test_exclusions_alone_are_never_called_missing_values():
    built = build_document(made({"exclude": {"Under 45": "age < 45"}}, subjects()))
    excluded = (subjects().age < 45).sum()
    assert f"{excluded} were excluded, leaving" in said(built, "data")
    assert "Left out for missing values" not in counts(built)
    assert "No values were missing among the eligible subjects." in said(built, "data")
    limitations = said(built, "conclusions")
    assert f"a criterion for exclusion ({excluded} subjects here)" in limitations
    assert "with missing values" not in limitations


def test_no_finding_counts_an_excluded_row_as_incomplete():
    _, _, _, _, eligible, missing, _, _ = recounted(0)
    [finding] = made(cut(1)).rows(Finding, code="rows_dropped", sample="development")
    assert (finding.values["lost"], finding.values["rows"]) == (missing, eligible)


def test_a_cut_alone_is_stated_and_drawn():
    built = build_document(made({"development": {"path": "development.csv", "where": "age > 50"}}, subjects()))
    assert "where age was above 50" in said(built, "methods")
    assert len(diagrams(built)) == 1


def test_a_study_that_uses_every_row_has_no_diagram_and_no_further_words():
    assert not diagrams(document("plain"))
    assert "All 400 subjects in the development data were analysed" in prose("plain", "data")
    for word in ("Participants.", "Preparation", "Sensitivity analys", "exclusion", "other subjects"):
        assert word not in prose("plain", "methods") + prose("plain", "conclusions") + prose("plain", "data")


def test_limitations_name_only_the_samples_of_the_development_file():
    assert "The validation in Site 1 used other subjects from the source" in said(cut_document(2), "conclusions")
    elsewhere = {"external": {"Basel": {"path": "0.csv", "where": "age > 50"}}}
    built = build_document(made(elsewhere, external={"Basel": subjects(seed=3)}))
    assert "other subjects" not in said(built, "conclusions")


def test_the_methods_state_each_criterion():
    assert (
        "The development data were the subjects in the source data set where site was 0. The sample Site 1 was the "
        "subjects in the same data set where site was 1. Subjects were excluded by two criteria, in this order: "
        "“Under 45” (age was below 45); "
        f"“{LONG_REASON}” (age was below 50 and sex was “male”)."
    ) in said(cut_document(2), "methods")


def test_samples_cut_from_one_data_frame_share_it():
    where = {"development": "site < 6", "Later": "site >= 6"}
    fitted = reportgen.fit(registry(), "Surv(years * 12, status == 1) ~ age", horizon=24, where=where, **UNSAMPLED)
    built = build_document(fitted.results)
    assert "where site was below 6. The sample Later was the subjects in the same data set" in said(built, "methods")
    assert "The outcome was the event defined by status == 1 by" in said(built, "methods")
    assert "was derived" not in said(built, "methods")
    assert [each.get_text() for each in diagrams(built)[0].drawn.axes[0].texts].count("Data set") == 1


@cache
def prepared():
    data = {
        "external": {"Basel": {"path": "0.csv", "derive": {"decades": "alter / 10"}}},
        "missing_codes": {"pressure": [999]},
        "derive": {"decades": "age / 10", "high": "marker > 1"},
        "levels": {"stage": {"Late": ["III", "II"], "Early": "I"}, "centre": list("EDCBA")},
        "labels": {"decades": "Age"},
        "describe": ["centre", "pressure"],
    }
    basel = subjects(seed=4).rename(columns={"age": "alter"})
    frame = registry().assign(marker=subjects(1200).marker)
    return build_document(made(data, frame, {"Basel": basel}, model=[formula("decades + high + stage")]))


def test_the_methods_state_each_derivation_and_merge():
    assert (
        "The code 999 was read as missing in pressure. In Basel, Age was derived as alter / 10, "
        "in place of the study's definition. Age was derived as age / 10. The column high was "
        "derived as marker > 1. The levels of stage were Late (merging III and II) and Early (coded I). Missing values."
    ) in said(prepared(), "methods")


def test_table_1_has_the_authors_levels_and_the_described_columns():
    table = counts(prepared())
    assert [label for label in table if label in set("ABCDE")] == list("EDCBA")
    assert table["stage: Early"][0] == str((registry().stage == "I").sum())
    assert table["pressure: missing"] == [str(registry().pressure.isna().sum()), "0"]
    assert "centre: missing" not in table


def test_the_methods_state_how_dates_were_read():
    frame = subjects().assign(born="01/02/50", seen=lambda each: 20_000 + each.index)
    data = {"dates": "day-first", "latest_year": 2020, "date_origins": {"seen": "1960-01-01"}}
    built = build_document(made(data | {"derive": {"days": "seen - born"}, "describe": ["days"]}, frame))
    assert (
        "Dates were read with the day before the month. A year of two digits was taken as the latest such year up to "
        "2020. The numbers in seen were read as days since 1960-01-01."
    ) in said(built, "methods")


def test_the_methods_state_the_codes_of_the_outcome():
    frame = subjects().assign(status=lambda each: each.status + 10 * (each.index % 2))
    outcome = {"column": "status", "time": "years", "horizon": 3, "event": [1, 11], "censored": [0, 2, 10, 12]}
    assert (
        "The codes 1 and 11 each counted as the event. Follow-up that ended with the code 0, 2, 10 or 12 was censored."
    ) in said(build_document(made({}, frame, outcome=outcome)), "methods")


def checklist(built):
    return {row[0]: built.plain(row[2]).replace("\xa0", " ") for row in rows(built, "checklist")}


def test_the_checklist_points_to_what_the_study_states():
    assert [checklist(cut_document(2))[item] for item in ("6b", "7", "20a")] == [
        "Section 2",
        "Section 1",
        "Section 1, Figure 3",
    ]
    assert [checklist(prepared())[item] for item in ("6b", "7", "20a")] == ["", "Section 1, Section 2", "Section 1"]


NARROW = {"Clear cases": "abs(marker) > 0.3", "Young or old": "abs(age - 60) > 6"}


@cache
def repeated():
    analyses = [{"name": "Narrow", "exclude": NARROW}, {"name": "Imputed", "missing": "impute"}]
    return build_document(made({}, external={"Basel": subjects(1500, 5)}, sensitivity_analysis=analyses))


def test_each_row_of_the_sensitivity_table_is_that_study_run_alone():
    table = counts(repeated(), "sensitivity-analyses")
    alone = {"Main analysis": {}, "Narrow": {"exclude": NARROW}, "Imputed": {"missing": "impute"}}
    [shown] = [each for each in repeated().tables if each.key == "sensitivity-analyses"]
    assert [each.heading for each in shown.columns[1:]] == list(alone)
    for column, data in zip(zip(*table.values(), strict=True), alone.values(), strict=True):
        results = made(data, external={"Basel": subjects(1500, 5)})
        headline = counts(build_document(results), "headline")
        assert column[:2] == (f"{results.sample('Basel').used:,}", str(results.sample("Basel").events))
        assert column[2:] == tuple(value for [value] in headline.values())


def test_each_sensitivity_analysis_says_what_changed_and_what_moved():
    narrow = (
        "The analysis “Narrow” also excluded “Clear cases” (abs(marker) > 0.3); “Young or old” (abs(age - 60) > 6)."
    )
    imputed = "The analysis “Imputed” imputed missing predictors."
    assert f"{narrow} {imputed} A missing predictor was imputed once" in said(repeated(), "methods")
    narrowed, _, imputed = said(repeated(), "sensitivity").partition("In the analysis “Imputed”")
    assert narrowed.startswith(
        "In the analysis “Narrow”, the c statistic was 0.53 (95% CI 0.44 to 0.61) instead of 0.77,"
    )
    assert "lay outside the 95% intervals of the main analysis" in narrowed
    assert "every estimate lay within the 95% interval of the main analysis" in imputed
