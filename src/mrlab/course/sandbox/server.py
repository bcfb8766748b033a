"""The first process of a submission's container. It starts the worker, and ends everything at a limit.

The worker answers the marker, and its tasks run as the same user, who can kill it. This process is out of their reach:
the kernel drops their signals to a container's first process, and kills all others when that one ends.

Gradescope's container also holds the marker. There this runs as root, and its argument is the worker's user ID.
"""

import ctypes
import os
import random
import resource
import select
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from mrlab.course.sandbox.protocol import MOST_DISK, MOST_PROCESSES, Exit
from mrlab.course.sandbox.usage import Usage

_PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 4, 36, 38
_TICK_MILLISECONDS = 50
# The engine runs a task on each core that it may use. With a fixed number, the limits mean the same on every machine.
_CORES = 2


def main() -> NoReturn:
    user = int(sys.argv[1]) if sys.argv[1:] else None
    # A first process gets only the signals that it has a handler for, and Python sets one for this.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    usage = Usage()
    told, tell = os.pipe()
    if not (worker := os.fork()):
        os.close(tell)
        # The pipe ends once the parent has hidden itself, so no task can start before that.
        os.read(told, 1)
        _be_worker(user, usage)
    _hide_from_tasks()
    os.close(tell)
    try:
        status = _supervise(worker, usage)
    finally:
        if user is not None:
            _kill_all_of(user)
    os._exit(status)


def _be_worker(user: int | None, usage: Usage) -> NoReturn:
    try:
        _confine(user)
        from mrlab.course.sandbox.worker import serve

        os._exit(serve(usage))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(Exit.DISTURBED)


def _confine(user: int | None) -> None:
    """Sets what the worker's tasks inherit."""
    # When memory or cores run short, the work gives way to the processes that must report it.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    os.nice(5)
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, random.sample(cores, min(_CORES, len(cores))))
    # A host may hand each core dump to a program of its own, which stores it outside the container.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if user is not None:
        resource.setrlimit(resource.RLIMIT_NPROC, (MOST_PROCESSES, MOST_PROCESSES))
        resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_DISK, MOST_DISK))
        _prctl(_PR_SET_NO_NEW_PRIVS, 1)
        _become(user)
    _hide_from_tasks()


def _hide_from_tasks() -> None:
    """Keeps the same user's other processes from tracing this one, and from opening its memory or pipes in /proc."""
    _prctl(_PR_SET_DUMPABLE, 0)


def _supervise(worker: int, usage: Usage) -> Exit:
    # With no events asked for, poll reports only that the input has ended, and leaves what it holds to the worker.
    marker = select.poll()
    marker.register(sys.stdin, 0)
    while not marker.poll(_TICK_MILLISECONDS):
        status = _reap(worker)
        if limit := usage.limit_reached():
            return limit
        if status is not None:
            return Exit(status) if status in list(Exit) else Exit.DISTURBED
    return Exit.INPUT_ENDED


def _reap(worker: int) -> int | None:
    """Collects orphans, which would count as processes. Returns the worker's status if it has ended or stopped."""
    for _ in range(MOST_PROCESSES):
        child, status = os.waitpid(-1, os.WNOHANG | os.WUNTRACED)
        if child == worker:
            return os.WEXITSTATUS(status) if os.WIFEXITED(status) else Exit.DISTURBED
        if not child:
            break
    return None


def _kill_all_of(user: int) -> None:
    """The user's own kill(-1) reaches all of their processes at once, so none can escape by forking."""
    while True:
        if not (killer := os.fork()):
            try:
                _become(user)
                os.kill(-1, signal.SIGKILL)
            finally:
                os._exit(0)
        if os.WIFEXITED(os.waitpid(killer, os.WUNTRACED)[1]):
            return


def _become(user: int) -> None:
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _prctl(option: int, value: int) -> None:
    arguments = map(ctypes.c_ulong, (value, 0, 0, 0))
    if ctypes.CDLL(None, use_errno=True).prctl(option, *arguments):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


if __name__ == "__main__":
    main()
