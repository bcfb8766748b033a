"""Collects all that is known of a failure, for the rules to judge."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property

from mrlab.diagnosis.context import FailureContext
from mrlab.diagnosis.input_lines import is_odd_in_file, mapper_record
from mrlab.diagnosis.source import SourceLine, read_source, syntax_nodes
from mrlab.diagnosis.tracebacks import find_traceback
from mrlab.model.failure import Ending, Failure, Incident, Record
from mrlab.paths import LAB_HOME, mrlab_command
from mrlab.task_hook.reports import HookReport, Line, read_reports, stack_at_signal

_LAST_LINES = 15
_LONGEST_LINE = 800
_STOPPED = (Ending.TIMEOUT, Ending.MEMORY, Ending.FLOOD)
_STARTS_MRJOB = re.compile(r"\s*(if .*:\s*)?\w+(\(.*\))?\.run\(\)")


@dataclass(frozen=True, kw_only=True)
class Evidence:
    incident: Incident
    context: FailureContext
    # The report is empty if the task was not Python, or ran without the hook.
    report: HookReport
    # These are the class and the message of the exception that ended the script, or empty.
    kind: str
    message: str
    # This is the innermost line of the user's own code.
    line: SourceLine | None
    # This is the traceback, or else the last lines of standard error.
    output: str

    @property
    def who(self) -> str:
        return self.incident.role or "script"

    @property
    def command(self) -> str:
        return self.context.command(self.incident)

    @property
    def error(self) -> str:
        return f"{self.kind}: {self.message}" if self.message else self.kind

    @property
    def raised(self) -> str:
        return f"The {self.who} raised {self.error}"

    @cached_property
    def code(self) -> str:
        """Returns the text of the line that failed."""
        return self.line.text if self.line else ""

    @cached_property
    def source(self) -> str:
        """Returns the text of the file that failed."""
        files = [self.line.file] if self.line else self.context.scripts(self.command)
        return read_source(files[0]) if files else ""

    @cached_property
    def names(self) -> set[str]:
        """Returns the names that the file which failed gives a value to, anywhere."""
        nodes = syntax_nodes(self.source)
        variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        declared = (vars(node).get("asname") or vars(node).get("name") for node in nodes)
        return {*variables, *filter(None, declared), *(node.arg for node in nodes if isinstance(node, ast.arg))}

    @property
    def is_mrjob(self) -> bool:
        return "--step-num" in self.command

    @cached_property
    def record(self) -> Record | None:
        """Returns the line of input that the hook found to be the cause, or that the script named as it exited."""
        report = self.report
        if current := report.current:
            is_named = report.event == "exit" and current.text.strip() and current.text in self.output
            # A small file's split may hold only this line, so the hook could not compare it with any other.
            if is_named or (report.only_line and report.split and is_odd_in_file(current, report.split, self.context)):
                return self.located(current)
        return self.located(report.record)

    def located(self, line: Line | None) -> Record | None:
        if line and self.report.split and self.who == "mapper":
            return mapper_record(line, self.report.split, self.context)
        return (
            Record(line.text, f"line {line.number} of what this {self.who} was given") if line and line.number else None
        )

    def failure(self, cause: str, advice: str) -> Failure:
        """Returns a failure at the line that failed, with no record. A rule that blames a record adds it."""
        task = str(self.incident.task or "")
        if task and self.context.step_title:
            task += f" of {self.context.step_title}"
        if task and self.command:
            task += f", running {self.command}"
        return Failure(cause=cause, advice=advice, location=str(self.line or ""), task=task, error_output=self.output)

    def cannot_tell(self, what: str) -> str:
        """Returns the advice for a failure whose reason is unknown, which is to read the log."""
        if not (self.context.keeps_logs and (self.incident.task or self.incident.application)):
            return (
                f"mrlab cannot tell {what}. What was printed is above." if self.output else f"mrlab cannot tell {what}."
            )
        logs = " ".join(filter(None, [mrlab_command(), "logs", self.incident.application]))
        return f"mrlab cannot tell {what}. `{logs}` shows what the tasks wrote to standard error."

    def progress(self) -> str:
        """Returns a sentence on the line that the script was on, for when nothing shows that line to be at fault."""
        current = self.located(self.report.current)
        return f" The task had got as far as {current.place}." if current else ""

    def on_combiner(self) -> str:
        """Returns a sentence for a reducer that may have failed on what a combiner wrote."""
        if self.who == "mapper" or not getattr(self.context.step, "combiner", None):
            return ""
        advice = " The combiner must write rows of the same form that the mapper writes."
        return self.with_check(advice, "also runs the step without it")

    def with_check(self, advice: str, what: str) -> str:
        """Adds what `mrlab check` would show. It takes job folders, and not streaming command lines."""
        return f"{advice} `{mrlab_command()} check` {what}." if self.context.job_folder else advice


def gather_evidence(incident: Incident, context: FailureContext) -> Evidence:
    stderr = incident.stderr.replace("\r\n", "\n")
    report = _report_of(incident)
    frames = report.frames if report else []
    if not report and incident.ending in _STOPPED:
        frames = stack_at_signal(incident.hook_output)
    lines = [line for path, number in frames if (line := context.own_line(path, number))]

    output = "\n".join(line[:_LONGEST_LINE] for line in stderr.strip("\n").splitlines()[-_LAST_LINES:])
    kind, message = report.error if report and report.error and report.event == "exception" else ("", "")
    # Python exits with 1 after an exception. After any other ending, a traceback is one that the script printed itself.
    crashed = report.event == "exception" if report else incident.exit_code == 1
    if crashed and (traceback := find_traceback(stderr, context)) and kind in ("", traceback.kind):
        kind, message = traceback.kind, message or traceback.message[:300]
        lines, output = traceback.lines or lines, "\n".join(line[:300] for line in traceback.text.split("\n"))

    line = lines[0] if lines else None
    if line and _STARTS_MRJOB.match(line.text) and "mrjob" in read_source(line.file) and kind != "NameError":
        line = None  # The failure lies inside mrjob, and the line that starts the job is not at fault.
    if line and report and report.event == "exit" and line.file.parent == LAB_HOME / "jobs" / "_shared":
        line = None  # A lesson's parser has refused its input, and there is no code to change.
    report = report or HookReport(event="exception")
    return Evidence(
        incident=incident, context=context, report=report, kind=kind, message=message, line=line, output=output
    )


def _report_of(incident: Incident) -> HookReport | None:
    """Returns the report that fits the way in which the task ended. A shell script may have run several Pythons."""
    reports = read_reports(incident.hook_output, incident.task)
    if incident.ending in _STOPPED:
        return next((report for report in reversed(reports) if report.event == "stopped"), None)
    if incident.ending not in (Ending.EXIT_CODE, Ending.STOPPED_READING):
        return None
    for report in reports:
        code = (report.exit_code or 1) % 256
        fits = incident.ending is Ending.STOPPED_READING or code == (incident.exit_code or 0) % 256
        if report.event in ("exception", "exit") and fits and (report.error or ("",))[0] != "BrokenPipeError":
            return report
    return None
