"""What was missing, what it cost, and what the complete rows alone would have said."""

from collections.abc import Collection, Iterator, Sequence

from reportgen.prose.formatting import decimals
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.passage import MOST_IN_TURN, Passage, numerals, outcome_value
from reportgen.report.narrative.sensitivity import on_page_one
from reportgen.results.analyses import Completeness
from reportgen.results.imputation import ImputedValues, MissingInformation, MissingPattern
from reportgen.results.models import ModelSummary
from reportgen.results.performance import FEWEST_SUBJECTS
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT

_MOST_COLUMNS = 4
_MOST_MEASURES = 3
_CLOSE = 0.1  # a standardised difference that is negligible, by convention


def imputation_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    passage = Passage(prose, shown)
    samples = [each.sample for each in prose.results.imputations]
    groups = [[each] for each in samples] if len(samples) < MOST_IN_TURN else [samples]
    said = []
    for group in groups:
        said.append(passage.pointing(_incomplete(prose, group), "missing-patterns"))
        if len(group) == 1:
            said += (passage.pointing(each, "missing-outcome") for each in _outcomes(prose, group[0]))
    said.append(passage.pointing(_largest_difference(prose), "imputed-values"))
    said += (passage.pointing(each, "missing-information") for each in _information(prose))
    said += (passage.pointing(each, "complete-rows") for each in _complete_rows(passage))
    return said


def _incomplete(prose: Prose, samples: Sequence[str]) -> Text:
    results = prose.results
    rows: dict[tuple[str, ...], int] = {}
    for each in results.rows(MissingPattern):
        if each.sample in samples and each.columns:
            rows[each.columns] = rows.get(each.columns, 0) + each.rows
    commonest = max(rows, key=rows.__getitem__)
    used = sum(results.sample(each).used for each in samples)
    complete = sum(each.rows for each in results.rows(MissingPattern, columns=()) if each.sample in samples)
    return prose.say(
        "imputation.results.incomplete",
        where=prose.where(samples) if len(results.samples) > 1 else "",
        incomplete=used - complete,
        used=used,
        columns=prose.words(map(prose.noun, commonest), _MOST_COLUMNS),
        is_alone=len(commonest) == 1,
        commonest=rows[commonest],
    )


def _outcomes(prose: Prose, sample: str) -> Iterator[Text]:
    for row in prose.results.rows(Completeness, sample=sample):
        if row.observed_complete is None or row.observed_incomplete is None:
            continue
        incomplete, complete = (outcome_value(prose, each) for each in (row.observed_incomplete, row.observed_complete))
        yield prose.say("imputation.results.outcome", incomplete=incomplete, complete=complete, p=row.p_value)


def _largest_difference(prose: Prose) -> Text:
    """Between observed and imputed values, where there are enough gaps to speak of."""
    results = prose.results
    rows = [each for each in results.imputed_values if each.standardised_difference and each.count >= FEWEST_SUBJECTS]
    if not rows:
        return ""
    # Of two levels, whose differences are equal, the later is the one that the table shows.
    imputed = max(reversed(rows), key=lambda each: round(abs(each.standardised_difference or 0), 9))
    [observed] = results.rows(
        ImputedValues, sample=imputed.sample, column=imputed.column, level=imputed.level, imputed=False
    )
    return prose.say(
        "imputation.results.values",
        observed=observed,
        imputed=imputed,
        is_close=abs(imputed.standardised_difference or 0) < _CLOSE,
        digits=decimals(observed.sd or 1, 2),
        is_alone=len({(each.sample, each.column) for each in results.imputed_values}) == 1,
        where=prose.place(imputed.sample) if len(results.samples) > 1 else "",
    )


def coefficient_information(results: Results) -> list[MissingInformation]:
    """Of the first model's predictors."""
    rows = results.rows(MissingInformation, model=results.models[0].name, name=None)
    return [each for each in rows if each.term != "Intercept" and each.fraction is not None]


def measure_information(results: Results) -> list[MissingInformation]:
    """Of the first model's headline measures, in the data as a whole."""
    samples = (APPARENT, *results.external_samples)
    rows = results.rows(MissingInformation, model=results.models[0].name, term=None)
    return [each for each in rows if each.sample in samples and each.fraction is not None]


def _information(prose: Prose) -> Iterator[Text]:
    results = prose.results
    terms = coefficient_information(results)
    name = results.outcome.headline[0]
    fractions = sorted(each.fraction or 0 for each in measure_information(results) if each.name == name)
    if terms or fractions:
        largest = max(terms, key=lambda each: each.fraction or 0, default=None)
        yield prose.say(
            "imputation.results.information", largest=largest, terms=len(terms), name=name, fractions=fractions
        )


def complete_twin(results: Results) -> ModelSummary | None:
    """The first model, on the complete rows alone."""
    return next(iter(results.rows(ModelSummary, role="complete_case", parent=results.models[0].name)), None)


def _complete_rows(passage: Passage) -> Iterator[Text]:
    """In the first sample that page one leads with. The two estimates share rows, so this is no test."""
    prose = passage.prose
    results = prose.results
    if (twin := complete_twin(results)) is None:
        return
    main = on_page_one(results, results.measures)
    complete = on_page_one(results, results.measures, twin.name)
    model = results.models[0]
    for sample in model.evidence[:1]:
        pairs = [(row, complete.get(key)) for key, row in main.items() if key[0] == sample]
        if len(model.cutoffs) > 1:  # the sentence names no cut-off
            pairs = [(row, own) for row, own in pairs if row.at is None]
        known = [(row, own) for row, own in pairs if own and None not in (row.estimate, own.estimate)]
        if known := known[:_MOST_MEASURES]:
            remarks = [prose.plain("imputation.results.against", value=numerals(prose, row)[0]) for row, _ in known]
            clauses = passage.clauses([own for _, own in known], remarks)
            where = prose.place(sample)
            yield prose.say("imputation.results.complete_rows", where=where, clauses=prose.words(clauses))
