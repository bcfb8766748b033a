"""How tasks are started, watched and ended."""

import io
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
import tracemalloc
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from support.streaming import stream

from mrlab.engines.local import LocalEngine, splits
from mrlab.model.errors import UsageError
from mrlab.model.failure import Ending, StepFailed, Task
from mrlab.model.job import JavaStep, StreamingStep
from mrlab.streaming_rules import lines
from mrlab.watcher import Watcher

PATHS = ["-input", "in", "-output", "out"]
# Starts a child that would outlive it, and leaves both process ids where the test finds them.
FAMILY = """import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], stdout={stdout})
with open(os.environ["IDS"] + ".new", "w") as file:
    file.write(f"{{os.getpid()}} {{child.pid}}")
os.rename(file.name, os.environ["IDS"])
{then}
"""


def run_script(folder, script, *settings, role="mapper", text="a\n", more=(), **engine_options):
    generic = [word for setting in ("mapreduce.job.maps=1", *settings) for word in ("-D", setting)]
    commands = {"-mapper": "cat", f"-{role}": "python3 s.py"}
    args = [*generic, "-files", "s.py", *PATHS, *(word for pair in commands.items() for word in pair), *more]
    return stream(folder, args, {"s.py": script, "in/a": text}, **engine_options)


def incident(*args, **options):
    with pytest.raises(StepFailed) as caught:
        run_script(*args, **options)
    return caught.value.incident


def assert_all_ended(ids):
    def alive(number):
        try:
            return psutil.Process(number).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    patience = time.monotonic() + 5
    while any(map(alive, map(int, ids.read_text().split()))):
        assert time.monotonic() < patience
        time.sleep(0.02)


@pytest.mark.parametrize(("role", "phase"), [("mapper", "map"), ("combiner", "map"), ("reducer", "reduce")])
def test_a_crash_names_the_task_the_role_and_the_error(role, phase, tmp_path):
    script = "import sys\nprint('reporter:status:fine', file=sys.stderr)\nint('n/a')"
    seen = incident(tmp_path, script, role=role)
    assert (seen.ending, seen.task, seen.role, seen.exit_code) == (Ending.EXIT_CODE, Task(phase, 0), role, 1)
    assert seen.stderr.startswith("Traceback")
    assert "'n/a'" in seen.stderr
    assert [log.text for log in seen.logs] == [seen.stderr]


def test_a_missing_program_is_not_started(tmp_path):
    with pytest.raises(StepFailed, match='Cannot run program "nowhere"') as caught:
        stream(tmp_path, [*PATHS, "-mapper", "nowhere -x"], {"in/a": "a\n"})
    assert (caught.value.incident.ending, caught.value.incident.task) == (Ending.NOT_STARTED, Task("map", 0))


def test_unread_input_is_its_own_ending(tmp_path):
    assert incident(tmp_path, "", text="line\n" * 200_000).ending is Ending.STOPPED_READING


def test_a_damaged_input_file_is_named(tmp_path):
    with pytest.raises(StepFailed, match=r"a\.gz cannot be read as a \.gz file"):
        stream(tmp_path, [*PATHS, "-mapper", "python3 -c input()"], {"in/a.gz": "plain text\n"})


@pytest.mark.parametrize(
    ("then", "settings", "time_limit", "ending"),
    [
        ("time.sleep(60)", ["mapred.task.timeout=2000"], None, Ending.TIMEOUT),
        ("while True: print(1, flush=True); time.sleep(0.01)", [], 2, Ending.TIMEOUT),
        ("data = b'x' * 200_000_000; time.sleep(60)", ["mapreduce.map.memory.mb=100"], None, Ending.MEMORY),
        ("sys.exit(3)", [], None, Ending.EXIT_CODE),
    ],
)
def test_a_failure_leaves_no_process(then, settings, time_limit, ending, tmp_path):
    script, ids = FAMILY.format(stdout=None, then=then), tmp_path / "ids"
    seen = incident(tmp_path, script, *settings, f"IDS={ids}", time_limit=time_limit)
    assert (seen.ending, seen.role) == (ending, "mapper")
    assert_all_ended(ids)


@pytest.mark.unix("only Linux reports how long a task has waited for a core")
@pytest.mark.needs_files(Path("/proc/self/sched"))
def test_waiting_for_a_core_does_not_count_against_the_time_limit(tmp_path):
    """The task needs half of its limit, and gets a sixth of a core."""
    on_one_core = "import os, time\nos.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    # Linux shares a core out among sessions first, and each task has a session of its own.
    rivals = [
        subprocess.Popen([sys.executable, "-c", on_one_core + "while True: pass"], start_new_session=True)
        for _ in range(5)
    ]
    try:
        script = on_one_core + "while time.process_time() < 0.75: pass\nprint('done')"
        parts, _ = run_script(tmp_path, script, time_limit=1.5)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert parts == {"part-00000": "done\t\n"}


def test_a_success_leaves_no_process(tmp_path):
    run_script(tmp_path, FAMILY.format(stdout="subprocess.DEVNULL", then=""), f"IDS={tmp_path / 'ids'}")
    assert_all_ended(tmp_path / "ids")


def test_another_thread_can_cancel_a_step(tmp_path):
    ids, cancel = tmp_path / "ids", threading.Event()
    with ThreadPoolExecutor(1) as pool:
        script = FAMILY.format(stdout=None, then="time.sleep(60)")
        running = pool.submit(run_script, tmp_path, script, f"IDS={ids}", cancel=cancel)
        while not (ids.exists() or running.done()):
            time.sleep(0.02)
        cancel.set()
        assert isinstance(running.exception(), CancelledError)
    assert_all_ended(ids)


