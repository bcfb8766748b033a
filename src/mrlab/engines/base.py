"""The interface between the executor and an engine."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Generic, Self, TypeVar

from mrlab.engines.python_here import PythonRun, run_python_here
from mrlab.model.job import Job, Loop, Step, StreamingStep
from mrlab.model.result import StepReport
from mrlab.scratch import remove_folder, scratch_folder
from mrlab.streaming_rules.codecs import open_decompressed
from mrlab.watcher import Watcher

# A dataset is a tuple of items that only the engine which made them understands, such as files or HDFS folders.
# The executor joins datasets by joining their tuples.
Item = TypeVar("Item")


class Engine(ABC, Generic[Item]):
    """Runs the steps of one job. Its datasets last until it is closed."""

    def __init__(self, watcher: Watcher | None = None) -> None:
        self.watcher = watcher or Watcher()
        self._cleanup = ExitStack()
        self._scratch: Path | None = None
        # These folders hold the local files of each step's output.
        self._folders: dict[tuple[Item, ...], Path] = {}

    def new_folder(self) -> Path:
        """Makes an empty local folder that lasts until the engine is closed."""
        self._scratch = self._scratch or self._cleanup.enter_context(scratch_folder())
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def folder_for(self, output: tuple[Item, ...]) -> Path:
        """Makes an empty local folder that lasts until this output is discarded."""
        if output not in self._folders:
            self._folders[output] = self.new_folder()
        return Path(tempfile.mkdtemp(dir=self._folders[output]))

    def run_python(self, step: StreamingStep, arguments: Sequence[str], seconds: int) -> PythonRun:
        """Runs Python once with a step's files and packages, before `load`. An mrjob script states its steps this way.

        It runs the user's code, so an engine that keeps that code off this machine must override this.
        """
        return run_python_here(self.watcher, step, arguments, seconds)

    @abstractmethod
    def load(self, job: Job) -> list[tuple[Item, ...]]:
        """Starts a run of the job, and returns a dataset for each of its inputs. Files keep their order and names."""

    @abstractmethod
    def run(self, step: Step, source: tuple[Item, ...]) -> tuple[tuple[Item, ...], StepReport]:
        """Runs one step. Raises `StepFailed` if the step fails, and `UsageError` if it cannot run here."""

    @abstractmethod
    def fetch(self, output: tuple[Item, ...]) -> list[Path]:
        """Returns a step's part files as local files, in order. The caller may move them away."""

    def as_text(self, part: Path) -> Path:
        """Returns a fetched part file, or a copy as text if `open_decompressed` could not read it as such."""
        return part

    def merge(self, output: tuple[Item, ...]) -> Path:
        """Returns the text of a step's part files as one local file, uncompressed."""
        merged = self.folder_for(output) / "merged"
        with merged.open("wb") as target:
            for part in self.fetch(output):
                with open_decompressed(self.as_text(part)) as source:
                    shutil.copyfileobj(source, target)
        return merged

    def discard(self, output: tuple[Item, ...]) -> None:
        """Deletes the output of an earlier round, which nothing will read again."""
        if folder := self._folders.pop(output, None):
            remove_folder(folder)

    def rounds(self, loop: Loop, converged: Callable[[], bool]) -> Iterator[int]:
        """Yields the number of each round to run. An engine that cannot see counters as it goes overrides this."""
        for number in range(1, loop.most_rounds + 1):
            yield number
            if converged():
                return

    def close(self, succeeded: bool) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self.close(succeeded=error_type is None)
