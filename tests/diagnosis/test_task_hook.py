"""The hook inside a real Python process, fed through a pipe as a task is.

Set MRLAB_TEST_PYTHON to run these tests on another Python, such as a cluster's 3.6.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from textwrap import dedent

import pytest

from mrlab.model.failure import Task
from mrlab.model.job import ShippedFile, StreamingStep
from mrlab.task_hook import attach
from mrlab.task_hook.in_task.standard_input import KEPT_BYTES
from mrlab.task_hook.logs import without_reports
from mrlab.task_hook.reports import Line, read_reports, stack_at_signal
from mrlab.task_hook.shipping import ARCHIVE, archive

PYTHON = os.environ.get("MRLAB_TEST_PYTHON", sys.executable)
# The bad line lies many reads into the input, and lines of several widths move the edges of the reads about.
ROWS = "".join(f"键{number % 700},{'n/a' if number == 7000 else number}\n" for number in range(1, 9001)).encode()
BAD_ROW = Line(7000, "键0,n/a")
on_unix = pytest.mark.unix("Windows has no SIGTERM")


@pytest.fixture
def start(tmp_path, shared_cache):
    (tmp_path / ARCHIVE).write_bytes(archive().read_bytes())

    @contextmanager
    def start(script, stdin=ROWS, command=(PYTHON, "task.py"), **variables):
        (tmp_path / "task.py").write_text(dedent(script).lstrip("\n"), encoding="utf-8")
        (tmp_path / "input").write_bytes(stdin)
        environment = {**os.environ, "PYTHONPATH": ARCHIVE, "PYTHONIOENCODING": "utf-8", **variables}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        with (
            (tmp_path / "input").open("rb") as file,
            subprocess.Popen(command, cwd=tmp_path, env=environment, stdin=file, **pipes) as process,
        ):
            try:
                yield process
            finally:
                process.kill()

    return start


@pytest.fixture
def run(start):
    def run(*arguments, **options):
        with start(*arguments, **options) as process:
            stdout, stderr = process.communicate(timeout=120)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    return run


def only_report(stderr):
    (report,) = read_reports(stderr)
    return report


@pytest.mark.parametrize(
    "script",
    [
        "for line in sys.stdin: int(line.split(',')[1])",
        "for line in sys.stdin.buffer: int(line.split(b',')[1])",
        "for line in sys.stdin.readlines(): int(line.split(',')[1])",
        "for line in sys.stdin.read().splitlines(): int(line.split(',')[1])",
        "for line in iter(sys.stdin.readline, ''): int(line.split(',')[1])",
        "for line in fileinput.input(): int(line.split(',')[1])",
        "for line in codecs.getreader('utf-8')(sys.stdin.buffer): int(line.split(',')[1])",
        "for line in io.TextIOWrapper(sys.stdin.detach(), 'utf-8'): int(line.split(',')[1])",
        "for row in csv.reader(sys.stdin): int(row[1])",
        "for row in csv.DictReader(sys.stdin, ['key', 'value']): int(row['value'])",
        "while True: int(input().split(',')[1])",
        "with sys.stdin as file: print(sum([int(line.split(',')[1]) for line in file]))",
        "for _, rows in itertools.groupby(csv.reader(sys.stdin), lambda row: row[0]): [int(r[1]) for r in list(rows)]",
    ],
)
def test_the_record_is_found_however_the_script_reads(run, script):
    report = only_report(run(f"import codecs, csv, fileinput, io, itertools, sys\n{script}").stderr)
    assert (report.record, report.frames[0][1]) == (BAD_ROW, 2)


@pytest.mark.parametrize(
    ("loop", "row"),
    [
        ("for line in sys.stdin:", "line"),
        ("for line in sys.stdin.readlines():", "line"),
        ("for line in codecs.getreader('utf-8')(sys.stdin.buffer):", "line"),
        ("for line in io.TextIOWrapper(sys.stdin.buffer, 'utf-8'):", "line"),
        ("for row in csv.reader(sys.stdin):", "','.join(row)"),
        ("for line in (next(group) for _, group in itertools.groupby(sys.stdin)):", "line"),
        ("for line in one_behind(sys.stdin):", "line"),
    ],
)
def test_the_record_is_found_when_the_error_does_not_quote_it(run, loop, row):
    script = f"""
        import codecs, csv, io, itertools, sys
        def one_behind(lines):
            previous = next(lines)
            for line in lines:
                yield previous
                previous = line
        {loop}
            1 / (1 - {row}.count("/"))
    """
    assert only_report(run(script).stderr).record == BAD_ROW


def test_lines_are_counted_past_the_input_that_is_kept(run):
    padding = (b"x" * 997 + b",1\n") * (KEPT_BYTES // 900)
    report = only_report(run("import sys\nfor line in sys.stdin: int(line.split(',')[1])", padding + ROWS).stderr)
    assert report.record == Line(KEPT_BYTES // 900 + 7000, BAD_ROW.text)


@pytest.mark.parametrize("lines", ["readlines()", "read().split('\\n')"])
def test_a_record_older_than_the_input_that_is_kept_is_named_by_its_text(run, lines):
    padding = (b"x" * 997 + b",1\n") * (KEPT_BYTES // 900)
    script = f"import sys\nfor line in sys.stdin.{lines}: int(line.split(',')[1])"
    assert only_report(run(script, ROWS + padding).stderr).record == Line(None, BAD_ROW.text)


def test_a_script_that_opens_the_descriptor_itself_gets_its_line_and_no_record(run):
    report = only_report(run("for line in open(0, encoding='utf-8'): int(line.split(',')[1])").stderr)
    assert (report.frames[0][1], report.record, report.empty_input) == (1, None, False)


@pytest.mark.parametrize(
    ("leave", "code"), [("sys.exit('no good')", 1), ("raise SystemExit(3)", 3), ("exit(2)", 2), ("quit(-1)", -1)]
)
def test_an_exit_has_its_line_and_its_record(run, leave, code):
    done = run(f"import sys\ndef main():\n  for line in sys.stdin:\n    if 'n/a' in line:\n      {leave}\nmain()")
    report = only_report(done.stderr)
    assert (report.event, report.exit_code, done.returncode % 256) == ("exit", code, code % 256)
    assert (report.frames[0][1], report.record) == (5, BAD_ROW)


@pytest.mark.parametrize(
    "script",
    [
        "import sys\nsys.stdout.write(sys.stdin.read())\nsys.exit()",
        "import sys\nfor line in sys.stdin: pass\ntry: sys.exit(4)\nexcept SystemExit as e: "
        "print(repr(e), type(e))\nexit(0)",
        "import os, sys\nprint(input(), os.environ['PYTHONPATH'], sys.path[1:], type(sys.stdin), "
        "type(sys.stdin.buffer))",
        "import subprocess, sys\nsys.stdin.read()\nsubprocess.call([sys.executable, '-c', '1/0'], stderr=1)",
        "import sys\nwith sys.stdin as file: print(next(file))\nprint(sys.stdin.closed)",
    ],
)
def test_a_script_that_succeeds_behaves_as_it_does_with_no_hook(run, script):
    plain, hooked = run(script, PYTHONPATH="."), run(script, PYTHONPATH=f"{ARCHIVE}{os.pathsep}.")
    assert (hooked.returncode, hooked.stdout, hooked.stderr) == (0, plain.stdout, plain.stderr)


def test_the_log_of_a_failure_reads_as_it_does_with_no_hook(run):
    script = "import sys\nsys.stderr.write('unfinished')\nwhile True: input()"
    plain, hooked = run(script, PYTHONPATH=""), run(script)
    assert only_report(hooked.stderr).error[0] == "EOFError"
    assert (hooked.returncode, without_reports(hooked.stderr)) == (plain.returncode, plain.stderr)


@on_unix
def test_nothing_is_reported_into_the_data(run):
    done = run("1 / 0", command=["sh", "-c", f"{PYTHON} task.py 2>&1"])
    assert done.stdout.endswith("ZeroDivisionError: division by zero\n")


def test_the_users_own_sitecustomize_still_runs(run, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('mine')\nOWN = 1")
    done = run("import sitecustomize\nprint(sitecustomize.OWN)\n1 / 0", PYTHONPATH=f"{ARCHIVE}{os.pathsep}.")
    assert (done.stdout, only_report(done.stderr).frames[0][1]) == ("mine\n1\n", 3)


def test_a_file_named_like_a_module_that_the_hook_needs_is_not_run(run, tmp_path):
    (tmp_path / "difflib.py").write_text("print('ran')")
    done = run("table = {'stars': 1}\ntable['star']", PYTHONPATH=f"{ARCHIVE}{os.pathsep}.")
    assert (done.stdout, only_report(done.stderr).keys) == ("", ["stars"])


@pytest.mark.unix("clusters run Linux")
@pytest.mark.skipif(sys.platform != "linux", reason="clusters run Linux")
def test_a_python_path_that_the_cluster_sets_survives(run, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "clusters_own.py").write_text("")
    # The outer shell stands where a container's JVM does, and overrides its own PYTHONPATH as -cmdenv would.
    command = ["sh", "-c", f"PYTHONPATH={ARCHIVE} stream_addenvironment=PYTHONPATH={ARCHIVE} {PYTHON} task.py; true"]
    script = "import clusters_own, os\nprint(os.environ['PYTHONPATH'])"
    assert run(script, command=command, PYTHONPATH="site", CONTAINER_ID="container_1").stdout == "site\n"


HANGS = "import re, sys, time\nfor line in sys.stdin:\n  if 'n/a' in line:\n    print(flush=True); {}"


@on_unix
@pytest.mark.parametrize("hang", ["time.sleep(600)", "re.match('(a*)*c', 'a' * 99)"])
def test_a_stopped_script_reports_and_still_dies_of_the_signal(start, hang):
    with start(HANGS.format(hang)) as process:
        process.stdout.readline()
        process.terminate()
        stderr = process.communicate(timeout=120)[1]
    report = only_report(stderr)
    assert (process.returncode, without_reports(stderr)) == (-signal.SIGTERM, "")
    assert (report.event, report.frames[0][1], report.record) == ("stopped", 4, BAD_ROW)


@on_unix
def test_a_script_that_is_stuck_in_compiled_code_still_gives_its_line(start):
    # Writing from C, with no bytecode after it, leaves Python no moment at which to run a signal handler.
    script = """
        import itertools, os
        sum(itertools.chain(map(os.write, [1], [b"\\n"]), itertools.repeat(0)))
    """
    with start(script) as process:
        process.stdout.readline()
        process.terminate()
        stack = process.stderr.readline() + process.stderr.readline()
    assert [(os.path.basename(path), line) for path, line in stack_at_signal(stack)] == [("task.py", 2)]


@on_unix
def test_the_report_reaches_a_containers_log_when_nothing_copies_it_there(start, tmp_path):
    with (
        (tmp_path / "stderr").open("wb", buffering=0) as jvm,
        start(HANGS.format("time.sleep(600)"), LOG_DIRS=str(tmp_path)) as process,
    ):
        jvm.write(b"earlier\n")
        process.stdout.readline()
        process.stderr.close()
        process.terminate()
        process.wait(120)
        jvm.write(b"later\n")
    log = (tmp_path / "stderr").read_text()
    assert (only_report(log).record, without_reports(log)) == (BAD_ROW, "earlier\nlater\n")


@pytest.mark.unix("Windows has no ulimit")
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
@pytest.mark.parametrize("item", ["line.split(',')", "[len(rows)]", "line * 999"])
def test_a_script_that_uses_up_its_address_space_gives_its_line(run, item):
    script = f"import sys\nrows = []\nline = sys.stdin.readline()\nwhile line:\n    rows.append({item})"
    report = only_report(run(script, command=["sh", "-c", f"ulimit -v 100000; exec {PYTHON} task.py"]).stderr)
    assert (report.error[0], report.frames[0][1], report.record) == ("MemoryError", 5, None)


def test_reports_are_told_apart_by_task_and_damaged_lines_are_passed_over():
    log = (
        "mrlab-hook: 7 attempt_1_0001_m_000000_0 event 'exit'\n"
        "mrlab-hook: 8 attempt_1_0001_m_000001_0 event 'exception'\n"
        "mrlab-hook: 9 attempt_1_0001_m_000001_0 event 17\n"
        "mrlab-hook: 8 attempt_1_0001_m_000001_0 record {'number': 3, 'te"
    )
    assert [(report.event, report.record) for report in read_reports(log, Task("map", 1))] == [("exception", None)]


def test_the_hook_goes_only_where_it_changes_no_result(shared_cache, tmp_path):
    script = (ShippedFile(tmp_path / "m.sh", "m.sh"),)
    hooked = attach(StreamingStep(mapper="bash m.sh", files=script, environment={"PYTHONPATH": "lib"}))
    assert (hooked.environment["PYTHONPATH"], hooked.files[-1].name) == (f"{ARCHIVE}:lib", ARCHIVE)
    for step in (
        StreamingStep(mapper="cat", reducer="wc -l"),
        StreamingStep(mapper="python3 m.py", properties={"mapreduce.map.env": "PYTHONPATH=lib"}),
    ):
        assert attach(step) == step
