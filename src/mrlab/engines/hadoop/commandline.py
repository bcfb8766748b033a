"""Turns a step into the `hadoop jar` command that runs it, and the files that must lie beside that command."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from mrlab.engines.java.build import Build, in_lib
from mrlab.engines.java.driver import SHARED_CLASSES, USE_SETTINGS, driver_settings, own_classes_come_first
from mrlab.model.job import JavaStep, ShippedFile, StreamingStep
from mrlab.streaming_rules.arguments import as_argument

# Hadoop reads a shipped file's name as a URI.
_PLAIN_NAME = re.compile(r"\w[\w.+=@~-]*")
_ARCHIVE_ENDING = re.compile(r"(\.tar\.gz|\.\w+)?$")
_CACHE_FILES = "mapreduce.job.cache.files"
# Hadoop fills in the folder in which the driver runs.
_HERE = "file:${user.dir}/"
# This stands for the Main-Class of a jar that cannot be looked at.
UNKNOWN_MAIN = "?"
# This folder beside a Java step's command holds lib/.
LIBRARIES = "mrlab-libraries"


@dataclass(frozen=True)
class HadoopCommand:
    words: tuple[str, ...]
    files: tuple[ShippedFile, ...]
    # A Java driver gets these through its configuration. They must lie beside the command, in `SETTINGS_FILE`.
    settings: Mapping[str, str] = field(default_factory=dict)
    # This shell code must run first, in the same folder and the same shell.
    preparation: str = ""


class _CommandFolder:
    """Collects the files that must lie beside a command, under names that Hadoop can take."""

    def __init__(self) -> None:
        self._paths: dict[str, Path] = {}

    @property
    def files(self) -> tuple[ShippedFile, ...]:
        return tuple(ShippedFile(path, name) for name, path in self._paths.items())

    def add(self, path: Path, name: str) -> str:
        """Returns the name that the file has in the folder."""
        if not _PLAIN_NAME.fullmatch(name) or self._paths.get(name, path) != path:
            ending = _ARCHIVE_ENDING.search(name)
            name = f"file{len(self._paths) + 1}{ending[0] if ending else ''}"
        self._paths[name] = path
        return name

    def link_files(self, files: Iterable[ShippedFile], decodings: int) -> list[str]:
        return [_linked(self.add(file.path, file.name), file.name, decodings) for file in files]

    def link_archives(self, archives: Iterable[ShippedFile], decodings: int) -> list[str]:
        """Hadoop chooses how to unpack an archive by the file's name, and not by the link's."""
        return [_linked(self.add(each.path, each.path.name), each.name, decodings) for each in archives]


def streaming_command(step: StreamingStep, jar: str, inputs: Sequence[str], output: str, job: str) -> HadoopCommand:
    """`jar` is the path of Hadoop Streaming's jar on the machine that has `hadoop`."""
    folder = _CommandFolder()
    words = ["hadoop", "jar", jar]
    title = job if step.number == 1 else f"{job} step {step.number}"
    title += f" round {step.round}" if step.round else ""
    properties = {"mapreduce.job.name": title, **step.properties}
    if step.remote_files:  # -files cannot take an address that needs escaping.
        links = [f"{_as_uri(address)}#{_escaped(name, 1)}" for name, address in step.remote_files.items()]
        properties[_CACHE_FILES] = ",".join(filter(None, [properties.get(_CACHE_FILES), *links]))
    for name, value in properties.items():
        words += ["-D", as_argument(f"{name}={value}")]
    # The option parser, the uploader and the ApplicationMaster each decode a link's name.
    words += _listed("-files", folder.link_files(step.files, decodings=3))
    words += _listed("-archives", folder.link_archives(step.archives, decodings=3))
    words += _listed("-libjars", (folder.add(path, path.name) for path in step.libjars))
    return HadoopCommand((*words, *_streaming_options(step, inputs, output)), folder.files)


