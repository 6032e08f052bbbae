"""Secondary measures, the glossary, and provenance with the sign-off."""

from collections.abc import Iterator

from reportgen.prose.formatting import place, sample_name
from reportgen.prose.text import Code, Text
from reportgen.report.document import Block, Facts, Paragraph, Section, SignOff, Table
from reportgen.report.sections.cells import keys_of, measure_notes, measure_rows, sample_columns
from reportgen.report.sections.prose import of_first, paragraph, stated, text
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT

_SELF_EXPLAINING = ("count",)


def secondary_sections(results: Results) -> Iterator[Section]:
    if blocks := (*_hosmer_lemeshow(results), *_secondary(results)):
        yield Section("secondary", "Secondary measures", blocks)


def _secondary(results: Results) -> Iterator[Block]:
    model = results.models[0]
    samples = list(dict.fromkeys(filter(None, [model.internal_evidence, *model.evidence])))
    if rows := measure_rows(results, model.name, samples, keys_of(results, "secondary")):
        notes = (" ".join(measure_notes(results, rows)),)
        yield Table(
            "secondary-measures",
            f"Secondary measures{of_first(results)}.",
            sample_columns("Measure", samples),
            tuple(rows),
            notes,
        )


def _hosmer_lemeshow(results: Results) -> Iterator[Block]:
    tests = results.rows(HypothesisTest, model=results.models[0].name, name="hosmer_lemeshow")
    if said := [f"{stated(each)} {place(each.sample)}" for each in tests if each.p_value is not None]:
        yield paragraph(
            f"The Hosmer–Lemeshow test{of_first(results)} gives {'; '.join(said)}.",
            "It depends on the grouping and the sample size and does not say what is wrong, so no finding rests on it.",
        )


def glossary_section(results: Results) -> Section:
    taken = {row.name for row in results.measures}
    pairs = [
        (each.label, each.meaning)
        for each in results.definitions
        if each.name in taken and each.role not in _SELF_EXPLAINING
    ]
    if results.resampling:
        pairs += [
            (sample_name(APPARENT), "Measured on the rows that the model was fitted to."),
            ("Optimism", "The amount by which apparent performance exceeds that in new subjects from the same source."),
        ]
    return Section(
        "glossary", "Glossary", (Facts(tuple(sorted(pairs, key=lambda pair: pair[0].casefold())), small=True),)
    )


def _provenance(results: Results) -> Iterator[tuple[str, Text]]:
    provenance, about = results.provenance, results.provenance.study["about"]
    yield "Model version", about.get("model_version") or "Not stated"
    yield "Intended use", about.get("intended_use") or "Not stated"
    yield "Run code", Code(provenance.run_code)
    for each in provenance.inputs:
        yield (
            f"Input: {sample_name(each.role)}",
            text(each.name, " (held in memory)" * each.in_memory, ", SHA-256\xa0", Code(each.sha256)),
        )
    yield "Study", ("SHA-256 ", Code(provenance.study_sha256))
    yield "Results", ("SHA-256 ", Code(provenance.results_sha256))
    yield "Seed", str(provenance.seed)
    yield "Software", ", ".join(f"{name}\xa0{version}" for name, version in provenance.versions.items())
    if provenance.verifiable:
        yield (
            "Verification",
            (
                "Given this report and the input files, ",
                Code("reportgen verify"),
                " recomputes the results and names any that differ.",
            ),
        )
    else:
        yield "Verification", "This run cannot be recomputed from files: it used data or a model held in memory."


def provenance_section(results: Results) -> Section:
    caution = Paragraph(
        "This report is evidence for a decision. It is not an approval, and claims compliance with no standard or "
        "regulation."
    )
    blocks = (
        Facts(tuple(_provenance(results)), small=True),
        caution,
        SignOff(("Prepared by", "Reviewed by", "Approved by")),
    )
    return Section("provenance", "Provenance and sign-off", blocks)
