"""Runs a check from start to end: the baseline, the trials, their causes, and the expected result."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from mrlab.checking.causes import find_cause, one_for_each_fault
from mrlab.checking.experiment import Experiments, both
from mrlab.checking.findings import FindingBuilder
from mrlab.checking.options import Options, run_command
from mrlab.checking.planning import StepUnderTest, effort_for
from mrlab.checking.remedies import first_that_works
from mrlab.checking.report import Check, Finding, Report
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import InputLines, numbered, only, read_source, rows_of, size_of
from mrlab.checking.search import PATIENCE, Search, parse_trial
from mrlab.checking.shrink import smallest
from mrlab.checking.step_run import HADOOP_DEFAULTS, SIMPLEST, Crash, StepRun, TrialConditions
from mrlab.checking.topic import Cause
from mrlab.checking.topics import topic_of, topics_for
from mrlab.checking.topics.crash import HANG
from mrlab.checking.topics.expected import Expected, find_expected
from mrlab.engines.jvm.engine import JvmEngine, jvm_for
from mrlab.engines.local.conditions import CombinerUse, ValueOrder
from mrlab.engines.local.engine import refuse_remote_input
from mrlab.engines.local.splits import cores
from mrlab.engines.requirements import with_local_packages
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError
from mrlab.model.failure import Failure, JobFailed
from mrlab.model.job import StreamingStep
from mrlab.running.run import run_job
from mrlab.text import counted, listed
from mrlab.watcher import Watcher

# If the simplest run crashes, the first of these that does not is the baseline, and some trial will report the crash.
_OTHER_BASES = (
    replace(SIMPLEST, combiner=CombinerUse.ONCE),
    replace(SIMPLEST, order=ValueOrder.DESCENDING),
    replace(SIMPLEST, order=ValueOrder.DEFAULT),
    replace(SIMPLEST, reducers=None),
)


class _JobCrashes(Exception):
    """The job crashes or hangs as it stands, so the check ends with this one finding."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def check_job(request: Request, options: Options, watcher: Watcher | None = None) -> Report:
    """A job that crashes or hangs is a finding. One that cannot be started raises `MrlabError`."""
    watcher = watcher or Watcher()
    with load_job(request, watcher) as job, ThreadPoolExecutor(min(cores() + 1, 8)) as pool:
        refuse_remote_input(job)
        # Installing here tells the user about it, which the trials' own engines would not.
        for step in (step for step in job.steps if isinstance(step, StreamingStep)):
            with_local_packages(step, watcher)
        with jvm_for(job, watcher) as jvm:
            runner = TrialRunner(job, options.timeout, jvm)
            try:
                builder = FindingBuilder(request, options, InputLines(job, options.sample), runner)
                return _Checker(builder, pool, watcher).report()
            finally:
                runner.cancel.set()


