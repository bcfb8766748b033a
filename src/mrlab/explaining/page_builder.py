"""Turns the trace of one step into the data that the page draws."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path
from typing import TypeVar

from mrlab.engines.jvm.sample import TracedTask
from mrlab.engines.local.bulk import count_lines
from mrlab.engines.local.records import Records
from mrlab.engines.local.trace import MapTrace, ReduceTrace, StepTrace
from mrlab.explaining.detail import SAMPLES, WHOLE, WHOLE_RECORDS, Detail
from mrlab.explaining.excerpts import blocks, line_excerpt, part_blocks, record_excerpt, stored_records, written_records
from mrlab.explaining.key_counts import KeyCounts, choose_keys
from mrlab.explaining.outline import Connections
from mrlab.explaining.page_data import Excerpt, Finding, HeavyKey, MapLane, PartFile, ReduceLane, StepData
from mrlab.explaining.pagefile import LARGEST_PAGE
from mrlab.explaining.reasons import describe_keys, describe_rules
from mrlab.explaining.scanning import on_all_cores
from mrlab.explaining.scanning.protocols import KeyIndex
from mrlab.explaining.threads.finder import ThreadFinder, Threads
from mrlab.model.failure import Task
from mrlab.model.job import InputFile, Step
from mrlab.model.result import FRAMEWORK, HADOOP_GROUPS, StepReport
from mrlab.streaming_rules.commands import split_command

AnyTrace = TypeVar("AnyTrace", bound=MapTrace | ReduceTrace | TracedTask)


def levels_of_detail(trace: StepTrace, report: StepReport) -> tuple[Detail, ...]:
    """Returns the levels worth trying, from the richest."""
    counts = (count for name, count in report.counters[FRAMEWORK].items() if name.endswith("put records"))
    files = [*(task.input for task in trace.maps), *(task.output for task in (*trace.maps, *trace.reduces))]
    small = max(counts) <= WHOLE_RECORDS and sum(file.stat().st_size for file in files) <= LARGEST_PAGE
    return (WHOLE, *SAMPLES) if small else SAMPLES


def new_step_data(
    step: Step,
    report: StepReport,
    connections: Connections,
    detail: Detail,
    mappers: list[MapLane],
    reducers: list[ReduceLane],
) -> StepData:
    """Fills in what streaming steps and Java jobs have in common."""
    clip = detail.clip
    excerpts = [excerpt for lane in (*mappers, *reducers) for excerpt in (lane.input, lane.output, lane.part)]
    # The job's own counters come first. Values are text, since JavaScript would round a large number.
    counters = [
        (clip(group), clip(name), f"{value:,}")
        for group in sorted(report.counters, key=HADOOP_GROUPS.__contains__)
        for name, value in report.counters[group].items()
    ]
    logs = [(log.task, detail.clip_start(log.text)) for log in report.logs]
    return StepData(
        number=step.number,
        name=step.name,
        round=step.round,
        rounds=connections.rounds,
        loop=connections.loop,
        job=connections.job,
        reads=list(dict.fromkeys(connections.sources.values())),
        side_files=connections.side_files,
        read_by=connections.read_by,
        side_output=step.side_output and clip(step.side_output),
        fixed_reducers=step.fixed_reducers,
        mappers=mappers,
        reducers=reducers,
        sampled=any(len(excerpt.rows) < excerpt.count for excerpt in excerpts),
        counters=counters[: detail.counters],
        counters_left_out=len(counters[detail.counters :]),
        logs=logs[: detail.lanes],
        logs_left_out=len(logs[detail.lanes :]),
    )


class PageDataBuilder:
    def __init__(
        self,
        trace: StepTrace,
        key_counts: KeyCounts,
        inputs: Sequence[InputFile],
        connections: Connections,
        detail: Detail,
    ) -> None:
        self._trace = trace
        self._key_counts = key_counts
        self._connections = connections
        self._reads = list(dict.fromkeys(connections.sources.values()))
        self._inputs = {file.path: file for file in inputs}
        self._detail = detail
        self._form = trace.keys.map_output
        # Mappers are drawn in the order of the input, and not of their numbers.
        order = {path: position for position, path in enumerate(connections.sources)}
        maps = sorted(trace.maps, key=lambda task: (order[task.split.file], task.split.start))
        self._maps = lanes_of(maps, detail.lanes, lambda task: task.split.length)
        self._reduces = lanes_of(trace.reduces, detail.lanes, lambda task: len(task.input))
        self._lane_of = {task.number: lane for lane, tasks in enumerate(self._reduces) for task in tasks}
        self._first_lines = _first_lines(trace.maps)
        self._lanes: list[Sequence[MapTrace | ReduceTrace]] = [*self._maps, *self._reduces]
        self._chosen = choose_keys(key_counts, map(self._indexes, self._lanes), detail)
        excerpts = on_all_cores(self._records, self._lanes)
        self._written, self._received = excerpts[: len(self._maps)], excerpts[len(self._maps) :]

    def find_threads(self) -> Mapping[Task, Threads]:
        records = {
            _task(task): excerpt if len(tasks) == 1 else self._records([task])
            for tasks, excerpt in zip(self._lanes, [*self._written, *self._received], strict=True)
            for task in tasks
        }
        return ThreadFinder(self._trace, records, list(self._chosen)).find()

    def build(self, report: StepReport, threads: Mapping[Task, Threads]) -> StepData:
        trace, chosen, detail, clip = self._trace, self._chosen, self._detail, self._detail.clip
        mappers = on_all_cores(lambda lane: self._map_lane(*lane, threads), zip(self._maps, self._written, strict=True))
        reducers = [self._reduce_lane(*lane, threads) for lane in zip(self._reduces, self._received, strict=True)]
        return replace(
            new_step_data(trace.step, report, self._connections, detail, mappers, reducers),
            programs={role: (clip(_title(line)), clip(line)) for role, line in _commands(trace).items()},
            key_fields=self._form.key_fields,
            map_separator=clip(self._form.separator),
            reduce_separator=clip(trace.reduce_input),
            partitioner=trace.keys.partitioner,
            partition=describe_rules(trace.keys.partition_fields),
            sort=describe_rules(trace.keys.sort_fields),
            keys=describe_keys(trace, chosen, detail),
            distinct_keys=self._key_counts.distinct,
            heaviest=[HeavyKey(chosen[key], records) for key, records in self._key_counts.heaviest if key in chosen],
            asked=[chosen[key] for key in self._key_counts.asked.values() if key in chosen],
        )

    def _indexes(self, tasks: Sequence[MapTrace | ReduceTrace]) -> Iterator[KeyIndex]:
        """Yields what these mappers wrote, or what these reducers received."""
        return chain.from_iterable(
            written_records([task.output], self._form) if isinstance(task, MapTrace) else stored_records([task.input])
            for task in tasks
        )

    def _records(self, tasks: Sequence[MapTrace | ReduceTrace]) -> Excerpt:
        return record_excerpt(self._indexes(tasks), self._chosen, self._detail)

    def _lines(self, tasks: Sequence[MapTrace | ReduceTrace], threads: Mapping[Task, Threads]) -> Excerpt:
        """Returns what these mappers read, or what these reducers wrote, with the keys that each line is tied to."""
        positions: dict[int, list[int]] = defaultdict(list)
        tally: Counter[int] = Counter()
        findings: dict[int, set[Finding]] = defaultdict(set)
        files = [task.input if isinstance(task, MapTrace) else task.output for task in tasks]
        starts = accumulate((sum(map(count_lines, blocks([file]))) for file in files[:-1]), initial=0)
        for task, start in zip(tasks, starts, strict=True):
            for key, thread in threads.get(_task(task), {}).items():
                if (number := self._chosen.get(key)) is not None:
                    positions[number] += (start + line for line in sorted(thread.lines))
                    tally[number] += len(thread.lines) + thread.unlisted
                    findings[number] |= thread.findings
        keys_at: dict[int, list[int]] = defaultdict(list)
        for number, lines in positions.items():
            for position in lines[: self._detail.per_key]:
                keys_at[position].append(number)
        excerpt = line_excerpt(blocks(files), keys_at, self._detail)
        return replace(excerpt, tally=dict(+tally), findings={key: sorted(found) for key, found in findings.items()})

    def _map_lane(self, tasks: Sequence[MapTrace], output: Excerpt, threads: Mapping[Task, Threads]) -> MapLane:
        sent: dict[int, list[Records]] = defaultdict(list)
        for task in tasks:
            for reducer, records in task.sent.items():
                sent[self._lane_of[reducer]].append(records)
        split = tasks[0].split
        # Joined lines, or records that are not lines, leave no way to number the rows from the first.
        by_lines = "textinputformat.record.delimiter" not in self._trace.step.properties
        sources = {self._reads.index(self._connections.sources[task.split.file]) for task in tasks}
        file = self._inputs.get(split.file, InputFile(split.file, split.file))
        first_line = file.original_line(self._first_lines[split.file, split.start])
        part = Excerpt() if self._reduces else self._part(tasks, output)
        return MapLane(
            number=tasks[0].number if len(tasks) == 1 else None,
            tasks=len(tasks),
            started=round(min(task.started for task in tasks), 4),
            ended=round(max(task.ended for task in tasks), 4),
            input=self._lines(tasks, threads),
            output=output,
            part=part,
            files=_files(tasks, part),
            file=self._detail.clip(file.original.name),
            source=sources.pop() if len(sources) == 1 else None,
            first_line=first_line if by_lines and not file.joined_lines else None,
            sent={
                lane: record_excerpt(stored_records(sent[lane]), self._chosen, self._detail) for lane in sorted(sent)
            },
        )

    def _reduce_lane(
        self, tasks: Sequence[ReduceTrace], received: Excerpt, threads: Mapping[Task, Threads]
    ) -> ReduceLane:
        numbers = {task.number for task in tasks}
        # What an idle reducer writes never reaches its part file, so it is shown only in a lane of idle reducers.
        output = self._lines([task for task in tasks if task.input] or tasks, threads)
        part = self._part(tasks, output)
        return ReduceLane(
            number=tasks[0].number if len(tasks) == 1 else None,
            tasks=len(tasks),
            started=round(min(task.started for task in tasks), 4),
            ended=round(max(task.ended for task in tasks), 4),
            input=received,
            output=output,
            part=part,
            files=_files(tasks, part),
            groups=sum(_count(task, "Reduce input groups") for task in tasks),
            uncombined=sum(
                len(records)
                for task in self._trace.maps
                for reducer, records in task.partitions.items()
                if reducer in numbers
            ),
        )

    def _part(self, tasks: Sequence[MapTrace | ReduceTrace], output: Excerpt) -> Excerpt:
        """Returns the excerpt of the tasks' part files, which have one line for each line that the tasks wrote."""
        text = part_blocks(task.part for task in tasks if task.part)
        part = line_excerpt(text, {row.position: row.keys for row in output.rows}, self._detail)
        return replace(part, tally=output.tally)


