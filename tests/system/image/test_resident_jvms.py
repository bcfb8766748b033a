"""A resident JVM must make a job faster, and change nothing else. These tests look for its traces, not at a clock."""

import re
import secrets
import shlex
import time

import pytest
from support.cluster import (
    STREAMING_JAR,
    container,
    docker,
    eventually,
    finish,
    get,
    get_json,
    read_file,
    start,
    write_file,
)

from mrlab.yarn import YarnClient

pytestmark = pytest.mark.cluster

RESIDENT = "^/opt/java/bin/java .*mrlab.resident.Resident"
# No JVM can start in this little address space, so a command that succeeds was served by a resident.
NO_NEW_JVM = "ulimit -v 400000"
ORDINARY = "export JAVA_TOOL_OPTIONS=-Dunused"
ORDINARY_MASTER = "-Dyarn.app.mapreduce.am.env=UNUSED=1"
CURL_TIMED_OUT = "28"
CONTAINERS = "-Dmapreduce.job.ubertask.enable=false"


class Job:
    """A typed `hadoop jar` with one map task, whose mapper is a shell script, in a folder of its own."""

    def __init__(self, lab, script="cat", *options, before=":", words=()):
        self.lab, self.name = lab, secrets.token_hex(4)
        write_file(lab, f"/tmp/{self.name}.txt", "a\n")
        hadoop = ["hadoop", "jar", STREAMING_JAR, "-Dmapreduce.job.maps=1", *options, "-files", f"{self.name}.sh"]
        hadoop += ["-input", f"/tmp/{self.name}.txt", "-output", f"/tmp/{self.name}", "-numReduceTasks", "0"]
        hadoop += ["-mapper", f"sh {self.name}.sh", *words]
        folder = f"mkdir /tmp/{self.name} && cd /tmp/{self.name} && echo {shlex.quote(script)} >{self.name}.sh"
        command = f"{folder} && {before} && exec {shlex.join(hadoop)}"
        self.process = start("docker", "exec", container(lab, "client"), "bash", "-c", command)

    def end(self, status=0):
        done = finish(self.process)
        assert done.returncode == status, done.stderr
        self.log = done.stderr
        self.id = re.search(r"job_(\d+_\d+)", self.log)[1]
        return self

    @property
    def output(self):
        return read_file(self.lab, f"/tmp/{self.name}/part-00000")

    @property
    def counters(self):
        return dict(re.findall(r"^\t\t(.*)=(\d+)$", self.log, re.MULTILINE))

    def master_log(self, name="syslog"):
        return master_log(self.lab, self.id, name)

    @property
    def resident(self):
        return resident_of(self.lab, self.id)

    def wait_for_script(self):
        eventually(lambda: self.is_running() or self.process.poll() is not None)
        assert self.is_running(), self.process.communicate()

    def is_running(self):
        return bool(processes(self.lab, "nodemanager", f"sh {self.name}.sh"))

    def application(self):
        (found,) = [each for each in applications(self.lab, "RUNNING") if each["finalStatus"] == "UNDEFINED"]
        return found["id"]


def master_log(lab, job, name):
    nodemanager = lab.yarn_url.removesuffix("88") + "42"
    return get(f"{nodemanager}/logs/userlogs/application_{job}/container_{job}_01_000001/{name}")


def resident_of(lab, job):
    """The process id of the resident that was the job's first ApplicationMaster, or None."""
    found = re.search(r"Running in the resident JVM (\d+)", master_log(lab, job, "syslog"))
    return found and found[1]


def processes(lab, service, pattern=RESIDENT):
    return docker("exec", container(lab, service), "pgrep", "--full", pattern, check=False).split()


def applications(lab, states):
    return (get_json(f"{lab.yarn_url}/ws/v1/cluster/apps?states={states}")["apps"] or {}).get("app", [])


def signal(lab, service, name, *pids):
    docker("exec", container(lab, service), "kill", f"-{name}", *pids)


def is_free(lab):
    return not processes(lab, "nodemanager", "stand_in.py")


