"""Finds the parts of a Java program, and its main class."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mrlab.engines.java.jars import class_names, main_classes, manifest_main
from mrlab.loading.java.maven import POM
from mrlab.loading.java.source_file import SourceFile
from mrlab.loading.java.source_tree import java_files, neighbours, source_root
from mrlab.loading.jobfile import JOB_FILE
from mrlab.model.errors import UsageError
from mrlab.paths import display_path
from mrlab.text import did_you_mean, listed

# Projects for Eclipse keep copies of Hadoop's jars, whose place the cluster's own take.
_HADOOP_JAR = re.compile(r"hadoop-[a-z-]+-\d.*\.jar")


class JavaProgram:
    """A .java file, a folder of sources, or a jar."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self._encoding = encoding
        self.jar = path if path.is_file() and path.suffix != ".java" else None

    @cached_property
    def own_sources(self) -> list[SourceFile]:
        """Gives the files in which the main class is sought."""
        paths = java_files(self.path) if self.path.is_dir() else [] if self.jar else [self.path]
        return [SourceFile(path, self._encoding) for path in paths]

    def other_sources(self, job_folder: Path | None) -> list[SourceFile]:
        """Returns the files that a lone .java file may use. It has a `job_folder` only if a job.toml names it."""
        if self.path.suffix != ".java" or self.path.is_dir():
            return []
        paths = {*neighbours(self.own_sources[0])}
        if job_folder or (self.project / "src") in self.path.parents:
            paths |= {*java_files(self.path.parent), *java_files(self.project / "src")}
        return [SourceFile(path, self._encoding) for path in sorted(paths - {self.path})]

    @cached_property
    def project(self) -> Path:
        """Gives the folder that would hold pom.xml and lib/. A file or folder under src/ belongs to the one above."""
        if self.jar or (self.path / POM).is_file():
            return self.path.parent if self.jar else self.path
        root = self.path if self.path.is_dir() else source_root(self.own_sources[0])
        for inner in (("src", "main", "java"), ("src", "main"), ("src",)):
            if root.parts[-len(inner) :] == inner:
                return root.parents[len(inner) - 1]
        return root

    def libraries(self, job_folder: Path | None, main: str) -> list[Path]:
        """Returns the jars in the program's folder and its lib/, but for Hadoop's and the program's own builds."""
        folders = dict.fromkeys(filter(None, [self.project, job_folder]))
        jars = [
            jar for folder in folders for pattern in ("*.jar", "lib/**/*.jar") for jar in sorted(folder.glob(pattern))
        ]
        return [
            jar for jar in jars if jar != self.jar and not _HADOOP_JAR.fullmatch(jar.name) and _is_library(jar, main)
        ]

    def choose_main(self, stated: str | None) -> str:
        """Returns the main class's full name. `stated` may leave out the package."""
        if self.jar and not stated and (named := manifest_main(self.jar)):
            return named
        if stated:
            return self._stated_main(stated)
        if len(self._mains) == 1:
            return self._mains[0]
        shown = display_path(self.path)
        if not self._mains:
            raise UsageError(
                f"{shown} has no class with a main method, so nothing in it starts a job.",
                "Name the file or folder that has the driver: the class with `public static void main(String[] args)`.",
            )
        raise UsageError(
            f"{shown} has several main classes:\n" + "\n".join(f"  {name}" for name in self._mains),
            f"Choose one with --main, as in --main {self._mains[0]}. Or put this in "
            f"{display_path((self.path if self.path.is_dir() else self.path.parent) / JOB_FILE)}:\n\n"
            f'[[step]]\njava = "{"." if self.path.is_dir() else self.path.name}"\nmain = "{self._mains[0]}"',
        )

    def source_of(self, main: str) -> SourceFile:
        """Returns the file that declares the main class, or else the first file."""
        found = [each for each in self.own_sources if main in map(each.qualified, each.declared.types)]
        if len(found) > 1:
            raise UsageError(
                f"The class {main} is declared in {listed([display_path(each.path) for each in found])}.",
                "Name one of those files as the job.",
            )
        return (found or self.own_sources)[0]

    def _stated_main(self, stated: str) -> str:
        classes = class_names(self.jar) if self.jar else self._declared
        wanted = stated.removesuffix(".java").removesuffix(".class").replace("/", ".")
        if wanted in classes:
            return wanted
        found = [name for name in self._mains if f".{name.replace('$', '.')}".endswith(f".{wanted}")]
        if len(found) > 1:
            raise UsageError(f"{stated} may be {' or '.join(found)}.", "Give the class with its package.")
        if found:
            return found[0]
        # The class may be one of Hadoop's or of a library, or lie in a file beside a lone one.
        if ("." in wanted and not did_you_mean(wanted, self._mains)) or self.path.with_name(f"{wanted}.java").is_file():
            return wanted
        choices = f"Its main classes are {listed(self._mains)}." if self._mains else "It has no main method at all."
        raise UsageError(
            f"{display_path(self.path)} has no class {stated}.", did_you_mean(wanted, self._mains) or choices
        )

    @cached_property
    def _declared(self) -> list[str]:
        return [source.qualified(name) for source in self.own_sources for name in source.declared.types]

    @cached_property
    def _mains(self) -> Sequence[str]:
        if self.jar:
            return main_classes(self.jar)
        return sorted({source.qualified(name) for source in self.own_sources for name in source.declared.with_main})


def find_program(folder: Path) -> str | None:
    """Returns what `java` would be in the folder's job.toml, or None if the folder holds no Java."""
    if any(java_files(folder)):
        return "."
    jars = [jar for jar in sorted(folder.glob("*.jar")) if not _HADOOP_JAR.fullmatch(jar.name)]
    programs = jars if len(jars) == 1 else [jar for jar in jars if main_classes(jar)]
    if len(programs) > 1:
        raise UsageError(
            f"{display_path(folder)} has several jars with a driver: {listed([jar.name for jar in programs])}.",
            f'Name one as the job, or put this in its {JOB_FILE}:\n\n[[step]]\njava = "{programs[0].name}"',
        )
    return programs[0].name if programs else None


def _is_library(jar: Path, main: str) -> bool:
    try:
        return main not in class_names(jar)
    except UsageError:  # A broken download that lies beside the program must not stop it.
        return False
