"""`--dry-run`: a job as a shell script of plain `hadoop` commands, which needs no mrlab."""

import base64
import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mrlab.engines.hadoop.builds import PACKAGES, Packages, jar_recipe, java_sources, with_archive
from mrlab.engines.hadoop.commandline import hadoop_command, wrapped
from mrlab.engines.hadoop.layout import RunFolder
from mrlab.engines.hadoop.site import FIND_STREAMING_JAR
from mrlab.model.job import JavaStep, Job, Shipment, Step
from mrlab.model.paths import shown

_STREAMING_JAR = "\0streaming_jar"
_START = """\
#!/usr/bin/env bash
# Runs a job with the `hadoop` on PATH and prints its result. Start it in the folder where it was written.
set -euo pipefail
here=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"""


class ScriptWriter:
    def __init__(self, job: Job, packages: Packages, scratch: Path) -> None:
        """What lies in `scratch` was rewritten by mrlab and will be gone, so the script carries it."""
        self._job = job
        self._packages = packages
        self._scratch = scratch
        self._run = RunFolder(job.name)
        # Files that the script itself makes in $work, by the paths that stand for them in steps.
        self._made: set[Path] = set()
        self._lines: list[str] = []

    def write(self, files: Sequence[Path], remote: Sequence[str]) -> str:
        self._lines = [_START]
        if not all(isinstance(step, JavaStep) for step in self._job.steps):
            self._lines.append(FIND_STREAMING_JAR)
        self._lines += [f"run={shlex.quote(self._run.job)}/run-$(date +%Y%m%d-%H%M%S)-$$", 'cd "$work"']
        source = [*(self._put(files) if files or not remote else []), *remote]
        side_files: list[Shipment] = []
        for number, step in enumerate(self._job.steps, 1):
            output = self._run.output(number)
            self._lines.append(f"\n# Step {number}")
            self._step(replace(step, files=(*step.files, *side_files)), number, source, output)
            if step.side_output:
                side_files.append(Shipment(self._make(f"side{number}"), step.side_output))
                self._lines.append(f'hadoop fs -cat {self._word(f"{output}/part-*")} >"$work"/side{number}')
            else:
                source = [output]
        self._lines.append(f"\nhadoop fs -cat {self._word(f'{source[0]}/part-*')}")
        return "\n".join(self._lines) + "\n"

    def _put(self, files: Sequence[Path]) -> list[str]:
        folders = self._run.place_input(files)
        self._lines.append("\n# The input")
        for folder, placed in folders.items():
            self._lines.append(f"hadoop fs -mkdir -p {self._word(folder)}")
            for name, file in placed.items():
                # From standard input, because -put reads a local name as a URI.
                self._read(file, f"hadoop fs -put - {self._word(f'{folder}/{name}')}")
        return list(folders)

    def _step(self, step: Step, number: int, source: Sequence[str], output: str) -> None:
        jar: str | Path = _STREAMING_JAR
        if isinstance(step, JavaStep):
            jar = step.program
            if jar.suffix == ".java":
                sources = java_sources(jar, self._scratch / "java")
                self._enter(f"build{number}", sources)
                jar = self._make(f"step{number}.jar")
                self._lines.append(jar_recipe(sources, f'"$work"/{jar.name}'))
        elif self._packages:
            if Path(f"{PACKAGES}.tar") not in self._made:
                self._enter("install", self._packages.files(step))
                self._lines.append(self._packages.recipe(f'"$work"/{PACKAGES}.tar'))
            step = with_archive(step, self._make(f"{PACKAGES}.tar"))
        command = hadoop_command(step, jar, source, output, self._job.name)
        self._enter(f"step{number}", command.files)
        self._lines.append(wrapped(command.words, self._word) + " >&2")

    def _enter(self, folder: str, files: Sequence[Shipment]) -> None:
        """Hadoop cannot ship from a folder whose path has a space, so each command gets a plain one."""
        self._lines.append(f'mkdir "$work"/{folder} && cd "$work"/{folder}')
        for shipment in files:
            inside = sorted(path for path in shipment.path.rglob("*") if path.is_file())
            whole = not inside or not shipment.path.is_relative_to(self._scratch)
            for path in [shipment.path] if whole else inside:
                name = "/".join([".", shipment.name, *path.relative_to(shipment.path).parts])
                if (parent := posixpath.dirname(name)) != ".":
                    self._lines.append(f"mkdir -p {shlex.quote(parent)}")
                if path.is_relative_to(self._scratch):
                    self._read(path, f"cat >{shlex.quote(name)}")
                else:
                    self._lines.append(f"cp -RL {self._local(path)} {shlex.quote(name)}")

    def _read(self, file: Path, command: str) -> None:
        """Gives the file to the command as its standard input."""
        if file.is_relative_to(self._scratch):
            self._lines.append(f"base64 --decode <<'END-OF-FILE' | {command}")
            self._lines.append(base64.encodebytes(file.read_bytes()).decode() + "END-OF-FILE")
        else:
            self._lines.append(f"{command} <{self._local(file)}")

    def _make(self, name: str) -> Path:
        self._made.add(Path(name))
        return Path(name)

    def _local(self, path: Path) -> str:
        if path in self._made:
            return f'"$work"/{path}'
        typed = Path(shown(path))
        return ("" if typed.is_absolute() else '"$here"/') + shlex.quote(typed.as_posix())

    def _word(self, word: str) -> str:
        if word == _STREAMING_JAR:
            return '"$streaming_jar"'
        pieces = [shlex.quote(piece) if piece else "" for piece in word.split(self._run.path)]
        return '"$run"'.join(pieces) or "''"
