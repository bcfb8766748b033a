"""Finds the hook's lines in a task's standard error, and removes them from what the user sees."""

import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import ParamSpec, TypeVar

from mrlab.model.failure import StepFailed
from mrlab.model.result import StepReport, TaskLog
from mrlab.task_hook.in_task import MARK
from mrlab.task_hook.shipping import ARCHIVE

Arguments = ParamSpec("Arguments")
Output = TypeVar("Output")

# The mark may follow a line that the script left unfinished, or the spaces that the hook leaves in a container's log.
MARKED_LINE = re.compile(
    rf"(?:^ +)?{MARK} (?P<process>\d+) (?P<attempt>\S+) (?P<name>\w+) (?P<value>.*)\n?", re.MULTILINE
)
# faulthandler prints this on SIGTERM, even while compiled code keeps the hook's own handler from running.
SIGNAL_STACK = re.compile(
    r"Stack \(most recent call first\):\r?\n(?:  (?:File \".*|<no Python frame>|\.\.\.)\r?(?:\n|\Z))*"
)
_HOOK_FRAME = re.compile(rf'^  File ".*{re.escape(ARCHIVE)}.*\n(?:    .*\n)*', re.MULTILINE)


def without_reports(stderr: str) -> str:
    """Returns what the task would have written with no hook."""
    return _HOOK_FRAME.sub("", SIGNAL_STACK.sub("", MARKED_LINE.sub("", stderr)))


def plain_logs(logs: Iterable[TaskLog]) -> tuple[TaskLog, ...]:
    """Returns the logs without the hook's lines, and drops a log that had nothing else."""
    return tuple(replace(log, text=text) for log in logs if (text := without_reports(log.text)).strip())


def separating_reports(
    run: Callable[Arguments, tuple[Output, StepReport]],
) -> Callable[Arguments, tuple[Output, StepReport]]:
    """Decorates an engine's method that runs a step. It moves the hook's lines from the logs to `hook_output`."""

    @functools.wraps(run)
    def separating(*arguments: Arguments.args, **options: Arguments.kwargs) -> tuple[Output, StepReport]:
        try:
            output, report = run(*arguments, **options)
        except StepFailed as failed:
            seen = failed.incident
            plain = replace(seen, stderr=without_reports(seen.stderr), logs=plain_logs(seen.logs))
            raise StepFailed(replace(plain, hook_output=_hook_output(seen.stderr))) from None
        hook_output = "".join(_hook_output(log.text) for log in report.logs)
        return output, replace(report, logs=plain_logs(report.logs), hook_output=hook_output)

    return separating


def _hook_output(stderr: str) -> str:
    found = (*SIGNAL_STACK.finditer(stderr), *MARKED_LINE.finditer(stderr))
    return "".join(lines[0].removesuffix("\n") + "\n" for lines in found)
