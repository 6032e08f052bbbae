"""What a report says about itself: its results, its study and its hashes. The report may come from anyone."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reportgen.audit.check_outcomes import Discrepancy
from reportgen.audit.compare import differing_values
from reportgen.audit.releases import Release
from reportgen.errors import InputError
from reportgen.report.writers import format_of
from reportgen.report.writers.attachments import read_carried
from reportgen.report.writers.file_format import Printed
from reportgen.results.json import RESULTS_NAME, STUDY_NAME, JsonObject
from reportgen.results.provenance import PREVIOUS_ROLE, Provenance, stored_model_role
from reportgen.results.seal import results_sha256, run_code, study_sha256
from reportgen.results.written import check_depth, malformed, read_written, refusing_malformed
from reportgen.study.basics import base_name
from reportgen.study.file import make_study
from reportgen.study.schema import Study
from reportgen.version import VERSION


@dataclass(frozen=True)
class Claim:
    path: Path
    files: dict[str, bytes]  # as attached; a results.json is its own only attachment
    content: JsonObject
    provenance: Provenance
    study: Study
    attached_study: JsonObject | None

    @property
    def release(self) -> Release:
        return _release(self.provenance)

    def printed(self) -> Printed:
        file_format = format_of(self.path.suffix)
        try:
            return file_format.read_printed(self.path.read_bytes())
        except Exception as error:  # the parsers raise errors of many kinds on a damaged file
            name = self.path.name
            raise InputError(f'The pages of "{name}" are damaged or too large; ask for the original.') from error

    def refusal(self, cause: InputError) -> InputError:
        """Where this release will not run the study on the data."""
        return cause if self.release.is_this else _refused_study(self.path, self.release, cause)

    def broken_seals(self) -> Iterator[Discrepancy]:
        """Where the report disagrees with itself."""
        stated = self.provenance
        yield from self.release.impossibilities(self.content["format"])
        for what, stored, derived in (
            ("SHA-256 of the stored study", stated.study_sha256, study_sha256(stated.study)),
            ("SHA-256 of the stored results", stated.results_sha256, results_sha256(self.content)),
            ("run code", stated.run_code, run_code(self.content)),
            ("seed", stated.seed, self.study.validation.seed),
        ):
            if stored != derived:
                yield Discrepancy("provenance", what, stored, derived)
        if self.attached_study is not None:
            for key, attached, used in differing_values(self.attached_study, stated.study, lambda a, b: a == b):
                yield Discrepancy(STUDY_NAME, key, attached, used, f"the study in {RESULTS_NAME} has")


def read_claim(path: Path) -> Claim:
    files = read_carried(path)
    content, provenance = read_written(files[RESULTS_NAME], path.name)
    with refusing_malformed(path.name):
        attached = tomllib.loads(files[STUDY_NAME].decode()) if STUDY_NAME in files else None
        check_depth(attached)
    return Claim(path, files, content, provenance, _study(path, provenance), attached)


def input_names(study: Study) -> dict[str, str]:
    """The file of each role in `Provenance.inputs`."""
    samples = {name: study.data.path_of(name) for name in study.data.sources}
    stored = {stored_model_role(model.name): model.results for model in study.model if model.results}
    return samples | stored | ({PREVIOUS_ROLE: study.data.previous} if study.data.previous else {})


def _release(provenance: Provenance) -> Release:
    return Release(provenance.versions.get("reportgen", ""))


def _refused_study(path: Path, release: Release, cause: InputError) -> InputError:
    if release.is_earlier:
        return InputError(
            f'"{path.name}" was made by release {release.version}, and this release ({VERSION}) refuses its study, so '
            f"none of its numbers is confirmed and some may be wrong. Ask its author for a new run. The cause: {cause}"
        )
    return InputError(f'This release cannot run the study in "{path.name}"; use the release that made it. {cause}')


def _study(path: Path, provenance: Provenance) -> Study:
    try:
        study = make_study(provenance.study)
    except InputError as error:
        raise _refused_study(path, _release(provenance), error) from None
    from_python = any(each.in_memory for each in provenance.inputs) or any(each.estimator for each in study.model)
    if from_python or not provenance.verifiable:
        raise InputError(
            f'"{path.name}" is marked as not verifiable, as it was made from a DataFrame or a Python estimator; '
            "ask its author for a run from files, or for the script that made it."
        )
    _check_inputs(path, study, provenance)
    return study


def _check_inputs(path: Path, study: Study, provenance: Provenance) -> None:
    names = input_names(study)
    for name in names.values():
        if name != base_name(name) or name in (".", "..") or "\0" in name:
            raise malformed(
                path.name, f'names the input "{name[:100]}" by a path, where a report holds only base names'
            )
    if sorted(names.items()) != sorted((each.role, each.name) for each in provenance.inputs):
        raise malformed(path.name, "lists other inputs than its study names")
