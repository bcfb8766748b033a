"""The engine behind `--dry-run`. It writes a job as a shell script of plain `hadoop` commands."""

import base64
import posixpath
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mrlab.engines.base import Engine
from mrlab.engines.hadoop.builds import PACKAGES, packages_recipe, with_archive
from mrlab.engines.hadoop.cluster import FIND_STREAMING_JAR
from mrlab.engines.hadoop.commandline import (
    LIBRARIES,
    UNKNOWN_MAIN,
    HadoopCommand,
    java_command,
    streaming_command,
    wrapped,
)
from mrlab.engines.hadoop.hdfs import PUT
from mrlab.engines.hadoop.input_folders import InputFolder, NamedDatasets, datasets, input_folders
from mrlab.engines.hadoop.run_folder import RunFolder
from mrlab.engines.java.build import FETCH_LIBRARIES, Build, build_files, in_lib, jar_recipe
from mrlab.engines.java.driver import SETTINGS_FILE, driver_arguments, names_used, settings_xml
from mrlab.engines.java.missing_keys import refuse_fixed_paths
from mrlab.engines.requirements import pip_arguments
from mrlab.model.job import JavaStep, Job, Loop, ShippedFile, Step
from mrlab.model.result import StepReport
from mrlab.paths import display_path
from mrlab.text import counted

_STREAMING_JAR = "\0streaming_jar"
_START = """\
#!/usr/bin/env bash
# Runs a job with the `hadoop` on PATH and prints its result. Start it in the folder where it was written.
set -euo pipefail
here=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"""
_UNTIL_THE_END = """\
# Only a run that succeeds stays in HDFS.
trap 'cd "$here"; rm -rf "$work"; hadoop fs -rm -r -f "$run" >&2' EXIT"""


# This shell function adds up one counter in the logs of a round's `hadoop jar` commands.
_READ_COUNTER = r"""counter() {
  name=$1 awk '/^\t[^\t]/ { group = substr($0, 2); sub(/ +$/, "", group) }
    /^\t\t/ && match($0, /=-?[0-9]+$/) && group "." substr($0, 3, RSTART - 3) == ENVIRON["name"] {
      sum += substr($0, RSTART + 1)
    }
    END { printf "%.0f\n", sum }' "$work"/round.log
}"""


# This runs in a Java step's folder. The result may have folders, and SequenceFiles of the jar's own classes.
_PRINT_JAVA_RESULT = f"""\
hadoop fs -get FOLDER mrlab-result
export HADOOP_CLASSPATH="$PWD/*:$PWD/{LIBRARIES}/lib/*${{HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}}"
find mrlab-result -type f ! -name '[_.]*' | LC_ALL=C sort | while IFS= read -r file; do
  if [[ $file =~ [.](gz|bz2|deflate|snappy|lz4|zst|lzo)$ ]] || printf 'SEQ\\6' | cmp -s -n 4 - "$file"; then
    hadoop fs -fs file:/// -text "$file" </dev/null
  else
    cat "$file"
  fi
done
"""


