"""Runs the combiner, when and as often as Hadoop would, or as the conditions say."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

from mrlab.engines.local.attempt import Attempt
from mrlab.engines.local.bulk import count_lines
from mrlab.engines.local.conditions import CombinerUse
from mrlab.engines.local.plan import Builtin, Plan
from mrlab.engines.local.records import Batch, Records, batched, unbatched
from mrlab.engines.local.shuffle import Segment, Shuffle, reordered
from mrlab.engines.local.trace import CombinerTrace
from mrlab.streaming_rules.aggregate import aggregate
from mrlab.streaming_rules.lines import Pair

# This is what Hadoop's buffer holds for each record besides its line.
_BOOKKEEPING = 16


def spills(blocks: Iterable[bytes], plan: Plan) -> Iterator[Iterator[bytes]]:
    """Cuts a mapper's lines where Hadoop's buffer would fill. Without a combiner the cuts would change nothing."""
    megabytes = plan.conf.integer("mapreduce.task.io.sort.mb", 100)
    capacity = int(megabytes * 2**20 * plan.conf.fraction("mapreduce.map.sort.spill.percent", 0.8))
    room = max(capacity, 1) if plan.combiner else 2**63

    def weight(lines: bytes) -> int:
        return len(lines) + _BOOKKEEPING * count_lines(lines)

    def numbered() -> Iterator[tuple[int, bytes]]:
        number = used = 0
        for block in blocks:
            fits = not plan.combiner or used + weight(block) < room
            for lines in [block] if fits else block.splitlines(keepends=True):
                yield number, lines
                used += weight(lines) if plan.combiner else 0
                if used >= room:
                    number, used = number + 1, 0

    return (map(itemgetter(1), group) for _, group in groupby(numbered(), itemgetter(0)))


class Combiner:
    """Runs the combiner for one map task."""

    def __init__(self, attempt: Attempt, shuffle: Shuffle, *, traced: bool) -> None:
        self.traces: list[CombinerTrace] = []
        self._attempt = attempt
        self._plan = attempt.workspace.plan
        self._shuffle = shuffle
        self._use = self._plan.conditions.combiner
        self._traced = traced
        self.in_use = self._plan.combiner is not None and self._use is not CombinerUse.NEVER

    def on_spill(self, partition: int, segments: list[Segment]) -> list[Segment]:
        if not self.in_use:
            return segments
        raw: list[Segment] = []
        if self._use is CombinerUse.PARTLY:
            segments, raw = (self._shuffle.store(self._every_second(segments, start)) for start in (0, 1))
        if self._use is CombinerUse.TWICE:
            segments = self.run(partition, segments)
        return self.run(partition, segments) + raw

    def run(self, partition: int, segments: list[Segment]) -> list[Segment]:
        if not segments:
            return []
        attempt, folder = self._attempt, self._attempt.workspace.folder
        salt = f"{attempt.task} {partition}"
        batches = reordered(self._shuffle.merge(segments), self._plan, salt)
        if self._traced:
            received = Records.write(folder, batches)
            batches = iter(received.batches)
        output = self._combine(batches)
        if self._traced:
            output = Records.write(folder, batched(output))
            self.traces.append(CombinerTrace(partition=partition, input=received, output=output))
        combined = self._shuffle.store(output)
        attempt.count("Combine input records", sum(map(len, segments)))
        attempt.count("Combine output records", sum(map(len, combined)))
        return combined

    def _combine(self, batches: Iterator[Batch]) -> Iterable[Pair]:
        plan = self._plan
        self._attempt.role = "combiner"
        if isinstance(plan.combiner, str):
            stdin = (batch.text(plan.reduce_input) for batch in batches)
            blocks = self._attempt.pipe("combiner", plan.combiner, stdin)
            return (pair for block in blocks for pair in plan.reduce_output.pairs(block))
        pairs = unbatched(batches)
        return aggregate(pairs, final=False) if plan.combiner is Builtin.AGGREGATE else pairs

    def _every_second(self, segments: list[Segment], start: int) -> Iterator[Pair]:
        for _, group in groupby(unbatched(self._shuffle.merge(segments)), itemgetter(0)):
            yield from (pair for pair in islice(group, start, None, 2))
