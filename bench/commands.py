"""Times each lesson and command, through the command line and the Python API, and prints tables in Markdown.

    python bench/commands.py [--on ENGINE]... [--only NAME]... [--api] [--scale N] [--seed N] [--rounds N]

The input is generated. A command's time includes Python's start. The API is timed in this process, after a first call.
The engine is `local` unless you name others. `lab` starts the cluster, and `hadoop` needs that program on the PATH. In
the lab's `client` container, run ./run/mrlab once, and then this script with ~/.mrlab-venv/bin/python.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from pathlib import Path

from commands_input import LESSONS, SMALL_LINES
from local import ENVIRONMENT, JOB, MRLAB, ROOT

sys.path.insert(0, str(ROOT / "src"))

import mrlab

SIZES = ("small", "large")
EXERCISE = "top-n"

Work = Callable[[], object]


@dataclass(frozen=True)
class Row:
    # `--only` chooses a row by any word of its title.
    title: str
    cells: list[Work | str | None]


def command(*words: str) -> None:
    done = subprocess.run([*MRLAB, *words], env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode:
        raise mrlab.MrlabError(f"`mrlab {' '.join(words)}` failed:\n{done.stderr.decode(errors='replace')}")


class Bench:
    """Works in the current folder."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.failed = False
        self._options = options
        self._names = (f"new{number}" for number in count())
        self.input = cache(self._write_input)

    def _write_input(self, lesson: str, size: str) -> list[str]:
        lines = SMALL_LINES if size == "small" else round(LESSONS[lesson].large_lines * self._options.scale)
        return LESSONS[lesson].write(Path("input", lesson, size).absolute(), lines, self._options.seed)

    def _wanted(self, title: str) -> bool:
        return not self._options.only or not set(self._options.only).isdisjoint(title.replace("`", "").split())

    def _times_api(self, on: str) -> bool:
        """On a cluster, the API would double the wait, and `streaming` shows what it saves."""
        return on == "local" or self._options.api

    def lessons(self, on: str) -> Iterator[Row]:
        for name in filter(self._wanted, LESSONS):
            if on == "local" and name.endswith("-java"):
                continue
            small, large = (self.input(name, size) for size in SIZES)
            megabytes = sum(os.path.getsize(word.rpartition("=")[2]) for word in large) / 1e6
            arguments = LESSONS[name].arguments
            ending = ["--", *arguments] if arguments else []
            cells = [partial(command, "run", name, *inputs, "--on", on, *ending) for inputs in (small, large)]
            if self._times_api(on):
                cells += [partial(mrlab.run, name, inputs, on=on, arguments=arguments) for inputs in (small, large)]
            yield Row(f"`{' '.join([name, *ending])}`", [f"{megabytes:.1f} MB", *cells])

    def commands(self, on: str) -> Iterator[Row]:
        def sized(title: str, lesson: str, typed: Callable[..., object], called: Callable[..., object] | None) -> Row:
            inputs = [self.input(lesson, size)[0] for size in SIZES] if self._wanted(title) else []
            return Row(title, [way and partial(way, path) for way in (typed, called) for path in inputs])

        def plain(*words: str) -> Row:
            return Row(f"`{' '.join(words)}`", [partial(command, *words)])

        yield sized(
            "`streaming`",
            "wordcount",
            lambda path: command("streaming", "--on", on, *self._streaming_words(path)),
            lambda path: mrlab.streaming(self._streaming_words(path), on=on),
        )
        yield sized("`run --dry-run`", "wordcount", partial(command, "run", "--on", on, "--dry-run", "wordcount"), None)
        yield Row("`logs`", [partial(command, "logs", "--on", on)])
        if on == "lab":
            yield from (plain("status"), plain("up"), plain("shell", "true"))
        # `check` and `explain` have no choice of engine, and use the lab's image for Java.
        for job in {"local": ["wordcount", "mrjob-topn"], "lab": ["wordcount-java"]}.get(on, []):
            for name, *flags in ["check"], ["explain", "--no-open"]:
                called = partial(getattr(mrlab, name), job) if self._times_api(on) else None
                yield sized(f"`{name} {job}`", job, partial(command, name, *flags, job), called)
        if on == "local":
            yield from map(plain, ["--version", "--help", "list", "learn"])
            yield Row("`new`", [lambda: command("new", next(self._names))])
        for kind in {"local": ["streaming", "mrjob"], "lab": ["java"]}.get(on, []):
            if self._wanted(title := f"`learn {EXERCISE} --kind {kind}`"):
                yield Row(title, [partial(command, "learn", self._solved_exercise(kind), "--seed", "1")])

    def _streaming_words(self, path: str) -> list[str]:
        files = ",".join((JOB / name).as_uri() for name in ("mapper.py", "reducer.py"))
        scripts = ["-mapper", "python3 mapper.py", "-reducer", "python3 reducer.py"]
        return ["-files", files, "-input", path, "-output", next(self._names), *scripts]

    def _solved_exercise(self, kind: str) -> str:
        """Starts the exercise and puts its solution in, since only right work goes through every criterion."""
        Path(kind).mkdir()
        with chdir(kind):
            command("learn", EXERCISE, "--kind", kind)
        (solution,) = ROOT.glob(f"exercises/*-{EXERCISE}/solution/{kind}")
        return str(shutil.copytree(solution, Path(kind, EXERCISE), dirs_exist_ok=True))

    def print_table(self, headings: list[str], rows: Iterator[Row]) -> None:
        print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
        for row in rows:
            if self._wanted(row.title):
                cells = [self._seconds(cell) if callable(cell) else cell or "" for cell in row.cells]
                print(f"| {' | '.join([row.title, *cells, *[''] * (len(headings) - 1 - len(cells))])} |", flush=True)

    def _seconds(self, work: Work) -> str:
        times = []
        for _ in range(self._options.rounds):
            began = time.perf_counter()
            try:
                work()
            except mrlab.MrlabError as error:
                print(error, file=sys.stderr)
                self.failed = True
                return "failed"
            times.append(time.perf_counter() - began)
        return f"{statistics.median(times):.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--on", action="append", choices=["local", "lab", "hadoop"])
    parser.add_argument("--only", action="append", metavar="NAME", help="a lesson or a command")
    parser.add_argument("--api", action="store_true", help="time every row through the API on a cluster too")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the large input")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=1, help="the figures are medians")
    options = parser.parse_args()
    if "hadoop" in (options.on or []) and not shutil.which("hadoop"):
        parser.error("there is no hadoop on the PATH")
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}. Small input has {SMALL_LINES} lines.")
    bench, timed = Bench(options), ["Small", "Large", "API, small", "API, large"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for on in options.on or ["local"]:
            mrlab.run("wordcount", on=on)  # This starts the lab, and imports what the API needs.
            bench.print_table([f"`run --on {on}`", "Large input", *timed], bench.lessons(on))
            bench.print_table([f"With `{on}`", *timed], bench.commands(on))
    sys.exit(bench.failed)


if __name__ == "__main__":
    main()
