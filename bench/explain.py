"""Times `mrlab explain` against `mrlab run --on local`, side by side, for jobs of several kinds.

    python bench/explain.py [--text FILE] [--rounds N] [CASE...]

The text is Debian's dict-gcide unless you name another. The other inputs are generated, and are as large.
"""

import argparse
import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from local import MRLAB, ROOT, Cost, gcide, measure, side_by_side, written

STEP = '[[step]]\nmapper = "mapper.py"\nreducer = "reducer.py"\n'
SCRIPTS = {
    "counting.py": """import collections, sys
counts = collections.Counter()
for line in sys.stdin:
    counts.update(line.split())
sys.stdout.writelines(f"{word}\\t{count}\\n" for word, count in counts.items())
""",
    "lengths.py": """import sys
for line in sys.stdin:
    for word in line.split():
        sys.stdout.write(f"{len(word)}\\t1\\n")
""",
    "swap.py": """import sys
for line in sys.stdin:
    word, count = line.split()
    print(count, word, sep="\\t")
""",
    "pass_on.py": "import sys\nfor line in sys.stdin:\n    sys.stdout.write(line)\n",
}


def identifiers(chance: random.Random) -> str:
    return f"{chance.randbytes(32).hex(' ', 8)}\n"


def readings(chance: random.Random) -> str:
    day = f"{chance.randrange(1900, 2020)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
    return f"{day},{chance.randrange(24):02}:00:00,{chance.randint(-20, 45)}c\n"


@dataclass(frozen=True)
class Case:
    # This is a lesson's name, or the text of a job.toml that uses wordcount's scripts and those above.
    job: str
    options: list[str] = field(default_factory=list)
    # This makes a line of input. With none, the input is the text.
    line: Callable[[random.Random], str] | None = None


CASES = {
    "combiner": Case("wordcount", ["--reducers", "4"]),
    "no-combiner": Case(STEP),
    "distinct-keys": Case(STEP, ["--reducers", "2"], identifiers),
    "few-keys": Case(STEP.replace("mapper.py", "lengths.py"), ["--reducers", "2"]),
    "in-mapper": Case(STEP.replace("mapper.py", "counting.py")),
    "map-only": Case('[[step]]\nmapper = "mapper.py"\nreducers = 0\n'),
    "two-steps": Case(STEP + '[[step]]\nmapper = "swap.py"\nreducer = "pass_on.py"\n', ["--reducers", "2"]),
    "secondary-sort": Case("weather", ["--reducers", "2"], readings),
}


def job_folder(folder: Path, job_file: str) -> Path:
    shutil.copytree(ROOT / "jobs" / "wordcount", folder)
    for name, text in {**SCRIPTS, "job.toml": f'quoted_line_breaks = "keep"\n{job_file}'}.items():
        (folder / name).write_text(text)
    return folder


def generated(line: Callable[[random.Random], str], size: int) -> Iterator[bytes]:
    chance = random.Random(1)
    while size > 0:
        yield (data := line(chance).encode())
        size -= len(data)


def run(arguments: list[str], output: Path) -> Cost:
    shutil.rmtree(output, ignore_errors=True)
    return measure([*MRLAB, "run", *arguments, "--on", "local", "--output", str(output)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; all if you name none")
    parser.add_argument("--text", type=Path, help="a UTF-8 text")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        text = options.text or written(work / "gcide.txt", gcide())
        for name in options.cases or CASES:
            case = CASES[name]
            job = job_folder(work / name, case.job) if "\n" in case.job else case.job
            source = written(work / "input.txt", generated(case.line, text.stat().st_size)) if case.line else text
            arguments = [str(job), str(source), *case.options]
            explain = [*MRLAB, "explain", *arguments, "--no-open", "--output", str(work / f"{name}.html")]
            runners = {"run": partial(run, arguments, work / "output"), "explain": partial(measure, explain)}
            side_by_side({f"{name}: {command}": runner for command, runner in runners.items()}, options.rounds)


if __name__ == "__main__":
    main()
