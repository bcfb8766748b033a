"""Builds the image when it is missing, or was built from other files than hadoop/ holds now."""

import io
import re
import subprocess
import tarfile
from collections import deque
from pathlib import PurePosixPath

from mrlab.engines.base import Watcher
from mrlab.engines.cluster.docker import IMAGE_SOURCE, attempt
from mrlab.engines.cluster.problem import typed
from mrlab.engines.cluster.settings import Settings, how_to_set
from mrlab.model.errors import MrlabError
from mrlab.model.paths import LAB_HOME

SOURCE = LAB_HOME / "hadoop"
FREE_DISK = (
    "Free some space: `docker system df` shows what Docker holds. Docker Desktop has its own limit, in Settings."
)

# BuildKit announces a step as "#7 [jars 2/5] RUN mvn …". Unless the step is cached, "#7 0.25 its output" follows.
_STEP = re.compile(r"(#\d+) \[.*?(\S+) +\d+/\d+\] RUN ")
_STEP_OUTPUT = re.compile(r"(#\d+) \d+\.\d+ ")
_DOWNLOADS = (
    (
        "MRLAB_BASE_IMAGE",
        "the base image",
        r"resolve source metadata|pull access denied|failed to (do request|authorize)",
    ),
    ("MRLAB_MAVEN_MIRROR", "Hadoop's jars", r"Could not (transfer|find) artifact|could not be resolved"),
    ("MRLAB_PIP_MIRROR", "Python packages", r"No matching distribution|pip\._vendor\.urllib3"),
    ("MRLAB_APT_MIRROR", "Debian's packages", r"Failed to fetch|Unable to locate package|not have a Release file"),
)


def is_current(settings: Settings) -> bool:
    """Compares contents, not dates, so an image from `docker load` serves a clone of any age."""
    command = ["run", "--rm", "--pull", "never", "--network", "none", "--entrypoint", "tar", settings.image]
    done = subprocess.run(
        ["docker", *command, "-cC", IMAGE_SOURCE, "."],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=settings.variables,
    )
    if done.returncode:
        return False
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        members = ((member.name, archive.extractfile(member)) for member in archive)
        built_from = {PurePosixPath(name): file.read() for name, file in members if file}
    files = (file for file in SOURCE.rglob("*") if file.is_file())
    present = {PurePosixPath(file.relative_to(SOURCE).as_posix()): file.read_bytes() for file in files}
    return _without_litter(built_from) == _without_litter(present)


def exists(settings: Settings) -> bool:
    return attempt("image", "inspect", settings.image, variables=settings.variables).returncode == 0


def build(settings: Settings, watcher: Watcher) -> None:
    command = ["docker", *settings.compose("--progress", "plain", "build")]
    output: deque[str] = deque(maxlen=200)
    stages: dict[str, str] = {}
    told = set()
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=settings.variables,
    ) as process:
        for line in process.stdout or ():
            output.append(line.rstrip())
            if step := _STEP.match(line):
                stages[step[1]] = step[2]
            elif (step := _STEP_OUTPUT.match(line)) and (stage := stages.get(step[1])) and stage not in told:
                told.add(stage)
                watcher.note(f"  building: {stage}")
    if process.returncode:
        raise _build_error(list(output))


def _build_error(output: list[str]) -> MrlabError:
    said = "\n".join(output)
    ending = "\n".join(f"  {line[:200]}" for line in output[-20:])
    if "no space left on device" in said.lower():
        return MrlabError("The image could not be built: Docker's disk is full.", FREE_DISK)
    for variable, what, signs in _DOWNLOADS:
        if sign := re.search(rf"^.*({signs}).*$", said, re.MULTILINE):
            return MrlabError(
                f"The image could not be built: Docker could not download {what}.\n  {sign[0][:400]}",
                f"Check the network, or {how_to_set(variable)} to use a mirror, then run {typed('up')} again.\n"
                ".env.example lists mirrors in China.",
            )
    return MrlabError(f"The image could not be built. The build ended with:\n{ending}", f"Its files are in {SOURCE}.")


def _without_litter(files: dict[PurePosixPath, bytes]) -> dict[PurePosixPath, bytes]:
    """Editors, file managers and Python leave files that are no reason to build."""
    return {
        path: content
        for path, content in files.items()
        if not any(part.startswith(".") or part.endswith("~") or part == "__pycache__" for part in path.parts)
    }
