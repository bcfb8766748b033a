"""Turns the user's request into a Job that an engine can run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from mrlab.engines.python_here import RunPython, run_python_here
from mrlab.loading.dataflow import check_reads
from mrlab.loading.inputs import Conversion, convert, list_files, save_pipe, unpack_archives
from mrlab.loading.jobfile import JOB_FILE, JobFile, QuotedLineBreaks
from mrlab.loading.layout import Layout
from mrlab.loading.layouts import find_layout
from mrlab.loading.named_inputs import choose_paths
from mrlab.loading.packages import read_requirements
from mrlab.loading.request import Request
from mrlab.loading.shipping import JobFiles
from mrlab.loading.steps import StepMaker, with_properties
from mrlab.loading.syntax import check_scripts, check_steps
from mrlab.loading.whole_files import as_list_of_files, takes_whole_files
from mrlab.model.errors import UsageError
from mrlab.model.failure import JobFailed, StepFailed
from mrlab.model.job import REDUCES, Input, InputFile, JavaStep, Job, Loop, Step
from mrlab.scratch import scratch_folder
from mrlab.streaming_rules.arguments import StreamingCommand
from mrlab.streaming_rules.listing import is_remote, list_input
from mrlab.streaming_rules.properties import canonical
from mrlab.watcher import Watcher


@contextmanager
def load_job(
    request: Request, watcher: Watcher, layout: Layout | None = None, run_python: RunPython | None = None
) -> Iterator[Job]:
    """Yields the job, whose converted files last as long as the context.

    An mrjob script has to run once to state its steps. `run_python` does that, by default on this machine.
    Raises `UsageError` or `JobFailed` for whatever can be known before a task starts.
    """
    layout = layout or find_layout(request, watcher)
    folder, job_file = layout.folder, layout.job_file
    check_reads(job_file, folder / JOB_FILE)
    sample = tuple(folder / path for paths in job_file.samples.values() for path in paths)
    chosen = choose_paths(request, layout, watcher)
    named = [Path(path) for paths in chosen.values() for path in paths if not is_remote(path)]

    with scratch_folder() as scratch:
        job_files = JobFiles(folder, scratch / "shipped", watcher)
        for file in (*layout.outside_scripts, *request.files):
            job_files.add_option(file)
        job_files.add_folder(left_out=[*named, *sample, *layout.unrelated])
        for file in job_file.files:
            job_files.add_named(file)
        uses_mrjob = any(entry.mrjob for entry in job_file.step)
        requirements = read_requirements(folder, uses_mrjob, scratch / "pip", job_files.files_in)
        run_python = run_python or partial(run_python_here, watcher)
        try:
            maker = StepMaker(request, folder, scratch, job_files, requirements, run_python, watcher)
            steps, loops = _checked_steps(maker, layout, job_files)
        finally:  # A file that stayed behind may be why the job cannot start.
            job_files.report_left_behind()
        steps = _with_options(steps, request, layout)
        _check_java_names(steps, [name for name in chosen if name])

        whole_files = takes_whole_files(steps, loops, list(chosen))
        inputs = []
        for number, (name, paths) in enumerate(chosen.items()):
            reader = next((step for step in steps if name in step.reads), steps[0])
            conversion = _conversion(name, request, job_file, reader, whole_files)
            if conversion and isinstance(reader, JavaStep):
                from mrlab.loading.java.steps import for_java_reader

                conversion = for_java_reader(conversion, reader, watcher)
            inputs.append(_load_input(name, paths, reader, conversion, scratch / f"input{number}", watcher))
        if whole_files:
            steps[0], inputs[0] = as_list_of_files(steps[0], inputs[0], scratch / "whole")
        yield Job(
            name=layout.name,
            steps=tuple(steps),
            inputs=tuple(inputs),
            loops=loops,
            folder=folder,
            description=job_file.description,
            input_paths=tuple(named),
            sample=sample,
            ordered=job_file.ordered,
            originals=job_files.originals,
            scratch=scratch,
        )


def _checked_steps(maker: StepMaker, layout: Layout, job_files: JobFiles) -> tuple[list[Step], tuple[Loop, ...]]:
    scripts = [layout.folder / entry.mrjob for entry in layout.job_file.step if entry.mrjob]
    names = [job_files.add(script) for script in scripts if script.is_file()]
    check_scripts(names, job_files.shipped_files, job_files.originals)
    try:
        steps, loops = maker.make(layout.job_file.step)
    except StepFailed as failed:  # An mrjob script crashed when it was asked for its steps.
        from mrlab.diagnosis import FailureContext, diagnose

        context = FailureContext(originals=job_files.originals, job_folder=layout.folder)
        raise JobFailed(diagnose(failed.incident, context)) from None
    check_steps(steps, job_files.originals)
    return steps, loops


def _check_java_names(steps: Sequence[Step], inputs: Sequence[str]) -> None:
    for step in steps:
        if isinstance(step, JavaStep):
            from mrlab.loading.java.steps import check_names

            earlier = [each.name for each in steps[: step.number - 1] if each.name]
            check_names(step, [*inputs, *earlier, *(each.side_output for each in steps if each.side_output)])


def _with_options(steps: Sequence[Step], request: Request, layout: Layout) -> list[Step]:
    """Applies -D and --reducers."""
    properties = {canonical(name): value for name, value in request.properties.items()}
    if request.reducers is not None:
        properties[REDUCES] = str(request.reducers)
    if REDUCES in properties and all(step.fixed_reducers for step in steps):
        raise UsageError(
            f"Every step of {layout.name} states its number of reducers, so there is none to set.",
            "It is right for that number alone. Leave --reducers out.",
        )
    changed = [with_properties(step, properties) for step in steps]
    for step in changed:
        _ = step.reducers  # Refuses a bad number before the first step runs.
    return changed


def _conversion(
    name: str | None, request: Request, job_file: JobFile, reader: Step, whole_files: bool
) -> Conversion | None:
    """Returns None if the files must pass untouched, as a `mapper_raw` expects of any format."""
    skip_lines = request.skipped_lines.get(name or "", request.skipped_lines.get("", 0))
    line_breaks: QuotedLineBreaks | None = request.quoted_line_breaks or job_file.quoted_line_breaks
    if whole_files and not (request.encoding or skip_lines or line_breaks == "space"):
        return None
    if whole_files or "textinputformat.record.delimiter" in reader.properties:
        line_breaks = line_breaks or "keep"  # This step's records do not end at line breaks.
    return Conversion(request.encoding, skip_lines, line_breaks)


def _load_input(
    name: str | None,
    paths: Sequence[str | Path],
    reader: Step,
    conversion: Conversion | None,
    scratch: Path,
    watcher: Watcher,
) -> Input:
    addresses = tuple(str(path) for path in paths if is_remote(path))
    if addresses and conversion and ((conversion.encoding and not conversion.spares_utf8) or conversion.skip_lines):
        raise UsageError(f"--encoding and --skip-lines rewrite local files, and {addresses[0]} is read where it lies.")
    local = [Path(path) for path in paths if not is_remote(path)]
    saved = [save_pipe(path, scratch / f"pipe{number}") for number, path in enumerate(local)]
    files = list_files(saved, reader.properties, watcher)
    if conversion:
        files = convert(unpack_archives(files, scratch, watcher), scratch, conversion)
    return Input(tuple(files), addresses, name)


def load_streaming_job(command: StreamingCommand, check_syntax: bool) -> Job:
    """Makes a job of Hadoop Streaming's command line. Its files pass untouched, as they would on Hadoop."""
    step = command.step
    local = [pattern for pattern in command.inputs if not is_remote(pattern)]
    originals = {
        "/".join([shipped_file.name, *path.relative_to(shipped_file.path).parts]): path
        for shipped_file in step.files
        for path in (shipped_file.path.rglob("*") if shipped_file.path.is_dir() else [shipped_file.path])
    }
    if check_syntax:
        check_steps([step], originals)
    files = tuple(InputFile(file, file) for file in list_input(local, step.properties))
    addresses = tuple(filter(is_remote, command.inputs))
    return Job(name="streaming", steps=(step,), inputs=(Input(files, addresses),), originals=originals)
