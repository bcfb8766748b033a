"""Ties the lines of a task's output to the units of its input, from the results of experiments."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse, product
from typing import NamedTuple

from mrlab.engines.local.bulk import count_lines
from mrlab.explaining.page_data import Finding
from mrlab.explaining.threads.experiments import Experiments
from mrlab.explaining.threads.reruns import RerunsEnded

# Leaving out each unit in turn takes quadratic time, so longer input is examined in windows of this many units.
WINDOW = 200


@dataclass
class Thread:
    """The lines of one task that are tied to one key, and what the experiments found."""

    lines: set[int] = field(default_factory=set)
    findings: set[Finding] = field(default_factory=set)
    # This many more lines are known to belong to the key, but are not in the sample.
    unlisted: int = 0


class Tie(NamedTuple):
    unit: int
    # The output line's number from 0, and its text.
    position: int
    line: bytes
    proof: Finding


class Sources:
    """Explains `output`, which gives blocks of the lines that the command wrote for the units of `span`."""

    def __init__(self, task: Experiments, span: range, output: Callable[[], Iterable[bytes]]) -> None:
        self.ties: list[Tie] = []
        # These units may affect the output, even if they are tied to no line.
        self.in_doubt: set[int] = set()
        self._task = task
        self._span = span
        self._output = output
        self._line_count = sum(map(count_lines, output()))
        self._set_aside: set[int] = set()
        self._explained: set[bytes] = set()
        self._tied_positions: set[int] = set()

    @property
    def is_complete(self) -> bool:
        """True if each output line is tied to a unit, or is written even with no input."""
        return len(self._tied_positions) == self._line_count

    def set_aside(self, positions: range) -> None:
        """Takes these lines as explained, so that no unit is tied to them here."""
        self._set_aside.update(positions)
        self._tied_positions.update(positions)

    def match_single_units(self, units: Sequence[int]) -> None:
        """Ties a line to the units that give it alone, if between them they give it as often as it was written."""
        claims = self._claims(units)
        for line, positions in self._positions(claims.keys() | self._task.constant).items():
            if len(positions) == len(claims[line]) + self._task.constant[line]:
                self._tie(line, zip(claims[line], positions, strict=False), "alone")
                self._tied_positions.update(positions)

    def match_needed_units(self, units: Sequence[int], window_of: Callable[[int], range]) -> None:
        """Ties a line to the units without which the command does not write it."""
        # By line and unit: how many copies of the line go missing without the unit.
        losses: dict[bytes, dict[int, int]] = defaultdict(dict)
        # By unit: those of its lost lines that are its own.
        confirmed: dict[int, set[bytes]] = {}
        with suppress(RerunsEnded):
            for unit in units:
                if (lost := self._task.lost_without(unit, window_of(unit))) is None:
                    continue
                confirmed[unit] = self._confirm(lost.keys() - self._explained, unit, window_of(unit))
                for line in lost.keys() - self._explained:
                    losses[line][unit] = lost[line]
        self.in_doubt.update(unit for unit in units if unit not in confirmed)
        for line, positions in self._positions(losses).items():
            copies = losses[line]
            self.in_doubt.update(copies)
            own = {unit: count for unit, count in copies.items() if line in confirmed[unit]}
            # A count of the units needs them all, although any unit can stand in for another.
            is_count = not own and len(copies) == len(self._span)
            if len(positions) == 1 and not is_count:
                copies = own
            # A window cannot show which of several equal lines in the whole output is its own.
            if len(positions) == 1 or all(window_of(unit) == self._span for unit in copies):
                self._tie(line, _share_out(copies, positions), "needed")

    def match_duplicates(self, units: Sequence[int]) -> None:
        """Ties a line that was written once to all the units that give it alone, as when a script drops duplicates."""
        claims = self._claims(units)
        for line, positions in self._positions(claims.keys() - self._explained).items():
            # A line that every unit gives alone, such as the first line number, says nothing about any of them.
            if len(positions) == 1 and len(set(claims[line])) < len(units):
                self._tie(line, ((unit, positions[0]) for unit in claims[line]), "alone")

    def window_around(self, unit: int) -> range:
        """Returns a window with the unit near its middle. Neighbours share a window, and so its output."""
        if len(self._span) <= WINDOW:
            return self._span
        start = max(0, unit // (WINDOW // 2) * (WINDOW // 2) - WINDOW // 4)
        return self._span[start : start + WINDOW]

    def _confirm(self, lost: set[bytes], unit: int, window: range) -> set[bytes]:
        """Keeps the lines that need what the unit holds, and not just its place, as a line number or a rank would."""
        if not lost:
            return lost
        own_keys = self._task.keys_alone(unit)
        confirmed = {line for line in lost if self._task.key(line) in own_keys}
        if confirmed == lost:
            return lost
        # The replacement is far away, so that a reducer does not merge it with the group next to it.
        farthest = max(window[0], window[-1], key=lambda other: abs(other - unit))
        still_lost = None if farthest == unit else self._task.lost_without(unit, window, farthest)
        return lost if still_lost is None else confirmed | (lost & still_lost.keys())

    def _claims(self, units: Iterable[int]) -> Mapping[bytes, list[int]]:
        claims: dict[bytes, list[int]] = defaultdict(list)
        for unit in sorted(units):
            for line in self._task.alone(unit).elements():
                claims[line].append(unit)
        return claims

    def _positions(self, lines: Collection[bytes]) -> Mapping[bytes, list[int]]:
        """Finds the lines in the output, which may be too large to hold in memory."""
        found: dict[bytes, list[int]] = defaultdict(list)
        for start, line, positions in self._task.find(lines, self._output()):
            found[line] += filterfalse(self._set_aside.__contains__, map(start.__add__, positions))
        return {line: positions for line, positions in found.items() if positions}

    def _tie(self, line: bytes, pairs: Iterable[tuple[int, int]], proof: Finding) -> None:
        for unit, position in pairs:
            self.ties.append(Tie(unit, position, line, proof))
            self._tied_positions.add(position)
            self._explained.add(line)


def _share_out(copies: Mapping[int, int], positions: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs units with the equal lines that need them. Returns nothing if the numbers do not add up."""
    needed_by_all = [unit for unit in copies if copies[unit] == len(positions)]
    others = [unit for unit in sorted(copies) if copies[unit] != len(positions) for _ in range(copies[unit])]
    if len(others) not in (0, len(positions)):
        return []
    return [*product(needed_by_all, positions), *zip(others, positions, strict=False)]
