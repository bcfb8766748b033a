"""What a check is asked, and the commands that ask for one finding again."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mrlab.model.paths import own_command
from mrlab.tools.prepare import Request


@dataclass(frozen=True, kw_only=True)
class Options:
    expect: Path | None = None
    ordered: bool = False
    # Larger input is checked on a sample of this many lines.
    sample: int = 2000
    # A step that takes longer on the sample hangs.
    timeout: float = 10
    # One trial in place of all, and the only lines of the input to use.
    replay: str | None = None
    lines: str | None = None


def check_command(request: Request, options: Options) -> str:
    usual = Options()
    words = _option("--reducers", request.reducers) + ["--ordered"] * options.ordered
    for name in ("expect", "sample", "timeout", "replay", "lines"):
        if (value := getattr(options, name)) != getattr(usual, name):
            words += _option(f"--{name}", value)
    return _command("check", request, words)


def run_command(request: Request, reducers: int) -> str:
    return _command("run", request, _option("--reducers", reducers))


def _command(name: str, request: Request, options: Sequence[str]) -> str:
    words = [name, str(request.job), *map(str, request.inputs)]
    for setting in request.properties.items():
        words += ["-D", "=".join(setting)]
    words += _option("--encoding", request.encoding) + _option("--skip-lines", request.skip_lines or None)
    words += [*options, *(["--", *request.arguments] if request.arguments else [])]
    return f"{own_command()} {subprocess.list2cmdline(words) if os.name == 'nt' else shlex.join(words)}"


def _option(name: str, value: object) -> list[str]:
    return [] if value is None else [name, f"{value:g}" if isinstance(value, float) else str(value)]