@pytest.fixture
def master(lab):
    """Has both residents running and free, and gives the process id of the ApplicationMaster."""
    eventually(lambda: is_free(lab))
    job = Job(lab, "echo $PPID").end()
    eventually(lambda: is_free(lab))
    assert processes(lab, "nodemanager") == job.output.split()
    return job.output.strip()


def test_jobs_share_their_jvms_and_each_has_its_own_application_counters_history_and_logs(lab, master):
    jobs = []
    for word in ("first", "other"):
        jobs.append(Job(lab, f"cat >/dev/null; echo $PPID; echo {word} >&2", before=NO_NEW_JVM).end())
        eventually(lambda: is_free(lab))
    first, other = jobs
    assert first.output.split() == other.output.split() == [master]
    assert (first.master_log("stderr"), other.master_log("stderr")) == ("first\n", "other\n")
    for name in ("HDFS: Number of write operations", "HDFS: Number of read operations", "Map input records"):
        assert first.counters[name] == other.counters[name]
    for job in jobs:
        assert set(re.findall(r"job_(\d+_\d+)", job.master_log())) == {job.id}
        application = get_json(f"{lab.yarn_url}/ws/v1/cluster/apps/application_{job.id}")["app"]
        assert application["finalStatus"] == "SUCCEEDED"
        assert get_json(f"{lab.history_url}/ws/v1/history/mapreduce/jobs/job_{job.id}")["job"]["state"] == "SUCCEEDED"


def surroundings(job):
    """What the script saw, less the numbers and names that differ between any two jobs."""
    lines = job.output.replace(job.name, "NAME").splitlines()
    differing = ("UNUSED=", "yarn_app_mapreduce_am_env=")
    return {re.sub(r"\d+", "0", line) for line in lines if not line.startswith(differing)}


def test_a_job_sees_what_it_would_in_new_jvms_whatever_came_before(lab, master):
    earlier = Job(
        lab,
        "cat >/dev/null; touch left-behind; echo $PPID $USER $SECRET $my_setting; sleep 4321 >/dev/null 2>&1 &",
        *("-Dmy.setting=${env.FROM_SHELL}", "-Dmapred.job.name=earlier"),
        before="export HADOOP_USER_NAME=hadoop FROM_SHELL=x",
        words=("-cmdenv", "SECRET=s"),
    ).end()
    assert earlier.output.split()[:3] == [master, "hadoop", "s"]
    eventually(lambda: is_free(lab))
    assert not processes(lab, "nodemanager", "^sleep 4321")

    script = "cat >/dev/null; env; ls -A; pwd; umask; grep SigIgn /proc/self/status; echo $PPID >&2"
    resident = Job(lab, script, "-Dmapred.job.name=later", before=NO_NEW_JVM).end()
    ordinary = Job(lab, script, "-Dmapred.job.name=later", ORDINARY_MASTER, before=ORDINARY).end()
    assert resident.master_log("stderr").split() == [master]
    assert master not in ordinary.master_log("stderr").split()
    assert surroundings(resident) == surroundings(ordinary)
    assert "mapred.job.name is deprecated" in resident.log
    owners = [get_json(f"{lab.hdfs_url}/webhdfs/v1/tmp/{job.name}?op=GETFILESTATUS") for job in (earlier, resident)]
    assert [each["FileStatus"]["owner"] for each in owners] == ["hadoop", "root"]


@pytest.mark.slow
def test_what_a_closed_pipe_did_not_take_goes_to_no_other_job(lab, master):
    unread = Job(lab, before="exec 2> >(:) && wait $!")
    assert finish(unread.process).returncode == 0
    following = Job(lab, before=NO_NEW_JVM).end()
    assert set(re.findall(r"job_(\d+_\d+)", following.log)) == {following.id}


