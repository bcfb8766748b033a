"""An engine for jobs with Java steps that needs no cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mrlab.engines.java.driver import names_used
from mrlab.engines.jvm.jvm import Jvm
from mrlab.engines.jvm.layout import InputContent
from mrlab.engines.jvm.outcome import incident_of
from mrlab.engines.jvm.protocol import Reply
from mrlab.engines.jvm.sample import Sampling
from mrlab.engines.local.conditions import Conditions
from mrlab.engines.local.engine import LocalEngine
from mrlab.engines.local.trace import StepTrace
from mrlab.model.failure import StepFailed
from mrlab.model.job import JavaStep, Job, Step
from mrlab.model.result import StepReport, add_counters
from mrlab.watcher import Watcher

# This is Hadoop's own limit for a task that makes no progress.
_DEFAULT_SECONDS = 600


@contextmanager
def jvm_for(job: Job, watcher: Watcher) -> Iterator[Jvm | None]:
    """Starts a JVM if the job has a Java step, and builds those steps while it warms up."""
    steps = [step for step in job.steps if isinstance(step, JavaStep)]
    if not steps:
        yield None
        return
    with Jvm(job, watcher) as jvm:
        for step in steps:
            with suppress(StepFailed):  # The step's run raises this again, where it can be explained.
                jvm.build(step)
        yield jvm


class JvmEngine(LocalEngine):
    """Runs Java steps in `jvm`, which a job with none does not need, and streaming steps as the local engine does.

    `on_java_trace` gets the reply for each Java step that has succeeded, in which each job has the records that
    `sampling` asks for.
    """

    def __init__(
        self,
        jvm: Jvm | None,
        watcher: Watcher | None = None,
        *,
        conditions: Conditions | None = None,
        time_limit: float | None = None,
        cancel: threading.Event | None = None,
        on_trace: Callable[[StepTrace], None] | None = None,
        sampling: Sampling | None = None,
        on_java_trace: Callable[[JavaStep, Reply], None] | None = None,
    ) -> None:
        super().__init__(watcher, conditions=conditions, time_limit=time_limit, cancel=cancel, on_trace=on_trace)
        self._jvm, self._sampling, self._on_java_trace = jvm, sampling, on_java_trace
        # These are the named inputs, and the latest output of each named step.
        self._named: dict[str | None, Sequence[Path]] = {}
        self._texts: dict[Path, Path] = {}

    def load(self, job: Job) -> list[tuple[Path, ...]]:
        self._named = {each.name: [file.path for file in each.files] for each in job.inputs}
        return super().load(job)

    def run(self, step: Step, source: Sequence[Path]) -> tuple[tuple[Path, ...], StepReport]:
        output, report = self._run_java(step, source) if isinstance(step, JavaStep) else super().run(step, source)
        self._named[step.name] = output
        return output, report

    def as_text(self, part: Path) -> Path:
        return self._texts.get(part, part)

    def _run_java(self, step: JavaStep, source: Sequence[Path]) -> tuple[tuple[Path, ...], StepReport]:
        assert self._jvm
        dataset_of = {path: name for name, paths in self._named.items() for path in paths}
        paths = dict.fromkeys([*source, *(path for path, name in dataset_of.items() if name in names_used(step))])
        self._jvm.check_size(step, sum(path.stat().st_size for path in paths))
        inputs = [
            InputContent(path, path.read_bytes(), dataset_of.get(path), is_input=path in source) for path in paths
        ]
        seconds = self._time_limit or _DEFAULT_SECONDS
        reply = self._jvm.run(step, inputs, seconds, sampling=self._sampling)
        if reply.stop:
            raise StepFailed(incident_of(reply.stop, seconds))
        parts = reply.parts
        if self._on_java_trace:
            self._on_java_trace(step, reply)

        folder = self.new_folder()
        output = folder / "output" / (step.name or "")
        output.mkdir(parents=True)
        for part in parts:
            (output / part.name).write_bytes(part.content)
            if part.text is not None:
                self._texts[output / part.name] = text = folder / f"{part.name}.txt"
                text.write_bytes(part.text)
        dataset = tuple(output / part.name for part in parts)
        self._folders[dataset] = folder
        return dataset, StepReport(counters=add_counters(job.counters for job in reply.jobs))
