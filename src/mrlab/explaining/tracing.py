"""Runs a job with no cluster, and keeps the traces of the steps, rounds and Java jobs that the page draws."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mrlab.engines.jvm.engine import JvmEngine
from mrlab.engines.jvm.jvm import Jvm
from mrlab.engines.jvm.protocol import JobRun, Reply
from mrlab.engines.jvm.sample import JobSample, Origin, Sampling
from mrlab.engines.local.trace import StepTrace
from mrlab.explaining.detail import SAMPLES, WHOLE_RECORDS
from mrlab.explaining.key_counts import HEAVIEST
from mrlab.model.job import JavaStep, Job, Step
from mrlab.model.result import StepReport
from mrlab.watcher import Watcher

# The page draws this many first rounds of a loop, and its last.
FIRST_ROUNDS = 2
# A Java driver that runs more jobs than this is taken for a loop.
_MOST_JOBS = 6


class StepRun(NamedTuple):
    """Identifies one run of a step. A step in a loop has one for each round, and a Java step one for each job."""

    number: int
    round: int | None
    job: int | None = None


class DriverFile(NamedTuple):
    """A file that stays inside a Java step. It has no writer if the driver made it."""

    name: str
    writer: StepRun | None


AnyFile = Path | DriverFile


@dataclass(frozen=True)
class JavaTrace:
    """One Hadoop job of a Java step."""

    step: JavaStep
    run: JobRun
    records: JobSample
    # This is the number of jobs that the driver ran.
    jobs: int
    files: dict[Origin, AnyFile]
    # True if the key's class has no hashCode().
    hashes_by_identity: bool


class TracingEngine(JvmEngine):
    def __init__(self, jvm: Jvm | None, watcher: Watcher, follow: Sequence[str]) -> None:
        richest = SAMPLES[0]
        sampling = Sampling(
            whole_records=WHOLE_RECORDS,
            keys=richest.keys,
            per_key=richest.per_key,
            head=richest.head,
            asked=[name.encode(errors="replace").decode() for name in follow],
            heaviest=HEAVIEST,
        )
        super().__init__(jvm, watcher, on_trace=self._keep, sampling=sampling, on_java_trace=self._keep_java)
        self.traces: dict[StepRun, StepTrace | JavaTrace] = {}
        # These say which files each run read, and which run wrote each part file and side file.
        self.files_read: dict[StepRun, tuple[AnyFile, ...]] = {}
        self.written_by: dict[Path, StepRun] = {}
        # This is the number of jobs that each run of a Java step had.
        self.job_counts: dict[StepRun, int] = {}
        self._current = StepRun(1, None)
        self._inputs: list[Path] = []
        self._source: Sequence[Path] = ()
        self._writers_of_parts: dict[str, StepRun] = {}
        self._previous_outputs: dict[int, tuple[Path, ...]] = {}

    def load(self, job: Job) -> list[tuple[Path, ...]]:
        self._inputs = [file.path for file in job.input_files]
        return super().load(job)

    def run(self, step: Step, source: Sequence[Path]) -> tuple[tuple[Path, ...], StepReport]:
        self._current, self._source, self._writers_of_parts = StepRun(step.number, step.round), source, {}
        output, report = super().run(step, source)
        self.written_by |= {part: self._writers_of_parts.get(part.name, self._current) for part in output}
        return output, report

    def merge(self, output: tuple[Path, ...]) -> Path:
        side_file = super().merge(output)
        self.written_by[side_file] = self._current
        return side_file

    def discard(self, output: tuple[Path, ...]) -> None:
        """Waits one more round, since the round that has just read this output may be the last."""
        number, round_number = self._current.number, self._current.round or 0
        if round_number > FIRST_ROUNDS + 2:
            super().discard(self._previous_outputs[number])
            self.traces = {run: trace for run, trace in self.traces.items() if run[:2] != (number, round_number - 2)}
        self._previous_outputs[number] = output

    def _keep(self, trace: StepTrace) -> None:
        self.files_read[self._current] = tuple(self._source)
        self.traces[self._current] = trace

    def _keep_java(self, step: JavaStep, reply: Reply) -> None:
        self.job_counts[self._current] = len(reply.jobs)
        assert self._jvm
        # A driver may also get named inputs and earlier results that are no part of the step's own input.
        given = {self._jvm.hdfs_path(file): file for file in (*self._source, *self._inputs, *self.written_by)}
        drawn = _jobs_to_draw(reply.jobs)
        without_hash = {remark.place.class_name for remark in reply.remarks if remark.kind == "no-hash-code"}
        for number, job in enumerate(reply.jobs, 1):
            # A driver may submit a job and then end without waiting for it.
            if (records := job.sample) is None:
                continue
            run = self._current._replace(job=number)
            files = {origin: self._file(origin, given) for task in records.maps for origin in task.origins}
            # The step's own input keeps its order, and the driver's files follow by name.
            own = sorted((file for file in files.values() if isinstance(file, DriverFile)), key=lambda file: file.name)
            self.files_read[run] = (*(file for file in given.values() if file in files.values()), *own)
            if number in drawn:
                self.traces[run] = JavaTrace(step, job, records, len(reply.jobs), files, job.key_class in without_hash)
        self._writers_of_parts = {part.name: self._current._replace(job=part.job) for part in reply.parts}

    def _file(self, origin: Origin, given: Mapping[str, Path]) -> AnyFile:
        if origin.job:
            return DriverFile(origin.name, self._current._replace(job=origin.job))
        return given.get(origin.given or "") or DriverFile(origin.name, None)


def _jobs_to_draw(jobs: Sequence[JobRun]) -> set[int]:
    """Of a loop, these are the first jobs of each kind and the last."""
    if len(jobs) <= _MOST_JOBS:
        return set(range(1, len(jobs) + 1))
    by_kind: dict[int, list[int]] = defaultdict(list)
    for number, job in enumerate(jobs, 1):
        by_kind[job.kind].append(number)
    return {number for numbers in by_kind.values() for number in (*numbers[:FIRST_ROUNDS], numbers[-1])}