class _Checker:
    def __init__(self, builder: FindingBuilder, pool: ThreadPoolExecutor, watcher: Watcher) -> None:
        self._builder, self._pool, self._watcher = builder, pool, watcher
        self._runner, self._options, self._input = builder.runner, builder.options, builder.input
        self._job = self._runner.job
        self._ordered = self._options.ordered or self._job.ordered
        self._effort = effort_for(self._job)
        self._sample = self._input.sample()
        if self._input.shortens_lines and (crash := self._last_run(SIMPLEST).crash) and not crash.hangs:
            self._input.keep_lines_whole()
            self._sample = self._input.sample()
        self._source = self._input.named(self._options.lines) if self._options.lines else self._sample
        self._lines = len(numbered(self._source))
        self._is_whole = self._lines == self._input.lines and not self._input.shortens_lines
        self._notes: list[str] = []
        self._checks: list[Check] = []
        self._findings: list[Finding] = []

    def report(self) -> Report:
        options, request = self._options, self._builder.request
        narrowed = options.replay or options.lines
        if narrowed and options.expect:
            raise UsageError("--expect is for the whole job and input, so it cannot go with --replay or --lines.")
        expected = None if narrowed else find_expected(options.expect, request, self._job, self._notes)
        if not self._is_whole and not options.lines:
            shortened = ", with only the start of each long line" if self._input.shortens_lines else ""
            share = f"{self._lines:,} of {counted(self._input.lines, 'line')}{shortened}"
            self._notes.append(f"The trials ran on a sample: {share}. --sample N takes more.")
        try:
            self._run_trials()
            if expected:
                self._compare_with(expected)
        except _JobCrashes as crashes:
            self._findings.append(crashes.finding)
            self._checks.append(Check(topic=crashes.finding.topic, status="failed", detail=""))
        return Report(
            job=str(request.job),
            steps=len(self._job.steps),
            passed=all(finding.severity != "error" for finding in self._findings),
            ordered=self._ordered,
            input_files=self._input.names,
            input_lines=self._input.lines,
            checked_lines=self._lines,
            checks=self._checks,
            findings=sorted(self._findings, key=lambda finding: finding.severity != "error"),
            notes=self._notes,
        )

    def _run_trials(self) -> None:
        replay = self._options.replay
        self._runner.base = self._base()
        experiments = Experiments(self._runner, self._runner.base, self._ordered)
        topics = topics_for(self._job.steps)
        search = Search(experiments, self._source, self._pool)
        baseline = experiments.baseline(self._source)
        if crash := baseline[-1].crash:
            raise UsageError(f"Step {crash.step} fails on these lines alone.", "Name more lines.")
        self._effort = effort_for(self._job, baseline)
        if replay:
            search.run([[parse_trial(replay, baseline, experiments.base)]])
        else:
            chosen = self._runs_to_vary(baseline)
            subjects = [StepUnderTest(run, self._job, self._effort, self._input.largest) for run in chosen]
            search.run(
                list(topic.trials(subject))
                for subject in subjects
                for topic in topics_for([subject.step])
                if topic.varies_later_rounds or not subject.run.is_later_round
            )
            found = bool(search.evidence)
            search.run([trial] for topic in topics for trial in topic.last_trials(chosen, self._effort, found))
        if not search.evidence:
            self._notes += sorted(experiments.forgiven)
        self._notes += sorted(experiments.remarks)
        causes = one_for_each_fault(search)
        if causes and not replay:
            self._watcher.note("Looking for the smallest example…")
        self._findings += self._pool.map(partial(self._finding, experiments), causes)
        self._checks += search.summary(self._findings, bool(replay))
        if search.left:
            self._notes.append(
                f"{counted(len(search.left), 'trial')} did not start in {PATIENCE * self._options.timeout:g} s. "
                "Lower --sample, or raise --timeout."
            )
        for topic in () if replay else topics:
            warnings = list(topic.warnings(baseline, self._findings))
            self._findings += (self._builder.finding(topic.name, *each, severity="warning") for each in warnings)

    def _runs_to_vary(self, baseline: list[StepRun]) -> list[StepRun]:
        """Of a loop, it takes the first round, which reads the input, and the second and the last, which do not."""
        last_round = {run.step.number: run.step.round for run in baseline}
        for loop in self._job.loops:
            rounds = last_round[loop.last] or 1
            varied = [str(number) for number in sorted({1, min(2, rounds), rounds})]
            which = f"round {varied[0]}" if rounds == 1 else f"rounds {listed(varied)}"
            self._notes.append(
                f"The loop that ends with step {loop.last} ran {counted(rounds, 'round')}. The trials varied {which}."
            )
        return [run for run in baseline if run.step.round in (1, 2, last_round[run.step.number])]

    def _last_run(self, conditions: TrialConditions) -> StepRun:
        return self._runner.run_under(self._sample, conditions)[-1]

    def _base(self) -> TrialConditions:
        """Returns the conditions of the baseline, which are the simplest unless the job crashes under those."""
        # The baseline uses one core, so the other can do a run that will be needed later.
        run_ahead = self._effort.thorough and not self._options.replay
        simplest, usual = both(
            lambda: self._last_run(SIMPLEST), lambda: self._last_run(HADOOP_DEFAULTS) if run_ahead else None
        )
        if not (simplest and (crash := simplest.crash)):
            return SIMPLEST
        if crash.hangs and (not usual or usual.crash):
            raise _JobCrashes(self._builder.from_hang(crash))
        if crash.incident.role == "reducer" or crash.step > 1 or (simplest.java and len(simplest.java.jobs) > 1):
            for conditions in _OTHER_BASES:
                if not self._last_run(conditions).crash:
                    return conditions
        if not crash.hangs:
            self._look_for_a_reason()
        self._run_on_whole_input()
        if size_of(self._sample) < self._input.size:
            raise UsageError(
                f"The job runs on the whole input, but step {crash.step} fails on a sample of its lines.",
                f"Check a small input that is complete in itself, or all of this with --sample {self._input.lines}.",
            )
        raise _JobCrashes(self._crash_finding(self._builder.failure(crash), crash))

    def _look_for_a_reason(self) -> None:
        """Ends the check with a topic's finding, if one can say why the job crashes: it works in a pipe, for one."""
        experiments = Experiments(self._runner, SIMPLEST, self._ordered)
        runs = experiments.baseline(self._source)
        trials = [trial for topic in topics_for(self._job.steps) for trial in topic.trials_for_a_crash(runs)]
        for evidence in Search(experiments, self._source, self._pool).first_evidence(trials):
            if evidence.control[-1].crash:
                raise _JobCrashes(self._finding(experiments, find_cause(experiments, evidence)))

    def _crash_finding(self, failure: Failure, crash: Crash) -> Finding:
        """Where the advice is to skip a heading, it tries that."""
        tried_fix = None
        if (advised := re.search(r"--skip-lines (\d+)", failure.advice)) and not self._builder.request.skip_lines:
            rest = only(self._sample, [number for file in self._sample for number in file.numbers[int(advised[1]) :]])
            if rest and not self._runner.run_under(rest, HADOOP_DEFAULTS)[-1].crash:
                tried_fix = f"`{advised[0]}`"
        return self._builder.from_failure(failure, crash, tried_fix)

    def _run_on_whole_input(self) -> list[bytes]:
        """Returns the rows that `mrlab run --on local` gives. The time limit grows with the input."""
        if not self._is_whole:
            self._watcher.note("Running the job on the whole input…")
        seconds = self._options.timeout * max(1, self._input.size / max(size_of(self._source), 1))
        with JvmEngine(self._runner.jvm, conditions=HADOOP_DEFAULTS, time_limit=seconds) as engine:
            try:
                return rows_of(read_source(run_job(self._job, engine).texts))
            except JobFailed as failed:
                assert failed.step_failure and failed.step_failure.step
                crash = Crash(failed.step_failure.step.number, failed.step_failure.incident)
                finding = self._builder.from_hang(crash) if crash.hangs else self._crash_finding(failed.failure, crash)
                raise _JobCrashes(finding) from None

    def _finding(self, experiments: Experiments, cause: Cause) -> Finding:
        more: dict[str, str | None] = {}
        if not self._options.replay:
            more["run_command"] = self._run_command(experiments, cause)
            more["tried_fix"] = self._tried_fix(experiments, cause)
            cause = smallest(experiments, cause, self._effort.shrink_attempts)
        if caveat := topic_of(cause.evidence).caveat(cause):
            more |= {"severity": "warning", "explanation": caveat}
        return self._builder.from_cause(cause, self._source, **more)

    def _tried_fix(self, experiments: Experiments, cause: Cause) -> str | None:
        evidence = cause.evidence
        remedies = () if cause.fault is HANG else topic_of(evidence).remedies(cause)
        remedy = first_that_works(experiments, remedies, evidence.trial, self._source)
        return str(remedy) if remedy else None

    def _run_command(self, experiments: Experiments, cause: Cause) -> str | None:
        """Returns a plain `mrlab run` that shows the fault, which the user can also try on the cluster."""
        evidence = cause.evidence
        if not self._is_whole or not self._effort.thorough or cause.fault is HANG:
            return None
        if not (count := topic_of(evidence).reducers_that_show(experiments, evidence, self._source)):
            return None
        one, several = (self._last_run(replace(HADOOP_DEFAULTS, reducers=number)) for number in (1, count))
        shows = several.crash if evidence.crash else not several.crash and experiments.differ(one, several)
        return run_command(self._builder.request, count) if shows and not one.crash else None

    def _compare_with(self, expected: Expected) -> None:
        usual = self._last_run(HADOOP_DEFAULTS) if self._is_whole else None
        if usual and usual.crash and any(run.failed for finding in self._findings for run in finding.runs):
            self._checks.append(Check(topic="expected", status="explained", detail="the job has no result"))
            return
        rows = usual.rows if usual and not usual.crash else self._run_on_whole_input()
        if expected.has_lost_its_tabs(rows):
            self._notes.append(f"{expected.name} has no tabs, so its spaces were taken to stand for them.")
        if mismatch := expected.check(rows, self._ordered):
            self._findings.append(self._builder.from_mismatch(expected, mismatch))
        detail = f"{expected.name}, {counted(len(expected.rows), 'row')}"
        self._checks.append(Check(topic="expected", status="failed" if mismatch else "passed", detail=detail))
