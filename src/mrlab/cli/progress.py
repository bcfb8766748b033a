"""Tells the user about a run as it goes, on standard error."""

import sys
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from mrlab.cli import console
from mrlab.diagnosis import FailureContext, describe_stall
from mrlab.model.failure import Incident
from mrlab.model.job import Job, Step
from mrlab.model.result import FRAMEWORK, HADOOP_GROUPS, LoopReport, StepReport, TaskLog
from mrlab.paths import mrlab_command
from mrlab.text import counted, step_title
from mrlab.watcher import Amount, Watcher

if TYPE_CHECKING:
    from rich.progress import Progress

_MAIN_COUNTERS = (
    ("map", "Launched map tasks", "Map input records", "Map output records"),
    ("combine", None, "Combine input records", "Combine output records"),
    ("reduce", "Launched reduce tasks", "Reduce input records", "Reduce output records"),
)
_LOG_LINES_SHOWN = 10
_DRIVER_LINES_SHOWN = 40
_COUNTER_VALUES_SHOWN = 20
_SECONDS_BETWEEN_LINES = 1
_SECONDS_BETWEEN_UPLOAD_LINES = 3
_SECONDS_BEFORE_BARS = 0.5


class ProgressPrinter(Watcher):
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._progress, self._progress_time = "", time.monotonic()
        self._bars: Progress | None = None
        self._upload_started = 0.0

    def uploading(self, done: Amount, total: Amount) -> None:
        now = time.monotonic()
        if not self._upload_started:
            self._upload_started = self._progress_time = now
        text = f"  upload  {done.files:,} of {counted(total.files, 'file')}, {_megabytes(done)} of {_megabytes(total)}"
        if self._live:
            if now - self._upload_started > _SECONDS_BEFORE_BARS:
                self._show_bars({text: done.bytes / total.bytes if total.bytes else done.files / max(total.files, 1)})
        elif text != self._progress and now - self._progress_time > _SECONDS_BETWEEN_UPLOAD_LINES:
            self._progress, self._progress_time = text, now
            self._print(text)

    def uploaded(self, total: Amount) -> None:
        """An upload that was too quick to show its progress is not worth a line."""
        seconds, self._upload_started = time.monotonic() - self._upload_started, 0.0
        if self._bars or self._progress:
            self._print(f"  upload  {counted(total.files, 'file')}, {_megabytes(total)}, in {seconds:.1f} s")

    def step_started(self, job: Job, step: Step) -> None:
        self._progress, self._running = "", (job, step)
        if title := step_title(job, step.number, step.round):
            self._print(title[0].upper() + title[1:], bold=True)

    def round_finished(self, report: LoopReport) -> None:
        if report.counter:
            self._print(
                f"  {report.loop.until_zero} is {_counter_value(report.counter[-1])} after round {report.rounds}"
            )

    def loop_finished(self, report: LoopReport) -> None:
        """Sums a loop up, as one of a run's last lines."""
        name, rounds = report.loop.until_zero, counted(report.rounds, "round")
        if not name:
            self._print(f"The loop ran its {rounds}.")
            return
        values = [_counter_value(value) for value in report.counter]
        if len(values) > _COUNTER_VALUES_SHOWN:
            values[_COUNTER_VALUES_SHOWN // 2 : -_COUNTER_VALUES_SHOWN // 2] = ["…"]
        if not report.converged:
            self._print(
                f"The loop did not converge: `repeat` ended it after {rounds}, and {name} was not yet 0.", "yellow"
            )
        elif report.counter == (None,):
            self._print(f"The loop ended after 1 round, since no task reported a counter named {name}.", "yellow")
        else:
            self._print(f"The loop converged after {rounds}.")
        self._print(f"  {name} in each round: {', '.join(values)}")

    def command(self, words: Sequence[str]) -> None:
        from mrlab.engines.hadoop.commandline import wrapped

        self._print(f"$ {wrapped(words)}", colour="cyan")

    def note(self, text: str) -> None:
        self._print(text)

    def task_stuck(self, incident: Incident) -> None:
        self._print(describe_stall(incident, FailureContext.of(*self._running)), colour="yellow")

    def progress(self, mapped: float, reduced: float) -> None:
        if self._live:
            # A quick step is over before Rich could be imported.
            if self._bars or time.monotonic() - self._progress_time > _SECONDS_BEFORE_BARS:
                self._show_bars({"  map": mapped, "  reduce": reduced})
        elif (progress := f"  map {mapped:.0%} reduce {reduced:.0%}") != self._progress and (
            mapped == reduced == 1 or time.monotonic() - self._progress_time > _SECONDS_BETWEEN_LINES
        ):
            self._progress, self._progress_time = progress, time.monotonic()
            self._print(progress)

    def step_finished(self, report: StepReport) -> None:
        self._end_bar()
        counters = {**report.counters.get("Job Counters", {}), **report.counters.get(FRAMEWORK, {})}
        for stage, tasks, taken, given in _MAIN_COUNTERS:
            if counters.get(tasks or taken):
                where = f", in {counted(counters[tasks], 'task')}" if tasks else ""
                self._print(
                    f"  {stage:8}{counted(counters.get(taken, 0), 'record')} in, {counters.get(given, 0):,} out{where}"
                )
        for group, values in report.counters.items():
            for name, value in values.items() if group not in HADOOP_GROUPS else ():
                self._print(f"  counter {group} / {name}: {value:,}", colour="yellow")
        # A driver's lines are few, and often the very answer, so the tasks' must not crowd them out.
        self._print_logs([log for log in report.logs if log.task == "driver"], _DRIVER_LINES_SHOWN, "The driver")
        self._print_logs([log for log in report.logs if log.task != "driver"], _LOG_LINES_SHOWN, "The tasks")

    def _print_logs(self, logs: Sequence[TaskLog], most: int, writer: str) -> None:
        lines = [f"  {log.task} | {line[:200]}" for log in logs for line in log.text.splitlines()]
        for line in lines[:most]:
            self._print(line, colour="yellow")
        if len(lines) > most:
            self._print(f"  {writer} wrote more: `{mrlab_command()} logs` shows it.", colour="yellow")

    def __enter__(self) -> "ProgressPrinter":
        return self

    def __exit__(self, *_: object) -> None:
        self._end_bar()

    def _show_bars(self, shares: Mapping[str, float]) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if not self._bars:
            self._bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            for label in shares:
                self._bars.add_task(label, total=1)
            self._bars.start()
        for task, (label, share) in zip(self._bars.task_ids, shares.items(), strict=True):
            self._bars.update(task, description=label, completed=share)

    def _end_bar(self) -> None:
        if self._bars:
            self._bars.stop()
            self._bars = None

    def _print(self, text: str, colour: str | None = None, bold: bool = False) -> None:
        self._end_bar()
        console.print_status(text, colour=colour, bold=bold)


def _megabytes(amount: Amount) -> str:
    return f"{amount.bytes / 10**6:,.1f} MB"


def _counter_value(value: int | None) -> str:
    return "absent" if value is None else str(value)
