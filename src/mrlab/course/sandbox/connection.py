"""Starts a server, and exchanges messages with it, without ever being held up by it."""

import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress

from mrlab.course.sandbox.protocol import read_message, write_message
from mrlab.lab.docker import last_lines

_TICK_SECONDS = 0.2
_SECONDS_TO_END = 60


class Connection:
    """`remove` ends by force a server that does not end with its input."""

    def __init__(
        self,
        command: Sequence[str],
        variables: Mapping[str, str],
        *,
        remove: Callable[[], object] = lambda: None,
    ) -> None:
        self._remove = remove
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        # In a process group of its own, Docker's client gets no Ctrl-C, and outlives a killed mrlab. It then passes
        # the end of its input on, which ends the container.
        self._process = subprocess.Popen(
            command,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._reading = threading.Lock()
        self._ending = threading.Lock()
        self._hung_up = False
        self._outcome: tuple[int | None, str] | None = None
        threading.Thread(target=self._write, daemon=True).start()

    def send(self, message: bytes) -> None:
        self._outgoing.put(message)

    def receive(self, most_bytes: int, seconds: float) -> bytes:
        """Raises what `read_message` does, `TimeoutError`, or `CancelledError` once another thread has hung up."""
        message: Future[bytes] = Future()
        threading.Thread(target=self._read, args=[message, most_bytes], daemon=True).start()
        # This counts short waits and reads no clock, so a machine that was asleep has used up no time.
        for _ in range(round(seconds / _TICK_SECONDS)):
            wait([message], _TICK_SECONDS)
            if self._hung_up:
                raise CancelledError
            if message.done():
                return message.result()
        raise TimeoutError

    def hang_up(self) -> None:
        """Ends the server's input, and does not wait."""
        self._hung_up = True
        self._outgoing.put(None)

    def close(self) -> tuple[int | None, str]:
        """Waits for the server to end. Returns its status, which is None if it had to be forced, and its last words."""
        self.hang_up()
        with self._ending:
            self._outcome = self._outcome or self._wait()
            return self._outcome

    def _wait(self) -> tuple[int | None, str]:
        # Docker's client does not end while it has output that nobody takes.
        threading.Thread(target=self._discard_output, daemon=True).start()
        try:
            status = self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            status = None
            self._process.kill()
            self._process.wait()
        if status is None or status < 0:
            self._remove()
        with self._errors:
            self._errors.seek(max(0, self._errors.seek(0, 2) - 4000))
            return status, last_lines(self._errors.read().decode(errors="replace"))

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as stream:  # It has ended, and its status says why.
            while (message := self._outgoing.get()) is not None:
                write_message(stream, message)

    def _read(self, message: Future[bytes], most_bytes: int) -> None:
        assert self._process.stdout
        with self._reading:
            try:
                message.set_result(read_message(self._process.stdout, most_bytes))
            except Exception as error:
                message.set_exception(error)

    def _discard_output(self) -> None:
        assert self._process.stdout
        with self._reading, suppress(OSError, ValueError), self._process.stdout as stream:
            while stream.read(1 << 16):
                pass
