"""Installs the packages of a job's requirements.txt, once for each place where tasks run."""

import os
import subprocess
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path

from mrlab.engines.base import Watcher
from mrlab.engines.cluster.settings import Settings
from mrlab.engines.hadoop.builds import install_failed
from mrlab.model.job import Step, StreamingStep
from mrlab.model.paths import cached


def with_local_packages(step: Step, requirements: Path, watcher: Watcher) -> Step:
    """Tasks on this machine read the packages in the cache, so nothing is copied for each of them."""
    if not isinstance(step, StreamingStep):
        return step

    def install(target: Path) -> None:
        watcher.note("Installing requirements.txt for this machine, once.")
        target.mkdir()
        mirror = Settings.read({}).variables.get("MRLAB_PIP_MIRROR")
        options = ["--quiet", "--target", str(target), *(["--index-url", mirror] if mirror else [])]
        pip = subprocess.run(
            [sys.executable, "-m", "pip", "install", *options, "-r", requirements.name],
            cwd=requirements.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if pip.returncode:
            raise install_failed(pip.stderr.decode(errors="replace"))

    python = f"{sys.implementation.cache_tag} {sysconfig.get_platform()}"
    folder = cached("packages", [python.encode(), requirements.read_bytes()], install)
    return replace(step, environment={**step.environment, "PYTHONPATH": os.pathsep.join([".", str(folder)])})
