"""Turns YARN's diagnostics into what happened to a task."""

import re
from dataclasses import replace

from mrlab.engines.hadoop.client_log import FailedAttempt
from mrlab.engines.hadoop.tasklogs import task_of
from mrlab.model.failure import Ending, Incident, Role, Task

# Each pattern has Hadoop 2's words, and then Hadoop 3's where they differ.
_OVER_MEMORY = re.compile(
    r"running (?:beyond \w+ memory limits|\d+B beyond the '\w+' memory limit)\. Current usage: (.*? used)"
)
_TIMED_OUT = re.compile(r"Timed out after (\d+) secs|task timeout set: (\d+)s, taskTimedOut: true")
_REPORT = re.compile(r"Diagnostics report from (attempt_\w+): (.*?)(?=^\d{4}-\d\d-\d\d |\Z)", re.MULTILINE | re.DOTALL)
# The other tasks report these once one has failed. In uber mode the reducer still starts, and finds no map output.
_AFTERMATH = re.compile(
    r"(?:\[[\d :.-]+\])?Container killed by the|java\.lang\.RuntimeException\n\tat \S+\.LocalContainerLauncher\$"
)
# No code of a job's own can cause these.
_CLUSTER_FAULT = re.compile(
    r".*(?:\*lost\* node|[Tt]oo many fetch.failures|Exceeded MAX_FAILED_UNIQUE_FETCHES|BlockMissingException"
    r"|SafeModeException|All datanodes .* are bad|exitCode: -100\b).*"
)
# A task that failed in one of these ways may succeed if it is tried again. A node that shuts down signals its scripts.
_MAY_PASS = re.compile(
    r"ShuffleError|org\.apache\.hadoop\.(?:hdfs|ipc|fs\.s3a?|fs\.azure\w*)\.|java\.net\.|com\.amazon|com\.google\.cloud"
    r"|ChecksumException|DiskErrorException|No space left|FSError|subprocess failed with code (?:137|143)"
)
# Java code gets these answers from a sound HDFS or from java.net, and would get them again.
_REPEATS = re.compile(
    r"^(?:Error: |Caused by: )(?:\S+: )*\S+\.(?:FileNotFound|PathNotFound|FileAlreadyExists|AccessControl|InvalidInput"
    r"|UnknownHost|URISyntax|MalformedURL|ClassNotFound|IllegalArgument)Exception|IOException: Filesystem closed",
    re.MULTILINE,
)


def cluster_fault(diagnostics: str) -> str | None:
    """Returns the line that shows that the cluster, and not the job, has failed."""
    found = _CLUSTER_FAULT.search(diagnostics)
    return found[0].strip() if found else None


def is_the_jobs_fault(diagnostics: str) -> bool:
    """True if another attempt would only fail again."""
    if over_memory(diagnostics) or _TIMED_OUT.search(diagnostics):
        return True
    if cluster_fault(diagnostics):
        return False
    if _MAY_PASS.search(diagnostics):
        # A shuffle fails when a node has lost a map's output, and also when a combiner throws during its merge.
        if "ShuffleError" in diagnostics:
            return "combineAndSpill" in diagnostics
        return bool(_REPEATS.search(diagnostics))
    return _ending(diagnostics).ending != Ending.OTHER or diagnostics.startswith("Error: ")


def over_memory(diagnostics: str) -> bool:
    return bool(_OVER_MEMORY.search(diagnostics))


def attempts_in_syslog(syslog: str) -> list[FailedAttempt]:
    """Finds failed attempts in the ApplicationMaster's log. The client never prints a task's last attempt."""
    reports = [FailedAttempt(attempt, text.splitlines()) for attempt, text in _REPORT.findall(syslog)]
    return [report for report in reports if report.lines and not _AFTERMATH.match(report.diagnostics)]


def incident_from(diagnostics: str, attempt: str | None = None) -> Incident:
    task = task_of(attempt) if attempt else None
    return replace(_ending(diagnostics), task=task, role=_role(diagnostics, task) if task else None)


def _ending(diagnostics: str) -> Incident:
    if memory := _OVER_MEMORY.search(diagnostics):
        return Incident(ending=Ending.MEMORY, detail=memory[1])
    if timeout := _TIMED_OUT.search(diagnostics):
        return Incident(ending=Ending.TIMEOUT, detail=f"silent for {timeout[1] or timeout[2]} s")
    if code := re.search(r"subprocess failed with code (\d+)", diagnostics):
        return Incident(ending=Ending.EXIT_CODE, exit_code=int(code[1]))
    if start := re.search(r"Cannot run program .*?error=\d+, (.*)", diagnostics):
        return Incident(ending=Ending.NOT_STARTED, detail=start[1])
    if re.search(r"IOException: (Broken pipe|Stream closed|subprocess exited successfully)", diagnostics):
        return Incident(ending=Ending.STOPPED_READING)
    return Incident(ending=Ending.OTHER, detail=diagnostics.strip())


def _role(diagnostics: str, task: Task) -> Role:
    # A combiner runs in Streaming's class for reducers.
    if "CombinerRunner" in diagnostics or (task.phase == "map" and "PipeReducer" in diagnostics):
        return "combiner"
    return "mapper" if task.phase == "map" else "reducer"
