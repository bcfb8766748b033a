"""Reads and writes the centres, as `cluster<TAB>size<TAB>x<TAB>y…`."""

import sys

from points import Point


def read_centres() -> dict[int, Point]:
    """Returns the last step's result, which every task gets as a file, in the order of the clusters' numbers."""
    with open("centres.txt", encoding="utf-8") as file:
        rows = [line.split("\t") for line in file]
    return dict(sorted((int(cluster), tuple(map(float, centre))) for cluster, _size, *centre in rows))


def write_centre(cluster: int, size: int, centre: Point) -> None:
    print(cluster, size, *centre, sep="\t")


def check_dimensions(point: Point, other: Point) -> None:
    if len(point) != len(other):
        sys.exit(
            f"The points {list(point)} and {list(other)} have different numbers of coordinates. Correct the line, "
            "drop it with --skip-lines N if it is a title, or choose the coordinates with `-- --columns 2,3`."
        )