def java_command(step: JavaStep, build: Build, jar_main: str | None, arguments: Sequence[str]) -> HadoopCommand:
    """`jar_main` is the jar's Main-Class, if it has one. Hadoop would run that, whatever the command names."""
    folder = _CommandFolder()
    jar_name = folder.add(build.jar, f"{step.main.rpartition('.')[2]}.jar")
    words = ["hadoop", "jar", jar_name]
    preparation = ""
    if jar_main is None:
        words.append(step.main)
    elif jar_main != step.main:
        preparation += shlex.join(["jar", "ufe", jar_name, step.main]) + "\n"
    # Hadoop puts a jar's own lib/ on the class path of the driver and the tasks. -libjars needs ToolRunner.
    if build.libraries or step.pom:
        preparation += f"mkdir -p {LIBRARIES}/lib && jar u0f {shlex.quote(jar_name)} -C {LIBRARIES} lib\n"
    if own_classes_come_first(step):
        preparation += "export HADOOP_USE_CLIENT_CLASSLOADER=true\n"
        preparation += f"export HADOOP_CLIENT_CLASSLOADER_SYSTEM_CLASSES={SHARED_CLASSES}\n"

    # A program from an IDE often does not call setJarByClass, since it needs no jar there.
    settings = {"mapreduce.job.jar": "${user.dir}/" + jar_name, **driver_settings(step)}
    # These are the properties that -files and -archives set. With no option parser, a name is decoded once less.
    files = [_HERE + link for link in folder.link_files(step.files, decodings=2)]
    for name, address in step.remote_files.items():
        # The uploader leaves a file in HDFS where it is, and then does not decode its link's name.
        files.append(f"{_as_uri(address)}#{_escaped(name, 1 if address.startswith('hdfs:') else 2)}")
    archives = [_HERE + link for link in folder.link_archives(step.archives, decodings=2)]
    settings |= {name: ",".join(links) for name, links in (("tmpfiles", files), ("tmparchives", archives)) if links}
    libraries = [ShippedFile(file.path, f"{LIBRARIES}/{file.name}") for file in in_lib(build.libraries)]
    return HadoopCommand((*words, *arguments), (*folder.files, *libraries), settings, preparation + USE_SETTINGS)


def _streaming_options(step: StreamingStep, inputs: Sequence[str], output: str) -> list[str]:
    words = [word for path in inputs for word in ("-input", path)] + ["-output", output]
    for option in ("mapper", "combiner", "reducer", "partitioner"):
        if (value := getattr(step, option)) is not None:
            words += [f"-{option}", as_argument(value)]
    for name, value in step.environment.items():
        words += ["-cmdenv", as_argument(f"{name}={value}")]
    for option, value in step.options.items():
        if option == "-background":
            continue  # Mrlab waits for the result, which it has to fetch.
        words += [option] if value is None else [option, as_argument(value)]
    return words


def _listed(option: str, values: Iterable[str]) -> list[str]:
    joined = ",".join(values)
    return [option, joined] if joined else []


def _as_uri(address: str) -> str:
    return quote(address, safe="/:@=")


def _linked(file: str, name: str, decodings: int) -> str:
    """Returns the URI that gives a file this name in a task's folder, once it has been decoded so many times."""
    return file if file == name else f"{file}#{_escaped(name, decodings)}"


def _escaped(text: str, times: int) -> str:
    if not _PLAIN_NAME.fullmatch(text):
        for _ in range(times):
            text = quote(text, safe="")
    return text


def wrapped(words: Sequence[str], quoted: Callable[[str], str] = shlex.quote) -> str:
    """Quotes a command for a shell, and breaks a `hadoop jar` command into a line for each option."""
    lines = [""]
    for previous, word in zip(("", *words), words, strict=False):
        if words[1] == "jar" and word.startswith("-") and not previous.startswith("-"):
            lines.append("   ")
        lines[-1] += f" {quoted(word)}"
    return " \\\n".join(lines).lstrip()
