"""Runs a job to its end, keeps its tasks' logs, and explains its failure."""

from collections import deque
from dataclasses import replace
from typing import Any

from mrlab.diagnosis import FailureContext, diagnose
from mrlab.diagnosis.remarks import remarks_on_run
from mrlab.engines.base import Engine
from mrlab.model.failure import JobFailed, StepFailed
from mrlab.model.job import Job
from mrlab.model.result import LoopReport, Result, StepReport
from mrlab.running.executor import Executor
from mrlab.running.history import remember_run


def run_job(job: Job, engine: Engine[Any], remember_as: str | None = None) -> Result:
    """Returns the result, whose part files last until the engine is closed, or raises `JobFailed`.

    `remember_as` is the name of the engine under which `mrlab logs` will find the run.
    """
    executor = Executor(job, engine)
    reports = executor.reports
    try:
        deque(executor.steps(), maxlen=0)
    except StepFailed as failed:
        if remember_as and (step := failed.step):
            seen = failed.incident
            last = StepReport(
                number=step.number,
                round=step.round,
                counters={},
                logs=seen.logs,
                application=seen.application,
                yarn_url=seen.yarn_url,
            )
            remember_run(remember_as, job, [*reports, last])
        context = replace(FailureContext.of(job, failed.step), keeps_logs=bool(remember_as))
        raise JobFailed(diagnose(failed.incident, context), failed) from None
    if remember_as:
        remember_run(remember_as, job, reports)
    loops = tuple(LoopReport.of(loop, reports) for loop in job.loops)
    result = Result(tuple(engine.fetch(executor.output)), tuple(reports), loops)
    for remark in remarks_on_run(job, result):
        engine.watcher.note(remark)
    return result
