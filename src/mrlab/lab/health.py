"""Examines the lab, and gives a reason and a fix for everything that is wrong."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mrlab.lab.containers import BASE_SERVICES, Containers, services_for
from mrlab.lab.daemons import Daemons, HdfsStatus, YarnStatus
from mrlab.lab.docker import FREE_DISK, inside_lab, last_lines, try_docker
from mrlab.lab.lab import Lab
from mrlab.lab.problem import Problem, command_hint
from mrlab.lab.settings import LabSettings
from mrlab.lab.workers import count_workers
from mrlab.model.errors import MrlabError

# A DataNode takes no block unless a whole one fits, however small the file.
BLOCK_SIZE = 128 * 1024**2
# A job has about this many files open at once.
_BLOCKS_OF_A_JOB = 4
_KILLED = 137


@dataclass(frozen=True, kw_only=True)
class LabHealth:
    # This gives each service's state in a word or two. It is empty inside the lab, where Docker is out of reach.
    services: dict[str, str]
    containers: Containers
    workers: int = 1
    hdfs: HdfsStatus | None = None
    yarn: YarnStatus | None = None
    problems: list[Problem]


def examine(lab: Lab) -> LabHealth:
    if inside_lab():
        return _ask_hadoop(lab.settings, Containers(), 1)
    containers = lab.containers()
    if not any(container.alive for container in containers.values()):
        problem = Problem("The lab is not running.", f"Start it with {command_hint('up')}.")
        return LabHealth(services={}, containers=containers, problems=[problem])
    return _ask_hadoop(lab.settings, containers, count_workers(lab.settings, containers))


def find_problems(lab: Lab) -> list[Problem]:
    try:
        return examine(lab).problems
    except MrlabError as docker_is_gone:
        return [Problem(docker_is_gone.message, docker_is_gone.advice)]


def _ask_hadoop(settings: LabSettings, containers: Containers, workers: int) -> LabHealth:
    services = {name: _state(containers, name) for name in services_for(workers)} if containers else {}
    stopped = [name for name, state in services.items() if state != "running"]
    problems = list(_stopped_services(settings, containers, stopped))

    # A request to a paused daemon would wait for its whole time-out.
    def may_answer(service: str) -> bool:
        return not {"network", service} & set(stopped)

    daemons = Daemons(settings)
    hdfs = daemons.hdfs() if may_answer("namenode") else None
    yarn = daemons.yarn() if may_answer("resourcemanager") else None
    history = may_answer("historyserver") and daemons.history_answers()
    for service, answer in (("namenode", hdfs), ("resourcemanager", yarn), ("historyserver", history)):
        if may_answer(service) and not answer:
            problems.append(_why_silent(settings, containers, service))
            if services:
                services[service] = "not answering"
    if hdfs:
        problems += _hdfs_problems(hdfs, workers, [name for name in stopped if name.startswith("datanode")])
    if yarn:
        problems += _yarn_problems(yarn, "nodemanager" in stopped)
    if not problems:
        # A master goes on listing a node that has crashed, so only Docker knows that the node is not yet back.
        nodes = (name for name in services if name.startswith(("datanode", "nodemanager")))
        starting = (name for name in nodes if containers[name].starting)
        problems += (Problem(f"{name} is starting.", _wait_or_restart(), workers == 1) for name in starting)
    return LabHealth(
        services=services,
        containers=containers,
        workers=workers,
        hdfs=hdfs,
        yarn=yarn,
        problems=list(dict.fromkeys(problems)),
    )


def _state(containers: Containers, service: str) -> str:
    if service not in containers:
        return "not started"
    container = containers[service]
    if container.state == "running" and containers.is_cut_off(service):
        return "cut off"
    return container.state if container.alive or container.state == "restarting" else "stopped"


def _stopped_services(settings: LabSettings, containers: Containers, stopped: list[str]) -> Iterator[Problem]:
    cut_off = [service for service in stopped if _state(containers, service) == "cut off"]
    for service in stopped:
        if service not in cut_off:
            yield _why_stopped(settings, containers, service)
    if cut_off:
        reason = f"`network` has stopped or restarted, which cut off {', '.join(cut_off)}."
        yield Problem(reason, _start_again(), any(service in BASE_SERVICES for service in cut_off))


def _why_stopped(settings: LabSettings, containers: Containers, service: str) -> Problem:
    kind = service.rstrip("0123456789")
    # A job can do without one node while another of its kind runs.
    needed = not any(containers.is_running(other) for other in containers if other.startswith(kind))
    container = containers.get(service)
    if container is None or container.alive or container.state == "created":
        return Problem(f"{service} is {_state(containers, service)}.", _start_again(), needed)
    if container.out_of_memory:
        fix = f"Give Docker more memory (Docker Desktop: Settings > Resources), then run {command_hint('up')}."
        return Problem(f"{service} was killed for lack of memory.", fix, needed)
    if container.exit_code > 128 or container.exit_code == 0:
        return Problem(
            f"{service} {'was killed' if container.exit_code == _KILLED else 'is stopped'}.", _start_again(), needed
        )

    since = container.started.isoformat()
    done = try_docker("logs", "--since", since, "--tail", "200", container.id, variables=settings.variables)
    log = done.stdout + done.stderr
    if refusal := _refusal(service, log, needed):
        return refusal
    if "No space left on device" in log:
        return _full_disk(f"{service} stopped")
    errors = "\n".join(
        line for line in log.splitlines() if re.search(r"\b(FATAL|ERROR)\b|^[\w.]+(Exception|Error)", line)
    )
    return Problem(
        f"{service} ended with exit code {container.exit_code}:\n{last_lines(errors or log, 3)}",
        f"{_start_again()} `docker logs {container.id[:12]}` has the whole log.",
        needed,
    )


def _refusal(service: str, log: str, blocking: bool = True) -> Problem | None:
    """Returns the reason for which a service refuses to start, if its log gives one. Each try repeats it."""
    lines = list(dict.fromkeys(re.findall(r"^mrlab: (.*)", log, re.MULTILINE)))
    if not lines:
        return None
    return Problem(f"{service} will not start. {' '.join(lines[:-1])}".rstrip(), lines[-1], blocking, permanent=True)


def _why_silent(settings: LabSettings, containers: Containers, service: str) -> Problem:
    # A service that refuses to start is running for a moment each time Docker tries it again.
    if service in containers and containers[service].restarts:
        done = try_docker("logs", "--tail", "20", containers[service].id, variables=settings.variables)
        if refusal := _refusal(service, done.stdout + done.stderr):
            return refusal
    return Problem(f"{service} does not answer.", _wait_or_restart(), service != "historyserver")


def _hdfs_problems(hdfs: HdfsStatus, workers: int, stopped_datanodes: list[str]) -> Iterator[Problem]:
    if hdfs.out_of_disk or (hdfs.nodes and hdfs.free < BLOCK_SIZE):
        yield _full_disk("HDFS takes no more files")
    elif hdfs.nodes and hdfs.free < _BLOCKS_OF_A_JOB * BLOCK_SIZE:
        reason = f"Docker's disk is nearly full: {hdfs.free // 10**6} MB are left, and a job may need more."
        yield Problem(reason, FREE_DISK, blocking=False)

    if "turned on manually" in hdfs.safe_mode:
        yield Problem(
            "HDFS is read-only: safe mode was turned on by hand.",
            f"Turn it off with {command_hint('shell hdfs dfsadmin -safemode leave')}.",
            permanent=True,
        )
    elif not hdfs.nodes:
        if "datanode" not in stopped_datanodes:
            yield Problem("No DataNode has joined HDFS.", _wait_or_restart())
    elif hdfs.safe_mode and not hdfs.out_of_disk:
        yield Problem("HDFS is in safe mode while it starts.", _wait_or_restart())

    # Jobs that do not read these blocks still run.
    if hdfs.missing_blocks and stopped_datanodes:
        yield Problem(
            f"{hdfs.missing_blocks} of HDFS's blocks are stranded on the volume of {' or '.join(stopped_datanodes)}.",
            f"{command_hint(f'up --workers {workers}')} brings them back.",
            blocking=False,
        )
    elif hdfs.missing_blocks and len(hdfs.nodes) >= workers:
        yield Problem(
            f"{hdfs.missing_blocks} of HDFS's blocks are on no DataNode: a DataNode's volume was deleted or replaced.",
            f"{command_hint('shell hdfs fsck /')} names their files. "
            f"Restore the volume, or give those files up with {command_hint('shell hdfs fsck / -delete')}.",
            blocking=False,
        )


def _yarn_problems(yarn: YarnStatus, known_to_be_down: bool) -> Iterator[Problem]:
    none_left = not any(node.state == "RUNNING" for node in yarn.nodes)
    for node in yarn.nodes:
        if node.state != "UNHEALTHY":
            continue
        if re.search(r"space|dirs (are bad|have errors)", node.report):
            yield _full_disk("YARN runs no more tasks")
        else:
            reason = f"The NodeManager of worker {node.worker} is unhealthy: {node.report}"
            yield Problem(reason, _restart(), blocking=none_left, permanent=True)
    if not yarn.nodes and not known_to_be_down:
        yield Problem("No NodeManager has joined YARN.", _wait_or_restart())


def _full_disk(consequence: str) -> Problem:
    return Problem(
        f"Docker's disk is full, so {consequence}.", f"{FREE_DISK} Then run {command_hint('up')}.", permanent=True
    )


def _start_again() -> str:
    return f"Run {command_hint('up')}."


def _restart() -> str:
    return f"Run {command_hint('down')}, then {command_hint('up')}. Your files in HDFS stay."


def _wait_or_restart() -> str:
    return f"If the lab has just started, wait a moment. If not: {command_hint('down')}, then {command_hint('up')}."
