"""Checks of the regressions' assumptions: linearity, hazards, variance and influence."""

from collections.abc import Iterator

from reportgen.prose.formatting import count, number, sentence, term_label
from reportgen.prose.text import Ref, Text
from reportgen.report.document import Block, Column, Table
from reportgen.report.sections import equations, plates
from reportgen.report.sections.cells import Row, grouped, test_cells
from reportgen.report.sections.prose import paragraph, statistic_name, subject, text
from reportgen.results.models import Influence
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT

_CHECKS = {
    "linearity": ("Linearity", "Linearity: score test of adding a restricted cubic spline to a straight-line term."),
    "proportional_hazards": (
        "Proportional hazards",
        "Proportional hazards: score test of a trend over Kaplan–Meier time.",
    ),
    "constant_variance": ("Constant variance", "Constant variance: Koenker's test against the fitted values."),
}


def check_blocks(results: Results) -> Iterator[Block]:
    groups = {}
    for model in results.own_models:
        heading = sentence(subject(results, model))
        groups[heading] = _check_rows(results, model.name)
        groups |= {
            f"{heading}, competing event {code}": _check_rows(results, name)
            for code, name in equations.causes(results, model).items()
        }
    rows = grouped(groups)
    pointer = text(Ref("checks"), " tests the assumptions.") if rows else None
    if said := [*filter(None, [pointer]), *_influence(results)]:
        yield paragraph(*said)
    if rows:
        notes = [note for check, (_, note) in _CHECKS.items() if results.rows(HypothesisTest, name=check)]
        columns = (
            Column("Assumption", "left"),
            Column("Term", "left"),
            Column("Test", "centre"),
            *map(Column, ("Statistic", "df", "p")),
        )
        caution = (
            "A large p does not show that an assumption holds; in a large sample, a small p may reflect a slight "
            "departure."
        )
        yield Table("checks", "Checks of the assumptions.", columns, rows, (" ".join([*notes, caution]),))
    if not results.models[0].fixed:
        yield from map(plates.residual_plate, plates.views(results, "residuals", [APPARENT]))


def _check_rows(results: Results, name: str) -> list[Row]:
    return [
        (
            _CHECKS[test.name][0],
            term_label(results, test.group) if test.group else "Whole model",
            statistic_name(test),
            *test_cells(test),
        )
        for check in _CHECKS
        for test in results.rows(HypothesisTest, model=name, name=check)
    ]


def _influence(results: Results) -> Iterator[Text]:
    for model in results.own_models:
        for each in results.rows(Influence, model=model.name):
            moved = (
                f"{count(each.influential, 'subject')} moved some coefficient" if each.influential else "none moved any"
            )
            yield (
                f"Leaving out one subject moved a coefficient of {subject(results, model)} by at most "
                f"{number(each.largest, 2)} "
                f"standard errors ({term_label(results, each.term)}); {moved} by over half a standard error."
            )
