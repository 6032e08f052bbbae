"""What became of the rows that lack a predictor."""

from collections.abc import Sequence

from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT


def complete_case_twins(results: Results, model: ModelSummary, external: Sequence[str] = ()) -> list[ModelSummary]:
    """The model made from complete rows alone, where the development data or these samples had others."""
    if not was_imputed(results, external):
        return []
    return results.rows(ModelSummary, role="complete_case", parent=model.name)


def was_imputed(results: Results, external: Sequence[str] = ()) -> bool:
    """In the development data, or in one of these samples."""
    return any(each.incomplete for each in results.samples if each.sample in (DEVELOPMENT, *external))


def incomplete_rows(results: Results, sample: SampleSummary) -> int:
    """Those used although they lack a predictor, whether it was imputed or left to a model."""
    left = results.rows(Finding, code="missing_left_to_estimator", sample=sample.sample)
    return max([sample.incomplete, *(each.values["rows"] for each in left)])


def gaps_left_to_models(results: Results) -> bool:
    """Whether incomplete rows were used only because the models deal with missing values themselves."""
    return results.study.data.missing != "impute" and any(model.takes_missing for model in results.own_models)
