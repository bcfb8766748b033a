"""The `Sorter` that works on Arrow's arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from mrlab.engines.local.bulk import groups, merge
from mrlab.engines.local.bulk.arrays import Strings
from mrlab.engines.local.bulk.plain import Runs
from mrlab.engines.local.records import Batch
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import Pair


@dataclass(frozen=True)
class ArrowSorter:
    rules: KeyRules
    # The records are kept as the lines that the reducer will read, with this between key and value.
    separator: bytes

    def sort_lines(self, text: bytes) -> Runs:
        if runs := groups.sort_tallies(text, self.rules, self.separator):
            return _in_blocks(runs)
        return self._sort(*groups.from_lines(text, self.rules.map_output, self.separator))

    def sort_pairs(self, pairs: list[Pair]) -> Runs:
        return self._sort(*groups.from_pairs(pairs, self.separator))

    def merge(self, sources: Sequence[Iterable[Batch]], *, as_blocks: bool) -> Iterator[Batch]:
        for stretch in merge.merge(cast(Sequence[Iterable[groups.Groups]], sources), self.separator):
            yield from stretch.blocks() if as_blocks else [stretch]

    def _sort(self, keys: Strings, lines: Strings) -> Runs:
        return _in_blocks(groups.sort(keys, lines, self.rules, self.separator))


def _in_blocks(runs: Iterator[tuple[int, groups.Groups]]) -> Runs:
    return ((reducer, run.blocks()) for reducer, run in runs)
