"""Makes a script on Windows or macOS fail to open a file of its folder wherever it would fail on Hadoop's Linux."""

import errno
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def enforce() -> None:
    start = os.getcwd() + os.sep
    approved: "set[str]" = set()

    def audit(event: str, arguments: "tuple[Any, ...]") -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & os.O_CREAT:
            return
        given = os.fsdecode(arguments[0])
        # Python itself compares the letter case of a module's name.
        if given in approved or given.endswith(".pyc"):
            return
        path = os.path.abspath(given)
        if path.startswith(start) and os.path.exists(path):
            if not is_spelt_exactly(start, path[len(start) :]) or _has_typed_backslash(given):
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), given)
            approved.add(given)

    sys.addaudithook(audit)


def is_spelt_exactly(folder: str, relative_path: str) -> bool:
    """False if a name in the path of an existing file is on the disk only in another letter case.

    A name that its folder does not list at all is no mistake: Windows's os.devnull, `nul`, exists in every folder.
    """
    for name in relative_path.replace(os.sep, "/").split("/"):
        listed = os.listdir(folder)
        if name not in listed and name.lower() in map(str.lower, listed):
            return False
        folder = os.path.join(folder, name)
    return True


def _has_typed_backslash(path: str) -> bool:
    """True if the calling code holds the end of the path, backslash and all. os.path.join would give Linux a slash."""
    if os.sep != "\\" or "\\" not in path:
        return False
    constants = []
    frame: "Any" = sys._getframe()
    while frame:
        constants += [value for value in frame.f_code.co_consts if isinstance(value, str)]
        frame = frame.f_back
    typed = [text for text in constants if "\\" in text.rstrip("\\") and path.endswith(text)]
    # Code that also holds the same text with slashes chooses between the two.
    return any(text.replace("\\", "/") not in constants for text in typed)
