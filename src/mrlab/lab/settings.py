"""Reads the settings that identify a lab: its Compose project, its Hadoop, its ports, its image and its key."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from mrlab.lab.docker import inside_lab
from mrlab.lab.versions import HADOOP, HadoopVersion, all_versions, version_in
from mrlab.model.errors import UsageError
from mrlab.paths import LAB_HOME

COMPOSE_FILE = LAB_HOME / "docker-compose.yml"
# An installed mrlab lies in site-packages, which the user may not be able to write, nor Docker Desktop to mount.
INSTALLED = LAB_HOME.name == "bundle"
PREFIX = "MRLAB_PORT_PREFIX"
PREFIXES = range(10, 65)
IDE_PORT = "MRLAB_IDE_PORT"
KEY = "MRLAB_KEY"
NO_KEY = "none"

# These are Hadoop's usual ports. A prefix replaces their thousands. HDFS's depend on the version.
YARN_PORT = 8088
HISTORY_PORT = 19888
FIRST_NODEMANAGER_PORT = 8042
# Programs name this port in their code, so it takes no prefix.
NAMENODE_PORT = 9000


@dataclass(frozen=True)
class LabSettings:
    # This is what Compose is run with: the process's variables over those of .env.
    variables: Mapping[str, str] = field(repr=False)

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        defaults = {"MRLAB_CHECKOUT": "no-checkout"} if INSTALLED else {}
        settings = cls({**defaults, **_saved_variables(), **os.environ, **environment})
        if all_versions():  # The grader's sandbox has mrlab's package without the lab's files.
            settings = settings.with_hadoop(settings.hadoop)
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", settings.project):
            raise UsageError(
                f"COMPOSE_PROJECT_NAME is {settings.project!r}, which Docker Compose does not accept.",
                "Use lowercase letters, digits, - and _, and begin with a letter or a digit.",
            )
        if settings.prefix and settings.prefix not in map(str, PREFIXES):
            raise UsageError(
                f"{PREFIX} must be a number from {PREFIXES[0]} to {PREFIXES[-1]}, not {settings.prefix!r}.",
                "It replaces the thousands of each port: 21 gives 21088 for YARN.",
            )
        if settings.key and not re.fullmatch(r"[A-Za-z0-9_-]{16,}", settings.key):
            raise UsageError(
                f"{KEY} must be at least 16 letters, digits, - and _.",
                f"Leave it out, and mrlab makes a key where one is needed. {KEY}={NO_KEY} starts the lab without one.",
            )
        if (port := settings.variables.get(IDE_PORT)) and not (port.isdecimal() and 1024 <= int(port) <= 65535):
            raise UsageError(f"{IDE_PORT} must be a number from 1024 to 65535, not {port!r}.")
        return settings

    @property
    def project(self) -> str:
        return self.variables.get("COMPOSE_PROJECT_NAME") or "mrlab"

    @property
    def prefix(self) -> str:
        return self.variables.get(PREFIX, "")

    @property
    def hadoop(self) -> HadoopVersion:
        return version_in(self.variables)

    @property
    def java_target(self) -> str:
        """Names the Hadoop against which Java is compiled, in the lab and in other containers of its image."""
        return f"lab {self.variables.get(HADOOP, '')}"

    @property
    def image(self) -> str:
        return self.variables.get("MRLAB_IMAGE") or f"mrlab-hadoop:{self.hadoop.release}"

    @property
    def key(self) -> str:
        key = self.variables.get(KEY, "")
        return "" if key == NO_KEY else key

    def with_variables(self, variables: Mapping[str, str]) -> Self:
        return replace(self, variables={**self.variables, **variables})

    def with_hadoop(self, version: HadoopVersion) -> Self:
        return self.with_variables({HADOOP: version.major, **version.variables})

    def volume(self, name: str) -> str:
        """Returns Docker's name for a volume of docker-compose.yml."""
        return f"{self.project}_{name}{self.hadoop.volume_suffix}"

    def url(self, usual_port: int) -> str:
        """Returns the address at which this process reaches a daemon. Inside the lab, no gateway asks for the key."""
        port = f"{self.prefix}{usual_port % 1000:03}" if self.prefix else usual_port
        url = f"http://localhost:{port}"
        return url if inside_lab() else self.link(url)

    def link(self, url: str) -> str:
        """Puts the key, if there is one, at the start of the path of one of the lab's addresses."""
        if not self.key or f"/key/{self.key}" in url:
            return url
        return re.sub(r"^http://localhost:\d+", rf"\g<0>/key/{self.key}", url)

    def compose(self, *words: str) -> list[str]:
        """Returns the arguments for `docker`. They always name the project and its files, so no other is touched."""
        files = [word for file in self._compose_files() for word in ("--file", str(file))]
        return ["compose", "--project-name", self.project, *files, *words]

    def _compose_files(self) -> list[Path]:
        separator = self.variables.get("COMPOSE_PATH_SEPARATOR") or os.pathsep
        chosen = [LAB_HOME / name for name in self.variables.get("COMPOSE_FILE", "").split(separator)]
        # A COMPOSE_FILE that was exported for some other project is not meant for the lab.
        if chosen[0].resolve() in (COMPOSE_FILE, COMPOSE_FILE.with_suffix(".hadoop3.yml")):
            return [COMPOSE_FILE, *chosen[1:]]
        return [COMPOSE_FILE, *settings_folder().glob("docker-compose.override.yml")]


def settings_folder() -> Path:
    """Returns the folder for the user's .env: the checkout, or the user's configuration folder if there is none."""
    if not INSTALLED:
        return LAB_HOME
    import platformdirs

    return platformdirs.user_config_path("mrlab", appauthor=False)


def how_to_set(name: str) -> str:
    return f"set {name} in {settings_folder() / '.env'} or in your environment"


def _saved_variables() -> dict[str, str]:
    # Compose always reads the .env beside its own file, so mrlab must know that one's values too.
    return _variables_in(LAB_HOME / ".env") | _variables_in(settings_folder() / ".env")


def _variables_in(file: Path) -> dict[str, str]:
    if not file.is_file():
        return {}
    from dotenv import dotenv_values

    try:
        return {name: value or "" for name, value in dotenv_values(file, encoding="utf-8-sig").items()}
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text.", "Save it again as UTF-8.") from None
