"""What multiple imputation does not go with."""

from collections.abc import Iterator

from reportgen.errors import setting
from reportgen.study.schema import Study


def imputation_problems(study: Study) -> Iterator[str]:
    data = study.data
    multiple = setting("missing", "multiple")
    if data.imputed_sets in {*study.outcome.columns, *data.grouping, data.id} - {None}:
        yield f'Column "{data.imputed_sets}" has another part to play: correct {setting("imputed_sets")}.'
    if "multiple" not in (data.missing, *(each.missing for each in study.sensitivity_analysis)):
        if data.imputations is not None:
            yield f"{setting('imputations')} counts the sets of multiple imputation: add {multiple}, or take it out."
        return
    for model in study.model:
        if model.estimator or model.method == "tree":
            yield (
                f'Model "{model.name}" is {"an estimator" if model.estimator else "a tree"}, which has no coefficients '
                f"for multiple imputation to pool: validate it in a study of its own, with "
                f"{setting('missing', 'impute' if model.predictors else 'complete-case')}."
            )
    if all(model.prediction for model in study.model) and not data.imputed_sets:
        yield (
            f"Multiple imputation fills in predictors, and a column of predictions has none: give the model as "
            f"{setting('equation')}, or leave out {multiple}."
        )
