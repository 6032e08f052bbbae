"""Put measured tables into the docs."""

import argparse
import contextlib
import datetime
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).resolve().parent.parent / "docs"


def markdown(frame):
    frame = frame.reset_index() if frame.index.name else frame
    lines = [frame.columns, ["---"] * frame.shape[1], *frame.to_numpy()]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def write_between_marks(page, mark, text):
    """Replace what stands between `<!-- mark -->` and `<!-- /mark -->`."""
    path = DOCS / page
    pattern = re.compile(f"<!-- {mark} -->.*<!-- /{mark} -->", re.DOTALL)
    marked = f"<!-- {mark} -->\n{text}\n<!-- /{mark} -->"
    path.write_text(pattern.sub(lambda _: marked, path.read_text(encoding="utf-8")), encoding="utf-8")


def publish_speed(mark, description, compared, cases):
    """The command of a benchmark beside R. `compared(*case, rscript, folder)` gives each row of its table."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        table = markdown(pd.DataFrame([compared(*case, options.rscript, Path(scratch)) for case in cases]))
    print(table)
    if options.write:
        write_between_marks("timings.md", mark, table)


def publish_costs(mark, description, measure):
    """The command of a benchmark whose `measure()` gives the rows of its table, and runs in a scratch folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--write", action="store_true")
    writes = parser.parse_args().write
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table = markdown(pd.DataFrame(measure()))
    print(table)
    if writes:
        write_between_marks("timings.md", mark, table)


def duration(amount):
    return f"{amount:.1f} s" if amount >= 1 else f"{1000 * amount:.3g} ms"


def machine():
    about = Path("/proc/cpuinfo").read_text().splitlines() if sys.platform == "linux" else []
    processor = next((line.partition(": ")[2] for line in about if line.startswith("model name")), platform.machine())
    return f"{datetime.date.today()}; {os.cpu_count()} cores of {processor}; Python {platform.python_version()}"


def publish_parts(functions, description):
    """The command of a benchmark whose functions each give a table of docs/performance.md, marked by their name."""
    parts = {part.__name__: part for part in functions}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.parts:
            text = f"{markdown(parts[name]())}\n\nMeasured {machine()}."
            print(text, end="\n\n", flush=True)
            if options.write:
                write_between_marks("performance.md", name, text)
