"""Finds a reducer that starts its first group in one way, and every later group in another.

A rank or a running total also depends on the groups before it. This fault differs in that any earlier groups,
whatever they hold and however many they are, give the same row.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import ClassVar

from mrlab.checking.compare import NUMBER, compare
from mrlab.checking.experiment import Experiments
from mrlab.checking.map_output import Group, groups_of, made_up_after, reduce_groups, rows_for
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Fault, Topic
from mrlab.checking.trial import Evidence, Trial

FIRST_GROUP = Fault(
    "first-group",
    "Each reducer treats its first group differently from the rest",
    "The same records give one row when they come first, and another after any other group. So the values that the "
    "script sets before its loop are not those that it sets when the key changes, and one of the two is wrong. "
    "A single reducer has a first group too, so `reducers = 1` would keep the fault.",
    "Start every group in one place, from the group's own first record, or use `itertools.groupby`.",
)


class FirstGroup(Topic):
    name = "first-group"
    title = "all groups start alike"
    no_trials = "no reducer is a plain script"
    changes: ClassVar = {"first_group": ""}
    faults = (FIRST_GROUP,)
    role = "reducer"

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if subject.has_reducer and subject.effort.thorough:
            yield self.probe(subject, "first_group")

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        *earlier, run = experiments.baseline(source, trial.target)
        if run.crash or run.key != trial.target or not run.records:
            return None
        if not (found := first_and_later(experiments.runner, run, groups_of(run)[0])):
            return None
        alone, later = found
        difference = compare(alone.rows, later.rows, ordered=False)
        made_up = not set(later.records) <= set(run.records)
        return Evidence(trial, source, [*earlier, alone], [*earlier, later], difference, made_up)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "a group comes first", "after another" + (" (keys made up)" if evidence.made_up else "")


def first_and_later(runner: TrialRunner, run: StepRun, group: Group) -> tuple[StepRun, StepRun] | None:
    """Runs the reducer on a group's records alone, and after others. Returns both runs if only coming first matters."""
    groups = groups_of(run)
    names = [each.name for each in islice(chain(groups[-3:], _made_up(groups, run)), 3)]
    if len(names) < 3:
        return None
    subject, twin = group.renamed(names[2]), group.renamed(names[0])
    if (alone := rows_for(runner, run, subject)) is None:
        return None

    def rows_after(*leaders: Group) -> Counter[bytes] | None:
        before, together = rows_for(runner, run, *leaders), rows_for(runner, run, *leaders, subject)
        return None if before is None or together is None or not before <= together else together - before

    # A row that only the first group has may be a heading, or the first of a top N.
    if (later := rows_after(twin)) is None or later <= alone:
        return None
    # With one reducer, a job may well mark its first row in words, as the winner or as the start of a list.
    if not run.step.has_free_reducers and not _words(alone) <= _words(later):
        return None
    other = next((each for each in groups if each.contents != group.contents), group).renamed(names[1])
    if any(rows_after(*leaders) != later for leaders in ([other], [other.doubled()], [twin, other])):
        return None
    return reduce_groups(runner, run, subject), reduce_groups(runner, run, twin, subject)


def _made_up(groups: Sequence[Group], run: StepRun) -> list[Group]:
    return sorted(islice(made_up_after(groups[-1], run.keys), 2), key=lambda group: group.name)


def _words(rows: Iterable[bytes]) -> set[bytes]:
    return {NUMBER.sub(b"", row) for row in rows}
