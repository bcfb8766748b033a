"""Searches a submission for its job in a process of its own.

A small archive can take gigabytes to read, and an odd script hours to scan. A thread could not be stopped then.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection
from concurrent.futures import CancelledError
from pathlib import Path
from threading import Event

import msgspec
import psutil

from mrlab.course.submissions.finding import Found, cannot_unpack, find_job_in
from mrlab.model.errors import MrlabError

# This counts only the process's own time on a core, so the machine's load does not matter.
MOST_SECONDS = 30
MOST_MEMORY = 1 << 30
_SECONDS_BETWEEN_LOOKS = 0.02


def find_job_with_limits(folder: Path, starters: Collection[str] = (), stop: Event | None = None) -> Found:
    """Does what `find_job_in` does, until `stop` is set. A submission that goes past a limit gets a fault."""
    # -P keeps the current folder off the module path, since it may hold students' files.
    command = [sys.executable, "-P", "-c", f"import {__name__} as search; search.main()", str(folder), *starters]
    # A file takes the output, since on Windows a pipe can outlast a process that was killed, and block its reader.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors) as process:
            try:
                limit = _wait(process, stop)
            finally:
                for each in _still_running(process):
                    with contextlib.suppress(psutil.Error):
                        each.kill()
        if limit:
            return Found(fault=cannot_unpack(f"Reading its files takes more than {limit}."))
        output.seek(0)
        errors.seek(0)
        with contextlib.suppress(msgspec.DecodeError):
            return msgspec.json.decode(output.read(), type=Found)
        last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise MrlabError(f"mrlab could not search the submission: {last_line or 'the search was ended'}")


def _wait(process: psutil.Popen, stop: Event | None) -> str | None:
    """Returns when the process has ended, or else with the limit that it has passed."""
    while process.poll() is None:
        if stop and stop.is_set():
            raise CancelledError
        with contextlib.suppress(psutil.Error):
            for each in _still_running(process):
                if each.memory_info().rss > MOST_MEMORY:
                    return f"{MOST_MEMORY >> 20:,} MB of memory"
                if sum(each.cpu_times()[:2]) > MOST_SECONDS:
                    return f"{MOST_SECONDS} s"
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return None


def _still_running(process: psutil.Popen) -> list[psutil.Process]:
    """In a virtual environment on Windows, python.exe only starts the real interpreter."""
    with contextlib.suppress(psutil.Error):
        if process.poll() is None:
            return [*(process.children() if sys.platform == "win32" else ()), process]
    return []


def main() -> None:
    try:
        found = find_job_in(Path(sys.argv[1]), sys.argv[2:])
    except RecursionError:
        found = Found(fault=cannot_unpack("One of its files is nested too deeply to be read."))
    sys.stdout.buffer.write(msgspec.json.encode(found))
