"""What a submission can and cannot do in its container."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress

import pytest
from support.packages import WHEEL, wheel
from support.sandboxed import LARGE_FILE, MANY_PROCESSES, MEMORY_HOG, ONE_LINE, SETUP, docker, map_only, write_files

from mrlab.course.assignment import find_assignment, read_assignment
from mrlab.course.observation import CannotRun, RunRequest, Variation, WorkSetup
from mrlab.course.sandbox import Sandbox, containers
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

pytestmark = pytest.mark.cluster

NUMBERS = [RunRequest(files={"numbers.csv": ["a,1", "b,5", "a,2"]}, variation=Variation())]
MEANS = [b"a\t1.50", b"b\t5.00"]
POM = """
<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>mean</artifactId><version>1</version>
<dependencies><dependency><groupId>com.alibaba</groupId><artifactId>fastjson</artifactId><version>2.0.53</version>
</dependency></dependencies></project>
"""


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(Watcher()) as sandbox:
        yield sandbox


def observe(sandbox, path, requests=ONE_LINE, setup=SETUP):
    with sandbox.work(path, setup) as work:
        return work.observe(requests)[0]


def printed(sandbox, path):
    seen = observe(sandbox, path)
    assert seen.failure is None
    return json.loads(seen.rows[0])


def complaint(sandbox, path, requests=ONE_LINE, setup=SETUP):
    """Gives the words of the failure or the refusal, either of which ends a job at a limit."""
    try:
        failure = observe(sandbox, path, requests, setup).failure
    except CannotRun as refusal:
        return str(refusal)
    return f"{failure.cause}\n{failure.advice}"


def waiting_job(folder):
    """Returns a job that waits, and a function that gives its container once its task runs."""
    name = f"/tmp/started-{os.urandom(8).hex()}"

    def container():
        for _ in range(600):
            for each in docker("ps", "--quiet", "--filter=label=mrlab.sandbox").split():
                if subprocess.run(["docker", "exec", each, "test", "-e", name], capture_output=True).returncode == 0:
                    return each
            time.sleep(0.2)
        pytest.fail("The job never started.")

    code = f"""
        import os, time
        open("{name}", "w").close()
        while not os.path.exists("/tmp/go-on"):
            time.sleep(0.1)
        print("done")
    """
    return map_only(folder, code), container


def exists(container):
    return bool(docker("ps", "--all", "--quiet", f"--filter=id={container}"))


@pytest.mark.parametrize("language", ["streaming", "mrjob"])
def test_a_solution_gives_its_result(sandbox, language):
    seen = observe(sandbox, find_assignment("mean").solutions[language], NUMBERS)
    assert (seen.language, seen.failure, seen.rows) == (language, None, MEANS)


def test_a_task_has_no_rights_and_sees_nothing_of_the_host(sandbox, tmp_path):
    code = """
        import json, os, re
        status = {name: value.strip() for name, _, value in (line.partition(":") for line in open("/proc/self/status"))}
        walks = [*os.walk("/opt/mrlab"), *os.walk("/tmp")]
        files = [os.path.join(folder, name) for folder, _, names in walks for name in names]
        places = {"/var/tmp", *(line.split()[1] for line in open("/proc/mounts"))}
        print(json.dumps({
            "user": os.getuid(),
            "capabilities": int(status["CapBnd"], 16),
            "no new rights": status["NoNewPrivs"],
            "routes": open("/proc/net/route").readlines()[1:],
            "writable": [at for at in places if not re.match("/(dev|proc)", at) and os.access(at, os.W_OK)],
            "secrets": [file for file in files if any(word in file for word in ("solution", "generate.py", "other"))],
            "side file": open("stop.txt").read(),
        }))
    """
    write_files(tmp_path, {"other/mapper.py": "print()"})
    seen = observe(sandbox, map_only(tmp_path / "own", code), setup=WorkSetup(seconds=60, files={"stop.txt": b"the"}))
    assert json.loads(seen.rows[0]) == {
        "user": 65534,
        "capabilities": 0,
        "no new rights": "1",
        "routes": [],
        "writable": ["/tmp"],
        "secrets": [],
        "side file": "the",
    }


def test_a_task_cannot_reach_the_server(sandbox, tmp_path):
    code = """
        import json, os, signal
        opened = []
        for path in (f"/proc/{process}/{name}" for process in (1, os.getppid()) for name in ("fd/1", "mem", "environ")):
            try:
                open(path, "rb").close()
                opened.append(path)
            except PermissionError:
                pass
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGSTOP, signal.SIGKILL):
            os.kill(1, number)
        print(json.dumps([opened, len(os.listdir("/proc/self/fd"))]))
    """
    # The listing itself takes one descriptor beside the three standard ones.
    assert printed(sandbox, map_only(tmp_path, code)) == [[], 4]


def test_nothing_is_left_for_the_next_submission(sandbox, tmp_path):
    code = """
        import json, os
        print(json.dumps(os.path.exists("/tmp/note")))
        open("/tmp/note", "w").close()
    """
    job = map_only(tmp_path, code)
    assert [printed(sandbox, job), printed(sandbox, job)] == [False, False]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        pytest.param(MEMORY_HOG, "memory", id="memory"),
        pytest.param(MANY_PROCESSES, "limit of 256 processes", id="processes"),
        pytest.param(LARGE_FILE, "disk, whose limit is 500 MB", id="disk"),
        pytest.param("print(('x' * 999 + '\\n') * 9000)", "limit on output, which is 8 MB", id="output"),
        pytest.param("import os; os.kill(os.getppid(), 9)", "ended the process that runs", id="killing"),
        pytest.param("import os; os.kill(os.getppid(), 19)", "ended the process that runs", id="stopping"),
    ],
)
def test_a_limit_is_named(sandbox, tmp_path, code, words):
    assert words in complaint(sandbox, map_only(tmp_path, code))


def test_an_endless_loop_ends_at_the_assignments_limit(sandbox, tmp_path):
    seen = observe(sandbox, map_only(tmp_path, "while True: pass"), setup=WorkSetup(seconds=1))
    assert seen.was_stopped
    assert "had not ended after 1 s" in seen.failure.cause


def test_memory_outside_a_task_has_a_limit_too(sandbox, tmp_path):
    job = write_files(
        tmp_path, {"job.py": f"from mrjob.job import MRJob\n{MEMORY_HOG}\nclass Job(MRJob): ...\nJob.run()"}
    )
    assert "limit on memory, which is 1,500 MB" in complaint(sandbox, job)


def test_a_failure_keeps_the_students_own_names_and_any_bytes(sandbox, tmp_path):
    failure = observe(sandbox, map_only(tmp_path, "\nraise ValueError('\\udcff 汉')")).failure
    assert failure.location == "mapper.py, line 1"
    assert "汉" in failure.cause


def test_requirements_bring_only_the_wheels_that_were_handed_in(sandbox, tmp_path):
    files = {"requirements.txt": "mrjob\nnumpy==2.1.0\n"}
    assert printed(sandbox, map_only(tmp_path / "unused", "print(1)", **files)) == 1
    assert "installs nothing from the network" in complaint(
        sandbox, map_only(tmp_path / "used", "import numpy", **files)
    )
    job = map_only(tmp_path / "wheel", "import answer; print(answer.VALUE)", **files, **{f"wheels/{WHEEL}": wheel(42)})
    assert printed(sandbox, job) == 42


@pytest.mark.parametrize("uses_library", [False, True])
def test_a_maven_project_is_built_without_the_network(sandbox, tmp_path, uses_library):
    source = (find_assignment("mean").solutions["java"] / "Mean.java").read_text()
    source = f"import com.alibaba.fastjson.JSON;\n{source}class Row {{ JSON json; }}" if uses_library else source
    job = write_files(tmp_path, {"pom.xml": POM, "src/main/java/Mean.java": source})
    if uses_library:
        assert "fetches nothing that pom.xml names" in complaint(sandbox, job, NUMBERS)
    else:
        assert observe(sandbox, job, NUMBERS).rows == MEANS


@pytest.mark.slow
def test_the_assignments_own_packages_are_installed(tmp_path):
    folder = shutil.copytree(find_assignment("mean").folder, tmp_path / "assignment")
    write_files(folder, {"solution/streaming/requirements.txt": "six==1.16.0\n"})
    with Sandbox(Watcher(), read_assignment(folder, "mean")) as sandbox:
        job = map_only(tmp_path / "job", "import json, six; print(json.dumps(six.__version__))")
        assert printed(sandbox, job) == "1.16.0"
    write_files(folder, {"solution/streaming/requirements.txt": "six==99.0\n"})
    with pytest.raises(MrlabError, match=r"No matching distribution found for six==99\.0"):
        Sandbox(Watcher(), read_assignment(folder, "mean"))


def test_an_image_that_can_run_nothing_is_refused_before_anyone_is_graded(monkeypatch):
    monkeypatch.setattr(containers, "_OPTIONS", (*containers._OPTIONS, "--ulimit=nofile=12"))
    with pytest.raises(MrlabError, match=r"cannot run even a sound job|did not start"):
        Sandbox(Watcher())


def test_closing_stops_work_in_other_threads(tmp_path):
    job, find_container = waiting_job(tmp_path)
    with ThreadPoolExecutor() as pool, Sandbox(Watcher()) as sandbox:
        running = pool.submit(observe, sandbox, job)
        container = find_container()
        sandbox.close()
        assert not exists(container)
        with pytest.raises(CancelledError):
            running.result()
        with pytest.raises(CancelledError):
            observe(sandbox, job)


def test_a_container_that_someone_else_kills_costs_the_student_nothing(sandbox, tmp_path):
    job, find_container = waiting_job(tmp_path)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(observe, sandbox, job)
        docker("kill", find_container())
        # The container may end before this command has returned.
        subprocess.run(["docker", "exec", find_container(), "touch", "/tmp/go-on"], capture_output=True)
        assert running.result().rows == [b"done\t"]


@pytest.mark.unix("kills a process group")
def test_a_killed_mrlab_leaves_no_container(sandbox, tmp_path):
    job, find_container = waiting_job(tmp_path)
    program = """if True:
        import pathlib, sys
        from mrlab.course.observation import *
        from mrlab.course.sandbox import Sandbox, Watcher
        with Sandbox(Watcher()) as sandbox, sandbox.work(pathlib.Path(sys.argv[1]), WorkSetup(seconds=600)) as work:
            work.observe([RunRequest(files={"input.txt": ["line"]}, variation=Variation())])
    """
    with subprocess.Popen([sys.executable, "-c", program, job], start_new_session=True) as process:
        try:
            container = find_container()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    while exists(container):
        time.sleep(0.2)
