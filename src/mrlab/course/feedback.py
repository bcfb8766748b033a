"""Puts a fault into plain text, for a terminal or for Gradescope."""

import textwrap
from collections.abc import Iterator, Sequence

from mrlab.checking.report import Row, visible
from mrlab.course.marks import Example, Fault
from mrlab.model.failure import Failure
from mrlab.text import counted

_WIDTH = 96
_LABEL_WIDTH = 12


def fault_as_text(fault: Fault) -> str:
    """The first line is the title."""
    paragraphs = [f"{fault.title}.", _filled(fault.detail)]
    if fault.example:
        paragraphs += ("\n".join(lines) for lines in _example(fault.example, has_result=not fault.failure))
    if fault.failure:
        paragraphs.append(failure_as_text(fault.failure))
    return "\n\n".join(filter(None, [*paragraphs, _filled(fault.advice)]))


def failure_as_text(failure: Failure) -> str:
    facts = (
        label.ljust(_LABEL_WIDTH) + text.replace("\n", "\n" + " " * _LABEL_WIDTH) for label, text in failure.facts()
    )
    return "\n\n".join(filter(None, [textwrap.indent(failure.error_output, "  "), "\n".join(facts)]))


def _filled(text: str) -> str:
    """Text of several lines may hold a command or a job.toml, and stays as it is."""
    return text if "\n" in text else textwrap.fill(text, _WIDTH, break_on_hyphens=False, break_long_words=False)


def _example(example: Example, has_result: bool) -> Iterator[list[str]]:
    lines = []
    for name, texts in example.input.items():
        lines += [f"Input {name}{'' if texts else ' is empty'}", *(f"  {visible(text)}" for text in texts)]
    yield [*lines, *_rest(example.input_count - sum(map(len, example.input.values())), "line")]
    if has_result:
        yield _rows("Expected", example.expected, example.expected_count)
        yield _rows("Your job wrote", example.result, example.result_count)


def _rows(label: str, rows: Sequence[Row], count: int) -> list[str]:
    marked = (f"{'*' if row.differs else ' '} {visible(row.text)}" for row in rows)
    return [label if count else f"{label} nothing", *marked, *_rest(count - len(rows), "row")]


def _rest(number: int, noun: str) -> list[str]:
    return [f"  … and {counted(number, f'more {noun}')}"] if number > 0 else []
