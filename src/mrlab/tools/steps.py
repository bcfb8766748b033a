"""Turns the entries of job.toml into steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mrlab.model.errors import UsageError
from mrlab.model.job import REDUCES, JavaStep, Shipment, Step, StreamingStep
from mrlab.model.jobfile import StepEntry, flat_properties
from mrlab.model.properties import canonical
from mrlab.tools.shipping import Cargo

_LIBRARY = "org.apache.hadoop.mapred.lib"
# Hadoop links each shipped file from a folder of its own, where Python would look in vain for the script's neighbours.
_TASK_ENVIRONMENT = {"PYTHONPATH": ".", "PYTHONUTF8": "1"}


def make_steps(entries: Sequence[StepEntry], folder: Path, cargo: Cargo, arguments: Sequence[str]) -> list[Step]:
    steps: list[Step] = []
    for entry in entries:
        made: list[Step]
        if entry.mrjob:
            from mrlab.tools.mrjob_steps import mrjob_steps

            made = [*mrjob_steps(_existing(folder, entry.mrjob, cargo), arguments)]
        elif entry.java and entry.main:
            made = [JavaStep(program=_existing(folder, entry.java, cargo), main=entry.main, arguments=tuple(arguments))]
        else:
            made = [_streaming_step(entry, cargo, arguments)]
        made = [with_properties(step, flat_properties(entry.properties)) for step in made]
        if entry.reducers is not None:
            made = [
                replace(with_properties(step, {REDUCES: str(entry.reducers)}), fixed_reducers=True) for step in made
            ]
        if entry.side_output and len(made) > 1:
            raise UsageError(f"side_output needs one step, and {entry.mrjob} has {len(made)}.")
        steps += [replace(step, side_output=entry.side_output) for step in made]
    return [_loaded(step, cargo) for step in steps]


def with_properties(step: Step, properties: Mapping[str, str]) -> Step:
    """A step that is right for its own number of reducers alone keeps that number."""
    added = {canonical(name): value for name, value in properties.items()}
    if step.fixed_reducers:
        added.pop(REDUCES, None)
    return replace(step, properties={**step.properties, **added})


def _existing(folder: Path, name: str, cargo: Cargo) -> Path:
    if not (folder / name).is_file():
        raise cargo.missing(name)
    return folder / name


def _streaming_step(entry: StepEntry, cargo: Cargo, arguments: Sequence[str]) -> StreamingStep:
    properties = {
        "stream.num.map.output.key.fields": entry.key_fields and str(entry.key_fields),
        "mapreduce.partition.keypartitioner.options": entry.partition,
        "mapreduce.job.output.key.comparator.class": entry.sort and f"{_LIBRARY}.KeyFieldBasedComparator",
        "mapreduce.partition.keycomparator.options": entry.sort,
    }
    return StreamingStep(
        mapper=cargo.command(entry.mapper, arguments) if entry.mapper else "cat",
        combiner=entry.combiner and cargo.command(entry.combiner, arguments),
        reducer=entry.reducer and cargo.command(entry.reducer, arguments),
        partitioner=entry.partition and f"{_LIBRARY}.KeyFieldBasedPartitioner",
        properties={name: value for name, value in properties.items() if value},
    )


def _loaded(step: Step, cargo: Cargo) -> Step:
    """The step with the job's files."""
    if isinstance(step, JavaStep):
        return replace(step, files=_java_files(step, cargo))
    own = {shipment.name for shipment in (*step.files, *step.archives)}
    return replace(
        step,
        files=(*step.files, *(shipment for shipment in cargo.shipments if shipment.name not in own)),
        environment={**_TASK_ENVIRONMENT, **step.environment},
    )


def _java_files(step: JavaStep, cargo: Cargo) -> tuple[Shipment, ...]:
    """A main method that does not read Hadoop's own options would take -files for its input."""
    source = step.program.read_bytes() if step.program.suffix == ".java" else b""
    reads_options = b"ToolRunner" in source or b"GenericOptionsParser" in source
    return tuple(
        shipment
        for shipment in cargo.shipments
        if shipment.name in cargo.named or (reads_options and shipment.path.suffix not in (".java", ".class", ".jar"))
    )
