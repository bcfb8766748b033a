"""Varies the number of reducers in a Java job, unless its driver or its partitioner fixes that."""

from collections import Counter
from collections.abc import Sequence

from mrlab.checking.compare import compare
from mrlab.checking.experiment import Experiments
from mrlab.checking.sample import Source
from mrlab.checking.topic import Cause, Fault
from mrlab.checking.topics import reducers
from mrlab.checking.topics.java.base import JavaTopic, as_line, cause_in, is_one_job, trace_of, vanishes
from mrlab.checking.topics.java.static_fields import static_state
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.jvm.trace import JobTrace
from mrlab.text import counted

_ONE_REDUCER = "`job.setNumReduceTasks(1)`"

PER_REDUCER = reducers.PER_REDUCER._replace(
    fix=f"If something is left over from the key before, reset it at the start of `reduce`: one reducer would keep "
    f"that fault. If the keys must meet, call {_ONE_REDUCER} in the driver, or add a job that merges the shares."
)
EXTRA_ROW = reducers.EXTRA_ROW._replace(
    explanation="The row comes once from each reducer, whichever keys it gets.",
    fix=f"If it is a heading, add it after the job, or call {_ONE_REDUCER} in the driver.",
)
ORDER_PER_REDUCER = reducers.ORDER_PER_REDUCER._replace(
    explanation="Each reducer's part file is sorted, but the partitioner does not give the reducers their keys in "
    "order, so the files one after the other are not.",
    fix=f"Call {_ONE_REDUCER} in the driver, or write a partitioner that gives each reducer a range of keys.",
)
ILLEGAL_PARTITION = Fault(
    "illegal-partition",
    "The partitioner returns a number that no reducer has",
    "A partition must lie between 0 and the number of reducers less one. With one reducer Hadoop does not ask the "
    "partitioner, so the fault stays hidden. In Java, `%` of a negative hashCode() is negative.",
    "Return a number in that range for every key, as `(hash & Integer.MAX_VALUE) % numPartitions` does.",
)


class JavaReducers(JavaTopic, reducers.Reducers):
    no_trials = "the driver sets the number"
    faults = (PER_REDUCER, EXTRA_ROW, ORDER_PER_REDUCER, ILLEGAL_PARTITION)

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        evidence = experiments.examine(trial, source)
        partition = _illegal_partition(evidence) if evidence else None
        if not evidence or partition is None or partition < 0:
            return evidence
        if trial.varied.reducers == evidence.changed[1].step.reducers:
            return evidence  # This is the number that the user will run with.
        experiments.remarks.add(
            "The partitioner returns numbers of its own choice, so it fails with too few reducers. "
            "Those trials were left out. `job.setNumReduceTasks` in the driver would state the number."
        )
        return None

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        control, varied = evidence.changed
        if _illegal_partition(evidence) is not None:
            return cause_in(evidence, ILLEGAL_PARTITION, "partitioner")
        if control.crash or varied.crash or not is_one_job(varied):
            return self.unexplained(evidence)
        one, several = trace_of(experiments.runner, control), trace_of(experiments.runner, varied)
        rows, more_rows = _rows(one), _rows(several)
        if rows == more_rows and not compare(control.rows, varied.rows, ordered=False) and evidence.order_only:
            return Cause(evidence, ORDER_PER_REDUCER, None)
        if _groups(one) != _groups(several) or rows == more_rows:
            return self.unexplained(evidence)
        if vanishes(experiments, evidence, one_jvm=True):
            return cause_in(evidence, static_state(varied, "reducer"), "reducer")
        repeats_a_row = rows < more_rows and set(rows) == set(more_rows)
        return cause_in(evidence, EXTRA_ROW if repeats_a_row else PER_REDUCER, "reducer")

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return [counted(run.hadoop_job.reducers, "reducer") for run in evidence.changed]


def _illegal_partition(evidence: Evidence) -> int | None:
    reply = evidence.changed[1].java
    return reply.stop.illegal_partition if reply and reply.stop else None


def _rows(trace: JobTrace) -> Counter[bytes]:
    return Counter(as_line(trace.records[at]) for each in trace.stages if each.role == "reducer" for at in each.written)


def _groups(trace: JobTrace) -> Counter[tuple[bytes, ...]]:
    groups = (group for stage in trace.stages if stage.role == "reducer" for group in stage.groups)
    return Counter(tuple(as_line(trace.records[at]) for at in group) for group in groups)
