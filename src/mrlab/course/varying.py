"""Applies a marker's request to each step of a job, and takes the measurements that it asks for."""

from collections.abc import Sequence
from dataclasses import replace

from mrlab.checking.planning import cuts_at, may_cut
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import size_of
from mrlab.checking.step_run import SIMPLEST, Crash, StepRun, TrialConditions
from mrlab.course.observation import RunRequest
from mrlab.engines.local.conditions import CombinerUse, ValueOrder
from mrlab.engines.local.plan import Builtin
from mrlab.model.job import REDUCES
from mrlab.model.result import FRAMEWORK
from mrlab.task_hook.in_task import MEASURE_MEMORY, MEMORY_COUNTERS

# hadoop/src/trials/JobRunner.java reads this property.
_OVERRULE_ONE_REDUCER = "mrlab.overrule.one.reducer"
# Each split costs a process. Input in more files than this has several mappers anyway.
_MOST_FILES_CUT = 3
# The first round of a loop reads the input and the second does not. Later rounds only bring other data.
_ROUNDS_VARIED = 2


def prepare(request: RunRequest, run: StepRun) -> StepRun:
    variation, step = request.variation, run.step
    conditions = replace(SIMPLEST, order=variation.order, combiner=variation.combiner)
    if request.measure == "memory":
        step = replace(step, properties={**step.properties, MEASURE_MEMORY: "true"})
    if (step.round or 1) > _ROUNDS_VARIED:
        return replace(run, step=step, conditions=_without_rarities(conditions))

    if variation.overrules_reducers and run.is_java:
        step = replace(step, properties={**step.properties, _OVERRULE_ONE_REDUCER: str(variation.reducers)})
    elif variation.overrules_reducers and step.reducers == 1:
        step = replace(step, properties={**step.properties, REDUCES: str(variation.reducers)})
    # The JVM knows for itself which files may be cut.
    is_cuttable = run.is_java or may_cut(run, size_of(run.source))
    conditions = replace(
        conditions,
        cuts=None if variation.splits is None or not is_cuttable else _uneven_cuts(run, variation.splits),
        empty_split=variation.empty_split and is_cuttable,
        reducers=variation.reducers,
    )
    return replace(run, step=step, conditions=conditions)


def _without_rarities(conditions: TrialConditions) -> TrialConditions:
    """Keeps only what work that has the right values may depend on, so that many runs share their later rounds."""
    return replace(
        conditions,
        order=conditions.order if conditions.order is ValueOrder.DEFAULT else ValueOrder.ASCENDING,
        combiner=conditions.combiner if conditions.combiner is CombinerUse.NEVER else CombinerUse.ONCE,
    )


def _uneven_cuts(run: StepRun, splits: int) -> tuple[int, ...]:
    """An average of equal shares would be right by luck."""
    largest = sorted(run.source, key=lambda file: -len(file.lines))[:_MOST_FILES_CUT]
    return cuts_at(largest, *((number / splits) ** 1.5 for number in range(1, splits)))


def reducer_count(run: StepRun) -> int:
    return max((job.reducers for job in run.hadoop_jobs), default=0) if run.is_java else run.keys.reducers


def idle_reducer_crash(runner: TrialRunner, runs: Sequence[StepRun]) -> Crash | None:
    for run in (run for run in runs if reducer_count(run) > 1 and not run.is_later_round):
        # A driver's jobs are starved one kind at a time, since the later ones would also lose their input.
        for kind in sorted({job.kind for job in run.hadoop_jobs if job.reducers > 1}) or [0]:
            starved = runner.run_step(replace(run, conditions=replace(run.conditions, starved=True, job=kind)))
            is_that_job = not run.is_java or starved.hadoop_jobs[-1].kind == kind
            if starved.crash and starved.crash.incident.role == "reducer" and is_that_job:
                return starved.crash
    return None


def shuffled_records(runner: TrialRunner, run: StepRun) -> int:
    """A task could set Hadoop's counter to any value, so its records are really counted."""
    if run.is_java:
        return sum(job.shuffled for job in run.hadoop_jobs)
    if not run.keys.reducers:
        return 0
    if run.plan.reducer is Builtin.AGGREGATE:  # It brings its own combiner, which would go with it.
        return run.counters[FRAMEWORK]["Reduce input records"]
    return len(runner.reduce(run.with_reducer(None)).rows)


def held_bytes(runs: Sequence[StepRun]) -> int | None:
    return max((size for run in runs for size in run.counters.get(MEMORY_COUNTERS, {}).values()), default=None)