class DryRunEngine(Engine[str]):
    """Writes down the commands that the Hadoop engine would run. A dataset holds paths in HDFS."""

    def __init__(self, has_mrjob: bool) -> None:
        super().__init__()
        self._has_mrjob = has_mrjob
        # The script makes these files itself, in $work.
        self._made: set[Path] = set()
        self._lines = [_START]

    @property
    def script(self) -> str:
        return "\n".join(self._lines) + "\n"

    def load(self, job: Job) -> list[tuple[str, ...]]:
        assert job.scratch
        # The files that mrlab converted will be gone when the script runs, so it carries them inside it.
        self._job, self._converted, self._run = job, job.scratch, RunFolder.new(job)
        if not all(isinstance(step, JavaStep) for step in job.steps):
            self._lines.append(FIND_STREAMING_JAR)
        self._lines += [f"run={shlex.quote(self._run.job)}/run-$(date +%Y%m%d-%H%M%S)-$$-$RANDOM", _UNTIL_THE_END]
        folders = input_folders(job.inputs)
        self._put([folder for each in folders for folder in each])
        loaded = datasets(self._run.path, job.inputs, folders)
        self._datasets = NamedDatasets(job, loaded)
        return loaded

    def run(self, step: Step, source: tuple[str, ...]) -> tuple[tuple[str, ...], StepReport]:
        self._lines.append(f"\n# Step {step.number}")
        self._latest_step = step
        # Every round uses the same paths, so that all rounds after the first are the same commands.
        output = self._run.output(replace(step, round=None))
        repeated = step.round is not None and step.round > 1
        target = f"{output}-next" if repeated else output
        command = self._command(replace(step, round=None), source, target)
        self._enter(f"step{step.number}", command.files)
        if isinstance(step, JavaStep) and step.pom:
            self._lines.append(f'mkdir -p {LIBRARIES} && cp -R "$work"/build{step.number}/lib {LIBRARIES}')
        if command.settings:
            self._lines.append(f"mkdir {posixpath.dirname(SETTINGS_FILE)}")
            self._lines.append(f"cat >{SETTINGS_FILE} <<'END-OF-FILE'\n{settings_xml(command.settings)}END-OF-FILE")
        line = wrapped(command.words, self._word)
        if command.preparation:  # The subshell keeps this step's settings from the next.
            line = f"(\n{command.preparation}{line}\n)"
        self._lines.append(line + (' 2>&1 | tee -a "$work"/round.log >&2' if step.round else " >&2"))
        if isinstance(step, JavaStep):
            complaint = shlex.quote(f"{step.main} left nothing at the output that it was given.")
            self._lines.append(f"hadoop fs -test -e {self._word(target)} || {{ echo {complaint} >&2; exit 1; }}")
        self._datasets.add(step, (output,))
        if repeated:
            self._lines.append(f"hadoop fs -rm -r -skipTrash {self._word(output)} >&2")
            self._lines.append(f"hadoop fs -mv {self._word(target)} {self._word(output)}")
        return (output,), StepReport(counters={})

    def _command(self, step: Step, source: Sequence[str], output: str) -> HadoopCommand:
        """Also writes the commands that build what the step needs, unless an earlier step or round has."""
        if not isinstance(step, JavaStep):
            if arguments := pip_arguments(step.requirements, self._has_mrjob):
                if Path(f"{PACKAGES}.tar") not in self._made:
                    self._enter("install", step.requirements.files_for_pip)
                    self._lines.append(packages_recipe(arguments, f'"$work"/{PACKAGES}.tar'))
                step = with_archive(step, self._make(f"{PACKAGES}.tar"))
            return streaming_command(step, _STREAMING_JAR, source, output, self._job.name)
        return self._java_command(step, source, output)

    def _java_command(self, step: JavaStep, source: Sequence[str], output: str) -> HadoopCommand:
        refuse_fixed_paths(step, "in a --dry-run script")
        jar = step.jar or Path(f"step{step.number}.jar")
        if not step.jar and jar not in self._made:
            pom = [ShippedFile(step.pom, "pom.xml")] if step.pom else []
            self._enter(f"build{step.number}", [*build_files(step), *in_lib(step.libraries), *pom])
            self._lines += [FETCH_LIBRARIES] if pom else []
            self._lines.append(jar_recipe(step, f'"$work"/{self._make(jar.name)}'))
        top = f"files{step.number}"
        files = [file for file in step.files if file.name in names_used(step)]
        if files:
            self._enter(top, files)
            self._lines.append(f'hadoop fs -mkdir -p "$run"/{top} && hadoop fs {" ".join(PUT)} -f ./* "$run"/{top}')
        named = {file.name: [f"{self._run.path}/{top}/{file.name}"] for file in files}
        named |= {name: [address] for name, address in step.remote_files.items()} | self._datasets.seen_by(
            tuple(source)
        )
        arguments = driver_arguments(step, named["input"], output, named)
        # A finished jar may be built again, with or without a Main-Class, before the script runs.
        return java_command(step, Build(jar, step.libraries, step.main), UNKNOWN_MAIN if step.jar else None, arguments)

    def rounds(self, loop: Loop, converged: Callable[[], bool]) -> Iterator[int]:
        """Writes the first round, which reads other input, and then a shell loop around the second."""
        new_log = ': >"$work"/round.log'
        self._lines += ["\n# Round 1", new_log]
        yield 1
        condition = f"((round < {loop.most_rounds}))"
        if loop.until_zero:
            counter = f'"$(counter {shlex.quote(loop.until_zero)})"'
            self._lines += ["", _READ_COUNTER]
            condition += f" && [ {counter} -ne 0 ]"
        self._lines += ["\n# The later rounds", "round=1", f"while {condition}; do", "round=$((round + 1))"]
        self._lines += ['echo "Round $round" >&2', new_log]
        yield 2
        self._lines.append("done")
        if loop.until_zero:
            warning = (
                f"The loop did not converge: {loop.until_zero} was not 0 after {counted(loop.most_rounds, 'round')}."
            )
            self._lines.append(f"[ {counter} -eq 0 ] || echo {shlex.quote(warning)} >&2")

    def merge(self, output: tuple[str, ...]) -> Path:
        file = self._make(f"side-{posixpath.basename(self._run.step_folder(output[0]))}")
        self._lines.append(f'{self._printing(output[0])} >"$work"/{file}')
        return file

    def fetch(self, output: tuple[str, ...]) -> list[Path]:
        """Makes the script print the result. There are no files yet."""
        self._lines.append("\ntrap 'rm -rf \"$work\"' EXIT")
        self._lines.append(self._printing(output[0]))
        return []

    def _printing(self, folder: str) -> str:
        """Returns the command that prints the latest step's result as text."""
        step = self._latest_step
        if isinstance(step, JavaStep):
            return f"(\n{_PRINT_JAVA_RESULT.replace('FOLDER', self._word(folder))})"
        # -text would take a plain result that starts with Obj or SEQ for a binary format.
        is_plain = not ("-outputformat" in step.options or any("compress" in name for name in step.properties))
        return f"hadoop fs {'-cat' if is_plain else '-text'} {self._word(f'{folder}/part-*')}"

    def _put(self, folders: Sequence[InputFolder]) -> None:
        """Uploads a tree of links, because `hadoop fs` would read a file's own name as a URI or a glob."""
        if not folders:
            return
        self._lines.append("\n# The input")
        self._enter("upload", ())
        for folder in folders:
            self._lines.append(f"mkdir -p {shlex.quote(folder.path)}")
            for name, file in folder.files.items():
                link = shlex.quote(f"{folder.path}/{name}")
                if file.is_relative_to(self._converted):
                    self._embed(file, link)
                else:  # Hadoop would pass over a broken link in silence.
                    self._lines.append(f"ln -s {self._local(file)} {link}; : <{link}")
        self._lines += ['hadoop fs -mkdir -p "$run"', f'hadoop fs {" ".join(PUT)} input* "$run"']

    def _enter(self, folder: str, files: Sequence[ShippedFile]) -> None:
        """Copies the files to a new folder and enters it, because Hadoop cannot ship from a path with a space."""
        self._lines.append(f'cd "$work" && rm -rf {folder} && mkdir {folder} && cd {folder}')
        for shipped_file in files:
            inside = sorted(path for path in shipped_file.path.rglob("*") if path.is_file())
            whole = not inside or not shipped_file.path.is_relative_to(self._converted)
            for path in [shipped_file.path] if whole else inside:
                name = "/".join([".", shipped_file.name, *path.relative_to(shipped_file.path).parts])
                if (parent := posixpath.dirname(name)) != ".":
                    self._lines.append(f"mkdir -p {shlex.quote(parent)}")
                if path.is_relative_to(self._converted):
                    self._embed(path, shlex.quote(name))
                else:
                    self._lines.append(f"cp -RL {self._local(path)} {shlex.quote(name)}")

    def _embed(self, file: Path, target: str) -> None:
        self._lines.append(f"base64 --decode >{target} <<'END-OF-FILE'")
        self._lines.append(base64.encodebytes(file.read_bytes()).decode() + "END-OF-FILE")

    def _make(self, name: str) -> Path:
        self._made.add(Path(name))
        return Path(name)

    def _local(self, path: Path) -> str:
        if path in self._made:
            return f'"$work"/{path}'
        typed = Path(display_path(path))
        return ("" if typed.is_absolute() else '"$here"/') + shlex.quote(typed.as_posix())

    def _word(self, word: str) -> str:
        if word == _STREAMING_JAR:
            return '"$streaming_jar"'
        pieces = [shlex.quote(piece) if piece else "" for piece in word.split(self._run.path)]
        return '"$run"'.join(pieces) or "''"
