"""One run: what the command line and the Python API share. The numerical libraries load only once it starts."""

import datetime
import os
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen import limits
from reportgen.errors import InputError, setting
from reportgen.finished import Report
from reportgen.progress import showing
from reportgen.study.inputs import Inputs, read_bytes
from reportgen.study.schema import Study

if TYPE_CHECKING:
    from reportgen.analyses.monitoring.previous import Previous


@dataclass(frozen=True)
class Options:
    """How to run. None of these changes a number."""

    jobs: int | None = None
    scheduler: str | None = None
    date: str | datetime.date | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and 1 <= self.jobs <= limits.WORKERS):
            raise InputError(
                f"{self.jobs!r} is not a number of workers: give {setting('jobs')} from 1 to {limits.WORKERS:,}."
            )

    def day(self) -> datetime.date:
        if self.date is not None:
            return _given_day(self.date)
        if epoch := os.environ.get("SOURCE_DATE_EPOCH"):
            return _day_of_epoch(epoch)
        return datetime.date.today()


def _given_day(date: str | datetime.date) -> datetime.date:
    with suppress(ValueError):
        day = datetime.date.fromisoformat(str(date)[:10])
        if day.year in limits.YEARS:
            return day
    years = f"from {limits.YEARS[0]} to {limits.YEARS[-1]}"
    raise InputError(f'"{date}" is not a date {years}: write it as in {setting("date", "2027-01-31")}.')


def _day_of_epoch(epoch: str) -> datetime.date:
    with suppress(ValueError, OverflowError, OSError):
        day = datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
        if day.year in limits.YEARS:
            return day
    raise InputError(f'SOURCE_DATE_EPOCH is "{epoch}": set it to whole seconds since 1970.')


def run_study(study: Study, inputs: Inputs, options: Options) -> Report:
    date = options.day()
    if templates := inputs.templates(study):
        from reportgen.prose.rewording import check_rewording

        check_rewording(templates)
    try:
        with showing(options.progress):
            from reportgen.pipeline import compute
            from reportgen.validation.workers import Workers

            computed = compute(study, inputs, Workers(options.jobs, options.scheduler), date, _previous(study, inputs))
    except MemoryError:
        raise InputError(f"This machine ran out of memory: use fewer rows or terms, or {setting('jobs', 1)}.") from None
    return Report(computed.results, study, inputs, computed.objects, shows_progress=options.progress)


def _previous(study: Study, inputs: Inputs) -> "Previous | None":
    """It is read here, since only the formats know how to take the results out of a report."""
    if not study.data.previous:
        return None
    from reportgen.analyses.monitoring.previous import Previous
    from reportgen.report.writers.attachments import read_carried
    from reportgen.report.writers.file_format import REPORT_BYTES
    from reportgen.results.json import RESULTS_NAME

    path = inputs.folder / study.data.previous
    written = read_carried(path)[RESULTS_NAME]
    return Previous.read(path.name, read_bytes(path, REPORT_BYTES), written)
