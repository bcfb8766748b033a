"""Starts, repairs, stops and empties the lab. One process at a time does so for each project."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from mrlab.engines.base import Watcher
from mrlab.engines.cluster import image, preflight
from mrlab.engines.cluster.containers import MAX_WORKERS, Containers, services_for
from mrlab.engines.cluster.docker import attempt, docker, inside_lab, last_lines
from mrlab.engines.cluster.health import Report
from mrlab.engines.cluster.lab import Lab
from mrlab.engines.cluster.problem import typed
from mrlab.engines.cluster.readiness import START_SECONDS, wait_until_ready
from mrlab.engines.cluster.settings import Settings
from mrlab.engines.cluster.workers import count_workers, profiles, retire_workers
from mrlab.model.errors import MrlabError, UsageError


def repair(lab: Lab, watcher: Watcher) -> None:
    """Starts what is not running, and leaves alone what is: another job may be using it."""
    with _lock(lab.asked, watcher):
        containers = lab.containers()
        if not all(map(containers.is_running, services_for(count_workers(lab.asked, containers)))):
            _start(lab, watcher, 1, refresh=containers.prefix is None)
        for problem in wait_until_ready(lab, watcher).problems:
            watcher.note(f"{problem.reason} {problem.fix}")


def up(lab: Lab, watcher: Watcher, workers: int | None = None) -> Report:
    """Also takes in changes to hadoop/ and the Compose file. Without `workers`, the lab keeps those that it has."""
    with _lock(lab.asked, watcher):
        # Workers that leave start too, to hand over their blocks.
        _start(lab, watcher, workers or 1, refresh=True)
        report = wait_until_ready(lab, watcher)
        if workers and workers < report.workers:
            retire_workers(lab.settings, watcher, keep=workers, had=report.workers)
            report = wait_until_ready(lab, watcher)
        return report


def down(lab: Lab, watcher: Watcher, *, delete_data: bool = False) -> None:
    with _lock(lab.asked, watcher):
        if delete_data:
            kill(lab)
        _unpause(lab.asked, lab.containers())
        _compose(lab.asked, MAX_WORKERS, "down", *(["--volumes"] if delete_data else []))


def kill(lab: Lab) -> None:
    """Quicker than to stop the daemons, for when their data is about to be deleted."""
    if containers := lab.containers():
        attempt("kill", *(container.id for container in containers.values()), variables=lab.asked.variables)


def lock_file(name: str) -> Path:
    return platformdirs.user_cache_path("mrlab", appauthor=False, ensure_exists=True) / f"{name}.lock"


def ensure_image(settings: Settings, engine: preflight.DockerEngine, watcher: Watcher) -> None:
    if image.is_current(settings):
        return
    if image.exists(settings):
        watcher.note(f"{image.SOURCE} has changed. Building the image again.")
    else:
        engine.check_disk(preflight.DISK_TO_BUILD, "building the image")
        watcher.note("Building the Hadoop image. This happens once, and takes a few minutes.")
    image.build(settings, watcher)


@contextmanager
def _lock(settings: Settings, watcher: Watcher) -> Iterator[None]:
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


def _start(lab: Lab, watcher: Watcher, workers: int, *, refresh: bool) -> None:
    engine = preflight.DockerEngine.ask(lab.asked)
    engine.check(workers)
    containers = lab.containers()
    settings = lab.settings
    if containers.prefix is None:
        preflight.check_ports(settings)
        engine.check_disk(preflight.DISK_TO_START, "the lab")
    elif settings.prefix != lab.asked.prefix and lab.asked.prefix:
        watcher.note(f"The lab already runs on other ports, and stays there until {typed('down')}.")
    if refresh:
        ensure_image(settings, engine, watcher)

    workers = max(workers, count_workers(settings, containers))
    if absent := [service for service in services_for(workers) if not containers.is_running(service)]:
        watcher.note(f"Starting {'the lab' if 'network' in absent else ', '.join(absent)}.")
    _unpause(settings, containers)
    # A second round starts the workers that `down` removed, and mends what the first has cut off.
    for _ in range(2):
        # Docker waits up to a minute before it tries again a container that keeps failing.
        stuck = [name for name in containers if containers.is_cut_off(name) or containers[name].state == "restarting"]
        if stuck:
            _compose(settings, MAX_WORKERS, "rm", "--stop", "--force", *stuck)
        _compose(settings, workers, "up", "--detach", "--no-build", *([] if refresh else ["--no-recreate"]))
        containers = lab.containers()
        workers = count_workers(settings, containers)
        if all(name in containers and not containers.is_cut_off(name) for name in services_for(workers)):
            break


def _unpause(settings: Settings, containers: Containers) -> None:
    if paused := [container.id for container in containers.values() if container.state == "paused"]:
        docker("unpause", *paused, variables=settings.variables)


def _compose(settings: Settings, workers: int, *words: str) -> None:
    done = attempt(*settings.compose(*profiles(workers), *words), variables=settings.variables, timeout=START_SECONDS)
    if "no space left on device" in done.stderr.lower():
        raise MrlabError("Docker's disk is full.", image.FREE_DISK)
    if done.returncode:
        raise MrlabError(f"`docker compose {words[0]}` failed.", last_lines(done.stderr, 3))