def test_each_jobs_containers_get_its_own_script_and_memory(lab, master):
    for megabytes in (640, 896):
        job = Job(lab, f"cat >/dev/null; echo {megabytes}", CONTAINERS, f"-Dmapreduce.map.memory.mb={megabytes}").end()
        assert (job.output.split(), job.resident) == ([str(megabytes)], master)
        assert f"mapResourceRequest:<memory:{megabytes}," in job.master_log()
        eventually(lambda: is_free(lab))


def test_a_java_drivers_view_of_hdfs_ends_with_its_job(lab, master):
    java = lab.run("wordcount-java")
    assert resident_of(lab, java.applications[0].removeprefix("application_")) == master
    eventually(lambda: is_free(lab))
    following = Job(lab).end()
    assert (following.output, following.resident) == ("a\t\n", master)


# Each class leaves a file named after every JVM that loads it.
CLASSES = """
import java.nio.file.*;
import org.apache.hadoop.mapred.*;

public class Own {
  static void mark(String name) {
    try {
      String program = System.getProperty("sun.java.command").split(" ")[0].replaceAll(".*[.]", "");
      Files.writeString(Path.of("/tmp/MARK-" + name + "-" + program), "");
    } catch (Exception error) { throw new RuntimeException(error); }
  }
  public static class In extends TextInputFormat { static { mark("In"); } }
  public static class Committer extends FileOutputCommitter { static { mark("Committer"); } }
}
"""


def test_no_resident_loads_a_users_class(lab, master):
    mark = secrets.token_hex(4)
    build = f"mkdir /tmp/{mark} && cd /tmp/{mark} && cat >Own.java && javac -cp $(hadoop classpath) Own.java"
    lab.exec("bash", "-c", f"{build} && jar cf own.jar *.class", stdin=CLASSES.replace("MARK", mark))
    jar = ("-libjars", f"/tmp/{mark}/own.jar")

    def marks(service):
        return set(re.findall(rf"{mark}-(\S+)", docker("exec", container(lab, service), "ls", "/tmp")))

    assert Job(lab, "cat", *jar, words=("-inputformat", "Own$In")).end().resident == master
    assert (marks("client"), marks("nodemanager")) == ({"In-RunJar"}, {"In-YarnChild"})
    forced = ("-Dmapreduce.job.ubertask.enable=true", "-Dmapred.output.committer.class=Own$Committer")
    eventually(lambda: is_free(lab))
    assert Job(lab, "cat", *forced, *jar, words=("-inputformat", "Own$In")).end().resident is None
    assert marks("nodemanager") == {"In-YarnChild", "In-MRAppMaster", "Committer-MRAppMaster"}


def test_a_job_that_finds_the_residents_busy_starts_its_own_jvms_and_the_busy_one_keeps_its_page(lab, master):
    gate = f"/tmp/gate-{secrets.token_hex(4)}"
    held = Job(lab, f"cat >/dev/null; until [ -e {gate} ]; do sleep 0.1; done; echo $PPID")
    held.wait_for_script()
    try:
        page = f"{lab.yarn_url}/proxy/{held.application()}/ws/v1/mapreduce/jobs"
        assert Job(lab).end().resident is None
        # The job before this one stops its last service five seconds after its end.
        for _ in range(6):
            assert get_json(page)["jobs"]["job"][0]["state"] == "RUNNING"
            time.sleep(1)
    finally:
        docker("exec", container(lab, "nodemanager"), "touch", gate)
    assert held.end().output.split() == [master]


def test_visitors_who_come_as_the_job_ends_are_not_left_waiting(lab, master):
    """The script asks for its job's page and ends. Only now and then does a visitor meet the web server's stop."""
    page = f"{lab.yarn_url}/proxy/application_${{mapreduce_job_id#job_}}/ws/v1/mapreduce/jobs"
    report, jobs, visitors = f"/tmp/visitors-{secrets.token_hex(4)}", 4, 8
    visit = f"setsid --fork sh -c 'curl --silent --max-time 60 {page}; echo $? >>{report}' >/dev/null 2>&1; "
    await_visitor = "until grep --quiet 'page visitor' $LOG_DIRS/syslog; do sleep 0.01; done"

    def statuses():
        return docker("exec", container(lab, "nodemanager"), "cat", report, check=False).split()

    for _ in range(jobs):
        eventually(lambda: is_free(lab))
        assert Job(lab, f"cat; {visit * visitors}{await_visitor}").end().resident == master

    eventually(lambda: len(statuses()) == jobs * visitors)
    assert CURL_TIMED_OUT not in statuses()


