"""Check what a report of another release prints. Its sentences cannot be written again, but most rows of tables can."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.audit.check_outcomes import ABSENT, CheckOutcome, Discrepancy, Passed, Unchecked
from reportgen.audit.claim import Claim
from reportgen.audit.compare import RowDifference, is_number
from reportgen.audit.passages import NUMBER
from reportgen.report.building import build_document
from reportgen.report.document import Document, Number
from reportgen.report.writers.table_layout import SetRow, set_table
from reportgen.results.models import ModelSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import INTERNAL

_OF_DIFFERENCES = ("differences", "likelihood")  # tables whose pairs of models a release may set the other way round
_LARGEST_EXPONENT = 700


@dataclass(frozen=True)
class _TableRow:
    table: str  # its key, less the model or sample
    label: str  # its first cell
    rest: str

    def numbers(self) -> list[str]:
        own = NUMBER.findall(self.rest)
        if self.table not in _OF_DIFFERENCES:
            return own
        return own + [each[1:] if each[0] in "−-" else f"−{each}" for each in own]

    def likes(self, text: str) -> set[str]:
        """What follows this label in a text, wherever that reads as this row does but for its numbers."""
        shape = NUMBER.pattern.join(map(re.escape, NUMBER.split(self.rest)))
        return set(re.findall(rf"(?:^|\n){_spaced(re.escape(self.label))}\s({_spaced(shape)})(?=\n|$)", text))


class _Values:
    """Numbers that another release may have printed, to any number of decimals."""

    def __init__(self, values: Iterable[float]) -> None:
        self._values = sorted(values)

    def hold(self, printed: str) -> bool:
        value, reach = _read(printed)
        nearest = bisect_left(self._values, value - reach)
        return nearest < len(self._values) and self._values[nearest] <= value + reach


def check_other_pages(claim: Claim, results: Results, changes: Sequence[RowDifference]) -> Iterator[CheckOutcome]:
    """`results` hold the stored value wherever both releases have one."""
    text = "\n".join(filter(None, (" ".join(line.split()) for line in claim.printed().lines)))
    rows = list(dict.fromkeys(_rows(build_document(_with_stored_evidence(results, changes)))))
    numbers_by_label: dict[str, set[str]] = {}
    for row in rows:
        numbers_by_label.setdefault(row.label, set()).update(row.numbers())
    unprinted = _unprinted(claim, changes)
    of_like_rows = _of_like_rows(results)
    found = 0
    wrong = {}
    for row in rows:
        likes = {" ".join(each.split()) for each in row.likes(text)}
        if row.rest in likes:
            found += 1
        for like in likes:
            foreign = _altered_numbers(like, row.rest) - numbers_by_label[row.label]
            sources = (unprinted, of_like_rows.get(row.table, unprinted))
            if not all(any(source.hold(number) for source in sources) for number in foreign):
                wrong[row.label, like] = Discrepancy("printed text", f'the row "{row.label}"', like, row.rest)
    yield from wrong.values()
    if found and not wrong:
        yield Passed(f"{found:,} rows of the printed tables, with the report's results.")
    yield Unchecked(
        f"All other printed numbers, in sentences, figures and rows that release {claim.release.version} sets "
        "otherwise. Take them from the attached results, or verify with that release."
    )


def _unprinted(claim: Claim, changes: Sequence[RowDifference]) -> _Values:
    """Stored numbers that our tables cannot show, since this release does not give them."""
    tabled = [each for each in changes if each.table != "curves"]
    lone_rows = [each.row for each in tabled if each.field is None and each.recomputed is ABSENT]
    withdrawn = [each.stored for each in tabled if each.field and not is_number(each.recomputed)]
    values = list(_numbers_in([lone_rows, withdrawn, claim.content.get("models")]))
    percentages = [100 * each for each in values]
    return _Values(values + percentages)


def _of_like_rows(results: Results) -> dict[str, _Values]:
    """By table, the numbers of other models, whose rows have the same labels and which we may set more briefly."""
    others = [each for each in results.coefficients if each.model != results.models[0].name]
    effects = list(_numbers_in([[each.estimate, each.lower, each.upper] for each in others]))
    ratios = [math.exp(each) for each in effects if each < _LARGEST_EXPONENT]
    uncertainty = list(_numbers_in([[each.se, each.p_value] for each in others]))
    steps = [[each.intercept, each.slope] for each in results.updates]
    tests = [each.p_value for each in results.tests if each.name.startswith("update")]
    return {"coefficients": _Values(effects + ratios + uncertainty), "updates": _Values(_numbers_in([steps, tests]))}


def _with_stored_evidence(results: Results, changes: Sequence[RowDifference]) -> Results:
    """Tables lead with a model's evidence, so they must take the method that the report's release took."""
    methods = {each.text("name"): each.stored for each in changes if each.field == "internal_evidence"}

    def as_stored(model: ModelSummary) -> ModelSummary:
        method = methods.get(model.name)
        if not (isinstance(method, str) and method in INTERNAL and results.was_evaluated(model.name, method)):
            return model
        return replace(model, internal_evidence=method, evidence=tuple(results.external_samples) or (method,))

    return replace(results, models=tuple(map(as_stored, results.models)))


def _rows(document: Document) -> Iterator[_TableRow]:
    for table in document.tables:
        kind = table.key.partition("-")[0]
        for part in set_table(table, document.plain):
            for row in part.rows:
                if isinstance(row, SetRow) and any(isinstance(cell, Number) for cell in row.cells):
                    label, *rest = (document.cell_text(cell) for cell in row.cells)
                    yield _TableRow(kind, " ".join(label.split()), " ".join(" ".join(rest).split()))


def _spaced(pattern: str) -> str:
    """A cell may wrap at any space."""
    return pattern.replace("\\ ", r"\s")


def _altered_numbers(printed: str, expected: str) -> set[str]:
    """Those in which a printed row departs from this one. If most do, it is some other row, and there are none."""
    pairs = list(zip(NUMBER.findall(printed), NUMBER.findall(expected), strict=False))
    unlike = [theirs for theirs, ours in pairs if not _round_alike(theirs, ours)]
    return set(unlike) if 2 * len(unlike) <= len(pairs) + 1 else set()


def _read(printed: str) -> tuple[float, float]:
    """A number's value, and how far rounding can have moved it. A version, such as 1.2.3, has no value."""
    plain = printed.replace("−", "-").replace(",", "")
    decimals = plain.partition(".")[2]
    value = math.nan if "." in decimals else float(plain)
    return value, 0.5001 * 10.0 ** -len(decimals)


def _round_alike(one: str, other: str) -> bool:
    """Whether they are the same, or one number to different decimals."""
    value, reach = _read(one)
    other_value, other_reach = _read(other)
    return one == other or (reach != other_reach and abs(value - other_value) <= max(reach, other_reach))


def _numbers_in(value: object) -> Iterator[float]:
    if is_number(value):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _numbers_in(each)
