"""Packs the hook into one zip file, and adds that file to a step."""

import atexit
import functools
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from mrlab.model.job import ShippedFile, StreamingStep
from mrlab.paths import cached

ARCHIVE = "mrlab-hook.zip"
_SOURCES = Path(__file__).with_name("in_task")
_CONTAINER_ENVIRONMENT = ("mapreduce.map.env", "mapreduce.reduce.env", "mapred.child.env")


def attach(step: StreamingStep, path_separator: str = ":") -> StreamingStep:
    """Returns the step with the hook shipped and first on PYTHONPATH, where Python looks for a sitecustomize."""
    if not _may_start_python(step) or any(file.name == ARCHIVE for file in step.files):
        return step
    own_path = step.environment.get("PYTHONPATH")
    if own_path is None and any("PYTHONPATH" in step.properties.get(name, "") for name in _CONTAINER_ENVIRONMENT):
        return step  # -cmdenv would override the user's value, and so change the job's result.
    return replace(
        step,
        files=(*step.files, ShippedFile(archive(), ARCHIVE)),
        environment={**step.environment, "PYTHONPATH": path_separator.join(filter(None, [ARCHIVE, own_path]))},
    )


def _may_start_python(step: StreamingStep) -> bool:
    """A shipped script of any kind may start Python. A step of plain `cat` and `wc` stays as it is."""
    commands = " ".join(filter(None, [step.mapper, step.combiner, step.reducer]))
    return "python" in commands or any(shipment.name in commands for shipment in (*step.files, *step.archives))


def archive() -> Path:
    """Returns the zip file, which is built once for each version of the hook and of Python."""
    try:
        return cached("hook", [sys.version.encode(), *_sources().values()], _build) / ARCHIVE
    except OSError:  # A home that cannot be written to must not fail the job.
        return _temporary_archive()


@functools.cache
def _temporary_archive() -> Path:
    scratch = tempfile.TemporaryDirectory(prefix="mrlab-hook-", ignore_cleanup_errors=True)
    atexit.register(scratch.cleanup)
    _build(Path(scratch.name, "hook"))
    return Path(scratch.name, "hook", ARCHIVE)


@functools.cache
def _sources() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in sorted(_SOURCES.glob("*.py"))}


def _build(folder: Path) -> None:
    """Adds bytecode, so that no task compiles the hook. A task with another Python uses the source beside it."""
    import py_compile
    import zipfile

    folder.mkdir()
    bytecode = folder / "module.pyc"
    with zipfile.ZipFile(folder / ARCHIVE, "w") as zipped:
        for path, source in _sources().items():
            name = path.name if path.stem == "sitecustomize" else f"mrlab_hook/{path.name}"
            unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
            py_compile.compile(str(path), str(bytecode), f"{ARCHIVE}/{name}", True, invalidation_mode=unchecked)
            zipped.writestr(name, source)
            zipped.writestr(f"{name}c", bytecode.read_bytes())
    bytecode.unlink()
