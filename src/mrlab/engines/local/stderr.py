"""Reads what a task's commands write to standard error: counters, status lines and the log."""

import re
from collections import Counter
from collections.abc import Iterable

from mrlab.model.result import Counters, add_counters
from mrlab.streaming_rules.lines import DataError, java_text, unix_line_ends
from mrlab.streaming_rules.properties import BLANKS, JobConf, java_long

_LOG_BYTES = 16 * 1024
# A longer line is cut, so that it cannot push a traceback out of the log.
_LONGEST_LINE = 4096
_GROUP_LENGTH, _NAME_LENGTH = 128, 64

# Counters are kept by their group and name.
TaskCounters = Counter[tuple[str, str]]


class ErrorStream:
    """Holds no more than the end of the log, however much is written."""

    def __init__(self, conf: JobConf) -> None:
        self.counters = TaskCounters()
        self._tail = b""
        self._most_counters = conf.integer("mapreduce.job.counters.max", 120)
        prefix = conf.get("stream.stderr.reporter.prefix", "reporter:").encode(errors="replace")
        self._prefix = prefix
        self._report = re.compile(b"^" + re.escape(prefix) + rb"(.*)\n", re.MULTILINE)

    @property
    def log(self) -> str:
        cut = self._tail.find(b"\n", 0, -1) + 1 if len(self._tail) == _LOG_BYTES else 0
        return java_text(self._tail[cut:])

    def read(self, chunks: Iterable[bytes], *, counting: bool = True) -> None:
        unfinished = b""
        for chunk in unix_line_ends(chunks):
            lines, end, unfinished = (unfinished + chunk).rpartition(b"\n")
            unfinished = unfinished[:_LONGEST_LINE]
            self._take(lines + end, counting)
        if unfinished:
            self._take(unfinished + b"\n", counting)

    def _take(self, lines: bytes, counting: bool) -> None:
        if self._prefix in lines:
            for report, times in Counter(self._report.findall(lines)).items():
                if counting and report.startswith(b"counter:"):
                    self._count(java_text(report.removeprefix(b"counter:")), times)
            lines = self._report.sub(b"", lines)
        lines = b"\n".join(line[:_LONGEST_LINE] for line in lines.split(b"\n"))
        self._tail = (self._tail + lines)[-_LOG_BYTES:]

    def _count(self, text: str, times: int) -> None:
        """Adds to a counter. Like Hadoop, it ignores a line that is not exactly group,name,number."""
        parts = text.strip(BLANKS).rstrip(",").split(",")
        if len(parts) == 3 and (amount := java_long(parts[2])) is not None:
            self.counters[parts[0][:_GROUP_LENGTH], parts[1][:_NAME_LENGTH]] += amount * times
            if len(self.counters) > self._most_counters:
                raise DataError(f"Too many counters: {len(self.counters)} max={self._most_counters}")


def grouped(counters: Iterable[tuple[tuple[str, str], int]]) -> Counters:
    return add_counters({group: {name: value}} for (group, name), value in counters)
