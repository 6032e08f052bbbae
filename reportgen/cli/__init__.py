"""The command line. It loads no numerical library until there is work to do."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from reportgen import console
from reportgen.cli import audit, saved_study
from reportgen.cli.flags import flags, read_flags
from reportgen.cli.init import init
from reportgen.cli.interrupts import long_work, say_interrupted
from reportgen.cli.shared import (
    INTERRUPTED,
    NOT_MET,
    PATH,
    REFUSED,
    StrictCommand,
    StudyCommand,
    date_option,
    jobs_option,
    output_option,
)
from reportgen.errors import InputError, speaking
from reportgen.finished import check_outputs, check_printing
from reportgen.processes import second
from reportgen.progress import stage
from reportgen.report.terminal import printable, summary
from reportgen.report.warming import warm_ups
from reportgen.report.writers.output import write_all
from reportgen.running import Options, run_study
from reportgen.study.basics import Command
from reportgen.study.file import read_study
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study
from reportgen.study.settings import fit_study, score_study
from reportgen.version import VERSION

DEFAULT_OUTPUTS = (Path("report.html"), Path("report.pdf"))
_RUNNING = (
    output_option,
    click.option("--export", type=PATH, metavar="DIR", help="A folder for a journal's figures, tables and text."),
    jobs_option,
    click.option("--scheduler", metavar="ADDRESS", help="Run the refits on this Dask cluster."),
    date_option,
)
_save_study = click.option("--save-study", type=PATH, metavar="FILE", help="Also write these settings as a study file.")


def _running(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_RUNNING):
        command = option(command)
    return command


@click.group(
    commands=[init, *audit.COMMANDS], context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(VERSION, prog_name="reportgen")
def commands() -> None:
    """Turn a data file and a model into a validation report. Without -o, report.html and report.pdf are written."""


def _report(
    study: Study,
    inputs: Inputs,
    outputs: Sequence[Path],
    export: Path | None,
    save_study: Path | None = None,
    **options: Any,
) -> int:
    outputs = outputs or DEFAULT_OUTPUTS
    how = Options(**options)
    saved = {save_study: saved_study.content(study, inputs, save_study)} if save_study else {}
    check_outputs(study, inputs, outputs, export, saved)
    saved_study.check_replaceable(saved)

    with second.started(warm_ups(outputs, export), how.jobs):
        check_printing(outputs)
        with long_work():
            report = run_study(study, inputs, how)
            with stage("writing the report"):
                written = second.call(partial(report.files, outputs, export))
    saved_study.check_replaceable(saved)  # a run can be long enough for someone to edit the file
    write_all(written | saved)
    names = [str(path) for path in [*outputs, export, save_study] if path]
    with suppress(OSError):  # the files are written, even if there is nowhere to say so
        click.echo(summary(report.results, inputs.templates(study)))
        click.echo(printable(f"\nWrote {', '.join(names)}."))
    return 0 if report.criteria_met else NOT_MET


def _from_flags(
    command: Command, make: Callable[[dict[str, object]], tuple[Study, Inputs]], given: dict[str, Any]
) -> int:
    with speaking("command"):
        settings, options = read_flags(command, given)
        return _report(*make(settings), **options)


@commands.command(cls=StudyCommand, params=flags("fit"))
@click.argument("data")
@click.argument("formula")
@_running
@_save_study
def fit(data: str, formula: str, **given: Any) -> int:
    """Fit a model to DATA and validate it. FORMULA is as in "disease ~ age + sex" or "Surv(years, died) ~ age"."""
    return _from_flags("fit", lambda settings: fit_study(data, formula, settings), given)


@commands.command(cls=StudyCommand, params=flags("score"))
@click.argument("data")
@click.option("--outcome", required=True, metavar="COLUMN", help="The outcome, or the status of a survival outcome.")
@_running
@_save_study
def score(data: str, outcome: str, **given: Any) -> int:
    """Validate a model made elsewhere on DATA: give --prediction, --equation or --results."""
    return _from_flags("score", lambda settings: score_study(data, outcome, None, settings), given)


def _from_file(path: Path, given: dict[str, Any]) -> int:
    return _report(read_study(path), Inputs(path.parent, study_file=path), **given)


@commands.command(cls=StrictCommand)
@click.argument("study", type=PATH)
@_running
def run(study: Path, **given: Any) -> int:
    """Run a study file."""
    return _from_file(study, given)


@commands.command(cls=StrictCommand)
@_running
def demo(**given: Any) -> int:
    """Write a full report on the bundled example: coronary disease in four centres."""
    return _from_file(Path(str(files("reportgen.examples") / "coronary" / "study.toml")), given)


def program() -> None:
    """The installed command, which has its process to itself."""
    gc.set_threshold(1_500_000)  # loading the libraries makes many lasting objects, which the collector need not visit
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # a run keeps it to one; the others would spin as they start
    second.allow()
    try:
        main()
    finally:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> None:
    console.use_plain_equivalents()
    try:
        status = commands.main(arguments, prog_name="reportgen", standalone_mode=False)
    except InputError as error:
        click.echo(printable(f"Error: {error}"), err=True)
        status = REFUSED
    except click.ClickException as error:
        error.show()
        status = REFUSED
    except click.Abort:
        say_interrupted()
        status = INTERRUPTED
    sys.exit(status)
