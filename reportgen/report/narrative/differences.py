"""How running text states measures that may have a cut-off, and differences in them."""

from collections.abc import Sequence

from reportgen.prose.formatting import digits_for, number
from reportgen.prose.shares import PERCENTAGES, in_points
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.passage import Passage, numerals, text_digits
from reportgen.results.performance import Estimate


def measure_name(prose: Prose, row: Estimate, before: Sequence[Estimate] = ()) -> str:
    """'the c statistic' or 'sensitivity at a cut-off of 0.3'. After a row at the same cut-off, that is not repeated."""
    is_repeated = bool(before) and before[-1].at == row.at
    return prose.plain("narrative.groups.measure", name=row.name, at=None if is_repeated else row.at)


def values(passage: Passage, rows: Sequence[Estimate]) -> list[Text]:
    """'the c statistic was 0.88 (0.83 to 0.92)', 'sensitivity at a cut-off of 0.3 was 80% (71% to 87%)'."""
    prose = passage.prose
    return [
        prose.say("narrative.groups.value", measure=measure_name(prose, row, rows[:place]), value=passage.value(row))
        for place, row in enumerate(rows)
    ]


def side_by_side(passage: Passage, rows: Sequence[Estimate]) -> list[str]:
    """Estimates of one measure, without units and to the same decimals: in the outcome's units, the largest one's."""
    if passage.prose.results.definition(rows[0].name).digits is not None:
        digits = max(text_digits(passage.prose, row) for row in rows)
        return [numerals(passage.prose, row, digits)[0] for row in rows]
    digits = min(digits_for(row, None) for row in rows)
    return [number(row.estimate, digits) for row in rows]


def ranges(passage: Passage, by_measure: Sequence[Sequence[Estimate]]) -> list[Text]:
    """'the c statistic ranged from 0.71 to 0.88', 'the calibration slope from 0.9 to 1.2'."""
    prose = passage.prose
    firsts = [rows[0] for rows in by_measure]
    clauses: list[Text] = []
    for place, rows in enumerate(by_measure):
        ordered = sorted(rows, key=lambda row: row.estimate or 0)
        lowest, highest = side_by_side(passage, [ordered[0], ordered[-1]])
        measure = measure_name(prose, rows[0], firsts[:place])
        limits = {"lowest": lowest if lowest != highest else "", "highest": passage.with_unit(rows[0], highest)}
        clauses.append(prose.say("narrative.groups.range", measure=measure, is_first=not place, **limits))
    return clauses


def gap_numerals(prose: Prose, row: Estimate) -> list[str]:
    """A difference and its limits. Those of shares are percentage points."""
    amounts = (row.estimate, row.lower, row.upper)
    if row.name in PERCENTAGES:
        return [in_points(each) for each in amounts]
    digits = digits_for(row, prose.results.definition(row.name).digits)
    return [number(each, digits) for each in amounts]


def with_gap_unit(passage: Passage, row: Estimate, value: str) -> str:
    if row.name in PERCENTAGES:
        return passage.prose.plain("narrative.groups.points", value=value)
    return passage.with_unit(row, value)


def gap_parts(passage: Passage, row: Estimate) -> dict[str, str]:
    """As a sentence takes them: `gap` is '−8.5 percentage points', and `interval` its limits or nothing."""
    estimate, lower, upper = gap_numerals(passage.prose, row)
    has_interval = row.lower is not None and row.upper is not None
    return {
        "gap": with_gap_unit(passage, row, estimate),
        "interval": passage.interval(passage.prose.span(lower, upper)) if has_interval else "",
    }
