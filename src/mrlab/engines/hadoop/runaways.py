"""Watches a job's running tasks for silence and for floods, which Hadoop's client does not report."""

from dataclasses import dataclass

from mrlab.engines.flood import FloodGuard, Stream
from mrlab.engines.hadoop.client_log import FailedAttempt
from mrlab.engines.hadoop.cluster import Cluster
from mrlab.engines.hadoop.stalls import STOPPING_A_STALL
from mrlab.engines.hadoop.tasklogs import task_of
from mrlab.model.errors import MrlabError
from mrlab.model.job import JavaStep, Step
from mrlab.watcher import Watcher
from mrlab.yarn import RunningAttempt, YarnClient

# These count polls, about one a second.
_SILENT_POLLS = 5
_FULL_LOOK_EVERY = 5
# A task that has written less is no danger to the disk.
_MUCH_OUTPUT = 10**7
# The largest of each set of counters is the amount, whatever the kind of task.
_READ = ("BYTES_READ", "REDUCE_SHUFFLE_BYTES")
_WRITTEN = ("MAP_OUTPUT_BYTES", "BYTES_WRITTEN", "FILE_BYTES_WRITTEN")
_LOGS: dict[str, Stream] = {"stdout": "standard output", "stderr": "standard error"}


@dataclass
class _Seen:
    progress: float = -1
    # This is all that shows a task's activity. It is None until the task has reported once.
    activity: object = None
    silent_polls: int = 0
    written: int = 0


class RunawayWatch:
    def __init__(self, step: Step, cluster: Cluster, watcher: Watcher) -> None:
        self._cluster = cluster
        self._watcher = watcher
        self._flood_guard = FloodGuard(step, watcher)
        self._output: Stream = "its output" if isinstance(step, JavaStep) else "standard output"
        self._tasks: dict[str, _Seen] = {}
        self._polls = 0
        self._reported_silence = False

    @property
    def sees_tasks(self) -> bool:
        return any(seen.activity for seen in self._tasks.values())

    def poll(self, yarn: YarnClient, application: str) -> FailedAttempt | None:
        """Returns an attempt that must be stopped, if there is one."""
        self._polls += 1
        running = yarn.running_tasks(application)
        self._tasks = {task: self._tasks.get(task, _Seen()) for task in running}
        for task, seen in self._tasks.items():
            advancing, seen.progress = running[task] != seen.progress, running[task]
            # Each look costs the job several requests, so a task that is plainly at work gets few.
            if advancing and seen.activity and seen.written < _MUCH_OUTPUT and self._polls % _FULL_LOOK_EVERY:
                seen.silent_polls = 0
            elif attempt := yarn.running_attempt(application, task):
                try:
                    self._look_at(attempt, seen, yarn, application)
                except MrlabError as flood:
                    return FailedAttempt(attempt.id, str(flood).splitlines(), flooded=True)
        return None

    def _look_at(self, attempt: RunningAttempt, seen: _Seen, yarn: YarnClient, application: str) -> None:
        task = task_of(attempt.id)
        counters = yarn.task_counters(application, attempt.task)
        read, output = (max(counters.get(name, 0) for name in names) for names in (_READ, _WRITTEN))
        amounts: list[tuple[Stream, int]] = [(self._output, output)]
        for name, stream in _LOGS.items():
            amounts.append((stream, yarn.log_size(attempt.node_address, application, attempt.container, name) or 0))

        seen.written = max(written for _, written in amounts)
        free = self._cluster.free_disk() if seen.written >= _MUCH_OUTPUT else None
        for stream, written in amounts:
            self._flood_guard.check(str(task), stream, read, written, free)

        # A task sends new counters only when it has read or written something.
        activity = (seen.progress, counters, amounts) if "SPILLED_RECORDS" in counters else None
        seen.silent_polls = seen.silent_polls + 1 if activity and activity == seen.activity else 0
        seen.activity = activity
        if seen.silent_polls >= _SILENT_POLLS and not self._reported_silence:
            self._reported_silence = True
            self._watcher.note(
                f"The job is not advancing: {task} has neither read nor written for {_SILENT_POLLS} s, so it "
                f"is slow or stuck. {STOPPING_A_STALL}"
            )
