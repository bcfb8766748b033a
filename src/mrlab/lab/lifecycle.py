"""Starts, repairs, stops and empties the lab. One process at a time does so for each project."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mrlab.lab import ide, image, ports, preflight
from mrlab.lab.activity import current_activity
from mrlab.lab.compose import ALL_PROFILES, PortRefused, compose
from mrlab.lab.containers import Containers, services_for
from mrlab.lab.docker import docker, inside_lab, try_docker
from mrlab.lab.health import LabHealth
from mrlab.lab.key import new_key
from mrlab.lab.lab import Lab
from mrlab.lab.problem import command_hint
from mrlab.lab.readiness import wait_until_ready
from mrlab.lab.settings import KEY, LabSettings, how_to_set
from mrlab.lab.versions import HADOOP
from mrlab.lab.workers import count_workers, profiles, retire_workers
from mrlab.model.errors import MrlabError, UsageError
from mrlab.watcher import Watcher

# The other volumes hold what the user wrote in the shell, which a reset keeps.
_HADOOP_VOLUMES = ("namenode", "datanode", "datanode2", "datanode3", "datanode4", "logs", "settings", "cache")


def ensure_running(lab: Lab, watcher: Watcher) -> None:
    """Returns when the lab can run a job. A healthy lab costs one call to Docker."""
    wanted = lab.requested.hadoop
    if inside_lab():
        if not Path(wanted.streaming_jar).exists():
            raise UsageError(f"A container of the lab cannot change the lab to {wanted}.", "Do that on the host.")
    elif not lab.is_ready():
        repair(lab, watcher)


def repair(lab: Lab, watcher: Watcher) -> None:
    """Starts the services that are not running. It leaves the others alone, since a job may be using them."""
    if inside_lab():
        return
    with _lock(lab.requested, watcher):
        containers = _stop_other_version(lab, watcher)
        if not all(map(containers.is_running, services_for(count_workers(lab.requested, containers)))):
            # A lab that an earlier release started has no submitter, and its image could not run one.
            _start(lab, watcher, 1, refresh=containers.prefix is None or "submitter" not in containers)
            ide.reopen_ports(lab.settings, watcher, may_replace=containers.prefix is None)
        for problem in wait_until_ready(lab, watcher).problems:
            watcher.note(f"{problem.reason} {problem.fix}")


def up(lab: Lab, watcher: Watcher, workers: int | None = None, for_ide: bool | None = None) -> LabHealth:
    """Starts the lab with the current hadoop/ and Compose file. None for an option keeps what the lab has."""
    with _lock(lab.requested, watcher):
        _stop_other_version(lab, watcher)
        if for_ide is False:
            ide.close_ports(lab.requested)
        # Workers that are to be removed start too, so that they can hand over their blocks.
        activity = _start(lab, watcher, workers or 1, refresh=True)
        report = wait_until_ready(lab, watcher)
        if for_ide:
            ide.open_ports(lab.settings, may_replace=not activity)
        else:
            ide.reopen_ports(lab.settings, watcher, may_replace=not activity)
        if workers and workers < report.workers:
            if activity:
                raise MrlabError(
                    f"The lab keeps its {report.workers} workers, because it is in use ({activity}).",
                    "Run this command again when that has ended.",
                )
            retire_workers(lab.settings, watcher, keep=workers, had=report.workers)
            report = wait_until_ready(lab, watcher)
        return report


def down(lab: Lab, watcher: Watcher, *, delete_data: bool = False) -> None:
    """Stops the lab, whichever version it runs. Deleting one version's data leaves the other version running."""
    with _lock(lab.requested, watcher):
        containers = lab.containers()
        if not delete_data:
            _remove_containers(lab.requested, containers)
            return
        if lab.settings.hadoop == lab.requested.hadoop:
            kill(lab)
            _remove_containers(lab.requested, lab.containers())
        elif left_over := [each.id for each in containers.values() if each.hadoop == lab.requested.hadoop]:
            docker("rm", "--force", *left_over, variables=lab.requested.variables)
        volumes = map(lab.requested.volume, _HADOOP_VOLUMES)
        docker("volume", "rm", "--force", *volumes, variables=lab.requested.variables)


def kill(lab: Lab) -> None:
    """Kills the containers. That is quicker than stopping them, and is for data that is about to be deleted."""
    if containers := lab.containers():
        try_docker("kill", *(container.id for container in containers.values()), variables=lab.requested.variables)


def lock_file(name: str) -> Path:
    import platformdirs

    return platformdirs.user_cache_path("mrlab", appauthor=False, ensure_exists=True) / f"{name}.lock"


