"""Stands in for a JVM, and has a resident one do its work. docs/resident-jvms.md explains the design.

Usage: stand_in.py RESIDENT_CLASS JAVA OPTION... MAIN_CLASS ARGUMENT...

If the resident cannot take the job, this process becomes the JVM that the rest of its command line describes.
"""

import fcntl
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from io import TextIOBase

# ContainerMemory.java reads this folder too.
FOLDER = f"/tmp/mrlab-resident-{os.getuid()}"
SOCKET = f"{FOLDER}/socket"
# Its lines are how the resident was started, the id of its session and, once it has ended, its exit status.
RECORD = f"{FOLDER}/record"

RESIDENT_OPTIONS = [
    *("-cp", "/opt/hadoop/share/hadoop/classpath.jar:/opt/hadoop/etc/hadoop"),
    *("--add-opens=java.base/java.io=ALL-UNNAMED", "--add-opens=java.base/sun.nio.fs=ALL-UNNAMED"),
    "-XX:-ShrinkHeapInSteps",
]
# These name a container's own folders. All other options are the same for every job.
JOB_OPTIONS = ("-Djava.io.tmpdir=", "-Dyarn.app.container.log.dir=")
# A JVM reads these variables only as it starts.
START_VARIABLES = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "PATH", "LD_PRELOAD", "MALLOC_ARENA_MAX")
# Each of these can make a JVM load the user's classes.
OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")

SECONDS_TO_START = 30
SECONDS_TO_ANSWER = 3
FORWARDED_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Job:
    """One JVM's command line and variables, split into what a resident starts with and what it is sent."""

    def __init__(self, resident_class: str, command: list[str]) -> None:
        self.command = command
        # Python may have added a locale to os.environ.
        with open("/proc/self/environ", "rb") as file:
            entries = os.fsdecode(file.read()).split("\0")
        self.variables = dict(entry.split("=", 1) for entry in entries if "=" in entry[1:])

        java, *words = command
        self.variables["_"] = java  # A shell tells each program its own name in this way.
        options = []
        while words[0].startswith("-"):
            options.append(words.pop(0))
            if options[-1] == "-cp":
                del options[-1], words[0]
        self.arguments = words[1:]
        self.properties = [option.removeprefix("-D") for option in options if option.startswith(JOB_OPTIONS)]
        shared = [option for option in options if not option.startswith(JOB_OPTIONS)]
        variables = [f"{name}={self.variables[name]}" for name in START_VARIABLES if name in self.variables]
        self.resident = ["env", "-i", "--default-signal", *variables, java, *shared, *RESIDENT_OPTIONS, resident_class]

    def request(self) -> bytes:
        """Each list is sent as its length and then its texts, and each text as its length and then its bytes."""
        message = bytearray()
        for texts in (self.arguments, self.properties, [f"{name}={value}" for name, value in self.variables.items()]):
            message += len(texts).to_bytes(4)
            for text in map(os.fsencode, texts):
                message += len(text).to_bytes(4) + text
        return bytes(message)


def take_lock() -> int:
    """Raises OSError if the resident is busy."""
    os.makedirs(FOLDER, 0o700, exist_ok=True)
    lock = os.open(FOLDER, os.O_RDONLY | os.O_NOFOLLOW)
    if os.fstat(lock).st_uid != os.getuid():
        raise PermissionError(FOLDER)
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    return lock


def read_record() -> list[str]:
    with open(RECORD) as record:
        return record.read().splitlines()


def end_resident() -> None:
    remove(SOCKET)
    os.killpg(int(read_record()[1]), signal.SIGKILL)


def connect(job: Job) -> socket.socket:
    """Connects to the resident, and first starts one if none runs that was started as this job's JVM would be."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(SECONDS_TO_ANSWER)
    if connection.connect_ex(SOCKET) == 0:
        if read_record()[0] == ascii(job.resident):
            return connection
        end_resident()
    connection.close()
    start_resident(job)
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(SECONDS_TO_START)
    connection.connect(SOCKET)
    return connection


def start_resident(job: Job) -> None:
    """Gives the resident its socket ready made, so that nobody has to wait until it listens."""
    import subprocess  # This import would slow every job down.

    remove(SOCKET)
    remove(RECORD)
    with socket.socket(socket.AF_UNIX) as listener, open(RECORD, "a") as record:
        listener.bind(SOCKET)
        listener.listen()
        print(ascii(job.resident), file=record, flush=True)
        # In a session of its own, the resident outlives the container or the terminal of its first job.
        keeper = ["setsid", "--fork", "sh", "-c", 'echo $$; "$@" >/dev/null; echo $?', "mrlab-resident"]
        quiet = subprocess.DEVNULL
        subprocess.run([*keeper, *job.resident], stdin=listener.fileno(), stdout=record, stderr=quiet, cwd="/", env={})


def hand_over(job: Job, connection: socket.socket, replies: TextIOBase) -> int:
    """Returns the resident's process id. Raises OSError or ValueError if it has not taken the job."""
    try:
        socket.send_fds(connection, [b"\0"], [os.open(".", os.O_PATH), 1, 2])
        connection.sendall(job.request())
        resident = int(replies.readline())
    except TimeoutError:
        end_resident()
        raise
    connection.settimeout(None)
    return resident


def follow(resident: int, replies: TextIOBase, record: TextIOBase, lock: int) -> int:
    """Passes signals on until the job has ended, and returns the status that its own JVM would have ended with."""
    received: list[int] = []

    def forward(number: int, _: object) -> None:
        received.append(number)
        signal_group(resident, number)

    for number in FORWARDED_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, forward)
    reply = replies.readline().strip()
    if reply.isdigit() and not received:
        return int(reply)
    # The JVM ends with this job, and the next job is free to start a new resident.
    remove(SOCKET)
    os.close(lock)
    replies.read()
    signal_group(resident, signal.SIGKILL)
    deadline = time.monotonic() + SECONDS_TO_ANSWER
    while not (status := record.readline()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return int(status or 128 + signal.SIGKILL)


def signal_group(resident: int, number: int) -> None:
    """During a job, the resident leads a process group that holds the job's scripts."""
    with suppress(ProcessLookupError):
        os.killpg(resident, number)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def run_in_resident(job: Job) -> int | None:
    """Returns None if the job needs an ordinary JVM."""
    if any(map(job.variables.get, OPTION_VARIABLES)):
        return None
    with ExitStack() as stack:
        try:
            lock = take_lock()
            connection = stack.enter_context(connect(job))
            replies = stack.enter_context(connection.makefile())
            resident = hand_over(job, connection, replies)
            record = stack.enter_context(open(RECORD))
            _, session = record.readline(), record.readline().strip()
            link = f"{FOLDER}/{os.getsid(0)}"
            remove(link)
            os.symlink(session, link)
        except (OSError, ValueError, IndexError):
            return None
        stack.callback(remove, link)
        return follow(resident, replies, record, lock)


def main() -> int:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    job = Job(sys.argv[1], sys.argv[2:])
    status = run_in_resident(job)
    if status is None:
        os.execve(job.command[0], job.command, job.variables)
    return status


if __name__ == "__main__":
    sys.exit(main())