@pytest.mark.parametrize("fault", ["KILL", pytest.param("STOP", marks=pytest.mark.slow)])
def test_a_dead_or_frozen_resident_fails_no_job_and_is_replaced(lab, master, fault):
    for service in ("client", "nodemanager"):
        signal(lab, service, fault, *processes(lab, service))
    assert Job(lab).end().output == "a\t\n"
    eventually(lambda: is_free(lab))
    assert Job(lab).end().resident not in (master, None)
    assert len(processes(lab, "client")) == len(processes(lab, "nodemanager")) == 1


def test_a_failed_job_is_explained_as_ever_and_the_next_one_gets_a_new_resident(lab, master):
    failed = Job(lab, "echo my last words >&2; exit 3", before=NO_NEW_JVM).end(status=1)
    assert re.search(r"(?s)Streaming Command Failed!.*failed with code 3.*my last words", failed.log)
    following = Job(lab, before=NO_NEW_JVM).end()
    assert "last words" not in following.log
    assert following.resident != master


def test_yarn_kills_a_resident_whose_script_outgrows_the_container(lab, master):
    hog = "python -c 'import time; held = bytearray(b\"x\") * 1_100_000_000; time.sleep(120)'"
    job = Job(lab, hog, "-Dmapreduce.am.max-attempts=1").end(status=1)
    assert re.search(r"running .*beyond .*physical.* memory limit", job.log, re.IGNORECASE)
    assert job.resident == master
    eventually(lambda: not job.is_running() and master not in processes(lab, "nodemanager"))


def test_killing_the_application_ends_its_script(lab, master):
    job = Job(lab, "trap '' TERM; sleep 600")
    job.wait_for_script()
    lab.exec("yarn", "application", "-kill", job.application())
    assert job.end(status=1).resident == master
    eventually(lambda: not job.is_running(), seconds=30)


@pytest.mark.parametrize(("name", "status"), [("INT", 130), pytest.param("KILL", 137, marks=pytest.mark.slow)])
def test_a_signal_ends_the_client_as_it_would_a_jvm_and_leaves_the_job_running(lab, master, name, status):
    job = Job(lab, "sleep 600")
    job.wait_for_script()
    try:
        signal(lab, "client", name, *processes(lab, "client", f"stand_in.py .*{job.name}"))
        job.end(status)
        eventually(lambda: not processes(lab, "client"), seconds=30)
        assert job.is_running()
    finally:
        YarnClient(lab.yarn_url, "root").kill(job.application())


def resident_memory(lab, service):
    """Returns the kilobytes in use, and the number of threads and open files."""
    (pid,) = processes(lab, service)
    script = f"awk '/^(RssAnon|Threads)/ {{print $2}}' /proc/{pid}/status; ls /proc/{pid}/fd | wc -l"
    return [pid, *map(int, docker("exec", container(lab, service), "sh", "-c", script).split())]


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_200_jobs_leave_memory_level_and_the_residents_end_when_idle(lab, master):
    def after(jobs):
        for _ in range(jobs):
            assert Job(lab, before=NO_NEW_JVM).end().resident == master
            eventually(lambda: is_free(lab))
        time.sleep(15)
        return [resident_memory(lab, service) for service in ("client", "nodemanager")]

    for (pid, memory, threads, files), later in zip(after(40), after(200), strict=True):
        assert later[0] == pid
        assert later[1] < 1.1 * memory and later[2] <= threads + 2 and later[3] <= files + 2
    eventually(lambda: not processes(lab, "client") and not processes(lab, "nodemanager"), seconds=600)
