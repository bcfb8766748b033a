"""Times `mrlab grade` on a class, and `mrlab learn --watch` from a save to the verdict.

    python bench/grade.py [--python N] [--java N] [--saves N] [--exercise NAME]...

The class answers the exercise `mean`, rightly and wrongly, and no two of its submissions are the same. The time for
each is that of the whole command, divided by their number. An untimed run builds the images first.
"""

import argparse
import csv
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
MRLAB = [sys.executable, "-m", "mrlab"]
VARIABLES = {**os.environ, "PYTHONPATH": str(ROOT / "src"), "PYTHONUNBUFFERED": ""}
EXERCISES = {folder.name.partition("-")[2]: folder for folder in sorted(ROOT.glob("exercises/[0-9]*-*"))}


class Answer(NamedTuple):
    """The solution in one language, with a piece of one file replaced, and the score that this must get."""

    language: str
    score: int
    file: str = ""
    old: str = ""
    new: str = ""


PYTHON = (
    Answer("streaming", 10),
    Answer("mrjob", 10),
    Answer("streaming", 7, "combiner.py", "key, total, count", "key, total // count, 1"),
    Answer("streaming", 10, "reducer.py", "total / count", "float(total) / count"),
    Answer("streaming", 0, "reducer.py", "total / count", "total // count"),
    Answer("mrjob", 7, "job.py", "yield key, add_up(parts)", "yield key, next(parts)"),
    Answer("streaming", 10, "mapper.py", 'rstrip("\\n")', "strip()"),
    Answer("streaming", 0, "mapper.py", 'split(",")', "split()"),
    Answer("mrjob", 10, "job.py", "total / count", "float(total) / count"),
    Answer("streaming", 0, "reducer.py", "for row in group:", "for row in group"),
)
JAVA = (
    Answer("java", 10),
    Answer("java", 7, "Mean.java", 'totals.sum + "\\t" + totals.count', 'totals.sum / totals.count + "\\t1"'),
    Answer("java", 10, "Mean.java", "job.setCombinerClass(SumCombiner.class);", ""),
    Answer("java", 0, "Mean.java", "(double) totals.sum / totals.count", "(double) (totals.sum / totals.count)"),
)


def add_comment(folder: Path, text: str) -> None:
    """Changes a source file, but not what it does."""
    file = min([*folder.glob("*.py"), *folder.glob("*.java")])
    with file.open("a", encoding="utf-8") as source:
        source.write(f"{'#' if file.suffix == '.py' else '//'} {text}\n")


def seconds_to_grade(answers: tuple[Answer, ...], count: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        scores = {}
        for number, answer in zip(range(count), itertools.cycle(answers)):
            name = f"student-{number:03}"
            folder = shutil.copytree(EXERCISES["mean"] / "solution" / answer.language, Path(scratch, "class", name))
            if answer.file:
                text = (folder / answer.file).read_text(encoding="utf-8")
                (folder / answer.file).write_text(text.replace(answer.old, answer.new), encoding="utf-8")
            add_comment(folder, name)
            scores[name] = answer.score
        command = [*MRLAB, "grade", "mean", "class", "--output", "grades", "--seed", "1"]
        began = time.perf_counter()
        done = subprocess.run(command, cwd=scratch, env=VARIABLES, capture_output=True)
        elapsed = time.perf_counter() - began
        if done.returncode:
            sys.exit(f"mrlab grade went wrong:\n{done.stderr.decode()}")
        with Path(scratch, "grades", "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            given = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    if given != scores:
        sys.exit(f"The scores should be {scores}, and are {given}.")
    return elapsed


def seconds_to_verdicts(exercise: str, language: str, saves: int) -> list[float]:
    """The work is the solution, which takes longest because it is tried on every criterion."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(EXERCISES[exercise] / "solution" / language, Path(scratch, exercise))
        command = [*MRLAB, "learn", exercise, "--watch"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        with subprocess.Popen(command, cwd=scratch, env=VARIABLES, **pipes) as process:
            try:
                times = []
                read_until(process.stdout, "Save a file")
                for number in range(saves):
                    began = time.perf_counter()
                    add_comment(folder, f"This is save {number}.")
                    screen = read_until(process.stdout, "Marks:")
                    times.append(time.perf_counter() - began)
                    if "Done." not in (screen := screen + read_until(process.stdout, "Save a file")):
                        sys.exit(f"The solution of {exercise} did not get full marks:\n{screen}")
            finally:
                process.terminate()
    return times


def read_until(stream: IO[str], start: str) -> str:
    text = ""
    for line in stream:
        text += line
        if line.startswith(start):
            return text
    sys.exit(f"mrlab learn has ended:\n{text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", type=int, default=60, metavar="N", help="submissions in Python")
    parser.add_argument("--java", type=int, default=12, metavar="N", help="submissions in Java")
    parser.add_argument("--saves", type=int, default=3, metavar="N", help="saves of each solution in Python")
    parser.add_argument("--exercise", action="append", choices=EXERCISES, help="one to watch; the default is all")
    options = parser.parse_args()

    if options.python or options.java:
        seconds_to_grade(PYTHON, 1)
    for name, answers, count in ("Python", PYTHON, options.python), ("Java", JAVA, options.java):
        if count:
            total = seconds_to_grade(answers, count)
            print(f"grade  {name:6} {count:3} submissions in {total:5.1f} s   {total / count:5.2f} s each", flush=True)
    for exercise, language in itertools.product(options.exercise or EXERCISES, ("streaming", "mrjob")):
        if options.saves and (EXERCISES[exercise] / "solution" / language).is_dir():
            times = seconds_to_verdicts(exercise, language, options.saves)
            figures = f"median {statistics.median(times):4.2f} s   longest {max(times):4.2f} s"
            print(f"watch  {exercise:14} {language:9} {figures}", flush=True)


if __name__ == "__main__":
    main()
