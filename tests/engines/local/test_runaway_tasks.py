"""Tasks that hang, grow, flood or outlive mrlab, and tasks that write to their shipped files."""

import time

import psutil
import pytest

import mrlab
from mrlab.engines import flood
from mrlab.model.job import StreamingStep


def line_with(process, text):
    return next((line for line in process.stderr if text in line), None)


def test_a_silent_task_is_reported(local_user):
    local_user.write({"job/mapper.py": "import time; time.sleep(600)", "in.txt": "a\n"})
    # Of two silent tasks, either may be the first to pass the limit, so the job has one.
    with local_user.start("run", "./job", "in.txt", "-D", "mapreduce.job.maps=1") as process:
        line = line_with(process, "not advancing")
        process.terminate()
    assert "the mapper of map task 0 has neither read nor written for 6 s" in line


def test_the_memory_of_a_tasks_children_counts(local_user):
    child = "import time; data = b'x' * 300_000_000; time.sleep(600)"
    mapper = f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {child!r}])"
    local_user.write({"job/mapper.py": mapper, "in.txt": "a"})
    limits = ("-D", "mapreduce.job.maps=1", "-D", "mapreduce.map.memory.mb=200")
    assert "mapreduce.map.memory.mb=200" in local_user.failure("run", "./job", "in.txt", *limits)["Cause"]


def test_a_task_is_held_to_hadoops_default_memory(local_user):
    mapper = "import time\ndata = b'x' * 1_200_000_000\ntime.sleep(8)"
    local_user.write({"job/mapper.py": mapper, "in.txt": "a"})
    one_mapper = ("run", "./job", "in.txt", "-D", "mapreduce.job.maps=1")
    assert "mapreduce.map.memory.mb=1024" in local_user.failure(*one_mapper)["Cause"]
    local_user.write({"job/mapper.py": mapper.replace("8", "1")})
    local_user.mrlab(*one_mapper, "-D", "mapreduce.map.memory.mb=2048")


@pytest.mark.parametrize("stream", ["output", "error"])
def test_a_flood_is_reported_and_stopped_and_its_files_are_removed(stream, local_user, tmp_path):
    mapper = f"import sys\nwhile True: print('x' * 100_000, file=sys.std{stream[:3]})"
    local_user.write({"job/mapper.py": mapper, "in.txt": "a"})
    (tmp_path / "tmp").mkdir()
    done = local_user.mrlab("run", "./job", "in.txt", "--reducers", "0", status=1, TMPDIR=str(tmp_path / "tmp"))
    warning, _, ending = done.stderr.partition("stopped for flooding")
    assert "This may be an endless loop: map task 0 has written" in warning
    assert f"MB to standard {stream}" in ending
    assert "job/mapper.py, line 2" in ending
    assert (done.stdout, list((tmp_path / "tmp").iterdir())) == ("", [])


@pytest.mark.parametrize(
    ("read", "written", "free", "properties", "stop"),
    [
        (10**9, 10**11, 10**10, {}, None),
        (10, 10**6, 10**7, {}, None),
        (10, 2 * 10**9, 10**10, {}, "flooding"),
        (10, 2 * 10**9, 10**10, {flood.WRITE_LIMIT: "-1"}, None),
        (10**9, 10**6, 10**10, {flood.WRITE_LIMIT: "1000"}, "flooding"),
        (10**9, 10**9, 10**8, {flood.WRITE_LIMIT: "-1"}, "before it filled the disk"),
    ],
)
def test_which_output_is_a_flood(read, written, free, properties, stop):
    guard = flood.FloodGuard(StreamingStep(properties=properties), mrlab.Watcher())
    try:
        message = guard.check("map task 0", "standard output", read, written, free)
    except mrlab.MrlabError as error:
        message = error.message
    assert stop in message if stop else message is None


def test_after_a_kill_no_task_runs_on_and_the_next_run_clears_the_files(local_user, tmp_path):
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)', 'sleeper'])"
    mapper = f"import subprocess, sys\n{child}\nopen({str(tmp_path / 'up')!r}, 'w')\nwhile True: pass"
    local_user.write({"job/mapper.py": mapper, "in.txt": "a"})
    (scratch := tmp_path / "tmp").mkdir()
    (users_own := scratch / "mrlab-notes").mkdir()
    with local_user.start("run", "./job", "in.txt", TMPDIR=str(scratch)) as process:
        while not (tmp_path / "up").exists():
            assert process.poll() is None
            time.sleep(0.05)
        tasks, in_use = psutil.Process(process.pid).children(recursive=True), set(scratch.iterdir())
        assert any("sleeper" in task.cmdline() for task in tasks)
        local_user.mrlab("run", "wordcount", TMPDIR=str(scratch))
        assert set(scratch.iterdir()) == in_use
        process.kill()
    _, alive = psutil.wait_procs(tasks, timeout=10)
    assert [task for task in alive if task.status() != psutil.STATUS_ZOMBIE] == []
    local_user.mrlab("run", "wordcount", TMPDIR=str(scratch))
    assert list(scratch.iterdir()) == [users_own]


@pytest.mark.parametrize("name", ["centres.txt", "data/centres.txt"])
def test_a_task_cannot_write_to_a_shipped_file(name, user):
    user.write({"job/mapper.py": f"open({name!r}, 'w')", f"job/{name}": "1\n", "in.txt": "a"})
    assert "PermissionError" in user.failure("run", "./job", "in.txt")["screen"]


def test_a_task_can_write_new_files_beside_the_shipped_ones(user):
    mapper = "open('new', 'w'), open('data/new', 'w')\nprint(open('data/old').read())"
    user.write({"job/mapper.py": mapper, "job/data/old": "1", "in.txt": "a"})
    assert user.mrlab("run", "./job", "in.txt").stdout == "1\t\n"
