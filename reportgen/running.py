"""One run: what the command line and the Python API share. The numerical libraries load only once it starts."""

import datetime
import os
from contextlib import suppress
from dataclasses import dataclass

from reportgen import limits
from reportgen.errors import InputError, setting
from reportgen.report.finished import Report
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study


@dataclass(frozen=True)
class Options:
    """How to run. None of these changes a number."""

    jobs: int | None = None
    scheduler: str | None = None
    date: str | datetime.date | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and 1 <= self.jobs <= 1024):
            raise InputError(f"{self.jobs!r} is not a number of workers: give {setting('jobs')} from 1 to 1,024.")

    def day(self) -> datetime.date:
        epoch, day = os.environ.get("SOURCE_DATE_EPOCH"), None
        with suppress(ValueError, OverflowError, OSError):
            if self.date is not None:
                day = datetime.date.fromisoformat(str(self.date)[:10])
            else:
                day = (
                    datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date() if epoch else datetime.date.today()
                )
        if day and day.year in limits.YEARS:
            return day
        if self.date is None:
            raise InputError(f'SOURCE_DATE_EPOCH is "{epoch}": set it to whole seconds since 1970.')
        years = f"from {limits.YEARS[0]} to {limits.YEARS[-1]}"
        raise InputError(f'"{self.date}" is not a date {years}: write it as in {setting("date", "2027-01-31")}.')


def run_study(study: Study, inputs: Inputs, options: Options) -> Report:
    date = options.day()
    from reportgen.pipeline import compute
    from reportgen.validation.workers import Workers

    try:
        return Report(
            compute(study, inputs, Workers(options.jobs, options.scheduler, options.progress), date), study, inputs
        )
    except MemoryError:
        raise InputError(f"This machine ran out of memory: use fewer rows or terms, or {setting('jobs', 1)}.") from None
