"""Asks YARN what the client's log leaves unsaid about a Java job: a stuck task, System.exit(), and silent failures."""

from mrlab.engines.hadoop.client_log import ClientLog, FailedAttempt
from mrlab.engines.hadoop.incidents import attempts_in_syslog
from mrlab.engines.hadoop.tasklogs import logs_on_nodes, task_of
from mrlab.model.failure import Ending, Incident
from mrlab.task_hook.java_reports import last_java_report
from mrlab.watcher import Watcher
from mrlab.yarn import YarnClient, application_of

_REPORT_BYTES = 64 << 10
_MOST_STALLS = 3


class JavaWatch:
    def __init__(self, yarn: YarnClient, client_log: ClientLog, watcher: Watcher) -> None:
        self._yarn = yarn
        self._client_log = client_log
        self._watcher = watcher
        self._stalls: set[tuple[str, int]] = set()

    def report_stuck_task(self, application: str) -> None:
        """Passes on each new report of a task that has stood still. The task may only be slow, so it runs on."""
        for task in [] if len(self._stalls) >= _MOST_STALLS else self._yarn.running_tasks(application):
            if attempt := self._yarn.running_attempt(application, task):
                log = self._yarn.read_log(attempt.node_address, application, attempt.container, "stderr", _REPORT_BYTES)
                report = last_java_report(log)
                if report and report.event == "stuck" and (task, report.number) not in self._stalls:
                    self._stalls.add((task, report.number))
                    self._watcher.task_stuck(Incident(ending=Ending.TIMEOUT, task=task_of(task), hook_output=log))
                    return

    def has_exited(self, attempt: FailedAttempt) -> bool:
        """True if the job's code called System.exit(), which Hadoop cannot tell from a fault of the node."""
        report = last_java_report(logs_on_nodes(self._yarn, attempt.application).stderr(attempt.id))
        return bool(report and report.exited)

    def read_quiet_jobs(self, driver_has_ended: bool = False) -> None:
        """Adds to the client's log the failures of jobs that the driver runs with waitForCompletion(false)."""
        client_log = self._client_log
        for job in client_log.quiet_jobs:
            application = application_of(job)
            report = self._yarn.application(application) or {}
            if report.get("finalStatus") in ("FAILED", "KILLED"):
                client_log.job_failed(job, f"failed with state {report['finalStatus']} due to: {report['diagnostics']}")
            elif report.get("finalStatus") == "SUCCEEDED":
                client_log.job_succeeded(job)
            elif report.get("state") == "RUNNING" and not driver_has_ended and self._yarn.failed_attempts(application):
                known = {attempt.id for attempt in client_log.failed_attempts}
                for attempt in attempts_in_syslog(logs_on_nodes(self._yarn, application).syslog):
                    if attempt.id not in known:
                        known.add(attempt.id)
                        client_log.failed_attempts.append(attempt)
