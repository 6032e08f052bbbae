"""The commands for a regulator. Each imports its machinery only when it runs."""

from pathlib import Path

import click

from reportgen.cli.interrupts import long_work
from reportgen.cli.predict import predict
from reportgen.cli.shared import NOT_MET, PATH, StrictCommand, date_option, jobs_option, output_option
from reportgen.errors import speaking
from reportgen.processes import second
from reportgen.report.terminal import printable
from reportgen.report.warming import warm_ups
from reportgen.report.writers.output import check_targets, write_all
from reportgen.running import Options


@click.command(cls=StrictCommand)
@click.argument("report", type=PATH)
@click.option("--data", type=PATH, metavar="DIR", help="The folder with the data; by default, the report's own.")
@jobs_option
def verify(report: Path, data: Path | None, jobs: int | None) -> int:
    """Recompute REPORT (.pdf, .html, .docx or .json) from its data, and name whatever differs."""
    with speaking("command"):
        how = Options(jobs)
        with second.started(warm_ups([report], also="reportgen.audit.verify"), jobs), long_work():
            from reportgen.audit.verify import verify

            found = verify(report, data, how)
    click.echo(found)
    return 0 if found.verified else NOT_MET


@click.command(cls=StrictCommand)
@output_option
@jobs_option
@date_option
def selfcheck(outputs: tuple[Path, ...], jobs: int | None, date: str | None) -> int:
    """Run reference problems with known answers on this installation. Without -o, no file is written."""
    from reportgen.audit.qualification import qualification_files, summary_lines
    from reportgen.audit.selfcheck import selfcheck

    with speaking("command"):
        check_targets(outputs, ())
        with long_work():
            record = selfcheck(Options(jobs, date=date))
            written = qualification_files(record, outputs)
        write_all(written)
    click.echo("\n".join(summary_lines(record)))
    if outputs:
        click.echo(printable(f"Wrote {', '.join(map(str, outputs))}."))
    return NOT_MET if record.failed else 0


@click.command(cls=StrictCommand)
@click.argument("kind", type=click.Choice(["study", "results"]))
def schema(kind: str) -> int:
    """Print the JSON Schema of the study file or of results.json."""
    from reportgen.audit.schemas import schema_text

    click.echo(schema_text(kind), nl=False)
    return 0


COMMANDS = (predict, verify, selfcheck, schema)
