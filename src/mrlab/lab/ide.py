"""Opens HDFS's own ports to programs on the host, by starting the service `ide`, and closes them again."""

from mrlab.lab.choices import Choice, forget, recall, remember
from mrlab.lab.compose import PortRefused, compose
from mrlab.lab.containers import container_name
from mrlab.lab.docker import inside_lab, try_docker
from mrlab.lab.ports import why_not_free
from mrlab.lab.problem import command_hint
from mrlab.lab.settings import IDE_PORT, KEY, NAMENODE_PORT, NO_KEY, LabSettings, how_to_set
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher


def open_ports(settings: LabSettings, *, may_replace: bool) -> None:
    """Opens the ports of a running lab, and remembers that. The other services are not touched."""
    if settings.key:
        close_ports(settings)
        raise MrlabError(
            "HDFS is closed to IDEs. The lab has a key that keeps out the other users of this machine, "
            "and HDFS's own ports cannot ask for it.",
            f"To let every user of this machine read and change HDFS, {how_to_set(f'{KEY}={NO_KEY}')}, and run "
            f"{command_hint('up --ide')}.\nOr keep the key, and run your program in {command_hint('shell')}.",
        )
    port = settings.variables.get(IDE_PORT) or recall(settings, Choice.IDE_PORT) or str(NAMENODE_PORT)
    options = ["--wait", "--wait-timeout=120", "--no-deps", "--no-build", *([] if may_replace else ["--no-recreate"])]
    try:
        compose(settings.with_variables({IDE_PORT: port}), "--profile", "ide", "up", *options, "ide")
    except PortRefused as refused:
        _remove_container(settings)
        other_way = "give the lab another MRLAB_PORT_PREFIX"
        if refused.port == int(port):
            other_way = f"{how_to_set(IDE_PORT)}, and write that port in your program"
        raise MrlabError(
            f"HDFS is closed to IDEs, because port {refused.port} is {why_not_free(refused.port, settings)}.",
            f"Stop that, or {other_way}. Then run {command_hint('up --ide')}.",
        ) from None
    except MrlabError:
        _remove_container(settings)
        raise
    remember(settings, Choice.IDE_PORT, port)


def reopen_ports(settings: LabSettings, watcher: Watcher, *, may_replace: bool) -> None:
    """Opens the ports if the user has asked for that before. Jobs do not need them, so a failure is only a note."""
    if recall(settings, Choice.IDE_PORT):
        try:
            open_ports(settings, may_replace=may_replace)
        except MrlabError as error:
            watcher.note(str(error))


def close_ports(settings: LabSettings) -> None:
    forget(settings, Choice.IDE_PORT)
    _remove_container(settings)


def address(settings: LabSettings) -> str | None:
    """Returns HDFS's address for programs on the host, if the ports are open."""
    if inside_lab() or settings.key:
        return None
    found = try_docker(
        "port", container_name(settings.project, "ide"), str(NAMENODE_PORT), variables=settings.variables
    )
    return None if found.returncode else f"hdfs://localhost:{found.stdout.strip().rpartition(':')[2]}"


def _remove_container(settings: LabSettings) -> None:
    try_docker("rm", "--force", container_name(settings.project, "ide"), variables=settings.variables)
