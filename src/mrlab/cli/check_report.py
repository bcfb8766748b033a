"""Prints the report of `mrlab check`."""

import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import PurePath

from rich.cells import cell_len, chop_cells, set_cell_size

from mrlab.cli.console import answer, harmless
from mrlab.tools.check.report import Finding, Report, Run, counted
from mrlab.tools.check.trial import Topic

_TOPICS = {
    Topic.CRASH: "the job runs",
    Topic.SPLITS: "where the splits fall",
    Topic.REDUCERS: "the number of reducers",
    Topic.VALUE_ORDER: "the order of values",
    Topic.COMBINER: "how often the combiner runs",
    Topic.IDLE_REDUCER: "a reducer with no input",
    Topic.EMPTY_SPLIT: "a mapper with no input",
    Topic.RERUN: "the same run twice",
    Topic.LAST_GROUP: "the last group is written",
    Topic.EXPECTED: "the expected result",
}
_STATUSES = {
    "passed": ("ok", "green"),
    "failed": ("FAIL", "red"),
    "warned": ("warn", "yellow"),
    "explained": ("also", "yellow"),
    "skipped": ("-", None),
}
_MARGIN = "   "
_NARROWEST, _WIDEST = 40, 100
_MOST_WRAPS = 4


def show_report(report: Report) -> None:
    width = max(_NARROWEST, min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)) - len(_MARGIN) - 1
    files = report.input_files[0] if len(report.input_files) == 1 else counted(len(report.input_files), "file")
    share = "" if report.checked_lines == report.input_lines else f"{report.checked_lines:,} of "
    in_order = ", rows in order" * report.ordered
    answer(f"{report.job} on {files} ({share}{counted(report.input_lines, 'line')}{in_order})\n", bold=True)
    for check in report.checks:
        word, colour = _STATUSES[check.status]
        numbers = [str(number) for number, each in enumerate(report.findings, 1) if each.topic is check.topic]
        detail = f"see {' and '.join(numbers)} below" if numbers else check.detail
        answer(f"{_MARGIN}{word:6}{_TOPICS[check.topic]:30}{detail}".rstrip(), colour=colour)
    for number, finding in enumerate(report.findings, 1):
        _show_finding(number, finding, report, width)
    answer()
    for note in report.notes:
        answer(textwrap.fill(note, width))
    errors = sum(finding.severity == "error" for finding in report.findings)
    warnings = len(report.findings) - errors
    verdict = f"Failed: {counted(errors, 'finding')}" if errors else "Passed: the result is the same in every trial"
    verdict += f", with {counted(warnings, 'warning')}" if warnings else ""
    answer(f"{verdict}.", colour="red" if errors else "green", bold=True)


def _show_finding(number: int, finding: Finding, report: Report, width: int) -> None:
    def paragraph(text: str, colour: str | None = None) -> None:
        unbroken = re.sub(r"`[^`]*`", lambda code: code[0].replace(" ", "\0"), harmless(text))
        filled = textwrap.fill(unbroken, width, break_on_hyphens=False, break_long_words=False)
        answer("\n" + textwrap.indent(filled.replace("\0", " "), _MARGIN), colour=colour)

    warning = finding.severity == "warning"
    answer(f"\n{number}. {'Warning: ' * warning}{finding.title}", colour="yellow" if warning else "red", bold=True)
    if place := [f"step {finding.step}"] * bool(finding.step and report.steps > 1) + [finding.script] * bool(
        finding.script
    ):
        answer(f"{_MARGIN}in {', '.join(map(str, place))}")
    paragraph(finding.explanation)
    if finding.input:
        answer(f"\n{_MARGIN}It shows on {counted(finding.input_count, 'line')} of the input:")
        places = [f"{PurePath(line.file).name}:{line.line}" for line in finding.input]
        room = max(map(cell_len, places))
        for name, line in zip(places, finding.input, strict=True):
            answer(f"{_MARGIN}  {set_cell_size(name, room)}  {_visible(line.text)}".rstrip())
        for rest in _rest(finding.input_count - len(places), "line"):
            answer(_MARGIN + rest)
    if finding.runs:
        answer()
        _show_side_by_side(finding.runs, width)
    if error := finding.error:
        if error.output:
            answer("\n" + textwrap.indent(error.output, _MARGIN + "  "))
        elif error.cause not in finding.explanation:
            paragraph(f"{error.cause} {error.location}")
    paragraph(f"Fix: {finding.fix}", "green")
    for label, command in ("See it again:", finding.reproduce), ("Or in a plain run:", finding.run_command):
        if command:
            answer(f"\n{_MARGIN}{label}")
            answer(f"{_MARGIN}  {command}", colour="cyan")


def _show_side_by_side(runs: Sequence[Run], width: int) -> None:
    sections = [[[run.label] for run in runs], [list(_reads(run)) for run in runs], [list(_rows(run)) for run in runs]]
    needed = [max(cell_len(harmless(line)) for section in sections for line in section[side]) for side in (0, 1)]
    left = min(needed[0], max((width - 3) // 2, width - 3 - needed[1]))
    rooms = left, min(needed[1], width - 3 - left)
    for number, section in enumerate(section for section in sections if any(section)):
        if number:
            answer(f"{_MARGIN}{'─' * rooms[0]}─┼─{'─' * rooms[1]}")
        for cells in zip_longest(*section, fillvalue=""):
            marked = any(cell.startswith("*") for cell in cells) and number > 0
            wrapped = (_wrapped(harmless(cell), room) for cell, room in zip(cells, rooms, strict=True))
            for one, other in zip_longest(*wrapped, fillvalue=""):
                line = f"{_MARGIN}{set_cell_size(one, left)} │ {other}".rstrip()
                answer(line, bold=not number, colour="yellow" if marked else None)


def _wrapped(cell: str, room: int) -> list[str]:
    if cell_len(cell) <= room:
        return [cell]
    first, *rest = chop_cells(cell, room - 4)
    lines = [first, *(f"    {piece}" for piece in rest)]
    return lines if len(lines) <= _MOST_WRAPS else [*lines[: _MOST_WRAPS - 1], "    …"]


def _reads(run: Run) -> Iterator[str]:
    for task in run.reads:
        yield f"{task.task} reads" + ("" if task.line_count else " nothing")
        yield from (f"  {_visible(line)}" for line in task.lines)
        yield from _rest(task.line_count - len(task.lines), "line")


def _rows(run: Run) -> Iterator[str]:
    if run.failed:
        yield f"* {run.failed}"
        return
    if len(run.rows) == run.row_count:
        yield "result" if run.rows else "result: nothing"
    else:
        yield f"result: {run.differing_count:,} of {counted(run.row_count, 'row')} differ"
    yield from (f"{'*' if row.differs else ' '} {_visible(row.text)}" for row in run.rows)
    yield from _rest(run.differing_count - sum(row.differs for row in run.rows), "row")


def _rest(number: int, noun: str) -> list[str]:
    return [f"  … {counted(number, f'more {noun}')}"] if number > 0 else []


def _visible(text: str) -> str:
    """A tab, and a space at the end of a line, are often the whole difference."""
    return re.sub(r" +$", lambda spaces: "·" * len(spaces[0]), text).replace("\t", " → ")
