"""What is built where the tasks run, and then kept: a job's jar, and its Python packages."""

import codecs
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mrlab.engines.base import Watcher
from mrlab.engines.hadoop.shell import Shell
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Ending, Incident, StepFailed
from mrlab.model.job import Shipment, StreamingStep
from mrlab.model.paths import cached

PACKAGES = "mrlab-packages"
# mrjob imports distutils and pipes, which left the standard library in 3.12 and 3.13.
_MRJOB = ("mrjob==0.7.4", "standard-distutils; python_version >= '3.12'", "standard-pipes; python_version >= '3.13'")
_WHICH_PYTHON = "import sys, sysconfig; print(sys.implementation.cache_tag, sysconfig.get_platform())"


@dataclass(frozen=True)
class Packages:
    """What a job's tasks need beyond Python's standard library."""

    requirements: Path | None = None
    mrjob: bool = False

    def __bool__(self) -> bool:
        return bool(self.requirements or self.mrjob)

    def recipe(self, target: str) -> str:
        wanted = [*_MRJOB * self.mrjob, *(["-r", self.requirements.name] if self.requirements else [])]
        return (
            f"python3 -m pip install --quiet --target {PACKAGES} {shlex.join(wanted)} >&2\n"
            f"mkdir -p {PACKAGES}\n"
            f"tar -cf {target} -C {PACKAGES} ."
        )

    def files(self, step: StreamingStep) -> list[Shipment]:
        """With the job's own files, since requirements.txt may name a wheel or another list among them."""
        return [Shipment(self.requirements, self.requirements.name), *step.files] if self.requirements else []


def with_archive(step: StreamingStep, archive: Path) -> StreamingStep:
    return replace(
        step,
        archives=(*step.archives, Shipment(archive, PACKAGES)),
        environment={**step.environment, "PYTHONPATH": f".:{PACKAGES}"},
    )


def build_packages(packages: Packages, step: StreamingStep, shell: Shell, watcher: Watcher) -> Path:
    def install(folder: Path) -> None:
        watcher.note(f"Installing {'requirements.txt' if packages.requirements else 'mrjob'} for the cluster, once.")
        folder.mkdir()
        status, printed = shell.run(["bash", "-ec", packages.recipe("-")], packages.files(step), folder / name)
        if status:
            raise install_failed(printed)

    name = f"{PACKAGES}.tar"
    _, python = shell.run(["python3", "-c", _WHICH_PYTHON])
    wanted = packages.requirements.read_bytes() if packages.requirements else b""
    return cached("packages", [python.encode(), packages.recipe("-").encode(), wanted], install) / name


def install_failed(printed: str) -> MrlabError:
    errors = [line for line in printed.splitlines() if line.strip() and not line.startswith(("WARNING", "[notice]"))]
    return MrlabError(
        "pip could not install the job's packages:\n" + "\n".join(f"  {line[:300]}" for line in errors[-6:]),
        "Check the names and versions in requirements.txt. If the package index is out of reach, set a mirror: "
        "MRLAB_PIP_MIRROR in .env, or PIP_INDEX_URL.",
    )


def java_sources(program: Path, scratch: Path) -> list[Shipment]:
    """The program and the sources under its folder that it names, even indirectly. A broken draft does no harm."""
    others = set(program.parent.rglob("*.java")) - {program}
    used = [program]
    for source in used:
        text = source.read_bytes()
        named = sorted(path for path in others if path.stem.encode() in text)
        others -= set(named)
        used += named
    return [_without_mark(Shipment(path, path.relative_to(program.parent).as_posix()), scratch) for path in used]


def jar_recipe(sources: Sequence[Shipment], target: str) -> str:
    names = shlex.join(f"./{source.name}" for source in sources)
    return (
        "mkdir classes\n"
        f'javac -encoding UTF-8 -nowarn -proc:none -cp "$(hadoop classpath)" -d classes {names} >&2\n'
        f"jar cf {target} -C classes ."
    )


def build_jar(program: Path, shell: Shell, site_name: str, scratch: Path, watcher: Watcher) -> Path:
    sources = java_sources(program, scratch)
    recipe = jar_recipe(sources, "job.jar")

    def compile_sources(jar: Path) -> None:
        watcher.note(f"Compiling {program.name}.")
        status, printed = shell.run(["bash", "-ec", f"{recipe}\ncat job.jar"], sources, jar)
        if status:
            raise StepFailed(Incident(ending=Ending.OTHER, detail=printed))

    ingredients = [site_name.encode(), recipe.encode(), *(source.path.read_bytes() for source in sources)]
    return cached("jars", ingredients, compile_sources)


def _without_mark(source: Shipment, scratch: Path) -> Shipment:
    """javac takes the byte-order mark of Windows editors for an illegal character."""
    content = source.path.read_bytes()
    if not content.startswith(codecs.BOM_UTF8):
        return source
    copy = scratch / source.name
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(content.removeprefix(codecs.BOM_UTF8))
    return Shipment(copy, source.name)
