"""Recompute a report from its data, and name whatever differs."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen.audit.check_outcomes import CheckOutcome, Discrepancy, Explained, Passed, Unchecked
from reportgen.audit.claim import Claim, read_claim
from reportgen.audit.compare import ResultsComparison, RowDifference, with_stored_digits, with_stored_numbers
from reportgen.audit.corrections import CORRECTIONS
from reportgen.audit.explaining import Recomputation, explain
from reportgen.audit.locate import Located, locate
from reportgen.audit.verification import Verification, one_line
from reportgen.errors import InputError, listing
from reportgen.processes import second
from reportgen.prose.formatting import count
from reportgen.results.json import results_dict
from reportgen.results.provenance import PREVIOUS_ROLE, stored_model_role
from reportgen.results.tables import Results
from reportgen.running import Options, run_study
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study

_MOST_NAMED = 30


def verify(path: Path, folder: Path | None, options: Options) -> Verification:
    try:
        return _verify(read_claim(path), folder or path.parent, options)
    except InputError as error:  # it may quote the report
        raise InputError(one_line(str(error))) from None


def _verify(claim: Claim, folder: Path, options: Options) -> Verification:
    found = locate(claim.provenance.inputs, folder)
    outcomes = [_input_outcome(each, folder) for each in found]
    outcomes += list(claim.broken_seals()) or [Passed("The stored hashes and run code, with the study and results.")]
    changed: dict[str, str] = {}
    try:
        results = _recompute(claim, found, options)
    except InputError as error:
        if all(each.sha256 == each.stated.sha256 for each in found):
            raise claim.refusal(error) from None
        outcomes.append(Unchecked(f"The numbers and the pages, since the changed input is refused: {error}"))
    else:
        changed = _changed_versions(claim, results)
        outcomes += _recomputed_outcomes(claim, results, other_libraries=bool(changed))
    return Verification(
        report=claim.path.name,
        run_code=claim.provenance.run_code,
        differences=tuple(each for each in outcomes if isinstance(each, Discrepancy)),
        explained=tuple(each for each in outcomes if isinstance(each, Explained)),
        checked=tuple(each.text for each in outcomes if isinstance(each, Passed)),
        unchecked=tuple(each.text for each in outcomes if isinstance(each, Unchecked)),
        notes=tuple(changed.values()),
    )


def _input_outcome(found: Located, folder: Path) -> CheckOutcome:
    stated = found.stated
    place = found.path.relative_to(folder.resolve()).as_posix()
    what = f"SHA-256 of {stated.name} ({stated.role})"
    if place != stated.name:
        what += f", found as {place}"
    if found.sha256 == stated.sha256:
        return Passed(f"The {what}.")
    return Discrepancy("input", what, stated.sha256, found.sha256, "the file has")


def _recompute(claim: Claim, found: list[Located], options: Options) -> Results:
    how = Options(options.jobs, None, claim.provenance.date, options.progress)
    with tempfile.TemporaryDirectory(prefix="reportgen-") as spare:
        paths = {each.stated.role: _named(each, Path(spare, str(place))) for place, each in enumerate(found)}
        return run_study(_reading(claim.study, paths), Inputs(), how).results


def _named(found: Located, spare: Path) -> str:
    """A renamed file is read from a copy under its stored name, which picks the format and enters the results."""
    if found.path.name == found.stated.name:
        return str(found.path)
    try:
        spare.mkdir()
        return str(shutil.copyfile(found.path, spare / found.stated.name))
    except OSError as error:
        raise InputError(
            f'Cannot copy "{found.path.name}" ({error.strerror}); give it its stored name, "{found.stated.name}".'
        ) from None


def _reading(study: Study, paths: dict[str, str]) -> Study:
    """The study with the files that were found, and with no house style."""
    content = study.model_dump(exclude_none=True, exclude={"style"})
    for name in study.data.sources:
        source = (content["data"]["external"] if name in study.data.external else content["data"])[name]
        if "path" in source:  # else it is in the development file
            source["path"] = paths[name]
    if study.data.previous:
        content["data"]["previous"] = paths[PREVIOUS_ROLE]
    for model in content["model"]:
        if "results" in model:
            model["results"] = paths[stored_model_role(model["name"])]
    return Study.model_validate(content)


def _changed_versions(claim: Claim, results: Results) -> dict[str, str]:
    then = claim.provenance.versions
    return {
        name: f"The report was made with {name} {then.get(name, '(version not stated)')}; this is {version}."
        for name, version in results.provenance.versions.items()
        if then.get(name) != version
    }


def _recomputed_outcomes(claim: Claim, results: Results, other_libraries: bool) -> Iterator[CheckOutcome]:
    release = claim.release
    scope = release.scope(has_house_templates=claim.study.style.templates is not None)
    comparison = ResultsComparison(scope).of(claim.content, results_dict(results))
    corrections = [each for each in CORRECTIONS if release.precedes(each.version)]
    explained, unexplained = explain(Recomputation(results, comparison.changes), corrections)
    differences = [*comparison.malformed, *(each.discrepancy for each in unexplained)]
    yield from differences
    yield from explained
    if not differences:
        which = "The rest of the results" if explained else "The results"
        yield Passed(f"{which}: {count(comparison.agreeing, 'number')} recomputed.")
    yield from _left_out(claim, comparison)
    if claim.path.suffix.lower() == ".json":
        return
    if release.is_earlier or release.is_later:
        as_stored = _as_printed(claim, with_stored_numbers(results, comparison))
        yield from second.call(partial(_of_other_pages, claim, as_stored, comparison.changes))
    else:
        as_stored = _as_printed(claim, with_stored_digits(results, comparison))
        yield from second.call(partial(_of_pages, claim, as_stored, other_libraries))


def _of_pages(claim: Claim, results: Results, other_libraries: bool) -> list[CheckOutcome]:
    from reportgen.audit.pages import check_pages  # late, since it loads matplotlib

    return list(check_pages(claim, results, other_libraries))


def _of_other_pages(claim: Claim, results: Results, changes: list[RowDifference]) -> list[CheckOutcome]:
    from reportgen.audit.other_pages import check_other_pages

    return list(check_other_pages(claim, results, changes))


def _left_out(claim: Claim, comparison: ResultsComparison) -> Iterator[Unchecked]:
    if claim.release.is_earlier or claim.release.is_later:
        yield Unchecked(
            "The sentences and labels in the results, with the numbers in them: another release words them otherwise."
        )
    elif comparison.scope.wording:
        yield Unchecked(
            "The sentences of the findings, which the house templates may reword. Their codes and values were compared."
        )
    if comparison.skipped:
        yield Unchecked(f"What only the later release writes: {listing(comparison.skipped, _MOST_NAMED, quote='')}.")


def _as_printed(claim: Claim, results: Results) -> Results:
    """The recomputed results, under the provenance that the pages should show."""
    stated = claim.provenance
    fresh = results.provenance
    study = claim.study.model_dump(exclude_none=True)
    shown = replace(stated, study=study, date=fresh.date, versions=fresh.versions | stated.versions)
    return replace(results, provenance=shown)
