"""YARN's REST API. Every answer is optional: a real cluster may keep it behind a firewall or Kerberos."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import urllib3

from mrlab.model.failure import Task
from mrlab.model.result import TaskLog

_LOG_BYTES = 64 << 10
_SYSLOG_BYTES = 8 << 20
_ASSIGNED = re.compile(r"TaskAttempt: \[(attempt_\w+)\] using containerId: \[(container_\w+) on NM: \[([^\]]+)\]")
# What the JVMs themselves print to a container's standard error.
_JVM_NOISE = re.compile(
    r"^(?:log4j:|SLF4J:|Picked up \w*JAVA\w*:|OpenJDK .* warning:|WARNING: .*(?:[Ii]llegal|org\.apache\.hadoop"
    r"|reporting this to the maintainers)"
    r"|\w+\.? \d+, \d{4} [\d:]+ [AP]M com\.(?:sun\.jersey|google\.inject)\..*\n(?:INFO|WARNING):).*\n?",
    re.MULTILINE,
)
UBER_TASKS = "all tasks"


def task_of(attempt: str) -> Task:
    """From the id of a task or of an attempt."""
    _, _, _, phase, number, *_ = attempt.split("_")
    return Task("map" if phase == "m" else "reduce", int(number))


@dataclass(frozen=True)
class Container:
    id: str
    node_url: str


class Yarn:
    def __init__(self, url: str, user: str) -> None:
        self.url = url
        self._user = user
        self._http = urllib3.PoolManager(
            maxsize=4,
            headers={"Accept": "application/json", "X-XSRF-HEADER": "mrlab"},
            timeout=urllib3.Timeout(connect=2, read=5),
            retries=urllib3.Retry(total=3, connect=0, read=0, raise_on_redirect=False),
        )

    def application(self, application: str) -> dict[str, Any] | None:
        return self._json(f"apps/{application}").get("app")

    def applications(self, query: str = "") -> list[dict[str, Any]]:
        return list((self._json(f"apps?{query}").get("apps") or {}).get("app", []))

    def attempts(self, application: str) -> list[dict[str, Any]]:
        attempts = (self._json(f"apps/{application}/appattempts").get("appAttempts") or {}).get("appAttempt", [])
        return sorted(attempts, key=lambda attempt: attempt["id"])

    def metrics(self) -> dict[str, Any]:
        return dict(self._json("metrics").get("clusterMetrics", {}))

    def kill(self, application: str) -> bool:
        """Whether the application is gone or going."""
        url = f"{self.url}/ws/v1/cluster/apps/{application}/state?user.name={self._user}"
        response = self._request("PUT", url, json={"state": "KILLED"})
        return response is not None and response.status in (200, 202, 404)

    def logs(self, application: str) -> "ApplicationLogs":
        return ApplicationLogs(self, application)

    def node_urls(self) -> dict[str, str]:
        nodes = (self._json("nodes").get("nodes") or {}).get("node", [])
        return {node["id"]: self.node_url(node["nodeHTTPAddress"]) for node in nodes}

    def node_url(self, address: str) -> str:
        return f"{self.url.partition(':')[0]}://{address}"

    def read_log(self, container: Container, name: str, last_bytes: int) -> str:
        url = f"{container.node_url}/ws/v1/node/containers/{container.id}/logs/{name}?size=-{last_bytes}"
        response = self._request("GET", url, headers={"Accept": "text/plain"})
        if response is None or response.status != 200:
            return ""
        body = re.search(
            r"^LogContents:\n(.*?)\n?^End of LogType:", response.data.decode(errors="replace"), re.M | re.S
        )
        return body[1] if body else ""

    def _json(self, path: str) -> dict[str, Any]:
        response = self._request("GET", f"{self.url}/ws/v1/cluster/{path}")
        try:
            return dict(response.json()) if response is not None and response.status == 200 else {}
        except ValueError:
            return {}

    def _request(self, method: str, url: str, **options: Any) -> urllib3.BaseHTTPResponse | None:
        try:
            return self._http.request(method, url, **options)
        except urllib3.exceptions.HTTPError:
            return None


class ApplicationLogs:
    """The ApplicationMaster's own log tells which container ran which task, during the job and after it."""

    def __init__(self, yarn: Yarn, application: str) -> None:
        self._yarn = yarn
        started = [attempt for attempt in yarn.attempts(application) if attempt.get("nodeHttpAddress")]
        self._master = (
            Container(started[-1]["containerId"], yarn.node_url(started[-1]["nodeHttpAddress"])) if started else None
        )
        self.syslog = yarn.read_log(self._master, "syslog", _SYSLOG_BYTES) if self._master else ""
        assigned = [found for found in _ASSIGNED.findall(self.syslog) if self._master and found[1] != self._master.id]
        nodes = yarn.node_urls() if assigned else {}
        self._containers = {attempt: Container(name, nodes[node]) for attempt, name, node in assigned if node in nodes}

    def running_attempt(self) -> str | None:
        """In uber mode, the task that had started and not finished when the log ended."""
        finished = set(re.findall(r"Task '(attempt_\w+)' done", self.syslog))
        started = re.findall(r"CONTAINER_REMOTE_LAUNCH for container \w+ taskAttempt (attempt_\w+)", self.syslog)
        return next((attempt for attempt in started if attempt not in finished), None)

    def stderr(self, attempt: str | None) -> str:
        """In uber mode all tasks write to the ApplicationMaster's."""
        container = self._containers.get(attempt or "", self._master)
        return without_noise(self._yarn.read_log(container, "stderr", _LOG_BYTES)) if container else ""

    def task_logs(self, most: int | None = None) -> tuple[TaskLog, ...]:
        attempts: list[str | None] = [*sorted(self._containers)[:most]] or [None]
        with ThreadPoolExecutor(4) as pool:
            texts = list(pool.map(self.stderr, attempts))
        return tuple(
            TaskLog(str(task_of(attempt)) if attempt else UBER_TASKS, text)
            for attempt, text in zip(attempts, texts, strict=True)
            if text
        )


def without_noise(stderr: str) -> str:
    return _JVM_NOISE.sub("", stderr).strip("\n")
