"""Checks what the steps of job.toml read, and finds their loops, before anything runs."""

from collections.abc import Sequence
from pathlib import Path

from mrlab.loading.jobfile import JobFile, StepEntry
from mrlab.model.errors import UsageError
from mrlab.model.job import Loop
from mrlab.paths import display_path
from mrlab.text import did_you_mean, listed


def check_reads(job_file: JobFile, path: Path) -> None:
    """Refuses a name that is used twice or never defined, and an input that no step reads."""
    inputs = [name for name in job_file.samples if name]
    known = list(inputs)
    for number, entry in enumerate(job_file.step, 1):
        where = f"{display_path(path)}, step {number}"
        for name in entry.reads or ():
            if name not in known:
                raise _unknown_name(f"{where} reads {name!r}", name, known, job_file.step[number - 1 :])
        if entry.reads and len(set(entry.reads)) < len(entry.reads):
            raise UsageError(f"{where} has a name twice in `reads`.", "Name each input or step once.")
        if entry.name in known:
            raise UsageError(
                f"{where} is named {entry.name!r}, like an input or an earlier step.", "Rename one of them."
            )
        if entry.name:
            known.append(entry.name)
    # A first step with no `reads` reads all of the input.
    if job_file.step[0].reads:
        read = {name for entry in job_file.step for name in entry.reads or ()}
        for name in (name for name in inputs if name not in read):
            raise UsageError(
                f"{display_path(path)}: no step reads the input {name!r}.",
                f'Add "{name}" to the `reads` of a step, or remove it from [input].',
            )


def find_loops(entries: Sequence[StepEntry], numbers: Sequence[range], path: Path) -> tuple[Loop, ...]:
    """`numbers` has each entry's step numbers. An mrjob script with several steps is repeated as a whole."""
    loops: list[Loop] = []
    for index, entry in enumerate(entries):
        where = f"{display_path(path)}, step {index + 1}"
        if entry.repeat is None:
            for key in (key for key in ("until_zero", "repeat_from") if getattr(entry, key) is not None):
                raise UsageError(
                    f"{where} has `{key}` and no `repeat`, so its loop might never end.",
                    "Add the most rounds that it may take, as in `repeat = 50`.",
                )
            continue
        if entry.until_zero is not None and not all(entry.until_zero.partition(".")):
            raise UsageError(
                f"{where}: until_zero is {entry.until_zero!r}, and must be GROUP.COUNTER.",
                'For the line `reporter:counter:Ranks,changed,1`, write until_zero = "Ranks.changed".',
            )
        names = [each.name for each in entries[: index + 1]]
        if entry.repeat_from is not None and entry.repeat_from not in names:
            known = [name for name in names if name]
            raise _unknown_name(
                f"{where} repeats from {entry.repeat_from!r}", entry.repeat_from, known, entries[index:]
            )
        first = numbers[names.index(entry.repeat_from) if entry.repeat_from else index][0]
        if loops and first <= loops[-1].last:
            raise UsageError(
                f"{where} repeats steps that are in a loop already.", "Loops cannot overlap or lie one inside another."
            )
        loops.append(Loop(first, numbers[index][-1], entry.repeat, entry.until_zero))
    return tuple(loops)


def _unknown_name(use: str, name: str, known: Sequence[str], later: Sequence[StepEntry]) -> UsageError:
    if any(entry.name == name for entry in later):
        return UsageError(
            f"{use}, which has not run by then.",
            "Name an earlier step. In a loop, `repeat` hands each round the last round's result by itself.",
        )
    choices = f"It can name {listed(known)}." if known else 'Name a step with `name = "…"`, or an input under [input].'
    return UsageError(f"{use}, and nothing before it has that name.", did_you_mean(name, known) or choices)
