"""Finds free ports for the lab's web pages, and says what holds a port that is not free."""

import socket
from collections.abc import Iterable

from mrlab.lab.choices import Choice, recall, remember
from mrlab.lab.compose import network_service
from mrlab.lab.docker import try_docker
from mrlab.lab.problem import command_hint
from mrlab.lab.settings import PREFIX, PREFIXES, LabSettings, how_to_set
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

# The search starts above the default lab's 19888, and below the ports that systems give to outgoing connections.
_FIRST_SPARE_PREFIX = 21


def choose_ports(requested: LabSettings, watcher: Watcher) -> LabSettings:
    """Returns the settings with which a stopped lab can start: the user's prefix, or else a free one."""
    settings = requested.with_variables({PREFIX: requested.prefix or recall(requested, Choice.PORT_PREFIX)})
    taken = next((port for port in published_ports(settings) if not is_free(port)), None)
    return settings if taken is None else move_from(taken, requested, settings, watcher)


def move_from(taken: int, requested: LabSettings, settings: LabSettings, watcher: Watcher) -> LabSettings:
    """Returns the settings with the next free prefix, which the lab keeps. A prefix that the user set never moves."""
    ports = published_ports(settings)
    later = range(int(settings.prefix) + 1 if settings.prefix else _FIRST_SPARE_PREFIX, PREFIXES.stop)
    free = next((prefix for prefix in later if prefix_is_free(prefix, ports)), None)
    if requested.prefix or free is None:
        raise MrlabError(
            f"The lab needs port {taken}, which is {why_not_free(taken, settings)}.",
            f"Stop that, or move the lab: {how_to_set(f'{PREFIX}={free}' if free else PREFIX)}, "
            f"and run {command_hint('up')}.",
        )
    remember(settings, Choice.PORT_PREFIX, str(free))
    watcher.note(
        f"Port {taken} is {why_not_free(taken, settings)}. From now on the lab's ports begin with {free}: "
        f"YARN is on {free}088, and HDFS on {free}{settings.hadoop.hdfs_port % 1000:03}."
    )
    return settings.with_variables({PREFIX: str(free)})


def published_ports(settings: LabSettings) -> list[int]:
    return [int(port["published"]) for port in network_service(settings)["ports"]]


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def prefix_is_free(prefix: int, ports: Iterable[int]) -> bool:
    return all(is_free(prefix * 1000 + port % 1000) for port in ports)


def why_not_free(port: int, settings: LabSettings) -> str:
    import psutil

    listing = try_docker("ps", "--filter", f"publish={port}", "--format", "{{.Names}}", variables=settings.variables)
    if names := listing.stdout.split():
        return f"taken by the container {names[0]}"
    try:
        for connection in psutil.net_connections("tcp"):
            if connection.pid and connection.laddr and connection.laddr.port == port:
                return f"taken by {psutil.Process(connection.pid).name()} (process {connection.pid})"
    except psutil.Error:
        pass  # macOS shows other processes' ports to root alone.
    return "taken by another program, or reserved by the system"
