"""Workers beyond the first. One belongs to the lab for as long as its volume holds a DataNode's storage."""

import re
import time

from mrlab.engines.base import Watcher
from mrlab.engines.cluster.containers import Containers, container_name, worker_services
from mrlab.engines.cluster.daemons import Daemons
from mrlab.engines.cluster.docker import attempt, docker
from mrlab.engines.cluster.problem import typed
from mrlab.engines.cluster.settings import Settings
from mrlab.model.errors import MrlabError

STALL_SECONDS = 120


def profiles(workers: int) -> list[str]:
    return [word for number in range(2, workers + 1) for word in ("--profile", f"worker{number}")]


def count_workers(settings: Settings, containers: Containers) -> int:
    """`down` removes a worker's containers. The NameNode's container, once it runs, can see every worker's volume."""
    names = list(containers)
    if containers.is_running("namenode"):
        listing = ("exec", containers["namenode"].id, "sh", "-c", "ls -d /data/datanode*/data")
        names += attempt(*listing, variables=settings.variables).stdout.split()
    return max(map(int, re.findall(r"\d+", " ".join(names))), default=1)


def retire_workers(settings: Settings, watcher: Watcher, *, keep: int, had: int) -> None:
    """Hadoop's own decommissioning. A worker is emptied only when all of its blocks are on those that stay."""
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
    # Only a restart makes it forget them. Merely to end their exclusion would let it count on their copies again.
    docker("restart", container_name(settings.project, "namenode"), variables=settings.variables)


def _exclude(settings: Settings, addresses: set[str]) -> None:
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
        f"A file that is still being written cannot move. {typed('status')} shows the running jobs and the free space.",
    )
