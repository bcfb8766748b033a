"""A check from start to end: the baseline, the trials, their causes, and the expected result."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

from mrlab.engines.base import Watcher
from mrlab.engines.local.splits import cores
from mrlab.model.errors import UsageError
from mrlab.model.job import StreamingStep
from mrlab.model.jobfile import read_job_file
from mrlab.model.paths import own_command
from mrlab.model.properties import Settings
from mrlab.tools.check.bench import Bench, StepRun
from mrlab.tools.check.causes import Cause, find_cause, one_for_each_fault
from mrlab.tools.check.expected import Expected, find_expected
from mrlab.tools.check.experiment import Experiments, both
from mrlab.tools.check.findings import Writer, text
from mrlab.tools.check.keys import lacks_sort_field, without_separator
from mrlab.tools.check.lessons import LESSONS
from mrlab.tools.check.options import Options, run_command
from mrlab.tools.check.planning import THOROUGH, THRIFTY, Planner, count_with_idle_reducer
from mrlab.tools.check.report import Check, Finding, Report, counted
from mrlab.tools.check.sample import Input, numbered
from mrlab.tools.check.search import PATIENCE, Search
from mrlab.tools.check.shrink import smallest
from mrlab.tools.check.summary import summarize
from mrlab.tools.check.trial import DEFAULTS, Setup, Topic, Trial
from mrlab.tools.check.whole_input import Crashed, run_whole
from mrlab.tools.jobs import find_job
from mrlab.tools.prepare import Prepared, Request, prepare

_OF_SPLITS = (Topic.SPLITS, Topic.EMPTY_SPLIT)
# If the pipe test crashes, the first of these that does not is the baseline, and the crash is some trial's finding.
_OTHER_BASES = (Setup(combiner="1"), Setup(order="descending"), Setup(order="default"), Setup(reducers=0))


def check(request: Request, options: Options, watcher: Watcher | None = None) -> Report:
    """A job that crashes or hangs is a finding. One that cannot be started raises `MrlabError`."""
    watcher = watcher or Watcher()
    if any(entry.java for entry in read_job_file(find_job(request.job, Watcher())).step):
        raise UsageError(
            f"{request.job} has a Java step, and check runs jobs on the local engine, which has no Java.",
            f"It takes streaming and mrjob jobs. For this one, compare `{own_command()} run` with --reducers 1 and 3.",
        )
    with prepare(request, watcher) as prepared, ThreadPoolExecutor(min(cores() + 1, 8)) as pool:
        bench = Bench(
            [step for step in prepared.local_steps(watcher) if isinstance(step, StreamingStep)], options.timeout
        )
        try:
            return _Checker(Writer(request, options, prepared, Input(prepared.inputs), bench), pool, watcher).report()
        finally:
            bench.stop()


class _Checker:
    def __init__(self, writer: Writer, pool: Executor, watcher: Watcher) -> None:
        self._writer, self._pool, self._watcher = writer, pool, watcher
        self._bench, self._options, self._input = writer.bench, writer.options, writer.input
        self._prepared: Prepared = writer.prepared
        self._ordered = self._options.ordered or self._prepared.job.ordered
        self._effort = THRIFTY if self._prepared.uses_mrjob else THOROUGH
        self._replay = Trial.parse(self._options.replay, len(self._bench.steps)) if self._options.replay else None
        self._sample = self._input.sample(self._options.sample)
        self._source = self._input.named(self._options.lines) if self._options.lines else self._sample
        self._lines = len(numbered(self._source))
        self._is_whole = self._lines == self._input.lines
        self._notes: list[str] = []
        self._checks: list[Check] = []
        self._findings: list[Finding] = []

    def report(self) -> Report:
        options, request = self._options, self._writer.request
        narrowed = options.replay or options.lines
        if narrowed and options.expect:
            raise UsageError("--expect is for the whole job and input, so it cannot go with --replay or --lines.")
        expected = None if narrowed else find_expected(options.expect, request, self._prepared, self._notes)
        if not self._is_whole and not options.lines:
            self._notes.append(
                f"The trials ran on a sample: {self._lines:,} of {self._input.lines:,} lines. --sample N takes more."
            )
        try:
            self._try_all(expected)
        except Crashed as crashed:
            crash, failure = crashed.crash, crashed.failure
            self._findings.append(
                self._writer.from_failure(failure, crash) if failure else self._writer.from_hang(crash)
            )
            self._checks.append(Check(topic=Topic.CRASH, status="failed", detail=""))
        return Report(
            job=str(request.job),
            steps=len(self._bench.steps),
            passed=all(finding.severity != "error" for finding in self._findings),
            ordered=self._ordered,
            input_files=self._input.names,
            input_lines=self._input.lines,
            checked_lines=self._lines,
            checks=self._checks,
            findings=sorted(self._findings, key=lambda finding: finding.severity != "error"),
            notes=self._notes,
        )

    def _try_all(self, expected: Expected | None) -> None:
        experiments = Experiments(self._bench, self._base(), self._ordered)
        search = Search(experiments, self._source, self._pool)
        runs = experiments.baseline(self._source)
        if crash := runs[-1].crash:
            raise UsageError(f"Step {crash.step} fails on these lines alone.", "Name more lines.")
        if self._replay:
            search.run([[self._replay]])
        else:
            plans = [Planner(self._bench, run, self._effort, self._input.largest).trials() for run in runs]
            search.run(series for plan in plans for series in plan.values())
            if not search.evidence and self._effort is THOROUGH:
                search.run([[Trial.of(0, defaults=True)]])
            if search.evidence or self._effort is THOROUGH:  # last, so that a clock has had time to move
                search.run([Trial.of(run.number, reruns=1)] for run in runs)
        if experiments.forgave_a_digit and not search.evidence:
            self._notes.append("Some results differ by one in their last decimal digit, which was taken for rounding.")
        causes = one_for_each_fault(list(self._pool.map(lambda each: find_cause(self._bench, each), search.evidence)))
        if causes and not self._replay:
            self._watcher.note("Looking for the smallest example…")
        self._findings += self._pool.map(lambda cause: self._finding(experiments, cause), causes)
        self._checks += summarize(search, self._findings, bool(self._replay))
        if search.left:
            self._notes.append(
                f"{counted(len(search.left), 'trial')} did not start in {PATIENCE * self._options.timeout:g} s. "
                "Lower --sample, or raise --timeout."
            )
        if not self._replay:
            self._findings += self._warnings(runs)
        if expected:
            self._compare_with(expected)

    def _with(self, setup: Setup) -> list[StepRun]:
        return self._bench.run(self._sample, dict.fromkeys(self._bench.steps, setup))

    def _base(self) -> Setup:
        # The baseline is one process at a time, which leaves room for a run that will be needed later.
        ahead = self._effort is THOROUGH and not self._replay
        piped, usual = both(lambda: self._with(Setup()), lambda: self._with(DEFAULTS) if ahead else [])
        if not (crash := piped[-1].crash):
            return Setup()
        if crash.hangs and (not usual or usual[-1].crash):
            raise Crashed(crash, None)
        if crash.incident.role == "reducer" or crash.step > 1:
            for setup in _OTHER_BASES:
                if not self._with(setup)[-1].crash:
                    return setup
        self._run_whole()
        if len(numbered(self._sample)) < self._input.lines:
            raise UsageError(
                f"The job runs on the whole input, but step {crash.step} fails on a sample of its lines.",
                f"Check a small input that is complete in itself, or all of this with --sample {self._input.lines}.",
            )
        raise Crashed(crash, self._writer.failure(crash))

    def _run_whole(self) -> list[bytes]:
        if not self._is_whole:
            self._watcher.note("Running the job on the whole input…")
        return run_whole(
            self._prepared, self._bench, self._options.timeout * max(1, self._input.lines / max(self._lines, 1))
        )

    def _finding(self, experiments: Experiments, cause: Cause) -> Finding:
        command = None if self._replay else self._run_command(experiments, cause)
        if not self._replay:
            cause = smallest(experiments, cause, self._effort.attempts)
        evidence = cause.evidence
        step = self._bench.steps.get(evidence.step)
        more: dict[str, str | None] = {"run_command": command}
        # Hadoop does neither on this input, with the job as it is stated.
        if step and evidence.trial.changed == "starved" and step.fixed_reducers and step.reducers == 1:
            explanation = "The step's one reducer is started even if the mappers write nothing, as on an empty input."
            more |= {"severity": "warning", "explanation": explanation}
        if step and evidence.topic in _OF_SPLITS and Settings(step.properties).integer("mapreduce.job.maps", 2) < 2:
            hint = "mapreduce.job.maps=1 holds that off only while a file fits in one block of 128 MB."
            more |= {"severity": "warning", "explanation": f"{LESSONS[cause.lesson].explanation} {hint}"}
        return self._writer.from_cause(cause, self._source, **more)

    def _run_command(self, experiments: Experiments, cause: Cause) -> str | None:
        """A plain `mrlab run` that shows the fault, which the user can also try on the cluster."""
        evidence, bench = cause.evidence, self._bench
        if not self._is_whole or self._effort is THRIFTY or cause.lesson == "hang" or not evidence.step:
            return None
        count = evidence.trial.get("reducers") if evidence.topic is Topic.REDUCERS else None
        if evidence.topic is Topic.IDLE_REDUCER and bench.has_free_reducers(evidence.step):
            count = count_with_idle_reducer(experiments.baseline(self._source, evidence.step)[-1])
        if not count:
            return None
        one, several = (self._with(replace(DEFAULTS, reducers=number))[-1] for number in (1, count))
        shows = several.crash if evidence.crash else not several.crash and experiments.differ(one, several)
        return run_command(self._writer.request, count) if shows and not one.crash else None

    def _warnings(self, runs: list[StepRun]) -> Iterator[Finding]:
        told = {(finding.lesson, finding.step) for finding in self._findings}
        for run in runs:
            bare = without_separator(run) if run.keys.reducers else []
            if bare and ("whole-line-key", run.number) not in told:
                example = f"{len(bare):,} of its {counted(len(run.records), 'line')}, such as {text(bare[0])[:60]!r}."
                explanation = f"That is {example} {LESSONS['no-separator'].explanation}"
                yield self._writer.finding(
                    Topic.KEYS, "no-separator", run.number, "mapper", severity="warning", explanation=explanation
                )
            if lacks_sort_field(run) and ("sort-field", run.number) not in told:
                yield self._writer.finding(Topic.KEYS, "sort-field", run.number, severity="warning")
        if not runs[-1].rows and not self._findings:
            yield self._writer.finding(Topic.KEYS, "no-output", severity="warning")

    def _compare_with(self, expected: Expected) -> None:
        usual = self._with(DEFAULTS)[-1] if self._is_whole else None
        if usual and usual.crash and any(run.failed for finding in self._findings for run in finding.runs):
            self._checks.append(Check(topic=Topic.EXPECTED, status="explained", detail="the job has no result"))
            return
        rows = usual.rows if usual and not usual.crash else self._run_whole()
        if expected.has_lost_its_tabs(rows):
            self._notes.append(f"{expected.name} has no tabs, so its spaces were taken to stand for them.")
        if mismatch := expected.check(rows, self._ordered):
            self._findings.append(self._writer.from_mismatch(expected, mismatch))
        detail = f"{expected.name}, {counted(len(expected.rows), 'row')}"
        self._checks.append(Check(topic=Topic.EXPECTED, status="failed" if mismatch else "passed", detail=detail))
