"""The command that applies a stored model to new rows. It imports its machinery only when it runs."""

from contextlib import suppress
from pathlib import Path

import click

from reportgen import limits
from reportgen.cli.flags import flags, read_flags
from reportgen.cli.interrupts import long_work
from reportgen.cli.shared import PATH, StrictCommand
from reportgen.errors import InputError, speaking
from reportgen.report.terminal import printable
from reportgen.report.writers.output import check_targets, write_all
from reportgen.study.fields import settings_of
from reportgen.study.inputs import read_bytes

_FILE_SETTINGS = (
    *("sheet", "encoding", "decimal", "missing_codes", "as_is"),
    *("dates", "latest_year", "date_origins", "derive"),
)


@click.command(cls=StrictCommand, params=[each for each in flags("score") if each.name in _FILE_SETTINGS])
@click.argument("results", type=PATH)
@click.argument("data", type=PATH)
@click.option("-o", "--output", type=PATH, help="The CSV file to write. [default: predictions.csv]")
@click.option("--model", metavar="NAME", help="Which of the stored models; by default, the first.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="A column to copy, such as an id; repeat for more.")
def predict(
    results: Path, data: Path, output: Path | None, model: str | None, keep: tuple[str, ...], **given: object
) -> int:
    """Predict each row of DATA with the model in RESULTS: a results.json, or a report that carries one."""
    output = output or Path("predictions.csv")
    with speaking("command"):
        if output.suffix.lower() != ".csv":
            raise InputError(f'Cannot write "{output}": predictions are written as CSV; name a file that ends in .csv.')
        check_targets((), [results, data], [output])
        settings, _ = read_flags("score", dict.fromkeys(settings_of("score")) | given)
        content = _results_in(results)

        from reportgen.predicting.new_rows import predict_rows
        from reportgen.report.predictions import predictions_csv, summary_lines

        with long_work():
            predicted = predict_rows(content, data, where=results.name, model=model, keep=keep, settings=settings)
            lines = list(summary_lines(predicted))
            written = predictions_csv(predicted.table)
        write_all({output: written})
    with suppress(OSError):  # the file is written, even if there is nowhere to say so
        click.echo(printable("\n".join([*lines, f"Wrote {output}."])))
    return 0


def _results_in(path: Path) -> bytes:
    from reportgen.report.writers import DOCUMENT_SUFFIXES
    from reportgen.report.writers.attachments import read_attachments

    if path.suffix.lower() in DOCUMENT_SUFFIXES:
        return read_attachments(path)[0]
    return read_bytes(path, limits.RESULTS_BYTES)
