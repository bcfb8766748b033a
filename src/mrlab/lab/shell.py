"""Runs `mrlab shell` in a new container in the cluster, with one folder of the host's mounted."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from mrlab.lab.docker import inside_lab
from mrlab.lab.lab import Lab
from mrlab.lab.lifecycle import ensure_running
from mrlab.lab.preflight import DockerEngine
from mrlab.lab.settings import KEY
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

WORK = "/work"
# The volumes that keep a student's files between shells. `client` mounts them too.
LASTING_FOLDERS = {"home": "/home/hadoop", "hadoop-folder": "/usr/local/hadoop"}


def run_shell(lab: Lab, watcher: Watcher, folder: Path, words: Sequence[str]) -> NoReturn:
    """Runs the command, and exits with its status."""
    try:
        ensure_running(lab, watcher)
    except MrlabError as error:
        # The shell still opens, since the fix may be a command to type there, such as the one that ends safe mode.
        if not lab.containers().is_running("client"):
            raise
        watcher.note(error.message)
    command = list(words) if inside_lab() else _in_new_container(lab, folder, words)
    if sys.platform == "win32":
        # Windows has no exec, so this process waits, and leaves Ctrl-C to the command.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command, env=lab.settings.variables))
    os.execvpe(command[0], command, lab.settings.variables)


def _in_new_container(lab: Lab, folder: Path, words: Sequence[str]) -> list[str]:
    client = lab.containers()["client"]
    # --mount is read as a line of CSV, so it takes any name. --volume would misread a colon.
    source = str(folder).replace('"', '""')
    options = [
        *("--rm", "--init", "--interactive", "--security-opt", "no-new-privileges"),
        *("--security-opt", "label=disable"),  # SELinux would deny the folder, unless Docker relabelled its files.
        *("--network", client.network_mode, "--volumes-from", f"{client.id}:ro"),
        *(f"--volume={lab.settings.volume(volume)}:{target}" for volume, target in LASTING_FOLDERS.items()),
        *("--mount", f'type=bind,"source={source}",target={WORK}', "--workdir", WORK),
        *(f"--env={name}={value}" for name, value in client.variables.items() if name != KEY),
        # Docker takes this one from its own environment, because every user of the machine can read a command line.
        f"--env={KEY}",
    ]
    if sys.stdin.isatty() and sys.stdout.isatty():
        options.append("--tty")
    return ["docker", "run", *options, client.image, "/opt/hadoop/libexec/as-hadoop", _owner(lab), *words]


def _owner(lab: Lab) -> str:
    """Tells as-hadoop which IDs make the files that are written to the folder belong to the user."""
    if sys.platform == "win32":
        return WORK
    engine = DockerEngine.ask(lab.settings)
    if engine.rootless:
        return "0:0"
    # Docker Desktop translates IDs, so only the container can see which ones the folder has.
    return WORK if engine.desktop else f"{os.getuid()}:{os.getgid()}"
