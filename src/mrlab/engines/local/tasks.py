"""Does the work of a map task and of a reduce task."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from mrlab.engines.local.attempt import Attempt
from mrlab.engines.local.bulk import count_lines
from mrlab.engines.local.combining import Combiner, spills
from mrlab.engines.local.plan import Builtin
from mrlab.engines.local.records import Batch, Records, batched, new_file, unbatched
from mrlab.engines.local.shuffle import Segment, Shuffle, Spill, reordered
from mrlab.engines.local.stderr import grouped
from mrlab.engines.local.trace import MapTrace, ReduceTrace, StepTrace, TaskTrace
from mrlab.engines.local.workspace import Workspace
from mrlab.model.failure import Role
from mrlab.streaming_rules.aggregate import aggregate
from mrlab.streaming_rules.lines import BLOCK_BYTES, DataError, join_pairs, line_blocks
from mrlab.streaming_rules.reading import read_split


@dataclass
class Tasks:
    """Runs the tasks of one step: first all of `map`, and then all of `reduce`."""

    workspace: Workspace
    # The part files go to this folder.
    output: Path
    clock: Callable[[], float]
    traced: bool = False
    traces: list[TaskTrace] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.plan = self.workspace.plan
        self._sent: dict[int, Spill] = {}

    def step_trace(self) -> StepTrace:
        traces = sorted(self.traces, key=lambda trace: trace.number)
        return StepTrace(
            step=self.plan.step,
            workspace=self.workspace,
            keys=self.plan.keys,
            reduce_input=self.plan.reduce_input,
            reduce_output=self.plan.reduce_output,
            maps=[trace for trace in traces if isinstance(trace, MapTrace)],
            reduces=[trace for trace in traces if isinstance(trace, ReduceTrace)],
        )

    def map(self, attempt: Attempt) -> Path | None:
        """Runs a whole map task. In a step with no reducers, it returns the task's part file."""
        fed = self._trace_file()
        return self._collect(attempt, self._run_mapper(attempt, fed), fed)

    def save_map_output(self, attempt: Attempt) -> Path:
        """Runs a task's mapper alone, and returns a file with its lines."""
        path = self.output / f"map-{attempt.task.number:05d}"
        with path.open("wb") as file:
            file.writelines(self._run_mapper(attempt, None))
        return path

    def save_program_output(self, attempt: Attempt, role: Role, stdin: Path) -> Path:
        path = self.output / role
        with stdin.open("rb") as source, path.open("wb") as target:
            blocks = iter(partial(source.read, BLOCK_BYTES), b"")
            target.writelines(attempt.pipe_bytes(role, getattr(self.plan, role), blocks))
        return path

    def collect_saved_map_output(self, attempt: Attempt) -> Path | None:
        """Does the rest of a map task whose split is a file from `save_map_output`."""
        with self.workspace.splits[attempt.task.number].file.open("rb") as file:
            return self._collect(attempt, line_blocks(iter(partial(file.read, BLOCK_BYTES), b"")), None)

    def _run_mapper(self, attempt: Attempt, fed: Path | None) -> Iterator[bytes]:
        blocks = _copied(self._map_input(attempt), fed)
        if isinstance(self.plan.mapper, str):
            blocks = attempt.pipe("mapper", self.plan.mapper, blocks)
        return _counted(blocks, attempt, "Map output records")

    def _collect(self, attempt: Attempt, blocks: Iterator[bytes], fed: Path | None) -> Path | None:
        """Partitions, sorts and combines a mapper's lines, or writes them to a part file if there are no reducers."""
        plan, number, started = self.plan, attempt.task.number, self.clock()
        written = self._trace_file()
        blocks = _copied(blocks, written)
        part = None
        shuffle = self._shuffle(attempt)
        combiner = Combiner(attempt, shuffle, traced=self.traced)
        spilled: list[Spill] = []
        if plan.keys.reducers == 0:
            lines = (plan.keys.map_output.rejoin(block, plan.output_separator) for block in blocks)
            part = self._write_part(number, lines)
        else:
            if plan.type_mismatch and any(blocks):
                raise DataError(plan.type_mismatch)
            spilled = [
                shuffle.sort(lines, ties_matter=plan.conditions.shows_order_of_ties) for lines in spills(blocks, plan)
            ]
            self._sent[number] = self._combine_spills(attempt, combiner, spilled)
        if fed and written:
            partitions = self._records(shuffle, _by_partition(spilled))
            sent = self._records(shuffle, self._sent.get(number, {})) if combiner.in_use else partitions
            split = self.workspace.splits[number]
            trace = MapTrace(number=number, split=split, input=fed, output=written, partitions=partitions, sent=sent)
            self._keep(trace, attempt, started, part)
            trace.combiners = combiner.traces
        return part

    def _map_input(self, attempt: Attempt) -> Iterator[bytes]:
        split = self.workspace.splits[attempt.task.number]
        for block, records in read_split(split.file, split.start, split.length, self.plan.input, count_lines):
            attempt.checkpoint()
            attempt.count("Map input records", records)
            attempt.progress = min(0.95, attempt.progress + len(block) / max(split.length, 1))
            yield block

    def reduce(self, attempt: Attempt) -> Path | None:
        plan, number, started = self.plan, attempt.task.number, self.clock()
        batches, count = self._reduce_input(attempt)
        written = self._trace_file()
        if written:
            fed = Records.write(self.workspace.folder, batches)
            batches = iter(fed.batches)
        batches = _grouped(batches, attempt, count)
        attempt.role = "reducer"
        if isinstance(plan.reducer, str):
            stdin = (batch.text(plan.reduce_input) for batch in batches)
            # Hadoop starts a reducer that has no input, but ignores everything except its exit code.
            blocks = _copied(attempt.pipe("reducer", plan.reducer, stdin, counting=count > 0), written)
            blocks = _counted((block for block in blocks if count), attempt, "Reduce output records")
            lines: Iterator[bytes] = (plan.reduce_output.rejoin(block, plan.output_separator) for block in blocks)
        else:
            lines = _copied(self._reduce_in_java(attempt, batches), written)
        part = self._write_part(number, lines)
        if written:
            self._keep(ReduceTrace(number=number, input=fed, output=written), attempt, started, part)
        return part

    def _reduce_input(self, attempt: Attempt) -> tuple[Iterator[Batch], int]:
        """Returns a reducer's records in order, and their number."""
        sent = [] if self.plan.conditions.starved else sorted(self._sent.items())
        fetched = (segment for _, spill in sent for segment in spill.get(attempt.task.number, []))
        # Hadoop merges the smallest first. Between equal sizes it is a race, which the earlier mapper wins here.
        segments = sorted(fetched, key=lambda segment: segment.size or 0)
        batches = reordered(self._shuffle(attempt).merge(segments), self.plan, str(attempt.task))
        return batches, sum(map(len, segments))

    def _shuffle(self, attempt: Attempt) -> Shuffle:
        return Shuffle(self.plan.keys, self.plan.reduce_input, self.workspace.folder, attempt.checkpoint)

    def _combine_spills(self, attempt: Attempt, combiner: Combiner, spilled: list[Spill]) -> Spill:
        sent = _by_partition(
            {partition: combiner.on_spill(partition, segments) for partition, segments in spill.items()}
            for spill in spilled
        )
        attempt.count("Spilled Records", sum(map(len, chain(*sent.values()))))
        if len(spilled) > 1:
            if combiner.in_use and len(spilled) >= self.plan.conf.integer("mapreduce.map.combine.minspills", 3):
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

    def _keep(self, trace: TaskTrace, attempt: Attempt, started: float, part: Path | None) -> None:
        trace.started, trace.ended, trace.part = started, self.clock(), part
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
        attempt.count(counter, count_lines(block))
        yield block


def _grouped(batches: Iterator[Batch], attempt: Attempt, count: int) -> Iterator[Batch]:
    """Counts a reducer's input. A group is a run of keys with the same bytes, whatever the comparator says."""
    previous = None
    for batch in batches:
        attempt.checkpoint()
        first, last, groups = batch.groups()
        attempt.count("Reduce input groups", groups - 1 if first == previous else groups)
        attempt.count("Reduce input records", len(batch))
        attempt.count("Spilled Records", len(batch))
        attempt.progress += len(batch) / count
        previous = last
        yield batch
