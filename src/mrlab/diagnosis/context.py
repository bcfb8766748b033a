"""Describes the job and the step around a failure, so that a message can use the user's own file names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mrlab.diagnosis.source import SourceLine, read_source
from mrlab.model.failure import Incident
from mrlab.model.job import InputFile, Job, Step, StreamingStep
from mrlab.text import step_title

_LIBRARY = re.compile(r"/(lib/python[\d.]+|Lib|site-packages|dist-packages|mrlab-packages|packages/[0-9a-f]{20})/")


@dataclass(frozen=True, kw_only=True)
class FailureContext:
    step: Step | None = None
    # This maps each shipped file's path in a task's folder to the user's own file.
    originals: Mapping[str, Path]
    # A streaming command line has no folder, and gets different advice.
    job_folder: Path | None = None
    # This is empty for a job that is one plain step.
    step_title: str = ""
    input_files: tuple[InputFile, ...] = ()
    # False for a trial, whose logs `mrlab logs` cannot show.
    keeps_logs: bool = True

    @classmethod
    def of(cls, job: Job, step: Step | None) -> Self:
        title = step_title(job, step.number, step.round) if step else ""
        files = tuple(job.input_files)
        return cls(step=step, originals=job.originals, job_folder=job.folder, step_title=title, input_files=files)

    def command(self, incident: Incident) -> str:
        known = isinstance(self.step, StreamingStep) and incident.role
        return getattr(self.step, str(incident.role)) or "" if known else ""

    def own_file(self, path: str) -> Path | None:
        """Returns the user's file that a task knew under this path."""
        path = "/" + path.replace("\\", "/").replace("/./", "/")
        if _LIBRARY.search(path):
            return None
        names = [name for name in self.originals if path.endswith(f"/{name}")]
        return self.originals[max(names, key=len)] if names else None

    def own_line(self, path: str, number: str | int) -> SourceLine | None:
        file = self.own_file(path)
        return SourceLine(file, int(number)) if file else None

    def scripts(self, command: str) -> list[Path]:
        """Returns the user's files that the command names."""
        names = (word.removeprefix("./") for word in re.split(r"[\s\"']+", command))
        named = [self.originals[name] for name in names if name in self.originals]
        return named or [file for name, file in self.originals.items() if " " in name and name in command]

    def python_files(self) -> list[Path]:
        """Returns the step's scripts, and then the job's other Python files."""
        commands = (
            [self.step.mapper, self.step.combiner, self.step.reducer] if isinstance(self.step, StreamingStep) else []
        )
        scripts = [file for command in commands for file in self.scripts(command or "")[:1]]
        files = [file for file in scripts if file.suffix == ".py" or "python" in read_source(file).partition("\n")[0]]
        return list(dict.fromkeys([*files, *(file for file in self.originals.values() if file.suffix == ".py")]))

    def how_to_ship(self, name: str) -> str:
        if self.job_folder is None:
            return f"Each task runs in a folder of its own that holds only what was shipped. Add {name} to -files."
        if (self.job_folder / name).exists():
            return f"Input, large files and dot-files stay behind. Name {name} under `files` in job.toml to ship it."
        return f"Tasks see only the job's own folder. Put {name} there, or name it under `files` in job.toml."

    def how_to_set(self, setting: str) -> str:
        return f"-D {setting}" + ("" if self.job_folder else " (before the streaming options)")
