"""Secondary measures, the glossary, and provenance with the sign-off."""

from collections.abc import Collection, Iterable, Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Code, Text
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Block, Facts, Paragraph, Section, SignOff, Table
from reportgen.report.sections.cells import measure_notes, measure_rows, measures_of, sample_columns
from reportgen.report.sentences import paragraph, table_notes
from reportgen.results.performance import HypothesisTest
from reportgen.study.validation_methods import APPARENT

_SIGNATORIES = ("prepared", "reviewed", "approved")


def secondary_section(prose: Prose) -> Iterator[Section]:
    if blocks := (*_hosmer_lemeshow(prose), *_secondary_table(prose)):
        yield Section("secondary", prose.plain("secondary.heading"), blocks)


def _secondary_table(prose: Prose) -> Iterator[Block]:
    model = prose.results.models[0]
    samples = model.validated_in
    measures = measures_of(prose.results, "secondary")
    if rows := measure_rows(prose, model.name, samples, measures):
        notes = table_notes(*measure_notes(prose, rows, measures))
        columns = sample_columns(prose, samples)
        yield Table("secondary-measures", prose.say("secondary.caption"), columns, tuple(rows), notes)


def _hosmer_lemeshow(prose: Prose) -> Iterator[Block]:
    if not prose.shows("hosmer_lemeshow"):
        return
    yield from authors_blocks(prose, "hosmer_lemeshow")
    found = prose.results.rows(HypothesisTest, model=prose.results.models[0].name, name="hosmer_lemeshow")
    if tests := [each for each in found if each.p_value is not None]:
        yield paragraph(prose.say("secondary.hosmer_lemeshow", tests=tests), prose.say("secondary.caution"))


def glossary_section(prose: Prose, unused: Collection[str] = ()) -> Iterator[Section]:
    """Counts explain themselves."""
    results = prose.results
    taken = {row.name for row in results.measures}.difference(unused)
    names = [each.name for each in results.definitions if each.name in taken and each.role != "count"]
    entries = [(prose.label(name), prose.meaning(name)) for name in names]
    if results.resampling:
        entries.append((prose.sample_name(APPARENT), prose.plain("glossary.apparent")))
        entries.append((prose.plain("internal.optimism"), prose.plain("glossary.optimism")))
    yield glossary_of(prose, entries)


def glossary_of(prose: Prose, entries: Iterable[tuple[str, str]]) -> Section:
    """Terms and their meanings, in alphabetical order."""
    ordered = sorted(entries, key=lambda entry: entry[0].casefold())
    return Section("glossary", prose.plain("glossary.heading"), (Facts(tuple(ordered), small=True),))


def provenance_section(prose: Prose) -> Iterator[Section]:
    blocks: list[Block] = [Facts(tuple(_provenance(prose)), small=True)]
    if prose.shows("sign_off"):
        blocks += [Paragraph(prose.say("provenance.caution")), *authors_blocks(prose, "sign_off")]
        blocks.append(SignOff(tuple(prose.plain(f"provenance.role.{role}") for role in _SIGNATORIES)))
    yield Section("provenance", prose.plain("provenance.heading"), tuple(blocks))


def _provenance(prose: Prose) -> Iterator[tuple[str, Text]]:
    provenance = prose.results.provenance
    about = prose.results.study.about
    not_stated = prose.say("provenance.not_stated")
    yield prose.plain("provenance.fact.model_version"), about.model_version or not_stated
    yield prose.plain("provenance.fact.intended_use"), about.intended_use or not_stated
    yield prose.plain("provenance.fact.run_code"), Code(provenance.run_code)
    for file in provenance.inputs:
        name = prose.plain("provenance.fact.input", role=prose.sample_name(file.role))
        yield name, prose.say("provenance.input", name=file.name, in_memory=file.in_memory, hash=file.sha256)
    for model in prose.results.own_models:
        if model.estimator:
            yield prose.plain("provenance.fact.estimator", model=model.name), Code(model.estimator)
    yield prose.plain("provenance.fact.study"), prose.say("provenance.hash", hash=provenance.study_sha256)
    yield prose.plain("provenance.fact.results"), prose.say("provenance.hash", hash=provenance.results_sha256)
    yield prose.plain("provenance.fact.seed"), str(provenance.seed)
    versions = ", ".join(f"{name}\xa0{version}" for name, version in provenance.versions.items())
    yield prose.plain("provenance.fact.software"), versions
    verification = "provenance.verifiable" if provenance.verifiable else "provenance.not_verifiable"
    yield prose.plain("provenance.fact.verification"), prose.say(verification)
