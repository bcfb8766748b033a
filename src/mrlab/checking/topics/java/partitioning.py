"""Tests that the keys which a Java job's comparators put in one group also go to one reducer."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.report import Finding
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault, Suspicion
from mrlab.checking.topics.java.base import JavaTopic, cause_in, is_one_job, remarks_of, simple_name, vanishes
from mrlab.checking.topics.splits import fine_cuts
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.jvm.protocol import JobRun
from mrlab.text import counted

NO_HASH_CODE = Fault(
    "no-hash-code",
    "The key has no hashCode()",
    "Hadoop chooses a key's reducer by its hashCode(). {key} has only Object's, which goes by the object and not by "
    "its fields, so equal keys can go to different reducers. With one reducer that never shows.",
    "Override hashCode() in {key}, from the fields that compareTo() compares.",
)
HASH_DISAGREES = Fault(
    "hash-disagrees",
    "Keys that compare as equal have different hash codes",
    "Hadoop chooses a key's reducer by its hashCode(), and groups keys by comparing them. Here keys of one group go "
    "to different reducers, and each reducer sees only a piece of it.",
    "Work out hashCode() from just what is compared. For an enum use ordinal(), and for an array Arrays.hashCode(): "
    "their own hash codes differ from task to task.",
)
GROUP_NOT_PARTITIONED = Fault(
    "group-split",
    "The grouping comparator joins keys that go to different reducers",
    "A grouping comparator works inside one reducer. Hadoop has chosen that reducer before, by the hash code of the "
    "whole key, so each reducer sees only a piece of the group.",
    "Set a partitioner that looks only at the part of the key that the grouping comparator compares.",
)
PARTITIONER_SPLITS = Fault(
    "group-split",
    "The partitioner sends one group to several reducers",
    "Each of them then calls `reduce` on its own piece of the group.",
    "Partition only on what the group's keys share. If the pieces are meant, state the number of reducers with "
    "`job.setNumReduceTasks` in the driver.",
)


class Partitioning(JavaTopic):
    name = "partitioning"
    title = "a group has one reducer"
    no_trials = "Hadoop's own classes see to that"
    varies = "which reducer gets a key"
    changes: ClassVar = {"together": ""}
    faults = (NO_HASH_CODE, HASH_DISAGREES, GROUP_NOT_PARTITIONED, PARTITIONER_SPLITS)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if not any(map(_may_split_a_group, subject.run.hadoop_jobs)):
            return
        # A mapper that fills one key object again and again gives all its keys one hash code, so it takes several.
        for cuts in dict.fromkeys([(), fine_cuts(subject)]):
            for count in subject.reducer_counts()[:2] or [1]:
                yield self.trial(subject, cuts=cuts, reducers=count, together=True)

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        run = evidence.changed[0]
        job = run.hadoop_job
        if not is_one_job(run):
            return self.unexplained(evidence)
        if not job.partitions_by_hash:
            return cause_in(evidence, PARTITIONER_SPLITS, "partitioner")
        if job.grouping_comparator:
            return cause_in(evidence, GROUP_NOT_PARTITIONED, "grouping")
        if any(remark.place.class_name == job.key_class for remark in remarks_of(run, "no-hash-code")):
            return cause_in(evidence, _without_hash_code(job.key_class), "key")
        return cause_in(evidence, HASH_DISAGREES, "key")

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        return other.step == own.evidence.step and vanishes(experiments, other, together=True)

    def warnings(self, baseline: Sequence[StepRun], found: Sequence[Finding]) -> Iterable[Suspicion]:
        """This input may have no two equal keys, and other input will."""
        for run in {run.step.number: run for run in baseline}.values():
            if any((finding.topic, finding.step) == (self.name, run.step.number) for finding in found):
                continue
            partitioned = {job.key_class for job in run.hadoop_jobs if _may_have_several_reducers(job)}
            for place in (remark.place for remark in remarks_of(run, "no-hash-code")):
                if place.class_name in partitioned:
                    yield Suspicion(_without_hash_code(place.class_name), run.step.number, place=place)

    def reducers_that_show(self, experiments: Experiments, evidence: Evidence, source: Source) -> int | None:
        return evidence.trial.varied.reducers

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return counted(evidence.changed[0].hadoop_job.reducers, "reducer"), "if each group had one reducer"


def _may_have_several_reducers(job: JobRun) -> bool:
    return job.reducers > 1 or (job.reducers == 1 and not job.fixed_reducers)


def _may_split_a_group(job: JobRun) -> bool:
    if not job.partitions_by_hash:
        return job.reducers > 0 and not job.fixed_reducers
    is_own = job.grouping_comparator or job.sort_comparator or not job.key_class.startswith("org.apache.hadoop.io.")
    return bool(is_own) and _may_have_several_reducers(job)


def _without_hash_code(key_class: str) -> Fault:
    return NO_HASH_CODE.with_facts(key=simple_name(key_class))
