"""Times the local engine against the pipe `mapper | LC_ALL=C sort | reducer`, side by side.

    python bench/local.py [--text FILE] [--job DIR] [--rounds N] [speed] [sample] [scale] [memory]

The text is Debian's dict-gcide unless you name another, and the job is the word count. `--job bench/followers` is one
whose values differ. Needs a Unix system, for `sort` and for peak memory.
"""

import argparse
import gzip
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
JOB = ROOT / "jobs" / "wordcount"
GCIDE = Path("/usr/share/dictd/gcide.dict.dz")
MRLAB = [sys.executable, "-m", "mrlab"]
# PYTHONUNBUFFERED alone would make the pipe three times slower.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "LC_"))}
ENVIRONMENT |= {"PYTHONPATH": str(ROOT / "src"), "LANG": "C.UTF-8"}


@dataclass(frozen=True)
class Cost:
    seconds: float
    # Of the largest single process. A child starts from its parent's peak, so this script never holds a whole file.
    mebibytes: float
    # Of all the processes together.
    cpu_seconds: float


def measure(command: Sequence[str]) -> Cost:
    with tempfile.TemporaryFile() as log:
        began = time.perf_counter()
        process = subprocess.Popen(command, env=ENVIRONMENT, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{shlex.join(command)} failed:\n{log.read().decode(errors='replace')}")
    return Cost(
        seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), usage.ru_utime + usage.ru_stime
    )


def pipe(job: Path, text: Path, output: Path) -> Cost:
    output.mkdir(exist_ok=True)
    script = 'set -o pipefail; "$0" "$1"/mapper.py < "$2" | LC_ALL=C sort | "$0" "$1"/reducer.py > "$3"/part-00000'
    return measure(["bash", "-c", script, sys.executable, str(job), str(text), str(output)])


def engine(job: Path, text: Path, output: Path, reducers: int) -> Cost:
    shutil.rmtree(output, ignore_errors=True)
    files = ",".join((job / name).as_uri() for name in ("mapper.py", "reducer.py"))
    scripts = ["-mapper", "python3 mapper.py", "-reducer", "python3 reducer.py", "-numReduceTasks", str(reducers)]
    paths = ["-input", str(text), "-output", str(output)]
    return measure([*MRLAB, "streaming", "--on", "local", "-files", files, *paths, *scripts])


def side_by_side(runners: dict[str, Callable[[], Cost]], rounds: int) -> None:
    """Each round runs them all in turn. The ratio is to the first."""
    costs: dict[str, list[Cost]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, run in runners.items():
            costs[name].append(run())
    medians = {name: statistics.median(cost.seconds for cost in runs) for name, runs in costs.items()}
    for name, runs in costs.items():
        spread = f"{min(cost.seconds for cost in runs):.2f} to {max(cost.seconds for cost in runs):.2f}"
        ratio = medians[name] / next(iter(medians.values()))
        peak = max(cost.mebibytes for cost in runs)
        used = f"CPU {statistics.median(cost.cpu_seconds for cost in runs):5.2f} s  {peak:4.0f} MiB"
        print(f"{name:34} {medians[name]:6.2f} s ({spread})  ratio {ratio:5.2f}  {used}", flush=True)


def checksum(output: Path) -> bytes:
    return subprocess.check_output("cat part-* | LC_ALL=C sort | cksum", shell=True, cwd=output)


def speed(job: Path, text: Path, work: Path, rounds: int) -> None:
    runners = {"sort pipe": partial(pipe, job, text, work / "pipe")}
    runners |= {f"engine, {n} reducer(s)": partial(engine, job, text, work / f"out{n}", n) for n in (1, 2)}
    side_by_side(dict(runners), rounds)
    if len({checksum(work / name) for name in ("pipe", "out1", "out2")}) > 1:
        sys.exit("The results differ.")


def sample(job: Path, _text: Path, _work: Path, rounds: int) -> None:
    side_by_side({"mrlab run, sample": partial(measure, [*MRLAB, "run", str(job), "--on", "local"])}, 3 * rounds)


def scale(job: Path, text: Path, work: Path, rounds: int) -> None:
    tenfold = written(work / "tenfold.txt", (line for _ in range(10) for line in lines_of(text)))
    runners = {"1x, 2 reducers": text, "10x, 2 reducers": tenfold}
    side_by_side({name: partial(engine, job, path, work / "out", 2) for name, path in runners.items()}, rounds)


def memory(job: Path, text: Path, work: Path, _rounds: int) -> None:
    """Ten times as many bytes as the text has, in words of 16 hexadecimal digits."""
    lines = range(text.stat().st_size * 10 // 17)
    for name, factor in ("all keys distinct", 0x9E3779B97F4A7C15), ("all keys equal", 0):
        words = written(work / "words.txt", (b"%016x\n" % (number * factor % 2**64) for number in lines))
        side_by_side({f"10x, {name}": partial(engine, job, words, work / "out", 2)}, 1)


def written(path: Path, pieces: Iterable[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(pieces)
    return path


def lines_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def gcide() -> Iterator[bytes]:
    if not GCIDE.exists():
        sys.exit(f"{GCIDE} is missing. Install Debian's dict-gcide, or name a text with --text.")
    with gzip.open(GCIDE) as file:
        yield from (line.decode("latin-1").encode() for line in file)


def main() -> None:
    parts = {part.__name__: part for part in (speed, sample, scale, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="all of them, if you name none")
    parser.add_argument("--text", type=Path, help="a UTF-8 text")
    parser.add_argument("--job", type=Path, default=JOB, help="a folder with mapper.py and reducer.py")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as work:
        text = options.text or written(Path(work, "gcide.txt"), gcide())
        print(f"{text.stat().st_size:,} bytes, {os.cpu_count()} cores, Python {sys.version.split()[0]}")
        for name in options.parts or parts:
            parts[name](options.job.resolve(), text, Path(work), options.rounds)


if __name__ == "__main__":
    main()