def lanes_of(tasks: Sequence[AnyTrace], most: int, load: Callable[[AnyTrace], int]) -> list[list[AnyTrace]]:
    """Gives each task a lane. If there are too many, the busiest get one each and the rest share the last."""
    if len(tasks) <= most:
        return [[task] for task in tasks]
    busiest = {task.number for task in sorted(tasks, key=load, reverse=True)[: most - 1]}
    rest = [task for task in tasks if task.number not in busiest]
    return [*([task] for task in tasks if task.number in busiest), rest]


def _files(tasks: Sequence[MapTrace | ReduceTrace], part: Excerpt) -> list[PartFile]:
    """The files of tasks that share a lane are not told apart."""
    return [PartFile(tasks[0].part.name, part.count)] if len(tasks) == 1 and tasks[0].part else []


def _task(task: MapTrace | ReduceTrace) -> Task:
    return Task("map" if isinstance(task, MapTrace) else "reduce", task.number)


def _count(task: MapTrace | ReduceTrace, counter: str) -> int:
    return task.counters.get(FRAMEWORK, {}).get(counter, 0)


def _first_lines(tasks: Sequence[MapTrace]) -> dict[tuple[Path, int], int]:
    """Returns the number of each split's first line, by the split's file and start."""
    lines: dict[Path, dict[int, int]] = defaultdict(dict)
    for task in sorted(tasks, key=lambda task: task.split.start):
        lines[task.split.file][task.split.start] = _count(task, "Map input records")
    return {
        (file, start): first
        for file, counts in lines.items()
        for start, first in zip(counts, accumulate(counts.values(), initial=1), strict=False)
    }


def _commands(trace: StepTrace) -> Mapping[str, str]:
    step = trace.step
    commands = {"mapper": step.mapper or "identity"}
    if trace.reduces:
        commands["reducer"] = step.reducer or "identity"
        if step.combiner or any(task.combiners for task in trace.maps):
            commands["combiner"] = step.combiner or commands["reducer"]
    return commands


def _title(command: str) -> str:
    """Returns the script's name, without its interpreter and its arguments."""
    scripts = (word for word in split_command(command) if word.endswith((".py", ".sh", ".awk", ".pl", ".rb")))
    return next(scripts, command)
