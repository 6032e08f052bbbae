"""The cells and rows that tables of measures share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from reportgen.prose import formatting
from reportgen.prose.formatting import model_name, sentence
from reportgen.report.document import Cell, Column, Number, RowGroup
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate, HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT

Row = tuple[Cell, ...] | RowGroup
Key = tuple[str, float | None]  # a measure, and its cut-off

INTERVALS = "Brackets hold 95% confidence intervals."
COMPLETE_CASE = "/complete-case"


def measure_cell(results: Results, row: Estimate | None, interval: bool = True) -> Cell:
    """Blank where a measure was not taken; a dash where it was and does not exist."""
    if row is None:
        return ""
    digits = results.definition(row.name).digits
    value = formatting.number(row.estimate, formatting.digits_for(row, digits))
    return Number(value, formatting.interval(row, digits) if interval else "")


def count_cell(amount: int | None) -> Number:
    return Number(formatting.number(amount, 0))


def p_cell(chance: float | None) -> Number:
    return Number(formatting.p_value(chance))


def test_cells(test: HypothesisTest | None) -> tuple[Cell, Cell, Cell]:
    """The statistic, its degrees of freedom and p."""
    if test is None:
        return "", "", ""
    return Number(formatting.number(test.statistic, 2)), Number(f"{test.df:g}") if test.df else "", p_cell(test.p_value)


def key_label(results: Results, key: Key) -> str:
    name, at = key
    return results.definition(name).label + ("" if at is None else f" at {formatting.cutoff(at)}")


def keys_of(results: Results, *roles: str) -> list[Key]:
    return [(each.name, None) for role in roles for each in results.definitions if each.role == role]


def chosen_cutoffs(results: Results) -> list[float]:
    """Those that the author chose, not the defaults."""
    return list(results.outcome.cutoffs) if results.provenance.study["decision"].get("cutoffs") else []


def sample_columns(first: str, samples: Iterable[str]) -> tuple[Column, ...]:
    return Column(first, "left"), *(Column(formatting.sample_name(each)) for each in samples)


def measure_rows(results: Results, model: str, samples: Sequence[str], keys: Iterable[Key]) -> list[Row]:
    rows = (
        (key_label(results, key), *(measure_cell(results, results.measure(model, each, *key)) for each in samples))
        for key in keys
    )
    return [row for row in rows if any(row[1:])]


def grouped(groups: Mapping[str, Sequence[Row]]) -> tuple[Row, ...]:
    """The groups that have rows; under their headings, unless only one was possible."""
    if len(groups) == 1:
        return tuple(*groups.values())
    return tuple(row for heading, rows in groups.items() if rows for row in (RowGroup(heading), *rows))


def tabulated_models(results: Results, samples: Sequence[str]) -> Iterator[tuple[str, ModelSummary, list[Key]]]:
    """Each model's heading and measures: all main ones for the first, those of page one for the others.

    The complete-case twins follow where imputation touched these samples or the fit.
    """
    main, several = keys_of(results, "discrimination", "calibration", "overall"), len(results.own_models) > 1
    brief = [key for key in main if key[0] in (*results.outcome.headline, "brier")]
    for model in results.own_models:
        yield (
            sentence(model_name(model.name)) if several else "With imputation",
            model,
            main if model is results.models[0] else brief,
        )
        for twin in (
            results.rows(ModelSummary, name=model.name + COMPLETE_CASE) if was_imputed(results, *samples) else ()
        ):
            yield (
                f"{sentence(model_name(model.name))}, complete rows only" if several else "Complete rows only",
                twin,
                brief,
            )


def was_imputed(results: Results, *external: str) -> bool:
    """In the development data, or in one of these samples."""
    return any(each.incomplete for each in results.samples if each.sample in (DEVELOPMENT, *external))


def measure_notes(results: Results, rows: Sequence[Row]) -> list[str]:
    """What a reader needs beside these rows."""
    cells = [cell for row in rows if not isinstance(row, RowGroup) for cell in row]
    notes = {
        INTERVALS: True,
        "A dash marks a value that cannot be computed; the findings say why.": Number(formatting.ABSENT) in cells,
        "ICI is the mean distance from a predicted risk to the smooth calibration curve; the E measures are centiles "
        "of that distance. "
        "All are above 0 even under perfect calibration.": "ICI" in cells,
        "R² depends on how common the outcome is; c does not.": any(
            each.label in cells for each in results.definitions if each.name == "r2_nagelkerke"
        ),
    }
    return [note for note, applies in notes.items() if applies]
