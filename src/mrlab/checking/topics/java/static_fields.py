"""Finds a static field through which the driver or a task tries to tell another task something."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.report import Finding
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault, Suspicion
from mrlab.checking.topics.java.base import JavaTopic, in_words, remarks_of
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.jvm.protocol import Remark
from mrlab.model.failure import Role
from mrlab.text import listed, shortened

_OWN_JVM = (
    "On a cluster the driver and each task have a JVM of their own, with their own static fields. "
    "Only a local run in an IDE shares them."
)
_FIXES = {
    "from the driver": "Call `conf.set(name, value)` before `Job.getInstance(conf)`, and read it in `setup` with "
    "`context.getConfiguration().get(name)`. Put anything large in a file, and read that in `setup`.",
    "to the driver": "Count with `context.getCounter(group, name).increment(1)`, and read `job.getCounters()` after "
    "the job. Write anything else to the job's output.",
    "between tasks": "Write it as a record, under a key that brings it to the reducer which needs it. For a total over "
    "all the input, run a job that counts it first, and pass it on with `conf.set`.",
}

STATIC_FIELD = Fault(
    "static-field",
    "A static field is shared between tasks",
    f"{_OWN_JVM} {{writer}} changes `{{field}}` ({{written_at}}), and {{reader}} still finds {{value}} in it.",
    "{fix}",
)
# The topics that vary the splits and the reducers find this one.
STATIC_STATE = Fault(
    STATIC_FIELD.name,
    STATIC_FIELD.title,
    f"{_OWN_JVM} With that sharing these two runs agree, so a task here counts on what another has left in one."
    "{changed}",
    "Leave to one reducer what needs all the records: give them one key, or call `job.setNumReduceTasks(1)`.",
)


class StaticFields(JavaTopic):
    name = "static-fields"
    title = "each task in its own JVM"
    no_trials = "the job has no Java"
    changes: ClassVar = {"one_jvm": ""}
    faults = (STATIC_FIELD, STATIC_STATE)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        yield self.trial(subject, one_jvm=True)

    def trials_for_a_crash(self, runs: Sequence[StepRun]) -> Iterable[Trial]:
        return [self.trial_of(runs[-1], one_jvm=True)] if runs[-1].java else []

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        """A right job may go wrong in one JVM, as when each task adds to a static list. That is no finding."""
        apart = experiments.run(trial, source, trial.control, until=trial.target)[-1]
        evidence = experiments.examine(trial, source) if remarks_of(apart, "static-field") else None
        return evidence if evidence and not evidence.varied[-1].crash else None

    def sharpen(self, experiments: Experiments, evidence: Evidence) -> Evidence:
        return evidence

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        run = evidence.changed[0]
        # What only the driver reads is often just printed, so a task's reading is the likelier cause.
        remark = min(remarks_of(run, "static-field"), key=lambda each: each.facts["reader"] == "driver")
        return Cause(evidence, _fault(remark, run), None, remark.place)

    def warnings(self, baseline: Sequence[StepRun], found: Sequence[Finding]) -> Iterable[Suspicion]:
        """The stale value may make no difference on this input, or only to what the driver prints."""
        for number, run in {run.step.number: run for run in baseline}.items():
            if not any((finding.topic, finding.step) == (self.name, number) for finding in found):
                for remark in remarks_of(run, "static-field")[:1]:
                    yield Suspicion(_fault(remark, run), number, place=remark.place)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "on a cluster", "in one JVM, as in an IDE"

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return "reducer", []


def static_state(run: StepRun, role: Role) -> Fault:
    names = [f"`{name}`" for name in run.hadoop_job.changed_statics.get(role, ())]
    return STATIC_STATE.with_facts(changed=f" The {role} changes {listed(names)}." if names else "")


def _fault(remark: Remark, run: StepRun) -> Fault:
    facts = remark.facts

    def actor(side: str) -> str:
        in_one_of_several = facts[side] != "driver" and len(run.hadoop_jobs) > 1
        return f"the {facts[side]}" + (f" of job {facts[f'{side}_job']}" if in_one_of_several else "")

    direction = "between tasks"
    if "driver" in (facts["writer"], facts["reader"]):
        direction = "from the driver" if facts["writer"] == "driver" else "to the driver"
    return STATIC_FIELD.with_facts(
        writer=actor("writer").capitalize(),
        reader=actor("reader"),
        field=facts["field"],
        value=f"`{shortened(facts['value'], 60)}`" if facts["value"] else "an empty text",
        written_at=in_words(remark.other_place),
        fix=_FIXES[direction],
    )
