"""Remembers what was chosen for a lab, such as its ports, while it has no containers.

Each choice is the label of an empty volume. So it belongs to one Compose project, every checkout and the launcher
without Python see the same value, and nothing is written to a checkout, which may be read-only.
"""

from enum import StrEnum

from mrlab.lab.docker import docker, try_docker
from mrlab.lab.settings import LabSettings


class Choice(StrEnum):
    PORT_PREFIX = "port-prefix"
    IDE_PORT = "ide-port"


def recall(settings: LabSettings, choice: Choice) -> str:
    """Returns an empty string if nothing was chosen."""
    command = ("volume", "inspect", "--format", "{{.Labels.value}}", _volume(settings, choice))
    return try_docker(*command, variables=settings.variables).stdout.strip()


def remember(settings: LabSettings, choice: Choice, value: str) -> None:
    # A volume's labels cannot be changed.
    forget(settings, choice)
    docker("volume", "create", "--label", f"value={value}", _volume(settings, choice), variables=settings.variables)


def forget(settings: LabSettings, *choices: Choice) -> None:
    docker("volume", "rm", "--force", *(_volume(settings, choice) for choice in choices), variables=settings.variables)


def _volume(settings: LabSettings, choice: Choice) -> str:
    return f"{settings.project}_{choice}"
