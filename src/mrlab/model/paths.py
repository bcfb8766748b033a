"""Where mrlab keeps things, and how it names paths to the user."""

import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# The Compose file, hadoop/, jobs/ and data/. A wheel carries them in `bundle`; a checkout has them at its root.
LAB_HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]


def shown(path: Path) -> str:
    """A path as the user would type it: from the current folder if it lies there."""
    path = Path(os.path.abspath(path))
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def own_command() -> str:
    """How this user calls mrlab, for the commands that it suggests."""
    return os.environ.get("MRLAB_COMMAND", "mrlab")


def cache_folder(name: str) -> Path:
    """For what can be made again: built jars, installed packages, the latest run's logs."""
    import platformdirs

    folder = Path(os.environ.get("MRLAB_CACHE") or platformdirs.user_cache_dir("mrlab", appauthor=False), name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cached(kind: str, ingredients: Iterable[bytes], make: Callable[[Path], None]) -> Path:
    """The file or folder that `make` writes, made once for the same ingredients."""
    import hashlib

    import filelock

    digest = hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in ingredients)).hexdigest()[:20]
    path = cache_folder(kind) / digest
    if not path.exists():
        with filelock.FileLock(path.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            if not path.exists():
                make(Path(scratch, digest))
                Path(scratch, digest).rename(path)
    return path
