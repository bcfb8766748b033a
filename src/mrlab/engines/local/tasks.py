"""The work of a map task and of a reduce task."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from mrlab.engines.local.aggregate import aggregate
from mrlab.engines.local.attempt import Attempt
from mrlab.engines.local.combining import Combiner, spills
from mrlab.engines.local.conditions import Conditions
from mrlab.engines.local.lines import DataError, join_pairs
from mrlab.engines.local.plan import Builtin
from mrlab.engines.local.reading import read_split
from mrlab.engines.local.records import Batch, Records, batched, new_file, unbatched
from mrlab.engines.local.shuffle import Segment, Shuffle, Spill, reordered
from mrlab.engines.local.stderr import grouped
from mrlab.engines.local.tap import MapTrace, ReduceTrace, TaskTrace
from mrlab.engines.local.workspace import Workspace


@dataclass
class Tasks:
    """Runs the tasks of one step: first all of `map`, and then all of `reduce`."""

    workspace: Workspace
    conditions: Conditions
    # Where the part files go.
    output: Path
    clock: Callable[[], float]
    traced: bool = False
    # The only reducer that anything is kept for, if not all.
    only_partition: int | None = None
    traces: list[TaskTrace] = field(default_factory=list)
    combiners: list[Combiner] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.plan = self.workspace.plan
        self._sent: dict[int, Spill] = {}

    def map(self, attempt: Attempt) -> Path | None:
        """Returns the part file, in a step with no reducers."""
        plan, number, started = self.plan, attempt.task.number, self.clock()
        fed, written = self._trace_file(), self._trace_file()
        blocks = _copied(self.map_input(attempt), fed)
        if isinstance(plan.mapper, str):
            blocks = attempt.pipe("mapper", plan.mapper, blocks)
        blocks = _counted(_copied(blocks, written), attempt, "Map output records")
        part = None
        shuffle, combiner = self._shuffle(attempt)
        spilled: list[Spill] = []
        if plan.keys.reducers == 0:
            lines = (plan.keys.map_output.rejoin(block, plan.output_separator) for block in blocks)
            part = self._write_part(number, lines)
        else:
            if plan.type_mismatch and any(blocks):
                raise DataError(plan.type_mismatch)
            spilled = [shuffle.sort(lines) for lines in spills(blocks, plan, self.conditions)]
            self._sent[number] = self._combine_spills(attempt, shuffle, combiner, spilled)
        if fed and written:
            partitions = self._records(shuffle, _by_partition(spilled))
            sent = self._records(shuffle, self._sent.get(number, {})) if combiner.in_use else partitions
            split = self.workspace.splits[number]
            trace = MapTrace(number=number, split=split, input=fed, output=written, partitions=partitions, sent=sent)
            self._keep(trace, attempt, started, part, combiner)
        return part

    def map_input(self, attempt: Attempt) -> Iterator[bytes]:
        split = self.workspace.splits[attempt.task.number]
        for block, records in read_split(split.file, split.start, split.length, self.plan.input):
            attempt.checkpoint()
            attempt.count("Map input records", records)
            attempt.progress = min(0.95, attempt.progress + len(block) / max(split.length, 1))
            yield block

    def reduce(self, attempt: Attempt) -> Path | None:
        plan, number, started = self.plan, attempt.task.number, self.clock()
        batches, count, combiner = self.reduce_input(attempt)
        written = self._trace_file()
        if written:
            fed = Records.write(self.workspace.folder, batches)
            batches = iter(fed.batches)
        batches = _grouped(batches, attempt, count)
        attempt.role = "reducer"
        if isinstance(plan.reducer, str):
            stdin = (batch.text(plan.reduce_input) for batch in batches)
            # Hadoop starts a reducer that has no input, but listens to nothing except its exit code.
            blocks = _copied(attempt.pipe("reducer", plan.reducer, stdin, counting=count > 0), written)
            blocks = _counted((block for block in blocks if count), attempt, "Reduce output records")
            lines: Iterator[bytes] = (plan.reduce_output.rejoin(block, plan.output_separator) for block in blocks)
        else:
            lines = _copied(self._reduce_in_java(attempt, batches), written)
        part = self._write_part(number, lines)
        if written:
            self._keep(ReduceTrace(number=number, input=fed, output=written), attempt, started, part, combiner)
        return part

    def reduce_input(self, attempt: Attempt) -> tuple[Iterator[Batch], int, Combiner]:
        """A reducer's records, how many they are, and the combiner that may have run on them."""
        shuffle, combiner = self._shuffle(attempt)
        number = attempt.task.number
        fetched = (segment for _, sent in sorted(self._sent.items()) for segment in sent.get(number, []))
        # Hadoop merges the smallest first. Between equal sizes it is a race, which the earlier mapper wins here.
        segments = sorted(fetched, key=lambda segment: segment.size or 0)
        if combiner.in_use and self.conditions.combine_merged:
            segments = combiner.run(number, segments)
        batches = reordered(shuffle.merge(segments), self.plan.keys.comparator(), self.conditions, str(attempt.task))
        return batches, sum(map(len, segments)), combiner

    def _shuffle(self, attempt: Attempt) -> tuple[Shuffle, Combiner]:
        shuffle = Shuffle(self.plan.keys, self.plan.reduce_input, self.workspace.folder, attempt.checkpoint)
        combiner = Combiner(attempt, shuffle, self.conditions, traced=self.traced)
        if self.traced:
            self.combiners.append(combiner)
        return shuffle, combiner

    def _combine_spills(self, attempt: Attempt, shuffle: Shuffle, combiner: Combiner, spilled: list[Spill]) -> Spill:
        sent = _by_partition(
            {
                partition: combiner.on_spill(partition, segments)
                for partition, segments in spill.items()
                if self.only_partition in (None, partition)
            }
            for spill in spilled
        )
        attempt.count("Spilled Records", sum(map(len, chain(*sent.values()))))
        if len(spilled) > 1:
            if combiner.in_use and len(spilled) >= self.plan.settings.integer("mapreduce.map.combine.minspills", 3):
                sent = {partition: combiner.run(partition, segments) for partition, segments in sent.items()}
            attempt.count("Spilled Records", sum(map(len, chain(*sent.values()))))
        return sent

    def _reduce_in_java(self, attempt: Attempt, batches: Iterator[Batch]) -> Iterator[bytes]:
        plan = self.plan
        if plan.reducer is Builtin.AGGREGATE:
            batches = batched(aggregate(unbatched(batches), final=True))
        for batch in batches:
            attempt.count("Reduce output records", len(batch))
            if plan.keys.partitioner == "offset":
                yield join_pairs(((b"%d" % int(key), value) for key, value in batch.pairs()), plan.output_separator)
            else:
                yield batch.text(plan.output_separator)

    def _write_part(self, number: int, blocks: Iterable[bytes]) -> Path | None:
        codec = self.plan.output_codec
        compressor = codec.compressor() if codec else None
        part = self.output / f"part-{number:05d}{codec.suffix if codec else ''}"
        empty = True
        with part.open("wb") as file:
            for block in blocks:
                empty = False
                file.write(compressor.compress(block) if compressor else block)
            file.write(compressor.flush() if compressor else b"")
        if empty and "-lazyOutput" in self.plan.step.options:
            part.unlink()
            return None
        return part

    def _trace_file(self) -> Path | None:
        return new_file(self.workspace.folder) if self.traced else None

    def _records(self, shuffle: Shuffle, spill: Spill) -> dict[int, Records]:
        folder = self.workspace.folder
        return {
            number: Records.write(folder, shuffle.merge(segments)) for number, segments in spill.items() if segments
        }

    def _keep(self, trace: TaskTrace, attempt: Attempt, started: float, part: Path | None, combiner: Combiner) -> None:
        trace.started, trace.ended, trace.part, trace.combiners = started, self.clock(), part, combiner.traces
        trace.counters = grouped([*attempt.counters.items(), *attempt.errors.counters.items()])
        self.traces.append(trace)


def _by_partition(spilled: Iterable[Spill]) -> Spill:
    joined: dict[int, list[Segment]] = {}
    for spill in spilled:
        for partition, segments in spill.items():
            joined.setdefault(partition, []).extend(segments)
    return dict(sorted(joined.items()))


def _copied(blocks: Iterator[bytes], path: Path | None) -> Iterator[bytes]:
    if path is None:
        yield from blocks
        return
    with path.open("wb") as file:
        for block in blocks:
            file.write(block)
            yield block


def _counted(blocks: Iterable[bytes], attempt: Attempt, counter: str) -> Iterator[bytes]:
    for block in blocks:
        attempt.count(counter, block.count(b"\n"))
        yield block


def _grouped(batches: Iterator[Batch], attempt: Attempt, count: int) -> Iterator[Batch]:
    """Counts a reducer's input. A group is a run of keys with the same bytes, whatever the comparator says."""
    previous = None
    for batch in batches:
        attempt.checkpoint()
        first, last, groups = batch.groups()
        attempt.count("Reduce input groups", groups - (first == previous))
        attempt.count("Reduce input records", len(batch))
        attempt.count("Spilled Records", len(batch))
        attempt.progress += len(batch) / count
        previous = last
        yield batch
