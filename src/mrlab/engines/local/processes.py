"""Starts a task's process so that it can be ended with all of its children, even if mrlab itself is killed."""

import atexit
import ctypes
import os
import signal
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mrlab.engines.local.unix_tools import command_line
from mrlab.task_hook.in_task import STOP_FILE

if TYPE_CHECKING:
    import psutil
if sys.platform == "linux":
    import fcntl

Process = subprocess.Popen[bytes]

_CREATE_SUSPENDED = 4
_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE = 24, 1
# A process that has been asked to end gets this long to say where it was.
_SECONDS_TO_REPORT = 2
_SECONDS_TO_DIE = 5
_OUTPUT_PIPE_BYTES = 512 * 1024


if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED

    class _Reaper:
        """Gives each command a job object. Windows ends its members when its handle closes, as it does with mrlab."""

        def __init__(self) -> None:
            self._kernel = ctypes.WinDLL("kernel32")
            self._kernel.CreateJobObjectW.restype = ctypes.c_void_p
            self._jobs: dict[int, ctypes.c_void_p] = {}

        def add(self, process: Process) -> None:
            """Takes a suspended process, which cannot have started a child outside the job, and lets it run."""
            job = self._jobs[process.pid] = ctypes.c_void_p(self._kernel.CreateJobObjectW(None, None))
            handle = ctypes.c_void_p(int(vars(process)["_handle"]))
            # This is JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with only the flag JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE.
            limits = struct.pack("16xI2NIN2I0q48x4N", 0x2000, *[0] * 10)
            self._kernel.SetInformationJobObject(job, 9, limits, len(limits))
            self._kernel.AssignProcessToJobObject(job, handle)
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)

        def kill(self, process: Process) -> None:
            if job := self._jobs.get(process.pid):
                self._kernel.TerminateJobObject(job, 1)
            process.kill()

        def remove(self, process: Process) -> None:
            """Waits until the killed processes are gone, since their folder cannot be removed before that."""
            job, deadline = self._jobs.pop(process.pid), time.monotonic() + _SECONDS_TO_DIE
            while self._count_members(job) and time.monotonic() < deadline:
                time.sleep(0.002)
            self._kernel.CloseHandle(job)

        def _count_members(self, job: ctypes.c_void_p) -> int:
            # This is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, whose last field but one is ActiveProcesses.
            accounts = (ctypes.c_uint32 * 12)()
            self._kernel.QueryInformationJobObject(job, 1, accounts, ctypes.sizeof(accounts), None)
            return int(accounts[10])

else:
    _CREATION_FLAGS = 0

    class _Reaper:
        """Tells a shell which process groups are running. It kills them when its input ends, as it does with mrlab."""

        _SCRIPT = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups'

        def __init__(self) -> None:
            self._groups: set[int] = set()
            output, self._input = os.pipe()
            quiet = subprocess.DEVNULL
            command = ["/bin/sh", "-c", self._SCRIPT]
            self._shell = subprocess.Popen(
                command, stdin=output, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True
            )
            os.close(output)
            atexit.register(self._close)

        def add(self, process: Process) -> None:
            self._groups.add(process.pid)
            self._send()

        def kill(self, process: Process) -> None:
            if process.returncode is None:
                import psutil

                for member in _process_tree(process):
                    with suppress(psutil.Error):
                        member.kill()
            # This reaches the processes whose parent has gone.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)

        def remove(self, process: Process) -> None:
            self._groups.discard(process.pid)
            self._send()

        def _send(self) -> None:
            with suppress(BrokenPipeError):  # Someone has killed the shell, which must not fail the job.
                os.write(self._input, " ".join(f"-{group}" for group in self._groups).encode() + b"\n")

        def _close(self) -> None:
            os.close(self._input)
            with suppress(subprocess.TimeoutExpired):  # A fork of this process may still hold the pipe.
                self._shell.wait(0.1)


_lock = threading.Lock()


