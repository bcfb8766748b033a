"""The bundled exercises and the template of an assignment, as the tests of both see them."""

import re
import runpy
from random import Random

from mrlab.course.assignment import bundled_exercises, read_assignment
from mrlab.paths import LAB_HOME

_FOLDERS = {**bundled_exercises(), "template": LAB_HOME / "jobs" / "_templates" / "assignment"}
ASSIGNMENTS = {name: read_assignment(folder, name) for name, folder in _FOLDERS.items()}
TINY_SIZES = (2, 4, 6, 9, 14, 30, 80)


def generated(name, seeds, size=None):
    """Returns the input files of each seed."""
    generate = runpy.run_path(str(ASSIGNMENTS[name].folder / "generate.py"))["generate"]
    return [generate(Random(seed), size or ASSIGNMENTS[name].settings.size) for seed in seeds]


def comparable(name, rows):
    """Sorts the rows, unless their order is part of the result."""
    order = ASSIGNMENTS[name].criterion("order")
    return rows if order and order.within == "result" else sorted(rows)


def worked_example(statement):
    """Returns the input files and the result that a README shows."""
    blocks = re.findall(r"^`?([^`\n]+)`?[:：]\n\n```text\n(.*?)\n```", statement.read_text("utf-8"), re.M | re.S)
    *files, (_, result) = blocks
    return {name: text.split("\n") for name, text in files}, result.split("\n")


def write_input(folder, files):
    folder.mkdir()
    for name, lines in files.items():
        (folder / name).write_bytes("".join(f"{line}\n" for line in lines).encode())
    return folder
