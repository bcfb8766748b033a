"""The options of a check, and the commands that show one finding again."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mrlab.loading.request import Request
from mrlab.paths import mrlab_command


@dataclass(frozen=True, kw_only=True)
class Options:
    expect: Path | None = None
    ordered: bool = False
    # Larger input is checked on a sample of this many lines.
    sample: int = 2000
    # A step that takes longer on the sample hangs.
    timeout: float = 10
    # These narrow the check to one trial, and to some lines of the input.
    replay: str | None = None
    lines: str | None = None


def check_command(request: Request, options: Options) -> str:
    usual = Options()
    words = _option("--reducers", request.reducers)
    if options.ordered:
        words.append("--ordered")
    for name in ("expect", "sample", "timeout", "replay", "lines"):
        if (value := getattr(options, name)) != getattr(usual, name):
            words += _option(f"--{name}", value)
    return _command("check", request, words)


def run_command(request: Request, reducers: int) -> str:
    return _command("run", request, _option("--reducers", reducers))


def _command(name: str, request: Request, options: Sequence[str]) -> str:
    words = [name, *request.command_words(), *options, *(["--", *request.arguments] if request.arguments else [])]
    return mrlab_command(*words)


def _option(name: str, value: object) -> list[str]:
    return [] if value is None else [name, f"{value:g}" if isinstance(value, float) else str(value)]
