"""The parsers of Hadoop's logs. The files in recorded/ are the unedited logs of three jobs on each version."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from mrlab.engines.hadoop.client_log import ClientLog
from mrlab.engines.hadoop.incidents import attempts_in_syslog, cluster_fault, incident_from, is_the_jobs_fault
from mrlab.engines.hadoop.tasklogs import ApplicationLogs, parse_aggregated_logs
from mrlab.model.failure import Ending, Task
from mrlab.model.result import TaskLog

# This is what differs between the recordings: the ids of the jobs that succeeded and failed, and the memory in use.
FACTS = {
    2: ("1798788334588_0007", "1798788334588_0008", "651.0 MB"),
    3: ("1798889272943_0001", "1798889272943_0002", "742.3 MB"),
}


@dataclass
class Recordings:
    version: int
    good: str
    bad: str
    memory: str

    def __call__(self, name):
        return (Path(__file__).parent / f"recorded/hadoop-{self.version}/{name}.txt").read_text(encoding="utf-8")


@pytest.fixture(params=FACTS, ids="Hadoop {}".format)
def recorded(request):
    return Recordings(request.param, *FACTS[request.param])


def parsed(text):
    log = ClientLog()
    for line in text.splitlines():
        log.add_line(line)
    return log


def test_the_client_of_a_job_that_succeeded(recorded):
    log = parsed(recorded("success-client"))
    assert log.application == f"application_{recorded.good}"
    assert log.tracking_url == f"http://localhost:24088/proxy/{log.application}/"
    assert (log.succeeded, log.progress, log.failure_reason) == (True, (1, 0), "")
    assert log.unfinished_jobs == log.failed_attempts == log.other_lines == []
    assert log.counters["Job Counters"]["Launched map tasks"] == 2
    assert log.counters["My rows"] == {"size=small": 2}


@pytest.mark.parametrize(
    "start",
    [
        "27/01/01 07:41:23 {0} {1}: ",
        "2027-01-01 07:41:23,456 {0} {1}: ",
        "2027-01-01 07:41:23,456 {0} [main] org.apache.hadoop.{1} (Job.java:submit(1)) - ",
    ],
)
def test_other_layouts_of_the_clients_log(recorded, start):
    text = re.sub(r"(?m)^\S+ \S+ (INFO) (\S+): ", lambda line: start.format(*line.groups()), recorded("success-client"))
    assert parsed(text) == parsed(recorded("success-client"))


@pytest.mark.parametrize("last_words", ["LabClient: Preparing", "Submitting tokens"])
def test_a_job_is_known_before_it_is_submitted(recorded, last_words):
    line = next(line for line in recorded("success-client").splitlines() if last_words in line)
    assert parsed(line).unfinished_jobs == [f"job_{recorded.good}"]


def test_the_client_of_a_driver_that_runs_two_jobs(recorded):
    log = parsed(recorded("success-client") + recorded("uber-client"))
    assert (log.application, log.succeeded) == (f"application_{recorded.bad}", False)
    assert log.counters["Job Counters"]["Launched map tasks"] == 3


def test_the_client_says_nothing_of_an_uber_tasks_error_and_the_syslog_does(recorded):
    log = parsed(recorded("uber-client"))
    assert log.failed_attempts == []
    assert log.failure_reason.startswith(f"failed with state FAILED due to: Task failed task_{recorded.bad}_m_0")
    assert log.other_lines == ["Job not successful!", "Streaming Command Failed!"]

    # The reducer failed too, but only because the mapper had.
    attempts = attempts_in_syslog(recorded("uber-syslog"))
    assert {attempt.id for attempt in attempts} == {f"attempt_{recorded.bad}_m_000000_0"}
    incident = incident_from(attempts[0].diagnostics, attempts[0].id)
    assert (incident.ending, incident.exit_code) == (Ending.EXIT_CODE, 1)
    assert (incident.task, incident.role) == (Task("map", 0), "mapper")


def test_a_memory_kill(recorded):
    [attempt] = parsed(recorded("memory-client")).failed_attempts
    incident = incident_from(attempt.diagnostics, attempt.id)
    assert (incident.ending, incident.detail) == (Ending.MEMORY, f"{recorded.memory} of 384 MB physical memory used")
    assert is_the_jobs_fault(attempt.diagnostics)


def test_the_uber_task_that_was_running_when_the_log_ended(recorded):
    syslog = recorded("uber-syslog").partition("PipeMapRed failed!")[0]
    logs = ApplicationLogs(f"container_{recorded.bad}_01_000001", lambda *_: syslog)
    assert logs.running_attempt() == f"attempt_{recorded.bad}_m_000000_0"


def test_the_output_of_yarn_logs(recorded):
    logs = parse_aggregated_logs(recorded("success-yarn-logs"))
    assert logs.task_logs() == (TaskLog("map task 0", "read a\nread b"),)


@pytest.mark.parametrize(
    ("diagnostics", "ending", "detail"),
    [
        ("AttemptID:attempt_1_0001_m_000000_0 Timed out after 600 secs", Ending.TIMEOUT, "silent for 600 s"),
        # These two have Hadoop 3's words.
        (
            "AttemptID:attempt_1_0001_m_000000_0 task timeout set: 9s, taskTimedOut: true",
            Ending.TIMEOUT,
            "silent for 9 s",
        ),
        (
            "is running 4096B beyond the 'PHYSICAL' memory limit. Current usage: 1.0 GB of 1 GB physical memory used;",
            Ending.MEMORY,
            "1.0 GB of 1 GB physical memory used",
        ),
    ],
)
def test_a_task_that_yarn_stopped_is_not_tried_again(diagnostics, ending, detail):
    incident = incident_from(diagnostics)
    assert (incident.ending, incident.detail) == (ending, detail)
    assert is_the_jobs_fault(diagnostics)


@pytest.mark.parametrize(
    ("diagnostics", "is_the_clusters"),
    [
        ("Container released on a *lost* node", True),
        ("Error: org.apache.hadoop.hdfs.BlockMissingException: Could not obtain block: BP-1", True),
        ("Error: java.io.IOException: All datanodes [127.0.0.1:50010] are bad. Aborting...", True),
        ("Error: java.net.ConnectException: Call From a to localhost:9000 failed", False),
        ("Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 143", False),
    ],
)
def test_trouble_that_may_pass_is_left_to_hadoop_and_blamed_on_the_cluster_only_if_certain(
    diagnostics, is_the_clusters
):
    assert not is_the_jobs_fault(diagnostics)
    assert (cluster_fault(diagnostics) == diagnostics) == is_the_clusters


DRIVERS_TRACE = ['Exception in thread "main" java.lang.IllegalStateException: odd', "\tat Totals.main(Totals.java:50)"]


@pytest.mark.parametrize(
    "before",
    [
        Recordings(3, *FACTS[3])("success-client"),
        "27/01/01 07:41:23 WARN mapreduce.JobResourceUploader: No job jar file set.\n",
        "27/01/01 07:41:23 WARN hdfs.DataStreamer: Caught\njava.lang.InterruptedException\n\tat X.y(X.java)\n",
        "a talkative driver\n" * 1000,
    ],
    ids=["counters", "a warning", "a warning with a trace", "much output"],
)
def test_a_drivers_own_stack_trace_is_kept(before):
    lines = parsed(before + "\n".join(DRIVERS_TRACE)).other_lines
    assert lines[-2:] == DRIVERS_TRACE
    assert "java.lang.InterruptedException" not in lines


def test_the_first_failed_job_is_remembered_when_its_driver_goes_on():
    start = "27/01/01 07:41:23 INFO mapreduce.Job: "
    messages = [
        "Preparing job_1_0001",
        "Running job: job_1_0001",
        "Job job_1_0001 failed with state FAILED due to: Task failed task_1_0001_m_000000",
        "Preparing job_1_0002",
        "The url to track the job: http://localhost:8088/proxy/application_1_0002/",
    ]
    log = parsed("\n".join(start + message for message in messages))
    assert log.has_whole_failure
    assert (log.failed_application, log.application) == ("application_1_0001", "application_1_0002")
    assert log.quiet_jobs == ["job_1_0002"]


@pytest.mark.parametrize(
    ("exception", "repeats"),
    [
        ("java.io.FileNotFoundException: File does not exist: /data/prices.txt", True),
        ("java.io.IOException: Filesystem closed", True),
        ("java.net.SocketTimeoutException: 60000 millis timeout", False),
    ],
)
def test_only_an_error_from_hdfs_that_may_pass_is_tried_again(exception, repeats):
    trace = f"Error: {exception}\n\tat org.apache.hadoop.hdfs.DFSClient.open(DFSClient.java:1)"
    assert is_the_jobs_fault(trace) == repeats


def test_hadoop_3s_dated_remark_on_a_stopped_container_is_no_failure():
    report = "2027-01-02 11:34:31,001 INFO [main] X: Diagnostics report from attempt_1_0001_m_000001_0: "
    assert attempts_in_syslog(f"{report}[2027-01-02 11:34:30.976]Container killed by the ApplicationMaster.") == []
