"""Reads what `hadoop jar` prints."""

import re
from dataclasses import dataclass, field

from mrlab.model.result import Counters, add_counters
from mrlab.yarn import application_of

_LOG_LINE = re.compile(r"[\d/-]+[ T][\d:,.]+ +(?P<level>[A-Z]+) +(?:\[.*?\] )?\S+(?: \(.*?\))?[: -]+ ?(?P<message>.*)")
# Both come before the submission, so after a Ctrl-C at any moment mrlab knows what to kill. The first is the lab's own.
_NEW_JOB = re.compile(r"(?:Preparing|Submitting tokens for job:) (job_\d+_\d+)")
# Hadoop gives a driver these warnings with no stack trace, so what follows them is the driver's own.
_PLAIN_WARNING = re.compile(r"Hadoop command-line option parsing not performed|No job jar file set")
_TRACE_LINE = re.compile(r"\s+(at |\.\.\. \d+ more)|Caused by: |\s*Suppressed: |[\w$]+(\.[\w$]+)+(: |$)")
_KEPT_LINES = 400


@dataclass
class FailedAttempt:
    id: str
    lines: list[str] = field(default_factory=list)
    # True if mrlab stopped the attempt for flooding. The lines are then mrlab's own.
    flooded: bool = False
    # True if the job's Java code ended the attempt with System.exit().
    exited: bool = False

    @property
    def application(self) -> str:
        _, started, number, *_ = self.id.split("_")
        return application_of(f"job_{started}_{number}")

    @property
    def diagnostics(self) -> str:
        return "\n".join(self.lines)


@dataclass
class ClientLog:
    # A Java program may run several jobs. These have been named and may still be running, or have left files.
    unfinished_jobs: list[str] = field(default_factory=list)
    applications: list[str] = field(default_factory=list)
    # These are the jobs whose progress and failures the client prints, as waitForCompletion(true) does.
    monitored_jobs: set[str] = field(default_factory=set)
    # This is the first application that failed, and why, in the client's words. A driver may go on after it.
    failed_application: str | None = None
    failure_reason: str = ""
    # The fields from here on describe the latest job.
    application: str | None = None
    tracking_url: str | None = None
    progress: tuple[float, float] | None = None
    succeeded: bool = False
    failed_attempts: list[FailedAttempt] = field(default_factory=list)
    # These are logged errors, and all that is not a log line: exceptions, usage texts and a main method's output.
    other_lines: list[str] = field(default_factory=list)
    _jobs: list[dict[str, dict[str, int]]] = field(default_factory=list)
    _block: str = ""
    _group: str = ""

    @property
    def counters(self) -> Counters:
        return add_counters(self._jobs)

    @property
    def quiet_jobs(self) -> list[str]:
        """Returns the jobs that have been submitted, and of which the client will print nothing more."""
        submitted = (
            job for job in self.unfinished_jobs if self.tracking_url or application_of(job) != self.application
        )
        return [job for job in submitted if job not in self.monitored_jobs]

    @property
    def has_whole_failure(self) -> bool:
        return bool(self.failure_reason) and self._block != "failure_reason"

    def job_failed(self, job: str, reason: str) -> None:
        if not self.failure_reason:
            self.failed_application, self.failure_reason = application_of(job), reason
        if "due to: Task failed" in reason:  # Its ApplicationMaster lived to clear up.
            self._finish(job)

    def job_succeeded(self, job: str) -> None:
        self.succeeded = self.succeeded or application_of(job) == self.application
        self._finish(job)

    def add_line(self, line: str) -> None:
        if logged := _LOG_LINE.fullmatch(line):
            self._block = ""
            self._add_message(logged["level"], logged["message"].strip())
        elif self._block == "attempt":
            self.failed_attempts[-1].lines.append(line)
        elif self._block == "failure_reason":
            self.failure_reason += f"\n{line}"
        elif self._block == "counters" and (counter := re.fullmatch(r"\t\t(.*)=(-?\d+)", line)):
            self._jobs[-1].setdefault(self._group, {})[counter[1]] = int(counter[2])
        elif self._block == "counters" and line.startswith("\t"):
            self._group = line.strip()
        elif self._block == "ignored" or (self._block == "warning" and _TRACE_LINE.match(line)):
            pass
        elif not line.startswith("packageJobJar:"):
            self._block = ""
            self._keep_line(line)

    def _add_message(self, level: str, message: str) -> None:
        if new := _NEW_JOB.match(message):
            if application_of(new[1]) not in self.applications:
                self.unfinished_jobs.append(new[1])
                self.applications.append(application_of(new[1]))
            self.application, self.tracking_url, self.succeeded = application_of(new[1]), None, False
        elif message.startswith("The url to track the job: "):
            self.tracking_url = message.rpartition(" ")[2]
        elif message.startswith("Running job: "):
            self.monitored_jobs.add(message.rpartition(" ")[2])
        elif progress := re.fullmatch(r"map (\d+)% reduce (\d+)%", message):
            self.progress = (int(progress[1]) / 100, int(progress[2]) / 100)
        elif attempt := re.fullmatch(r"Task Id : (attempt_\w+), Status : FAILED", message):
            self.failed_attempts.append(FailedAttempt(attempt[1]))
            self._block = "attempt"
        elif failed := re.match(r"Job (job_\w+) (failed with state .*)", message):
            self._block = "ignored" if self.failure_reason else "failure_reason"
            self.job_failed(failed[1], failed[2])
        elif completed := re.fullmatch(r"Job (job_\w+) completed successfully", message):
            self.job_succeeded(completed[1])
        elif re.match(r"job_\w+ failed in ", message):
            self._block = "ignored"  # The lab's report for a typed job follows. Mrlab reads the same logs itself.
        elif re.fullmatch(r"Counters: \d+", message):
            self._jobs.append({})
            self._block = "counters"
        elif level in ("ERROR", "FATAL"):
            self._keep_line(message)
        elif level == "WARN" and not _PLAIN_WARNING.match(message):
            self._block = "warning"  # Its stack trace may follow.

    def _finish(self, job: str) -> None:
        self.unfinished_jobs = [each for each in self.unfinished_jobs if each != job]

    def _keep_line(self, line: str) -> None:
        """Keeps the first lines and the last, which hold the exception that ends a talkative driver."""
        self.other_lines.append(line)
        if len(self.other_lines) > _KEPT_LINES:
            del self.other_lines[_KEPT_LINES // 2]
