"""Reads the JVM's reply by the rules that judge a driver on the lab: what it read, and where its result lies."""

import posixpath

from msgspec.structs import replace

from mrlab.engines.java.activity import is_under, parse_reports
from mrlab.engines.java.verdict import Verdict
from mrlab.engines.java.view import View
from mrlab.engines.jvm.protocol import Part, Reply, Stop
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Ending, Incident, StepFailed, Task
from mrlab.model.job import JavaStep, Job
from mrlab.watcher import Watcher


def result_parts(job: Job, step: JavaStep, view: View, reply: Reply, seconds: float, watcher: Watcher) -> list[Part]:
    """Returns no parts if the run has stopped. Raises `MrlabError` if the driver's paths or arguments are at fault."""
    reports = sorted((part.name, part.content) for part in reply.parts if is_under(part.name, view.reports))
    activity = parse_reports(b"".join(content for _, content in reports).decode(errors="replace"))
    verdict = Verdict(job, step, activity, view.home, view.output, watcher)
    if reply.stop:
        failed = StepFailed(incident_of(reply.stop, seconds))
        error: MrlabError = verdict.on_failure(failed)
        if error is not failed:
            raise error
        return []
    if not activity.jobs:
        raise verdict.no_job(reply.printed)

    folders = verdict.on_success(lambda folder: any(is_under(part.name, folder) for part in reply.parts))
    parts = []
    for folder in folders:
        above = [posixpath.basename(folder)] if len(folders) > 1 else []
        for part in (part for part in reply.parts if is_under(part.name, folder)):
            names = part.name.removeprefix(folder).split("/")[1:] or [posixpath.basename(folder)]
            # A result has no folders, so their names become a part of the files' names.
            if not any(name.startswith(("_", ".")) for name in names):
                parts.append(replace(part, name="-".join([*above, *names])))
    return parts


def incident_of(stop: Stop, seconds: float) -> Incident:
    """Describes a run that ended early as the cluster's engine would, so that the same rules explain it."""
    task = Task(stop.phase, stop.task) if stop.phase else None
    if stop.hangs:
        ending, detail = Ending.TIMEOUT, f"silent for {seconds:g} s"
    else:
        ending, detail = Ending.OTHER, stop.stack_trace if task else stop.printed + stop.stack_trace
    return Incident(
        ending=ending,
        task=task,
        role=stop.role,
        exit_code=stop.exit_code,
        detail=detail,
        hook_output=stop.hook_output,
        stderr=stop.printed if task else "",
    )
