"""Finds out whether replacing the lab's containers would end someone's work."""

from mrlab.lab.containers import Containers
from mrlab.lab.docker import docker
from mrlab.lab.image import SOURCE
from mrlab.lab.settings import LabSettings


def current_activity(settings: LabSettings, containers: Containers) -> str:
    """Describes what the lab is busy with, whoever started it. The result is empty if it is idle or not running."""
    service = next(filter(containers.is_running, ("submitter", "client", "network")), None)
    if service is None:
        return ""
    script = (SOURCE / "libexec/in_use.py").read_text(encoding="utf-8")
    command = ("exec", "--interactive", containers[service].id, "python3", "-")
    return docker(*command, variables=settings.variables, stdin=script)
