"""Reads the hook's marked lines out of a task's standard error."""

import ast
import re
from contextlib import suppress
from typing import Any, Literal

import msgspec

from mrlab.model.failure import Task
from mrlab.task_hook.logs import MARKED_LINE, SIGNAL_STACK

_STACK_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)
_STACK_ESCAPE = re.compile(r"\\x[89a-f][0-9a-f]|\\u[0-9a-f]{4}|\\U[0-9a-f]{8}")


class Line(msgspec.Struct, frozen=True):
    """A line of the task's input. Its number counts from 1, and is None if the hook could not work it out."""

    number: int | None
    text: str


class HookReport(msgspec.Struct, kw_only=True):
    """What one Python process reported. docs/failures.md describes the rule behind `record`."""

    # "finished" is a script that exited with 0 and has only remarks to make.
    event: Literal["exception", "exit", "stopped", "finished"]
    # The file and line of each of the user's own calls, innermost first.
    frames: list[tuple[str, int]] = []
    exit_code: int | None = None
    # The exception's class and message. For an exit, it is the exception that the script was handling, if any.
    error: tuple[str, str] | None = None
    python: str = ""
    lines_read: int | None = None
    empty_input: bool = False
    # The input had ended, and the loop around the failing code was on an empty text.
    on_empty_text: bool = False
    # The line of input that caused the failure.
    record: Line | None = None
    # The line that the script was working on, where nothing shows that line to be at fault.
    current: Line | None = None
    # True if the lines around `current` would fail in the same way.
    neighbours_alike: bool = False
    # True if the task had no other line to compare `current` with.
    only_line: bool = False
    # The input file's URI and the offset at which the mapper's split starts.
    split: tuple[str, int] | None = None
    # What the failing code split its line at. None stands for white space.
    separators: list[str | None] = []
    # The name of a file other than standard input that the failing code was reading.
    side_file: str = ""
    # A variable in the failing code that holds the None which the script itself gave it.
    still_none: str = ""
    # For a KeyError, some of the keys that do exist.
    keys: list[str] = []
    # For a UnicodeDecodeError, the bytes around the fault.
    undecodable: bytes = b""
    # What mrjob was doing if the failure lies in none of the user's functions, and a detail of it.
    mrjob: tuple[Literal["read", "write", "unpack", "call"], str] | None = None
    # The file and first line of each of the user's functions that mrjob was running.
    mrjob_functions: list[tuple[str, int]] = []
    # The place where the script first showed a prompt, and where an mrjob task first printed.
    prompt: tuple[str, int] | None = None
    printed: tuple[str, int] | None = None
    # The script, if it finished without reading its standard input.
    never_read: str = ""
    # The script and a line of its input, if that line is a key, a tab and no value.
    tab_ended: tuple[str, str] | None = None


def read_reports(stderr: str, task: Task | None = None) -> list[HookReport]:
    """Returns the reports in the order written. In uber mode one log has those of several tasks."""
    processes: dict[tuple[str, str], dict[str, Any]] = {}
    for marked in MARKED_LINE.finditer(stderr):
        if _is_of(marked["attempt"], task):
            with suppress(SyntaxError, ValueError):  # A kill may have cut the line short.
                facts = processes.setdefault((marked["process"], marked["attempt"]), {})
                facts[marked["name"]] = ast.literal_eval(marked["value"].strip())
    reports = []
    for facts in processes.values():
        with suppress(msgspec.ValidationError):
            reports.append(msgspec.convert(facts, HookReport))
    return reports


def stack_at_signal(stderr: str) -> list[tuple[str, int]]:
    """Returns the file and line of each call that was under way at the last SIGTERM, innermost first."""
    stack = "".join(SIGNAL_STACK.findall(stderr)[-1:])
    stack = _STACK_ESCAPE.sub(lambda escape: chr(int(escape[0][2:], 16)), stack)
    return [(path, int(line)) for path, line in _STACK_FRAME.findall(stack)]


def _is_of(attempt: str, task: Task | None) -> bool:
    return task is None or f"_{task.phase[0]}_{task.number:06d}_" in attempt
