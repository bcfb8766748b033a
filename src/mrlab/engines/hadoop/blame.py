"""Works out what a failed step should be put down to: the cluster, a task, or the program that submitted the job."""

import re
from dataclasses import replace

from mrlab.engines.hadoop.client_log import ClientLog, FailedAttempt
from mrlab.engines.hadoop.cluster import Cluster, describe_problems
from mrlab.engines.hadoop.incidents import (
    attempts_in_syslog,
    cluster_fault,
    incident_from,
    is_the_jobs_fault,
    over_memory,
)
from mrlab.engines.hadoop.tasklogs import MOST_LOGS, ApplicationLogs, logs_on_nodes
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Ending, StepFailed
from mrlab.model.result import TaskLog
from mrlab.paths import mrlab_command


def failure_of(
    cluster: Cluster, client_log: ClientLog, attempt: FailedAttempt | None, started: float, status: int = 1
) -> MrlabError:
    """Returns the error to raise.

    `attempt` is the culprit, if known. `started` is a `time.monotonic()`, and `status` the exit status of `hadoop`.
    """
    application = client_log.failed_application or client_log.application
    if attempt and attempt.id:
        application = attempt.application
    logs = _logs(cluster, application)
    is_drivers_own = not attempt and not client_log.failure_reason
    is_from_nodes = bool(logs and logs.syslog)
    if application and not is_from_nodes and not is_drivers_own:
        logs = cluster.collected_logs(application) or logs
    attempt = attempt or _first_failure(client_log, logs)
    if not attempt.flooded and (error := _cluster_failure(cluster, attempt, started)):
        return error
    attempt_id = attempt.id or (logs.running_attempt() if logs and over_memory(attempt.diagnostics) else None)
    incident = incident_from(attempt.diagnostics, attempt_id)
    if attempt.flooded:
        incident = replace(incident, ending=Ending.FLOOD, detail=attempt.diagnostics)
    if logs:
        if incident.ending in (Ending.FLOOD, Ending.MEMORY, Ending.TIMEOUT):
            logs.await_last_words(attempt_id)
        last_words = logs.printed(attempt_id) if attempt.exited else logs.stderr(attempt_id)
        incident = replace(incident, stderr=last_words, logs=logs.task_logs(MOST_LOGS))
    # A node deletes its logs once YARN has collected them, which may have been between two of the requests above.
    lacks_last_words = is_from_nodes and incident.ending is not Ending.OTHER and not incident.stderr
    if application and lacks_last_words and (collected := cluster.collected_logs(application)):
        incident = replace(incident, stderr=collected.stderr(attempt_id), logs=collected.task_logs(MOST_LOGS))
    if attempt_id and not (logs and logs.syslog):
        incident = replace(incident, log_is_missing=True)
    if is_drivers_own and not attempt.id:
        printed = TaskLog("hadoop jar", "\n".join(client_log.other_lines))
        # The status says something of the driver only if it is known that none of its jobs failed.
        exit_code = None if client_log.unfinished_jobs else status
        incident = replace(incident, exit_code=exit_code, logs=(printed, *incident.logs))
    return StepFailed(replace(incident, application=application, yarn_url=cluster.yarn_url))


def _logs(cluster: Cluster, application: str | None) -> ApplicationLogs | None:
    if not (cluster.yarn and application):
        return None
    # YARN starts a new ApplicationMaster at once, but the story is in the logs of the one that it stopped.
    ended = cluster.yarn.ended_attempts(application)
    stopped = (each for each in ended if over_memory(each.get("diagnosticsInfo", "")))
    return logs_on_nodes(cluster.yarn, application, next(stopped, None))


def _first_failure(client_log: ClientLog, logs: ApplicationLogs | None) -> FailedAttempt:
    """Returns the attempt that made the job fail. With no such attempt, it has no id, and the client's own words."""
    attempts = [*client_log.failed_attempts, *attempts_in_syslog(logs.syslog if logs else "")]
    driver_failed_later = client_log.succeeded and not client_log.failure_reason
    if attempts and not driver_failed_later and "state KILLED" not in client_log.failure_reason:
        return next((each for each in attempts if is_the_jobs_fault(each.diagnostics)), attempts[-1])
    text = client_log.failure_reason or "\n".join(client_log.other_lines) or "`hadoop` failed, and printed no reason."
    task = re.search(r"Task failed (task_\w+)", text)
    return FailedAttempt(task[1] if task else "", text.splitlines())


def _cluster_failure(cluster: Cluster, attempt: FailedAttempt, started: float) -> MrlabError | None:
    """A daemon's crash can look like a script's own, as a broken pipe or a time-out does, so this asks the cluster."""
    looks_like_the_job = attempt.exited or is_the_jobs_fault(attempt.diagnostics)
    restarted = list(cluster.restarted_daemons(since=started))
    problems = [problem for problem in cluster.problems() if problem.blocking or not looks_like_the_job]
    if attempt.id:  # No task depends on the history server.
        restarted = [daemon for daemon in restarted if daemon != "historyserver"]
    if restarted:
        return MrlabError(
            f"The job failed because the cluster is not well: {', '.join(restarted)} restarted while it ran.",
            f"Run it again. If this keeps happening, `{mrlab_command()} status` says why.",
        )
    if problems:
        return MrlabError("The job failed because the cluster is not well.", "\n".join(describe_problems(problems)))
    if line := cluster_fault(attempt.diagnostics):
        return MrlabError(
            f"The job failed because the cluster is not well. Hadoop says: {line[:300]}",
            "Nothing here points to the job's code. Run it again once the cluster has recovered.",
        )
    return None
