"""Reads the reports that hadoop/src/TaskHook.java writes to a Java task's standard error."""

from contextlib import suppress
from typing import Literal

import msgspec

from mrlab.task_hook.logs import MARKED_LINE


class JavaReport(msgspec.Struct, kw_only=True):
    """Where a task was. It does not say that the record is at fault."""

    # A task that is "stuck" still runs. One that is "stopped" was killed, or called System.exit().
    event: Literal["exception", "stopped", "stuck"]
    # This is the exception's stack trace, or else the calls that were under way.
    trace: str = ""
    # This is how many records the mapper, or how many values the reducer or the combiner, had been given.
    number: int = 0

    # These describe a mapper. A file's split reads "address:start+length", and `format` is the InputFormat's class.
    written: int = 0
    split: str = ""
    format: str = ""
    record: str | None = None
    before: list[str] = []
    after: list[str] = []

    # These describe a reducer or a combiner. `groups` counts the keys so far.
    key: str | None = None
    value: str | None = None
    groups: int | None = None

    @property
    def exited(self) -> bool:
        return self.event == "stopped" and "java.lang.Runtime.exit(" in self.trace


def last_java_report(stderr: str) -> JavaReport | None:
    for marked in reversed(list(MARKED_LINE.finditer(stderr))):
        if marked["name"] == "java":
            with suppress(msgspec.DecodeError):  # A kill may have cut the line short.
                return msgspec.json.decode(marked["value"], type=JavaReport)
    return None
