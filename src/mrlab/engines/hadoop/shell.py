"""Runs a command where `hadoop` is, in a fresh folder that holds the files which the command needs."""

import contextlib
import queue
import shutil
import subprocess
import tarfile
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from mrlab.model.job import Shipment

# Standard input carries the files and then stays open. Its end stops the command, because no signal crosses
# `docker exec`, and because it also comes when mrlab is killed.
_IN_FRESH_FOLDER = """
work=$(mktemp -d "${TMPDIR:-/tmp}/mrlab-XXXXXX") && trap 'rm -rf "$work"' EXIT && cd "$work" || exit
head -c "$1" | tar -xf - || exit
shift
"$@" </dev/null &
command=$!
{ read -r _; kill "$command"; } <&0 >/dev/null 2>&1 &
watch=$!
wait "$command"
status=$?
kill "$watch" 2>/dev/null
exit "$status"
"""
_STOP_SECONDS = 5


class Running:
    """A command that has started. `lines` gives what it prints, and then None."""

    def __init__(self, process: subprocess.Popen[bytes], output: IO[bytes]) -> None:
        self._process = process
        self.lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=[output], daemon=True).start()

    def _read(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                self.lines.put(line.decode(errors="replace").rstrip("\r\n"))
        self.lines.put(None)

    def stop(self) -> int:
        """Ends the command if it still runs, and gives its exit status."""
        if self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.close()
        try:
            return self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            return self._process.wait()


class Shell:
    def __init__(self, reach: Callable[[Sequence[str]], Sequence[str]] = list) -> None:
        """`reach` turns a command into the one that runs it where `hadoop` is."""
        self._reach = reach

    def start(self, words: Sequence[str], files: Sequence[Shipment] = (), stdout: IO[bytes] | None = None) -> Running:
        with tempfile.TemporaryFile() as archive:
            with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
                for file in files:
                    tar.add(file.path, file.name, filter=_as_our_own)
            command = self._reach(["bash", "-c", _IN_FRESH_FOLDER, "mrlab", str(archive.tell()), *words])
            # In a group of its own, so that Ctrl-C reaches mrlab alone, which then ends things in order.
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE if stdout else subprocess.STDOUT,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            output = process.stderr or process.stdout
            assert process.stdin and output
            running = Running(process, output)
            archive.seek(0)
            with contextlib.suppress(OSError):  # it ended early, and its output says why
                shutil.copyfileobj(archive, process.stdin)
                process.stdin.flush()
        return running

    def run(self, words: Sequence[str], files: Sequence[Shipment] = (), save_to: Path | None = None) -> tuple[int, str]:
        """The exit status and what was printed. With `save_to`, standard output goes there."""
        with save_to.open("wb") if save_to else contextlib.nullcontext() as stdout:
            running = self.start(words, files, stdout)
            try:
                printed = "\n".join(iter(running.lines.get, None))
            finally:
                status = running.stop()
        return status, printed


def _as_our_own(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """The host's owners mean nothing there, Windows has no execute bit, and tar complains of a clock that is ahead."""
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755
    entry.mtime = 1_000_000_000
    return entry
