"""How running text states an estimate, and points at a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reportgen.prose.formatting import digits_for, number, ratio_digits
from reportgen.prose.shares import PERCENTAGES, share_percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.sentences import among, pointing
from reportgen.results.outcome import Definition
from reportgen.results.performance import Estimate

MOST_IN_TURN = 4  # samples that each get a sentence; more are summed up
_SHORT_DIGITS = 2
_LEAST_TO_SHORTEN = 0.2


@dataclass
class Passage:
    """Sentences that are read together, so that only the first interval needs its "95% CI"."""

    prose: Prose
    shown: Collection[str] = ()
    has_named_interval: bool = False

    def pointing(self, sentence: Text, *names: str) -> Text:
        """With those of these tables and figures that are shown. None is pointed at twice."""
        named = among(self.shown, *names) if sentence else []
        keys = [key for key in self.shown if key in named]
        self.shown = [key for key in self.shown if key not in keys]
        return pointing(self.prose, sentence, keys)

    def interval(self, span: str) -> str:
        """'95% CI 0.83 to 0.92' the first time, and then '0.83 to 0.92'."""
        if self.has_named_interval or not span:
            return span
        self.has_named_interval = True
        return self.prose.plain("narrative.first_interval", span=span)

    def parts(self, row: Estimate, digits: int | None = None) -> tuple[str, str]:
        """The estimate, and its interval or nothing."""
        estimate, lower, upper = numerals(self.prose, row, digits)
        has_interval = row.lower is not None and row.upper is not None and row.lower < row.upper
        return estimate, self.interval(self.prose.span(lower, upper)) if has_interval else ""

    def value(self, row: Estimate, remark: str = "", digits: int | None = None) -> str:
        """'0.88 (0.83 to 0.92)', with any remark last in the brackets."""
        estimate, interval = self.parts(row, digits)
        return self.prose.bracketed(self.with_unit(row, estimate), "; ".join(filter(None, (interval, remark))))

    def with_unit(self, row: Estimate, value: str) -> str:
        results = self.prose.results
        is_in_units = results.definition(row.name).digits is None and row.name != "mse"
        return in_units(self.prose, value) if is_in_units else value

    def quoted(self, rows: Sequence[Estimate]) -> str:
        """For inside brackets: 'O/E 0.99, 0.89 to 1.11; slope 0.97, 0.75 to 1.18'."""
        said = []
        for row in rows:
            estimate, interval = self.parts(row)
            value = self.with_unit(row, estimate)
            said.append(self.prose.plain("narrative.quoted", name=row.name, value=value, interval=interval))
        return "; ".join(said)

    def clauses(self, rows: Sequence[Estimate], remarks: Sequence[str] = (), names_model: bool = False) -> list[Text]:
        """'the c statistic was 0.88 (0.83 to 0.92)', 'the calibration slope 0.97 (0.75 to 1.18)'."""
        remarks = remarks or [""] * len(rows)
        return [
            self.prose.say(
                "narrative.measured",
                name=row.name,
                model=row.model if names_model and not place else "",
                value=self.value(row, remark),
                is_first=not place,
            )
            for place, (row, remark) in enumerate(zip(rows, remarks, strict=True))
        ]

    def extremes(
        self, rows: Sequence[Estimate], pooled: Estimate | None = None, is_first: bool = True, model: str = ""
    ) -> Text:
        """'the c statistic ranged from 0.71 to 0.88 (pooled 0.80, 0.45 to 0.95)', of one measure in several samples."""
        ordered = sorted(rows, key=lambda row: row.estimate or 0)
        lowest, highest = (numerals(self.prose, row)[0] for row in (ordered[0], ordered[-1]))
        estimate, interval = self.parts(pooled) if pooled else ("", "")
        return self.prose.say(
            "narrative.ranged",
            name=rows[0].name,
            model=model,
            lowest=lowest if lowest != highest else "",
            highest=self.with_unit(rows[0], highest),
            pooled=estimate,
            interval=interval,
            is_first=is_first,
        )


def in_units(prose: Prose, value: str) -> str:
    """'12.1 mm Hg', where the outcome's label gives a unit."""
    unit = prose.unit(prose.results.outcome.column)
    return prose.plain("narrative.in_units", value=value, unit=unit)


def numerals(prose: Prose, row: Estimate, digits: int | None = None) -> tuple[str, str, str]:
    """The estimate and its limits, as text gives them: proportions in per cent. `digits` are as in `text_digits`."""
    digits = text_digits(prose, row) if digits is None else digits
    estimate, lower, upper = (
        share_percent(each, digits - 2) if row.name in PERCENTAGES else number(each, digits)
        for each in (row.estimate, row.lower, row.upper)
    )
    return estimate, lower, upper


def text_digits(prose: Prose, row: Estimate) -> int:
    """Two decimals where those do. A proportion's are counted before it is put in per cent."""
    definition = prose.results.definition(row.name)
    if not definition.digits or definition.digits < _SHORT_DIGITS:
        return digits_for(row, definition.digits)
    if row.name in PERCENTAGES:
        may_be_short = not prose.results.study.report.chosen_outline.per_cent  # else the text agrees with the tables
    else:
        may_be_short = abs(row.estimate or 0) >= _LEAST_TO_SHORTEN or definition.digits == _SHORT_DIGITS
    digits = _SHORT_DIGITS if may_be_short and _survives_rounding(row, definition) else _SHORT_DIGITS + 1
    return max(digits, ratio_digits(row))


def beside(prose: Prose, row: Estimate, other: Estimate) -> str:
    """An estimate alone, in the form of another that it is compared with."""
    return numerals(prose, row, max(text_digits(prose, other), ratio_digits(row)))[0]


def _survives_rounding(row: Estimate, definition: Definition) -> bool:
    """Whether two decimals keep the estimate and its limits apart, and show on which side of a landmark each lies."""
    limits = [each for each in (row.lower, row.upper) if each is not None]
    values = [row.estimate or 0, *limits]
    apart = values if (definition.digits or 0) > _SHORT_DIGITS else limits  # no finer than the tables
    if len(set(apart)) > len({round(each, _SHORT_DIGITS) for each in apart}):
        return False
    if definition.ideal is not None:
        is_excluded = bool(limits) and not limits[0] <= definition.ideal <= limits[-1]
        return not (is_excluded and definition.ideal in (round(each, _SHORT_DIGITS) for each in limits))
    landmarks = (0, 0.5, 1) if definition.role == "discrimination" else (0, 1)
    return all(each in landmarks or round(each, _SHORT_DIGITS) not in landmarks for each in values)


def outcome_value(prose: Prose, value: float) -> str:
    if prose.results.outcome.traits.is_risk:
        return prose.plain("narrative.risk", value=value)
    return in_units(prose, number(value))
