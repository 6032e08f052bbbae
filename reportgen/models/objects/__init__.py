"""Objects passed from Python. A new kind gets an adapter in a module of its own, and a place in `ADAPTERS`."""

from reportgen.models.objects.adapter import Adapter
from reportgen.models.objects.scikit_learn import ScikitLearn
from reportgen.models.objects.scikit_survival import ScikitSurvival
from reportgen.models.objects.statsmodels_result import StatsmodelsResult

# The first that accepts an object gets it.
ADAPTERS: tuple[type[Adapter], ...] = (StatsmodelsResult, ScikitSurvival, ScikitLearn)


def adapted(fitted: object) -> Adapter:
    return next(adapter(fitted) for adapter in ADAPTERS if adapter.accepts(fitted))
