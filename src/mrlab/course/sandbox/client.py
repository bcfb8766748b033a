"""The marker's side of a piece of work that runs behind a server. It trusts nothing that comes back."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Self

import msgspec

from mrlab.course.observation import CannotRun, Observation, RunRequest, WorkSetup
from mrlab.course.sandbox.connection import Connection
from mrlab.course.sandbox.packing import pack
from mrlab.course.sandbox.protocol import MB, MOST_DISK, MOST_PROCESSES, MOST_TEXT, Exit, Reply, most_output
from mrlab.model.errors import MrlabError

_SECONDS_TO_START = 120
# The limit for each step ends slow work long before this does.
_LAST_RESORT_SECONDS, _LAST_RESORT_STEPS = 300, 10
_KILLED = 137


class ContainerFailed(MrlabError):
    """Docker or the machine is at fault, so this says nothing about the work."""

    def __init__(self, message: str, advice: str, *, killed: bool = False) -> None:
        super().__init__(message, advice)
        self.killed = killed


class ServedWork:
    """Starts its server at the first request. `memory` is the limit of the place that `connect` leads to, in words."""

    def __init__(self, connect: Callable[[], Connection], path: Path, setup: WorkSetup, memory: str) -> None:
        self._connect, self._path, self._setup, self._memory = connect, path, setup, memory
        self._connection: Connection | None = None
        self._refusal: CannotRun | None = None
        self._stopped = False
        self._turn = threading.Lock()
        self._starting = threading.Lock()

    def observe(self, requests: Sequence[RunRequest]) -> list[Observation]:
        """Raises `CancelledError` once the work has been stopped."""
        with self._turn:
            if self._refusal:
                raise self._refusal
            try:
                return self._ask_at_most_twice(requests)
            except CannotRun as refusal:
                self._refusal = refusal
                raise

    def stop(self) -> None:
        """Any thread may call this. It does not wait."""
        with self._starting:
            self._stopped = True
            if self._connection:
                self._connection.hang_up()

    def close(self) -> None:
        self.stop()
        if connection := self._connection:
            connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask_at_most_twice(self, requests: Sequence[RunRequest]) -> list[Observation]:
        """Someone else may kill a container once. If a new one is killed during the same runs, the work does it."""
        try:
            return self._ask(requests)
        except ContainerFailed as failure:
            was_killed, self._connection = failure.killed, None
        try:
            return self._ask(requests)
        except ContainerFailed as failure:
            self._connection = None
            if was_killed and failure.killed:
                raise CannotRun("The work's container was killed both times that the work ran.") from None
            raise

    def _ask(self, requests: Sequence[RunRequest]) -> list[Observation]:
        connection = self._connection or self._start()
        connection.send(msgspec.msgpack.encode(requests))
        most_bytes = MOST_TEXT + sum(MOST_TEXT + most_output(request) for request in requests)
        seconds = _LAST_RESORT_SECONDS + _LAST_RESORT_STEPS * self._setup.seconds * len(requests)
        try:
            reply = msgspec.msgpack.decode(connection.receive(most_bytes, seconds), type=Reply)
        except (EOFError, TimeoutError) as error:
            raise self._why_it_ended(connection, seconds if isinstance(error, TimeoutError) else None) from None
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise CannotRun(f"The answer from the work's container cannot be read: {error}.") from None
        if reply.refusal:
            raise CannotRun(*reply.refusal)
        count, failed = len(reply.observations), any(each.failure for each in reply.observations)
        if count > len(requests) or (count < len(requests) and not failed):
            raise CannotRun(f"The work's container was asked for {len(requests)} runs, and answered for {count}.")
        return reply.observations

    def _start(self) -> Connection:
        submission = msgspec.msgpack.encode(pack(self._path, self._setup))
        with self._starting:
            if self._stopped:
                raise CancelledError
            connection = self._connection = self._connect()
        try:
            connection.receive(0, _SECONDS_TO_START)
        except (EOFError, TimeoutError, ValueError):
            _, errors = connection.close()
            advice = errors or "It printed nothing. Restart Docker, and try again."
            raise ContainerFailed("The container for a submission did not start.", advice) from None
        connection.send(submission)
        return connection

    def _why_it_ended(self, connection: Connection, seconds_waited: float | None) -> MrlabError:
        status, errors = connection.close()
        match status:
            case Exit.MEMORY:
                advice = "Look for a list or a string that grows without end."
                return CannotRun(f"The work used more than the limit on memory, which is {self._memory}.", advice)
            case Exit.PROCESSES:
                message = f"The work reached the limit of {MOST_PROCESSES} processes and threads."
                return CannotRun(message, "A mapper or a reducer needs to start none.")
            case Exit.DISK:
                message = f"The work filled the disk, whose limit is {MOST_DISK // MB} MB."
                return CannotRun(message, "Look for an endless loop that writes or prints.")
            case Exit.DISTURBED:
                return CannotRun("The work ended the process that runs its tasks.", "A task must send no signals.")
            case Exit.MACHINE_MEMORY:
                return ContainerFailed(
                    "The machine ran out of memory while a submission ran within its own limit.",
                    "Stop other containers and programs, or give Docker more memory, and try again.",
                )
            # The server has answered the end of its input, so it was the work that hung, and not Docker.
            case Exit.INPUT_ENDED if seconds_waited:
                return CannotRun(f"The work was stopped at the limit on time, after {seconds_waited:,.0f} seconds.")
        ending = "stopped answering" if status is None else f"ended without an answer, with status {status}"
        advice = errors or "Check that Docker is running, and try again."
        return ContainerFailed(f"The container for a submission {ending}.", advice, killed=status == _KILLED)
