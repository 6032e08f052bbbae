"""Time reportgen beside R and release 0.1.0, and at scale. Run it on an idle Linux or Mac.

    python benchmarks/speed.py [resamples] [reports] [release] [large] [scale] [--write]

The first three hold the targets. `resamples`, `reports` and `large` need Rscript on the PATH, with rms, pROC,
data.table, rmarkdown and pandoc; `release` needs the git history. `--write` puts the tables in docs/performance.md.
"""

import compileall
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import pandas as pd
import psutil
from cohorts import HORIZON, OUTCOMES, cohort, right_side
from tables import duration, publish_parts

import reportgen

PEERS = Path(__file__).resolve().parent / "peers"
COMMAND = [sys.executable, "-m", "reportgen"]
FORMULAS = {kind: f"{outcome} ~ {right_side()}" for kind, outcome in OUTCOMES.items()}
SCORE = ["--outcome", "event", "--prediction", "risk", "-o", "out.json"]
RELEASE = "5a7a9ef"


def process(*arguments, env=None):
    """Wall seconds and peak gigabytes: the peak of the process plus that of any second one."""
    start = time.perf_counter()
    child = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=env)
    ended = threading.Event()
    with ThreadPoolExecutor(1) as watcher:
        second = watcher.submit(_peak_of_children, child.pid, ended)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        ended.set()
    if status:
        sys.exit(f"failed: {arguments}")
    return wall, (usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) + second.result()) / 1e9


def _peak_of_children(parent, ended):
    peak = 0
    while not ended.wait(0.5):
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in psutil.Process(parent).children()))
    return peak


def best(times, *arguments):
    return min(process(*arguments)[0] for _ in range(times))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@cache
def data_file(rows, predictors=8, only_scores=False):
    """Made in another process: a child's peak memory would start from this one's."""
    name, columns = f"{rows}-{predictors}-{only_scores}.csv", "[['event', 'risk']]" * only_scores
    program = f"""
from cohorts import cohort
from pyarrow import csv, table
rows = table(cohort({rows}, {predictors}){columns})
csv.write_csv(rows, {str(Path(name).resolve())!r}, csv.WriteOptions(quoting_style="none"))
"""
    subprocess.run([sys.executable, "-c", program], cwd=PEERS.parent, check=True)
    return name


