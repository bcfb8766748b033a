"""Varies where the input is cut into splits."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import ClassVar

from mrlab.checking.compare import compare
from mrlab.checking.experiment import Experiments
from mrlab.checking.map_output import shared_start
from mrlab.checking.planning import StepUnderTest, cuts_at
from mrlab.checking.remedies import Remedy
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source, TextFile, only, renumbered
from mrlab.checking.step_run import PipeRule, StepRun
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.trial import Evidence, Trial
from mrlab.streaming_rules.properties import JobConf
from mrlab.text import counted

_SPLITS = "Hadoop cuts a file into splits wherever it likes, and starts a new mapper for each."
_MIN_SIZE = "mapreduce.input.fileinputformat.split.minsize"
FILES_PROBED = 3
FEW_LINES = 6
_MOST_SKIPPED = 10

FIRST_LINE_LOST = Fault(
    "first-line-lost",
    "Each mapper loses the first line of its split",
    f"{_SPLITS} Only one split begins with the file's first line, so a mapper that skips a heading by its "
    "position drops a line of data from every other split.",
    "Stop skipping by position in the mapper. Then tell the heading by what it says, or run with `--skip-lines`.",
)
MAPPER_STATE = Fault(
    "mapper-state",
    "The result depends on which lines share a mapper",
    f"{_SPLITS} What a mapper remembers from line to line (a counter, a flag, the lines it has seen, a total or "
    "a best-so-far) starts afresh in each split, and what it writes once is written once for each split.",
    "Make each line's output depend on that line alone, and leave to the reducer what needs several lines. "
    "A mapper may gather partial results if the reducer can merge them.",
)
MAPPER_NEEDS_START = Fault(
    "mapper-needs-start",
    "A mapper crashes when it starts in the middle of a file",
    f"{_SPLITS} A mapper sees nothing of the lines outside its split: not the heading, and not the rest of a "
    "record of several lines.",
    "Make each line readable on its own, with the column names in the script.",
)
PART_ORDER = Fault(
    "part-order",
    "Without a reducer, the rows come in the order of the map tasks",
    f"{_SPLITS} Each writes a part file of its own, and the longest split gets the first.",
    "Put what the rows are to be ordered by into the key, and let one reducer write them.",
)


class Splits(Topic):
    name = "splits"
    varies_later_rounds = True
    title = "where the splits fall"
    no_trials = "no mapper has a file that can be cut"
    changes: ClassVar = {"cuts": r"\d{1,15}(\+\d{1,15})*", "few_lines": ""}
    faults: tuple[Fault, ...] = (FIRST_LINE_LOST, MAPPER_STATE, MAPPER_NEEDS_START, PART_ORDER)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        # What `cat` writes cannot depend on its split, but the order of a map-only step's part files does.
        if subject.has_mapper or not subject.step.reducers:
            yield from (self.trial(subject, cuts=cuts) for cuts in [*subject.coarse_cuts(), fine_cuts(subject)] if cuts)
        if subject.has_mapper and subject.cuts_at(1 / 3) and not subject.run.is_later_round:
            yield self.probe(subject, "few_lines")

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        if trial.changed == "cuts":
            return experiments.examine(trial, source)
        return _examine_few_lines(experiments, trial, source)

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        control, varied = evidence.changed
        if varied.crash and varied.crash.incident.role == "mapper":
            if _crashes_in_a_later_split(experiments.runner, varied):
                return Cause(evidence, MAPPER_NEEDS_START, "mapper")
            return self.unexplained(evidence)
        if control.map_lines != varied.map_lines:
            loses_a_line = any(_lost_line(experiments.runner, control, file) for file in _files_to_probe(control))
            return Cause(evidence, FIRST_LINE_LOST if loses_a_line else MAPPER_STATE, "mapper")
        if evidence.order_only and not control.keys.reducers:
            return Cause(evidence, PART_ORDER, None)
        return self.unexplained(evidence)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        if other.step < own.evidence.step and len(other.changed[1].parts) > len(other.changed[0].parts):
            # More part files are more splits for a later step.
            return not experiments.examine(other.trial, other.source, partial(_with_one_file, own.evidence.step))
        if other.step != own.evidence.step:
            return False
        if other.topic == "empty-split":
            return _explains_empty_split(experiments.runner, own.evidence, other)
        return other.trial.varied.pipe == (PipeRule.CAT,)

    def remedies(self, cause: Cause) -> Iterable[Remedy]:
        if cause.evidence.changed[0].reads_the_input and cause.fault is not PART_ORDER:
            size = 10**12
            words = f"keeping each file whole, with `-D {_MIN_SIZE}={size}`"
            yield Remedy({_MIN_SIZE: size}, words=words, under=[{"cuts": None}])

    def caveat(self, cause: Cause) -> str | None:
        return single_mapper_caveat(cause)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return [counted(len(split_lines(run)), "mapper") for run in evidence.changed]

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return "mapper", split_lines(run)

    def describe(self, trials: Sequence[Trial]) -> str:
        return f"cut in {counted(sum(1 for trial in trials if trial.varied.cuts), 'way')}"


def single_mapper_caveat(cause: Cause) -> str | None:
    if JobConf(cause.evidence.changed[0].step.properties).integer("mapreduce.job.maps", 2) > 1:
        return None
    return (
        f"{cause.fault.explanation} mapreduce.job.maps=1 holds that off only while a file fits in one block of 128 MB."
    )


def split_lines(run: StepRun) -> list[Sequence[bytes]]:
    edges = ((file, [0, *file.starts(run.conditions.cuts or ()), len(file.lines)]) for file in run.source)
    splits: list[Sequence[bytes]] = [file.lines[start:end] for file, each in edges for start, end in pairwise(each)]
    return [*splits, []] if run.conditions.empty_split else splits


def fine_cuts(subject: StepUnderTest) -> tuple[int, ...]:
    """Cuts at every line if there are few. Otherwise it prefers similar neighbours, and changes of a line's shape."""
    if not subject.effort.fine_cuts:
        return ()
    borders = [(file, at) for file in subject.cuttable_files for at in range(1, len(file.lines))]
    most = max(2, subject.effort.fine_cuts // subject.mapper_count)
    if len(borders) > most:
        kinds = {(_shape(file.lines[at - 1]), _shape(file.lines[at])): (file, at) for file, at in borders[::-1]}
        chosen = sorted(borders, key=_likeness, reverse=True)[: most // 3] + list(kinds.values())[::-1][: most // 3]
        rest = most - len(chosen)
        borders = chosen + [borders[len(borders) * part // rest] for part in range(rest)]
    return tuple(sorted({file.numbers[at] for file, at in borders}))


def _likeness(border: tuple[TextFile, int]) -> tuple[bool, int]:
    file, at = border
    pair = file.lines[at - 1 : at + 1]
    return pair[0] == pair[1], shared_start(*pair)


def _shape(line: bytes) -> tuple[frozenset[int], bool]:
    """Returns a line's punctuation and whether it is indented, which tell a heading or a continuation from a row."""
    return frozenset(byte for byte in line if byte < 128 and not chr(byte).isalnum()), line[:1].isspace()


def _examine_few_lines(experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
    """Among many lines, one that is lost seldom changes a maximum or a list of distinct values. Among few it does."""
    runner = experiments.runner
    *earlier, run = experiments.baseline(source, trial.target)
    if run.crash or run.key != trial.target:
        return None

    def cut_everywhere(numbers: Sequence[int]) -> Evidence | None:
        cutting = replace(trial.but(cuts=tuple(numbers[1:])), changed="cuts")
        return experiments.examine(cutting, only(source, numbers)) if run.reads_the_input else None

    for file in _files_to_probe(run):
        if not (numbers := _lost_line(runner, run, file)):
            continue
        if evidence := cut_everywhere(numbers):
            return evidence
        # These lines give no result of their own, so the evidence is what the mappers write.
        few = replace(run, source=only((file,), numbers)).with_reducer(None)
        whole, cut = (
            runner.run_step(replace(few, conditions=replace(run.conditions, cuts=cuts))) for cuts in ((), numbers[-1:])
        )
        if difference := compare(whole.rows, cut.rows, ordered=False):
            return Evidence(trial, source, [*earlier, whole], [*earlier, cut], difference)
    for file in _files_to_probe(run)[:1]:
        # A mapper that writes the same lines however its file is cut needs no closer look.
        in_two = replace(run.conditions, cuts=cuts_at(run.source, 1 / 3))
        if len(file.lines) > FEW_LINES and runner.map(replace(run, conditions=in_two)).map_lines != run.map_lines:
            return cut_everywhere(file.numbers[:FEW_LINES])
    return None


def _files_to_probe(run: StepRun) -> list[TextFile]:
    """Returns the longest files that can be cut, one from each of the job's inputs before a second from any."""
    files = sorted((f for f in run.source if len(f.lines) > 1 and not f.is_compressed), key=lambda f: -len(f.lines))
    firsts = {file.input: file for file in files[::-1]}.values()
    return list(dict.fromkeys([*firsts, *files]))[:FILES_PROBED]


def _output(runner: TrialRunner, run: StepRun, file: TextFile, *lines: bytes) -> Counter[bytes] | None:
    """Returns what one mapper writes for these lines, or None if it crashes."""
    ended = tuple(line.rstrip(b"\r\n") + b"\n" for line in lines)
    alone = replace(run, source=renumbered([replace(file, lines=ended)]), crash=None)
    mapped = runner.map(replace(alone, conditions=replace(run.conditions, cuts=(), empty_split=False)))
    return None if mapped.crash else mapped.map_lines


def _lost_line(runner: TrialRunner, run: StepRun, file: TextFile) -> tuple[int, ...] | None:
    """Finds a line that gives no output when it comes first, and the same output after any other lines.

    Returns the numbers of the file's skipped lines and of that line.
    """
    output, lines = partial(_output, runner, run, file), file.lines
    quiet = output(lines[-1])
    if quiet is None or (quiet and quiet != output()) or quiet != output(lines[0]):
        return None
    # This is the first line that gives output. With a filter it may lie far into the file.
    at = (
        1
        if output(*lines[:2]) != quiet
        else bisect_left(range(len(lines)), True, 2, key=lambda n: output(*lines[: n + 1]) != quiet)
    )
    if at == len(lines) or output(lines[at]) != quiet:
        return None
    for skipped in range(1, min(at, _MOST_SKIPPED) + 1):
        if (after_itself := output(*[lines[at]] * (skipped + 1))) != quiet:
            is_lost = after_itself is not None and after_itself == output(*lines[:skipped], lines[at])
            return (*file.numbers[:skipped], file.numbers[at]) if is_lost else None
    return None


def _crashes_in_a_later_split(runner: TrialRunner, run: StepRun) -> bool:
    return any(
        _output(runner, run, file, *file.lines[start:end]) is None
        for file in run.source
        for start, end in pairwise([*file.starts(run.conditions.cuts or ()), len(file.lines)])
    )


def _with_one_file(number: int, run: StepRun) -> StepRun:
    """Gives that step the same single file, however an earlier step shared out its rows."""
    if run.step.number != number or run.reads_the_input or not run.source:
        return run
    lines = sorted(line for file in run.source for line in file.lines)
    return replace(run, source=renumbered([replace(run.source[0], lines=tuple(lines))]))


def _explains_empty_split(runner: TrialRunner, own: Evidence, other: Evidence) -> bool:
    """True if the idle mapper only lacks a heading to skip, or only writes what each further mapper writes."""
    run = other.changed[0]
    if not other.crash:
        extra = other.changed[1].map_lines - run.map_lines
        return set(extra) <= set(own.changed[1].map_lines)
    return any(_output(runner, run, file, file.lines[0]) == Counter() for file in _files_to_probe(run))
