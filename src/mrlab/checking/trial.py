"""A trial runs a job twice, with one condition changed in one step. If the results differ, they are evidence."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import Any

from mrlab.checking.compare import Difference
from mrlab.checking.sample import Source
from mrlab.checking.step_run import SIMPLEST, Crash, StepKey, StepRun, TrialConditions

CONDITION_NAMES = [each.name for each in fields(TrialConditions)]


@dataclass(frozen=True)
class Trial:
    topic: str
    # This is the step and round that the trial changes. With None, it changes every step.
    target: StepKey | None
    # The other steps run under `base`.
    base: TrialConditions
    varied: TrialConditions
    # This names the one condition in which the two runs differ, or the topic's own kind of trial.
    changed: str
    reruns: int = 0
    # True if it belongs to the topic of that name for Java steps.
    java: bool = False

    @property
    def control(self) -> TrialConditions:
        if self.changed not in CONDITION_NAMES:
            return self.base
        return replace(self.varied, **{self.changed: getattr(SIMPLEST, self.changed)})

    @property
    def background(self) -> list[str]:
        """Names the conditions that both runs share, and that differ from the baseline's."""
        return [name for name in CONDITION_NAMES if getattr(self.control, name) != getattr(self.base, name)]

    def but(self, **conditions: Any) -> "Trial":
        return replace(self, varied=replace(self.varied, **conditions))

    def __str__(self) -> str:
        """Writes the trial as --replay takes it, such as step=1,cuts=3+7,combiner=1."""
        items = [f"{name}={value}" for name, value in zip(("step", "round"), self.target or (), strict=False) if value]
        for name in (*self.background, self.changed):
            value = self.reruns if name == "reruns" else getattr(self.varied, name, True)
            text = "+".join(map(str, value)) if isinstance(value, tuple) else value
            items.append(name.replace("_", "-") + ("" if value is True else f"={text}"))
        return ",".join(items)


@dataclass(frozen=True)
class Evidence:
    """Two runs that should agree, and do not. Each ends with the step that gave its result, or that crashed."""

    trial: Trial
    source: Source
    control: list[StepRun]
    varied: list[StepRun]
    # There is no difference if one of the runs crashed.
    difference: Difference | None = None
    # True if a reducer was given a key that no mapper wrote.
    made_up: bool = False

    @property
    def crash(self) -> Crash | None:
        return self.varied[-1].crash or self.control[-1].crash

    @property
    def topic(self) -> str:
        """A task that crashes with no input has its own topic, whichever trial left it with none."""
        if self.crash and self.crash.idle:
            return "idle-reducer" if self.crash.incident.role == "reducer" else "empty-split"
        return self.trial.topic

    @property
    def step(self) -> int:
        """Gives the number of the step at fault, or 0 if the trial changed every step."""
        if self.crash and self.crash.idle:
            return self.crash.step
        return self.trial.target[0] if self.trial.target else 0

    @property
    def changed(self) -> tuple[StepRun, StepRun]:
        """Gives the two runs of the step that the trial changed."""
        index = next((index for index, run in enumerate(self.control) if run.key == self.trial.target), 0)
        return self.control[index], self.varied[index]

    @property
    def is_one_run(self) -> bool:
        """True if a single run shows the fault, and stands for both."""
        return self.control is self.varied

    @property
    def order_only(self) -> bool:
        return self.difference is not None and self.difference.order_only

    @property
    def is_permutation(self) -> bool:
        """True if the changed step's rows differ only in the order of their words."""
        control, varied = (
            sorted(sorted(re.findall(rb"(?<!\w)-?\d+\.\d+|(?<!\w)-\d+|[\w\x80-\xff]+", row)) for row in run.rows)
            for run in self.changed
        )
        return control == varied and not self.crash and not self.order_only

    @property
    def symptom(self) -> Hashable:
        """A smaller example shows the same fault only if it has the same symptom."""
        if crash := self.crash:
            return self.topic, crash.step, crash.incident.role, crash.incident.ending, crash.error_name
        return self.topic, self.order_only, self.made_up
