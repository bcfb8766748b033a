"""Which lab is meant: its Compose project, ports and image."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from mrlab.model.errors import UsageError
from mrlab.model.paths import LAB_HOME

COMPOSE_FILE = LAB_HOME / "docker-compose.yml"
ENV_FILE = LAB_HOME / ".env"
PREFIX = "MRLAB_PORT_PREFIX"
PREFIXES = range(10, 65)

# Hadoop's usual ports. A prefix replaces their thousands.
HDFS_PORT = 50070
YARN_PORT = 8088
HISTORY_PORT = 19888
FIRST_DATANODE_PORT = 50075
FIRST_NODEMANAGER_PORT = 8042


@dataclass(frozen=True)
class Settings:
    # What Compose is run with: the process's variables over those of .env.
    variables: Mapping[str, str]

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        settings = cls({**_saved_variables(), **os.environ, **environment})
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", settings.project):
            raise UsageError(
                f"COMPOSE_PROJECT_NAME is {settings.project!r}, which Docker Compose does not accept.",
                "Use lowercase letters, digits, - and _, and begin with a letter or a digit.",
            )
        if settings.prefix and settings.prefix not in map(str, PREFIXES):
            raise UsageError(
                f"{PREFIX} must be a number from {PREFIXES[0]} to {PREFIXES[-1]}, not {settings.prefix!r}.",
                "It replaces the thousands of each port: 21 gives 21088 and 21070.",
            )
        return settings

    @property
    def project(self) -> str:
        return self.variables.get("COMPOSE_PROJECT_NAME") or "mrlab"

    @property
    def prefix(self) -> str:
        return self.variables.get(PREFIX, "")

    @property
    def image(self) -> str:
        return self.variables.get("MRLAB_IMAGE") or "mrlab-hadoop:2.10.2"

    def with_prefix(self, prefix: str) -> Self:
        return replace(self, variables={**self.variables, PREFIX: prefix})

    def url(self, usual_port: int) -> str:
        return f"http://localhost:{f'{self.prefix}{usual_port % 1000:03}' if self.prefix else usual_port}"

    def compose(self, *words: str) -> list[str]:
        """What follows `docker`. The project and its files are always named, so no other project is touched."""
        files = [word for file in self._compose_files() for word in ("--file", str(file))]
        return ["compose", "--project-name", self.project, *files, *words]

    def _compose_files(self) -> list[Path]:
        separator = self.variables.get("COMPOSE_PATH_SEPARATOR") or os.pathsep
        chosen = [LAB_HOME / name for name in self.variables.get("COMPOSE_FILE", "").split(separator)]
        # A COMPOSE_FILE that was exported for some other project is not meant for the lab.
        if chosen[0].resolve() == COMPOSE_FILE:
            return chosen
        return [COMPOSE_FILE, *LAB_HOME.glob("docker-compose.override.yml")]


def how_to_set(name: str) -> str:
    return f"set {name} in {ENV_FILE} or in your environment"


def _saved_variables() -> dict[str, str]:
    if not ENV_FILE.is_file():
        return {}
    from dotenv import dotenv_values

    try:
        return {name: value or "" for name, value in dotenv_values(ENV_FILE, encoding="utf-8-sig").items()}
    except UnicodeDecodeError:
        raise UsageError(f"{ENV_FILE} is not UTF-8 text.", "Save it again as UTF-8.") from None
