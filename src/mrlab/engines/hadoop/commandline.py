"""A step as the `hadoop jar` command that runs it, and the files that must lie beside that command."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from mrlab.model.job import JavaStep, Shipment, Step, StreamingStep
from mrlab.model.streaming_args import as_argument

# Hadoop reads a shipped file's name as a URI.
_PLAIN_NAME = re.compile(r"\w[\w.+=@~-]*")
_ARCHIVE_ENDING = re.compile(r"(\.tar\.gz|\.\w+)?$")


@dataclass(frozen=True)
class HadoopCommand:
    words: tuple[str, ...]
    files: tuple[Shipment, ...]


def hadoop_command(step: Step, jar: str | Path, inputs: Sequence[str], output: str, job_name: str) -> HadoopCommand:
    """`jar` is a path where the command runs, or a local file to take along."""
    beside: dict[str, Path] = {}

    def take(path: Path, name: str) -> str:
        if not _PLAIN_NAME.fullmatch(name) or beside.get(name, path) != path:
            ending = _ARCHIVE_ENDING.search(name)
            name = f"file{len(beside) + 1}{ending[0] if ending else ''}"
        beside[name] = path
        return name

    def linked(shipment: Shipment, name: str) -> str:
        name = take(shipment.path, name)
        return name if name == shipment.name else f"{name}#{_link_name(shipment.name)}"

    words = ["hadoop", "jar"]
    if isinstance(step, JavaStep):
        words += [take(jar, f"{step.main.rpartition('.')[2]}.jar") if isinstance(jar, Path) else jar, step.main]
        properties = step.properties
    else:
        words.append(str(jar))
        properties = {"mapreduce.job.name": job_name, **step.properties}
    for name, value in properties.items():
        words += ["-D", as_argument(f"{name}={value}")]
    words += _listed("-files", (linked(file, file.name) for file in step.files))
    # Hadoop knows how to unpack an archive by its own name, not by its link's.
    words += _listed("-archives", (linked(archive, archive.path.name) for archive in step.archives))
    if isinstance(step, JavaStep):
        # One pattern suits both addInputPath and addInputPaths. A pattern cannot hold a scheme.
        one_input = len(inputs) == 1 or any("://" in path for path in inputs)
        words += [*step.arguments, ",".join(inputs) if one_input else "{" + ",".join(inputs) + "}", output]
    else:
        words += _listed("-libjars", (take(path, path.name) for path in step.libjars))
        words += _streaming_options(step, inputs, output)
    return HadoopCommand(tuple(words), tuple(Shipment(path, name) for name, path in beside.items()))


def _streaming_options(step: StreamingStep, inputs: Sequence[str], output: str) -> list[str]:
    words = [word for path in inputs for word in ("-input", path)] + ["-output", output]
    for option in ("mapper", "combiner", "reducer", "partitioner"):
        if (value := getattr(step, option)) is not None:
            words += [f"-{option}", as_argument(value)]
    for name, value in step.environment.items():
        words += ["-cmdenv", as_argument(f"{name}={value}")]
    for option, value in step.options.items():
        if option == "-background":
            continue  # mrlab waits for the result, which it has to fetch
        words += [option] if value is None else [option, as_argument(value)]
    return words


def _listed(option: str, values: Iterable[str]) -> list[str]:
    joined = ",".join(values)
    return [option, joined] if joined else []


def _link_name(name: str) -> str:
    """Hadoop decodes it three times: in the option parser, in the uploader and in the ApplicationMaster."""
    return name if _PLAIN_NAME.fullmatch(name) else quote(quote(quote(name, safe="")))


def wrapped(words: Sequence[str], quoted: Callable[[str], str] = shlex.quote) -> str:
    """The command for a shell. A long one is broken before its options."""
    lines = [""]
    for previous, word in zip(("", *words), words, strict=False):
        if words[1] == "jar" and word.startswith("-") and not previous.startswith("-"):
            lines.append("   ")
        lines[-1] += f" {quoted(word)}"
    return " \\\n".join(lines).lstrip()
