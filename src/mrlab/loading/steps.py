"""Turns the entries of job.toml into steps."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mrlab.engines.python_here import RunPython
from mrlab.loading.dataflow import find_loops
from mrlab.loading.jobfile import JOB_FILE, StepEntry, flat_properties
from mrlab.loading.request import Request
from mrlab.loading.shipping import JobFiles
from mrlab.model.errors import UsageError
from mrlab.model.job import REDUCES, JavaStep, Loop, Requirements, ShippedFile, Step, StreamingStep
from mrlab.streaming_rules.properties import canonical
from mrlab.watcher import Watcher

_LIBRARY = "org.apache.hadoop.mapred.lib"


class StepMaker:
    def __init__(
        self,
        request: Request,
        folder: Path,
        scratch: Path,
        job_files: JobFiles,
        requirements: Requirements,
        run_python: RunPython,
        watcher: Watcher,
    ) -> None:
        self._request, self._folder, self._job_files = request, folder, job_files
        self._scratch = scratch
        self._requirements, self._run_python, self._watcher = requirements, run_python, watcher

    def make(self, entries: Sequence[StepEntry]) -> tuple[list[Step], tuple[Loop, ...]]:
        if self._request.env and all(entry.java for entry in entries):
            raise UsageError(
                "--env sets a variable for scripts, and this job has only Java steps.",
                "Use -D mapreduce.map.env=NAME=VALUE and -D mapreduce.reduce.env=NAME=VALUE.",
            )
        steps: list[Step] = []
        numbers: list[range] = []
        for entry in entries:
            made = [with_properties(step, flat_properties(entry.properties)) for step in self._steps_of(entry)]
            if entry.reducers is not None:
                fixed = {REDUCES: str(entry.reducers)}
                made = [replace(with_properties(step, fixed), fixed_reducers=True) for step in made]
            if entry.side_output and len(made) > 1:
                raise UsageError(f"side_output needs one step, and {entry.mrjob} has {len(made)}.")
            made[0] = replace(made[0], reads=tuple(entry.reads or ()))
            made[-1] = replace(made[-1], name=entry.name, side_output=entry.side_output)
            numbers.append(range(len(steps) + 1, len(steps) + len(made) + 1))
            steps += made
        steps = [self._completed(replace(step, number=number)) for number, step in enumerate(steps, 1)]
        return steps, find_loops(entries, numbers, self._folder / JOB_FILE)

    def _steps_of(self, entry: StepEntry) -> Sequence[Step]:
        arguments = self._request.arguments
        if entry.java:
            return [self._java_step(entry)]
        if not entry.mrjob:
            return [_streaming_step(entry, self._job_files, self._with_files_shipped(arguments))]

        from mrlab.loading.mrjob_conf import read_conf, split_conf_options
        from mrlab.loading.mrjob_steps import mrjob_steps

        script = self._existing(entry.mrjob)
        conf_files, arguments = split_conf_options(arguments)
        conf = read_conf(conf_files, script.parent, self._watcher)
        name, arguments = self._job_files.add(script), self._with_files_shipped(arguments)
        base = self._completed_streaming(StreamingStep())
        return mrjob_steps(name, arguments, conf, self._job_files, base, self._run_python)

    def _java_step(self, entry: StepEntry) -> JavaStep:
        from mrlab.loading.java.steps import java_step

        if not (self._folder / str(entry.java)).exists():
            raise self._job_files.missing(str(entry.java))
        step = java_step(entry, self._request, self._folder, Path(tempfile.mkdtemp(dir=self._scratch)))
        # The words stay as they are, since an absolute path among them may mean HDFS.
        self._with_files_shipped([word for word in self._request.arguments if "=/" not in f"={word}"])
        self._job_files.originals |= {source.name: source.original for source in step.sources}
        return step

    def _with_files_shipped(self, arguments: Sequence[str]) -> list[str]:
        return [self._job_files.add_argument(word, Path.cwd(), self._folder) for word in arguments]

    def _existing(self, name: str) -> Path:
        if not (self._folder / name).is_file():
            raise self._job_files.missing(name)
        return self._folder / name

    def _completed(self, step: Step) -> Step:
        """Adds what all steps of a job share: its files, its packages and its tasks' environment."""
        if isinstance(step, StreamingStep):
            return self._completed_streaming(step)
        files = (file for file in self._job_files.shipped_files if file.name in self._job_files.named or _is_data(file))
        return replace(step, files=tuple(files), remote_files=self._job_files.remote_files)

    def _completed_streaming(self, step: StreamingStep) -> StreamingStep:
        own = {file.name for file in (*step.files, *step.archives)} | set(step.remote_files)
        return replace(
            step,
            files=(*step.files, *(file for file in self._job_files.shipped_files if file.name not in own)),
            remote_files={**self._job_files.remote_files, **step.remote_files},
            environment=_task_environment({**step.environment, **self._request.env}),
            requirements=self._requirements,
            allows_more_mappers=True,
        )


def _is_data(file: ShippedFile) -> bool:
    """False for what belongs to a Java program's build."""
    paths = [path for path in file.path.rglob("*") if path.is_file()] if file.path.is_dir() else [file.path]
    return any(path.suffix not in (".java", ".class", ".jar", ".iml") and path.name != "pom.xml" for path in paths)


def with_properties(step: Step, properties: Mapping[str, str]) -> Step:
    """Adds properties to a step. A step with a fixed number of reducers keeps that number."""
    added = {canonical(name): value for name, value in properties.items()}
    if step.fixed_reducers:
        added.pop(REDUCES, None)
    return replace(step, properties={**step.properties, **added})


def _streaming_step(entry: StepEntry, job_files: JobFiles, arguments: Sequence[str]) -> StreamingStep:
    properties = {
        "stream.num.map.output.key.fields": entry.key_fields and str(entry.key_fields),
        "mapreduce.partition.keypartitioner.options": entry.partition,
        "mapreduce.job.output.key.comparator.class": entry.sort and f"{_LIBRARY}.KeyFieldBasedComparator",
        "mapreduce.partition.keycomparator.options": entry.sort,
    }
    return StreamingStep(
        mapper=job_files.command(entry.mapper, arguments) if entry.mapper else "cat",
        combiner=entry.combiner and job_files.command(entry.combiner, arguments),
        reducer=entry.reducer and job_files.command(entry.reducer, arguments),
        partitioner=entry.partition and f"{_LIBRARY}.KeyFieldBasedPartitioner",
        properties={name: value for name, value in properties.items() if value},
    )


def _task_environment(variables: Mapping[str, str]) -> dict[str, str]:
    for name, value in variables.items():
        if re.search(r"\s", name + value):
            raise UsageError(
                f"The variable {name} has a space in it, and Hadoop Streaming would cut it off there.",
                "Pass the text as an argument after --, or with -D NAME=VALUE, which a task also gets as a variable.",
            )
    # Hadoop links each shipped file from a folder of its own, so without the dot a script could not import its
    # neighbours.
    search_path = variables.get("PYTHONPATH", ".")
    if "." not in search_path.split(":"):
        search_path += ":."
    return {"PYTHONUTF8": "1", **variables, "PYTHONPATH": search_path}
