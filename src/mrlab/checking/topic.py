"""What a topic of `mrlab check` provides. Each file in topics/ has one topic's trials, causes and text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import Effort, StepUnderTest
from mrlab.checking.remedies import Remedy
from mrlab.checking.report import Finding, Run
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source, rows_of
from mrlab.checking.step_run import StepRun
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.jvm.protocol import Place
from mrlab.model.failure import Role


class Fault(NamedTuple):
    """A kind of fault, in a learner's words. The JSON report calls its name the `lesson`."""

    name: str
    title: str
    explanation: str
    fix: str

    def with_facts(self, **facts: str) -> "Fault":
        """Fills in the placeholders of its explanation and its fix."""
        return self._replace(explanation=self.explanation.format(**facts), fix=self.fix.format(**facts))


@dataclass(frozen=True)
class Cause:
    evidence: Evidence
    fault: Fault
    # This is the script to correct, if one is to blame.
    role: Role | None
    # In a Java step, this is the code to correct.
    place: Place | None = None


class Suspicion(NamedTuple):
    """Something that shows without a trial, and is reported as a warning."""

    fault: Fault
    step: int | None = None
    role: Role | None = None
    place: Place | None = None


UNEXPLAINED = Fault(
    "unexplained",
    "The result changes with {}",
    "The two runs below differ only in {}. No experiment confirmed a cause, so check cannot tell why.",
    "Start from a row that is marked with *. `mrlab explain` shows its way through the job.",
)


class Topic:
    """One thing that Hadoop is free to vary. Only `name` and `title` are required."""

    name: str
    # The report's summary shows the title, and `no_trials` if the job leaves nothing to try.
    title: str
    no_trials = ""
    # This names what the trials vary, where the title does not.
    varies = ""
    # This is the condition that the topic's trials change, and the pattern of the values that --replay takes for it.
    changes: ClassVar[Mapping[str, str]] = {}
    faults: tuple[Fault, ...] = ()
    # True if the topic's faults depend so much on the data that a loop's later rounds get its trials too.
    varies_later_rounds = False
    # This is the script to correct, for a topic with one fault.
    role: Role | None = None
    # A topic takes either streaming steps or Java steps.
    java = False
    # False if the topic's faults show whatever the input is, so that a finding lists no lines.
    depends_on_input = True
    # True if the cause is easier to name on a few lines. Most faults are told apart better on many.
    renames_after_shrinking = False

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        """Yields the step's trials, simplest first."""
        return ()

    def last_trials(self, baseline: Sequence[StepRun], effort: Effort, found_a_fault: bool) -> Iterable[Trial]:
        """Yields trials that run after those of every topic's `trials`."""
        return ()

    def trials_for_a_crash(self, runs: Sequence[StepRun]) -> Iterable[Trial]:
        """Yields trials that may show why a job crashes under all conditions. The last of the runs has crashed."""
        return ()

    def trial(self, subject: StepUnderTest, **conditions: Any) -> Trial:
        """Makes a trial whose two runs differ in the last of these conditions, and share the others."""
        return self.trial_of(subject.run, **conditions)

    def trial_of(self, run: StepRun, **conditions: Any) -> Trial:
        varied = replace(run.conditions, **conditions)
        return Trial(self.name, run.key, run.conditions, varied, [*conditions][-1], java=self.java)

    def probe(self, subject: StepUnderTest, kind: str) -> Trial:
        """Makes a trial that changes no condition. The topic's own `examine` carries it out."""
        return self.probe_of(subject.run, kind)

    def probe_of(self, run: StepRun, kind: str) -> Trial:
        return Trial(self.name, run.key, run.conditions, run.conditions, kind, java=self.java)

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        return experiments.examine(trial, source)

    def sharpen(self, experiments: Experiments, evidence: Evidence) -> Evidence:
        """Returns clearer evidence of the same fault, if further runs give any."""
        return evidence

    def simpler(self, trial: Trial) -> Iterable[Trial]:
        """Yields trials that would make a plainer example."""
        return ()

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        """Names a fault only if an experiment confirms it, and otherwise returns `unexplained`."""
        return Cause(evidence, self.faults[0], self.role)

    def unexplained(self, evidence: Evidence) -> Cause:
        name, title, explanation, fix = UNEXPLAINED
        varied = self.varies or self.title
        return Cause(evidence, Fault(name, title.format(varied), explanation.format(varied), fix), None)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        """True if the other difference vanishes once this topic's cause is held still. It is then left out."""
        return False

    def remedies(self, cause: Cause) -> Iterable[Remedy]:
        """Yields settings that may mend the fault, the best first. The finding names the first that does."""
        return ()

    def caveat(self, cause: Cause) -> str | None:
        """Returns an explanation that makes the finding a warning, if the job's own settings keep the fault away."""
        return None

    def warnings(self, baseline: Sequence[StepRun], found: Sequence[Finding]) -> Iterable[Suspicion]:
        return ()

    def reducers_that_show(self, experiments: Experiments, evidence: Evidence, source: Source) -> int | None:
        """Returns a value of --reducers with which a plain `mrlab run` may show the fault."""
        return None

    def labels(self, evidence: Evidence) -> Sequence[str]:
        """Returns the headings of a finding's two sides."""
        raise NotImplementedError

    def sides(self, evidence: Evidence) -> list[Run] | None:
        """Returns a finding's two sides, for a topic whose evidence is not the results of two runs."""
        return None

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        """Returns what each task read, at the stage where the two runs part."""
        if run.crash and run.crash.incident.role != "reducer":
            return "reducer", []
        return "reducer", [rows_of((part,)) for part in runner.reduce(run.with_reducer(None)).parts]

    def describe(self, trials: Sequence[Trial]) -> str:
        """Says in a few words what was tried, for the report's summary."""
        return ""
