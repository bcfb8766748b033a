"""Finds the threads of all the tasks of one step, side by side and within a time limit."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from mrlab.engines.local.launch import is_cat
from mrlab.engines.local.plan import Builtin
from mrlab.engines.local.records import new_file
from mrlab.engines.local.splits import cores
from mrlab.engines.local.trace import StepTrace, TaskTrace
from mrlab.explaining.excerpts import numbered_groups, stored_records
from mrlab.explaining.page_data import Excerpt
from mrlab.explaining.scanning.plain import partition_label
from mrlab.explaining.threads.experiments import Experiments, Unrepeatable
from mrlab.explaining.threads.mappers import MapperThreads
from mrlab.explaining.threads.reducers import Groups, find_reducer_threads
from mrlab.explaining.threads.reruns import Reruns, RerunsEnded
from mrlab.explaining.threads.search import offsets_of_lines
from mrlab.explaining.threads.sources import Thread
from mrlab.model.failure import Task

# A task's reruns may take twice as long as the task did. Beyond that, the tasks of a step share this many seconds.
SPARE_SECONDS = 3.0

Threads = dict[bytes, Thread]


class ThreadFinder:
    """`excerpts` has each mapper's output and each reducer's input, and `keys` the keys that they refer to by index."""

    def __init__(self, trace: StepTrace, excerpts: Mapping[Task, Excerpt], keys: Sequence[bytes]) -> None:
        self._trace = trace
        self._excerpts = {task: excerpt for task, excerpt in excerpts.items() if excerpt.tally}
        self._keys = keys
        self._running: set[Reruns] = set()
        self._finished = False

    def find(self) -> dict[Task, Threads]:
        # The tasks that took longest go first, so that the cores finish at about the same time.
        tasks = sorted(self._excerpts, key=self._seconds_of, reverse=True)
        with ThreadPoolExecutor(cores()) as pool:
            try:
                return dict(zip(tasks, pool.map(self._find_in, tasks), strict=True))
            finally:
                # After Ctrl-C the pool would otherwise wait for the reruns' time limits.
                self._finished = True
                for reruns in list(self._running):
                    reruns.stop()

    def _real(self, task: Task) -> TaskTrace:
        return self._trace.maps[task.number] if task.phase == "map" else self._trace.reduces[task.number]

    def _seconds_of(self, task: Task) -> float:
        return self._real(task).ended - self._real(task).started

    def _find_in(self, task: Task) -> Threads:
        workspace = self._trace.workspace
        # The keys are in order of importance, so the ones that the user named get their turn first.
        threads = {self._keys[key]: Thread() for key in sorted(self._excerpts[task].tally)}
        command = workspace.plan.mapper if task.phase == "map" else workspace.plan.reducer
        if command is Builtin.AGGREGATE:
            self._one_line_for_each_group(task, threads)
        elif not isinstance(command, str) or is_cat(command, workspace):
            self._one_line_for_each_record(task, threads)
        else:
            try:
                (self._rerun_mapper if task.phase == "map" else self._rerun_reducer)(task, command, threads)
            except Unrepeatable:
                return {key: Thread(findings={"unrepeatable"}) for key in threads}
            except RerunsEnded:
                pass  # The threads that were proved until then stand.
        return threads

    def _one_line_for_each_record(self, task: Task, threads: Threads) -> None:
        excerpt = self._excerpts[task]
        for row in excerpt.rows:
            threads[self._keys[row.keys[0]]].lines.add(row.position)
        for key, records in excerpt.tally.items():
            thread = threads[self._keys[key]]
            thread.unlisted = records - len(thread.lines)
            thread.findings.add("copied")

    def _one_line_for_each_group(self, task: Task, threads: Threads) -> None:
        for first, index in numbered_groups(stored_records([self._trace.reduces[task.number].input])):
            for group in index.find_groups(threads):
                thread = threads[index.group_key(group)]
                thread.lines.add(first + group)
                thread.findings.add("copied")

    def _rerun_mapper(self, task: Task, command: str, threads: Threads) -> None:
        real, excerpt = self._trace.maps[task.number], self._excerpts[task]
        # One line is enough for a key's thread, so only the first mapper that has the key searches its whole split.
        earlier = [each.tally for other, each in self._excerpts.items() if other.phase == "map" and other < task]
        first_records = {row.keys[0]: row.position for row in reversed(excerpt.rows)}
        search_for = {
            self._keys[key]: first_records[key]
            for key in sorted(excerpt.tally)
            if not any(key in other for other in earlier)
        }
        records = {self._keys[key]: count for key, count in excerpt.tally.items()}
        with self._experiments(task, command, real.input, offsets_of_lines(real.input), threads) as experiments:
            MapperThreads(experiments, real, records, threads).find(search_for)

    def _rerun_reducer(self, task: Task, command: str, threads: Threads) -> None:
        trace, real = self._trace, self._trace.reduces[task.number]
        stdin = new_file(trace.workspace.folder)
        groups = Groups(real.input, trace.reduce_input, threads, stdin)
        partition_fields = partial(partition_label, trace.keys) if trace.keys.partition_fields else None
        with self._experiments(task, command, stdin, groups.offsets, threads) as experiments:
            find_reducer_threads(experiments, groups, real.output, partition_fields, threads)

    @contextmanager
    def _experiments(
        self, task: Task, command: str, stdin: Path, offsets: Sequence[int], threads: Threads
    ) -> Iterator[Experiments]:
        trace = self._trace
        form = trace.keys.map_output if task.phase == "map" else trace.reduce_output
        seconds = 2 * self._seconds_of(task) + SPARE_SECONDS * min(1, cores() / len(self._excerpts))
        for in_process in True, False:
            reruns = Reruns(trace.workspace, task, command, stdin, seconds, in_process=in_process)
            with self._supervised(reruns, threads):
                experiments = Experiments(reruns, offsets, form)
                try:
                    experiments.calibrate(self._real(task).output)
                except (Unrepeatable, RerunsEnded):
                    # A script that writes as its process ends, or that calls os._exit, needs a process of its own.
                    if in_process and not reruns.ran_short:
                        continue
                    raise
                yield experiments
                return

    @contextmanager
    def _supervised(self, reruns: Reruns, threads: Threads) -> Iterator[None]:
        """Lets `find` stop the reruns, and notes in the threads if they ran out of time."""
        with reruns:
            self._running.add(reruns)
            if self._finished:
                reruns.stop()
            try:
                yield
            finally:
                self._running.remove(reruns)
                if reruns.ran_short:
                    for thread in threads.values():
                        thread.findings.add("time")
