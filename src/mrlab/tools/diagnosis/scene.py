"""What is known of a failed step beside the failure itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mrlab.model.failure import Incident
from mrlab.model.job import Step, StreamingStep
from mrlab.model.paths import shown

_LIBRARY = re.compile(r"/(lib/python[\d.]+|Lib|site-packages|dist-packages|mrlab-packages|packages/[0-9a-f]{20})/")


@dataclass(frozen=True, kw_only=True)
class Scene:
    step: Step | None = None
    # From each shipped file's path in a task's folder to the user's own file.
    originals: Mapping[str, Path]
    # None for a streaming command line, which has its own ways of putting things right.
    job_folder: Path | None = None
    # Where a job has several steps.
    step_number: int | None = None

    def command(self, incident: Incident) -> str:
        known = isinstance(self.step, StreamingStep) and incident.role
        return getattr(self.step, str(incident.role)) or "" if known else ""

    def own_file(self, path: str) -> Path | None:
        """The user's file that a task knew under this path."""
        path = "/" + path.replace("\\", "/").replace("/./", "/")
        if _LIBRARY.search(path):
            return None
        names = [name for name in self.originals if path.endswith(f"/{name}")]
        return self.originals[max(names, key=len)] if names else None

    def place(self, path: str, line: str | int) -> str:
        file = self.own_file(path)
        return f"{shown(file)}, line {line}" if file else ""

    def how_to_ship(self, name: str) -> str:
        if self.job_folder is None:
            return f"Each task runs in a folder of its own that holds only what was shipped. Add {name} to -files."
        if (self.job_folder / name).exists():
            return f"Input, large files and dot-files stay behind. Name {name} under `files` in job.toml to ship it."
        return f"Tasks see only the job's own folder. Put {name} there, or name it under `files` in job.toml."

    def how_to_set(self, setting: str) -> str:
        return f"-D {setting}" + ("" if self.job_folder else " (before the streaming options)")
