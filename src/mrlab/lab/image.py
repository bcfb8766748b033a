"""Builds the image when it is missing, or was built from other files than hadoop/ holds now."""

import hashlib
import io
import json
import re
import subprocess
import tarfile
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from mrlab.lab.build_failures import explain_failure
from mrlab.lab.compose import network_service
from mrlab.lab.docker import IMAGE_SOURCE, try_docker
from mrlab.lab.settings import LabSettings
from mrlab.lab.versions import version_in
from mrlab.model.errors import UsageError
from mrlab.paths import LAB_HOME, cached
from mrlab.watcher import Watcher

SOURCE = LAB_HOME / "hadoop"

# The files of editors, file managers and Python are no reason to build again.
_STRAY_FILE = re.compile(r"(^|/)(\.|__pycache__/)|~(/|$)")
# BuildKit announces a step as "#7 [jars 2/5] RUN mvn …". Unless the step is cached, "#7 0.25 its output" follows.
_STEP = re.compile(r"(#\d+) \[.*?([^\s[]+) +\d+/\d+\] RUN ")
_STEP_OUTPUT = re.compile(r"(#\d+) \d+\.\d+ ")
# Without Buildx, Docker's older builder prints this line as each stage begins.
_OLD_BUILDERS_STAGE = re.compile(r"Step \d+/\d+ : FROM \S+ AS (\S+)")


def is_current(settings: LabSettings) -> bool:
    """Compares contents, not dates, so an image from `docker load` serves a clone of any age."""
    found = try_docker("image", "inspect", settings.image, variables=settings.variables)
    if found.returncode:
        return False
    details = json.loads(found.stdout)[0]
    image_id = details["Id"]
    _refuse_other_version(settings, details["Config"].get("Env") or ())
    try:
        # Reading an image's files takes a container, but they never change.
        built_from = cached("images", [image_id.encode()], lambda file: _save_fingerprint(settings, image_id, file))
    except subprocess.CalledProcessError:
        return False
    files = (file for file in SOURCE.rglob("*") if file.is_file())
    present = {file.relative_to(SOURCE).as_posix(): file.read_bytes() for file in files}
    return built_from.read_bytes() == _fingerprint(present)


def exists(settings: LabSettings) -> bool:
    return try_docker("image", "inspect", settings.image, variables=settings.variables).returncode == 0


def build(settings: LabSettings, watcher: Watcher) -> None:
    """Calls `docker build`, which works with any Buildx or with none. Compose 5 builds only with Buildx 0.17."""
    recipe = network_service(settings)["build"]
    # Docker takes the values from its environment, since a mirror's address may hold a password.
    arguments = [f"--build-arg={name}" for name in recipe["args"]]
    output: deque[str] = deque(maxlen=200)
    with subprocess.Popen(
        ["docker", "build", "--tag", settings.image, *arguments, recipe["context"]],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env={**settings.variables, **recipe["args"], "BUILDKIT_PROGRESS": "plain"},
    ) as process:
        stages: dict[str, str] = {}
        reported = set()
        for line in process.stdout or ():
            output.append(line)
            stage = None
            if step := _STEP.match(line):
                stages[step[1]] = step[2]
            elif step := _STEP_OUTPUT.match(line):
                stage = stages.get(step[1])
            elif step := _OLD_BUILDERS_STAGE.match(line):
                stage = step[1]
            if stage and stage not in reported:
                reported.add(stage)
                watcher.note(f"  building: {stage}")
    if process.returncode:
        raise explain_failure("".join(output), settings)


def _refuse_other_version(settings: LabSettings, image_variables: Iterable[str]) -> None:
    """Building under the name of the other version's image would replace that image."""
    held = version_in(dict(text.partition("=")[::2] for text in image_variables))
    if held != settings.hadoop:
        raise UsageError(
            f"The image {settings.image} holds {held}, and {settings.hadoop} was asked for.",
            "Each version needs an image of its own: change or remove MRLAB_IMAGE.",
        )


def _save_fingerprint(settings: LabSettings, image_id: str, target: Path) -> None:
    command = ["run", "--rm", "--network", "none", "--entrypoint", "tar", image_id, "-cC", IMAGE_SOURCE, "."]
    done = subprocess.run(
        ["docker", *command], stdin=subprocess.DEVNULL, capture_output=True, env=settings.variables, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        members = ((member.name.removeprefix("./"), archive.extractfile(member)) for member in archive)
        target.write_bytes(_fingerprint({name: file.read() for name, file in members if file}))


def _fingerprint(files: dict[str, bytes]) -> bytes:
    kept = sorted(name for name in files if not _STRAY_FILE.search(name))
    return "".join(f"{hashlib.sha256(files[name]).hexdigest()} {name}\n" for name in kept).encode()
