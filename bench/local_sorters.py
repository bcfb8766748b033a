"""Compares ways to sort one run of a word count's map output by key, in CPU time on one thread.

pip install duckdb polars
python bench/local_sorters.py [TEXT]
"""

import io
import os
import sys
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"

import duckdb
import polars
import pyarrow.compute
from local import gcide, lines_of

from mrlab.engines.local.bulk import arrays, groups
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import LineFormat

RECORDS = 1_600_000


def mrlab(text: bytes) -> bytes:
    """Arrow on the distinct keys, and NumPy on their ranks."""
    rules = KeyRules(map_output=LineFormat(), reducers=1)
    ((_, run),) = groups.sort(*groups.from_lines(text, rules.map_output, b"\t"), rules, b"\t")
    return run.text(b"\t")


def arrow_sort(text: bytes) -> bytes:
    keys, lines = groups.from_lines(text, LineFormat(), b"\t")
    return arrays.laid_out(lines.take(pyarrow.compute.sort_indices(keys)))[0].tobytes()


def _frame(text: bytes) -> polars.DataFrame:
    schema = {"key": polars.String, "value": polars.String}
    return polars.read_csv(text, has_header=False, separator="\t", quote_char=None, schema=schema)


def _lines(frame: polars.DataFrame) -> bytes:
    frame.write_csv(output := io.BytesIO(), include_header=False, separator="\t", quote_style="never")
    return output.getvalue()


def polars_sort(text: bytes) -> bytes:
    return _lines(_frame(text).sort("key"))


def polars_group(text: bytes) -> bytes:
    return _lines(_frame(text).group_by("key").agg("value").sort("key").explode("value"))


def duckdb_sort(text: bytes) -> bytes:
    plain = "delim '\t', quote '', escape '', header false"
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as database:
        source, target = Path(folder, "in"), Path(folder, "out")
        source.write_bytes(text)
        database.execute("create table pairs (key varchar, value varchar)")
        database.execute(f"copy pairs from '{source}' ({plain}, auto_detect false)")
        database.execute(f"copy (from pairs order by key) to '{target}' ({plain})")
        return target.read_bytes()


def python_group(text: bytes) -> bytes:
    lines = defaultdict(list)
    for line in text.splitlines(keepends=True):
        lines[line.partition(b"\t")[0]].append(line)
    return b"".join(b"".join(lines[key]) for key in sorted(lines))


def main() -> None:
    lines = lines_of(Path(sys.argv[1])) if sys.argv[1:] else gcide()
    text = b"".join(islice((word + b"\t1\n" for line in lines for word in line.split()), RECORDS))
    expected = python_group(text)
    for sorter in mrlab, polars_group, duckdb_sort, arrow_sort, polars_sort, python_group:
        times = []
        for _ in range(3):
            began = time.process_time()
            result = sorter(text)
            times.append(time.process_time() - began)
        if result != expected:
            sys.exit(f"{sorter.__name__} gives another result.")
        print(f"{sorter.__name__:14} {min(times):.2f} s", flush=True)


if __name__ == "__main__":
    main()
