import numpy as np
import pytest
import statsmodels.api as sm
from bedside import is_named_by, prose_of, stored_predictions
from clinic import NO_RESAMPLING, clinic, coefficients, value

import reportgen
from reportgen import InputError
from reportgen.models.points import ChartTrainer
from reportgen.results.bedside import ChartPoints, ChartTotal
from reportgen.results.performance import Difference

CHART = "model/points"


def patients(rows=400, seed=0):
    random = np.random.default_rng(seed)
    frame = clinic(rows, seed)
    return frame.assign(
        nodes=random.poisson(2 * frame.marker) * (random.random(rows) < 0.7),
        grade=1 + random.binomial(2, frame.risk),
        change=(random.normal(0, 0.01, rows) + frame.risk / 20 - 0.03).round(4),
    )


DATA = patients()


def total_by_hand(report, subject):
    entries = report.results.rows(ChartPoints)
    cells = [{each.column: each.level, **each.given} for each in entries]
    applying = [
        entry
        for entry, cell in zip(entries, cells, strict=True)
        if all(is_named_by(label, subject[column]) for column, label in cell.items())
    ]
    assert len(applying) == len({frozenset(cell) for cell in cells})  # exactly one of each table
    return sum(each.points for each in applying)


@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("died ~ age + sex + log(marker) + nodes + grade + change", {}),
        ("died ~ rcs(age, 4) * sex + factor(grade) + (nodes > 0)", {}),
        ("died ~ sex * (age + marker) + (ward == 'east')", {"method": "firth"}),
        ("died ~ age * marker + sex:ward", {"method": "ridge"}),
        ("died ~ ns(age, 3) + cut(marker, c(0, 0.77, 2, Inf)) + offset(change * 20)", {}),
        ("died ~ age + sex + ward + nodes", {"select": "backward"}),
        ("pressure ~ age + (age > 65) + sex", {}),
        ("Surv(years, status) ~ age + sex + marker", {"horizon": 3}),
    ],
)
def test_adding_up_the_chart_gives_the_stored_prediction(formula, settings):
    report = reportgen.fit(DATA, formula, points=True, **settings, **NO_RESAMPLING)
    new = patients(150, seed=1)
    table = {row.total: row.prediction for row in report.results.rows(ChartTotal)}
    totals = [total_by_hand(report, subject) for _, subject in new.iterrows()]
    predictions = stored_predictions(report, new, CHART)
    assert predictions == pytest.approx([table[each] for each in totals], rel=1e-12)
    assert len(set(predictions)) == len(set(totals))  # equal totals tie exactly
    assert np.corrcoef(predictions, stored_predictions(report, new))[0, 1] > 0.9


def test_points_are_the_effects_at_the_medians_of_round_bands():
    report = reportgen.fit(DATA, "died ~ age + sex", points=True, **NO_RESAMPLING)
    bands = report.chart_points.query("column == 'age'")
    assert list(bands.level) == ["< 45", *(f"{low} to < {low + 5}" for low in range(45, 75, 5)), "≥ 75"]
    risks = report.chart_totals.prediction
    unit = np.diff(np.log(risks / (1 - risks)))[0]
    medians = np.array([DATA.age[[is_named_by(band, age) for age in DATA.age]].median() for band in bands.level])
    slopes = coefficients(report)
    assert list(bands.points) == list(np.rint(slopes["age"] * (medians - medians[0]) / unit))
    assert list(report.chart_points.query("column == 'sex'").points) == [0, round(slopes["sex[male]"] / unit)]
    assert value(report, "apparent", "oe_ratio", CHART) == pytest.approx(1)


def test_each_refit_is_the_chart_that_its_own_rows_give(monkeypatch):
    seen = []
    retrain = ChartTrainer.retrain

    def watched(self, matrix, counts, seeds):
        refits = retrain(self, matrix, counts, seeds)
        seen.extend((self.chart, *each) for each in zip(counts, refits.predictions.link.copy(), strict=True))
        return refits

    monkeypatch.setattr(ChartTrainer, "retrain", watched)
    reportgen.fit(DATA, "died ~ age + sex", points=True, bootstrap=10, folds=3, repeats=1, split=0.3, jobs=1)
    assert len(seen) == 10 + 3 + 1
    columns = np.column_stack([np.ones(len(DATA)), DATA.age, DATA.sex == "male"])
    for chart, counts, link in seen:
        rows = np.repeat(np.arange(len(DATA)), counts.astype(int))
        slopes = sm.Logit(DATA.died.to_numpy()[rows], columns[rows]).fit(disp=False).params[1:]
        scoring = chart.scoring(slopes[None])
        age_points, sex_points = (each[0] for each in scoring.points)
        totals = age_points[np.digitize(DATA.age, range(45, 80, 5))] + sex_points[columns[:, 2].astype(int)]
        sums = scoring.unit[0] * totals
        intercept = sm.GLM(DATA.died.to_numpy()[rows], columns[rows, :1], sm.families.Binomial(), sums[rows]).fit()
        assert link == pytest.approx(sums + intercept.params, abs=1e-3)


def test_it_is_judged_everywhere_beside_the_full_model(tmp_path):
    other = patients(seed=2)
    gappy = DATA.assign(age=DATA.age.mask(DATA.index % 9 == 0), sex=DATA.sex.mask(DATA.index % 11 == 0))
    settings = {"external": {"Basel": other}, "missing": "impute", "bootstrap": 20, "folds": 3, "split": 0.3}
    report = reportgen.fit(gappy, "died ~ age + sex + marker", points=True, **settings)
    assert (report.results.model(CHART).parent, report.results.model(CHART).role) == ("model", "points")
    for sample in ("bootstrap", "cross_validation", "split", "Basel"):
        [gap] = report.results.rows(Difference, model=CHART, against="model", sample=sample, name="c")
        assert gap.estimate == pytest.approx(value(report, sample, "c", CHART) - value(report, sample, "c"))
        assert gap.lower < gap.estimate < gap.upper
    assert f"In Basel, c was {value(report, 'Basel', 'c', CHART):.3f}" in prose_of(report)

    report.save(tmp_path / "results.json")
    later = reportgen.score(other, outcome="died", results=tmp_path / "results.json", results_model=CHART)
    assert later.measures.query("name == 'c'").estimate.iloc[0] == value(report, "Basel", "c", CHART)

    plain = reportgen.fit(gappy, "died ~ age + sex + marker", **settings)
    assert plain.results.measures == tuple(row for row in report.results.measures if row.model != CHART)
    assert plain.results.findings == report.results.findings
    assert "points chart" not in prose_of(plain).lower()


def test_a_chart_takes_the_new_levels_that_its_model_takes():
    other = patients(seed=2).replace({"west": "annexe"})
    report = reportgen.fit(DATA, "died ~ age + (ward == 'east')", points=True, external={"B": other}, **NO_RESAMPLING)
    assert value(report, "B", "c", CHART) > 0.6


def test_a_model_without_predictors_has_no_chart_to_show():
    report = reportgen.fit(DATA, "died ~ ward", select="backward", points=True, bootstrap=10, folds=0, split=0)
    assert "no predictor is left" in prose_of(report)


def test_refusals():
    competing = DATA.assign(status=DATA.status * (1 + DATA.index % 2))
    with pytest.raises(InputError, match="no single total of points"):
        reportgen.fit(competing, "Surv(years, status) ~ age", horizon=3, event=1, competing=[2], points=True)
    with pytest.raises(InputError, match=r"would need .* entries"):
        reportgen.fit(DATA, "died ~ age * marker * change", points=True, **NO_RESAMPLING)
