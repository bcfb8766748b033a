"""The client of YARN's REST API. Any answer may be missing, since a real cluster may have a firewall or Kerberos."""

import re
import time
from typing import Any, NamedTuple

import urllib3

from mrlab.connections import Connections

_UNFINISHED = "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"
_WAITS, _WAIT_SECONDS = 60, 0.05


class RunningAttempt(NamedTuple):
    id: str
    task: str
    container: str
    node_address: str


def application_of(job: str) -> str:
    return job.replace("job", "application")


def job_of(application: str) -> str:
    return application.replace("application", "job")


class YarnClient:
    def __init__(self, url: str, user: str = "root", proxy_url: str | None = None) -> None:
        """`url` is the ResourceManager's. It is also the web proxy, unless the cluster has one at `proxy_url`."""
        self.url = url
        self._proxy_url = proxy_url or url
        self._user = user
        self._http = Connections(
            maxsize=4,
            headers={"Accept": "application/json"},
            timeout=urllib3.Timeout(connect=2, read=5),
            retries=urllib3.Retry(total=3, connect=0, read=0, raise_on_redirect=False),
        )

    def application(self, application: str) -> dict[str, Any] | None:
        return self._json(f"apps/{application}").get("app")

    def has_forgotten(self, application: str) -> bool:
        """True if the ResourceManager answers that it knows no such application, as it does after a restart."""
        response = self._request("GET", f"{self.url}/ws/v1/cluster/apps/{application}")
        return response is not None and response.status == 404 and bool(self.metrics())

    def applications(self, states: str = "") -> list[dict[str, Any]] | None:
        """Lists the applications in the given comma-separated states, or all. Returns None if YARN does not answer."""
        return self._list("app", states)

    def unfinished_applications(self) -> list[dict[str, Any]] | None:
        return self.applications(_UNFINISHED)

    def nodes(self, states: str = "") -> list[dict[str, Any]] | None:
        return self._list("node", states)

    def attempts(self, application: str) -> list[dict[str, Any]]:
        attempts = (self._json(f"apps/{application}/appattempts").get("appAttempts") or {}).get("appAttempt", [])
        return sorted(attempts, key=lambda attempt: attempt["id"])

    def ended_attempts(self, application: str) -> list[dict[str, Any]]:
        """Adds each one's `diagnosticsInfo`, which the list of attempts lacks."""
        ended = [each for each in self.attempts(application) if each.get("finishedTime") and "appAttemptId" in each]
        return [self._json(f"apps/{application}/appattempts/{each['appAttemptId']}") | each for each in ended]

    def metrics(self) -> dict[str, Any]:
        return dict(self._json("metrics").get("clusterMetrics", {}))

    def kill(self, application: str) -> bool:
        """Kills an application and waits briefly for its end. Returns False if YARN does not take the request."""
        url = f"{self.url}/ws/v1/cluster/apps/{application}/state?user.name={self._user}"
        for _ in range(_WAITS):
            response = self._request("PUT", url, json={"state": "KILLED"})
            if response is None or response.status != 202:
                return response is not None and response.status in (200, 404)
            time.sleep(_WAIT_SECONDS)
        return True

    def await_container(self, node_address: str, container: str) -> None:
        """Waits briefly until a container has ended."""
        url = f"{self._node_url(node_address)}/ws/v1/node/containers/{container}"
        for _ in range(_WAITS):
            if self._get_json(url).get("container", {}).get("state", "DONE") == "DONE":
                return
            time.sleep(_WAIT_SECONDS)

    def running_tasks(self, application: str) -> dict[str, float]:
        """Returns the progress of each running task of a MapReduce job, by the task's id."""
        tasks = (self._ask_master(application, "tasks").get("tasks") or {}).get("task", [])
        return {task["id"]: task["progress"] for task in tasks if task["state"] == "RUNNING"}

    def failed_attempts(self, application: str) -> int:
        """Counts the failed attempts at the tasks of a running MapReduce job."""
        job = self._ask_master(application, "").get("job", {})
        return int(job.get("failedMapAttempts", 0) + job.get("failedReduceAttempts", 0))

    def task_counters(self, application: str, task: str) -> dict[str, int]:
        answer = self._ask_master(application, f"tasks/{task}/counters").get("jobTaskCounters", {})
        groups = answer.get("taskCounterGroup", [])
        return {each["name"]: each["value"] for group in groups for each in group.get("counter", [])}

    def running_attempt(self, application: str, task: str) -> RunningAttempt | None:
        answer = self._ask_master(application, f"tasks/{task}/attempts").get("taskAttempts") or {}
        for each in answer.get("taskAttempt", []):
            if each["state"] == "RUNNING":
                return RunningAttempt(each["id"], task, each["assignedContainerId"], each["nodeHttpAddress"])
        return None

    def node_addresses(self) -> dict[str, str]:
        """Returns each NodeManager's web address, by its id."""
        nodes = self.nodes() or []
        return {node["id"]: node["nodeHTTPAddress"] for node in nodes if node.get("nodeHTTPAddress")}

    def log_size(self, node_address: str, application: str, container: str, name: str) -> int | None:
        """Returns None unless the node keeps its logs in the default folder."""
        url = f"{self._node_url(node_address)}/logs/userlogs/{application}/{container}/{name}"
        response = self._request("HEAD", url, headers={})
        if response is None or response.status != 200:
            return None
        return int(response.headers.get("Content-Length", 0))

    def read_log(self, node_address: str, application: str, container: str, name: str, last_bytes: int) -> str:
        """Reads the end of a log. It tries the plain file first, which outlasts the REST API's knowledge of it."""
        node = self._node_url(node_address)
        if (size := self.log_size(node_address, application, container, name)) is not None:
            plain = f"{node}/logs/userlogs/{application}/{container}/{name}"
            # A range with both ends stays small while a flood goes on.
            wanted = {"Range": f"bytes={size - last_bytes}-{size - 1}"} if size > last_bytes else {}
            response = self._request("GET", plain, headers=wanted)
            return response.data.decode(errors="replace") if response is not None and response.status < 300 else ""
        url = f"{node}/ws/v1/node/containers/{container}/logs/{name}?size=-{last_bytes}"
        response = self._request("GET", url, headers={"Accept": "text/plain"})
        text = response.data.decode(errors="replace") if response is not None and response.status == 200 else ""
        body = re.search(r"^LogContents:\n(.*?)\n?^End of LogType:", text, re.MULTILINE | re.DOTALL)
        return body[1] if body else ""

    def _list(self, kind: str, states: str) -> list[dict[str, Any]] | None:
        answer = self._json(f"{kind}s?states={states}" if states else f"{kind}s")
        return list((answer[f"{kind}s"] or {}).get(kind, [])) if answer else None

    def _ask_master(self, application: str, path: str) -> dict[str, Any]:
        master = f"{self._proxy_url}/proxy/{application}"
        return self._get_json(f"{master}/ws/v1/mapreduce/jobs/{job_of(application)}/{path}")

    def _node_url(self, address: str) -> str:
        return f"{self.url.partition(':')[0]}://{address}"

    def _json(self, path: str) -> dict[str, Any]:
        return self._get_json(f"{self.url}/ws/v1/cluster/{path}")

    def _get_json(self, url: str) -> dict[str, Any]:
        response = self._request("GET", url)
        try:
            return dict(response.json()) if response is not None and response.status == 200 else {}
        except ValueError:
            return {}

    def _request(self, method: str, url: str, **options: Any) -> urllib3.BaseHTTPResponse | None:
        try:
            return self._http.request(method, url, **options)
        except urllib3.exceptions.HTTPError:
            return None
