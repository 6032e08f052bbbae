"""A table in which each row is a sample, a period or the previous run: its size, its outcome and its measures."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.prose.formatting import number, percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import capital, unstyled
from reportgen.report.document import Cell, Column, Number
from reportgen.report.monitored import back_test_of, rate_digits
from reportgen.report.sections.cells import count_cell, measure_cell, number_columns
from reportgen.results.chosen import MeasureKey
from reportgen.results.monitoring import BackTest, Change, Period, PreviousRun
from reportgen.results.performance import Estimate
from reportgen.results.samples import Shift
from reportgen.study.criteria import PREVIOUS, PSI


@dataclass(frozen=True)
class Standing:
    prose: Prose
    model: str
    keys: Sequence[MeasureKey]
    with_stability: bool = False

    @property
    def _has_events(self) -> bool:
        """Those of a survival outcome are over all follow-up, and would mislead beside a risk at the horizon."""
        return self.prose.results.outcome.traits.has_classes

    @property
    def _has_expected(self) -> bool:
        return self.prose.results.model(self.model).has_calibration

    def columns(self, first: str) -> tuple[Column, ...]:
        prose = self.prose
        wanted = {"rows": True, "events": self._has_events, "observed": True, "expected": self._has_expected}
        names = [name for name, is_wanted in wanted.items() if is_wanted]
        columns = [Column(unstyled(capital(first)), "left")]
        columns += number_columns(prose, *(f"monitoring.column.{name}" for name in names))
        columns += [Column(prose.label(*key)) for key in self.keys]
        if self.with_stability:
            columns += number_columns(prose, "monitoring.column.psi")
        return tuple(columns)

    def of_sample(self, label: str, sample: str, measured_in: str | None = None) -> tuple[Cell, ...]:
        """`measured_in` is a method of internal validation, whose measures replace the apparent ones."""
        summary = self.prose.results.sample(sample)
        measures = [self.prose.results.measure(self.model, measured_in or sample, *key) for key in self.keys]
        return self._row(label, summary.used, summary.events, sample, None, measures)

    def of_period(self, label: str, period: Period) -> tuple[Cell, ...]:
        measures = [self.prose.results.measure(self.model, period.sample, *key, period.group) for key in self.keys]
        return self._row(label, period.rows, period.events, period.sample, period.group, measures)

    def of_previous(self, label: str, run: PreviousRun, sample: str) -> tuple[Cell, ...]:
        """`sample` is today's."""
        changes = self.prose.results.rows(Change, model=self.model, sample=sample, against=PREVIOUS, column=None)
        before = {MeasureKey(each.name, each.at): earlier_estimate(each) for each in changes}
        cells = self._sizes(label, run.rows, run.events, run.observed, run.expected)
        cells += [measure_cell(self.prose, before.get(key)) for key in self.keys]
        index = before.get(MeasureKey(PSI))
        return (*cells, *self._stability(index.estimate if index else None))

    def _row(
        self,
        label: str,
        rows: int,
        events: int | None,
        sample: str,
        group: str | None,
        measures: Sequence[Estimate | None],
    ) -> tuple[Cell, ...]:
        results = self.prose.results
        test = back_test_of(results, self.model, sample, group)
        cells = self._sizes(label, rows, events, test.observed if test else None, test.expected if test else None)
        cells += [measure_cell(self.prose, each) for each in measures]
        shifts = results.rows(Shift, model=self.model, sample=results.sample(sample).sample, group=group)
        return (*cells, *self._stability(shifts[0].psi if shifts else None))

    def _sizes(
        self, label: str, rows: int | None, events: int | None, observed: float | None, expected: float | None
    ) -> list[Cell]:
        cells: list[Cell] = [label, count_cell(rows)]
        if self._has_events:
            cells.append(count_cell(events))
        cells.append(self._amount(observed))
        if self._has_expected:
            cells.append(self._amount(expected))
        return cells

    def _amount(self, value: float | None) -> Number:
        results = self.prose.results
        if not results.outcome.traits.is_risk:
            return Number(number(value))
        rates = (each.observed for each in results.rows(BackTest, model=self.model, group=None))
        return Number(percent(value, rate_digits(*rates)))

    def _stability(self, index: float | None) -> list[Cell]:
        if not self.with_stability:
            return []
        return ["" if index is None else Number(number(index, 3))]


def earlier_estimate(change: Change) -> Estimate:
    return Estimate(
        model=change.model,
        sample=change.against_sample,
        name=change.name,
        estimate=change.before,
        lower=change.before_lower,
        upper=change.before_upper,
    )
