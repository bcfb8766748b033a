"""What the topics share when they choose the trials for a step."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from mrlab.checking.map_output import in_key_order, shared_start
from mrlab.checking.sample import TextFile
from mrlab.checking.step_run import StepRun
from mrlab.engines.java.driver import names_used
from mrlab.model.job import JavaStep, Job, Step, StreamingStep
from mrlab.streaming_rules.properties import JobConf

_REDUCER_COUNTS = range(2, 13)
# A Java job's own partitioner decides where keys go. The last count is enough for most that return fixed numbers.
_JAVA_REDUCER_COUNTS = (2, 3, 7)


@dataclass(frozen=True, kw_only=True)
class Effort:
    """Says how many trials of each kind a step gets. Nearly all of a check's time goes into starting processes."""

    # If false, the trials that seldom find anything new are left out.
    thorough: bool
    coarse_cuts: int
    fine_cuts: int
    # Some faults need several keys in one reducer, and these are the numbers that people try first.
    usual_reducers: tuple[int, ...]
    chosen_reducers: int
    shuffles: int
    hash_seeds: int
    # This many smaller inputs are tried for each finding.
    shrink_attempts: int = 60


_FULL = Effort(
    thorough=True, coarse_cuts=3, fine_cuts=24, usual_reducers=(2, 3), chosen_reducers=3, shuffles=3, hash_seeds=6
)
_SHARED = Effort(
    thorough=True, coarse_cuts=1, fine_cuts=12, usual_reducers=(2,), chosen_reducers=1, shuffles=1, hash_seeds=3
)
_THRIFTY = Effort(
    thorough=False,
    coarse_cuts=1,
    fine_cuts=2,
    usual_reducers=(),
    chosen_reducers=1,
    shuffles=0,
    hash_seeds=2,
    shrink_attempts=8,
)
# The first round has had every trial. A later one only brings other data.
_LATER_ROUND = replace(_THRIFTY, fine_cuts=0, hash_seeds=1)


def effort_for(job: Job, baseline: Sequence[StepRun] = ()) -> Effort:
    """Only the baseline shows how many jobs a Java driver runs. Each trial runs all of them."""
    most_in_a_driver = max((len(run.hadoop_jobs) for run in baseline), default=0)
    # An mrjob task takes several times as long to start as a plain script.
    if most_in_a_driver > 4 or any(isinstance(step, StreamingStep) and step.requirements.mrjob for step in job.steps):
        return _THRIFTY
    return _SHARED if most_in_a_driver > 2 or len(job.steps) + len(job.loops) > 2 else _FULL


