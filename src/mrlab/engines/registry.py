"""Lists the engines that `--on` can name, and chooses among them. Each is imported only when it is used."""

import importlib
import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from mrlab.engines.base import Engine
from mrlab.model.errors import MrlabError, UsageError
from mrlab.watcher import Watcher

if TYPE_CHECKING:
    from mrlab.lab.lab import Lab

_QUICK_ANSWER_SECONDS = 1


@dataclass(frozen=True)
class EngineKind:
    name: str
    description: str
    create: Callable[[Watcher, "Lab | None"], Engine[Any]]
    # False where a task's `python` may be of any version.
    has_python_3: bool = True


def _local_engine(watcher: Watcher, _: "Lab | None") -> Engine[Any]:
    from mrlab.engines.local import LocalEngine

    return LocalEngine(watcher)


def _lab_engine(watcher: Watcher, lab: "Lab | None", is_ready: bool = False) -> Engine[Any]:
    from mrlab.engines.hadoop.cluster import LabCluster
    from mrlab.engines.hadoop.engine import HadoopEngine

    return HadoopEngine(LabCluster(lab, is_ready), watcher)


def _hadoop_engine(watcher: Watcher, _: "Lab | None") -> Engine[Any]:
    from mrlab.engines.hadoop.cluster import OwnCluster
    from mrlab.engines.hadoop.engine import HadoopEngine

    return HadoopEngine(OwnCluster(), watcher)


ENGINES = {
    kind.name: kind
    for kind in (
        EngineKind("local", "the local engine", _local_engine),
        EngineKind("lab", "the lab's Hadoop cluster", _lab_engine),
        EngineKind("hadoop", "the cluster of the `hadoop` on PATH", _hadoop_engine, has_python_3=False),
    )
}


def stated_engine(on: str | None) -> str | None:
    """Returns the name that `--on` or else MRLAB_ON gives, if either does."""
    name = on or os.environ.get("MRLAB_ON")
    if name and name not in ENGINES:
        raise UsageError(f"{'--on' if on else 'MRLAB_ON'} must be one of {', '.join(ENGINES)}, not {name!r}.")
    return name or None


def choose_engine(on: str | None, watcher: Watcher, lab: "Lab | None" = None) -> EngineKind:
    """Chooses the lab where Docker can run it, and else the local engine. A stated choice never falls back."""
    name = stated_engine(on)
    kind, why = (ENGINES[name], "") if name and name != "lab" else _lab_or_fallback(lab, may_fall_back=not name)
    watcher.note(f"Running on {kind.name}: {kind.description}.{why}")
    return kind


def _lab_or_fallback(given: "Lab | None", may_fall_back: bool) -> tuple[EngineKind, str]:
    """Returns the engine, and a remark if it is not the lab."""
    from mrlab.lab.docker import DockerMissing
    from mrlab.lab.lab import Lab
    from mrlab.lab.preflight import why_the_lab_cannot_run

    lab = given or Lab()
    is_ready = _is_ready(lab)
    if may_fall_back and not is_ready and (reason := why_the_lab_cannot_run()):
        from mrlab.engines.fallback import FallbackEngine

        why = f" {reason.message} {reason.fix}"
        if isinstance(reason, DockerMissing):
            why = " With Docker installed, jobs run on real Hadoop."
        return replace(ENGINES["local"], create=lambda watcher, _: FallbackEngine(watcher, reason)), why
    description = f"the lab's {lab.requested.hadoop} cluster"
    return EngineKind("lab", description, lambda watcher, _: _lab_engine(watcher, lab, is_ready)), ""


def _is_ready(lab: "Lab") -> bool:
    """Asks Docker while the engine's modules load, since each takes a tenth of a small run.

    Any doubt gives False, and the full checks that follow then name the trouble.
    """
    if not shutil.which("docker"):
        return False
    answers: list[bool] = []

    def ask() -> None:
        with suppress(MrlabError):
            answers.append(lab.is_ready())

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    importlib.import_module("mrlab.engines.hadoop.engine")
    asking.join(_QUICK_ANSWER_SECONDS)
    return any(answers)