def ensure_image(settings: LabSettings, watcher: Watcher) -> str:
    """Returns the image's name, after building it if it is missing or out of date.

    A current image costs one call to Docker. If Docker cannot be used, the error says why.
    """
    if image.is_current(settings):
        return settings.image
    engine = preflight.DockerEngine.ask(settings)
    engine.check(1)
    if image.exists(settings):
        watcher.note(f"{image.SOURCE} has changed. Building the image again.")
    else:
        engine.check_disk(preflight.DISK_TO_BUILD, "building the image")
        watcher.note("Building the Hadoop image. This happens once, and takes a few minutes.")
    image.build(settings, watcher)
    return settings.image


@contextmanager
def _lock(settings: LabSettings, watcher: Watcher) -> Iterator[None]:
    from filelock import FileLock, Timeout

    if inside_lab():
        raise UsageError("A container of the lab cannot start or stop the lab.", "Run this command on the host.")
    lock = FileLock(lock_file(f"project-{settings.project}"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        watcher.note("Waiting for another mrlab, which is starting or stopping the lab.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _stop_other_version(lab: Lab, watcher: Watcher) -> Containers:
    """Removes the lab's containers if any has another Hadoop than the requested one. Returns those that remain."""
    containers = lab.containers()
    wanted = lab.requested.hadoop
    other = next((each.hadoop for each in containers.values() if each.hadoop != wanted), None)
    if other is None:
        return containers
    if activity := current_activity(lab.settings, containers):
        raise MrlabError(
            f"The lab cannot change from {other} to {wanted}, because it is in use ({activity}).",
            f"Wait for that to end, or end it with {command_hint('down')}. To stay on {other}, "
            f"{how_to_set(f'{HADOOP}={other.major}')}.",
        )
    # If the image cannot be built, the user still has the lab that runs.
    ensure_image(lab.requested, watcher)
    watcher.note(f"Changing from {other} to {wanted}. Each keeps its own files in HDFS.")
    _remove_containers(lab.requested, containers)
    return lab.containers()


def _remove_containers(settings: LabSettings, containers: Containers) -> None:
    _unpause(settings, containers)
    compose(settings, *ALL_PROFILES, "down")


def _start(lab: Lab, watcher: Watcher, workers: int, *, refresh: bool) -> str:
    """Starts the missing services, and returns what the lab was busy with.

    With `refresh`, it also replaces the containers whose image or settings have changed, unless the lab is busy.
    """
    engine = preflight.DockerEngine.ask(lab.requested)
    engine.check(workers)
    containers = lab.containers()
    settings = lab.settings
    if containers.prefix is None:
        settings = ports.choose_ports(lab.requested, watcher)
        engine.check_disk(preflight.DISK_TO_START, "the lab")
    elif settings.prefix != lab.requested.prefix and lab.requested.prefix:
        watcher.note(f"The lab already runs on other ports, and stays there until {command_hint('down')}.")
    if refresh:
        ensure_image(settings, watcher)
    _unpause(settings, containers)

    containers = lab.containers()
    activity = current_activity(settings, containers) if refresh else ""
    if activity:
        watcher.note(
            f"The lab is in use ({activity}), so nothing is restarted. "
            f"To apply any changes, run {command_hint('up')} later."
        )
    may_replace = refresh and not activity
    if may_replace:
        key = lab.requested.variables.get(KEY) or settings.variables.get(KEY) or new_key()
        settings = settings.with_variables({KEY: key})
    workers = max(workers, count_workers(settings, containers))
    if absent := [service for service in services_for(workers) if not containers.is_running(service)]:
        watcher.note(f"Starting {'the lab' if 'network' in absent else ', '.join(absent)}.")
    while True:
        try:
            _start_services(lab, settings, workers, may_replace=may_replace)
        except PortRefused as refused:
            # A port can look free from here and not be: WSL does not see those that Windows has reserved.
            settings = ports.move_from(refused.port, lab.requested, settings, watcher)
        else:
            return activity


def _start_services(lab: Lab, settings: LabSettings, workers: int, *, may_replace: bool) -> None:
    containers = lab.containers()
    # A second pass starts the workers that `down` removed, and reconnects the services that the first pass cut off.
    for _ in range(2):
        # Docker waits up to a minute before it tries again a container that keeps failing.
        stuck = [name for name in containers if containers.is_cut_off(name) or containers[name].state == "restarting"]
        if stuck:
            compose(settings, *ALL_PROFILES, "rm", "--stop", "--force", *stuck)
        compose(
            settings, *profiles(workers), "up", "--detach", "--no-build", *([] if may_replace else ["--no-recreate"])
        )
        containers = lab.containers()
        workers = count_workers(settings, containers)
        if all(name in containers and not containers.is_cut_off(name) for name in services_for(workers)):
            break


def _unpause(settings: LabSettings, containers: Containers) -> None:
    if paused := [container.id for container in containers.values() if container.state == "paused"]:
        docker("unpause", *paused, variables=settings.variables)
