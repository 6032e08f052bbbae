"""Turn a study's `[[model]]` tables into the sources of its models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from reportgen.data.coding import Coding
from reportgen.data.needs import Needs
from reportgen.errors import InputError, setting
from reportgen.formula.syntax import parse_formula
from reportgen.models.objects import adapted
from reportgen.models.objects.values import Rows
from reportgen.models.sources.base import Modelled, ModelSource
from reportgen.models.sources.column import ColumnSource
from reportgen.models.sources.equation import EquationSource
from reportgen.models.sources.estimator import EstimatorSource
from reportgen.models.sources.fitted import FittedSource
from reportgen.models.sources.formula import FormulaSource
from reportgen.models.sources.stored import StoredSource
from reportgen.study import schema
from reportgen.study.inputs import Inputs


def sources_of(study: schema.Study, inputs: Inputs) -> list[ModelSource]:
    sources = [_source(study, settings, inputs) for settings in study.model]
    if study.data.missing == "impute" and not any(each.needs.imputes for each in sources):
        raise InputError(
            "Imputation is learnt with a model, and no model here was built with it: leave out "
            f"{setting('missing', 'impute')}."
        )
    return sources


def _source(study: schema.Study, settings: schema.ModelSettings, inputs: Inputs) -> ModelSource:
    passed = inputs.estimators.get(settings.name)
    if settings.estimator and passed is None:
        raise InputError(
            f'Model "{settings.name}" is a Python object, which a study file cannot hold: pass it to reportgen.fit.'
        )
    if settings.predictors and settings.estimator:
        return EstimatorSource(study, settings, parse_formula(settings.predictors), passed)
    if settings.predictors:
        return FormulaSource(study, settings, parse_formula(settings.predictors))
    if settings.equation:
        return EquationSource(study, settings, settings.equation)
    if settings.results:
        return StoredSource.read(study, settings, inputs.folder / settings.results)
    if settings.prediction:
        return ColumnSource(study, settings)
    offered = [str(column) for frame in inputs.frames.values() for column in frame]
    return FittedSource(study, settings, adapted(passed, offered))


def check_sources(sources: Sequence[ModelSource], outcome: Modelled, coding: Coding) -> None:
    """Refuse settings that do not suit this outcome."""
    for source in sources:
        if source.settings.scale and not outcome.link.is_risk:
            raise InputError(
                f'Model "{source.settings.name}" is for a {outcome.name} outcome, whose predictions are in its own '
                f"units: leave out {setting('scale')}."
            )
        source.check(outcome, coding.event, coding.other_values)


def needs_of_rows(sources: Sequence[ModelSource], outcome: Modelled, tables: Mapping[str, Rows]) -> Iterator[Needs]:
    """What the models need of a row. The columns in which a model fills its own gaps count as imputed."""
    for source in sources:
        needs = source.needs
        if tolerated := source.tolerated_gaps(outcome, tables):
            yield replace(needs, columns=[name for name in needs.columns if name not in tolerated])
            yield replace(needs, columns=tolerated, imputes=True)
        else:
            yield needs
