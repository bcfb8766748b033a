"""Keeps the tasks' standard error from the latest run, and fetches that of any application that YARN knows."""

import contextlib
import os
import re
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from mrlab.engines.registry import ENGINES, stated_engine
from mrlab.model.errors import MrlabError, UsageError
from mrlab.model.job import Job
from mrlab.model.result import StepReport, TaskLog
from mrlab.paths import cache_folder, mrlab_command
from mrlab.task_hook import plain_logs
from mrlab.text import step_title
from mrlab.watcher import Watcher


class StepLogs(msgspec.Struct):
    application: str | None
    logs: tuple[TaskLog, ...]
    # This says which step and round it was, in a job that has several.
    title: str = ""


class RunLogs(msgspec.Struct):
    job: str
    engine: str
    ended: float
    steps: list[StepLogs]
    yarn_url: str | None = None


def remember_run(engine: str, job: Job, reports: Sequence[StepReport]) -> None:
    steps = [StepLogs(each.application, each.logs, step_title(job, each.number, each.round)) for each in reports]
    # The lab's address may hold its key, and can be asked for again.
    run = RunLogs(job.name, engine, time.time(), steps, None if engine == "lab" else reports[-1].yarn_url)
    with contextlib.suppress(OSError):  # A home that cannot be written to must not fail the job.
        draft = cache_folder("runs") / f"{os.urandom(8).hex()}.draft"
        draft.write_bytes(msgspec.json.encode(run))
        draft.replace(draft.with_name(f"{engine}.json"))


def latest_logs(on: str | None) -> RunLogs:
    """Returns the logs of mrlab's latest run, or of a later job that was typed by hand in the lab."""
    engine = stated_engine(on)
    runs = [run for name in ([engine] if engine else ENGINES) if (run := _recall(name))]
    latest = max(runs, key=lambda run: run.ended, default=None)
    if engine in (None, "lab") and (newest := _latest_in_lab()):
        known = {step.application for run in runs for step in run.steps}
        if newest["id"] not in known and (not latest or newest["startedTime"] / 1000 > latest.ended):
            return application_logs(newest["id"], "lab")
    if not latest:
        raise MrlabError("No job has run yet.", f"Try `{mrlab_command()} run wordcount`.")
    if latest.engine == "hadoop" and not latest.yarn_url:
        _add_collected_logs(latest)
    return latest


def _add_collected_logs(run: RunLogs) -> None:
    """Where YARN's web ports are closed, a run does not wait for the logs of the steps that succeed."""
    from mrlab.engines.hadoop.shell import Shell
    from mrlab.engines.hadoop.tasklogs import MOST_LOGS, aggregated_logs, await_aggregation

    for step in run.steps:
        has_tasks = any(log.task not in ("driver", "hadoop jar") for log in step.logs)
        if step.application and not has_tasks and await_aggregation(Shell(), step.application):
            step.logs += plain_logs(aggregated_logs(Shell(), step.application).task_logs(MOST_LOGS))


def application_logs(name: str, on: str | None) -> RunLogs:
    from mrlab.engines.hadoop.cluster import LabCluster, OwnCluster
    from mrlab.engines.hadoop.tasklogs import aggregated_logs, logs_on_nodes
    from mrlab.lab import Lab
    from mrlab.yarn import YarnClient

    if not (found := re.fullmatch(r"(?:application|job)(_\d+_\d+)", name)):
        raise UsageError(f"{name} is not a YARN application.", "Its id looks like application_1700000000000_0001.")
    application, engine = f"application{found[1]}", stated_engine(on) or "lab"
    if engine == "local":
        raise UsageError("The local engine has no applications.", "Leave the id out, or use --on lab.")
    earlier = _recall(engine)
    url = Lab().yarn_url if engine == "lab" else earlier and earlier.yarn_url
    logs = logs_on_nodes(YarnClient(url), application) if url else None
    if not (logs and logs.syslog):
        cluster = LabCluster() if engine == "lab" else OwnCluster()
        cluster.connect(Watcher())
        logs = aggregated_logs(cluster.shell, application)
    if not logs.syslog:
        raise MrlabError(
            f"YARN has no logs of {application}.",
            "Check the id on YARN's page. A job that has not started has none yet, and the lab keeps them for a week.",
        )
    return RunLogs("", engine, 0, [StepLogs(application, plain_logs(logs.task_logs()))])


def _recall(engine: str) -> RunLogs | None:
    try:
        return msgspec.json.decode((cache_folder("runs") / f"{engine}.json").read_bytes(), type=RunLogs)
    except (OSError, msgspec.DecodeError):
        return None


def _latest_in_lab() -> dict[str, Any] | None:
    from mrlab.lab import DockerState, Lab, docker_state
    from mrlab.yarn import YarnClient

    if docker_state() != DockerState.RUNNING:
        return None
    return max(YarnClient(Lab().yarn_url).applications() or [], key=lambda app: app["startedTime"], default=None)
