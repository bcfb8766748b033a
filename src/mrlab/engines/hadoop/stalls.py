"""Says why a job is not advancing, and gives up on a lab that stays broken."""

import re
from typing import Any

from mrlab.engines.hadoop.cluster import Cluster, describe_problems
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher
from mrlab.yarn import YarnClient

# These count polls, about one a second. The clock would mistake a laptop's sleep for a stall.
_STILL_AFTER = 3
_EXPLAIN_AFTER = 6
_EXPLAIN_EVERY = 5
_GIVE_UP_AFTER = 90
_FORGOTTEN_AFTER = 10

STOPPING_A_STALL = (
    "Hadoop stops a task that stays silent past mapreduce.task.timeout (10 minutes by default); Ctrl-C stops it now."
)


class StallWatch:
    def __init__(self, cluster: Cluster, watcher: Watcher) -> None:
        self._cluster = cluster
        self._watcher = watcher
        self._state: object = None
        self._stalled_polls = 0
        self._broken_polls = 0
        self._unknown_polls = 0
        self._reported: set[str] = set()

    @property
    def stands_still(self) -> bool:
        return self._stalled_polls >= _STILL_AFTER

    def poll(self, application: str | None, progress: tuple[float, float] | None, tasks_are_watched: bool) -> None:
        """If running tasks are watched one by one, this reports only what is wrong with the cluster."""
        yarn = self._cluster.yarn
        report = yarn.application(application) if yarn and application else None
        forgotten = yarn and application and report is None and yarn.has_forgotten(application)
        self._unknown_polls = self._unknown_polls + 1 if forgotten else 0
        if self._unknown_polls >= _FORGOTTEN_AFTER:
            raise MrlabError(
                "The ResourceManager was restarted, and no longer knows this job.", "Run it again. No data was lost."
            )
        state = (application, progress, report and (report["state"] == "RUNNING", report.get("progress")))
        self._stalled_polls = self._stalled_polls + 1 if state == self._state else 0
        self._state = state
        if self._stalled_polls < _EXPLAIN_AFTER or (self._stalled_polls - _EXPLAIN_AFTER) % _EXPLAIN_EVERY:
            return
        problems = self._cluster.problems()
        self._broken_polls = self._broken_polls + _EXPLAIN_EVERY if any(problem.blocking for problem in problems) else 0
        if self._broken_polls >= _GIVE_UP_AFTER:
            raise MrlabError(
                "The job was stopped, because the cluster is not well.", "\n".join(describe_problems(problems))
            )
        reasons = _reasons(yarn, report) if yarn and report and not tasks_are_watched else []
        for reason in [*reasons, *describe_problems(problems)]:
            # The figures in a reason change from poll to poll, so they do not make it a new one.
            if (kind := re.sub(r"\d+", "", reason)) not in self._reported:
                self._reported.add(kind)
                self._watcher.note(reason)


def _reasons(yarn: YarnClient, report: dict[str, Any]) -> list[str]:
    # YARN follows its reason with the state of every queue.
    text = re.sub(r"^\[.*?\] ", "", report.get("diagnostics", "")).partition(" Details : ")[0].strip()
    metrics = yarn.metrics()
    room = (
        f"The cluster has {metrics['activeNodes']} active node(s), and {metrics['availableMB']} of "
        f"{metrics['totalMB']} MB free."
        if metrics
        else ""
    )
    if report["state"] in ("NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED"):
        running = ", ".join(other["id"] for other in (yarn.applications("RUNNING") or [])[:3])
        ahead = f" Running now: {running}." if running else ""
        return [f"Waiting in {report['state']}. YARN says: {text.rstrip('.') or 'nothing yet'}. {room}{ahead}"]
    if report["state"] != "RUNNING":
        return []
    if report.get("resourceRequests") and report.get("runningContainers", 0) <= 1:
        return [f"The job is not advancing: its tasks wait for YARN to find them containers. {text} {room}".strip()]
    return [
        "The job is not advancing. YARN says that it is running, so a task is slow, stuck or waiting. "
        + STOPPING_A_STALL
    ]
