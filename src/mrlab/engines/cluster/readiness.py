"""Waits until the lab can run a job, and no longer than there is hope."""

import time

from mrlab.engines.base import Watcher
from mrlab.engines.cluster.containers import Containers
from mrlab.engines.cluster.docker import attempt
from mrlab.engines.cluster.health import BLOCK_SIZE, Report, examine
from mrlab.engines.cluster.lab import Lab
from mrlab.engines.cluster.problem import Problem, as_error, typed

START_SECONDS = 300
USUAL_START_SECONDS = 20
# Hadoop takes a few seconds to notice that a full disk has room again.
NOTICE_SECONDS = 12


def wait_until_ready(lab: Lab, watcher: Watcher) -> Report:
    began = time.monotonic()
    at_first = _wait_for_health_checks(lab)
    last_hope = time.monotonic()
    told: set[Problem] = set()
    while True:
        report = examine(lab)
        blocking = [problem for problem in report.problems if problem.blocking]
        if not blocking and _all_have_joined(report):
            return report
        _resume_after_full_disk(lab, report)
        now = time.monotonic()
        lasting = [problem for problem in blocking if problem.lasting]
        if not lasting:
            last_hope = now
        if now > last_hope + NOTICE_SECONDS:
            raise as_error(lasting)
        if _has_failed(report, at_first) or now > began + START_SECONDS:
            late = Problem(f"The lab was not ready after {START_SECONDS} s.", f"{typed('status')} shows how far it is.")
            # The daemons that are still starting are no part of the cause.
            raise as_error([problem for problem in report.problems if problem.lasting] or report.problems or [late])
        if blocking and blocking[0] not in told and now > began + USUAL_START_SECONDS:
            told.add(blocking[0])
            watcher.note(f"Still waiting: {blocking[0].reason}")
        time.sleep(1)


def _has_failed(report: Report, at_first: Containers) -> bool:
    """A daemon that had just been killed when the wait began is still on its way back."""
    restarts = {name: container.restarts for name, container in at_first.items()}
    return not report.services or any(
        state in ("stopped", "not started")
        or (state == "restarting" and report.containers[name].restarts > restarts.get(name, 0))
        for name, state in report.services.items()
    )


def _wait_for_health_checks(lab: Lab) -> Containers:
    """Asking Docker alone takes little CPU from daemons that are starting. Any sign of trouble ends the wait."""
    deadline = time.monotonic() + USUAL_START_SECONDS
    while time.monotonic() < deadline:
        containers = lab.containers()
        all_running = all(map(containers.is_running, containers))
        if not all_running or not any(container.starting for container in containers.values()):
            break
        time.sleep(0.2)
    return containers


def _all_have_joined(report: Report) -> bool:
    return (
        report.hdfs is not None
        and report.yarn is not None
        and min(len(report.hdfs.nodes), len(report.yarn.nodes)) >= report.workers
        and set(report.services.values()) == {"running"}
        and not any(container.starting for container in report.containers.values())
    )


def _resume_after_full_disk(lab: Lab, report: Report) -> None:
    """The NameNode enters safe mode when its disk fills, and never leaves it by itself."""
    if report.hdfs and report.hdfs.out_of_disk and report.hdfs.free >= BLOCK_SIZE:
        attempt(*lab.client_command(["hdfs", "dfsadmin", "-safemode", "leave"])[1:], variables=lab.asked.variables)
