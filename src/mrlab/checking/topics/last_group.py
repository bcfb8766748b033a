"""Finds a reducer that writes a group only when the next one begins, and so never writes its last.

A right reducer may have no row for its last group either: it filters, or writes totals alone. The wrong one gives
itself away when a group's row appears as soon as any other group follows, whatever that group holds.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from mrlab.checking.compare import compare
from mrlab.checking.experiment import Experiments
from mrlab.checking.map_output import Group, groups_of, made_up_after, reduce_groups
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Fault, Topic
from mrlab.checking.trial import Evidence, Trial

_GROUPS_TRIED = 3


LAST_GROUP = Fault(
    "last-group",
    "The last group is never written",
    "The script writes a group when the next key begins. No key follows the last, so each task loses one group.",
    "After the loop, write the current group too: `if current is not None:`.",
)


class LastGroup(Topic):
    name = "last-group"
    title = "the last group is written"
    no_trials = "no step has a reducer"
    changes: ClassVar = {"last_group": ""}
    faults = (LAST_GROUP,)
    role = "reducer"

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if subject.has_reducer:
            yield self.probe(subject, "last_group")

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        *earlier, run = experiments.baseline(source, trial.target)
        if run.crash or run.key != trial.target:
            return None
        if not (found := late_group(experiments.runner, run, run.rows)) or _ends_with_a_sentinel(
            experiments.runner, run
        ):
            return None
        alone, followed = found
        difference = compare(alone.rows, followed.rows, ordered=False)
        made_up = not set(followed.records) <= set(run.records)
        return Evidence(trial, source, [*earlier, alone], [*earlier, followed], difference, made_up)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "a group alone", "with another after it"


def late_group(runner: TrialRunner, run: StepRun, result: Sequence[bytes]) -> tuple[StepRun, StepRun] | None:
    """Runs the reducer on a group alone and with another after it. Returns both if only the second has its row."""
    reduced = partial(reduce_groups, runner, run)
    groups = groups_of(run)
    for group in _likeliest(groups, result):
        alone = reduced(group)
        if group.is_named_in(alone.rows):
            return None
        followers = [*groups[groups.index(group) + 1 :][-2:], *made_up_after(groups[-1], run.keys)][:2]
        if alone.crash or len(followers) < 2:
            continue
        # The twin has another name and other values, so a row about the follower cannot appear in both runs.
        follower, twin = followers[0], group.renamed(followers[1].name)
        followed = reduced(group, follower)
        late = Counter(followed.rows) - Counter(alone.rows)
        if late:
            late &= Counter(reduced(group, twin).rows)
        if late:
            late -= Counter(reduced(follower, twin).rows)
        # The follower's own rows can equal the twin's, if the group is a total for them. They grow with the follower.
        if late and any(reduced(group, follower.doubled()).rows.count(row) != followed.rows.count(row) for row in late):
            return None
        if late and (group.is_named_in(list(late)) or Counter(alone.rows) <= Counter(followed.rows)):
            return alone, followed
        if alone.rows:
            return None
    return None


def _ends_with_a_sentinel(runner: TrialRunner, run: StepRun) -> bool:
    """True if the mappers always write a key that sorts last, which makes the reducer write its real last group."""
    *others, last = groups_of(run)
    idle = runner.map(replace(run, source=(replace(run.source[0], lines=(), numbers=()),)))
    return bool(others) and set(last.lines) == {line for group in groups_of(idle) for line in group.lines}


def _likeliest(groups: Sequence[Group], rows: Sequence[bytes]) -> list[Group]:
    """Prefers the groups that the result names, and then the largest, since a filtered group shows nothing."""
    words = {word for row in rows for word in (*row.split(b"\t"), *row.split())}
    ranked = sorted(groups[:-1] or groups, key=lambda group: (group.name not in words, -len(group.lines)))
    return ranked[:_GROUPS_TRIED]
