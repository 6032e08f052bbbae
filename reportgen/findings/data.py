"""Are the data enough, and what did missing values cost?"""

from collections.abc import Iterator

from reportgen.findings.wording import in_sample
from reportgen.prose.formatting import column_label, count, percent, place, sentence, words
from reportgen.results.analyses import SampleSize
from reportgen.results.judgements import Finding
from reportgen.results.samples import MissingValues, SampleSummary, Shift
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT

MANY_DROPPED = 0.05
EVENTS_PER_PARAMETER = 10
VALIDATION_EVENTS = 100
AT_RISK_FEWEST, AT_RISK_SHARE = 20, 0.1
SHIFTED_PSI = 0.25


def scarcer(results: Results, sample: SampleSummary) -> tuple[int, str]:
    """What limits the information in a sample, and its name."""
    if sample.events is None:
        return sample.subjects, "subject"
    amount, noun = sample.events, "event"
    if results.outcome.time is None and sample.used - amount < amount:
        amount, noun = sample.used - amount, "non-event"
    if sample.sample != DEVELOPMENT and sample.events_by_horizon is not None:
        amount = sample.events_by_horizon
    return min(amount, sample.subjects), noun


def dropped(results: Results) -> Iterator[Finding]:
    for sample in results.samples:
        gaps = sorted(results.rows(MissingValues, sample=sample.sample), key=lambda each: -each.missing)
        if lost := sample.rows - sample.used:
            costs = words(column_label(results, each.column) for each in gaps if each.dropped == each.missing)
            text = (
                f"{place(sample.sample)}, {lost:,} of {count(sample.rows, 'row')} "
                f"({percent(lost / sample.rows, int(lost < sample.rows / 100))}) "
                f"{'was' if lost == 1 else 'were'} left out for missing values in {costs}."
            )
            yield Finding(
                code="rows_dropped",
                severity="warning" if lost > MANY_DROPPED * sample.rows else "note",
                sample=sample.sample,
                text=sentence(text),
            )
        if sample.incomplete:
            mostly = [
                column_label(results, each.column) for each in gaps if each.missing - each.dropped > sample.used / 2
            ]
            text = (
                f"{place(sample.sample)}, predictors were imputed in {sample.incomplete:,} of "
                f"{count(sample.used, 'row')}"
            )
            text += f", and {words(mostly)} in most of them." if mostly else "."
            yield Finding(
                code="imputed", severity="warning" if mostly else "note", sample=sample.sample, text=sentence(text)
            )


def few_for_development(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, DEVELOPMENT):
        if not (parameters := judged.model.parameters) or judged.model.fixed:
            continue
        [sample] = results.rows(SampleSummary, sample=DEVELOPMENT)
        amount, noun = scarcer(results, sample)
        needed = max((each.needed or 0 for each in judged.rows(SampleSize)), default=0)
        riley = f"Riley's criteria ask for {needed:,} subjects, and there are {sample.subjects:,}"
        if amount < EVENTS_PER_PARAMETER * parameters:
            text = (
                f"{judged.subject} has few {noun}s to learn from: {amount:,} for {count(parameters, 'parameter')}, or "
                f"{amount / parameters:.1f} each"
            )
            yield judged.finding("few_events", "warning", text + (f"; {riley}." if needed > sample.subjects else "."))
        elif needed > sample.subjects:
            yield judged.finding(
                "small_sample", "warning", f"the development sample is small for {judged.subject}: {riley}."
            )


def few_for_validation(results: Results) -> Iterator[Finding]:
    for sample in results.samples:
        amount, noun = scarcer(results, sample)
        if sample.sample != DEVELOPMENT and amount < VALIDATION_EVENTS:
            text = (
                f"{sentence(place(sample.sample))} there {'is' if amount == 1 else 'are'} {count(amount, noun)}"
                f"{' by the horizon' * bool(results.outcome.time)}, fewer than the {VALIDATION_EVENTS} that a precise "
                "validation needs."
            )
            yield Finding(code="few_events", severity="warning", sample=sample.sample, text=text)
        if sample.at_risk is not None and sample.at_risk < max(AT_RISK_FEWEST, AT_RISK_SHARE * sample.used):
            text = (
                f"{place(sample.sample)}, only {sample.at_risk:,} of {sample.used:,} are still at risk at the horizon, "
                "so the risks observed there are uncertain."
            )
            yield Finding(code="few_at_risk", severity="warning", sample=sample.sample, text=sentence(text))


def shifted(results: Results) -> Iterator[Finding]:
    """Beyond the index that sampling alone gives, about nine times the sum of the inverse sample sizes."""
    first = results.samples[0]
    for sample in results.samples[1:]:
        limit = SHIFTED_PSI + 9 * (1 / first.subjects + 1 / sample.subjects)
        moved = sorted(
            (each for each in results.rows(Shift, sample=sample.sample, model=None) if (each.psi or 0) > limit),
            key=lambda each: -each.psi,
        )
        if moved:
            which = words(f"{column_label(results, each.column)} ({each.psi:.2f})" for each in moved)
            text = (
                f"{sample.sample} differs from {place(first.sample).removeprefix('in ')}, by the population stability "
                f"index, in {which}."
            )
            yield Finding(code="population_shift", severity="note", sample=sample.sample, text=text)


RULES = (dropped, few_for_development, few_for_validation, shifted)