@cache
def _reaper(owner: int) -> _Reaper:
    """Each process has its own, so a fork of a program that uses mrlab does not share its parent's."""
    return _Reaper()


def start_process(words: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Process:
    """Starts a command with three unbuffered pipes. Call it in a thread of mrlab's own, and `end_process` after it."""
    if sys.platform == "linux" and os.geteuid() == 0:
        # Root could write to read-only shipped files. This takes that power from the programs that this thread starts.
        ctypes.CDLL(None).prctl(_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE, 0, 0, 0)
    if sys.platform == "win32" and words[0] == sys.executable and sys.prefix != sys.base_prefix:
        # A virtual environment's python.exe only starts the real one. This saves that process, as multiprocessing does.
        words = [vars(sys)["_base_executable"], *words[1:]]
        environment = {**environment, "__PYVENV_LAUNCHER__": sys.executable}
    with _lock:
        reaper = _reaper(os.getpid())
    process = subprocess.Popen(
        command_line(words) if sys.platform == "win32" else words,
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        # In a process group of its own, the command gets no Ctrl-C, and its children can be ended with it.
        start_new_session=True,
        creationflags=_CREATION_FLAGS,
    )
    with _lock:
        reaper.add(process)
    if sys.platform == "linux" and process.stdout:
        # The command can then work on while the engine is busy. Its input keeps the size that it has on a cluster.
        with suppress(OSError):
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, _OUTPUT_PIPE_BYTES)
    return process


def as_written_on_linux(output: Iterable[bytes]) -> Iterator[bytes]:
    """Takes out the CR that Windows puts before each LF. After the CR of a csv.writer, it would end a second line."""
    if sys.platform != "win32":
        yield from output
        return
    held = b""
    for chunk in output:
        text = held + chunk
        held = b"\r" if text.endswith(b"\r") else b""
        yield text.removesuffix(held).replace(b"\r\n", b"\n")
    yield held


def end_process(process: Process) -> None:
    """Kills whatever is left of a command, and waits for it."""
    kill_process_tree(process)
    with _lock:
        _reaper(os.getpid()).remove(process)
    process.wait()


def ask_to_end(process: Process, folder: Path) -> None:
    """Sends the signal that YARN sends before it kills a task, and waits a moment for the process to end."""
    with suppress(OSError, subprocess.TimeoutExpired):
        if sys.platform == "win32":
            (folder / "tmp" / STOP_FILE).touch()
            ctypes.WinDLL("kernel32").GenerateConsoleCtrlEvent(signal.CTRL_BREAK_EVENT, process.pid)
        else:
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(_SECONDS_TO_REPORT)


def kill_process_tree(process: Process) -> None:
    with _lock:
        _reaper(os.getpid()).kill(process)


class Usage(NamedTuple):
    resident_bytes: int = 0
    cpu_seconds: float = 0
    # True if a process is running, or waiting for nothing but a core.
    is_runnable: bool = False


def usage_of(process: Process) -> Usage:
    """Adds up what a process and its children use, as YARN does."""
    import psutil

    memory, seconds, is_runnable = 0, 0.0, False
    for member in _process_tree(process):
        with suppress(psutil.Error), member.oneshot():
            memory += member.memory_info().rss
            seconds += sum(member.cpu_times()[:4])
            is_runnable |= member.status() == psutil.STATUS_RUNNING
    return Usage(memory, seconds, is_runnable)


def _process_tree(process: Process) -> "list[psutil.Process]":
    import psutil

    with suppress(psutil.Error):
        head = psutil.Process(process.pid)
        return [head] if _is_childless(process) else [head, *head.children(recursive=True)]
    return []


def _is_childless(process: Process) -> bool:
    """True if Linux says so. That spares most tasks psutil's search, which reads the whole process table."""
    try:
        threads = Path(f"/proc/{process.pid}/task").iterdir()
        return not any((thread / "children").read_bytes() for thread in threads)
    except OSError:
        return False
