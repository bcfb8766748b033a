"""The job's arguments. Every script of the job gets all of them."""

from argparse import ArgumentParser, Namespace

from columns import column_indexes


def read_options() -> Namespace:
    parser = ArgumentParser()
    parser.add_argument("-k", "--k", type=int, default=3, help="the number of clusters")
    parser.add_argument("--columns", type=column_indexes, help="the columns of the coordinates, as in 2,3")
    options = parser.parse_args()
    if options.k < 1:
        parser.error("--k must be 1 or more")
    return options
