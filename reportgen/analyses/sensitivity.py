"""Sensitivity analyses: the whole study again, with further exclusions or another handling of missing values."""

from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.errors import InputError
from reportgen.results.cohort import SensitivityEstimate
from reportgen.results.tables import Results
from reportgen.study.schema import SensitivityAnalysis, Study


def varied(study: Study, analysis: SensitivityAnalysis) -> Study:
    """The criteria judge the main analysis alone."""
    exclude = study.data.exclude | analysis.exclude
    study = study.with_data(exclude=exclude, missing=analysis.missing or study.data.missing)
    return study.model_copy(update={"criterion": [], "sensitivity_analysis": []})


@contextmanager
def refusing_by_name(analysis: SensitivityAnalysis) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f'The sensitivity analysis "{analysis.name}" cannot be run; change it or take it out. {error}'
        ) from None


def estimates(analysis: SensitivityAnalysis, results: Results) -> Iterator[SensitivityEstimate]:
    """From the results of that analysis."""
    for row in results.table("measures"):
        sample = results.sample(row.sample)
        yield SensitivityEstimate(**vars(row), analysis=analysis.name, used=sample.used, events=sample.events)
