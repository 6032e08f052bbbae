"""Criteria, every finding, and limitations."""

from collections.abc import Iterator

from reportgen.prose.formatting import sentence
from reportgen.prose.text import Strong
from reportgen.report.document import Block, Column, Item, Items, Paragraph, Section, Subheading, Table
from reportgen.report.sections.cells import measure_cell
from reportgen.report.sections.describing import judged_on, observed, requirement
from reportgen.report.sections.prose import subject
from reportgen.results.tables import Results


def conclusions_section(results: Results) -> Section:
    parts = (
        Section("criteria", "Acceptance criteria", tuple(_criteria(results))),
        Section("findings", "All findings", tuple(_findings(results))),
        Section("limitations", "Limitations", (Items(tuple(map(Item, _limitations(results)))),)),
    )
    heading = "Criteria, findings and limitations" if results.criteria else "Findings and limitations"
    return Section("conclusions", heading, (), tuple(part for part in parts if part.blocks))


def _criteria(results: Results) -> Iterator[Block]:
    rows = tuple(
        (
            f"{place}. {requirement(results, each)}",
            judged_on(results, each),
            measure_cell(results, observed(each)),
            sentence(each.on),
            Strong(sentence(each.verdict.replace("_", " "))),
        )
        for place, each in enumerate(results.criteria, 1)
    )
    if rows:
        columns = (
            Column("Criterion", "left"),
            Column("Evidence", "left"),
            Column("Found"),
            Column("Judged on", "left"),
            Column("Verdict", "left"),
        )
        note = (
            "Judged on the 95% interval, a criterion is met if all of it lies within the limits, not met if all of "
            "it lies outside, "
            "and otherwise inconclusive. The criteria are those of the study file; the report cannot show when they "
            "were set."
        )
        yield Table("verdicts", "The verdict on each acceptance criterion.", columns, rows, (note,))


def _findings(results: Results) -> Iterator[Block]:
    """By model, then those on the data."""
    headings: dict[str | None, str] = {model.name: sentence(subject(results, model)) for model in results.own_models}
    groups: dict[str, list[Item]] = {heading: [] for heading in (*headings.values(), "The data")}
    for finding in results.findings:
        groups[headings.get(finding.model and finding.model.partition("/")[0], "The data")].append(
            Item(finding.text, finding.severity)
        )
    if results.findings:
        yield Paragraph("Findings are written from the numbers by fixed rules. In each group the worst stand first.")
    for heading, items in groups.items():
        yield from (Subheading(heading), Items(tuple(items))) if items else ()


def _limitations(results: Results) -> Iterator[str]:
    data, fitted = results.provenance.study["data"], any(not model.fixed for model in results.own_models)
    if results.external_samples:
        yield (
            "External validation speaks for the settings and times sampled. Performance elsewhere, or later, may "
            "differ."
        )
    else:
        yield (
            "There was no external validation. These results speak only for subjects like those in the development "
            "data."
        )
    if fitted and results.resampling:
        yield (
            "Internal validation repeats only the steps of this run. Choices made beforehand on the same data, such "
            "as of predictors or their form, leave optimism that it cannot see."
        )
    if any(each.used < each.rows for each in results.samples):
        yield (
            "Leaving out incomplete rows biases the results if those rows differ from the rest in ways that the "
            "model does not capture."
        )
    if any(each.incomplete for each in results.samples):
        yield (
            "Imputation assumes that the other predictors account for a missing value, and that values will be "
            "missing in the same way in use."
        )
    if results.outcome.time:
        yield "Censoring is taken to be unrelated to risk. The measures hold at the chosen horizon only."
    if not data["subgroups"]:
        yield "No subgroups were examined, so the report cannot show that performance is alike across groups of people."
    yield (
        "The report takes the data as given. It cannot detect biased sampling, faulty measurement or a predictor "
        "recorded after the outcome, nor show that using the model improves outcomes."
    )
