"""Lays a step's files out in the JVM's file system as the lab's engine does in HDFS, so a driver sees the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mrlab.engines.hadoop.input_folders import InputFolder, NamedDatasets, datasets, input_folders, shipped_folders
from mrlab.engines.java.view import View
from mrlab.model.job import JavaStep, Job

HOME = "/user/root"
RUN = f"{HOME}/mrlab/run"
# This is the address of hadoop/src/trials/MemoryFileSystem.java.
_BASE = "memory://localhost"


@dataclass(frozen=True)
class InputContent:
    """A file that a step reads. `path` is that of one of the job's input files, or else any path to a part file."""

    path: Path
    content: bytes
    # This is the name of the input or the step that the file belongs to.
    dataset: str | None = None
    # A line that begins at one of these offsets begins a split. With None, the variation's shares apply.
    split_starts: Sequence[int] | None = None
    # False for a file that is no part of {input}, and that the driver gets only by its dataset's name.
    is_input: bool = True


class Layout:
    def __init__(self, job: Job) -> None:
        folders = input_folders(job.inputs)
        self._folders = {file.absolute(): one for each in folders for one in each for file in one.files.values()}
        self._datasets = NamedDatasets(job, datasets(RUN, job.inputs, folders))

    def path_of(self, file: Path) -> str:
        return f"{RUN}/{self._folder(file).path}/{file.name}"

    def arrange(self, step: JavaStep, inputs: Sequence[InputContent]) -> tuple[View, dict[str, bytes]]:
        """Returns the driver's view, and the content of each file under it by its path."""
        folders, shipped = shipped_folders(f"{RUN}/shipped", step.files)
        files = {f"{each.path}/{name}": file.read_bytes() for each in folders for name, file in each.files.items()}
        files |= {self.path_of(file.path): file.content for file in inputs}
        named = {
            name: self._paths([file for file in inputs if file.dataset == name])
            for name in dict.fromkeys(file.dataset for file in inputs if file.dataset)
        }
        output = f"{RUN}/output{step.number}"
        given = {**named, "input": self._paths([file for file in inputs if file.is_input])}
        view = View(base=_BASE, home=HOME, run=RUN, prefix=output, output=output, datasets=given, shipped=shipped)
        return view, files

    def _folder(self, file: Path) -> InputFolder:
        """A part file keeps its folder, which has the name of its step."""
        return self._folders.get(file.absolute()) or InputFolder("/".join(["parts", *file.parent.parts[1:][-3:]]))

    def _paths(self, inputs: Sequence[InputContent]) -> list[str]:
        patterns = dict.fromkeys(f"{RUN}/{self._folder(file.path).pattern}" for file in inputs)
        return self._datasets.seen_by(tuple(patterns))["input"]
