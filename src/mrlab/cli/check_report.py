"""Prints the report of `mrlab check`."""

import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import PurePath

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mrlab.checking.report import Finding, Report, Run, visible
from mrlab.checking.topics import TITLES
from mrlab.cli.console import escape_controls, print_result
from mrlab.text import counted, shortened

_STATUSES = {
    "passed": ("ok", "green"),
    "failed": ("FAIL", "red"),
    "warned": ("warn", "yellow"),
    "explained": ("also", "yellow"),
    "skipped": ("-", None),
}
_MARGIN = "   "
_NARROWEST, _WIDEST = 40, 100
_LONGEST_CELL = 180


def show_report(report: Report) -> None:
    width = max(_NARROWEST, min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)) - len(_MARGIN) - 1
    files = report.input_files[0] if len(report.input_files) == 1 else counted(len(report.input_files), "file")
    share = "" if report.checked_lines == report.input_lines else f"{report.checked_lines:,} of "
    in_order = ", rows in order" if report.ordered else ""
    print_result(f"{report.job} on {files} ({share}{counted(report.input_lines, 'line')}{in_order})\n", bold=True)
    for check in report.checks:
        word, colour = _STATUSES[check.status]
        numbers = [str(number) for number, each in enumerate(report.findings, 1) if each.topic == check.topic]
        detail = f"see {' and '.join(numbers)} below" if numbers else check.detail
        print_result(f"{_MARGIN}{word:6}{TITLES[check.topic]:30}{detail}".rstrip(), colour=colour)
    for number, finding in enumerate(report.findings, 1):
        _show_finding(number, finding, report, width)
    print_result()
    for note in report.notes:
        print_result(textwrap.fill(note, width))
    errors = sum(finding.severity == "error" for finding in report.findings)
    warnings = len(report.findings) - errors
    verdict = f"Failed: {counted(errors, 'finding')}" if errors else "Passed: the result is the same in every trial"
    verdict += f", with {counted(warnings, 'warning')}" if warnings else ""
    print_result(f"{verdict}.", colour="red" if errors else "green", bold=True)


def _show_finding(number: int, finding: Finding, report: Report, width: int) -> None:
    def paragraph(text: str, colour: str | None = None) -> None:
        unbroken = re.sub(r"`[^`]*`", lambda code: code[0].replace(" ", "\0"), escape_controls(text))
        filled = textwrap.fill(unbroken, width, break_on_hyphens=False, break_long_words=False)
        print_result("\n" + textwrap.indent(filled.replace("\0", " "), _MARGIN), colour=colour)

    if finding.severity == "warning":
        print_result(f"\n{number}. Warning: {finding.title}", colour="yellow", bold=True)
    else:
        print_result(f"\n{number}. {finding.title}", colour="red", bold=True)
    step = f"step {finding.step}" if finding.step and report.steps > 1 else None
    round_name = f"round {finding.round}" if finding.round else None
    line_name = f"line {finding.line}" if finding.line else None
    if location := ", ".join(filter(None, [round_name, step, finding.script, line_name])):
        print_result(f"{_MARGIN}in {location}")
    paragraph(finding.explanation)
    if finding.input:
        print_result(f"\n{_MARGIN}It shows on {counted(finding.input_count, 'line')} of the input:")
        table = Table.grid(padding=(0, 2))
        for line in finding.input:
            table.add_row(_cell(f"{PurePath(line.file).name}:{line.line}"), _cell(visible(line.text)))
        _show_table(table, width - 2, _MARGIN + "  ")
        for rest in _rest(finding.input_count - len(finding.input), "line"):
            print_result(_MARGIN + rest)
    if finding.runs:
        print_result()
        _show_side_by_side(finding.runs, width)
    if error := finding.error:
        if error.output:
            print_result("\n" + textwrap.indent(error.output, _MARGIN + "  "))
        elif error.cause not in finding.explanation:
            paragraph(f"{error.cause} {error.location}")
    paragraph(f"Fix: {finding.fix}", "green")
    if finding.tried_fix:
        paragraph(f"Tried, and it works on this input: {finding.tried_fix}.", "green")
    for label, command in ("See it again:", finding.reproduce), ("Or in a plain run:", finding.run_command):
        if command:
            print_result(f"\n{_MARGIN}{label}")
            print_result(f"{_MARGIN}  {command}", colour="cyan")


def _show_side_by_side(runs: Sequence[Run], width: int) -> None:
    table = Table(box=box.MINIMAL, show_edge=False, pad_edge=False)
    for run in runs:
        table.add_column(_cell(run.label), overflow="fold")
    for describe in (_reads, _rows):
        for cells in zip_longest(*map(describe, runs), fillvalue=""):
            table.add_row(*map(_cell, cells), style="yellow" if any(cell.startswith("*") for cell in cells) else None)
        table.add_section()
    _show_table(table, width, _MARGIN)


def _cell(text: str) -> Text:
    return Text(shortened(escape_controls(text), _LONGEST_CELL), overflow="fold")


def _show_table(table: Table, width: int, margin: str) -> None:
    console = Console(width=width)
    with console.capture() as capture:
        console.print(table)
    for line in capture.get().rstrip("\n").split("\n"):
        typer.echo(margin + line.rstrip())


def _reads(run: Run) -> Iterator[str]:
    for task in run.reads:
        yield f"{task.task} reads" + ("" if task.line_count else " nothing")
        yield from (f"  {visible(line)}" for line in task.lines)
        yield from _rest(task.line_count - len(task.lines), "line")


def _rows(run: Run) -> Iterator[str]:
    if run.failed:
        yield f"* {run.failed}"
        return
    if len(run.rows) == run.row_count:
        yield "result" if run.rows else "result: nothing"
    else:
        yield f"result: {run.differing_count:,} of {counted(run.row_count, 'row')} differ"
    yield from (f"{'*' if row.differs else ' '} {visible(row.text)}" for row in run.rows)
    yield from _rest(run.differing_count - sum(row.differs for row in run.rows), "row")


def _rest(number: int, noun: str) -> list[str]:
    return [f"  … {counted(number, f'more {noun}')}"] if number > 0 else []
