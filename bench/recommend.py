"""Times the `recommend` lesson against one plain Python program that computes the same rows in memory.

    python bench/recommend.py [--ratings FILE] [--users N] [--items N] [--seed N] [--rounds N]

The ratings are generated in the shape of MovieLens's set of 100,000 unless you name a file of `user<TAB>item` lines.
"""

import argparse
import os
import random
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import accumulate
from pathlib import Path

from local import ENVIRONMENT, MRLAB, checksum, measure, side_by_side, written


def ratings(users: int, items: int, seed: int) -> Iterator[bytes]:
    """A few items are popular and a few users rate hundreds, as in real ratings."""
    chance = random.Random(seed)
    popularity = list(accumulate(1 / (rank + 30) for rank in range(items)))
    for user in range(users):
        draws = min(700, 20 + int(chance.expovariate(1 / 105)))
        for item in set(chance.choices(range(items), cum_weights=popularity, k=draws)):
            yield b"%d\t%d\t4\n" % (user, item)


def oracle(source: Path, output: Path) -> None:
    baskets = defaultdict(set)
    for line in source.read_text(encoding="utf-8").splitlines():
        user, item = line.split("\t")[:2]
        baskets[user].add(sys.intern(item))
    together = defaultdict(Counter)
    for basket in baskets.values():
        for item in basket:
            together[item].update(basket)
    output.mkdir(exist_ok=True)
    with (output / "part-00000").open("w", encoding="utf-8") as part:
        for user, basket in baskets.items():
            scores = {}  # Adding to a Counter would take more than twice as long.
            for item in basket:
                for other, count in together[item].items():
                    scores[other] = scores.get(other, 0) + count
            if best := sorted(scores.keys() - basket, key=lambda item: (-scores[item], item))[:10]:
                print(user, "\x01".join(best), sep="\t", file=part)


def bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # The job has deleted the file meanwhile.
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


@contextmanager
def disk_samples(folder: Path) -> Iterator[list[int]]:
    """Yields a list that gets the folder's size twenty times a second."""
    samples, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(0.05):
            samples.append(bytes_in(folder))

    threading.Thread(target=sample, daemon=True).start()
    yield samples
    done.set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ratings", type=Path)
    parser.add_argument("--users", type=int, default=943)
    parser.add_argument("--items", type=int, default=1682)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--oracle", type=Path, metavar="DIR", help="only write the plain program's rows there")
    options = parser.parse_args()
    if options.oracle:
        oracle(options.ratings, options.oracle)
        return
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        source = options.ratings or written(work / "ratings.tsv", ratings(options.users, options.items, options.seed))
        lines = source.read_bytes().count(b"\n")
        print(f"{lines:,} ratings, {os.cpu_count()} cores, Python {sys.version.split()[0]}")
        (scratch := work / "scratch").mkdir()
        ENVIRONMENT["TMPDIR"] = str(scratch)
        commands = {"plain program": [sys.executable, __file__, "--ratings", str(source), "--oracle", f"{work}/plain"]}
        for reducers in "1", "2":
            job = ["recommend", str(source), "--on", "local", "--reducers", reducers, "--output", f"{work}/{reducers}"]
            commands[f"recommend, {reducers} reducer(s)"] = [*MRLAB, "run", *job]
        with disk_samples(scratch) as sizes:
            side_by_side({name: partial(measure, command) for name, command in commands.items()}, options.rounds)
        if len({checksum(work / name) for name in ("plain", "1", "2")}) > 1:
            sys.exit("The results differ.")
        print(f"The rows are the same. The job's temporary files took at most {max(sizes) / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
