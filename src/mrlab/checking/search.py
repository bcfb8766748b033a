"""Runs the planned trials, topics side by side, and gathers the evidence."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any

from mrlab.checking.experiment import Experiments
from mrlab.checking.report import Check, Finding
from mrlab.checking.sample import Source
from mrlab.checking.step_run import HADOOP_DEFAULTS, SIMPLEST, PipeRule, StepRun, TrialConditions
from mrlab.checking.topics import topic_of, topics_for
from mrlab.checking.trial import CONDITION_NAMES, Evidence, Trial
from mrlab.model.errors import UsageError
from mrlab.model.job import JavaStep

# No trial starts after this many times the limit for one step.
PATIENCE = 12


@dataclass
class Search:
    experiments: Experiments
    source: Source
    pool: Executor
    evidence: list[Evidence] = field(default_factory=list)
    planned: list[Trial] = field(default_factory=list)
    done: list[Trial] = field(default_factory=list)
    # These are the trials that there was no time for.
    left: list[Trial] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._deadline = time.monotonic() + PATIENCE * self.experiments.runner.timeout

    def run(self, series: Iterable[Sequence[Trial]]) -> None:
        """Runs each series of trials until one of them shows a fault of its own topic."""
        series = list(series)
        self.planned += (trial for trials in series for trial in trials)
        for found in self.pool.map(self.first_evidence, series):
            self.evidence += found

    def summary(self, findings: Sequence[Finding], replaying: bool) -> Iterator[Check]:
        """Says of each topic what was tried, and how it went."""
        by_name = {topic.name: topic for topic in topics_for(self.experiments.runner.job.steps)}
        for topic in (topic for topic in by_name.values() if topic.no_trials):
            trials = [trial for trial in self.done if trial.topic == topic.name]
            tried = topic.describe(trials) if trials else ""
            if severities := {finding.severity for finding in findings if finding.topic == topic.name}:
                yield Check(topic=topic.name, status="failed" if "error" in severities else "warned", detail=tried)
            elif any(evidence.topic == topic.name for evidence in self.evidence):
                yield Check(topic=topic.name, status="explained", detail="differs too, from the same cause")
            elif any(trial.topic == topic.name for trial in self.left):
                yield Check(topic=topic.name, status="skipped", detail="the time ran out")
            elif trials:
                yield Check(topic=topic.name, status="passed", detail=tried)
            elif not replaying:
                yield Check(topic=topic.name, status="skipped", detail=topic.no_trials)

    def first_evidence(self, trials: Sequence[Trial]) -> list[Evidence]:
        found = []
        for trial in trials:
            if time.monotonic() > self._deadline:
                self.left.append(trial)
                continue
            self.done.append(trial)
            topic = topic_of(trial)
            if evidence := topic.examine(self.experiments, trial, self.source):
                found.append(topic.sharpen(self.experiments, evidence))
                if evidence.topic == trial.topic or (evidence.crash and evidence.crash.hangs):
                    break
        return found


def parse_trial(text: str, baseline: Sequence[StepRun], base: TrialConditions) -> Trial:
    """Reads the value of --replay, as `str(trial)` wrote it."""
    named = re.search(r"\bstep=(\d{1,9})\b", text, re.ASCII)
    steps = [run.step for run in baseline if not named or run.step.number == int(named[1])]
    topics = {name: topic for topic in topics_for(steps or [baseline[0].step]) for name in topic.changes}
    numbers, values = dict[str, int](), dict[str, Any]()
    for item in text.split(","):
        name, _, value = item.replace("-", "_").partition("=")
        if name in ("step", "round", "job") and re.fullmatch(r"\d{1,9}", value, re.ASCII):
            numbers[name] = int(value)
        elif name in topics and re.fullmatch(topics[name].changes[name], value, re.ASCII):
            item_type, usual = {"cuts": int, "pipe": PipeRule}.get(name), getattr(SIMPLEST, name, 0)
            values[name] = tuple(map(item_type, value.split("+"))) if item_type else type(usual)(value or True)
        else:
            raise UsageError(f"--replay cannot use {item!r} on this job.", "Copy the command from a finding.")
    target = (numbers.get("step", 0), numbers.get("round")) if numbers else None
    if target and all(run.key != target for run in baseline):
        raise UsageError(f"--replay {text} names a step or a round that this job does not run.", "Check the job again.")
    if not values or (not target and list(values) not in (["defaults"], ["pipe"])):
        raise UsageError(f"--replay needs a step and a change, as in step=1,reducers=2, not {text!r}.")
    changed = [*values][-1]
    conditions = {name: value for name, value in values.items() if name in CONDITION_NAMES}
    varied = HADOOP_DEFAULTS if changed == "defaults" else replace(base, job=numbers.get("job", 0), **conditions)
    java = any(isinstance(step, JavaStep) for step in steps) and changed != "pipe"
    return Trial(topics[changed].name, target, base, varied, changed, values.get("reruns", 0), java)
