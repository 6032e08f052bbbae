"""The command's second process only saves time: it changes no byte and no refusal, and never outlives the command."""

import ast
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from clinic import clinic

import reportgen

FIT = ["fit", "clinic.csv", "died ~ age", "--bootstrap", "20", "--date", "2027-01-31"]
PATIENCE = 120  # seconds, reached only by a failing test
# With two cores, whatever this machine has. At its end it says whether it loaded matplotlib itself.
COMMAND = """
import atexit, sys
from reportgen import cli
cli.second._usable_cores = lambda: 2
atexit.register(lambda: print("matplotlib" in sys.modules, flush=True))
{before}
cli.program()
"""
TASKS = """
import os, threading
from reportgen.processes import forks

def ids():
    print("a library's banner")
    return os.getpid(), forks.results_of([os.getpid] * 3), forks.results_of([lambda n=n: n for n in range(9)])

def end_unless(pid):
    return "done here" if os.getpid() == pid else os._exit(9)

def stand_still():
    os.write(2, b"ready\\n")
    threading.Event().wait()

def hold_a_lock_file():
    try:
        with open("lock", "w"):
            threading.Event().wait()
    finally:
        os.remove("lock")

def stand_still_twice():
    forks.results_of([stand_still] * 2)
"""
WITH_TASKS = """
import os, signal, sys, tasks
from functools import partial
from reportgen.processes import second
signal.signal(signal.SIGINT, signal.default_int_handler)
second._usable_cores = lambda: 2
second.allow()
"""


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clinic().to_csv("clinic.csv", index=False)
    Path("tasks.py").write_text(TASKS)


def python(program, *arguments):
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=PATIENCE)


def command(*arguments, before=""):
    return python(COMMAND.format(before=before), *arguments)


def drew_itself(done):
    return {"True": True, "False": False}[done.stdout.splitlines()[-1]]


def test_every_format_has_the_same_bytes_as_from_one_process():
    written = []
    for folder, jobs in (("one", "1"), ("two", "2")):
        Path(folder).mkdir()
        outputs = [part for suffix in ("docx", "html", "pdf", "json") for part in ("-o", f"{folder}/r.{suffix}")]
        done = command(*FIT, *outputs, "--export", f"{folder}/package", "--jobs", jobs)
        assert (done.returncode, done.stderr, drew_itself(done)) == (0, "", jobs == "1")
        files = filter(Path.is_file, Path(folder).rglob("*"))
        written.append({path.relative_to(folder): path.read_bytes() for path in files})
    assert len(written[0]) > 20
    assert written[0] == written[1]


def test_verify_checks_the_pages_there_and_predict_needs_no_figures():
    reportgen.fit("clinic.csv", "died ~ age", bootstrap=20, progress=False).save("r.html")
    for arguments in (["verify", "r.html"], ["predict", "r.html", "clinic.csv"]):
        done = command(*arguments)
        assert (done.returncode, drew_itself(done)) == (0, False)
    page = Path("r.html")
    page.write_bytes(page.read_bytes().replace(b"</h1>", b" 0.99</h1>"))
    done = command("verify", "r.html")
    assert (done.returncode, drew_itself(done)) == (3, False)
    assert "0.99" in done.stdout


def test_a_fault_in_a_template_is_refused_once_and_in_the_usual_words():
    Path("house").mkdir()
    Path("house/report.html").write_text("{{ nothing.here }}")
    done = command(*FIT, "-o", "r.html", "--templates", "house")
    [refusal] = done.stderr.splitlines()
    assert done.returncode == 2
    assert refusal.startswith('Error: Line 1 of the template "report.html" failed')
    assert not Path("r.html").exists()


def test_without_pango_a_pdf_is_refused_before_the_data_are_read():
    Path("weasyprint.py").write_text("print('a banner'); raise OSError('no such library')")
    Path("clinic.csv").write_text("")
    done = command(*FIT, "-o", "r.pdf")
    [refusal] = done.stderr.splitlines()
    assert "needs the Pango library" in refusal
    assert "banner" not in done.stdout


def test_the_report_is_written_where_no_process_can_be_started():
    done = command(*FIT, "-o", "r.html", before="sys.executable = 'absent'")
    assert (done.returncode, done.stderr, drew_itself(done)) == (0, "", True)


def test_no_module_is_taken_from_the_working_folder_unless_the_command_would():
    for name in ("matplotlib", "pickle"):
        Path(f"{name}.py").write_text("open('imported', 'w')")
    program = COMMAND.format(before="")
    subprocess.run([sys.executable, "-P", "-c", program, *FIT, "-o", "r.html"], check=True, capture_output=True)
    assert not Path("imported").exists()


def test_python_starts_no_process():
    done = python(
        "import sys, reportgen, matplotlib.figure\n"
        "report = reportgen.fit('clinic.csv', 'died ~ age', bootstrap=20)\n"
        "sys.addaudithook(lambda event, _: event in ('os.fork', 'subprocess.Popen') and print(event))\n"
        "report.save('r.html')"
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_work_is_done_elsewhere_and_comes_back_in_order():
    done = python(WITH_TASKS + "with second.started([int], None): print([os.getpid(), *second.call(tasks.ids)])")
    first, other, copies, order = ast.literal_eval(done.stdout)
    assert first != other
    assert (other in copies) == (sys.platform != "linux")
    assert order == list(range(9))


def test_work_is_done_here_once_the_second_process_has_died():
    work = "print(second.call(partial(tasks.end_unless, os.getpid())))"
    done = python(WITH_TASKS + f"with second.started([int], None): {work}; {work}")
    assert (done.stdout, done.stderr) == ("done here\n" * 2, "")


def test_work_that_cannot_be_sent_is_done_here():
    done = python(WITH_TASKS + "with second.started([int], None): print(second.call(lambda: 'done here'))")
    assert (done.stdout, done.stderr) == ("done here\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process at once")
def test_a_warm_up_that_is_cut_short_tidies_up():
    waiting = "while not os.path.exists('lock'): os.sched_yield()"
    start = f"second._TIDYING_SECONDS = {PATIENCE}\nwith second.started([tasks.hold_a_lock_file], None):"
    assert python(f"{WITH_TASKS}{start}\n    {waiting}\n    sys.exit(2)").returncode == 2
    assert not Path("lock").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_the_command(name):
    """Each holds standard error open, so its end shows that all have gone."""
    program = WITH_TASKS + "with second.started([int], None): second.call(tasks.stand_still_twice)"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as first:
        assert first.stderr.readline() == b"ready\n"
        first.send_signal(getattr(signal, name))
        while select.select([first.stderr], [], [], PATIENCE)[0]:
            if not os.read(first.stderr.fileno(), 2**16):
                return
    pytest.fail("a process is left")


@pytest.mark.skipif(sys.platform == "win32", reason="a working folder cannot be deleted there")
def test_a_deleted_working_folder_is_refused_in_words():
    leave = "import os; os.mkdir('gone'); os.chdir('gone'); os.rmdir('../gone')"
    done = command(*FIT, before=leave)
    assert done.returncode == 2
    assert done.stderr == "Error: The working folder has been deleted; change to one that exists.\n"


def test_the_report_is_written_with_standard_error_closed():
    done = command(*FIT, "-o", "r.html", before="import os; os.close(2); sys.stderr = None")
    assert done.returncode == 0
    assert Path("r.html").exists()
