"""Turns YARN's diagnostics into what happened to a task."""

import re
from dataclasses import replace

from mrlab.engines.hadoop.tasklogs import task_of
from mrlab.engines.hadoop.transcript import FailedAttempt
from mrlab.model.failure import Ending, Incident, Role, Task

_OVER_MEMORY = re.compile(r"running beyond (?:physical|virtual) memory limits\. Current usage: .*? used")
_REPORT = re.compile(r"Diagnostics report from (attempt_\w+): (.*?)(?=^\d{4}-\d\d-\d\d |\Z)", re.MULTILINE | re.DOTALL)
# What befalls the other tasks once one has failed. In uber mode the reducer still starts, and finds no map output.
_AFTERMATH = re.compile(r"Container killed by the|java\.lang\.RuntimeException\n\tat \S+\.LocalContainerLauncher\$")
# A task that failed in one of these ways may succeed on another node.
_CLUSTER_TROUBLE = re.compile(
    r"\*lost\* node|fetch.failures|ShuffleError|org\.apache\.hadoop\.(?:hdfs|ipc)\.|java\.net\.|DiskErrorException"
    r"|No space left|FSError",
    re.IGNORECASE,
)


def is_the_jobs_fault(diagnostics: str) -> bool:
    """Whether another attempt would only fail again."""
    if _CLUSTER_TROUBLE.search(diagnostics):
        return False
    return _ending(diagnostics).ending != Ending.OTHER or diagnostics.startswith("Error: ")


def over_memory(diagnostics: str) -> bool:
    return bool(_OVER_MEMORY.search(diagnostics))


def attempts_in_syslog(syslog: str) -> list[FailedAttempt]:
    """The client prints nothing about a task's last attempt, which in uber mode is also its first."""
    reports = [FailedAttempt(attempt, text.splitlines()) for attempt, text in _REPORT.findall(syslog)]
    return [report for report in reports if report.lines and not _AFTERMATH.match(report.diagnostics)]


def incident_from(diagnostics: str, attempt: str | None = None) -> Incident:
    task = task_of(attempt) if attempt else None
    return replace(_ending(diagnostics), task=task, role=_role(diagnostics, task) if task else None)


def _ending(diagnostics: str) -> Incident:
    if memory := _OVER_MEMORY.search(diagnostics):
        return Incident(ending=Ending.MEMORY, detail=memory[0].partition("usage: ")[2])
    if timeout := re.search(r"Timed out after (\d+) secs", diagnostics):
        return Incident(ending=Ending.TIMEOUT, detail=f"silent for {timeout[1]} s")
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
