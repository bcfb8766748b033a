"""The limits of a sandbox, and what the marker and the server in it say to each other.

Each message is MessagePack, after its length. The server sends an empty one when it is ready. The marker sends a
`Submission`, and then lists of requests, each of which gets a `Reply`. The server ends when its input does.
"""

from enum import IntEnum
from typing import IO

import msgspec

from mrlab.course.observation import Observation, RunRequest, WorkSetup

MB = 10**6
# The files that the work writes are kept in memory, and count as such.
MOST_MEMORY = 1500 * MB
MOST_DISK = 500 * MB
# Threads count as processes.
MOST_PROCESSES = 256
MOST_SUBMITTED_BYTES = 100 * MB
MOST_SUBMITTED_FILES = 10_000
# This is room for the words of a failure or a refusal, beside the rows.
MOST_TEXT = 1 * MB
_LENGTH_BYTES = 8


class Submission(msgspec.Struct, frozen=True):
    # The names are paths in the submission's folder. They are bytes, since a file's name need not be valid text.
    files: dict[bytes, bytes]
    # If true, the work is the one file, and not a folder that holds it.
    is_file: bool
    setup: WorkSetup


class Reply(msgspec.Struct, frozen=True):
    observations: list[Observation] = []
    # These are the message and the advice of a `CannotRun`.
    refusal: tuple[str, str] | None = None


class Exit(IntEnum):
    """The server's exit status, which says why it has ended without a reply."""

    INPUT_ENDED = 0
    MEMORY = 80
    PROCESSES = 81
    DISK = 82
    # The process that runs the tasks was killed or stopped, which only one of them can have done.
    DISTURBED = 83
    # The machine ran out of memory before the work had reached its own limit.
    MACHINE_MEMORY = 84


def most_output(request: RunRequest) -> int:
    """Returns how many bytes the result of one run may have."""
    return 8 * MB + 20 * sum(len(line) + 1 for lines in request.files.values() for line in lines)


def write_message(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(_LENGTH_BYTES))
    stream.write(message)
    stream.flush()


def read_message(stream: IO[bytes], most_bytes: int | None = None) -> bytes:
    """Raises `EOFError` if the stream ends first, and `ValueError` for a message that is too long."""
    length = int.from_bytes(_read_exactly(stream, _LENGTH_BYTES))
    if most_bytes is not None and length > most_bytes:
        raise ValueError(f"it has {length:,} bytes, and may have {most_bytes:,}")
    return _read_exactly(stream, length)


def _read_exactly(stream: IO[bytes], length: int) -> bytes:
    if len(data := stream.read(length)) < length:
        raise EOFError
    return data
