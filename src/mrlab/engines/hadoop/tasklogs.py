"""Fetches what an application's tasks printed: their standard error, and what Java code wrote to System.out."""

import functools
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mrlab.engines.hadoop.shell import Shell
from mrlab.model.failure import Task
from mrlab.model.result import TaskLog
from mrlab.yarn import YarnClient

# A run fetches the standard error of this many tasks. `mrlab logs APPLICATION` fetches all.
MOST_LOGS = 40
_LAST_BYTES = {"stdout": 64 << 10, "stderr": 64 << 10, "syslog": 8 << 20}
# YARN sees a container end when its shell does. On the lab, the task then has this long until SIGKILL.
_GRACE_SECONDS = 2
_AGGREGATION_SECONDS = 60
_ASSIGNED = re.compile(r"TaskAttempt: \[(attempt_\w+)\] using containerId: \[(container_\w+) on NM: \[([^\]]+)\]")
_MASTERS_LINE = re.compile(r"Created MRAppMaster|\] org\.apache\.hadoop\.mapreduce\.v2\.app\.[\w.]+: ")
_AGGREGATED = re.compile(
    r"^Container: (container_\w+).*?^LogType:(\S+).*?^LogContents:\n(.*?)^End of LogType:", re.MULTILINE | re.DOTALL
)
# This matches what the JVMs themselves print to a container's standard error.
_JVM_NOISE = re.compile(
    r"^(?:log4j:|SLF4J:|Picked up \w*JAVA\w*:|OpenJDK .* warning:|WARNING: .*(?:[Ii]llegal|org\.apache\.hadoop"
    r"|reporting this to the maintainers)"
    r"|\w+\.? \d+, \d{4} [\d:]+ [AP]M com\.(?:sun\.jersey|google\.inject)\..*\n(?:INFO|WARNING):).*\n?",
    re.MULTILINE,
)
# The JVM of a task that times out lists its threads, which may be so many that the start is cut off.
_THREAD_DUMP = re.compile(r'(?:^[\d: -]+\nFull thread dump|\A.*^"VM Thread" os_prio=).*', re.MULTILINE | re.DOTALL)

# A reader returns a log, given its container, that container's node (None for the ApplicationMaster's) and its name.
Read = Callable[[str, str | None, str], str]
# This waits until a container on a node has ended.
AwaitEnd = Callable[[str, str | None], None]


def task_of(attempt: str) -> Task:
    """Parses the id of a task or of an attempt."""
    _, _, _, phase, number, *_ = attempt.split("_")
    return Task("map" if phase == "m" else "reduce", int(number))


class ApplicationLogs:
    """Finds each task's container in the ApplicationMaster's own log."""

    def __init__(self, master: str | None, read: Read, await_end: AwaitEnd = lambda *_: None) -> None:
        self._master = master
        self._await_end = await_end
        self._read = read
        self.syslog = read(master, None, "syslog") if master else ""
        self._containers = {
            attempt: (container, node)
            for attempt, container, node in _ASSIGNED.findall(self.syslog)
            if container != master
        }

    def running_attempt(self) -> str | None:
        """Returns the uber-mode attempt that had started and not finished when the log ended."""
        finished = set(re.findall(r"Task '(attempt_\w+)' done", self.syslog))
        started = re.findall(r"CONTAINER_REMOTE_LAUNCH for container \w+ taskAttempt (attempt_\w+)", self.syslog)
        return next((attempt for attempt in started if attempt not in finished), None)

    def await_last_words(self, attempt: str | None) -> None:
        """Waits for a task's container to end. YARN reports a task that it stops before the task has gone."""
        container, node = self._containers.get(attempt or "", (self._master, None))
        if container:
            self._await_end(container, node)

    def stderr(self, attempt: str | None) -> str:
        """Returns an attempt's standard error. In uber mode all tasks write to the ApplicationMaster's."""
        container, node = self._containers.get(attempt or "", (self._master, None))
        return _JVM_NOISE.sub("", self._read(container, node, "stderr")).strip("\n") if container else ""

    def printed(self, attempt: str | None) -> str:
        """Returns an attempt's System.out, and then its standard error. A script's standard output is its data."""
        container, node = self._containers.get(attempt or "", (self._master, None))
        out = _THREAD_DUMP.sub("", self._read(container, node, "stdout")).strip("\n") if container else ""
        return "\n".join(filter(None, [out, self.stderr(attempt)]))

    def task_logs(self, most: int | None = None) -> tuple[TaskLog, ...]:
        attempts: list[str | None] = [*sorted(self._containers)[:most]] or [None]
        with ThreadPoolExecutor(4) as pool:
            texts = list(pool.map(self.printed, attempts))
        return tuple(
            TaskLog(str(task_of(attempt)) if attempt else "all tasks", text)
            for attempt, text in zip(attempts, texts, strict=True)
            if text
        )


def logs_on_nodes(yarn: YarnClient, application: str, master: Mapping[str, Any] | None = None) -> ApplicationLogs:
    """Reads logs from the NodeManagers, which have them during the job and for a while after it.

    `master` is one of YARN's attempts at the application, by default the latest.
    """
    started = [master] if master else [each for each in yarn.attempts(application) if each.get("nodeHttpAddress")]
    nodes = functools.cache(yarn.node_addresses)

    def address_of(node: str | None) -> str | None:
        return nodes().get(node) if node else started[-1]["nodeHttpAddress"]

    def read(container: str, node: str | None, name: str) -> str:
        address = address_of(node)
        return yarn.read_log(address, application, container, name, _LAST_BYTES[name]) if address else ""

    def await_end(container: str, node: str | None) -> None:
        if address := address_of(node):
            yarn.await_container(address, container)
            time.sleep(_GRACE_SECONDS)

    return ApplicationLogs(started[-1]["containerId"] if started else None, read, await_end)


def aggregated_logs(shell: Shell, application: str) -> ApplicationLogs:
    """Reads logs with `yarn logs`, on a cluster that aggregates them in HDFS."""
    options = ["-applicationId", application, "-size", f"-{_LAST_BYTES['syslog']}", "-log_files", *_LAST_BYTES]
    return parse_aggregated_logs(shell.run(["yarn", "logs", *options])[1])


def await_aggregation(shell: Shell, application: str) -> bool:
    """Waits a while for the nodes to copy an ended application's logs to HDFS. False if the cluster does not do so."""
    deadline = time.monotonic() + _AGGREGATION_SECONDS
    while True:
        report = shell.run(["yarn", "application", "-status", application])[1]
        status = re.search(r"Log Aggregation Status : (\S+)", report)
        if not status or status[1] not in ("NOT_START", "RUNNING") or time.monotonic() > deadline:
            return status is not None and status[1] != "DISABLED"
        time.sleep(1)


def parse_aggregated_logs(printed: str) -> ApplicationLogs:
    texts = {(container, name): text for container, name, text in _AGGREGATED.findall(printed)}
    masters = [container for (container, _), text in texts.items() if _MASTERS_LINE.search(text)]
    return ApplicationLogs(max(masters, default=None), lambda container, _, name: texts.get((container, name), ""))
