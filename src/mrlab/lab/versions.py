"""The versions of Hadoop that the lab can run. hadoop/versions/ holds what sets each one apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from mrlab.model.errors import UsageError
from mrlab.paths import LAB_HOME

# The user chooses the version with this variable, and each image sets it to its own.
HADOOP = "MRLAB_HADOOP"
DEFAULT = "2"


@dataclass(frozen=True)
class HadoopVersion:
    major: str
    # These make docker-compose.yml describe this version.
    variables: Mapping[str, str] = field(repr=False, compare=False)

    def __str__(self) -> str:
        return f"Hadoop {self.release}"

    @property
    def release(self) -> str:
        return self.variables["MRLAB_HADOOP_RELEASE"]

    @property
    def volume_suffix(self) -> str:
        return self.variables["MRLAB_VOLUME_SUFFIX"]

    @property
    def hdfs_port(self) -> int:
        return int(self.variables["MRLAB_HDFS_THOUSANDS"] + self.variables["MRLAB_NAMENODE_PAGE"])

    @property
    def first_datanode_port(self) -> int:
        return int(self.variables["MRLAB_HDFS_THOUSANDS"] + self.variables["MRLAB_FIRST_DATANODE_PAGE"])

    @property
    def streaming_jar(self) -> str:
        return f"/opt/hadoop/share/hadoop/tools/lib/hadoop-streaming-{self.release}.jar"


def version_in(variables: Mapping[str, str]) -> HadoopVersion:
    """Returns the version that the user's, a container's or an image's variables name."""
    name = variables.get(HADOOP) or DEFAULT
    for version in all_versions():
        if name in (version.major, version.release):
            return version
    choices = " or ".join(f"{version.major} (for {version})" for version in all_versions())
    raise UsageError(f"{HADOOP} must be {choices}, not {name!r}.")


@cache
def all_versions() -> list[HadoopVersion]:
    versions = []
    for file in sorted((LAB_HOME / "hadoop/versions").glob("[0-9].env")):
        # Every run on the lab reads these, and importing python-dotenv would take longer than that.
        lines = (line for line in file.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))
        versions.append(HadoopVersion(file.stem, dict(line.partition("=")[::2] for line in lines)))
    return versions