def one_more_resample(kind, rows):
    """Seconds, for R and for reportgen: the difference between two runs, over the difference in resamples."""
    more_in_r = max(8, (150_000 if kind == "logistic" else 500_000) // rows)
    theirs = [PEERS / "resample.R", data_file(rows), kind, FORMULAS[kind], str(more_in_r)]
    first, more = 1_000_000 // rows, 6_000_000 // rows
    horizon = HORIZON if kind == "cox" else None
    fit = partial(reportgen.fit, cohort(rows), FORMULAS[kind], horizon=horizon, folds=0, split=0, progress=False)
    in_turn = [
        (
            float(subprocess.check_output(["Rscript", *theirs])),
            seconds(partial(fit, bootstrap=first)),
            seconds(partial(fit, bootstrap=first + more)),
        )
        for _ in range(3)
    ]
    in_r, few, many = map(min, zip(*in_turn, strict=True))
    return in_r, (many - few) / more


def whole_report(rows):
    parameters = f"list(data = '{Path(data_file(rows)).resolve()}', formula = '{FORMULAS['logistic']}')"
    shutil.copy(PEERS / "report.Rmd", ".")
    in_r = best(
        2 if rows < 5000 else 1,
        "Rscript",
        "-e",
        f"rmarkdown::render('report.Rmd', params = {parameters}, quiet = TRUE)",
    )
    return in_r, best(3, *COMMAND, "fit", data_file(rows), FORMULAS["logistic"], "-o", "out.html")


def scoring(rows):
    name = data_file(rows, 3, only_scores=True)
    return best(2, "Rscript", PEERS / "score.R", name), best(3, *COMMAND, "score", name, *SCORE)


def _beside_r(*work):
    """Each of `work` is a name, the rows, the target, and what measures both."""
    lines = []
    for name, rows, target, measure in work:
        in_r, ours = measure(rows)
        lines.append([name, f"{rows:,}", duration(in_r), duration(ours), f"**{in_r / ours:.1f}x**", f"{target}x"])
    return pd.DataFrame(lines, columns=["work", "rows", "R", "reportgen", "ratio", "target"])


def resamples():
    targets = {"logistic": 150, "linear": 30, "cox": 20}
    cases = [("logistic", 500, 100), *((kind, rows, targets[kind]) for kind in targets for rows in (5000, 40_000))]
    return _beside_r(
        *((f"one more resample, {kind}", rows, goal, partial(one_more_resample, kind)) for kind, rows, goal in cases)
    )


def reports():
    return _beside_r(("whole HTML report", 500, 4, whole_report), ("whole HTML report", 5000, 20, whole_report))


def large():
    return _beside_r(("whole HTML report", 40_000, 20, whole_report), ("scoring to JSON", 1_000_000, 2, scoring))


def _environment_of_release():
    """In which the command is the release's, on the same libraries. Both are compiled first, as an installer does."""
    folder = Path("release").resolve()
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=PEERS.parents[1])
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    for name in ("templates", "examples"):
        (folder / name).rename(folder / "reportgen" / name)
    for package in (folder / "reportgen", Path(reportgen.__file__).parent):
        compileall.compile_dir(package, quiet=1)
    environment = os.environ | {"PYTHONPATH": str(folder)}
    if b"0.1.0" not in subprocess.check_output([*COMMAND, "--version"], env=environment):
        sys.exit("The installed reportgen hides the release.")
    return environment


def release():
    released = _environment_of_release()
    work = [("the demo, HTML and PDF", 3, "1.3x", ["demo"])]
    for rows in (300_000, 1_000_000):
        arguments = ["fit", data_file(rows, 20), f"event ~ {right_side(20)}", "-o", "out.html"]
        work.append((f"HTML report, logistic, {rows:,} x 20", 1, "2x, in 2 GB", arguments))
    lines = []
    for name, times, target, arguments in work:
        in_turn = [[process(*COMMAND, *arguments, env=each) for each in (released, None)] for _ in range(times)]
        (then, _), (now, peak) = map(min, zip(*in_turn, strict=True))
        lines.append([name, duration(then), duration(now), f"{peak:.2f} GB", f"**{then / now:.2f}x**", target])
    return pd.DataFrame(lines, columns=["work", "0.1.0", "now", "peak memory", "ratio", "target"])


def scale():
    cox = [FORMULAS["cox"], "--horizon", str(HORIZON)]
    work = [
        *(
            ("report, linear, 8 predictors", rows, ["fit", data_file(rows), FORMULAS["linear"], "-o", "out.html"])
            for rows in (10**5, 10**6)
        ),
        *(
            ("report, Cox, 8 predictors", rows, ["fit", data_file(rows), *cox, "-o", "out.html"])
            for rows in (20_000, 200_000)
        ),
        *(
            ("scoring to JSON", rows, ["score", data_file(rows, 3, only_scores=True), *SCORE])
            for rows in (10**6, 10**7)
        ),
    ]
    lines = []
    for name, rows, arguments in work:
        wall, peak = process(*COMMAND, *arguments)
        lines.append(
            [
                name,
                f"{rows:,}",
                duration(wall),
                f"{peak:.2f} GB",
                f"{Path(arguments[-1]).stat().st_size / 1000:,.0f} kB",
            ]
        )
    return pd.DataFrame(lines, columns=["work", "rows", "time", "peak memory", "output"])


if __name__ == "__main__":
    publish_parts((release, scale, resamples, reports, large), __doc__)
