"""Turns the JVM's sample of one Java job into the data that the page draws."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from mrlab.engines.jvm.sample import Adjacent, Code, Rows, TracedKey, TracedMapper, TracedReducer, TracedTask
from mrlab.explaining.detail import Detail
from mrlab.explaining.outline import Connections
from mrlab.explaining.page_builder import lanes_of, new_step_data
from mrlab.explaining.page_data import (
    Excerpt,
    Finding,
    HeavyKey,
    JavaJob,
    Key,
    MapLane,
    Method,
    Neighbour,
    PartFile,
    ReduceLane,
    Row,
    SortPosition,
    StepData,
)
from mrlab.explaining.reasons import with_first_difference
from mrlab.explaining.tracing import AnyFile, JavaTrace
from mrlab.model.failure import Task
from mrlab.model.job import InputFile
from mrlab.model.result import FRAMEWORK, HADOOP_GROUPS, Counters, StepReport, TaskLog

_TEXT_COMPARATOR = "org.apache.hadoop.io.Text$Comparator"


class JavaPageBuilder:
    def __init__(self, trace: JavaTrace, inputs: Sequence[InputFile], connections: Connections, detail: Detail) -> None:
        self._trace, self._records, self._connections, self._detail = trace, trace.records, connections, detail
        self._inputs = {file.path: file for file in inputs}
        self._reads = list(dict.fromkeys(connections.sources.values()))
        # Mappers are drawn in the order of the input, and not of their numbers.
        order = {file: position for position, file in enumerate(connections.sources)}
        maps = sorted(self._records.maps, key=lambda task: ([order[file] for file in self._files(task)], task.start))
        self._maps = lanes_of(maps, detail.lanes, lambda task: task.input.count)
        self._reduces = lanes_of(self._records.reduces, detail.lanes, lambda task: task.input.count)

    def build(self) -> StepData:
        records, run, most_keys = self._records, self._trace.run, self._detail.keys
        tasks: dict[Literal["map", "reduce"], Sequence[TracedTask]] = {"map": records.maps, "reduce": records.reduces}
        logs = tuple(
            TaskLog(str(Task(phase, task.number)), task.printed)
            for phase, each in tasks.items()
            for task in each
            if task.printed
        )
        data = new_step_data(
            self._trace.step,
            StepReport(counters=_as_on_a_cluster(run.counters), logs=logs),
            self._connections,
            self._detail,
            [self._map_lane(lane) for lane in self._maps],
            [self._reduce_lane(lane) for lane in self._reduces],
        )
        code = {role: [self._method(each)] for role, each in records.code.items()}
        code["mapper"] = self._methods(task for lane in self._maps for task in lane)
        code["reducer"] = self._methods(records.reduces)
        names = {"mapper": run.mappers}
        if records.reduces:
            names |= {"reducer": [run.reducer]} | ({"combiner": [run.combiner]} if run.combiner else {})
        return replace(
            data,
            java=JavaJob(
                jobs=self._trace.jobs,
                new_api=records.new_api,
                code=code,
                key_class=_simple(run.key_class),
                value_class=_simple(run.value_class),
                other_formats=sorted({_simple(task.input_format) for task in records.maps if not task.reads_lines}),
                heaviest_are_groups=records.heaviest_are_groups,
                in_result=self._connections.in_result,
            ),
            programs={role: (self._title(each), self._detail.clip(", ".join(each))) for role, each in names.items()},
            fixed_reducers=data.fixed_reducers or run.fixed_reducers,
            partitioner=self._partitioner(),
            keys=[self._key(key) for key in records.keys[:most_keys]],
            distinct_keys=records.distinct_keys,
            heaviest=[HeavyKey(key, count) for key, count in records.heaviest if key < most_keys],
            asked=[key for key in records.asked.values() if key < most_keys],
        )

    def _title(self, class_names: Iterable[str]) -> str:
        return self._detail.clip(" + ".join(dict.fromkeys(map(_simple, class_names))))

    def _partitioner(self) -> str:
        name = self._trace.run.partitioner
        if not (name.startswith("org.apache.hadoop.") and name.endswith(".HashPartitioner")):
            return "class"
        return "identity" if self._trace.hashes_by_identity else "hashCode"

    def _methods(self, tasks: Iterable[TracedTask]) -> list[Method]:
        return [self._method(code) for code in dict.fromkeys(task.code for task in tasks) if code]

    def _method(self, code: Code) -> Method:
        place = f"{code.file}, line {code.line}" if code.file and code.line else None
        is_hadoops = code.class_name.startswith("org.apache.hadoop.") and not place
        name = code.class_name.rpartition(".")[2].replace("$", ".") if is_hadoops else _simple(code.class_name)
        return Method(self._detail.clip(name), code.method, place and self._detail.clip(place), is_hadoops)

    def _files(self, task: TracedMapper) -> list[AnyFile]:
        return [self._trace.files[origin] for origin in task.origins]

    def _map_lane(self, tasks: Sequence[TracedMapper]) -> MapLane:
        first, files = tasks[0], [file for task in tasks for file in self._files(task)]
        sources = {self._reads.index(self._connections.sources[file]) for file in files}
        own = [self._inputs.get(file, InputFile(file, file)) if isinstance(file, Path) else None for file in files]
        names = [each.original.name if each else file.name for each, file in zip(own, files, strict=True)]
        first_line = first.first_line
        if first_line and own[0]:
            first_line = None if own[0].joined_lines else own[0].original_line(first_line)
        sent = {
            lane: self._excerpt(shares, of_records=True)
            for lane, reducers in enumerate(self._reduces)
            if (shares := [task.sent[each.number] for task in tasks for each in reducers if each.number in task.sent])
        }
        return MapLane(
            number=first.number if len(tasks) == 1 else None,
            tasks=len(tasks),
            started=round(min(task.started for task in tasks), 4),
            ended=round(max(task.ended for task in tasks), 4),
            input=self._excerpt(task.input for task in tasks),
            output=self._excerpt((task.output for task in tasks), of_records=True),
            part=self._excerpt(file.lines for task in tasks for file in task.files),
            files=self._part_files(tasks),
            file=self._detail.clip(", ".join(dict.fromkeys(names)) or f"split {first.number}"),
            source=sources.pop() if len(sources) == 1 else None,
            first_line=first_line,
            sent=sent,
            program=self._title(task.code.class_name for task in tasks if task.code),
        )

    def _reduce_lane(self, tasks: Sequence[TracedReducer]) -> ReduceLane:
        return ReduceLane(
            number=tasks[0].number if len(tasks) == 1 else None,
            tasks=len(tasks),
            started=round(min(task.started for task in tasks), 4),
            ended=round(max(task.ended for task in tasks), 4),
            input=self._excerpt((task.input for task in tasks), of_records=True),
            output=self._excerpt(task.output for task in tasks),
            part=self._excerpt(file.lines for task in tasks for file in task.files),
            files=self._part_files(tasks),
            groups=sum(task.groups for task in tasks),
            uncombined=sum(task.uncombined for task in tasks),
        )

    def _part_files(self, tasks: Sequence[TracedTask]) -> list[PartFile]:
        return [
            PartFile(self._detail.clip(file.name), file.lines.count, file.is_main, file.is_text)
            for task in tasks
            for file in task.files
        ]

    def _excerpt(self, samples: Iterable[Rows], *, of_records: bool = False) -> Excerpt:
        """Joins the samples end to end, and thins them out to this level of detail. A record must keep its key."""
        detail, excerpt = self._detail, Excerpt()
        tally: Counter[int] = Counter()
        seen: Counter[int] = Counter()
        findings: dict[int, list[Finding]] = defaultdict(list)
        for sample in samples:
            for row in sample.rows:
                position, keys = excerpt.count + row.position, [key for key in row.keys if key < detail.keys]
                seen.update(keys)
                is_first = row.position < detail.head and bool(keys or not of_records)
                if is_first or any(seen[key] <= detail.per_key for key in keys):
                    excerpt.rows.append(Row(position, detail.clip(row.text), keys))
                    if row.note:
                        excerpt.notes[position] = detail.clip(row.note)
                    if row.group is not None:
                        excerpt.groups[position] = excerpt.count + row.group
            tally.update(sample.tally)
            for key, found in sample.findings.items():
                findings[key] += found
            excerpt.count += sample.count
        excerpt.tally = {key: count for key, count in tally.items() if key < detail.keys}
        excerpt.findings = {key: sorted(set(found)) for key, found in findings.items() if key < detail.keys}
        return excerpt

    def _key(self, key: TracedKey) -> Key:
        position = None
        if key.position is not None:
            before, after = (self._neighbour(key, other) for other in (key.before, key.after))
            groups = self._records.reduces[key.reducer].groups
            own_groups = key.last_group - key.group + 1
            position = SortPosition(
                key.group + 1, groups, key.reducer, before, after, key.position, key.group_records, own_groups
            )
        text = self._detail.clip(key.text)
        return Key(
            text=text,
            hashed=text,
            hash=key.hash,
            reducer=key.reducer,
            position=position,
            other_reducers=key.other_reducers,
            by_combiner=key.by_combiner,
        )

    def _neighbour(self, key: TracedKey, other: Adjacent | None) -> Neighbour | None:
        if other is None:
            return None
        known = other.key if other.key is not None and other.key < self._detail.keys else None
        neighbour = Neighbour(
            self._detail.clip(other.text), None, key=known, order=other.order, same_group=other.same_group
        )
        by_bytes = self._records.code["sort"].class_name == _TEXT_COMPARATOR
        # The JVM cuts the middle out of a long text, where the first difference may lie.
        if by_bytes and self._trace.run.key_class.endswith(".Text") and key.text[:1000] != other.text[:1000]:
            whole_keys = replace(neighbour, rule=0, own=self._detail.clip(key.text), other=neighbour.text)
            return with_first_difference(whole_keys, key.text, other.text)
        return neighbour


def _as_on_a_cluster(counters: Counters) -> Counters:
    """Leaves out the counters of disks, memory and the network, which this JVM does not use as a cluster would."""
    kept = {
        group: values for group, values in counters.items() if group not in HADOOP_GROUPS or group == "Job Counters"
    }
    endings = ("put records", "input groups", "Map output bytes")
    return kept | {FRAMEWORK: {name: n for name, n in counters.get(FRAMEWORK, {}).items() if name.endswith(endings)}}


def _simple(class_name: str) -> str:
    """Returns the name that the class has in its own source. An anonymous class keeps its outer class's too."""
    name = class_name.rpartition(".")[2]
    inner = name.rpartition("$")[2]
    return inner if inner[:1].isalpha() else name
