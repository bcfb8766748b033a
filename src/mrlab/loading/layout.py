"""Says how a job was read from its path."""

from dataclasses import dataclass
from pathlib import Path

from mrlab.loading.jobfile import JobFile


@dataclass(frozen=True)
class Layout:
    name: str
    folder: Path
    # This always has steps.
    job_file: JobFile
    # These scripts lie outside the folder, and are shipped under their base names.
    outside_scripts: tuple[str, ...] = ()
    # These entries of the folder are no part of the job.
    unrelated: tuple[Path, ...] = ()
