"""A small assignment for the marker's tests: each key's total, largest first, and ways to solve it or get it wrong."""

from textwrap import dedent

from mrlab.course.assignment import read_assignment
from mrlab.course.marking import mark
from mrlab.course.reference import open_reference
from mrlab.course.work import LocalWork
from mrlab.watcher import Watcher

GENERATOR = """
def generate(random, size):
    keys = [f"k{number}" for number in range(max(2, size // 8))]
    return {"numbers.csv": [f"{random.choice(keys)},{random.randint(1, 999)}" for _ in range(size)]}

def large_key(random):
    return {"numbers.csv": ["a,1", *(f"big,{random.randint(1000, 9999)}" for _ in range(30_000)), "z,2"]}
"""
MAPPER = """
import sys
for line in sys.stdin:
    key, number = line.strip().split(",")
    print(key, number, sep="\\t")
"""


def reducer(value):
    """`value` is an expression in `numbers`, which is an iterator."""
    return f"""
import sys
from itertools import groupby
rows = (line.rstrip("\\n").split("\\t") for line in sys.stdin)
for key, group in groupby(rows, lambda row: row[0]):
    numbers = (int(row[1]) for row in group)
    print(key, {value}, sep="\\t")
"""


TOTALS = {"mapper.py": MAPPER, "reducer.py": reducer("sum(numbers)")}
USUAL_CRITERIA = ("values", "splits", "reducers", "value-order", "combiner")


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(dedent(text).lstrip("\n").encode())
    return folder


def write_assignment(folder, criteria=USUAL_CRITERIA, solution=TOTALS, settings="", **files):
    """A criterion is a kind, which may be followed by more lines of its table. Each has one mark."""
    tables = [f'[[criterion]]\nmarks = 1\nkind = "{kind}"\n{more}' for kind, _, more in map(_parted, criteria)]
    return write_files(
        folder,
        {
            "assignment.toml": "\n".join(['title = "Totals"\nsize = 60\nany_lines = true', settings, *tables]),
            "README.md": "Add up the numbers of each key.",
            "generate.py": GENERATOR,
            "starter/streaming/mapper.py": MAPPER,
            "starter/streaming/reducer.py": reducer("0"),
            **{f"solution/streaming/{name}": text for name, text in solution.items()},
            **files,
        },
    )


def _parted(criterion):
    return criterion.partition("\n")


def marks_of(tmp_path, work, seed=1, **assignment):
    folder = write_assignment(tmp_path / "totals", **assignment)
    loaded = read_assignment(folder, "totals")
    with (
        open_reference(loaded, seed, Watcher()) as reference,
        LocalWork(write_files(tmp_path / "work", work), loaded.work_setup, Watcher()) as running,
    ):
        return mark(reference, running)


def failed_criterion(marks):
    return next((verdict.kind for verdict in marks.verdicts if verdict.status == "failed"), None)
