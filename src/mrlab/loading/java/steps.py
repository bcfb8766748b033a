"""Turns an entry of job.toml that has `java` into a step."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mrlab.engines.java.driver import PLACEHOLDER
from mrlab.loading.inputs import Conversion
from mrlab.loading.java.maven import POM, libraries_pom
from mrlab.loading.java.programs import JavaProgram
from mrlab.loading.java.source_file import SourceFile
from mrlab.loading.java.source_tree import needed_sources, source_root
from mrlab.loading.jobfile import JOB_FILE, StepEntry, flat_properties, read_job_file
from mrlab.loading.private_files import is_private
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError
from mrlab.model.job import JavaSource, JavaStep, ShippedFile
from mrlab.text import did_you_mean, listed
from mrlab.watcher import Watcher

# These would point the job at the author's own cluster, or silence the log that mrlab reads.
_CLUSTER_SETTINGS = re.compile(r"(core|hdfs|mapred|yarn)-site\.xml|log4j\.properties")
# Text assumes UTF-8, so a program for other input decodes the Text's bytes. Commented-out code does not count.
_DECODES_A_LINE = re.compile(
    r"^(?![ \t]*(?://|\*)).*new String\(\s*\w+\.(?:get|copy)Bytes\(\)\s*,(?:\s*0\s*,\s*\w+\.getLength\(\)\s*,)?"
    r'\s*"((?i:gb)\w+)"',
    re.MULTILINE,
)
_COMPILED = (".java", ".class", ".jar")


def java_step(entry: StepEntry, request: Request, folder: Path, scratch: Path) -> JavaStep:
    """`folder` is the job's. Converted files are written to `scratch`."""
    assert entry.java
    program = JavaProgram(Path(os.path.normpath(folder / entry.java)), request.encoding)
    main = program.choose_main(entry.main)
    is_in_job_file = entry.java in (each.java for each in read_job_file(folder).step)
    job_folder = folder if is_in_job_file else None
    leading, arguments = _arguments(entry, request.arguments)
    sources: list[SourceFile] = []
    pom = None
    if not program.jar:
        settings = [
            main,
            *leading,
            *arguments,
            *flat_properties(entry.properties).values(),
            *request.properties.values(),
        ]
        others = [*program.own_sources, *program.other_sources(job_folder)]
        sources = needed_sources(program.source_of(main), others, settings)
        uses_junit = any(b"org.junit" in source.as_utf8() for source in sources)
        if (program.project / POM).is_file() and (text := libraries_pom(program.project, uses_junit)):
            pom = scratch / POM
            pom.write_bytes(text)
    input_at = {"input": entry.input_at} if isinstance(entry.input_at, str) else entry.input_at or {}
    for path in (*input_at.values(), entry.output_at or ""):
        if re.match(r"(file:/+)?[A-Za-z]:[\\/]", path):
            raise UsageError(
                f"{JOB_FILE} names {path}. The job runs on Linux, where Hadoop takes no path with a drive letter.",
                "In the driver, write args[0] for the input's path and args[1] for the output's.",
            )
    return JavaStep(
        program=program.path,
        main=main,
        jar=program.jar,
        sources=tuple(_for_the_compiler(source, folder, scratch / str(at)) for at, source in enumerate(sources)),
        resources=_resources(sources),
        libraries=tuple(program.libraries(job_folder, main)),
        pom=pom,
        leading_arguments=leading,
        arguments=arguments,
        input_at={path: name for name, path in input_at.items()},
        output_at=entry.output_at,
        ignores_arguments=bool(sources) and sources[0].ignores_arguments,
        is_in_job_file=is_in_job_file,
    )


def check_names(step: JavaStep, datasets: Collection[str]) -> None:
    """Refuses a placeholder that stands for nothing. `datasets` are the names of the inputs and the earlier steps."""
    known = ["input", *datasets, *(file.name for file in step.files), *step.remote_files]
    used: Mapping[str, Sequence[str]] = {
        "input_at": [name for name in step.input_at.values() if name not in known],
        "arguments": [
            name
            for word in step.arguments
            for name in PLACEHOLDER.findall(word)
            if name not in (*known, "output", "reducers") and re.fullmatch(r"[^\W\d][\w.-]*", name)
        ],
    }
    for key, names in used.items():
        for name in names:
            raise UsageError(
                f"`{key}` names {name!r}, which is neither an input, an earlier step nor a shipped file.",
                did_you_mean(name, [*known, "output", "reducers"])
                or f"It can name {listed(known)}. Add an input under [input] in {JOB_FILE}, or a file with --file.",
            )


def for_java_reader(conversion: Conversion, step: JavaStep, watcher: Watcher) -> Conversion:
    """Leaves alone the input that a Java program is written to read as it is."""
    code = "\n".join(source.path.read_text(encoding="utf-8") for source in step.sources)
    decoding = _DECODES_A_LINE.search(code)
    if decoding:
        watcher.note(f"The program decodes its lines as {decoding[1]} by itself, so the input keeps its bytes.")
    takes_sequence_files = bool(step.jar) or "SequenceFile" in code
    return replace(
        conversion,
        spares_utf8=bool(step.sources),
        keeps_bytes=bool(decoding),
        takes_sequence_files=takes_sequence_files,
    )


def _arguments(entry: StepEntry, given: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words after `--` come first, unless they place the input or the output themselves."""
    if any("{input}" in word or "{output}" in word for word in given):
        return (), tuple(given)
    return tuple(given), JavaStep.arguments if entry.arguments is None else tuple(entry.arguments)


def _for_the_compiler(source: SourceFile, folder: Path, copy: Path) -> JavaSource:
    content, path = source.as_utf8(), source.path
    if content != path.read_bytes():
        copy.write_bytes(content)
        path = copy
    top = folder if source.path.is_relative_to(folder) else source_root(source)
    return JavaSource(path, source.path.relative_to(top).as_posix(), source.path, source.package)


def _resources(sources: Sequence[SourceFile]) -> tuple[ShippedFile, ...]:
    """Returns what Maven would pack from src/main/resources, or Eclipse from src/."""
    roots = dict.fromkeys(map(source_root, sources))
    folders = [root.with_name("resources") for root in roots if root.parts[-2:] == ("main", "java")]
    folders += [root for root in roots if root.name == "src"]
    files = {
        path.relative_to(folder).as_posix(): path
        for folder in folders
        for path in sorted(folder.rglob("[!.]*"))
        if path.is_file() and path.suffix not in _COMPILED and path.name != "MANIFEST.MF" and not is_private(path)
    }
    return tuple(ShippedFile(path, name) for name, path in files.items() if not _CLUSTER_SETTINGS.fullmatch(name))
