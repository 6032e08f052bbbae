"""Recompute a report from its data, and name whatever differs."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.audit.claim import Claim, read_claim, stored_model_role
from reportgen.audit.compare import Comparison, Discrepancy, with_stored_digits
from reportgen.audit.locate import Located, locate
from reportgen.audit.pages import Outcome, Passed, Unchecked, check_pages
from reportgen.audit.verification import Verification, one_line
from reportgen.errors import InputError, listing
from reportgen.prose.formatting import count
from reportgen.results.json import results_dict
from reportgen.results.tables import Results
from reportgen.running import Options, run_study
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study


def verify(path: Path, folder: Path | None, options: Options) -> Verification:
    try:
        return _verify(read_claim(path), folder or path.parent, options)
    except InputError as error:  # it may quote the report
        raise InputError(one_line(str(error))) from None


def _verify(claim: Claim, folder: Path, options: Options) -> Verification:
    found, notes = locate(claim.provenance.inputs, folder), []
    outcomes = [*(_input_outcome(each, folder) for each in found), *_seal_outcomes(claim)]
    try:
        results = _recompute(claim, found, options)
    except InputError as error:
        if all(each.sha256 == each.stated.sha256 for each in found):
            raise
        outcomes.append(Unchecked(f"The numbers and the pages, since the changed input is refused: {error}"))
    else:
        changed = _changed_versions(claim, results)
        notes = list(changed.values())
        outcomes += _result_outcomes(claim, results, list(changed))
    return Verification(
        report=claim.path.name,
        run_code=claim.provenance.run_code,
        differences=tuple(each for each in outcomes if isinstance(each, Discrepancy)),
        checked=tuple(each.text for each in outcomes if isinstance(each, Passed)),
        unchecked=tuple(each.text for each in outcomes if isinstance(each, Unchecked)),
        notes=tuple(notes),
    )


def _input_outcome(found: Located, folder: Path) -> Outcome:
    stated, place = found.stated, found.path.relative_to(folder.resolve()).as_posix()
    what = f"SHA-256 of {stated.name} ({stated.role})" + f", found as {place}" * (place != stated.name)
    if found.sha256 == stated.sha256:
        return Passed(f"The {what}.")
    return Discrepancy("input", what, stated.sha256, found.sha256, "the file has")


def _seal_outcomes(claim: Claim) -> Sequence[Outcome]:
    return list(claim.broken_seals()) or [Passed("The stored hashes and run code, with the stored study and results.")]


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
        (content["data"]["external"] if name in study.data.external else content["data"])[name]["path"] = paths[name]
    for model in content["model"]:
        if "results" in model:
            model["results"] = paths[stored_model_role(model["name"])]
    return Study.model_validate(content)


def _changed_versions(claim: Claim, results: Results) -> dict[str, str]:
    then, now = claim.provenance.versions, results.provenance.versions
    return {
        name: f"The report was made with {name} {then.get(name, '(version not stated)')}; this is {version}."
        for name, version in now.items()
        if then.get(name) != version
    }


def _result_outcomes(claim: Claim, results: Results, changed: list[str]) -> Iterator[Outcome]:
    comparison = Comparison(same_release="reportgen" not in changed).of(claim.content, results_dict(results))
    yield from comparison.discrepancies
    if not comparison.discrepancies:
        yield Passed(f"The results: {count(comparison.numbers, 'number')} recomputed.")
    if not comparison.same_release:
        yield Unchecked("The sentences and labels in the results, which another release may word differently.")
    if comparison.skipped:
        yield Unchecked(f"What only one of the two releases writes: {listing(comparison.skipped, 30, quote='')}.")
    if claim.path.suffix.lower() != ".json":
        yield from check_pages(claim, _as_printed(claim, results), changed)


def _as_printed(claim: Claim, results: Results) -> Results:
    """The recomputed results, under the provenance that the pages should show."""
    stated, fresh = claim.provenance, results.provenance
    study = claim.study.model_dump(exclude_none=True)
    shown = replace(stated, study=study, date=fresh.date, versions=fresh.versions | stated.versions)
    return replace(with_stored_digits(results, claim.content), provenance=shown)
