"""The marker's side of an assignment: generated input, and what the solution makes of it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Protocol

import msgspec
from msgspec.structs import replace

from mrlab.course.assignment import EXAMPLES_FILE, Assignment
from mrlab.course.feedback import failure_as_text
from mrlab.course.generator import generate
from mrlab.course.observation import CannotRun, InputFiles, Observation, RunRequest, Variation
from mrlab.course.work import LocalWork
from mrlab.engines.local.conditions import CombinerUse, ValueOrder
from mrlab.model.errors import UsageError
from mrlab.paths import display_path
from mrlab.watcher import Watcher

# An example for the learner is sought among inputs of these sizes.
SMALL_SIZES = (2, 4, 6, 9, 14, 30, 80)
SAMPLE_SIZE = 14
# Samples and handouts are made from this seed, which no marking uses.
PUBLIC_SEED = -1


class Case(msgspec.Struct, frozen=True):
    """An input, and the rows of each part file that the solution writes for it."""

    files: InputFiles
    parts: list[list[bytes]]

    @property
    def rows(self) -> list[bytes]:
        return [row for part in self.parts for row in part]


class Answers(msgspec.Struct, frozen=True, kw_only=True):
    """All that the marks depend on. What no criterion needs is left out."""

    case: Case
    large_key: Case | None = None
    shuffled: int = 0
    # True if the solution has a step that runs with several reducers.
    uses_several_reducers: bool = False


class Reference(Protocol):
    assignment: Assignment
    seed: int

    @property
    def answers(self) -> Answers: ...

    def small_cases(self) -> Iterator[Case]:
        """Yields the smallest first."""

    def solve(self, files: InputFiles) -> Case | None:
        """Returns None if the result for this input is not known."""

    def sample(self) -> Case:
        """Returns a small case that anyone may see."""


@contextmanager
def open_reference(assignment: Assignment, seed: int, watcher: Watcher) -> Iterator[Reference]:
    if assignment.is_handout:
        yield Recorded(assignment)
        return
    with LocalWork(next(iter(assignment.solutions.values())), assignment.work_setup, watcher) as solution:
        yield Solved(assignment, seed, solution)


def plainest_variation(assignment: Assignment) -> Variation:
    """Whatever no criterion varies is as Hadoop has it, so that work with full marks is right in a real run."""
    return Variation(
        splits=1 if assignment.criterion("splits") else None,
        order=ValueOrder.ASCENDING if assignment.criterion("value-order") else ValueOrder.DEFAULT,
        combiner=CombinerUse.NEVER if assignment.criterion("combiner") else CombinerUse.ONCE,
    )


def shuffle_request(files: InputFiles, variation: Variation) -> RunRequest:
    return RunRequest(files=files, variation=replace(variation, combiner=CombinerUse.ONCE), measure="shuffle")


class Solved:
    """Runs the generator and the solution. Several threads may use it, and nothing is run twice."""

    def __init__(self, assignment: Assignment, seed: int, solution: LocalWork) -> None:
        self.assignment, self.seed, self.solution = assignment, seed, solution
        self._plainest = plainest_variation(assignment)
        self._lock = threading.RLock()

    def with_seed(self, seed: int) -> "Solved":
        return Solved(self.assignment, seed, self.solution)

    @property
    def answers(self) -> Answers:
        with self._lock:
            return self._answers

    @property
    def main_input(self) -> InputFiles:
        with self._lock:
            return self._inputs[0]

    def small_cases(self) -> Iterator[Case]:
        with self._lock:
            inputs = self._inputs[1:]
        return filter(None, map(self.solve, inputs))

    def solve(self, files: InputFiles) -> Case | None:
        (seen,) = self.solution.observe([RunRequest(files=files, variation=self._plainest)])
        return None if seen.failure else Case(files, seen.parts)

    def sample(self) -> Case:
        return self._case(generate(self.assignment, PUBLIC_SEED, [SAMPLE_SIZE])[0])

    @cached_property
    def _inputs(self) -> list[InputFiles]:
        size = self.assignment.settings.size
        return generate(self.assignment, self.seed, [size, *(small for small in SMALL_SIZES if small < size)])

    @cached_property
    def _answers(self) -> Answers:
        files, criterion = self.main_input, self.assignment.criterion
        answers = Answers(case=self._case(files))
        if criterion("memory"):
            answers = replace(answers, large_key=self._case(generate(self.assignment, self.seed, ["large_key"])[0]))
        if criterion("shuffle"):
            answers = replace(answers, shuffled=self._run(shuffle_request(files, self._plainest)).shuffled or 0)
        if criterion("reducers"):
            seen = self._run(RunRequest(files=files, variation=replace(self._plainest, reducers=2)))
            answers = replace(answers, uses_several_reducers=seen.most_reducers > 1)
        return answers

    def _case(self, files: InputFiles) -> Case:
        return Case(files, self._run(RunRequest(files=files, variation=self._plainest)).parts)

    def _run(self, request: RunRequest) -> Observation:
        name = display_path(next(iter(self.assignment.solutions.values())))
        try:
            (seen,) = self.solution.observe([request])
        except CannotRun as error:
            raise UsageError(f"The solution in {name} cannot be run. {error.message}", error.advice) from None
        if seen.failure:
            raise UsageError(f"The solution in {name} fails with the seed {self.seed}.", failure_as_text(seen.failure))
        return seen


class Recording(msgspec.Struct, frozen=True, kw_only=True):
    """A handout's examples.json."""

    format: int = 1
    answers: Answers
    small_cases: list[Case]
    sample: Case


class Recorded:
    """Stands in for the generator and the solution in a handout, which has neither."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.seed = assignment, PUBLIC_SEED
        path = assignment.folder / EXAMPLES_FILE
        try:
            self._recording = msgspec.json.decode(path.read_bytes(), type=Recording)
        except msgspec.DecodeError as error:
            raise UsageError(f"{display_path(path)} is damaged: {error}.", "Get a new copy of the handout.") from None
        self.answers = self._recording.answers
        if assignment.criterion("memory") and not self.answers.large_key:
            raise UsageError(f"{display_path(path)} was made for other criteria.", "Get a new copy of the handout.")

    def small_cases(self) -> Iterator[Case]:
        return iter(self._recording.small_cases)

    def solve(self, files: InputFiles) -> Case | None:
        return None

    def sample(self) -> Case:
        return self._recording.sample
