"""Installs a job's Python packages beside `hadoop`, and caches them."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mrlab.engines.hadoop.cluster import Cluster
from mrlab.engines.requirements import install, pip_arguments
from mrlab.model.job import ShippedFile, StreamingStep
from mrlab.watcher import Watcher

PACKAGES = "mrlab-packages"
_WHICH_PYTHON = "import sys, sysconfig; print(sys.implementation.cache_tag, sysconfig.get_platform())"


def packages_recipe(arguments: Sequence[str], target: str) -> str:
    """Returns the shell commands that install packages with pip and pack them as a tar archive."""
    return (
        f"python3 -m pip install --quiet --target {PACKAGES} {shlex.join(arguments)} >&2\n"
        f"mkdir -p {PACKAGES}\n"
        f"tar -cf {target} -C {PACKAGES} ."
    )


def with_archive(step: StreamingStep, archive: Path) -> StreamingStep:
    return replace(
        step,
        archives=(*step.archives, ShippedFile(archive, PACKAGES)),
        environment={**step.environment, "PYTHONPATH": f"{step.environment.get('PYTHONPATH', '.')}:{PACKAGES}"},
    )


def with_cluster_packages(step: StreamingStep, cluster: Cluster, watcher: Watcher) -> StreamingStep:
    """Installs the step's packages beside `hadoop`, and ships them to its tasks as an archive."""
    if not pip_arguments(step.requirements, cluster.has_mrjob):
        return step
    name = f"{PACKAGES}.tar"

    def run_pip(arguments: list[str], folder: Path) -> tuple[int, str]:
        recipe = packages_recipe(arguments, "-")
        return cluster.shell.run(["bash", "-ec", recipe], step.requirements.files_for_pip, folder / name)

    _, python = cluster.shell.run(["python3", "-c", _WHICH_PYTHON])
    return with_archive(step, install(step.requirements, cluster.has_mrjob, python, run_pip, watcher) / name)
