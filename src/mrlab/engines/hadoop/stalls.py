"""Says why a job is not advancing, and gives up on a lab that stays broken."""

import re
from typing import Any

from mrlab.engines.base import Watcher
from mrlab.engines.hadoop.site import Site, spelled_out
from mrlab.engines.hadoop.yarn import Yarn
from mrlab.model.errors import MrlabError

# Counted in looks, about one a second, and not by the clock: a laptop's sleep is no stall.
_EXPLAIN_AFTER = 6
_EXPLAIN_EVERY = 5
_GIVE_UP_AFTER = 90
_FORGOTTEN_AFTER = 10


class StallWatch:
    def __init__(self, site: Site, watcher: Watcher) -> None:
        self._site = site
        self._watcher = watcher
        self._state: object = None
        self._still = 0
        self._broken = 0
        self._unknown = 0
        self._said: set[str] = set()

    def look(self, yarn: Yarn | None, application: str | None, progress: tuple[float, float] | None) -> None:
        report = yarn.application(application) if yarn and application else None
        forgotten = self._site.is_lab and yarn and application and report is None and yarn.metrics()
        self._unknown = self._unknown + 1 if forgotten else 0
        if self._unknown >= _FORGOTTEN_AFTER:
            raise MrlabError(
                "The ResourceManager was restarted, and no longer knows this job.", "Run it again. No data was lost."
            )
        state = (application, progress, report and (report["state"] == "RUNNING", report.get("progress")))
        self._still = self._still + 1 if state == self._state else 0
        self._state = state
        if self._still < _EXPLAIN_AFTER or (self._still - _EXPLAIN_AFTER) % _EXPLAIN_EVERY:
            return
        problems = self._site.problems()
        self._broken = self._broken + _EXPLAIN_EVERY if any(problem.blocking for problem in problems) else 0
        if self._broken >= _GIVE_UP_AFTER:
            raise MrlabError("The job was stopped, because the cluster is not well.", "\n".join(spelled_out(problems)))
        for reason in [*(_reasons(yarn, report) if yarn and report else []), *spelled_out(problems)]:
            # Figures in a reason change from look to look.
            if (kind := re.sub(r"\d+", "", reason)) not in self._said:
                self._said.add(kind)
                self._watcher.note(reason)


def _reasons(yarn: Yarn, report: dict[str, Any]) -> list[str]:
    # YARN follows its reason with the state of every queue.
    said = re.sub(r"^\[.*?\] ", "", report.get("diagnostics", "")).partition(" Details : ")[0].strip()
    metrics = yarn.metrics()
    room = (
        f"The cluster has {metrics['activeNodes']} active node(s), and {metrics['availableMB']} of "
        f"{metrics['totalMB']} MB free."
        if metrics
        else ""
    )
    if report["state"] in ("NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED"):
        running = ", ".join(other["id"] for other in yarn.applications("states=RUNNING")[:3])
        ahead = f" Running now: {running}." if running else ""
        return [f"Waiting in {report['state']}. YARN says: {said.rstrip('.') or 'nothing yet'}. {room}{ahead}"]
    if report["state"] != "RUNNING":
        return []
    if report.get("resourceRequests") and report.get("runningContainers", 0) <= 1:
        return [f"The job is not advancing: its tasks wait for YARN to find them containers. {said} {room}".strip()]
    return [
        "The job is not advancing. YARN says that it is running, so a task is slow, stuck or waiting. "
        "Hadoop stops one that stays silent past mapreduce.task.timeout (10 minutes by default); Ctrl-C stops it now."
    ]
