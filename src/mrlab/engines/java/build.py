"""Builds a Java step's program where `hadoop` is, and caches the result by its content."""

import re
import shlex
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mrlab.engines.java.jars import java_release, relabel
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Ending, Incident, StepFailed
from mrlab.model.job import JavaStep, ShippedFile
from mrlab.paths import cached
from mrlab.text import listed
from mrlab.watcher import Watcher

# These shell commands fetch the libraries of ./pom.xml into lib/. The plugin's version is fixed, as old ones fail.
FETCH_LIBRARIES = (
    "mkdir -p lib\n"
    "mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \\\n"
    "  -DoutputDirectory=lib -DexcludeGroupIds=org.apache.hadoop,org.slf4j,log4j -DincludeTypes=jar >&2"
)
# The class files of later releases differ from this one's only where they use something new.
_OLDEST_RELEASE_TO_RELABEL_FOR = 17
_COMMAND_NOT_FOUND = 127


class Shell(Protocol):
    """Runs a command where `hadoop` is, as `mrlab.engines.hadoop.shell.Shell` does."""

    def run(
        self, words: Sequence[str], files: Sequence[ShippedFile] = (), save_to: Path | None = None
    ) -> tuple[int, str]: ...


@dataclass(frozen=True)
class Build:
    jar: Path
    libraries: tuple[Path, ...]
    main: str


def build_program(step: JavaStep, shell: Shell, watcher: Watcher, target: str) -> Build:
    """Returns files that must not be changed. `target` names the Hadoop behind `shell`, as each has its own builds."""
    libraries = (*step.libraries, *(_fetch_libraries(step.pom, shell, watcher) if step.pom else ()))
    if step.jar:
        return Build(_for_this_java(step.jar, step.main, shell, watcher), libraries, step.main)
    files, recipe = [*build_files(step), *in_lib(libraries)], jar_recipe(step, "job.jar")

    def compile_sources(folder: Path) -> None:
        watcher.note(f"Compiling {step.program.name}.")
        folder.mkdir()
        status, printed = shell.run(["bash", "-ec", f"{recipe}\ncat job.jar"], files, folder / "job.jar")
        if status:
            raise StepFailed(Incident(ending=Ending.OTHER, detail=printed))

    ingredients = [part for file in files for part in (file.name.encode(), file.path.read_bytes())]
    folder = cached("java", [target.encode(), recipe.encode(), *ingredients], compile_sources)
    return Build(folder / "job.jar", libraries, step.main)


def build_files(step: JavaStep) -> list[ShippedFile]:
    """Returns the sources and resources, under the names by which `jar_recipe` expects them."""
    sources = [ShippedFile(source.path, source.name) for source in step.sources]
    return [*sources, *(ShippedFile(file.path, f"classes/{file.name}") for file in step.resources)]


def in_lib(libraries: Sequence[Path]) -> list[ShippedFile]:
    """Names each jar for a folder lib/. Of two with one name, the first counts."""
    names = {f"lib/{path.name}": path for path in reversed(libraries)}
    return [ShippedFile(path, name) for name, path in sorted(names.items())]


def jar_recipe(step: JavaStep, target: str) -> str:
    """Returns the shell commands that compile `build_files` against lib/ and Hadoop."""
    names = shlex.join(f"./{source.name}" for source in step.sources)
    # Lombok writes a class's methods while it is compiled. Other libraries' processors only get in the way.
    uses_lombok = any(b"import lombok." in source.path.read_bytes() for source in step.sources)
    options = "-g -encoding UTF-8 -nowarn" + ("" if uses_lombok else " -proc:none")
    return (
        "mkdir -p classes\n"
        f'javac {options} -cp "lib/*:$(hadoop classpath)" -d classes {names} >&2\n'
        f"jar cf {target} -C classes ."
    )


def _fetch_libraries(pom: Path, shell: Shell, watcher: Watcher) -> list[Path]:
    def run_maven(folder: Path) -> None:
        watcher.note("Fetching the libraries that pom.xml names, with Maven. This is needed only once.")
        folder.mkdir()
        packed = folder / "libraries.zip"
        recipe = f"{FETCH_LIBRARIES}\njar c0Mf libraries.zip -C lib .\ncat libraries.zip"
        status, printed = shell.run(["bash", "-ec", recipe], [ShippedFile(pom, "pom.xml")], packed)
        if status:
            raise _maven_error(status, printed)
        with zipfile.ZipFile(packed) as archive:
            archive.extractall(folder)
        packed.unlink()

    return sorted(cached("maven", [FETCH_LIBRARIES.encode(), pom.read_bytes()], run_maven).glob("*.jar"))


def _maven_error(status: int, printed: str) -> MrlabError:
    by_hand = "put the libraries' jars in the project's lib/ and take them out of pom.xml"
    if status == _COMMAND_NOT_FOUND:
        return MrlabError(
            "pom.xml names libraries, and there is no `mvn` and JDK beside `hadoop` to fetch them.",
            f"Put them on PATH, or {by_hand}.",
        )
    if missing := re.findall(r"Could not find artifact (\S+)|(\S+) was not found in", printed):
        names = listed(sorted({"".join(found) for found in missing}))
        return MrlabError(
            f"Maven found no {names}.", f"Correct the groupId, artifactId and version in pom.xml, or {by_hand}."
        )
    errors = [line for line in re.findall(r"\[(?:ERROR|FATAL)\] +(\S.*)", printed) if "Some problems were" not in line]
    advice = "Correct that in pom.xml."
    if "Could not transfer" in printed:
        advice = f"Check the network. For the lab, set MRLAB_MAVEN_MIRROR in .env to a mirror near you. Or {by_hand}."
    reason = re.sub(r" @ .*| -> \[Help \d+\]", "", errors[0]) if errors else printed.strip()[-500:]
    return MrlabError(f"Maven could not fetch the libraries of pom.xml: {reason}", advice)


def _for_this_java(jar: Path, main: str, shell: Shell, watcher: Watcher) -> Path:
    """A new JDK marks what it compiles as too new for an older one, though a job seldom uses anything new."""
    built_for = java_release(jar, main)
    if built_for <= _OLDEST_RELEASE_TO_RELABEL_FOR:
        return jar
    _, printed = shell.run(["bash", "-c", '"${JAVA_HOME:+$JAVA_HOME/bin/}java" -version'])
    found = re.search(r'version "(\d+)', printed)
    runs = int(found[1]) if found else 0
    if not _OLDEST_RELEASE_TO_RELABEL_FOR <= runs < built_for:
        return jar
    watcher.note(
        f"{jar.name} was compiled for Java {built_for}, and the cluster has Java {runs}. "
        f"A copy marked for {runs} runs, which works unless the code uses something newer."
    )

    def make_copy(folder: Path) -> None:
        folder.mkdir()
        relabel(jar, runs, folder / "job.jar")

    return cached("java", [b"%d" % runs, jar.read_bytes()], make_copy) / "job.jar"
