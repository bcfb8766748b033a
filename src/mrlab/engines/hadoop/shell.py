"""Runs a command where `hadoop` is, in a fresh folder that holds the files which the command needs."""

import contextlib
import queue
import shutil
import subprocess
import tarfile
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from mrlab.model.job import ShippedFile

# Standard input carries the files and then stays open. A line on it stops the command, which works across `docker exec`
# though that passes on no signal. If it ends with no line, mrlab was killed, and so this script outlives mrlab for
# long enough to kill the jobs that the command's log has named. Nothing reads its output by then.
_IN_FRESH_FOLDER = """
work=$(mktemp -d "${TMPDIR:-/tmp}/mrlab-XXXXXX") && trap 'rm -rf "$work"' EXIT || exit
mkfifo "$work/log" && mkdir "$work/files" && cd "$work/files" || exit
head -c "$1" | tar -xf - || exit
if [ "$2" = merged ]; then exec 3>&1; else exec 3>&2; fi
output=$2
shift 2
(
  exec </dev/null 2>"$work/log" 3>&-
  if [ "$output" = merged ]; then exec >&2; fi
  exec "$@"
) &
command=$!
{ read -r _ || : >"$work/orphaned"; kill "$command"; } <&0 >/dev/null 2>&1 3>&- &
watch=$!
trap '' PIPE
LC_ALL=C jobs=
while IFS= read -r line || [ -n "$line" ]; do
  if [[ $line =~ Submitting\\ tokens\\ for\\ job:\\ (job_[0-9_]+) ]]; then jobs="${BASH_REMATCH[1]} $jobs"; fi
  printf '%s\\n' "$line" >&3
done <"$work/log" 2>/dev/null
wait "$command"
status=$?
kill "$watch" 2>/dev/null
if [ -e "$work/orphaned" ]; then
  for job in $jobs; do hadoop job -kill "$job"; done >/dev/null 2>&1
fi
exit "$status"
"""
_STOP_SECONDS = 5


class RunningCommand:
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

    def remaining_lines(self) -> Iterator[str]:
        while True:
            # Windows notices Ctrl-C only between waits.
            with contextlib.suppress(queue.Empty):
                if (line := self.lines.get(timeout=0.2)) is None:
                    return
                yield line

    def stop(self) -> int:
        """Ends the command if it still runs, and gives its exit status."""
        if self._process.stdin:
            with contextlib.suppress(OSError, ValueError), self._process.stdin as stdin:
                stdin.write(b"stop\n")
        try:
            return self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            return self._process.wait()


class Shell:
    def __init__(self, wrap_command: Callable[[Sequence[str]], Sequence[str]] = list) -> None:
        """`wrap_command` turns a command into the one that runs it where `hadoop` is."""
        self._wrap_command = wrap_command

    def start(
        self, words: Sequence[str], files: Sequence[ShippedFile] = (), stdout: IO[bytes] | None = None
    ) -> RunningCommand:
        with tempfile.TemporaryFile() as archive:
            with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
                for file in files:
                    tar.add(file.path, file.name, filter=_as_our_own)
            arguments = [str(archive.tell()), "apart" if stdout else "merged", *words]
            command = self._wrap_command(["bash", "-c", _IN_FRESH_FOLDER, "mrlab", *arguments])
            # The command gets its own process group, so that Ctrl-C reaches only mrlab, which then ends things in
            # order.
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
            running = RunningCommand(process, output)
            archive.seek(0)
            with contextlib.suppress(OSError):  # It ended early, and its output says why.
                shutil.copyfileobj(archive, process.stdin)
                process.stdin.flush()
        return running

    def run(
        self, words: Sequence[str], files: Sequence[ShippedFile] = (), save_to: Path | None = None
    ) -> tuple[int, str]:
        """Returns the exit status and what was printed. With `save_to`, standard output goes to that file instead."""
        with save_to.open("wb") if save_to else contextlib.nullcontext() as stdout:
            running = self.start(words, files, stdout)
            try:
                printed = "\n".join(running.remaining_lines())
            finally:
                status = running.stop()
        return status, printed


def _as_our_own(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Resets a file's owner, mode and date. Windows has no execute bit, and tar complains of a date in the future."""
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755
    entry.mtime = 1_000_000_000
    return entry
