"""Searches a long split for a line from which the mapper makes a key, with few and short reruns.

The real output and the key's text only suggest where to look. A line is found by running the mapper on it.
"""

from array import array
from bisect import bisect_right, insort
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mrlab.engines.local.trace import MapTrace
from mrlab.explaining.excerpts import blocks
from mrlab.explaining.scanning import line_offsets
from mrlab.explaining.threads.experiments import Experiments

# A probe starts with this many lines, and grows while the mapper writes nothing for it.
_PROBE = 32
_LONGEST_PROBE = 8192
_MOST_PROBES = 16
# Once probes have missed this many keys in a row, the mapper is taken to write its records in another order.
_MOST_MISSES = 3
_FIRST_WINDOW_BYTES = 1 << 16
_LAST_WINDOW_BYTES = 1 << 24
# The other ways to search try pieces of this many lines.
_PIECE = 512
_MOST_PIECES_WITH_TEXT = 8
_NEARBY_RECORDS = 100
# The search ends once the reruns have used this share of their time.
_SHARE_OF_TIME = 0.85


def offsets_of_lines(file: Path) -> Sequence[int]:
    """Returns where each line begins and the last one ends."""
    offsets = array("q", [0])
    for block in blocks([file]):
        offsets += line_offsets(block, offsets[-1])[1:]
    return offsets


class _Anchor(NamedTuple):
    """Says that the real task had written `offset` bytes when it came to `line`."""

    offset: int
    line: int


class LineSearch:
    def __init__(self, task: Experiments, real: MapTrace, lines: range) -> None:
        self._task = task
        self._real = real
        self._lines = lines
        self._anchors = [_Anchor(0, lines.start), _Anchor(real.output.stat().st_size, lines.stop)]
        self._misses = 0

    def find(self, keys: Mapping[bytes, int]) -> Iterator[tuple[bytes, int]]:
        """Yields keys with their lines. `keys` gives the position of each one's first record in the real output."""
        missing = set()
        for key, position in keys.items() if self._lines else ():
            if self._is_late():
                return
            if piece := self._by_position(key, position) or self._by_text(key):
                yield key, self._narrow_down(piece, key)
            else:
                missing.add(key)
        # One pass over all the lines serves the keys that are left.
        for start in range(0, len(self._lines), _PIECE):
            if not missing or self._is_late():
                return
            piece = self._lines[start : start + _PIECE]
            for key in sorted(self._keys_among(self._run(piece), missing)):
                missing.remove(key)
                yield key, self._narrow_down(piece, key)

    def real_records_from(self, position: int) -> list[bytes]:
        """Returns the first few of the real output's records from this position on."""
        offsets = self._output_offsets[position : position + _NEARBY_RECORDS + 1]
        with self._real.output.open("rb") as output:
            output.seek(offsets[0])
            return output.read(offsets[-1] - offsets[0]).split(b"\n")[:-1]

    def _is_late(self) -> bool:
        return self._task.reruns.has_used(_SHARE_OF_TIME)

    def _by_position(self, key: bytes, position: int) -> Sequence[int]:
        if self._misses >= _MOST_MISSES or self._task.keys_only:
            return ()
        # A later probe lies nearer to the key's first record, which is the one that the page shows.
        probes = self._probes(self._output_offsets[position])
        hits = [probe for probe, written in probes if self._keys_among(written, {key})]
        self._misses = 0 if hits else self._misses + 1
        return hits[-1] if hits else ()

    def _probes(self, target: int) -> Iterator[tuple[range, list[bytes]]]:
        """Yields short runs of lines with their output, which close in on this offset in the real output.

        Most mappers write their records in the order of their lines, so this is an interpolation search. Finding a
        probe's output in the real output tells on which side of the probe the target lies.
        """
        size = _PROBE
        for _ in range(_MOST_PROBES):
            after = bisect_right(self._anchors, target, key=lambda anchor: anchor.offset)
            low, high = self._anchors[after - 1 : after + 1]
            guess = low.line + (high.line - low.line) * (target - low.offset) // (high.offset - low.offset)
            probe = range(max(low.line, guess - size // 2), min(high.line, guess + size // 2))
            yield probe, (written := self._run(probe))
            if len(probe) >= min(high.line - low.line, _LONGEST_PROBE):
                return
            if not written:
                size *= 4
                continue
            text = b"\n".join([*written, b""])
            offset = self._nearest(text, target, range(low.offset, high.offset))
            if offset is None or offset <= target < offset + len(text):
                return
            insort(self._anchors, _Anchor(offset, probe.start))
            insort(self._anchors, _Anchor(offset + len(text), probe.stop))

    @cached_property
    def _output_offsets(self) -> Sequence[int]:
        return offsets_of_lines(self._real.output)

    def _nearest(self, text: bytes, target: int, bounds: range) -> int | None:
        """Returns where the real output has this text, looking ever further from the target."""
        reach = _FIRST_WINDOW_BYTES + len(text)
        with self._real.output.open("rb") as output:
            while reach < _LAST_WINDOW_BYTES:
                window = range(max(bounds.start, target - reach), min(bounds.stop, target + reach))
                output.seek(window.start)
                if (found := output.read(len(window)).find(text)) >= 0:
                    return window.start + found
                if window == bounds:
                    break
                reach *= 4
        return None

    def _by_text(self, key: bytes) -> Sequence[int]:
        """Tries the lines that contain the key's first field, without the quotation marks of JSON."""
        field = key.partition(self._task.form.separator)[0]
        is_quoted = len(field) > 2 and field.startswith(b'"') and field.endswith(b'"')
        pieces = self._pieces_with(field[1:-1] if is_quoted else field) if field else ()
        found = (piece for piece in islice(pieces, _MOST_PIECES_WITH_TEXT) if self._keys_among(self._run(piece), {key}))
        return next(found, ())

    def _pieces_with(self, text: bytes) -> Iterator[list[int]]:
        """Yields the lines that contain the text. The first pieces are short, since one line is often enough."""
        offsets, start = self._task.offsets, 0
        piece: list[int] = []
        size = 1
        for block in blocks([self._real.input]):
            found = block.find(text, max(offsets[self._lines.start] - start, 0))
            while found >= 0:
                piece.append(line := bisect_right(offsets, start + found) - 1)
                if len(piece) == size:
                    yield piece
                    piece, size = [], min(size * 8, _PIECE)
                found = block.find(text, offsets[line + 1] - start)
            start += len(block)
        if piece:
            yield piece

    def _narrow_down(self, lines: Sequence[int], key: bytes) -> int:
        while len(lines) > 1:
            first_half = lines[: len(lines) // 2]
            lines = first_half if self._keys_among(self._run(first_half), {key}) else lines[len(first_half) :]
        return lines[0]

    def _run(self, lines: Sequence[int]) -> list[bytes]:
        """Returns what the mapper writes for these lines, beyond what it always writes."""
        task = self._task
        spans = [lines] if isinstance(lines, range) else [range(line, line + 1) for line in lines]
        written = task.run(task.heading, *spans) or []
        for constant in task.constant.elements():
            if constant in (comparable := list(task.comparable(written))):
                del written[comparable.index(constant)]
        return written

    def _keys_among(self, written: list[bytes], keys: Collection[bytes]) -> set[bytes]:
        starts = tuple(keys)
        return {self._task.key(line) for line in written if line.startswith(starts)}.intersection(keys)
