"""Turns the trace of one step into its story."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from mrlab.engines.local import MapTrace, Records, ReduceTrace, StepTrace
from mrlab.model.result import FRAMEWORK, HADOOP_GROUPS, StepReport
from mrlab.model.streaming_args import split_command
from mrlab.tools.explain.boxes import line_box, part_blocks, record_box, stored_pairs, written_pairs
from mrlab.tools.explain.census import Census, choose_keys
from mrlab.tools.explain.detail import SAMPLES, WHOLE, WHOLE_RECORDS, Detail
from mrlab.tools.explain.mentions import Linker, keep_to_group_order
from mrlab.tools.explain.pagefile import LARGEST_PAGE
from mrlab.tools.explain.reasons import describe_keys, describe_rules
from mrlab.tools.explain.story import Box, Heavy, MapLane, ReduceLane, StepStory
from mrlab.tools.inputs import InputFile

AnyTrace = TypeVar("AnyTrace", bound=MapTrace | ReduceTrace)


def levels_of_detail(trace: StepTrace, report: StepReport) -> tuple[Detail, ...]:
    """The levels worth trying, from the richest."""
    counts = (count for name, count in report.counters[FRAMEWORK].items() if name.endswith("put records"))
    files = [*(task.input for task in trace.maps), *(task.output for task in (*trace.maps, *trace.reduces))]
    small = max(counts) <= WHOLE_RECORDS and sum(file.stat().st_size for file in files) <= LARGEST_PAGE
    return (WHOLE, *SAMPLES) if small else SAMPLES


class Teller:
    def __init__(self, trace: StepTrace, census: Census, inputs: Sequence[InputFile], detail: Detail) -> None:
        self._trace = trace
        self._census = census
        self._inputs = {file.path: file for file in inputs}
        self._detail = detail
        self._form = trace.keys.map_output
        # In the order of the input, not of the tasks' numbers. A step's part files are in order by name.
        order = {path: position for position, path in enumerate(self._inputs)}
        maps = sorted(trace.maps, key=lambda task: (order.get(task.split.file, 0), task.split.file, task.split.start))
        self._maps = _lanes(maps, detail.lanes, lambda task: task.split.length)
        self._reduces = _lanes(trace.reduces, detail.lanes, lambda task: len(task.input))
        self._lane_of = {task.number: lane for lane, tasks in enumerate(self._reduces) for task in tasks}
        self._first_lines = _first_lines(trace.maps)
        written = [written_pairs([task.output for task in tasks], self._form) for tasks in self._maps]
        received = [stored_pairs([task.input for task in tasks]) for tasks in self._reduces]
        self._chosen = choose_keys(census, [*written, *received], detail)
        self._linker = Linker(self._chosen, self._form, detail)

    def story(self, report: StepReport) -> StepStory:
        trace, chosen, detail, clip = self._trace, self._chosen, self._detail, self._detail.clip
        mappers = [self._map_lane(tasks) for tasks in self._maps]
        reducers = [self._reduce_lane(tasks) for tasks in self._reduces]
        boxes = [box for lane in (*mappers, *reducers) for box in (lane.input, lane.output)]
        # The job's own counters come first. As text, since JavaScript would round a large number.
        counters = [
            (clip(group), clip(name), f"{value:,}")
            for group in sorted(report.counters, key=HADOOP_GROUPS.__contains__)
            for name, value in report.counters[group].items()
        ]
        logs = [(log.task, clip(log.text, len(log.text) - detail.width * 3 // 4)) for log in report.logs]
        return StepStory(
            programs={role: (clip(_title(line)), clip(line)) for role, line in _commands(trace).items()},
            side_output=trace.step.side_output and clip(trace.step.side_output),
            fixed_reducers=trace.step.fixed_reducers,
            key_fields=self._form.key_fields,
            map_separator=clip(self._form.separator),
            reduce_separator=clip(trace.reduce_input),
            partitioner=trace.keys.partitioner,
            partition=describe_rules(trace.keys.partition_fields),
            sort=describe_rules(trace.keys.sort_fields),
            mappers=mappers,
            reducers=reducers,
            keys=describe_keys(trace, chosen, detail),
            distinct_keys=self._census.distinct,
            heaviest=[Heavy(chosen[key], records) for key, records in self._census.heaviest if key in chosen],
            asked=[chosen[key] for key in self._census.asked.values() if key in chosen],
            sampled=any(len(box.rows) < box.count for box in boxes),
            per_key=detail.per_key,
            ignore_case=self._linker.ignore_case,
            counters=counters[: detail.counters],
            counters_left_out=len(counters[detail.counters :]),
            logs=logs[: detail.lanes],
            logs_left_out=len(logs[detail.lanes :]),
        )

    def _map_lane(self, tasks: Sequence[MapTrace]) -> MapLane:
        written = [task.output for task in tasks]
        output = record_box(written_pairs(written, self._form), self._chosen, self._detail)
        sent: dict[int, list[Records]] = defaultdict(list)
        for task in tasks:
            for reducer, records in task.sent.items():
                sent[self._lane_of[reducer]].append(records)
        split = tasks[0].split
        by_lines = "textinputformat.record.delimiter" not in self._trace.step.properties
        # A mapper that writes more records than it reads takes keys from other places than the start of a line.
        one_each = output.count == sum(_count(task, "Map input records") for task in tasks)
        passed_on = written_pairs(written if one_each else [], self._form)
        source = self._inputs.get(split.file, InputFile(split.file))
        return MapLane(
            number=tasks[0].number if len(tasks) == 1 else None,
            tasks=len(tasks),
            started=round(min(task.started for task in tasks), 4),
            ended=round(max(task.ended for task in tasks), 4),
            input=self._linker.lines([task.input for task in tasks], output, passed_on),
            output=output,
            part=None if self._reduces else self._part(tasks, output),
            part_name=tasks[0].part.name if tasks[0].part else "",
            file=self._detail.clip((source.original or source.path).name),
            first_line=self._first_lines[split.file, split.start] + source.skipped_lines if by_lines else None,
            sent={lane: record_box(stored_pairs(sent[lane]), self._chosen, self._detail) for lane in sorted(sent)},
        )

    def _reduce_lane(self, tasks: Sequence[ReduceTrace]) -> ReduceLane:
        stores, numbers = [task.input for task in tasks], {task.number for task in tasks}
        received = record_box(stored_pairs(stores), self._chosen, self._detail)
        output = self._linker.lines([task.output for task in tasks if task.input], received, stored_pairs(stores))
        keep_to_group_order(output, received)
        part = self._part(tasks, output)
        if not received.count:  # what an idle reducer writes never reaches its part file
            output = self._linker.lines([task.output for task in tasks], received, [])
        return ReduceLane(
            number=tasks[0].number if len(tasks) == 1 else None,
            tasks=len(tasks),
            started=round(min(task.started for task in tasks), 4),
            ended=round(max(task.ended for task in tasks), 4),
            input=received,
            output=output,
            part=part,
            part_name=tasks[0].part.name if tasks[0].part else "",
            groups=sum(_count(task, "Reduce input groups") for task in tasks),
            uncombined=sum(
                len(records)
                for task in self._trace.maps
                for reducer, records in task.partitions.items()
                if reducer in numbers
            ),
        )

    def _part(self, tasks: Sequence[MapTrace | ReduceTrace], output: Box) -> Box:
        """A part file has a line for each that its task wrote."""
        text = part_blocks(task.part for task in tasks if task.part)
        part = line_box(text, {row.place: row.keys for row in output.rows}, self._detail)
        part.links = output.links or dict.fromkeys(output.tally, "key")
        return part


def _lanes(tasks: Sequence[AnyTrace], most: int, load: Callable[[AnyTrace], int]) -> list[list[AnyTrace]]:
    """Where there are too many tasks, the busiest keep a lane of their own."""
    if len(tasks) <= most:
        return [[task] for task in tasks]
    busiest = {task.number for task in sorted(tasks, key=load, reverse=True)[: most - 1]}
    rest = [task for task in tasks if task.number not in busiest]
    return [*([task] for task in tasks if task.number in busiest), rest]


def _count(task: MapTrace | ReduceTrace, counter: str) -> int:
    return task.counters.get(FRAMEWORK, {}).get(counter, 0)


def _first_lines(tasks: Sequence[MapTrace]) -> dict[tuple[Path, int], int]:
    """By a split's file and start."""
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
    """The script's name, without its interpreter and its arguments."""
    scripts = (word for word in split_command(command) if word.endswith((".py", ".sh", ".awk", ".pl", ".rb")))
    return next(scripts, command)
