"""Installs the Python packages that a step's tasks need, once for each Python that runs tasks."""

import os
import re
import shutil
import stat
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from mrlab.model.errors import MrlabError
from mrlab.model.job import Requirements, ShippedFile, StreamingStep
from mrlab.paths import cached
from mrlab.pip_errors import MIRROR, machine_trouble
from mrlab.scratch import scratch_folder
from mrlab.watcher import Watcher

# mrjob imports distutils and pipes, which left the standard library in 3.12 and 3.13.
_MRJOB = ("mrjob==0.7.4", "standard-distutils; python_version >= '3.12'", "standard-pipes; python_version >= '3.13'")
_THIS_PYTHON = f"local {sys.implementation.cache_tag} {sysconfig.get_platform()}"

# An installer runs pip with the given arguments, leaves the packages at the path, and returns pip's status and output.
Installer = Callable[[list[str], Path], tuple[int, str]]


def pip_arguments(requirements: Requirements, has_mrjob: bool) -> list[str]:
    """Returns what pip must install, in a folder of `files_for_pip`. It is empty if the tasks need nothing."""
    arguments = list(_MRJOB) if requirements.mrjob and not has_mrjob else []
    if requirements.file:
        arguments += ["-r", requirements.file.name]
    return arguments


def install(requirements: Requirements, has_mrjob: bool, python: str, installer: Installer, watcher: Watcher) -> Path:
    """Returns the installed packages from the cache. `python` tells apart the Pythons that need their own copy."""
    arguments = pip_arguments(requirements, has_mrjob)

    def run_pip(target: Path) -> None:
        watcher.note(f"Installing {'requirements.txt' if requirements.file else 'mrjob'} for the tasks, once.")
        target.mkdir()
        status, printed = installer(arguments, target)
        if status and (trouble := machine_trouble(printed, ran_here=python == _THIS_PYTHON)):
            raise MrlabError(f"pip could not install the job's packages. {trouble[0]}", trouble[1])
        if status:
            errors = [line for line in printed.splitlines() if line.strip() and not line.startswith(("WARNING", "[n"))]
            raise MrlabError(
                "pip could not install the job's packages:\n" + "\n".join(f"  {line[:300]}" for line in errors[-6:]),
                "Check the names and versions in requirements.txt. If the package index is out of reach, set a mirror: "
                f"{MIRROR} in .env, or PIP_INDEX_URL.",
            )

    return cached("packages", [python.encode(), " ".join(arguments).encode(), requirements.digest.encode()], run_pip)


def copy_files(files: Iterable[ShippedFile], folder: Path) -> Path:
    """The copies are writable even if the originals are not, since pip builds a package inside its folder."""
    for file in files:
        (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        if file.path.is_dir():
            shutil.copytree(file.path, folder / file.name)
        else:
            shutil.copy(file.path, folder / file.name)
    for path in folder.rglob("*"):
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
    return folder


def with_local_packages(step: StreamingStep, watcher: Watcher) -> StreamingStep:
    """Points the step's tasks at packages in this machine's cache, so that nothing is copied for each task."""
    if search_path := step.environment.get("PYTHONPATH"):
        # A job writes its path for Hadoop, with colons. Windows has other separators, and colons after drive letters.
        own_path = re.sub(r":(?![\\/])", os.pathsep, search_path)
        step = replace(step, environment={**step.environment, "PYTHONPATH": own_path})
    if not step.requirements.file:
        return step

    def run_pip(arguments: list[str], target: Path) -> tuple[int, str]:
        from mrlab.lab.settings import LabSettings

        command = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(target.absolute()), *arguments]
        if mirror := LabSettings.read({}).variables.get(MIRROR):
            command += ["--index-url", mirror]
        with scratch_folder() as scratch:
            folder = copy_files(step.requirements.files_for_pip, scratch / "pip")
            pip = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        return pip.returncode, pip.stderr.decode(errors="replace")

    folder = install(step.requirements, True, _THIS_PYTHON, run_pip, watcher)
    search_path = os.pathsep.join(filter(None, [step.environment.get("PYTHONPATH"), str(folder)]))
    return replace(step, environment={**step.environment, "PYTHONPATH": search_path})
