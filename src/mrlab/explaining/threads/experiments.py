"""The experiments that show which part of a task's input led to a line of its output.

A unit is one part of the input: a line for a mapper, and a group for a reducer. Units are numbered from 0.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from mrlab.explaining.excerpts import lines_of
from mrlab.explaining.scanning import index_of_lines
from mrlab.explaining.scanning.protocols import WHOLE_LINES
from mrlab.explaining.threads.reruns import Reruns
from mrlab.streaming_rules.lines import LineFormat

# The test for random output reads at most this many bytes of the input.
_CONTROL_BYTES = 256 * 1024


class Unrepeatable(Exception):
    """The command gives other output for the same input, so experiments would prove nothing."""


class Experiments:
    """Unit `n` is the bytes from `offsets[n]` to `offsets[n + 1]` of the task's input."""

    def __init__(self, reruns: Reruns, offsets: Sequence[int], form: LineFormat) -> None:
        self.reruns = reruns
        self.units = range(len(offsets) - 1)
        # If true, only the keys of output lines are compared, because the values vary from run to run.
        self.keys_only = False
        # These units come before each unit that is tried alone.
        self.heading = range(0)
        # The command writes these lines even with no input.
        self.constant: Counter[bytes] = Counter()
        self.offsets = offsets
        self.form = form
        self._written_alone: dict[int, list[bytes]] = {}
        self._alone: dict[int, Counter[bytes]] = {}
        self._outputs: dict[range, Counter[bytes] | None] = {}

    def calibrate(self, real_output: Path) -> None:
        """Finds out what the command repeats from run to run. Raises `Unrepeatable` if not even its keys."""
        first_units = range(bisect_right(self.offsets, _CONTROL_BYTES) - 1)
        runs = [lines for _ in range(2) if (lines := self.run(first_units)) is not None]
        if runs and first_units == self.units:
            runs.append(list(lines_of([real_output])))
        for self.keys_only in (False, True):
            if all(self.compared(lines) == self.compared(runs[0]) for lines in runs):
                self.constant = self.output(range(0)) or Counter()
                return
        raise Unrepeatable

    def key(self, line: bytes) -> bytes:
        return self.form.split(line)[0]

    def comparable(self, lines: Iterable[bytes]) -> Iterable[bytes]:
        return map(self.key, lines) if self.keys_only else lines

    def compared(self, lines: Iterable[bytes]) -> Counter[bytes]:
        return Counter(self.comparable(lines))

    def find(self, wanted: Collection[bytes], output: Iterable[bytes]) -> Iterator[tuple[int, bytes, Sequence[int]]]:
        """Finds comparable lines in blocks. Yields a block's first position, a line, and its positions in the block."""
        start = 0
        for block in output if wanted else ():
            index = index_of_lines(block, self.form if self.keys_only else WHOLE_LINES)
            yield from ((start, line, positions) for line, positions in index.find(wanted))
            start += len(index)

    def run(self, *spans: range) -> list[bytes] | None:
        """Returns the lines that the command writes for these units, or None if it fails."""
        return self.reruns.run((self.offsets[span.start], self.offsets[span.stop]) for span in spans)

    def output(self, span: range) -> Counter[bytes] | None:
        if span not in self._outputs:
            lines = self.run(span)
            self._outputs[span] = None if lines is None else self.compared(lines)
        return self._outputs[span]

    def written_alone(self, unit: int) -> list[bytes]:
        """Returns all the lines that the command writes for this unit alone, in their order."""
        if unit not in self._written_alone:
            lines = None if unit in self.heading else self.run(self.heading, range(unit, unit + 1))
            self._written_alone[unit] = lines or []
        return self._written_alone[unit]

    def alone(self, unit: int) -> Counter[bytes]:
        """Returns the lines that the command writes for this unit alone, beyond those that it always writes."""
        if unit not in self._alone:
            self._alone[unit] = self.compared(self.written_alone(unit)) - self.constant
        return self._alone[unit]

    def keys_alone(self, unit: int) -> set[bytes]:
        return set(map(self.key, self.alone(unit)))

    def lost_without(self, unit: int, window: range, replacement: int | None = None) -> Counter[bytes] | None:
        """Returns the lines of the window's output that go missing if the unit is left out, or replaced by another."""
        expected = self.output(window)
        middle = range(0) if replacement is None else range(replacement, replacement + 1)
        if expected is None:
            return None
        lines = self.run(range(window.start, unit), middle, range(unit + 1, window.stop))
        return None if lines is None else expected - self.compared(lines)
