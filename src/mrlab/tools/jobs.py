"""Finds a job by its name or its folder."""

from pathlib import Path

from mrlab.engines.base import Watcher
from mrlab.model.errors import UsageError, did_you_mean
from mrlab.model.jobfile import JOB_FILE, is_job
from mrlab.model.paths import LAB_HOME, own_command


def bundled_jobs() -> dict[str, Path]:
    return {folder.name: folder for folder in sorted((LAB_HOME / "jobs").iterdir()) if is_job(folder)}


def find_job(job: str | Path, watcher: Watcher) -> Path:
    """A bundled job's bare name means that job in every folder, so that scripts can rely on it."""
    path = Path(job)
    bundled = bundled_jobs()
    if isinstance(job, str) and job in bundled:
        if is_job(path) and not path.samefile(bundled[job]):
            watcher.note(f"This is the bundled {job}. For the folder of that name here, write ./{job}")
        return bundled[job]
    if path.name == JOB_FILE and path.is_file():
        path = path.parent
    if is_job(path):
        return path.resolve()
    if path.exists():
        raise UsageError(
            f"{job} is not a job.",
            f"A job is a folder with a mapper.py and a reducer.py, or with a {JOB_FILE} that names its scripts. "
            f"`{own_command()} new NAME` starts one.",
        )
    nearest = did_you_mean(str(job), [*bundled, *(folder.name for folder in Path().glob("*/"))])
    raise UsageError(
        f"There is no bundled job or folder named {job}.", nearest or f"`{own_command()} list` shows the bundled jobs."
    )
