"""What a model holds, what its predictors do, and whether its assumptions stand."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from reportgen.findings.assumptions import LEVEL as LEVEL_OF_CHECKS
from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report import effects
from reportgen.report.narrative.passage import Passage, in_units
from reportgen.report.narrative.predictors import further_predictors, own_columns, predictors, source_name
from reportgen.results.effects import Effect, TermTest
from reportgen.results.judgements import Finding
from reportgen.results.models import Influence, ModelSummary
from reportgen.results.performance import SIGNIFICANCE, HypothesisTest

CHECKS = {
    "linearity": "non_linear",
    "proportional_hazards": "non_proportional_hazards",
    "constant_variance": "non_constant_variance",
}  # the name of each test, and the code of its finding
_MOST_EFFECTS = 3
_MOST_DROPPED_TERMS = 40
_MOST_DEPARTURES = 5


def model_results(prose: Prose, model: ModelSummary, shown: Collection[str] = ()) -> list[Text]:
    passage = Passage(prose, shown)
    *earlier, last = (_contents(prose, model), *further_predictors(passage, model), *_tuning(prose, model))
    said = [*earlier, passage.pointing(last, "tree", "rules")]
    if model.name == prose.results.models[0].name:
        said.append(passage.pointing(_main_effects(passage, model), "effects", "coefficients"))
    return [each for each in said if each]


def _contents(prose: Prose, model: ModelSummary) -> Text:
    key = f"narrative.model.given.{model.method}"
    return prose.say(
        key if prose.has(key) else "narrative.model.fitted",
        model=replace(model, columns=own_columns(model)),
        predictors=predictors(prose, model),
        source=source_name(model),
        parameters=None if model.rules else model.parameters,
    )


def _tuning(prose: Prose, model: ModelSummary) -> Iterator[Text]:
    if len(model.rules) == 1:
        yield prose.say("narrative.model.no_split")
    elif model.rules:
        yield prose.say("narrative.model.leaves", number=len(model.rules))
    elif model.penalty is not None:
        yield prose.say("narrative.model.penalty", penalty=number(model.penalty))
    if model.dropped:
        terms = prose.words(map(prose.term_noun, model.dropped), _MOST_DROPPED_TERMS)
        yield prose.say("narrative.model.removed", terms=terms, by_selection=bool(model.select))
    elif model.select:
        yield prose.say("narrative.model.selection_kept")


def _main_effects(passage: Passage, model: ModelSummary) -> Text:
    """Those of the predictors with the least p; or where there are no tests, the largest."""
    prose = passage.prose
    by_column = effects.by_column(row for row in effects.printed_effects(prose.results, model.name) if row.estimate)
    tests = [each for each in prose.results.rows(TermTest, model=model.name, part="all") if each.p_value is not None]
    if tests:
        tests.sort(key=lambda each: (each.p_value, -(each.share or 0)))
        columns = [each.column for each in tests if (each.p_value or 0) < SIGNIFICANCE and each.column in by_column]
        if not columns:
            return prose.say("narrative.model.no_clear_effect", number=len(tests), least=tests[0].p_value)
        rows = [max(by_column[column], key=_clarity) for column in columns]
    else:
        rows = sorted((max(each, key=_clarity) for each in by_column.values()), key=_clarity, reverse=True)
    joint = {each.column: each for each in tests if (each.df or 0) > 1}
    if len(rows) > _MOST_EFFECTS + 1:  # to leave out only one would seem to deny its effect
        rows = rows[:_MOST_EFFECTS]
    unclear = [row for row in rows if row.column in joint and _includes_no_effect(row)]
    first = next((row for row in rows if row not in unclear), None)
    stated = [
        _joint(prose, joint[row.column]) if row in unclear else _effect(passage, row, is_first=row is first)
        for row in rows
    ]
    if not stated:
        return ""
    if len(model.columns) == 1:
        case = "only"
    elif tests:
        case = "tested"
    else:
        case = "untested"
    return prose.say(f"narrative.model.effects.{case}", effects=stated)


def _includes_no_effect(row: Effect) -> bool:
    return row.lower is not None and row.upper is not None and row.lower <= 0 <= row.upper


def _joint(prose: Prose, test: TermTest) -> Text:
    return prose.say("narrative.model.joint", test=test, is_curved=_is_curved(prose, test.model, test.column))


def _is_curved(prose: Prose, model: str, column: str) -> bool:
    tests = prose.results.rows(TermTest, model=model, column=column, part="nonlinear")
    return any(each.p_value is not None and each.p_value < SIGNIFICANCE for each in tests)


def _clarity(row: Effect) -> float:
    return abs(row.estimate) / (row.se or 1)


def _effect(passage: Passage, row: Effect, is_first: bool) -> Text:
    prose = passage.prose
    size = effects.effect(prose, row)
    known = effects.distributions(prose.results, row.model)
    own = known[row.column]
    step = 0 if own.levels else float(row.high) - float(row.low)
    return prose.say(
        "narrative.model.effect",
        column=row.column,
        value=size.value if prose.results.outcome.ratio else in_units(prose, size.value),
        interval=passage.interval(size.interval),
        high=effects.value_text(row.high, own, step),
        low=effects.value_text(row.low, own, step),
        unit=prose.unit(row.column),
        held={column: effects.value_text(value, known[column]) for column, value in row.held.items()},
        is_curved=_is_curved(prose, row.model, row.column),
        is_first=is_first,
    )


def assumption_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    """Of the first model that had any checked."""
    results = prose.results
    for model in results.own_models:
        said = list(_checks(prose, model.name))
        said[-1:] = [Passage(prose, shown).pointing(each, "checks", "residuals") for each in said[-1:]]
        said += [prose.say("narrative.checks.influence", row=row) for row in results.rows(Influence, model=model.name)]
        if said:
            return said
    return []


def _checks(prose: Prose, model: str) -> Iterator[Text]:
    held = []
    for check in CHECKS:
        tests = [
            each for each in prose.results.rows(HypothesisTest, model=model, name=check) if each.p_value is not None
        ]
        tests = sorted([each for each in tests if each.group] or tests, key=lambda each: each.p_value or 0)
        if not tests:
            continue
        assumption = prose.plain(f"narrative.assumption.{check}")
        if (tests[0].p_value or 0) < SIGNIFICANCE:
            yield _departure(prose, tests, assumption)
        else:
            held.append(prose.say("narrative.checks.one_held", assumption=assumption, tests=tests))
    if held:
        yield prose.say("narrative.checks.held", model=model, assumptions=prose.words(held, last="or"))


def _departure(prose: Prose, tests: Sequence[HypothesisTest], assumption: str) -> Text:
    """A small p that the findings let pass is reported as slight, or as what chance could give among such tests."""
    least = tests[0]
    findings = prose.results.rows(Finding, model=least.model, code=CHECKS[least.name])
    flagged = {term for each in findings for term in each.values.get("terms", [None])}
    by_case = {
        "failed": [each for each in tests if each.group in flagged],
        "slight": [each for each in tests if (each.p_value or 0) < LEVEL_OF_CHECKS / len(tests)],
        "weak": [each for each in tests if (each.p_value or 0) < SIGNIFICANCE],
    }
    case, departing = next((case, some) for case, some in by_case.items() if some)
    stated = prose.words((prose.say("narrative.checks.departure", test=each) for each in departing), _MOST_DEPARTURES)
    return prose.say(
        f"narrative.checks.case.{case}",
        model=least.model,
        assumption=assumption,
        departures=prose.say("narrative.checks.departures", listed=stated, has_terms=bool(least.group)),
        number=len(tests),
    )