class StepUnderTest:
    """A step and its run in the baseline. Trials are chosen by its real records, so that a few cover what matters."""

    def __init__(self, run: StepRun, job: Job, effort: Effort, largest_input: int) -> None:
        self.run = run
        self.effort = _LATER_ROUND if run.is_later_round else effort
        self.step = self.run.step
        self.has_mapper = _has_mapper(self.step)
        if run.is_java:
            self.has_shuffle = self.has_reducer = any(each.reducers for each in run.hadoop_jobs)
            self.has_combiner = any(each.reducers and each.combiner for each in run.hadoop_jobs)
        else:
            self.has_shuffle = self.step.reducers > 0
            self.has_combiner = self.has_shuffle and bool(run.streaming.combiner)
            self.has_reducer = self.has_shuffle and run.streaming.reducer not in (None, "cat")
        # The job's mappers share the effort.
        self.mapper_count = max(1, sum(map(_has_mapper, job.steps)))
        largest = max((sum(map(len, file.lines)) for file in self.run.source), default=0)
        # This is the size of the step's largest file, in the whole input where that is known.
        self.largest_file = largest_input if run.reads_the_input else largest
        is_cuttable = may_cut(run, self.largest_file)
        self.cuttable_files = [file for file in self.run.source if is_cuttable and not file.is_compressed]

    def cuts_at(self, *shares: float) -> tuple[int, ...]:
        return cuts_at(self.cuttable_files, *shares)

    def cuts_in_half(self) -> tuple[int, ...]:
        """Cuts each file in the middle of its bytes, which is where Hadoop cuts a lone file."""
        cuts: list[int] = []
        for file in self.cuttable_files:
            ends = list(accumulate(map(len, file.lines)))
            cuts += file.numbers[bisect_right(ends, sum(ends[-1:]) // 2) + 1 :][:1]
        return tuple(cuts)

    def coarse_cuts(self) -> list[tuple[int, ...]]:
        """Returns a few ways to cut the input. Some are uneven, since an average of equal shares is right by luck."""
        ways = [
            self.cuts_at(1 / 3),
            self.cuts_in_half(),
            *([self.cuts_at(1 / 5, 4 / 5)] if self.mapper_count == 1 else []),
        ]
        return [cuts for cuts in dict.fromkeys(ways[: self.effort.coarse_cuts]) if cuts]

    def reducer_counts(self) -> list[int]:
        """Chooses reducer counts that send adjacent keys to different reducers, the most similar keys first."""
        if not self.step.has_free_reducers:
            return []
        requested = [self.step.reducers] if self.step.reducers > 1 else []
        if self.run.is_java:
            usual = _JAVA_REDUCER_COUNTS if self.effort.thorough else _JAVA_REDUCER_COUNTS[1:2]
            return list(dict.fromkeys([*requested, *usual])) if _leaves_reducers_open(self.run) else []
        keys = [key for key, _ in in_key_order({(key, b"") for key, _ in self.run.records}, self.run.keys)]
        hashes = [self.run.keys.route(key).hash for key in keys]
        # For each pair of adjacent keys that no count has parted yet, this holds their hashes' gap and their likeness.
        together = [
            (one - other, 1 + shared_start(*pair))
            for pair, (one, other) in zip(pairwise(keys), pairwise(hashes), strict=True)
            if one != other
        ]

        def merit(count: int) -> tuple[bool, float]:
            parted = sum(likeness for gap, likeness in together if gap % count)
            cost = math.sqrt(count) if self.effort.thorough else count
            # A crash in an idle reducer would hide every other fault.
            return parted > 0 and not _leaves_one_idle(hashes, count), parted / cost

        counts: list[int] = []
        while not counts or (together and len(counts) < self.effort.chosen_reducers):
            counts.append(max((count for count in _REDUCER_COUNTS if count not in counts), key=merit))
            together = [(gap, likeness) for gap, likeness in together if gap % counts[-1] == 0]
        return list(dict.fromkeys([*requested, *sorted({*counts, *self.effort.usual_reducers})]))


def cuts_at(files: Sequence[TextFile], *shares: float) -> tuple[int, ...]:
    """Cuts each file at these shares of its lines."""
    files = [file for file in files if len(file.lines) > 1]
    return tuple(sorted({f.numbers[max(1, int(len(f.lines) * share))] for f in files for share in shares}))


def count_with_idle_reducer(run: StepRun) -> int | None:
    hashes = [run.keys.route(key).hash for key in {key for key, _ in run.records}]
    return next((count for count in _REDUCER_COUNTS if _leaves_one_idle(hashes, count)), None)


def _leaves_one_idle(hashes: Sequence[int], reducers: int) -> bool:
    return len({code % reducers for code in hashes}) < reducers


def _leaves_reducers_open(run: StepRun) -> bool:
    """A driver that is told the number as an argument sets it, and still leaves it to the user."""
    is_argument = isinstance(run.step, JavaStep) and "reducers" in names_used(run.step)
    return any(job.reducers and (is_argument or not job.fixed_reducers) for job in run.hadoop_jobs)


def _has_mapper(step: Step) -> bool:
    return not isinstance(step, StreamingStep) or step.mapper != "cat"


def may_cut(run: StepRun, size: int) -> bool:
    if run.is_java:
        return any(job.cuttable for job in run.hadoop_jobs)
    step = run.streaming
    smallest = JobConf(step.properties).integer("mapreduce.input.fileinputformat.split.minsize", 0)
    return smallest < size and "NLineInputFormat" not in (step.options.get("-inputformat") or "")
