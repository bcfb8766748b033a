"""Names a run's folder in HDFS, and reads from the marks beside it which earlier runs it replaces.

A job's folder, mrlab/JOB under the user's home, holds these:

    run-TIME-JOBID-ID                a run
    _run-TIME-JOBID-ID.succeeded     its mark once it has ended, or .failed
    _run-TIME-JOBID-ID.reads-RUN     the mark of a run, of any job, that has RUN (or `all`) as its input

JOBID tells apart jobs of one name. Anything else there, such as a run with no JOBID, is never touched, because
nothing says whose it is or whether it succeeded.
"""

import hashlib
import os
import re
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mrlab.model.job import Job, Step, StreamingStep

_RUN = re.compile(r"run-(?P<day>\d{8})-\d{6}-(?P<job>[0-9a-f]{8})-[0-9a-f]{6}")
_READER = re.compile(rf"_{_RUN.pattern}\.reads-(?P<read>.+)")
_IN_A_JOB_FOLDER = re.compile(r"hdfs://[^/]*(?P<folder>/.*/mrlab/[\w.-]+)/(?P<run>[^/]+)")
# A run that has not ended after this long is taken to have been killed.
_LONGEST_RUN_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class RunFolder:
    """Each run has its own folder, so that simultaneous runs of one job cannot collide."""

    job: str
    name: str

    @classmethod
    def new(cls, job: Job) -> Self:
        name = re.sub(r"[^\w.-]", "_", job.name).lstrip("._-") or "job"
        return cls(f"mrlab/{name}", f"run-{time.strftime('%Y%m%d-%H%M%S')}-{_job_id(job)}-{os.urandom(3).hex()}")

    @property
    def path(self) -> str:
        return f"{self.job}/{self.name}"

    def output(self, step: Step) -> str:
        """A task sees its input's path, so a named step's part files lie in a folder of that name."""
        folder = f"{self.path}/output{step.number}" + (f"-round{step.round}" if step.round else "")
        return f"{folder}/{step.name}" if step.name else folder

    def step_folder(self, output: str) -> str:
        """Returns the folder of the run that holds this output."""
        return f"{self.path}/{output.removeprefix(self.path).split('/')[1]}"

    def end_mark(self, succeeded: bool) -> str:
        return f"{self.job}/_{self.name}.{'succeeded' if succeeded else 'failed'}"

    def reader_marks(self, addresses: Iterable[str]) -> list[str]:
        """Returns the marks that protect other runs' folders while this run reads them."""
        marks = set()
        for address in addresses:
            found = _IN_A_JOB_FOLDER.match(address)
            if found and _RUN.fullmatch(found["run"]):
                marks.add(f"{found['folder']}/_{self.name}.reads-{found['run']}")
            elif found and re.search(r"[*?\[{]", found["run"]):
                marks.add(f"{found['folder']}/_{self.name}.reads-all")
        return sorted(marks)

    def superseded_runs(self, names: Collection[str], succeeded: bool) -> list["RunFolder"]:
        """Picks from the job folder's entries. Any run supersedes a failed one, and only a success a successful one."""
        own = _RUN.fullmatch(self.name)
        assert own
        superseded = []
        for name in sorted(names):
            run = _RUN.fullmatch(name)
            if not run or run["job"] != own["job"] or name == self.name:
                continue
            if f"_{name}.succeeded" in names:
                is_superseded = succeeded
            else:
                is_superseded = f"_{name}.failed" in names or _is_long_ago(run["day"])
            if is_superseded:
                superseded.append(RunFolder(self.job, name))
        return superseded

    def has_reader(self, names: Iterable[str]) -> bool:
        marks = filter(None, map(_READER.fullmatch, names))
        return any(mark["read"] in (self.name, "all") and not _is_long_ago(mark["day"]) for mark in marks)


def _job_id(job: Job) -> str:
    """A job is its name and its folder. The inode tells apart folders that containers mount under one path."""
    folder = (job.folder or Path.cwd()).resolve()
    # A streaming command line has no name of its own, so it is the same job only if it says the same.
    streaming_steps = [] if job.folder else [step for step in job.steps if isinstance(step, StreamingStep)]
    commands = [(step.mapper, step.reducer) for step in streaming_steps]
    return hashlib.sha256(ascii((job.name, str(folder), folder.stat().st_ino, commands)).encode()).hexdigest()[:8]


def _is_long_ago(day: str) -> bool:
    return day < time.strftime("%Y%m%d", time.localtime(time.time() - _LONGEST_RUN_SECONDS))
