"""Follows one `hadoop jar` from its start to its end, and ends the application when waiting is of no use."""

import contextlib
import queue
import re
import time
from dataclasses import replace
from typing import NoReturn

from mrlab.engines.base import Watcher
from mrlab.engines.hadoop.commandline import HadoopCommand
from mrlab.engines.hadoop.incidents import attempts_in_syslog, incident_from, is_the_jobs_fault, over_memory
from mrlab.engines.hadoop.shell import Running
from mrlab.engines.hadoop.site import Site, spelled_out
from mrlab.engines.hadoop.stalls import StallWatch
from mrlab.engines.hadoop.tasklogs import logs_on_nodes, task_of
from mrlab.engines.hadoop.transcript import FailedAttempt, Transcript
from mrlab.engines.hadoop.yarn import Yarn
from mrlab.model.errors import MrlabError
from mrlab.model.failure import StepFailed
from mrlab.model.result import StepReport, TaskLog

# A pause this long means that an attempt's diagnostics are whole.
_PAUSE_SECONDS = 0.2
_LOOK_EVERY_SECONDS = 1.0
# After a success, the standard error of this many tasks is fetched. `mrlab logs APPLICATION` fetches all.
_MOST_LOGS = 40


class Submission:
    def __init__(self, site: Site, watcher: Watcher) -> None:
        self._site = site
        self._watcher = watcher
        self._transcript = Transcript()
        self._stalls = StallWatch(site, watcher)
        self._judged_attempts = 0
        self._shown_progress: tuple[float, float] | None = None
        self.yarn = Yarn(site.yarn_url, site.user) if site.yarn_url else None

    def run(self, command: HadoopCommand) -> StepReport:
        running = self._site.shell.start(command.words, command.files)
        try:
            culprit = self._follow(running)
        except BaseException:
            self._abort(running)
            raise
        if culprit:
            self._abort(running)
            self._fail(culprit)
        status = running.stop()
        if status or self._transcript.verdict:
            if not self._transcript.verdict:  # the client broke, and the application may live on
                self._abort(running)
            self._fail(None, status)
        return self._report()

    def _follow(self, running: Running) -> FailedAttempt | None:
        """Until the client ends, or an attempt fails as every other would."""
        next_look = time.monotonic() + 3 * _LOOK_EVERY_SECONDS
        while True:
            try:
                line = running.lines.get(timeout=_PAUSE_SECONDS)
            except queue.Empty:
                whole = len(self._transcript.failed_attempts)
            else:
                if line is None:
                    return None
                self._hear(line)
                whole = len(self._transcript.failed_attempts) - 1
            for attempt in self._transcript.failed_attempts[self._judged_attempts : max(whole, 0)]:
                if not attempt.lines:
                    break
                self._judged_attempts += 1
                if is_the_jobs_fault(attempt.diagnostics):
                    return attempt
                self._watcher.note(f"YARN starts {task_of(attempt.id)} again: {attempt.lines[0][:200]}")
            if time.monotonic() > next_look:
                if culprit := self._look():
                    return culprit
                next_look = time.monotonic() + _LOOK_EVERY_SECONDS

    def _hear(self, line: str) -> None:
        transcript = self._transcript
        url = transcript.tracking_url
        transcript.hear(line)
        if transcript.tracking_url and transcript.tracking_url != url:
            self._watcher.note(f"Track it at {transcript.tracking_url}")
            if not self.yarn and "/proxy/" in transcript.tracking_url:
                self.yarn = Yarn(transcript.tracking_url.partition("/proxy/")[0], self._site.user)
        # Hadoop also reports a job that has failed as 100% done.
        progress = transcript.progress
        if progress and progress != self._shown_progress and (progress != (1, 1) or transcript.succeeded):
            self._shown_progress = progress
            self._watcher.progress(*progress)

    def _look(self) -> FailedAttempt | None:
        """Asks YARN what the client does not tell."""
        application = self._transcript.application if self._transcript.tracking_url else None
        if self._transcript.succeeded:
            return None
        self._stalls.look(self.yarn, application, self._transcript.progress)
        # In uber mode a task that outgrows its memory takes the ApplicationMaster with it, and YARN would try again.
        for attempt in self.yarn.attempts(application) if self.yarn and application else []:
            if over_memory(attempt.get("diagnosticsInfo", "")):
                return FailedAttempt("", attempt["diagnosticsInfo"].splitlines())
        return None

    def _abort(self, running: Running) -> None:
        """The client goes first, so that it cannot submit what has just been found not to exist."""
        running.stop()
        with contextlib.suppress(queue.Empty):
            while (line := running.lines.get(timeout=_PAUSE_SECONDS)) is not None:
                self._transcript.hear(line)
        application = self._transcript.application
        if not application or self._transcript.succeeded:
            return
        job = application.replace("application", "job")
        if not (self.yarn and self.yarn.kill(application)) and not self._site.is_lab:
            self._site.shell.run(["hadoop", "job", "-kill", job])
        if self._site.is_lab:  # a killed ApplicationMaster leaves its copy of the job's files
            with contextlib.suppress(MrlabError):
                self._site.hdfs.remove([f"/tmp/hadoop-yarn/staging/{self._site.user}/.staging/{job}"])

    def _fail(self, culprit: FailedAttempt | None, status: int = 1) -> NoReturn:
        transcript = self._transcript
        logs = logs_on_nodes(self.yarn, transcript.application) if self.yarn and transcript.application else None
        if not culprit:
            attempts = [*transcript.failed_attempts, *attempts_in_syslog(logs.syslog if logs else "")]
            own = [attempt for attempt in attempts if is_the_jobs_fault(attempt.diagnostics)]
            culprit = next(iter(own or attempts[-1:]), None) if "state KILLED" not in transcript.verdict else None
        if not culprit:
            said = transcript.verdict or "\n".join(transcript.remarks) or f"`hadoop` exited with {status}"
            task = re.search(r"Task failed (task_\w+)", said)
            culprit = FailedAttempt(task[1] if task else "", said.splitlines())
        if not is_the_jobs_fault(culprit.diagnostics) and (problems := self._site.problems()):
            raise MrlabError("The job failed because the cluster is not well.", "\n".join(spelled_out(problems)))
        attempt = culprit.id or (logs.running_attempt() if logs and over_memory(culprit.diagnostics) else None)
        raise StepFailed(
            replace(
                incident_from(culprit.diagnostics, attempt),
                stderr=logs.stderr(attempt) if logs else "",
                logs=logs.task_logs(_MOST_LOGS) if logs else (),
                application=transcript.application,
            )
        )

    def _report(self) -> StepReport:
        application = self._transcript.application
        logs = logs_on_nodes(self.yarn, application).task_logs(_MOST_LOGS) if self.yarn and application else ()
        if printed := "\n".join(self._transcript.remarks).strip():
            logs = (TaskLog("hadoop jar", printed), *logs)
        return StepReport(counters=self._transcript.counters, logs=logs, application=application)
