"""Runs a piece of work on this machine, with the trials of `mrlab check`, and reports what it did."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source, TextFile, renumbered, rows_of
from mrlab.checking.step_run import Crash, StepRun
from mrlab.course.folders import write_input
from mrlab.course.observation import CannotRun, InputFiles, Language, Observation, RunRequest, WorkSetup
from mrlab.course.varying import held_bytes, idle_reducer_crash, prepare, reducer_count, shuffled_records
from mrlab.diagnosis import FailureContext, diagnose
from mrlab.engines.java.missing_keys import MissingKeys
from mrlab.engines.jvm.engine import jvm_for
from mrlab.engines.local.splits import cores
from mrlab.engines.requirements import with_local_packages
from mrlab.loading.layout import Layout
from mrlab.loading.layouts import find_layout
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request
from mrlab.loading.whole_files import RAW_MAPPER
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Ending, Failure, JobFailed
from mrlab.model.job import InputFile, StreamingStep
from mrlab.scratch import scratch_folder
from mrlab.text import listed
from mrlab.watcher import Watcher

_MOST_THREADS = 3
_ADVICE_AT_A_LIMIT = {
    Ending.TIMEOUT: "Look for an endless loop or a wait.",
    Ending.MEMORY: "Handle each record as it comes, and look for a loop that keeps adding to a list.",
    Ending.FLOOD: "Look for an endless loop that prints.",
}


class LocalWork:
    """Reads the job once, when it is first run. Its results are cached, so a changed job needs a new object."""

    def __init__(self, path: Path, setup: WorkSetup, watcher: Watcher) -> None:
        self._path, self._setup, self._watcher = path, setup, watcher
        self._open = ExitStack()
        self._loading = threading.Lock()
        self._runner: TrialRunner | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def observe(self, requests: Sequence[RunRequest]) -> list[Observation]:
        try:
            with self._loading:
                self._runner = runner = self._runner or self._load()
        except JobFailed as failed:
            return [Observation(language=self._language, failure=failed.failure)]
        with _blaming_the_work():
            try:
                return list(self._pool.map(partial(self._observe, runner), requests))
            except MissingKeys as missing:
                # `mrlab run` asks first, since a driver's fixed path may mean other data. An assignment has no other.
                if not (mended := missing.mended):
                    raise
                steps = (mended if step.number == mended.number else step for step in runner.job.steps)
                runner.job = replace(runner.job, steps=tuple(steps))
        return self.observe(requests)

    def _load(self) -> TrialRunner:
        scratch = self._open.enter_context(scratch_folder())
        # The loader wants input files, but each run brings its own.
        (placeholder := scratch / "input.txt").write_bytes(b"\n")
        (scratch / "files").mkdir()
        for name, content in self._setup.files.items():
            (scratch / "files" / name).write_bytes(content)
        request = Request(job=self._path, files=[str(scratch / "files" / name) for name in self._setup.files])
        with _blaming_the_work():
            self._layout = find_layout(request, Watcher())
            self._language = _language_of(self._layout)
            inputs = [f"{name}={placeholder}" if name else placeholder for name in self._layout.job_file.samples]
            job = self._open.enter_context(load_job(replace(request, inputs=inputs), Watcher(), self._layout))
            for step in (step for step in job.steps if isinstance(step, StreamingStep)):
                with_local_packages(step, self._watcher)
        if any(RAW_MAPPER in step.files for step in job.steps):
            raise CannotRun("The job uses mapper_raw, and an assignment gives its input as lines.", "Use mapper.")
        # It is not the work's fault if Docker is missing.
        runner = TrialRunner(job, self._setup.seconds, self._open.enter_context(jvm_for(job, self._watcher)))
        self._pool = ThreadPoolExecutor(min(cores(), _MOST_THREADS))
        self._open.callback(self._pool.shutdown, wait=not runner.jvm, cancel_futures=True)
        self._open.callback(runner.cancel.set)
        return runner

    def _observe(self, runner: TrialRunner, request: RunRequest) -> Observation:
        runs = runner.run(_as_source(request.files, self._layout), partial(prepare, request))
        seen = partial(
            Observation,
            language=self._language,
            has_combiner=any(map(_has_combiner, runs)),
            steps=sum({run.step.number: len({job.kind for job in run.hadoop_jobs}) or 1 for run in runs}.values()),
            most_reducers=max(map(reducer_count, runs)),
        )
        crash = runs[-1].crash
        if not crash and request.variation.idle_reducer:
            crash = idle_reducer_crash(runner, runs)
        if crash:
            was_stopped = crash.incident.ending in _ADVICE_AT_A_LIMIT
            return seen(failure=_explain(runner, crash, request.files), was_stopped=was_stopped)
        return seen(
            parts=[rows_of((part,)) for part in runs[-1].parts],
            shuffled=sum(shuffled_records(runner, run) for run in runs) if request.measure == "shuffle" else None,
            held_bytes=held_bytes(runs) if request.measure == "memory" else None,
        )


@contextmanager
def _blaming_the_work() -> Iterator[None]:
    try:
        yield
    except JobFailed:
        raise
    except MrlabError as error:
        raise CannotRun(error.message, error.advice) from None


def _language_of(layout: Layout) -> Language:
    if any(step.java for step in layout.job_file.step):
        return "java"
    return "mrjob" if any(step.mrjob for step in layout.job_file.step) else "streaming"


def _has_combiner(run: StepRun) -> bool:
    return any(job.combiner for job in run.hadoop_jobs) if run.is_java else bool(run.plan.combiner)


def _as_source(files: InputFiles, layout: Layout) -> Source:
    """Of several inputs, each takes the files that have its name, or the name of a file in its sample."""
    source = []
    samples = layout.job_file.samples
    for index, (name, sample) in enumerate(samples.items()):
        stems = {name, *(Path(path).stem for path in sample)}
        chosen = sorted(file for file in files if len(samples) == 1 or Path(file).stem in stems)
        if not chosen:
            raise CannotRun(
                f"job.toml has an input named {name}, and the assignment's files are {listed(sorted(files))}.",
                "Name each input after the file that it takes, without the file's ending.",
            )
        for file in chosen:
            lines = tuple(f"{line}\n".encode() for line in files[file])
            source.append(TextFile(Path("/", name or "input", file), lines, (), index))
    return renumbered(source)


def _explain(runner: TrialRunner, crash: Crash, files: InputFiles) -> Failure:
    """The rules look the record up in the input, so that has to be on disk."""
    context = FailureContext.of(runner.job, runner.job.steps[crash.step - 1])
    with scratch_folder() as folder:
        write_input(files, folder)
        input_files = tuple(InputFile(folder / name, Path(name)) for name in files)
        failure = diagnose(crash.incident, replace(context, input_files=input_files, keeps_logs=False))
    # The usual advice is to drop a line or to raise a limit, and neither is open to someone who was set the task.
    if crash.hangs:
        who = crash.incident.role or "driver"
        failure = replace(failure, cause=f"The {who} had not ended after {runner.timeout:g} s, and was stopped.")
    if advice := _ADVICE_AT_A_LIMIT.get(crash.incident.ending):
        return failure if failure.advice.startswith("The loop at line") else replace(failure, advice=advice)
    if failure.record and failure.record.place.rpartition(", line ")[0] in files:
        advice = "The job must cope with such lines. The task says what they mean for the result."
        return replace(failure, advice=advice)
    return failure
