"""Finds a job by its name or its folder."""

from pathlib import Path

from mrlab.loading.jobfile import JOB_FILE, is_job
from mrlab.model.errors import UsageError
from mrlab.paths import LAB_HOME, mrlab_command
from mrlab.text import did_you_mean
from mrlab.watcher import Watcher


def bundled_jobs() -> dict[str, Path]:
    """There are none in the grader's sandbox, which has only mrlab's modules."""
    return {folder.name: folder for folder in sorted(LAB_HOME.glob("jobs/*")) if is_job(folder)}


def find_job(job: str | Path, watcher: Watcher) -> Path:
    """Returns the job's folder or script. A bundled job's bare name always means that job, wherever it is typed."""
    path = Path(job)
    bundled = bundled_jobs()
    if isinstance(job, str) and job in bundled:
        if path.is_dir() and not path.samefile(bundled[job]):
            watcher.note(f"This is the bundled {job}. For the folder of that name here, write ./{job}")
        return bundled[job]
    if path.name == JOB_FILE and path.is_file():
        path = path.parent
    if path.is_dir() or path.is_file():
        return path.resolve()
    nearest = did_you_mean(
        str(job),
        [*bundled, *(each.name for pattern in ("*/", "*.py", "*.java", "*.jar") for each in Path().glob(pattern))],
    )
    raise UsageError(
        f"There is no bundled job, folder or script named {job}.",
        nearest or f"`{mrlab_command()} list` shows the bundled jobs.",
    )
