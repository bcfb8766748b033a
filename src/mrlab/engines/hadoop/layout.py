"""Where a run lies in HDFS: mrlab/JOB/run-TIME-ID under the user's home. Paths are relative to that home."""

import os
import re
import time
from collections.abc import Collection, Sequence
from pathlib import Path

_RUN = re.compile(r"_?(?P<name>run-(?P<day>\d{8})-\d{6}-[0-9a-f]{6})(\.finished)?")
_FINISHED = "_{}.finished"
# A run with no mark was killed, or is still going.
_ABANDONED_AFTER_SECONDS = 7 * 24 * 3600
# HDFS refuses a colon, `hadoop fs` reads the rest as a pattern, and WebHDFS decodes + and % twice.
_NOT_IN_NAMES = re.compile(r"[:*?\[\]{}\\+%;\x00-\x1f\ud800-\udfff]")


class RunFolder:
    """Each run has its own, so that runs of one job at the same time leave each other alone."""

    def __init__(self, job_name: str) -> None:
        self.job = f"mrlab/{_plain(job_name)}"
        self.name = f"run-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        self.path = f"{self.job}/{self.name}"
        self.finished_mark = f"{self.job}/{_FINISHED.format(self.name)}"

    def output(self, step_number: int) -> str:
        return f"{self.path}/output{step_number}"

    def place_input(self, files: Sequence[Path]) -> dict[str, dict[str, Path]]:
        """Folders of files that Hadoop lists in the given order. Jobs tell inputs apart by name, so names stay."""
        folders: dict[str, dict[str, Path]] = {}
        last: tuple[Path, bytes] | None = None
        for file in files:
            name = _NOT_IN_NAMES.sub("_", file.name)
            name = f"file{name}" if name.startswith(("_", ".")) else name  # Hadoop skips these
            if last is None or last[0] != file.parent or last[1] >= name.encode():
                parent = _plain(Path(os.path.abspath(file)).parent.name)
                folder = folders.setdefault(f"{self.path}/input{len(folders) + 1 if folders else ''}/{parent}", {})
            folder[name] = file
            last = (file.parent, name.encode())
        return folders or {f"{self.path}/input": {}}

    def replaced_runs(self, names: Collection[str], inputs: Sequence[str]) -> list[str]:
        """Of the entries of the job's folder, those that earlier runs wrote and that are not this run's input."""
        long_ago = time.strftime("%Y%m%d", time.localtime(time.time() - _ABANDONED_AFTER_SECONDS))
        if any("://" in path and f"/{self.job}/" in path for path in inputs):
            return []
        return [
            f"{self.job}/{name}"
            for name in sorted(names, reverse=True)  # a run before its mark
            if (run := _RUN.fullmatch(name))
            and run["name"] != self.name
            and (_FINISHED.format(run["name"]) in names or run["day"] < long_ago)
        ]


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name).lstrip("._-") or "files"
