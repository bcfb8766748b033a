"""Runs a job's Java steps, any number of times, on files that are given by their content."""

import dataclasses
import hashlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from mrlab.engines.hadoop.commandline import java_command
from mrlab.engines.java.build import Build, build_program
from mrlab.engines.java.view import View
from mrlab.engines.jvm.layout import InputContent, Layout
from mrlab.engines.jvm.outcome import result_parts
from mrlab.engines.jvm.process import BareContainers, JvmProcess
from mrlab.engines.jvm.protocol import Part, Reply, Request, Variation
from mrlab.engines.jvm.sample import Sampling
from mrlab.model.errors import MrlabError, UsageError
from mrlab.model.failure import StepFailed
from mrlab.model.job import JavaStep, Job, ShippedFile
from mrlab.paths import mrlab_command
from mrlab.watcher import Watcher

# The JVM holds a step's input, its shuffle and its output in memory.
LARGEST_INPUT = 64 * 10**6
HADOOPS_OWN = Variation()


class Jvm:
    """Starts its container at once, and keeps it until it is closed. Several threads may use it, and take turns."""

    def __init__(self, job: Job, watcher: Watcher) -> None:
        self._watcher = watcher
        self._job = job
        self._layout = Layout(job)
        # These are the numbers of the steps whose drivers have once used their paths rightly.
        self._trusted: set[int] = set()
        self._containers = BareContainers(watcher)
        self._input_size = sum(file.path.stat().st_size for file in job.input_files)
        self._process = JvmProcess(self._containers, self._input_size)
        self._builds: dict[int, Build | StepFailed] = {}
        self._turn = threading.Lock()
        self._closed = False

    def build(self, step: JavaStep) -> Build:
        """Raises `StepFailed` if the program does not compile."""
        for address in step.remote_files.values():
            raise UsageError(
                f"{address} lies on a cluster, and this command runs Java without one.",
                "Fetch it with `hadoop fs -get`, and name the local file.",
            )
        if step.number not in self._builds:
            if not self._containers.can_go_online:
                # Most projects use none of the libraries that they name, or bring them in lib/.
                step = dataclasses.replace(step, pom=None)
            shell = self._containers.shell(online=step.pom is not None)
            try:
                self._builds[step.number] = build_program(step, shell, self._watcher, self._containers.java_target)
            except StepFailed as failed:
                self._builds[step.number] = failed
        if isinstance(built := self._builds[step.number], StepFailed):
            raise StepFailed(built.incident)
        return built

    @staticmethod
    def check_size(step: JavaStep, size: int) -> None:
        if size > LARGEST_INPUT:
            raise UsageError(
                f"Step {step.number} has {size // 10**6:,} MB of input, and without a cluster mrlab runs Java on at "
                f"most {LARGEST_INPUT // 10**6} MB.",
                f"Give it a part of the input. `{mrlab_command('run')}` takes input of any size.",
            )

    def hdfs_path(self, file: Path) -> str:
        return self._layout.path_of(file)

    def run(
        self,
        step: JavaStep,
        inputs: Sequence[InputContent],
        seconds: float,
        *,
        varied: Variation = HADOOPS_OWN,
        usual: Variation = HADOOPS_OWN,
        kind: int = 0,
        nudge: int = 0,
        traced: bool = False,
        sampling: Sampling | None = None,
    ) -> Reply:
        """Runs the step's driver once. It hangs if it, or one of its tasks, takes longer than `seconds`.

        The reply has the result's parts alone. A driver that cannot be given its input raises `MrlabError`.
        """
        self.check_size(step, sum(len(file.content) for file in inputs))
        built = self.build(step)
        view, hdfs = self._layout.arrange(step, inputs)
        command = java_command(step, built, None, view.arguments(step))
        local_files, class_path = dict(_single_files(command.files)), [built.jar, *built.libraries]
        cuts = {
            self.hdfs_path(file.path): [start - 1 for start in file.split_starts]
            for file in inputs
            if file.split_starts is not None
        }
        request = Request(
            uploads={},
            class_path=list(map(_upload_name, class_path)),
            local_files={name: _upload_name(path) for name, path in local_files.items()},
            hdfs=hdfs,
            main=step.main,
            arguments=view.arguments(step),
            settings={**command.settings, **view.settings(step)},
            output=view.run,
            kind=kind,
            varied=varied if varied.cuts is None else replace(varied, cuts=cuts),
            usual=usual,
            seconds=seconds,
            nudge=nudge,
            traced=traced,
            sampling=sampling,
        )
        with self._turn:
            reply = self._ask(request, [*class_path, *local_files.values()])
            return replace(reply, parts=self._result(step, view, reply, seconds))

    def _ask(self, request: Request, files: Sequence[Path]) -> Reply:
        if self._closed:
            raise CancelledError
        new = {name: path for path in files if (name := _upload_name(path)) not in self._process.uploads}
        reply = self._process.ask(replace(request, uploads={name: path.read_bytes() for name, path in new.items()}))
        if reply.last and not self._closed:
            self._process.stop()
            self._process = JvmProcess(self._containers, self._input_size)
        return reply

    def _result(self, step: JavaStep, view: View, reply: Reply, seconds: float) -> list[Part]:
        """The user hears of a driver's paths once. After that, a run that leaves nothing only has an empty result."""
        if step.number in self._trusted:
            with suppress(MrlabError):
                return result_parts(self._job, step, view, reply, seconds, Watcher())
            return []
        parts = result_parts(self._job, step, view, reply, seconds, self._watcher)
        if not reply.stop:
            self._trusted.add(step.number)
        return parts

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._process.stop()


def _upload_name(path: Path) -> str:
    return hashlib.sha256(bytes(path)).hexdigest()[:20] + path.suffix


def _single_files(files: Sequence[ShippedFile]) -> Iterator[tuple[str, Path]]:
    for file in files:
        for path in sorted(file.path.rglob("*")) if file.path.is_dir() else [file.path]:
            if path.is_file():
                yield (Path(file.name) / path.relative_to(file.path)).as_posix(), path
