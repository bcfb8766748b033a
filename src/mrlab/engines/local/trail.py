"""Where a Python script was when it was stopped. probe/sitecustomize.py writes it down from inside the script."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

_PROBE = Path(__file__).with_name("probe")
_SAMPLE_START = "Timeout ("
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)
_ESCAPE = re.compile(r"\\x[89a-f][0-9a-f]|\\u[0-9a-f]{4}|\\U[0-9a-f]{8}")


@dataclass(frozen=True)
class Trail:
    # Each file and line, innermost first.
    frames: list[tuple[str, int]]
    # The number from 1 of the last line of input that it took. None before the first, and after the input's end.
    record: int | None


def leaving_trail(folder: Path, environment: dict[str, str]) -> dict[str, str]:
    """The environment in which a script leaves its trail in `folder`."""
    (folder / "record").write_bytes(bytes(8))
    (folder / "stacks").touch()
    path = os.pathsep.join(filter(None, [str(_PROBE), environment.get("PYTHONPATH")]))
    return environment | {"MRLAB_TRAIL": str(folder), "PYTHONPATH": path}


def read_trail(folder: Path) -> Trail:
    # The kill may have cut the last sample short, so the one before it follows.
    sample = "\n".join((folder / "stacks").read_text(errors="replace").split(_SAMPLE_START)[:-3:-1])
    sample = _ESCAPE.sub(lambda escape: chr(int(escape[0][2:], 16)), sample)
    frames = [(path, int(line)) for path, line in _FRAME.findall(sample)]
    return Trail(frames, int.from_bytes((folder / "record").read_bytes()) or None)
