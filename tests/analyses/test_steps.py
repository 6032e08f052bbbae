"""What holds for the analyses together."""

from clinic import NO_RESAMPLING, clinic

import reportgen
from reportgen.results.performance import CurvePoint, Estimate, HypothesisTest

DATA = clinic()


def test_only_rows_that_depend_on_the_horizon_name_it():
    results = reportgen.fit(DATA, "Surv(years, status) ~ age", horizon=3, **NO_RESAMPLING).results
    assert {row.horizon for row in results.rows(CurvePoint) + results.rows(Estimate, name="brier")} == {3}
    of_the_fit = results.rows(Estimate, name="aic") + results.rows(HypothesisTest, name="proportional_hazards")
    assert {row.horizon for row in of_the_fit} == {None}


def test_imputed_fits_get_a_complete_case_twin_and_no_nested_test(tmp_path):
    DATA.assign(age=DATA.age.mask(DATA.index % 5 == 0)).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "study.toml").write_text(
        """
        data = { development = "rows.csv", missing = "impute" }
        outcome = { column = "died" }
        validation = { bootstrap = 0, folds = 0, split = 0 }
        model = [{ name = "small", predictors = "marker" }, { name = "large", predictors = "marker + age" }]
        """
    )
    results = reportgen.run(tmp_path / "study.toml").results
    assert not results.rows(HypothesisTest, name="nested")
    assert [each.parent for each in results.models if each.role == "complete_case"] == ["small", "large"]
