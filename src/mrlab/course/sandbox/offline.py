"""Lets work that names libraries run where none can be fetched."""

import re
from collections.abc import Sequence
from pathlib import Path

from mrlab.loading.packages import REQUIREMENTS


def keep_only_wheels(files: Sequence[Path]) -> None:
    """Makes each requirements.txt name only the wheels that came with it.

    Many a list is all of `pip freeze`, and the job needs none of it. Such a job must not fail for want of a network.
    """
    wheels = [file for file in files if file.suffix == ".whl"]
    for listing in (file for file in files if file.name == REQUIREMENTS):
        if own := [wheel.relative_to(listing.parent) for wheel in wheels if listing.parent in wheel.parents]:
            listing.write_text("".join(f"./{wheel}\n" for wheel in own), encoding="utf-8", errors="replace")
        else:
            listing.unlink()


def explain_missing_library(error: str) -> str | None:
    """Returns advice in place of the usual one, which is to name the library so that mrlab fetches it."""
    if missing := re.search(r"imports (\w+), which the task does not have", error):
        return (
            f"Check the name {missing[1]}. If it is a module of your own, hand it in with the job. If it is a package, "
            "do without it or hand in its wheel: the grader installs nothing from the network, and has only mrjob "
            "and the packages that the assignment names."
        )
    if missing := re.search(r"package ((?!javax?\.|org\.apache\.hadoop)[a-z][\w.]*) does not exist", error):
        return (
            f"Check the name {missing[1]}. If it is from a library, hand that library's jar in, in the folder lib/: "
            "the grader has no network, so it fetches nothing that pom.xml names."
        )
    return None
