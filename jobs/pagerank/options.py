"""The job's arguments. Every script of the job gets all of them."""

from argparse import ArgumentParser, Namespace

from name_lists import add_list_options


def read_options() -> Namespace:
    parser = ArgumentParser()
    parser.add_argument("--damping", type=float, default=0.85, help="the chance that the surfer follows a link")
    parser.add_argument("--tolerance", type=float, default=1e-6, help="the share by which a settled rank may move")
    add_list_options(parser)
    options = parser.parse_args()
    if not 0 <= options.damping < 1:
        parser.error("--damping must be at least 0 and less than 1")
    if not 0 < options.tolerance < 1:
        parser.error("--tolerance must be between 0 and 1")
    return options
