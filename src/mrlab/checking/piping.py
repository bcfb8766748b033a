"""Runs a step as `cat | mapper | sort | reducer` would, with no shell. Each rule of a pipe can be left out."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cmp_to_key
from pathlib import Path

from mrlab.checking.sample import TextFile, renumbered
from mrlab.checking.step_run import Crash, PipeRule, StepRun
from mrlab.engines.local.plan import Builtin
from mrlab.model.failure import Role, StepFailed
from mrlab.model.result import Counters, add_counters
from mrlab.streaming_rules.lines import LineFormat, line_blocks, unix_line_ends

RunProgram = Callable[[StepRun, Role, bytes], tuple[bytes, Counters]]

# These choose the programs, their language and their folders, or stand in for Hadoop's own variables in a pipe test.
_HELD_STILL = re.compile(r"PATH|PWD|LANG.*|LC_.*|PYTHON.*|TMPDIR|TEMP|TMP|HOME|USER|LOGNAME|(?i:map(red|reduce)?_.*)")
# The job may be someone else's, and what it prints goes into the report.
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH", re.IGNORECASE)


def can_be_piped(run: StepRun) -> bool:
    """False for a step that needs Java's classes, or an input format other than plain lines."""
    if run.is_java:
        return False
    plan, options = run.plan, run.streaming.options
    plain_lines = "-inputformat" not in options and not (plan.input.delimiter or plan.input.key_separator)
    return plain_lines and isinstance(plan.mapper, str) and plan.reducer is not Builtin.AGGREGATE


def shell_variables() -> dict[str, str]:
    """Returns the variables that a script would see in the user's pipe, and not in a task."""
    return {
        name: value
        for name, value in os.environ.items()
        if name.isidentifier() and value.isprintable() and "${" not in value and not _HELD_STILL.fullmatch(name)
        if not _SECRET.search(name)
    }


def with_variables(run: StepRun, variables: dict[str, str]) -> StepRun:
    return replace(run, step=replace(run.streaming, environment={**variables, **run.streaming.environment}))


def run_as_pipe(run: StepRun, run_program: RunProgram) -> StepRun:
    """The pipe keeps what the job itself states, such as its separators and its sort, and Hadoop's own variables."""
    rules, plan = run.conditions.pipe, run.plan
    piped = with_variables(run, shell_variables()) if PipeRule.VARIABLES in rules else run
    counters: list[Counters] = []

    def through(role: Role, stdin: bytes, *files: TextFile) -> bytes:
        output, counted = run_program(replace(piped, source=files or run.source), role, stdin)
        counters.append(counted)
        return output if PipeRule.BYTES in rules else b"".join(line_blocks([output]))

    try:
        mapped = [_lines(through("mapper", text, file)) for file, text in _mapper_inputs(run)]
        run = replace(run, mapped=tuple(_text(lines) for lines in mapped))
        if plan.keys.reducers:
            lines = _sorted(run, [line for lines in mapped for line in lines])
            lines = _rejoined(run, lines, plan.keys.map_output, plan.reduce_input)
            if isinstance(plan.reducer, str):
                reduced = _lines(through("reducer", _text(lines)))
                lines = reduced if lines or PipeRule.IDLE in rules else []
            outputs = [_rejoined(run, lines, plan.reduce_output, plan.output_separator)]
        else:
            outputs = [_rejoined(run, lines, plan.keys.map_output, plan.output_separator) for lines in mapped]
    except StepFailed as failed:
        return replace(run, crash=Crash(run.step.number, failed.incident))
    parts = (
        TextFile(Path("/", run.step.name or "output", f"part-{number:05d}"), tuple(line + b"\n" for line in lines), ())
        for number, lines in enumerate(outputs)
    )
    return replace(run, parts=renumbered(parts), counters=add_counters(counters))


def _mapper_inputs(run: StepRun) -> list[tuple[TextFile, bytes]]:
    """Returns what each mapper reads, with the file whose name it is told."""
    rules = run.conditions.pipe
    texts = [b"".join(file.lines) for file in run.source]
    if PipeRule.BYTES not in rules:
        texts = [b"".join(unix_line_ends([text.removeprefix(BOM_UTF8)])) for text in texts]
    if PipeRule.CAT in rules:
        texts = [b"".join(texts)]
    if PipeRule.BYTES not in rules:
        texts = [b"".join(line_blocks([text])) for text in texts]
    # Hadoop numbers its mappers by the size of their input, and the part files of a map-only step follow that order.
    return sorted(zip(run.source, texts, strict=False), key=lambda pair: -len(pair[1]))


def _sorted(run: StepRun, lines: list[bytes]) -> list[bytes]:
    keys = run.keys
    position = cmp_to_key(keys.comparator())
    lines = sorted(sorted(lines), key=lambda line: position(keys.map_output.split(line)[0]))
    if PipeRule.CASE in run.conditions.pipe and not keys.sort_fields:
        lines.sort(key=lambda line: keys.map_output.split(line)[0].lower())
    return lines


def _rejoined(run: StepRun, lines: list[bytes], form: LineFormat, separator: bytes) -> list[bytes]:
    """Puts the separator between each key and its value. In a pipe, a line that is all key gains none."""
    pairs = map(form.split, lines)
    keeps_bare_lines = PipeRule.TABS in run.conditions.pipe
    return [
        line if keeps_bare_lines and key == line else key + separator + value
        for line, (key, value) in zip(lines, pairs, strict=True)
    ]


def _lines(text: bytes) -> list[bytes]:
    return text.removesuffix(b"\n").split(b"\n") if text else []


def _text(lines: Iterable[bytes]) -> bytes:
    return b"".join(line + b"\n" for line in lines)
