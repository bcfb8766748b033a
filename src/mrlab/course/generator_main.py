"""Runs an assignment's generate.py in a process of its own, and prints the input that it makes as JSON.

The arguments are the script, the seed, and then a size or `large_key` for each input that is wanted.
"""

import json
import os
import runpy
import sys
import traceback
from random import Random


def main(script: str, seed: str, *wanted: str) -> None:
    # The script's own prints must not get into the answer.
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.path.insert(0, os.path.dirname(script))
    functions = runpy.run_path(script)
    inputs = []
    for each in wanted:
        name, arguments = ("generate", [int(each)]) if each.isdigit() else (each, [])
        if name not in functions:
            sys.exit(f"It has no function named {name}.")
        inputs.append(functions[name](Random(f"{seed} {each}"), *arguments))
    with answer:
        json.dump(inputs, answer, default=lambda _: None)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename not in (__file__, "<frozen runpy>")]
        sys.exit("".join(report.format()))
