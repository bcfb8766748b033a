"""Merges sorted runs a stretch at a time, holding only a few blocks of each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mrlab.engines.local.bulk.groups import Groups


class _Run:
    """The rows of one run that have been read and not yet merged."""

    def __init__(self, blocks: Iterable[Groups]) -> None:
        self.unread = True
        self.held: list[Any] = []
        self._blocks = iter(blocks)

    def fill(self) -> None:
        # Holding a whole block beyond the rest of the last one lets each pass advance in every run.
        while self.unread and len(self.held) < 2:
            if (block := next(self._blocks, None)) is None:
                self.unread = False
            else:
                self.held.append(block.rows)

    def last(self) -> bytes:
        key: bytes = self.held[-1].columns[-1][-1].as_py()
        return key

    def take(self, bound: bytes | None, *, with_ties: bool) -> Iterator[Any]:
        """Yields and forgets the rows that sort before the bound."""
        bisect = bisect_right if with_ties else bisect_left
        while self.held:
            rows = self.held.pop(0)
            count = len(rows) if bound is None else bisect(rows.columns[-1], bound, key=lambda key: key.as_py())
            yield rows[:count]
            if count < len(rows):
                self.held.insert(0, rows[count:])
                return


def merge(sources: Sequence[Iterable[Groups]], separator: bytes) -> Iterator[Groups]:
    """Merges sorted runs. A thread prepares the next stretch while the caller writes this one to a command."""
    runs = list(map(_Run, sources))
    with ThreadPoolExecutor(1) as helper:
        stretch = _next_stretch(runs)
        while stretch is not None:
            following = helper.submit(_next_stretch, runs)
            yield Groups(stretch, separator)
            stretch = following.result()


def _next_stretch(runs: list[_Run]) -> Any:
    for run in runs:
        run.fill()
    if not any(run.held for run in runs):
        return None
    # Nothing that is still on disk can sort before this.
    bound, first = min(((run.last(), number) for number, run in enumerate(runs) if run.unread), default=(None, 0))
    # That run may have more rows that tie with the bound, and those of the later runs must follow them.
    parts = [rows for number, run in enumerate(runs) for rows in run.take(bound, with_ties=number <= first)]
    rows = pa.concat_batches(parts)
    return rows.take(pc.sort_indices(rows.columns[-1]))
