"""Runs a step as a real pipe test, and says which of a pipe's rules makes its result differ from Hadoop's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.map_output import repeated_keys, without_separator
from mrlab.checking.piping import can_be_piped, shell_variables, with_variables
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import SIMPLEST, PipeRule, StepRun
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.trial import Evidence, Trial
from mrlab.model.failure import Role

ADDED_TAB = Fault(
    "added-tab",
    "A line with no tab gains one on Hadoop, and not in a pipe",
    "Hadoop takes a line with no tab for a key with an empty value, and writes a tab after it. Whatever reads that "
    "line next, the reducer or a later step, finds the tab at the end of its last field.",
    'Strip the tab where the line is read, with `line.rstrip("\\t\\n")`, or write a tab between key and value.',
)
SHELL_VARIABLE = Fault(
    "shell-variable",
    "The job reads a variable of your shell",
    "A script in a pipe sees {}, which is set in your shell. A task on Hadoop sees only the variables that the job "
    "passes to it.",
    "Set it for the tasks with `--env {}=VALUE`, or pass the value as an argument after `--`.",
)
KEY_ORDER = Fault(
    "key-order",
    "Hadoop orders the keys differently from `sort`",
    "In most locales `sort` puts Apple next to apple. Hadoop sorts by bytes, so every capital comes before every "
    "small letter, and this reducer's result depends on that order.",
    "Put keys that belong together into one case in the mapper. `LC_ALL=C sort` gives a pipe Hadoop's order.",
)
LINE_ENDS = Fault(
    "line-ends",
    "A script gets other line ends on Hadoop than in a pipe",
    "Hadoop ends a line at CR, LF or CRLF, in the input and in what a script writes, and hands it on with LF alone, "
    "even the last. It drops a byte-order mark. A pipe passes every byte as it is.",
    'Strip line ends with `line.rstrip("\\r\\n")`, read with the encoding utf-8-sig, and write no CR inside a line.',
)
JOINED_FILES = Fault(
    "joined-files",
    "In a pipe one mapper reads all the files, and on Hadoop it does not",
    "`cat` joins the files, so the mapper cannot tell where one ends, and a last line with no line end runs into the "
    "next file's first. Hadoop never gives two files to one mapper.",
    "Make each line's output depend on that line alone, and test the job with `mrlab run --on local`.",
)
IDLE_OUTPUT = Fault(
    "idle-output",
    "Hadoop drops what a reducer with no input writes",
    "The mappers write nothing for this input. A pipe still shows what the reducer then writes, such as a total of 0.",
    "If that row is wanted, have each mapper write a record that counts for nothing, such as a 0.",
)
_FAULTS = dict(zip(PipeRule, (ADDED_TAB, SHELL_VARIABLE, KEY_ORDER, LINE_ENDS, JOINED_FILES, IDLE_OUTPUT), strict=True))


class PipeTest(Topic):
    name = "pipe"
    title = "the same as in a pipe"
    no_trials = "no step can run as a pipe"
    varies = "whether the job runs on Hadoop or in a pipe"
    changes: ClassVar = {"pipe": "({0})(\\+({0}))*".format("|".join(PipeRule))}
    faults = tuple(_FAULTS.values())

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        run = subject.run
        if run.conditions == SIMPLEST and can_be_piped(run):
            # Nobody joins files that the job keeps whole, or that are different inputs.
            may_join = len(subject.cuttable_files) == len(run.source) and len({file.input for file in run.source}) == 1
            yield self.trial(subject, pipe=tuple(rule for rule in PipeRule if may_join or rule is not PipeRule.CAT))

    def trials_for_a_crash(self, runs: Sequence[StepRun]) -> Iterable[Trial]:
        """Pipes each step up to the crash, and then the whole job."""
        piped = replace(SIMPLEST, pipe=tuple(rule for rule in PipeRule if rule is not PipeRule.CAT))
        targets = [run.key for run in {run.step.number: run for run in runs[::-1]}.values() if can_be_piped(run)]
        whole_job = [None] if len(runs) > 1 and all(map(can_be_piped, runs)) else []
        return [Trial(self.name, target, SIMPLEST, piped, changed="pipe") for target in [*targets, *whole_job]]

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        evidence, rules = experiments.examine(trial, source), trial.varied.pipe
        if evidence and PipeRule.CAT in rules and _tells_files_apart(experiments.runner, evidence.changed[0]):
            others = tuple(rule for rule in rules if rule is not PipeRule.CAT)
            evidence = experiments.examine(trial.but(pipe=others), source) if others else None
        if evidence and evidence.order_only:
            experiments.forgiven.add("A pipe may give these rows in another order. `LC_ALL=C sort` sorts like Hadoop.")
            return None
        return evidence

    def sharpen(self, experiments: Experiments, evidence: Evidence) -> Evidence:
        """Applies one rule of the pipe at a time."""
        trials = (evidence.trial.but(pipe=(rule,)) for rule in evidence.trial.varied.pipe)
        return next(filter(None, (self.examine(experiments, trial, evidence.source) for trial in trials)), evidence)

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        rule, *others = evidence.trial.varied.pipe
        if others:
            return self.unexplained(evidence)
        fault, role = _FAULTS[rule], _role(rule, evidence.changed[0])
        if rule is PipeRule.VARIABLES:
            if not (name := _deciding_variable(experiments, evidence)):
                return self.unexplained(evidence)
            fault = fault._replace(explanation=fault.explanation.format(name), fix=fault.fix.format(name))
        return Cause(evidence, fault, role if evidence.step else None)

    def caveat(self, cause: Cause) -> str | None:
        if _harms_the_job(cause.evidence):
            return None
        return f"{cause.fault.explanation} So your pipe test misleads, and the job may still be right on Hadoop."

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "on Hadoop", "in a pipe"

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        if run.step.number < len(runner.job.steps) and not run.crash and not _reducer_reads_bare_lines(run):
            return "next step", [run.rows]
        if not run.keys.reducers or (run.crash and run.crash.incident.role == "mapper"):
            return "reducer", []
        # Without this, a CR at the end of a line would not show.
        parts = runner.run_step(run.with_reducer(None)).parts
        return "reducer", [[line.replace(b"\r", rb"\r") for part in parts for line in part.lines]]


def _harms_the_job(evidence: Evidence) -> bool:
    """False where it may be the pipe's result that is wrong."""
    if evidence.crash:
        return evidence.control[-1].crash is not None
    (rule, *others), (hadoop, piped) = evidence.trial.varied.pipe, evidence.changed
    if rule is PipeRule.CASE:
        return repeated_keys(hadoop) > repeated_keys(piped)
    if rule is PipeRule.TABS and not others:
        # A script that counts on the tab keeps the line end in its key in a pipe, which breaks each row in two.
        same_text = b"".join(hadoop.rows).replace(b"\t", b"") == b"".join(piped.rows).replace(b"\t", b"")
        return not (same_text and len(piped.rows) > len(hadoop.rows))
    return rule is PipeRule.VARIABLES


