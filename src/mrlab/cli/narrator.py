"""Tells the user about a run as it goes, on standard error."""

import sys
import time
from collections.abc import Sequence

from mrlab.cli import console
from mrlab.engines.base import Watcher
from mrlab.model.paths import own_command
from mrlab.model.result import FRAMEWORK, HADOOP_GROUPS, StepReport

_MAIN_COUNTERS = (
    ("map", "Launched map tasks", "Map input records", "Map output records"),
    ("combine", None, "Combine input records", "Combine output records"),
    ("reduce", "Launched reduce tasks", "Reduce input records", "Reduce output records"),
)
_LOG_LINES_SHOWN = 10
_BAR = 20
_SECONDS_BETWEEN_LINES = 1


class Narrator(Watcher):
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._progress, self._progress_time = "", time.monotonic()
        self._bar_is_showing = False

    def step_started(self, number: int, total: int) -> None:
        self._progress = ""
        if total > 1:
            self._say(f"Step {number} of {total}", bold=True)

    def command(self, words: Sequence[str]) -> None:
        from mrlab.engines.hadoop.commandline import wrapped

        self._say(f"$ {wrapped(words)}", colour="cyan")

    def note(self, text: str) -> None:
        self._say(text)

    def progress(self, mapped: float, reduced: float) -> None:
        if self._live:
            sys.stderr.write(f"\r  map {_bar(mapped)}  reduce {_bar(reduced)}")
            sys.stderr.flush()
            self._bar_is_showing = True
        elif (progress := f"  map {mapped:.0%} reduce {reduced:.0%}") != self._progress and (
            mapped == reduced == 1 or time.monotonic() - self._progress_time > _SECONDS_BETWEEN_LINES
        ):
            self._progress, self._progress_time = progress, time.monotonic()
            self._say(progress)

    def step_finished(self, report: StepReport) -> None:
        counters = {**report.counters.get("Job Counters", {}), **report.counters.get(FRAMEWORK, {})}
        for stage, tasks, taken, given in _MAIN_COUNTERS:
            if counters.get(tasks or taken):
                where = f", in {_count(counters[tasks], 'task')}" if tasks else ""
                self._say(
                    f"  {stage:8}{_count(counters.get(taken, 0), 'record')} in, {counters.get(given, 0):,} out{where}"
                )
        for group, values in report.counters.items():
            for name, value in values.items() if group not in HADOOP_GROUPS else ():
                self._say(f"  counter {group} / {name}: {value:,}", colour="yellow")
        lines = [f"  {log.task} | {line[:200]}" for log in report.logs for line in log.text.splitlines()]
        for line in lines[:_LOG_LINES_SHOWN]:
            self._say(line, colour="yellow")
        if len(lines) > _LOG_LINES_SHOWN:
            self._say(f"  The tasks wrote more to standard error: `{own_command()} logs` shows it.", colour="yellow")

    def __enter__(self) -> "Narrator":
        return self

    def __exit__(self, *_: object) -> None:
        self._end_bar()

    def _end_bar(self) -> None:
        if self._bar_is_showing:
            self._bar_is_showing = False
            console.say()

    def _say(self, text: str, colour: str | None = None, bold: bool = False) -> None:
        self._end_bar()
        console.say(text, colour=colour, bold=bold)


def _bar(share: float) -> str:
    return f"[{'#' * round(share * _BAR):.<{_BAR}}] {share:4.0%}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
