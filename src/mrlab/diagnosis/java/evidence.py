"""Collects all that is known of a Java step's failure, for the rules to judge."""

import re
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.input_lines import files_at, line_of_split, mapper_record
from mrlab.diagnosis.java.sources import Code, JavaSources
from mrlab.diagnosis.java.traces import Frame, Thrown, exceptions_in, frames_in
from mrlab.diagnosis.source import SourceLine
from mrlab.model.failure import Ending, Failure, Record
from mrlab.model.job import JavaStep
from mrlab.paths import mrlab_command
from mrlab.task_hook.java_reports import JavaReport, last_java_report
from mrlab.task_hook.reports import Line
from mrlab.text import shortened

_CALLS_SHOWN = 4
_LINE_FORMATS = ("TextInputFormat", "KeyValueTextInputFormat", "NLineInputFormat")
# These read ahead of the mapper or the reducer, so the record that was read last need not be the one that it is on.
_READS_AHEAD = re.compile(r"org\.apache\.hadoop\..*\.(Multithreaded|Chain)")
_SORTS_OR_FETCHES = re.compile(r"\.sortAndSpill$|\$Values?Iterator\.next$")


class JavaEvidence:
    def __init__(self, general: Evidence, step: JavaStep) -> None:
        self.general, self.step = general, step
        self.incident, self.context = general.incident, general.context
        self.sources = JavaSources(step)
        report = last_java_report(self.incident.hook_output)
        # A task that stood still for a while may have gone on, and failed later for another reason.
        if report and report.event == "stuck" and self.incident.ending is not Ending.TIMEOUT:
            report = None
        self.report = report or JavaReport(event="exception")
        # Of an Error, such as OutOfMemoryError, Hadoop's own diagnostics have only the message.
        self.text = self.report.trace or self.incident.detail
        self.chain = exceptions_in(self.text)
        self.frames = [frame for each in reversed(self.chain) for frame in each.frames] or frames_in(self.text)

    @property
    def thrown(self) -> Thrown:
        """Returns the innermost cause. Its name is empty if nothing was thrown."""
        return self.chain[-1] if self.chain else Thrown("")

    def said(self, pattern: str) -> re.Match[str] | None:
        """Searches the exceptions' classes and messages, the innermost first."""
        lines = [f"{each.name}: {each.message}" for each in reversed(self.chain)]
        return re.search(pattern, "\n".join(lines) or self.text)

    def called(self, pattern: str) -> bool:
        return any(re.search(pattern, frame.call) for frame in self.frames)

    @cached_property
    def own_frames(self) -> list[Frame]:
        """Returns the calls in the user's own classes, innermost first. A jar may hold libraries too."""
        if with_source := [frame for frame in self.frames if self.sources.line_of(frame)]:
            return with_source
        others = [frame for frame in self.frames if not frame.is_framework]
        return [frame for frame in others if _project_of(frame) == _project_of(others[-1])]

    @cached_property
    def line(self) -> SourceLine | None:
        return self.sources.line_of(self.own_frames[0]) if self.own_frames else None

    @cached_property
    def file(self) -> Code | None:
        """Returns the source file that failed."""
        return self.sources.of_file(self.line.file) if self.line else None

    @property
    def code(self) -> str:
        """Returns the text of the line that failed, without its comments."""
        return self.sources.text_of(self.line) if self.line else ""

    @cached_property
    def main_file(self) -> Path | None:
        main = self.sources.declaration(self.step.main)
        return main.file if main else None

    def in_driver(self, pattern: str) -> tuple[Code, re.Match[str]] | None:
        """Returns the match in the main class's file, or else anywhere, if there is exactly one."""
        found = self.sources.matches(pattern, self.main_file)
        return found[0] if len({code.line for code, _ in found}) == 1 else None

    def driver_line(self, pattern: str) -> SourceLine | None:
        return found[0].line if (found := self.in_driver(pattern)) else None

    @cached_property
    def who(self) -> str:
        if not self.incident.task:
            return "driver"
        if self.called(r"CombinerRunner\.combine$|\.combineAndSpill$"):
            return "combiner"
        return "mapper" if self.incident.task.phase == "map" else "reducer"

    @property
    def threw(self) -> str:
        return f"The {self.who} threw {shortened(str(self.thrown), 300)}"

    @cached_property
    def record_method(self) -> Frame | None:
        """Returns the user's map() or reduce(), if the task was in it with the record that it had read last."""
        if any(_READS_AHEAD.match(frame.owner) for frame in self.frames):
            return None
        # Keys are compared and read while records are sorted or fetched, which is no work on the current record.
        inner = takewhile(lambda frame: frame.method not in ("map", "reduce"), self.frames)
        if any(_SORTS_OR_FETCHES.search(frame.call) for frame in inner):
            return None
        name = "map" if self.who == "mapper" else "reduce"
        return next((frame for frame in self.own_frames if frame.method == name), None)

    @cached_property
    def split(self) -> tuple[str, int] | None:
        """Returns the address of the mapper's file, and the offset at which its split starts."""
        found = re.fullmatch(r"(?!Paths:)(.*):(\d+)\+\d+", self.report.split)
        return (found[1], int(found[2])) if found else None

    @cached_property
    def current(self) -> Record | None:
        """Returns the record that the task was working on, whether or not it is at fault."""
        report = self.report
        # Java cuts off the outer calls of an overflow. A mapper with records still to come was not in cleanup().
        if not (self.record_method or (self.thrown.kind == "StackOverflowError" and report.after)):
            return None
        if self.who != "mapper":
            if report.key is None or report.value is None:
                return self.group
            return Record(f"{report.key}\t{report.value}", f"the key and the value that this {self.who} was on")
        is_line = report.format.startswith("org.apache.hadoop.") and report.format.endswith(_LINE_FORMATS)
        text = report.record
        if self.split and is_line and text is None:
            text = line_of_split(report.number, self.split, self.context)
        if text is None:
            return None
        line = Line(report.number if is_line else None, text)
        is_own = self.split and files_at(self.split[0], self.context)
        if self.split and is_own and (found := mapper_record(line, self.split, self.context)):
            return found
        if self.split and is_line and self.split[1] == 0:
            return Record(text, f"{self.split[0]}, line {report.number}")
        return Record(text, f"record {report.number} of the split {shortened(report.split, 300)}")

    @property
    def group(self) -> Record | None:
        # The mapred API gives no sign that a combiner has begun its next key, until it asks for a value.
        if not self.record_method or self.report.key is None or self.called(r"OldCombinerRunner"):
            return None
        return Record(self.report.key, f"the key whose values this {self.who} was on")

    def failure(self, cause: str, advice: str, at: SourceLine | Code | None = None) -> Failure:
        """Returns a failure with no record. It lies `at` the line to change, or else at the line that failed."""
        place = at.line if isinstance(at, Code) else at
        location = str(place or self._place_of(self.own_frames[0]) if place or self.own_frames else "")
        return replace(self.general.failure(cause, advice), location=location, error_output=self._short_trace())

    def cannot_tell(self, what: str = "why") -> str:
        if self.who == "driver" and self.context.keeps_logs:
            return f"mrlab cannot tell {what}. `{mrlab_command('logs')}` shows all that the driver printed."
        return self.general.cannot_tell(what)

    def _place_of(self, frame: Frame) -> str:
        return str(self.sources.line_of(frame) or f"{frame.call}(){f', line {frame.line}' if frame.line else ''}")

    def _short_trace(self) -> str:
        """Returns the exception and the user's own calls. A method that follows itself is javac's bridge, or recurs."""
        lines = [shortened(f"{self.thrown.name}: {self.thrown.message}".removesuffix(": "), 300)] if self.chain else []
        inner = self.frames[: self.frames.index(self.own_frames[0])] if self.own_frames else []
        # In a trial, mrlab's stand-ins lie between the user's code and Hadoop's.
        if (called := [frame for frame in inner if not frame.owner.startswith("mrlab.")]) and self.chain:
            lines.append(f"  ... in {called[-1].call}()")
        calls = {frame.call: frame for frame in reversed(self.own_frames)}
        for call in list(dict.fromkeys(frame.call for frame in self.own_frames))[:_CALLS_SHOWN]:
            if source := self.sources.line_of(calls[call]):
                lines += [f"  at {call}(), {source}", f"    {shortened(self.sources.text_of(source), 200)}"]
            else:
                lines.append(f"  at {self._place_of(calls[call])}")
        return "\n".join(lines)


def _project_of(frame: Frame) -> list[str]:
    return frame.owner.split(".")[:-1][:2]
