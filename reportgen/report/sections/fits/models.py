"""Each model: effects, equation, coefficients, fit and checks of its assumptions; or a tree."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Block, Equation, Section
from reportgen.report.incomplete import complete_case_twins
from reportgen.report.narrative.model import model_results
from reportgen.report.sections.cells import measures_of, model_heading
from reportgen.report.sections.fits import equations
from reportgen.report.sections.fits.checks import check_blocks
from reportgen.report.sections.fits.coefficients import coefficient_table
from reportgen.report.sections.fits.effects import effect_figures, effects_table
from reportgen.report.sections.fits.trees import tree_blocks
from reportgen.report.sentences import keys_of, paragraph, paragraphs
from reportgen.results.effects import Effect
from reportgen.results.models import Coefficient, ModelSummary
from reportgen.results.performance import HypothesisTest
from reportgen.study.validation_methods import APPARENT


def models_section(prose: Prose) -> Iterator[Section]:
    heading = prose.plain("models.heading")
    parts = [
        Section(f"model-{place}", model_heading(prose, model.name), tuple(_model_blocks(prose, model, place)))
        for place, model in enumerate(prose.results.own_models, 1)
    ]
    checks = (*authors_blocks(prose, "assumptions"), *check_blocks(prose)) if prose.shows("assumptions") else ()
    if len(parts) == 1:
        yield Section("model", heading, (*parts[0].blocks, *checks))
        return
    if checks:
        parts.append(Section("assumptions", prose.plain("checks.heading"), checks))
    yield Section("model", heading, subsections=tuple(parts))


def described_models_section(prose: Prose) -> Iterator[Section]:
    """Predictions that were read from a column have nothing to describe."""
    if any(model.method != "prediction" for model in prose.results.own_models):
        yield from models_section(prose)


def _model_blocks(prose: Prose, model: ModelSummary, place: int) -> Iterator[Block]:
    shown = list(_shown(prose, model, place))
    said = model_results(prose, model, [key for key in keys_of(shown) if key != f"coefficients-{place}"])
    if prose.results.study.report.chosen_outline.has_supplement:  # the opening paragraph goes to the main text
        yield from (paragraph(*said), *shown, *paragraphs(_fits(prose, model)))
    else:
        yield from (paragraph(*said, *_fits(prose, model)), *shown)


def _shown(prose: Prose, model: ModelSummary, place: int) -> Iterator[Block]:
    has_effects = bool(prose.results.rows(Effect, model=model.name))
    if has_effects:
        yield effects_table(prose, model, f"effects-{place}")
        if place == 1:
            yield from effect_figures(prose, model)
    if model.has_equation:
        yield from equations.equation_blocks(prose, model)
    elif model.method == "equation":
        yield from _score_equation(prose, model)
    elif model.rules:
        yield from tree_blocks(prose, model, place)
    is_in_full = place == 1 or not has_effects or bool(complete_case_twins(prose.results, model))
    if is_in_full and prose.results.rows(Coefficient, model=model.name):
        yield coefficient_table(prose, model, f"coefficients-{place}")


def _score_equation(prose: Prose, model: ModelSummary) -> Iterator[Block]:
    """A score has no linear predictor and no risk. Its columns are explained where their labels say more."""
    yield paragraph(prose.say("score_equation.introduction"))
    yield Equation((prose.plain("score_equation.sum", terms=model.source),))
    labels = prose.results.study.data.labels
    labelled = [each for each in model.columns if each in labels and prose.noun(each).casefold() != each.casefold()]
    if columns := [prose.say("score_equation.column", column=each) for each in labelled]:
        yield paragraph(prose.say("score_equation.columns", columns=prose.words(columns)))


def _fits(prose: Prose, model: ModelSummary) -> Iterator[Text]:
    yield from _fit(prose, model.name)
    for event, name in equations.competing_models(prose.results, model).items():
        yield from _fit(prose, name, event)


def _fit(prose: Prose, name: str, competing_event: str | None = None) -> Iterator[Text]:
    results = prose.results
    found = (results.measure(name, APPARENT, *key) for key in measures_of(results, "fit"))
    stated: list[Text] = []
    for row in filter(None, found):
        key = "models.fit_measure" if stated else "models.first_fit_measure"
        stated.append(prose.say(key, measure=prose.short(row.name), value=prose.with_interval(row)))
    if stated:
        test = next(iter(results.rows(HypothesisTest, model=name, name="model")), None)
        yield prose.say("models.fit", event=competing_event, measures=prose.words(stated), test=test)
