"""Waits until the lab can run a job. It fails early on a permanent problem."""

import time

from mrlab.lab.compose import START_SECONDS
from mrlab.lab.containers import Containers
from mrlab.lab.docker import try_docker
from mrlab.lab.health import BLOCK_SIZE, LabHealth, examine
from mrlab.lab.lab import Lab
from mrlab.lab.problem import Problem, as_error, command_hint
from mrlab.watcher import Watcher

USUAL_START_SECONDS = 20
# Hadoop takes a few seconds to notice that a full disk has room again.
NOTICE_SECONDS = 12


def wait_until_ready(lab: Lab, watcher: Watcher) -> LabHealth:
    began = time.monotonic()
    at_first = _wait_for_health_checks(lab)
    last_transient = time.monotonic()
    reported: set[Problem] = set()
    while True:
        # The time is taken first, so that the wait never ends on a report from before its deadline.
        now = time.monotonic()
        report = examine(lab)
        blocking = [problem for problem in report.problems if problem.blocking]
        if not blocking and _all_have_joined(report):
            return report
        _resume_after_full_disk(lab, report)
        permanent = [problem for problem in blocking if problem.permanent]
        if not permanent:
            last_transient = now
        if now > last_transient + NOTICE_SECONDS:
            raise as_error(permanent)
        if _has_failed(report, at_first) or now > began + START_SECONDS:
            late = Problem(
                f"The lab was not ready after {START_SECONDS} s.", f"{command_hint('status')} shows how far it is."
            )
            # Daemons that are merely still starting are left out of the error.
            raise as_error([problem for problem in report.problems if problem.permanent] or report.problems or [late])
        if blocking and blocking[0] not in reported and now > began + USUAL_START_SECONDS:
            reported.add(blocking[0])
            watcher.note(f"Still waiting: {blocking[0].reason}")
        time.sleep(1)


def _has_failed(report: LabHealth, at_first: Containers) -> bool:
    """True if a service has stopped, or has crashed again since the wait began."""
    restarts = {name: container.restarts for name, container in at_first.items()}
    return not report.services or any(
        state in ("stopped", "not started")
        or (state == "restarting" and report.containers[name].restarts > restarts.get(name, 0))
        for name, state in report.services.items()
    )


def _wait_for_health_checks(lab: Lab) -> Containers:
    """Waits on Docker's health checks, which take little CPU from starting daemons. Any trouble ends the wait."""
    deadline = time.monotonic() + USUAL_START_SECONDS
    while time.monotonic() < deadline:
        containers = lab.containers()
        all_running = all(map(containers.is_running, containers))
        if not all_running or not any(container.starting for container in containers.values()):
            break
        time.sleep(0.2)
    return containers


def _all_have_joined(report: LabHealth) -> bool:
    return (
        report.hdfs is not None
        and report.yarn is not None
        and min(len(report.hdfs.nodes), len(report.yarn.nodes)) >= report.workers
        and set(report.services.values()) == {"running"}
        and not any(container.starting for container in report.containers.values())
    )


def _resume_after_full_disk(lab: Lab, report: LabHealth) -> None:
    """Takes the NameNode out of the safe mode that a full disk caused. It never leaves that by itself."""
    if report.hdfs and report.hdfs.out_of_disk and report.hdfs.free >= BLOCK_SIZE:
        try_docker(
            *lab.client_command(["hdfs", "dfsadmin", "-safemode", "leave"])[1:], variables=lab.requested.variables
        )
