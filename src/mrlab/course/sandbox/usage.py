"""Tells, inside the container, which limit the work has reached. The kernel enforces them, and this only names them."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from mrlab.course.sandbox.protocol import MB, MOST_PROCESSES, Exit

_CGROUP = Path("/sys/fs/cgroup")
# These are how Python, Java and the shells report that the kernel has refused something.
_REFUSALS = {
    Exit.DISK: r"No space left on device|\[Errno 27\]",
    Exit.PROCESSES: r"can't start new thread|unable to create native thread|Cannot fork|fork: .*Resource temporarily"
    r"|(?s:fork.*\[Errno 11\])",
}


class Usage:
    """Counts from the moment at which it is made. A system that shows no cgroup counts nothing."""

    def __init__(self) -> None:
        self._before = _events()

    def limit_reached(self) -> Exit | None:
        kills, refused_forks = (now - before for now, before in zip(_events(), self._before, strict=True))
        if refused_forks or _count_threads() >= MOST_PROCESSES:
            return Exit.PROCESSES
        if kills:
            return Exit.MEMORY if _has_filled_own_memory() else Exit.MACHINE_MEMORY
        return None

    def limit_behind(self, error: str) -> Exit | None:
        """Names the limit that made the work fail with these words. What filled the disk may be deleted by now."""
        disk = os.statvfs(tempfile.gettempdir())
        if disk.f_bavail * disk.f_frsize < MB or (disk.f_files and not disk.f_favail):
            return Exit.DISK
        return next((limit for limit, words in _REFUSALS.items() if re.search(words, error)), None)


def _events() -> tuple[int, int]:
    """Counts the processes that were killed for memory, and those that could not start. Cgroups have two layouts."""
    kills = _number("memory.events", "oom_kill ") + _number("memory/memory.oom_control", "oom_kill ")
    return kills, _number("pids.events", "max ") + _number("pids/pids.events", "max ")


def _has_filled_own_memory() -> bool:
    limit = _number("memory/memory.limit_in_bytes")
    return _number("memory.events", "oom ") > 0 or _number("memory/memory.max_usage_in_bytes") > 0.95 * limit > 0


def _number(file: str, label: str = "") -> int:
    with suppress(OSError):
        if found := re.search(rf"^{label}(\d+)$", (_CGROUP / file).read_text(), re.MULTILINE):
            return int(found[1])
    return 0


def _count_threads() -> int:
    count = 0
    for process in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError):  # It has just ended.
            count += len(os.listdir(f"/proc/{process}/task"))
    return count
