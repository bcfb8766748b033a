"""Tasks that never end by themselves, and daemons that end too soon."""

import re
import signal

import pytest
from support.applications import application_in, final_state, read_until, read_until_running
from support.cluster import container, docker
from support.user import NO_UBER

from mrlab.testing import HadoopLab

pytestmark = pytest.mark.cluster

ONE_MAPPER = ("-D", "mapreduce.job.maps=1")


def write_job(user, mapper):
    user.write({"job/job.toml": '[[step]]\nmapper = "m.py"', "job/m.py": mapper, "in.txt": "a,1\n"})


def test_a_silent_task_is_named_while_another_one_advances(lab_user):
    mapper = """
        import sys, time
        busy = sys.stdin.read() == "busy\\n"
        while True:
            if busy:
                print("at work", file=sys.stderr, flush=True)
            time.sleep(0.1)
    """
    write_job(lab_user, mapper)
    # The longer file is the first split.
    lab_user.write({"busy.txt": "busy\n", "in.txt": "idle"})
    with lab_user.start("run", "job", "busy.txt", "in.txt", *ONE_MAPPER, *NO_UBER) as process:
        try:
            said = read_until(process, "neither read nor written")
        finally:
            process.send_signal(signal.SIGINT)
    assert "The job is not advancing: map task 1 has neither read nor written for 5 s" in said


@pytest.mark.parametrize("options", [(), (*NO_UBER, "-D", "mapreduce.map.memory.mb=512")], ids=["uber", "container"])
def test_a_task_that_outgrows_its_memory_is_stopped_with_its_line(lab_user, lab, options):
    write_job(lab_user, "import sys\nrows, line = [], sys.stdin.readline()\nwhile line: rows.append(line * 999)")
    failure = lab_user.failure("run", "job", "in.txt", *ONE_MAPPER, *options)
    assert "memory" in failure["Cause"]
    assert failure["Where"] == "job/m.py, line 3"
    assert final_state(lab, failure["stderr"])["finalStatus"] == "KILLED"  # YARN would have run it again.


@pytest.mark.parametrize(("stream", "name", "options"), [("stdout", "output", NO_UBER), ("stderr", "error", ())])
def test_a_flood_is_reported_and_then_stopped(lab_user, lab, stream, name, options):
    # After 30 MB the flood slows to a trickle until the test has seen the report, however late mrlab looks.
    gate = f"/var/log/hadoop/gate-{stream}"
    pace = f"time.sleep(0.02 if count < 40 or os.path.exists({gate!r}) else 2)"
    loop = f"for count in itertools.count(): print(line * 250_000, file=sys.{stream}); {pace}"
    write_job(lab_user, f"import itertools, os, sys, time\nline = sys.stdin.readline().strip()\n{loop}")
    limit = ("-D", f"mapreduce.task.local-fs.write-limit.bytes={150 * 10**6}")

    with lab_user.start("run", "job", "in.txt", *ONE_MAPPER, *options, *limit, "--reducers", "0") as process:
        try:
            said = read_until(process, "This may be an endless loop")
        finally:
            docker("exec", container(lab, "nodemanager"), "touch", gate)
        said += process.stderr.read()

    assert process.returncode == 1
    # A log's size can be known before the counter of the input. The size of the output comes with that counter.
    source = ", from 4 bytes of input" if stream == "stdout" else "(, from 4 bytes of input)?"
    amounts = rf"map task 0 has written \d+ MB to standard {name}{source}\."
    assert re.search(f"This may be an endless loop: {amounts}", said)
    assert re.search(f"^Cause +.*stopped for flooding: {amounts}", said, re.MULTILINE)
    assert re.search("^Where +job/m.py, line 3$", said, re.MULTILINE)
    assert final_state(lab, said)["finalStatus"] == "KILLED"
    output = re.search(r"-output (\S+)", said)[1]
    assert lab.exec("hadoop", "fs", "-du", "-s", output).stdout.split()[0] == "0"
    logs = f"/var/log/hadoop/userlogs/{application_in(said)}"
    assert int(lab.exec("du", "-sb", logs).stdout.split()[0]) < 10**7


def test_a_daemon_that_crashes_is_not_the_jobs_fault(local_user):
    write_job(local_user, "import time\ntime.sleep(200)")
    words = ("run", "job", "in.txt", "--on", "lab", "-D", "mapreduce.am.max-attempts=1")
    with HadoopLab() as lab, local_user.start(*words, **lab.environment) as process:
        read_until_running(process)
        docker("exec", container(lab, "nodemanager"), "pkill", "-KILL", "--oldest", "java", check=False)
        said = process.communicate(timeout=240)[1]
    assert process.returncode == 1
    assert "The job failed because the cluster is not well" in said
    assert "nodemanager" in said
    assert "Cause" not in said
