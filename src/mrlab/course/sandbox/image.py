"""Builds the sandbox's image from the lab's. Its tag is a digest of all that goes into it, so it is never stale."""

import hashlib
import io
import subprocess
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from mrlab.course.sandbox.contents import as_lines, libraries, modules
from mrlab.lab.docker import FREE_DISK, docker, last_lines, try_docker
from mrlab.lab.lifecycle import ensure_image
from mrlab.lab.settings import LabSettings, how_to_set
from mrlab.model.errors import MrlabError
from mrlab.pip_errors import MIRROR, machine_trouble
from mrlab.watcher import Watcher

# Another mrlab may be using a recent image, for another assignment.
_OLD_IMAGES = ("--filter=label=mrlab.sandbox=image", "--filter=until=168h")


def ensure_sandbox_image(settings: LabSettings, packages: Sequence[str], watcher: Watcher) -> str:
    """Returns the image's name. Tasks can import `packages` there."""
    lab_image = ensure_image(settings, watcher)
    files = {
        "Dockerfile": Path(__file__).with_name("Dockerfile").read_bytes(),
        "libraries.txt": as_lines(libraries()),
        "packages.txt": as_lines(packages),
        **modules(),
    }
    context = _as_tar(files)
    layers = docker("image", "inspect", "--format={{.RootFS.Layers}}", lab_image, variables=settings.variables)
    name = f"mrlab-sandbox:{hashlib.sha256(layers.encode() + context).hexdigest()[:16]}"
    if try_docker("image", "inspect", name, variables=settings.variables).returncode:
        watcher.note("Building the image in which submissions run. This happens once.")
        try_docker("image", "prune", "--all", "--force", *_OLD_IMAGES, variables=settings.variables)
        _build(name, lab_image, context, settings)
    return name


def _as_tar(files: Mapping[str, bytes]) -> bytes:
    """Gives each file the same owner, mode and date on every system."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for folder in sorted({parent.as_posix() for name in files for parent in Path(name).parents[:-1]}):
            entry = tarfile.TarInfo(folder)
            entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(entry)
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def _build(name: str, lab_image: str, context: bytes, settings: LabSettings) -> None:
    # Docker takes the mirror from its environment, since its address may hold a password.
    mirror = {"PIP_MIRROR": settings.variables.get(MIRROR, "")}
    arguments = [f"--build-arg=LAB_IMAGE={lab_image}", "--build-arg=PIP_MIRROR"]
    done = subprocess.run(
        ["docker", "build", "--force-rm", "--tag", name, *arguments, "-"],
        input=context,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**settings.variables, **mirror, "BUILDKIT_PROGRESS": "plain"},
        check=False,
    )
    if done.returncode:
        raise _explain(done.stdout.decode(errors="replace"))


def _explain(log: str) -> MrlabError:
    failed = "The image in which submissions run could not be built"
    if "no space left on device" in log.lower():
        return MrlabError(f"{failed}: Docker's disk is full.", FREE_DISK)
    if trouble := machine_trouble(log, ran_here=False):
        return MrlabError(f"{failed}. {trouble[0]}", trouble[1])
    if errors := [line.partition("ERROR: ")[2] for line in log.splitlines() if "ERROR: No matching dist" in line]:
        return MrlabError(
            f"{failed}. {errors[0]}.",
            f"If the assignment's requirements.txt names it, check it there. Otherwise check the network, or "
            f"{how_to_set(MIRROR)} to use a mirror.",
        )
    return MrlabError(f"{failed}. The build ended with:", last_lines(log, 20))
