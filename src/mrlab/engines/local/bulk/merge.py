"""Merges sorted runs a stretch at a time, holding only a few blocks of each."""

from bisect import bisect_right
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
        # With a whole block in hand besides the rest of the last, every round makes headway in every run.
        while self.unread and len(self.held) < 2:
            if (block := next(self._blocks, None)) is None:
                self.unread = False
            else:
                self.held.append(block.rows)

    def last(self) -> bytes:
        key: bytes = self.held[-1].columns[-1][-1].as_py()
        return key

    def take(self, bound: bytes | None) -> Iterator[Any]:
        """Gives up the rows that sort no later than the bound."""
        while self.held:
            rows = self.held.pop(0)
            count = len(rows) if bound is None else bisect_right(rows.columns[-1], bound, key=lambda key: key.as_py())
            yield rows[:count]
            if count < len(rows):
                self.held.insert(0, rows[count:])
                return


def merge(sources: Sequence[Iterable[Groups]], separator: bytes) -> Iterator[Groups]:
    """The next stretch is merged while the caller writes this one to a command."""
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
    bound = min((run.last() for run in runs if run.unread), default=None)
    rows = pa.concat_batches([rows for run in runs for rows in run.take(bound)])
    return rows.take(pc.sort_indices(rows.columns[-1]))
