"""What every engine does, and how it tells the user what it is doing."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from mrlab.model.job import Step
from mrlab.model.result import StepReport

# Data where an engine keeps it. Only the engine that made the names can read them.
Dataset = tuple[str, ...]


class Watcher:
    """Hears about a run as it goes. This one says nothing."""

    def step_started(self, number: int, total: int) -> None: ...

    def command(self, words: Sequence[str]) -> None:
        """A `hadoop` command that the engine runs, or that stands for what it does."""

    def progress(self, mapped: float, reduced: float) -> None:
        """Both from 0 to 1."""

    def note(self, text: str) -> None: ...

    def step_finished(self, report: StepReport) -> None: ...


class Engine(ABC):
    """Runs the steps of one job. Its datasets last until it is closed."""

    # The ResourceManager's address, where there is one and it is known.
    yarn_url: str | None = None

    def __init__(self, watcher: Watcher | None = None) -> None:
        self.watcher = watcher or Watcher()
        self._scratch = tempfile.TemporaryDirectory(prefix="mrlab-", ignore_cleanup_errors=True)

    def new_folder(self) -> Path:
        """An empty local folder that lasts until the engine is closed."""
        return Path(tempfile.mkdtemp(dir=self._scratch.name))

    @abstractmethod
    def load(self, files: Sequence[Path]) -> Dataset:
        """Makes local files readable by steps, in this order and under their own names. A file may repeat."""

    @abstractmethod
    def run(self, step: Step, source: Dataset) -> tuple[Dataset, StepReport]:
        """Raises `StepFailed` if the step fails, and `UsageError` if it cannot run here."""

    @abstractmethod
    def fetch(self, dataset: Dataset) -> list[Path]:
        """The dataset as local files, in order. The caller may move a step's part files away."""

    def merge(self, dataset: Dataset) -> Path:
        """The dataset as one local file."""
        merged = self.new_folder() / "merged"
        with merged.open("wb") as target:
            for part in self.fetch(dataset):
                with part.open("rb") as source:
                    shutil.copyfileobj(source, target)
        return merged

    def close(self) -> None:
        self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
