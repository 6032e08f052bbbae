"""The methods and the limitations of multiple imputation."""

from collections.abc import Iterator, Sequence

from reportgen.limits import IMPUTING_LEVELS
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.sections.methodology.score_methods import any_calibration
from reportgen.results.imputation import ImputationSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT, method_of

_MOST_COLUMNS = 12
_MOST_COUNTS = 3  # of sets, that a sentence gives sample by sample


def imputation_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    if given := results.rows(ImputationSummary, given=True):
        yield prose.say("imputation.methods.given", sets=_sets(prose, given))
    if chained := results.rows(ImputationSummary, given=False):
        yield from _equations(prose, chained)
    yield from _pooling(prose)
    for summary in results.rows(ImputationSummary, sample=DEVELOPMENT):
        yield from _resampling(prose, summary)


def _sets(prose: Prose, summaries: Sequence[ImputationSummary]) -> Text:
    """'20 sets', or '46 sets in the development data and 41 in Basel'."""
    counts = sorted({each.sets for each in summaries})
    if len(counts) == 1 and len(summaries) == len(prose.results.imputations):
        return prose.say("imputation.methods.sets", least=counts[0], most=counts[0])
    if len(summaries) > _MOST_COUNTS:
        return prose.say("imputation.methods.sets", least=counts[0], most=counts[-1])
    return prose.words(
        prose.say("imputation.methods.sets_in", sets=each.sets, sample=each.sample, is_first=not place)
        for place, each in enumerate(summaries)
    )


def _equations(prose: Prose, summaries: Sequence[ImputationSummary]) -> Iterator[Text]:
    results = prose.results
    designs = [design for each in summaries if (design := results.design(each.sample))]

    def nouns(columns: Sequence[str]) -> Text:
        return prose.words(map(prose.noun, dict.fromkeys(columns)), _MOST_COLUMNS)

    yield prose.say(
        "imputation.methods.chained",
        sets=_sets(prose, summaries),
        rounds=max(each.rounds or 1 for each in summaries),
        has_numbers=any(each.matched for each in summaries),
        has_factors=any(len(each.matched) < len(each.columns) for each in summaries),
    )
    yield prose.say(
        "imputation.methods.informing",
        columns=nouns([name for each in summaries for name in each.informing]),
        has_weights=any(not each.has_equal_weights for each in designs),
        has_strata=any(1 < each.strata <= IMPUTING_LEVELS for each in designs),
        has_competing=bool(results.outcome.competing),
    )
    if _has_derived_terms(results):
        yield prose.say("imputation.methods.passive")
    if any(results.sample(each.sample).has_repeats for each in summaries):
        shared = [name for each in summaries for name in each.by_subject]
        yield prose.say("imputation.methods.subjects", columns=nouns(shared) if shared else "")
    if len(results.samples) > 1:
        yield prose.say("imputation.methods.apart")


def _has_derived_terms(results: Results) -> bool:
    """Whether a fitted model bends or multiplies its predictors."""
    own = {model.name for model in results.own_models}
    return any(row.model in own and not row.stands_alone for row in results.model_columns)


def _pooling(prose: Prose) -> Iterator[Text]:
    results = prose.results
    pooled = [model for model in results.own_models if model.imputations]
    if pooled:
        yield prose.say("imputation.methods.pooled_model", has_knots=any(model.definitions for model in pooled))
    if any(model.select for model in pooled):
        yield prose.say("imputation.methods.selection")
    if any(model.penalty is not None for model in pooled):
        yield prose.say("imputation.methods.penalty")
    has_coefficients = any(not model.tuned for model in pooled)
    yield prose.say("imputation.methods.rubin", has_coefficients=has_coefficients)
    yield prose.say("imputation.methods.tests", has_coefficients=has_coefficients, calibrates=any_calibration(results))
    imputed = {name for each in results.imputations for name in each.columns}
    if grouping := [name for name in results.study.data.subgroups if name in imputed]:
        yield prose.say("imputation.methods.subgroups", columns=prose.words(map(prose.noun, grouping), last="or"))


def _resampling(prose: Prose, summary: ImputationSummary) -> Iterator[Text]:
    methods = [method_of(each.sample) for each in prose.results.resampling]
    has_bootstrap = any(each.corrected for each in methods)
    has_held_out = any(not each.corrected for each in methods)
    if methods and summary.given:
        yield prose.say("imputation.methods.imputed_first")
    elif methods:
        yield prose.say("imputation.methods.inside")
        if has_bootstrap:
            yield prose.say("imputation.methods.bootstrap")
        if has_held_out:
            yield prose.say("imputation.methods.held_out")


def imputation_limitations(prose: Prose) -> Iterator[Text]:
    results = prose.results
    yield prose.say("imputation.limitations.at_random")
    if results.rows(ImputationSummary, given=False) and _has_derived_terms(results):
        yield prose.say("imputation.limitations.passive")
    yield prose.say("imputation.limitations.in_use")
