"""A container of its own in the cluster, with one folder of the host's."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from mrlab.engines.base import Watcher
from mrlab.engines.cluster.docker import inside_lab
from mrlab.engines.cluster.lab import Lab
from mrlab.engines.cluster.preflight import DockerEngine
from mrlab.model.errors import MrlabError

WORK = "/work"


def run_shell(lab: Lab, watcher: Watcher, folder: Path, words: Sequence[str]) -> NoReturn:
    """This process ends as the command does."""
    try:
        lab.ensure_running(watcher)
    except MrlabError as error:
        # The fix may well be a command to type here, such as the one that ends safe mode.
        if not lab.containers().is_running("client"):
            raise
        watcher.note(error.message)
    command = list(words) if inside_lab() else _in_new_container(lab, folder, words)
    if sys.platform == "win32":
        # Windows has no exec. Ctrl-C is for the command.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command, env=lab.settings.variables))
    os.execvpe(command[0], command, lab.settings.variables)


def _in_new_container(lab: Lab, folder: Path, words: Sequence[str]) -> list[str]:
    client = lab.containers()["client"]
    # --mount is read as a line of CSV, so it takes any name. --volume would stumble over a colon.
    source = str(folder).replace('"', '""')
    options = [
        *("--rm", "--init", "--interactive", "--security-opt", "no-new-privileges"),
        *("--network", client.network_mode, "--volumes-from", f"{client.id}:ro"),
        *("--mount", f'type=bind,"source={source}",target={WORK}', "--workdir", WORK),
        *(word for variable in (*client.variables, "HOME=/tmp") for word in ("--env", variable)),
    ]
    if sys.stdin.isatty() and sys.stdout.isatty():
        options.append("--tty")
    # Files written to the folder must belong to the user. Docker Desktop and a rootless engine see to that themselves.
    if sys.platform != "win32":
        engine = DockerEngine.ask(lab.settings)
        if not engine.rootless and not engine.desktop:
            options += ["--user", f"{os.getuid()}:{os.getgid()}"]
    return ["docker", "run", *options, client.image, *words]