def test_an_interrupt_leaves_no_process_and_no_file(tmp_path, monkeypatch):
    ids, scratch = tmp_path / "ids", tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    class Impatient(Watcher):
        def progress(self, mapped, reduced):
            if ids.exists():
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_script(tmp_path, FAMILY.format(stdout=None, then="time.sleep(60)"), f"IDS={ids}", watcher=Impatient())
    assert_all_ended(ids)
    assert list(scratch.iterdir()) == []


def test_status_lines_keep_a_slow_task_alive(tmp_path):
    script = (
        "import sys, time\nfor _ in range(30):\n    print('reporter:status:x', file=sys.stderr)\n    time.sleep(0.1)"
    )
    parts, report = run_script(tmp_path, script, "mapreduce.task.timeout=2000")
    assert (parts, report.logs) == ({"part-00000": ""}, ())


@pytest.mark.parametrize("piece", ["'x' * 999_999 + '\\n'", "'x' * 1_000_000"])
def test_a_flood_of_standard_error_is_not_kept(piece, tmp_path):
    script = f"import sys\nfor _ in range(60):\n    sys.stderr.write({piece})\nsys.stderr.write('\\nthe end')"
    tracemalloc.start()
    try:
        _, report = run_script(tmp_path, script)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    assert report.logs[0].text.split()[-3:] == ["x" * 4096, "the", "end"]


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 2**20)
    seen = incident(tmp_path, "while True: print('x' * 1000, end='')")
    assert (seen.ending, seen.detail) == (
        Ending.OTHER,
        "A line is longer than 1 MiB, which is the local engine's limit.",
    )


def test_tasks_run_on_this_python_without_the_users_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    monkeypatch.setenv("SECRET", "1")
    script = "import os, sys\nprint(sys.executable, *map(os.getenv, ['PYTHONHASHSEED', 'SECRET', 'PYTHONX']), sep='|')"
    args = ["-files", "s.py", *PATHS, "-mapper", "/opt/none/python3.9 s.py", "-cmdenv", "PYTHONX=1"]
    parts, _ = stream(tmp_path, args, {"s.py": script, "in/a": ""})
    assert parts == {"part-00000": f"{sys.executable}|None|None|1\t\n".encode().decode("latin-1")}


@pytest.mark.parametrize("command", ["python3 -u m.py", "./m.py"])
def test_without_links_a_module_beside_the_script_is_still_not_found(command, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    args = ["-files", "m.py,helper.py", *PATHS, "-mapper", command]
    files = {"m.py": "#!/usr/bin/python\nimport helper", "helper.py": "print('found')", "in/a": ""}
    with pytest.raises(StepFailed, match="No module named 'helper'"):
        stream(tmp_path, args, files)
    assert stream(tmp_path, [*args, "-cmdenv", "PYTHONPATH=."], files)[0] == {"part-00000": "found\t\n"}


def test_an_archive_stays_inside_its_folder(tmp_path):
    with io.BytesIO() as archive:
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.addfile(tarfile.TarInfo("../outside"))
        files = {"a.tar": archive.getvalue(), "in/a": ""}
    with pytest.raises(UsageError, match="outside its own folder"):
        stream(tmp_path, ["-archives", "a.tar", *PATHS, "-mapper", "cat"], files)


@pytest.mark.parametrize(
    ("generic", "options"),
    [
        ([], ["-inputformat", "SequenceFileAsTextInputFormat"]),
        ([], ["-outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat"]),
        ([], ["-inputreader", "StreamXmlRecordReader,begin=<a>,end=</a>"]),
        ([], ["-io", "typedbytes"]),
        ([], ["-partitioner", "org.apache.hadoop.mapred.lib.TotalOrderPartitioner"]),
        ([], ["-reducer", "org.apache.hadoop.mapred.lib.LongSumReducer"]),
        ([], ["-mapdebug", "debug.sh"]),
        (["-D", "mapreduce.job.output.key.comparator.class=my.Comparator"], []),
        (["-D", "mapreduce.map.failures.maxpercent=50"], []),
        (["-D", "stream.map.output=rawbytes"], []),
    ],
)
def test_what_is_not_implemented_is_refused_by_name(generic, options, tmp_path):
    with pytest.raises(UsageError, match="--on lab") as caught:
        stream(tmp_path, [*generic, *PATHS, "-mapper", "cat", *options], {"in/a": "a\n"})
    assert (generic + options)[1] in caught.value.message


def test_a_java_step_is_refused():
    with LocalEngine() as engine, pytest.raises(UsageError, match="the Java step WordCount"):
        engine.run(JavaStep(program=Path("WordCount.java"), main="WordCount"), ())


@pytest.mark.parametrize(("spare", "size", "mappers"), [(False, 1000, 2), (True, 1000, 5), (True, 100, 2)])
def test_spare_mappers_need_permission_and_large_input(spare, size, mappers, tmp_path, monkeypatch):
    monkeypatch.setattr(splits, "cores", lambda: 5)
    monkeypatch.setattr(splits, "_WORTHWHILE_SPLIT", 100)
    (tmp_path / "a").write_text("x" * size)
    with LocalEngine() as engine:
        _, report = engine.run(StreamingStep(mapper="cat", allows_more_mappers=spare), [tmp_path / "a"])
    assert report.counters["Job Counters"]["Launched map tasks"] == mappers


def test_engines_run_side_by_side(tmp_path):
    (tmp_path / "a").write_text("x\n")

    def run(number):
        step = StreamingStep(mapper="cat", reducer=f"python3 -c print({number})")
        with LocalEngine() as engine:
            return engine.merge(engine.run(step, [tmp_path / "a"])[0]).read_text()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(run, range(6))) == [f"{number}\t\n" for number in range(6)]
