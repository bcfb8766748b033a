"""Reads what `hadoop jar` prints."""

import re
from dataclasses import dataclass, field

from mrlab.model.result import Counters, add_counters

_LOG_LINE = re.compile(r"[\d/-]+[ T][\d:,.]+ +(?P<level>[A-Z]+) +(?:\[.*?\] )?\S+(?: \(.*?\))?[: -]+ ?(?P<message>.*)")
# "Submitting tokens" comes before the submission, so a Ctrl-C at any moment knows what to kill.
_APPLICATION = re.compile(r"(?:Submitting tokens for job: job|Submitted application application)(_\d+_\d+)")
_KEPT_LINES = 400


@dataclass
class FailedAttempt:
    id: str
    lines: list[str] = field(default_factory=list)

    @property
    def diagnostics(self) -> str:
        return "\n".join(self.lines)


@dataclass
class Transcript:
    # A Java program may run several jobs. This is the latest.
    application: str | None = None
    tracking_url: str | None = None
    progress: tuple[float, float] | None = None
    succeeded: bool = False
    # Why the job failed, in the client's words.
    verdict: str = ""
    failed_attempts: list[FailedAttempt] = field(default_factory=list)
    # Errors that it logged, and all that it printed beside its log: exceptions, usage, a main method's output.
    remarks: list[str] = field(default_factory=list)
    _jobs: list[dict[str, dict[str, int]]] = field(default_factory=list)
    _block: str = ""
    _group: str = ""

    @property
    def counters(self) -> Counters:
        return add_counters(self._jobs)

    def hear(self, line: str) -> None:
        if logged := _LOG_LINE.fullmatch(line):
            self._block = ""
            self._hear_message(logged["level"], logged["message"].strip())
        elif self._block == "attempt":
            self.failed_attempts[-1].lines.append(line)
        elif self._block == "verdict":
            self.verdict += f"\n{line}"
        elif self._block == "counters" and (counter := re.fullmatch(r"\t\t(.*)=(-?\d+)", line)):
            self._jobs[-1].setdefault(self._group, {})[counter[1]] = int(counter[2])
        elif self._block == "counters" and line.startswith("\t"):
            self._group = line.strip()
        elif self._block != "warning" and not line.startswith("packageJobJar:"):
            self._remark(line)

    def _hear_message(self, level: str, message: str) -> None:
        if submitted := _APPLICATION.match(message):
            self.application, self.succeeded = f"application{submitted[1]}", False
        elif message.startswith("The url to track the job: "):
            self.tracking_url = message.rpartition(" ")[2]
        elif progress := re.fullmatch(r"map (\d+)% reduce (\d+)%", message):
            self.progress = (int(progress[1]) / 100, int(progress[2]) / 100)
        elif attempt := re.fullmatch(r"Task Id : (attempt_\w+), Status : FAILED", message):
            self.failed_attempts.append(FailedAttempt(attempt[1]))
            self._block = "attempt"
        elif verdict := re.match(r"Job job_\w+ (failed with state .*)", message):
            self.verdict, self._block = verdict[1], "verdict"
        elif re.fullmatch(r"Job job_\w+ completed successfully", message):
            self.succeeded = True
        elif re.fullmatch(r"Counters: \d+", message):
            self._jobs.append({})
            self._block = "counters"
        elif level in ("ERROR", "FATAL"):
            self._remark(message)
        elif level == "WARN":
            self._block = "warning"  # its stack trace follows

    def _remark(self, line: str) -> None:
        if len(self.remarks) < _KEPT_LINES:
            self.remarks.append(line)
