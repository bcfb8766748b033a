"""Follows one `hadoop jar` from its start to its end, and ends the application when waiting is of no use."""

import contextlib
import queue
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from mrlab.engines.hadoop.blame import failure_of
from mrlab.engines.hadoop.client_log import ClientLog, FailedAttempt
from mrlab.engines.hadoop.cluster import Cluster
from mrlab.engines.hadoop.hdfs import HdfsError
from mrlab.engines.hadoop.incidents import is_the_jobs_fault, over_memory
from mrlab.engines.hadoop.java_tasks import JavaWatch
from mrlab.engines.hadoop.runaways import RunawayWatch
from mrlab.engines.hadoop.shell import RunningCommand
from mrlab.engines.hadoop.stalls import StallWatch
from mrlab.engines.hadoop.tasklogs import MOST_LOGS, logs_on_nodes, task_of
from mrlab.model.job import JavaStep, ShippedFile, Step
from mrlab.model.result import StepReport, TaskLog
from mrlab.watcher import Watcher

# After a pause this long, the client has printed all of an attempt's diagnostics.
_PAUSE_SECONDS = 0.2
_POLL_SECONDS = 1.0
# The first question makes an ApplicationMaster start its web server. A small job has ended before it is asked.
_FIRST_POLL_SECONDS = 3.0


