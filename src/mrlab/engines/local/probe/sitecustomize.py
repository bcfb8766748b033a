"""Python loads this before a script that is being probed. It leaves a trail that outlasts the script's kill."""

import faulthandler
import io
import mmap
import os
import sys
from typing import Any

SAMPLE_SECONDS = 0.01


class OneLineAtATime(io.RawIOBase):
    """Standard input with no reading ahead, so that the last line given out is the one that the script is on."""

    def __init__(self, number: mmap.mmap) -> None:
        self._source = open(0, "rb", closefd=False)  # noqa: SIM115
        self._number = number
        self._whole_lines = 0

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        line = self._source.readline(len(buffer))
        buffer[: len(line)] = line
        self._number[:] = (self._whole_lines + 1 if line else 0).to_bytes(len(self._number))
        self._whole_lines += line.endswith(b"\n")
        return len(line)


# Taken out, so that the script's own children leave no trail.
if trail := os.environ.pop("MRLAB_TRAIL", ""):
    with open(os.path.join(trail, "record"), "r+b") as record:
        lines = io.BufferedReader(OneLineAtATime(mmap.mmap(record.fileno(), 0)))
    sys.stdin = io.TextIOWrapper(lines, sys.stdin.encoding, sys.stdin.errors, None if os.name == "nt" else "\n")
    # Its thread needs no interpreter lock, so it also sees a regular expression that never returns.
    stacks = open(os.path.join(trail, "stacks"), "wb")  # noqa: SIM115
    faulthandler.dump_traceback_later(SAMPLE_SECONDS, repeat=True, file=stacks)
