"""Varies the number of reducers."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import ClassVar

from mrlab.checking.compare import compare
from mrlab.checking.experiment import Experiments
from mrlab.checking.map_output import (
    Group,
    groups_of,
    made_up_after,
    repeated_keys,
    rows_for,
    shared_start,
    without_separator,
)
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.remedies import Remedy, is_mrjob_step
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.topics.first_group import FIRST_GROUP, first_and_later
from mrlab.checking.topics.last_group import LAST_GROUP, late_group
from mrlab.checking.trial import Evidence, Trial
from mrlab.text import counted, listed

_BORDERS_TRIED = 3
_PARTITIONS_TRIED = 5
# Keys that belong together may share a reducer by luck, so a new partition is tried with further counts.
_MORE_COUNTS: Sequence[dict[str, int]] = ({}, {"reducers": 3}, {"reducers": 7})
_ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
_NEXT_CHARACTER = bytes.maketrans("".join(_ALPHABETS).encode(), "".join(a[1:] + a[0] for a in _ALPHABETS).encode())

GROUP_SPLIT = Fault(
    "group-split",
    "Records that belong together go to different reducers",
    "Hadoop chooses a reducer by the whole key. This reducer takes several keys for one group, which works "
    "while one reducer gets them all. With more, each sees only a piece of the group.",
    "Make the key just what the reducer groups by, or partition on that part of the key.",
)
WHOLE_LINE_KEY = Fault(
    "whole-line-key",
    "The mapper writes no separator, so the whole line is the key",
    "Hadoop takes the text before the first tab for the key. With no tab, the value is a part of the key, and "
    "lines that begin alike go to different reducers. In a pipe, `sort` puts them side by side all the same.",
    'Write a tab between key and value: `print(key, value, sep="\\t")`.',
)
PER_REDUCER = Fault(
    "per-reducer",
    "Each reducer works out its own total, rank or top N",
    "A reducer gets only some of the keys. Whatever it works out across keys (a grand total, a top N, a rank, "
    "a comparison with another key) holds for its own share alone, and is written once for each.",
    "Give the records that must meet the same key, or use one reducer, or add a step that merges the shares.",
)
CARRIED_OVER = Fault(
    PER_REDUCER.name,
    "A group's row depends on the groups before it",
    "The reducer carries something over from one key to the next, and each reducer gets only some of the keys.",
    "If that is not meant, reset every variable when the key changes: one reducer would keep that fault. "
    "If it is meant, as for a rank or a running total, the step needs one reducer.",
)
EXTRA_ROW = Fault(
    PER_REDUCER.name,
    "Each reducer writes the same extra row",
    "The row comes once from every reducer that has input, whichever keys it gets.",
    "If it is a group that does not exist, write a group only `if current is not None`: one reducer would keep that "
    "fault. If it is a heading, add it after the job, or use one reducer.",
)
ORDER_PER_REDUCER = Fault(
    "order-per-reducer",
    "With several reducers, the result is no longer in order",
    "Each reducer's part file is sorted, but keys go to reducers by their hash, so the files one after the other "
    "are not.",
    "Use one reducer, or give each reducer a range of keys, as the bundled sort-buckets does.",
)


class Reducers(Topic):
    name = "reducers"
    varies_later_rounds = True
    title = "the number of reducers"
    no_trials = "no step leaves the number open"
    changes: ClassVar = {"reducers": r"[1-9]\d{0,3}"}
    faults: tuple[Fault, ...] = (GROUP_SPLIT, WHOLE_LINE_KEY, PER_REDUCER, ORDER_PER_REDUCER, FIRST_GROUP)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        return [self.trial(subject, reducers=count) for count in subject.reducer_counts()]

    def simpler(self, trial: Trial) -> Iterable[Trial]:
        return [trial.but(reducers=count) for count in range(2, min(trial.varied.reducers or 0, 6))]

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        control, varied = evidence.changed
        if not (varied.crash or control.crash or compare(control.rows, varied.rows, ordered=False)):
            return Cause(evidence, ORDER_PER_REDUCER, None) if evidence.order_only else self.unexplained(evidence)
        if not (fault := _fault(experiments.runner, control, varied)):
            return self.unexplained(evidence)
        return Cause(evidence, fault, "mapper" if fault is WHOLE_LINE_KEY else "reducer")

    def remedies(self, cause: Cause) -> Iterable[Remedy]:
        run = cause.evidence.changed[0]
        if cause.fault is WHOLE_LINE_KEY:
            for separator in _separators(run):
                names = ("stream.map.output.field.separator", "stream.reduce.input.field.separator")
                yield Remedy(dict.fromkeys(names, separator), under=_MORE_COUNTS)
        elif cause.fault is GROUP_SPLIT:
            yield from (Remedy(each, under=_MORE_COUNTS) for each in islice(_partitions(run), _PARTITIONS_TRIED))
        elif cause.fault in (PER_REDUCER, ORDER_PER_REDUCER):
            in_mrjob = "`jobconf={'mapreduce.job.reduces': 1}` in this MRStep"
            yield Remedy({"reducers": 1}, words=in_mrjob if is_mrjob_step(run.streaming) else "")

    def reducers_that_show(self, experiments: Experiments, evidence: Evidence, source: Source) -> int | None:
        return evidence.trial.varied.reducers

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return [counted(run.keys.reducers, "reducer") for run in evidence.changed]

    def describe(self, trials: Sequence[Trial]) -> str:
        return listed(map(str, sorted({1, *(trial.varied.reducers or 1 for trial in trials)})))


def _fault(runner: TrialRunner, control: StepRun, varied: StepRun) -> Fault | None:
    """Runs a single reducer on chosen groups, to find out why it matters which of them meet."""
    if control.crash or control.map_lines != varied.map_lines:
        return None
    shares = [share for number in range(varied.keys.reducers) if (share := groups_of(varied, number))]
    if not varied.crash and not _same(_Reducer(runner, control).apart(shares), Counter(varied.rows)):
        return None  # The reducer's keys do not decide what it writes. It may read its task's number.
    groups = groups_of(control)
    # One more group at the end makes a reducer that loses its last group write all the real ones.
    follower = (
        next(made_up_after(groups[-1], control.keys), None) if late_group(runner, control, control.rows) else None
    )
    reducer = _Reducer(runner, control, follower)
    if follower and reducer.is_clean_cut(shares):
        return LAST_GROUP
    if any(first_and_later(runner, control, share[0]) for share in shares[:_BORDERS_TRIED]):
        return FIRST_GROUP
    whole, apart = Counter(control.rows), Counter(varied.rows)
    if whole < apart and all(set(apart - whole) <= set(reducer.apart([share]) or ()) for share in [groups, *shares]):
        return EXTRA_ROW
    if reducer.merges_keys(groups, scattered=repeated_keys(varied) > repeated_keys(control)):
        return WHOLE_LINE_KEY if len(without_separator(control)) == len(control.records) else GROUP_SPLIT
    first_rows = reducer.apart([groups[: len(groups) // 2]])
    return CARRIED_OVER if first_rows and first_rows < whole and whole.total() == apart.total() else PER_REDUCER


class _Reducer:
    """Runs a step's reducer on shares of its groups."""

    def __init__(self, runner: TrialRunner, run: StepRun, follower: Group | None = None) -> None:
        self._runner, self._run = runner, run
        self._ending = [follower] if follower else []

    def apart(self, shares: Iterable[Sequence[Group]]) -> Counter[bytes] | None:
        """Returns the rows of one reducer for each share, or None if one crashes."""
        total = Counter[bytes]()
        for share in shares:
            if (rows := rows_for(self._runner, self._run, *share, *self._ending)) is None:
                return None
            total += rows
        return total

    def is_clean_cut(self, shares: Sequence[Sequence[Group]]) -> bool:
        return _same(self.apart(shares), self.apart([[group for share in shares for group in share]]))

    def merges_keys(self, groups: Sequence[Group], scattered: bool) -> bool:
        """True if some keys can be parted with no change in the result. With a total or a top N, none can.

        A reducer that collects in a dict may merge keys that are `scattered` through the order, as Apple and apple are.
        """
        if len(groups) < 2:
            return True
        shared = [shared_start(one.name, other.name) for one, other in pairwise(groups)]
        borders = sorted(range(1, len(groups)), key=lambda at: shared[at - 1])
        cuts = [(groups[:border], groups[border:]) for border in borders[:_BORDERS_TRIED]]
        if scattered:
            lone = range(len(groups))[::-1][:_BORDERS_TRIED]
            cuts += [(groups[at : at + 1], [*groups[:at], *groups[at + 1 :]]) for at in lone]
        if any(self.is_clean_cut(cut) and all(self.apart([half]) for half in cut) for cut in cuts):
            return True
        # All of the sample's keys may belong together, so it makes up one that has nothing in common with them.
        one, other = groups[borders[-1] - 1 : borders[-1] + 1]
        stranger = other.renamed(other.name.translate(_NEXT_CHARACTER))
        return not self.is_clean_cut([[one], [other]]) and self.is_clean_cut([[one], [stranger]])


def _same(one: Counter[bytes] | None, other: Counter[bytes] | None) -> bool:
    return one is not None and other is not None and not compare([*one.elements()], [*other.elements()], ordered=False)


def _separators(run: StepRun) -> list[str]:
    """Returns the punctuation that every key has."""
    marks = [set(re.findall(rb"[ ,;:|/#_-]", key)) for key, _ in set(run.records)]
    return sorted(mark.decode() for mark in set.intersection(*marks))


def _partitions(run: StepRun) -> Iterator[dict[str, str]]:
    """Yields ways to partition on the start of the key, each kind from its longest start to its shortest."""
    keys = {key for key, _ in run.records}
    yield from ({"partition": f"-k1,{last}"} for last in range(run.keys.map_output.key_fields - 1, 0, -1))
    if len(set(map(len, keys))) == 1:
        key = min(keys)
        ends = [match.start() for match in re.finditer(rb"(?<=\w)\W", key)] or range(1, len(key))
        yield from ({"partition": f"-k1.1,1.{end}"} for end in ends[::-1])
    for separator in _separators(run):
        for last in range(min(key.count(separator.encode()) for key in keys), 0, -1):
            yield {"partition": f"-k1,{last}", "mapreduce.map.output.key.field.separator": separator}