def _reducer_reads_bare_lines(run: StepRun) -> bool:
    return bool(run.keys.reducers and run.streaming.reducer and without_separator(run))


def _role(rule: PipeRule, run: StepRun) -> Role | None:
    if rule is PipeRule.CAT:
        return "mapper"
    if rule in (PipeRule.CASE, PipeRule.IDLE) or (rule is PipeRule.TABS and _reducer_reads_bare_lines(run)):
        return "reducer"
    return None


def _tells_files_apart(runner: TrialRunner, run: StepRun) -> bool:
    """True if the mapper needs its file's name, which no pipe can give it."""
    renamed = tuple(replace(file, path=run.source[0].path) for file in run.source)
    return runner.map(replace(run, source=renamed)).map_lines != run.map_lines


def _deciding_variable(experiments: Experiments, evidence: Evidence) -> str | None:
    """Halves the shell's variables until one is left that changes Hadoop's outcome by itself."""
    variables, trial, usual = shell_variables(), evidence.trial, evidence.control[-1]

    def changes_outcome(names: Sequence[str]) -> bool:
        edit = partial(with_variables, variables={name: variables[name] for name in names})
        last = experiments.run(trial, evidence.source, trial.control, edit)[-1]
        return bool(last.crash) != bool(usual.crash) or experiments.differ(usual, last) is not None

    names = sorted(variables)
    while len(names) > 1:
        first, second = names[: len(names) // 2], names[len(names) // 2 :]
        names = first if changes_outcome(first) else second
    return names[0] if names and changes_outcome(names) else None
