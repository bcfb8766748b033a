"""The tasks' standard error: of the latest run, which is kept here, or of any application that YARN knows."""

import contextlib
import os
import re
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from mrlab.engines.base import Watcher
from mrlab.model.errors import MrlabError, UsageError
from mrlab.model.failure import Incident
from mrlab.model.paths import cache_folder, own_command
from mrlab.model.result import StepReport, TaskLog
from mrlab.tools.places import Place, reach, stated_place


class StepLogs(msgspec.Struct):
    application: str | None
    logs: tuple[TaskLog, ...]


class RunLogs(msgspec.Struct):
    job: str
    place: Place
    ended: float
    steps: list[StepLogs]
    yarn_url: str | None = None


def remember_run(place: Place, job: str, steps: Sequence[StepReport | Incident], yarn_url: str | None) -> None:
    run = RunLogs(job, place, time.time(), [StepLogs(step.application, step.logs) for step in steps], yarn_url)
    with contextlib.suppress(OSError):  # a home that cannot be written to must not fail the job
        draft = cache_folder("runs") / f"{os.urandom(8).hex()}.draft"
        draft.write_bytes(msgspec.json.encode(run))
        draft.replace(draft.with_name(f"{place}.json"))


def latest_logs(on: str | None) -> RunLogs:
    """Of mrlab's own latest run, or of a later job that was typed by hand in the lab."""
    place = stated_place(on)
    runs = [run for name in ([place] if place else ["local", "lab", "hadoop"]) if (run := _recall(name))]
    latest = max(runs, key=lambda run: run.ended, default=None)
    if place in (None, "lab") and (typed := _latest_in_lab()):
        known = {step.application for run in runs for step in run.steps}
        if typed["id"] not in known and (not latest or typed["startedTime"] / 1000 > latest.ended):
            return application_logs(typed["id"], "lab")
    if not latest:
        raise MrlabError("No job has run yet.", f"Try `{own_command()} run wordcount`.")
    return latest


def application_logs(name: str, on: str | None) -> RunLogs:
    from mrlab.engines.cluster import Lab
    from mrlab.engines.hadoop.site import LAB_USER
    from mrlab.engines.hadoop.tasklogs import aggregated_logs, logs_on_nodes
    from mrlab.engines.hadoop.yarn import Yarn

    if not (found := re.fullmatch(r"(?:application|job)(_\d+_\d+)", name)):
        raise UsageError(f"{name} is not a YARN application.", "Its id looks like application_1700000000000_0001.")
    application, place = f"application{found[1]}", stated_place(on) or "lab"
    if place == "local":
        raise UsageError("The local engine has no applications.", "Leave the id out, or use --on lab.")
    earlier = _recall(place)
    url = Lab().yarn_url if place == "lab" else earlier and earlier.yarn_url
    logs = logs_on_nodes(Yarn(url, LAB_USER), application) if url else None
    if not (logs and logs.syslog):
        logs = aggregated_logs(reach(place, None, Watcher()).shell, application)
    if not logs.syslog:
        raise MrlabError(
            f"YARN has no logs of {application}.",
            "Check the id on YARN's page. A job that has not started has none yet, and the lab keeps them for a week.",
        )
    return RunLogs("", place, 0, [StepLogs(application, logs.task_logs())])


def _recall(place: str) -> RunLogs | None:
    try:
        return msgspec.json.decode((cache_folder("runs") / f"{place}.json").read_bytes(), type=RunLogs)
    except (OSError, msgspec.DecodeError):
        return None


def _latest_in_lab() -> dict[str, Any] | None:
    from mrlab.engines.cluster import DockerState, Lab, docker_state
    from mrlab.engines.hadoop.site import LAB_USER
    from mrlab.engines.hadoop.yarn import Yarn

    if docker_state() != DockerState.RUNNING:
        return None
    return max(Yarn(Lab().yarn_url, LAB_USER).applications(), key=lambda app: app["startedTime"], default=None)
