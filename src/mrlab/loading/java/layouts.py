"""Reads a path that holds Java as a job, and says how."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from mrlab.engines.java.jars import texts_in
from mrlab.loading.discovery import bundled_jobs
from mrlab.loading.java.maven import POM
from mrlab.loading.java.programs import JavaProgram, find_program
from mrlab.loading.java.source_tree import BUILD_FOLDERS, needed_sources
from mrlab.loading.jobfile import JOB_FILE, JobFile, StepEntry, flat_properties, read_job_file
from mrlab.loading.layout import Layout
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError
from mrlab.watcher import Watcher


def java_layout(path: Path, request: Request, watcher: Watcher) -> Layout:
    for role in request.commands:
        raise UsageError(f"--{role} is for a folder of scripts, and {request.job} is Java.", "Leave it out.")
    path = path.parent if path.name == POM else path
    folder = path if path.is_dir() else path.parent
    job_file = read_job_file(folder)
    if job_file.step and (path == folder or [step.java for step in job_file.step] == [path.name]):
        if folder not in bundled_jobs().values():
            watcher.note(f"Read {request.job} as its {JOB_FILE} says.")
        job_file = replace(job_file, step=_with_main(job_file.step, request))
    else:
        step = _found_step(path, request, watcher)
        job_file = replace(JobFile() if job_file.step else job_file, step=[step])
    if path == folder:
        return Layout(folder.name, folder, job_file, unrelated=_build_folders(folder, job_file.step))
    # A lone file may lie among a user's other files, so it takes along only those that it or its settings name.
    step, program = job_file.step[0], JavaProgram(path, request.encoding)
    settings = [*request.arguments, *request.properties.values(), *(step.arguments or ())]
    settings += [
        *flat_properties(step.properties).values(),
        *(step.input_at if isinstance(step.input_at, dict) else ()),
    ]
    named = set(re.split(r"[/\\#={}\n]", "\n".join([*_texts(program, program.choose_main(step.main)), *settings])))
    unrelated = [each for each in folder.iterdir() if each.name not in named or not each.is_file()]
    return Layout(path.stem, folder, job_file, unrelated=tuple(unrelated))


def _found_step(path: Path, request: Request, watcher: Watcher) -> StepEntry:
    name = find_program(path) if path.is_dir() else path.name
    if name is None:
        raise UsageError(f"{request.job} has no .java file to build.", "A project keeps them under src/main/java.")
    program = JavaProgram(path / name if path.is_dir() else path, request.encoding)
    main = program.choose_main(request.main)
    watcher.note(f"Read {request.job} as {_described(program)}, with the main class {main}.")
    return StepEntry(java=name, main=main)


def _with_main(steps: Sequence[StepEntry], request: Request) -> list[StepEntry]:
    if not request.main:
        return list(steps)
    if sum(1 for step in steps if step.java) > 1:
        raise UsageError(
            f"--main is for a job with one Java step, and {request.job} has several.",
            f"Set `main` in each step of its {JOB_FILE}.",
        )
    return [replace(step, main=request.main) if step.java else step for step in steps]


def _build_folders(folder: Path, steps: Sequence[StepEntry]) -> tuple[Path, ...]:
    """Returns what the tasks of a job that is all Java have no use for, since it is built into their jar."""
    if not all(step.java for step in steps):
        return ()
    programs = [Path(os.path.normpath(folder / str(step.java))) for step in steps]
    projects = [folder, *programs, *(pom.parent for pom in folder.glob(f"*/{POM}"))]
    inner = [each / name for each in projects if (each / "src").is_dir() for name in ("src", *BUILD_FOLDERS)]
    return (*inner, *folder.glob("*.jar"), *folder.glob("lib/**/*.jar"))


def _texts(program: JavaProgram, main: str) -> list[str]:
    if program.jar:
        return texts_in(program.jar, main.rpartition(".")[0])
    sources = needed_sources(program.source_of(main), program.other_sources(None), ())
    return [text for source in sources for text in source.strings]


def _described(program: JavaProgram) -> str:
    if program.jar:
        return f"the jar {program.jar.name}"
    return "a Maven project" if (program.project / POM).is_file() else "a Java program"
