"""Counts and removes workers. A worker belongs to the lab for as long as its volume holds a DataNode's storage."""

import re
import time

from mrlab.lab.containers import Containers, container_name, worker_services
from mrlab.lab.daemons import Daemons
from mrlab.lab.docker import docker, try_docker
from mrlab.lab.problem import command_hint
from mrlab.lab.settings import LabSettings
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

STALL_SECONDS = 120


def profiles(workers: int) -> list[str]:
    return [word for number in range(2, workers + 1) for word in ("--profile", f"worker{number}")]


def count_workers(settings: LabSettings, containers: Containers) -> int:
    """Counts containers, and the volumes that the NameNode's container sees, since `down` removes the containers."""
    names = list(containers)
    if containers.is_running("namenode"):
        listing = ("exec", containers["namenode"].id, "sh", "-c", "ls -d /data/datanode*/data")
        names += try_docker(*listing, variables=settings.variables).stdout.split()
    return max(map(int, re.findall(r"\d+", " ".join(names))), default=1)


def retire_workers(settings: LabSettings, watcher: Watcher, *, keep: int, had: int) -> None:
    """Decommissions workers. A worker is emptied only when all of its blocks are on those that stay."""
    watcher.note(f"Copying the blocks of {had - keep} of the {had} workers to the rest.")
    daemons = Daemons(settings)
    hdfs = daemons.hdfs()
    leaving = {node.address for node in hdfs.nodes if node.worker > keep} if hdfs else set()
    try:
        _exclude(settings, leaving)
        _wait_until_retired(daemons, leaving, had - keep)
    except BaseException:
        _exclude(settings, set())
        raise

    def compose(*words: str) -> None:
        docker(*settings.compose(*profiles(had), *words), variables=settings.variables, timeout=STALL_SECONDS)

    compose("rm", "--stop", "--force", *worker_services(keep + 1, had))
    for number in range(keep + 1, had + 1):
        compose("run", "--rm", "--no-deps", "--no-TTY", f"datanode{number}", "rm", "-rf", "/data/datanode/data")
    # Only a restart makes the NameNode forget them. If their exclusion just ended, it would count on their copies
    # again.
    docker("restart", container_name(settings.project, "namenode"), variables=settings.variables)


def _exclude(settings: LabSettings, addresses: set[str]) -> None:
    script = 'printf "%s\\n" "$@" >/tmp/excluded-datanodes && hdfs dfsadmin -refreshNodes'
    namenode = container_name(settings.project, "namenode")
    docker("exec", namenode, "sh", "-c", script, "sh", *addresses, variables=settings.variables)


def _wait_until_retired(daemons: Daemons, leaving: set[str], count: int) -> None:
    waiting, deadline = None, time.monotonic() + STALL_SECONDS
    while time.monotonic() < deadline:
        if hdfs := daemons.hdfs():
            if sum(node.retired and node.address in leaving for node in hdfs.nodes) == count:
                return
            if hdfs.under_replicated_blocks != waiting:
                waiting, deadline = hdfs.under_replicated_blocks, time.monotonic() + STALL_SECONDS
        time.sleep(0.5)
    raise MrlabError(
        f"HDFS copied no block in {STALL_SECONDS} s, so the lab keeps all of its workers.",
        "A file that is still being written cannot move. "
        f"{command_hint('status')} shows the running jobs and the free space.",
    )
