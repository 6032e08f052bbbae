"""Check what a report of another release prints. Its sentences cannot be written again, but most rows of tables can."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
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


@dataclass(frozen=True)
class _TableRow:
    label: str  # its first cell
    rest: str

    def likes(self, text: str) -> set[str]:
        """What follows this label in a text, wherever that reads as this row does but for its numbers."""
        shape = NUMBER.pattern.join(map(re.escape, NUMBER.split(self.rest)))
        return set(re.findall(rf"(?:^|\n){_spaced(re.escape(self.label))}\s({_spaced(shape)})(?=\n|$)", text))


@dataclass(frozen=True)
class _Unprinted:
    """Stored numbers that the report's release may have printed, and that our tables cannot show."""

    values: list[float]  # in order

    @classmethod
    def of(cls, claim: Claim, changes: Sequence[RowDifference]) -> "_Unprinted":
        tabled = [each for each in changes if each.table != "curves"]
        lone_rows = [each.row for each in tabled if each.field is None and each.recomputed is ABSENT]
        withdrawn = [each.stored for each in tabled if each.field and not is_number(each.recomputed)]
        values = list(_numbers_in([lone_rows, withdrawn, claim.content.get("models")]))
        percentages = [100 * each for each in values]
        return cls(sorted(values + percentages))

    def holds(self, printed: str) -> bool:
        plain = printed.replace("−", "-").replace(",", "")
        decimals = plain.partition(".")[2]
        if "." in decimals:
            return False
        reach = 0.5001 * 10.0 ** -len(decimals)
        nearest = bisect_left(self.values, float(plain) - reach)
        return nearest < len(self.values) and self.values[nearest] <= float(plain) + reach


def check_other_pages(claim: Claim, results: Results, changes: Sequence[RowDifference]) -> Iterator[CheckOutcome]:
    """`results` hold the stored value wherever both releases have one."""
    text = "\n".join(filter(None, (" ".join(line.split()) for line in claim.printed().lines)))
    rows = list(dict.fromkeys(_rows(build_document(_with_stored_evidence(results, changes)))))
    numbers_by_label: dict[str, set[str]] = {}
    for row in rows:
        numbers_by_label.setdefault(row.label, set()).update(NUMBER.findall(row.rest))
    unprinted = _Unprinted.of(claim, changes)
    found = 0
    wrong = {}
    for row in rows:
        likes = {" ".join(each.split()) for each in row.likes(text)}
        if row.rest in likes:
            found += 1
        for like in likes:
            foreign = _altered_numbers(like, row.rest) - numbers_by_label[row.label]
            if not all(map(unprinted.holds, foreign)):
                wrong[row.label, like] = Discrepancy("printed text", f'the row "{row.label}"', like, row.rest)
    yield from wrong.values()
    if found and not wrong:
        yield Passed(f"{found:,} rows of the printed tables, with the report's results.")
    yield Unchecked(
        f"All other printed numbers, in sentences, figures and rows that release {claim.release.version} sets "
        "otherwise. Take them from the attached results, or verify with that release."
    )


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
        for part in set_table(table, document.plain):
            for row in part.rows:
                if isinstance(row, SetRow) and any(isinstance(cell, Number) for cell in row.cells):
                    label, *rest = (document.cell_text(cell) for cell in row.cells)
                    yield _TableRow(" ".join(label.split()), " ".join(" ".join(rest).split()))


def _spaced(pattern: str) -> str:
    """A cell may wrap at any space."""
    return pattern.replace("\\ ", r"\s")


def _altered_numbers(printed: str, expected: str) -> set[str]:
    """Those in which a printed row departs from this one. If most do, it is some other row, and there are none."""
    pairs = list(zip(NUMBER.findall(printed), NUMBER.findall(expected), strict=False))
    unlike = [theirs for theirs, ours in pairs if theirs != ours]
    return set(unlike) if 2 * len(unlike) <= len(pairs) + 1 else set()


def _numbers_in(value: object) -> Iterator[float]:
    if is_number(value):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _numbers_in(each)