class Submission:
    def __init__(
        self, step: Step, cluster: Cluster, watcher: Watcher, jobs_changed: Callable[[Sequence[str]], None]
    ) -> None:
        """`jobs_changed` is told which MapReduce jobs would have to be killed if mrlab ended now."""
        self._cluster = cluster
        self._watcher = watcher
        self._jobs_changed = jobs_changed
        self.client_log = ClientLog()
        self._stalls = StallWatch(cluster, watcher)
        self._runaways = RunawayWatch(step, cluster, watcher) if cluster.guards_tasks else None
        self._is_java = isinstance(step, JavaStep)
        self._java = JavaWatch(cluster.yarn, self.client_log, watcher) if self._is_java and cluster.yarn else None
        self._judged_attempts = 0
        self._next_poll = 0.0
        self._shown_progress: tuple[float, float] | None = None

    def run(self, words: Sequence[str], files: Sequence[ShippedFile]) -> StepReport:
        started = time.monotonic()
        running = self._cluster.shell.start(words, files)
        try:
            failed_attempt = self._follow(running)
        except BaseException:
            self._abort(running)
            raise
        status = running.stop()
        if self._java and not failed_attempt:
            self._java.read_quiet_jobs(driver_has_ended=True)
        # A driver may catch the exception with which Hadoop refused its job, and exit with 0.
        was_refused = self._is_java and self.client_log.application and not self.client_log.tracking_url
        if failed_attempt or status or was_refused or self.client_log.failure_reason:
            self._abort(running)
            raise failure_of(self._cluster, self.client_log, failed_attempt, started, status)
        self._jobs_changed(())
        return self._report()

    def _follow(self, running: RunningCommand) -> FailedAttempt | None:
        """Reads the client's log until it ends, or until an attempt fails in a way that a retry would repeat."""
        self._next_poll = time.monotonic() + _FIRST_POLL_SECONDS
        while True:
            try:
                line = running.lines.get(timeout=_PAUSE_SECONDS)
            except queue.Empty:
                whole = len(self.client_log.failed_attempts)
            else:
                if line is None:
                    return None
                self._read_line(line)
                whole = len(self.client_log.failed_attempts) - 1
            if failed_attempt := self._judge_attempts(max(whole, 0)):
                return failed_attempt
            # A driver may take no notice of a failed job, and go on to its next.
            if self._is_java and self.client_log.has_whole_failure:
                return None
            if time.monotonic() > self._next_poll:
                self._next_poll = time.monotonic() + _POLL_SECONDS
                if failed_attempt := self._poll_yarn():
                    return failed_attempt
                # A slow poll must leave time to read.
                self._next_poll = max(self._next_poll, time.monotonic() + _PAUSE_SECONDS)

    def _judge_attempts(self, whole: int) -> FailedAttempt | None:
        """Returns the first attempt that a retry would repeat. The first `whole` attempts have all their lines."""
        for attempt in self.client_log.failed_attempts[self._judged_attempts : whole]:
            if is_the_jobs_fault(attempt.diagnostics):
                return attempt
            if self._java and self._java.has_exited(attempt):
                return replace(attempt, exited=True)
            if not attempt.lines:
                break
            self._judged_attempts += 1
            self._watcher.note(f"YARN starts {task_of(attempt.id)} again: {attempt.lines[0][:200]}")
        return None

    def _read_line(self, line: str) -> None:
        client_log = self.client_log
        url, jobs = client_log.tracking_url, list(client_log.unfinished_jobs)
        client_log.add_line(line)
        if client_log.unfinished_jobs != jobs:
            self._jobs_changed(client_log.unfinished_jobs)
        if client_log.tracking_url and client_log.tracking_url != url:
            self._watcher.note(f"Track it at {self._cluster.link_to_job(client_log.tracking_url)}")
        # Hadoop also reports a job that has failed as 100% done.
        progress = client_log.progress
        if progress and progress != self._shown_progress and (progress != (1, 1) or client_log.succeeded):
            if not self._shown_progress:  # The tasks start now.
                self._next_poll = time.monotonic() + _FIRST_POLL_SECONDS
            self._shown_progress = progress
            self._watcher.progress(*progress)

    def _poll_yarn(self) -> FailedAttempt | None:
        """Asks YARN about stalls, floods and memory kills, which the client does not report."""
        application = self.client_log.application if self.client_log.tracking_url else None
        if self._java:
            self._java.read_quiet_jobs()
        if self.client_log.succeeded:
            return None
        yarn = self._cluster.yarn
        progress = self.client_log.progress
        # There is no ApplicationMaster to ask until the client has printed some progress, if it prints any.
        has_master = progress or (self._java and self.client_log.quiet_jobs)
        runaways = self._runaways
        if runaways and yarn and application and has_master and (flooding := runaways.poll(yarn, application)):
            return flooding
        self._stalls.poll(application, progress, tasks_are_watched=bool(runaways and runaways.sees_tasks))
        if self._java and application and has_master and self._stalls.stands_still:
            self._java.report_stuck_task(application)
        # In uber mode a task that outgrows its memory takes the ApplicationMaster with it, and YARN would try again.
        for attempt in yarn.ended_attempts(application) if yarn and application else []:
            if over_memory(attempt.get("diagnosticsInfo", "")):
                return FailedAttempt("", attempt["diagnosticsInfo"].splitlines())
        return None

    def _abort(self, running: RunningCommand) -> None:
        """Stops the client and then kills its application. In the other order, the client could still submit it."""
        running.stop()
        with contextlib.suppress(queue.Empty):
            while (line := running.lines.get(timeout=_PAUSE_SECONDS)) is not None:
                self.client_log.add_line(line)
        self._jobs_changed(self.client_log.unfinished_jobs)
        with contextlib.suppress(HdfsError):  # The next run will try again.
            self._cluster.kill(self.client_log.unfinished_jobs)
            self._jobs_changed(())

    def _report(self) -> StepReport:
        yarn, application = self._cluster.yarn, self.client_log.application
        logs: list[TaskLog] = []
        if printed := "\n".join(self.client_log.other_lines).strip():
            logs.append(TaskLog("driver" if self._is_java else "hadoop jar", printed))
        applications = self.client_log.applications
        for number, each in enumerate(applications, 1):
            for log in logs_on_nodes(yarn, each).task_logs(MOST_LOGS) if yarn else ():
                logs.append(replace(log, task=f"job {number}, {log.task}") if len(applications) > 1 else log)
        counters = self.client_log.counters
        return StepReport(counters=counters, logs=tuple(logs), application=application, yarn_url=self._cluster.yarn_url)
