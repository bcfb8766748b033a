"""The standard error of an application's tasks."""

import functools
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from mrlab.engines.hadoop.shell import Shell
from mrlab.engines.hadoop.yarn import Yarn
from mrlab.model.failure import Task
from mrlab.model.result import TaskLog

_LAST_BYTES = {"stderr": 64 << 10, "syslog": 8 << 20}
_ASSIGNED = re.compile(r"TaskAttempt: \[(attempt_\w+)\] using containerId: \[(container_\w+) on NM: \[([^\]]+)\]")
_AGGREGATED = re.compile(
    r"^Container: (container_\w+).*?^LogType:(\S+).*?^LogContents:\n(.*?)^End of LogType:", re.MULTILINE | re.DOTALL
)
# What the JVMs themselves print to a container's standard error.
_JVM_NOISE = re.compile(
    r"^(?:log4j:|SLF4J:|Picked up \w*JAVA\w*:|OpenJDK .* warning:|WARNING: .*(?:[Ii]llegal|org\.apache\.hadoop"
    r"|reporting this to the maintainers)"
    r"|\w+\.? \d+, \d{4} [\d:]+ [AP]M com\.(?:sun\.jersey|google\.inject)\..*\n(?:INFO|WARNING):).*\n?",
    re.MULTILINE,
)

# Gives a log by its container, that container's node (None for the ApplicationMaster's), and its name.
Read = Callable[[str, str | None, str], str]


def task_of(attempt: str) -> Task:
    """From the id of a task or of an attempt."""
    _, _, _, phase, number, *_ = attempt.split("_")
    return Task("map" if phase == "m" else "reduce", int(number))


class ApplicationLogs:
    """The ApplicationMaster's own log tells which container ran which task."""

    def __init__(self, master: str | None, read: Read) -> None:
        self._master = master
        self._read = read
        self.syslog = read(master, None, "syslog") if master else ""
        self._containers = {
            attempt: (container, node)
            for attempt, container, node in _ASSIGNED.findall(self.syslog)
            if container != master
        }

    def running_attempt(self) -> str | None:
        """In uber mode, the task that had started and not finished when the log ended."""
        finished = set(re.findall(r"Task '(attempt_\w+)' done", self.syslog))
        started = re.findall(r"CONTAINER_REMOTE_LAUNCH for container \w+ taskAttempt (attempt_\w+)", self.syslog)
        return next((attempt for attempt in started if attempt not in finished), None)

    def stderr(self, attempt: str | None) -> str:
        """In uber mode all tasks write to the ApplicationMaster's."""
        container, node = self._containers.get(attempt or "", (self._master, None))
        return _JVM_NOISE.sub("", self._read(container, node, "stderr")).strip("\n") if container else ""

    def task_logs(self, most: int | None = None) -> tuple[TaskLog, ...]:
        attempts: list[str | None] = [*sorted(self._containers)[:most]] or [None]
        with ThreadPoolExecutor(4) as pool:
            texts = list(pool.map(self.stderr, attempts))
        return tuple(
            TaskLog(str(task_of(attempt)) if attempt else "all tasks", text)
            for attempt, text in zip(attempts, texts, strict=True)
            if text
        )


def logs_on_nodes(yarn: Yarn, application: str) -> ApplicationLogs:
    """From the NodeManagers, which have them during the job and for a while after it."""
    started = [attempt for attempt in yarn.attempts(application) if attempt.get("nodeHttpAddress")]
    nodes = functools.cache(yarn.node_addresses)

    def read(container: str, node: str | None, name: str) -> str:
        address = nodes().get(node) if node else started[-1]["nodeHttpAddress"]
        return yarn.read_log(address, application, container, name, _LAST_BYTES[name]) if address else ""

    return ApplicationLogs(started[-1]["containerId"] if started else None, read)


def aggregated_logs(shell: Shell, application: str) -> ApplicationLogs:
    """From HDFS, where a cluster with log aggregation keeps them."""
    _, printed = shell.run(["yarn", "logs", "-applicationId", application, "-log_files", *_LAST_BYTES])
    texts = {(container, name): text for container, name, text in _AGGREGATED.findall(printed)}
    masters = [container for (container, _), text in texts.items() if "Created MRAppMaster" in text]
    return ApplicationLogs(max(masters, default=None), lambda container, _, name: texts.get((container, name), ""))
