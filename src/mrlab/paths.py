"""Says where mrlab keeps its files, and how it names paths and itself to the user."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from mrlab.user_shell import Shell, pasteable, pasteable_program

_PACKAGE = Path(__file__).resolve().parent
_READ_ONLY_CACHE = "mrlab cannot write to its cache. Set MRLAB_CACHE to a folder other than this one"

# This folder has the Compose file, hadoop/, jobs/ and data/. It is `bundle` in a wheel, and the root of a checkout.
LAB_HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]


def display_path(path: Path) -> str:
    """Returns a path as the user would type it: from the current folder if it lies there.

    Such a path has forward slashes, which every shell takes, so that a report reads the same on every system.
    """
    path = Path(os.path.abspath(path))
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else str(path)


def mrlab_command(*words: str, shell: Shell | None = None) -> str:
    """Returns an mrlab command with these arguments, as this user can paste it into their shell."""
    # run/mrlab.cmd sets the first variable to its own path. run/mrlab sets the second, which it has quoted.
    if batch_file := os.environ.get("MRLAB_BATCH_FILE"):
        start = pasteable_program(_program_path(batch_file), shell)
    else:
        start = os.environ.get("MRLAB_COMMAND") or _installed_command(shell)
    return f"{start} {pasteable(words, shell, to_batch_file=bool(batch_file))}" if words else start


def _installed_command(shell: Shell | None) -> str:
    if shutil.which("mrlab"):
        return "mrlab"
    return f"{pasteable_program(_program_path(sys.executable), shell)} -m mrlab"


def _program_path(path: str) -> str:
    """A path in the current folder starts with a dot, since most shells do not look for programs there."""
    return os.path.join(os.curdir, Path(display_path(Path(path))))


def cache_folder(name: str) -> Path:
    """Returns a folder for files that can be made again: built jars, installed packages and the latest run's logs."""
    import platformdirs

    folder = Path(os.environ.get("MRLAB_CACHE") or platformdirs.user_cache_dir("mrlab", appauthor=False), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OSError(error.errno, _READ_ONLY_CACHE, str(folder)) from error
    return folder


def cached(kind: str, ingredients: Iterable[bytes], make: Callable[[Path], None]) -> Path:
    """Returns the file or folder that `make` writes. It is made only once for the same ingredients."""
    import hashlib

    digest = hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in ingredients)).hexdigest()[:20]
    path = cache_folder(kind) / digest
    if not path.exists():
        import filelock

        if not os.access(path.parent, os.W_OK):
            raise OSError(errno.EACCES, _READ_ONLY_CACHE, str(path.parent))

        with filelock.FileLock(path.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            if not path.exists():
                make(Path(scratch, digest))
                Path(scratch, digest).rename(path)
    return path
