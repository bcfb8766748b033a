"""What a task finds when it starts: its folder with the shipped files, and its environment."""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import quote_plus

from mrlab.engines.local.plan import Plan
from mrlab.engines.local.splits import Split
from mrlab.model.errors import UsageError
from mrlab.model.failure import Task
from mrlab.model.properties import OLD_NAMES, Settings

# A cluster's tasks see nothing of the user's shell. These are what programs need in order to start at all.
_INHERITED = (
    *("HOME", "LOGNAME", "USER", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"),
    *(
        "APPDATA",
        "COMSPEC",
        "LOCALAPPDATA",
        "PATHEXT",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "USERNAME",
        "USERPROFILE",
        "WINDIR",
    ),
)
# The defaults that scripts are known to read. A cluster exports several hundred more.
_DEFAULTS = {
    "dfs.blocksize": "134217728",
    "mapreduce.framework.name": "yarn",
    "mapreduce.input.fileinputformat.split.minsize": "0",
    "mapreduce.input.lineinputformat.linespermap": "1",
    "mapreduce.job.name": "streamjob.jar",
    "mapreduce.job.queuename": "default",
    "mapreduce.map.maxattempts": "4",
    "mapreduce.map.output.compress": "false",
    "mapreduce.output.fileoutputformat.compress": "false",
    "mapreduce.reduce.maxattempts": "4",
    "mapreduce.task.io.sort.mb": "100",
    "mapreduce.task.timeout": "600000",
}
_ZIP, _TAR = (".zip", ".jar"), (".tar", ".tar.gz", ".tgz")


class Workspace:
    """One step's shipped files. As on a node, each lies alone in a folder, and tasks get links to them."""

    def __init__(self, plan: Plan, splits: list[Split], folder: Path, number: int = 1) -> None:
        self.plan = plan
        self.splits = splits
        self.folder = folder
        self._job = f"{int(time.time() * 1000)}_{number:04d}"
        self._shipped: dict[str, Path] = {}
        for shipment in (*plan.step.archives, *plan.step.files):
            if shipment.name not in self._shipped:
                target = self.new_folder() / shipment.path.name
                _localize(shipment.path, target, unpack=shipment in plan.step.archives)
                self._shipped[shipment.name] = target

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def task_folder(self) -> Path:
        folder = self.new_folder()
        for name, target in self._shipped.items():
            link = folder / name
            link.parent.mkdir(parents=True, exist_ok=True)
            try:
                link.symlink_to(target, target.is_dir())
            except OSError:  # Windows lets few users make links
                (shutil.copytree if target.is_dir() else shutil.copy)(target, link)
        if not (folder / "tmp").exists():
            (folder / "tmp").mkdir()
        return folder

    def is_shipped_alone(self, name: str) -> bool:
        return os.path.normpath(name) in map(os.path.normpath, self._shipped)

    def environment(self, task: Task, folder: Path) -> dict[str, str]:
        settings = Settings({**_DEFAULTS, **self.plan.settings, **self._task_properties(task)})
        properties = dict(settings) | {old: settings[new] for old, new in OLD_NAMES.items() if new in settings}
        limit = settings.integer("stream.jobconf.truncate.limit", -1)

        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        variables |= {"PATH": search_path(), "PWD": str(folder), "LANG": "C.UTF-8", "HADOOP_ROOT_LOGGER": ""}
        if os.name == "nt":
            variables |= {"PYTHONUTF8": "1", "TEMP": str(folder / "tmp"), "TMP": str(folder / "tmp")}
        container = settings.get(f"mapreduce.{task.phase}.env", settings.get("mapred.child.env", ""))
        variables |= _container_variables(container, variables)
        for name, value in properties.items():
            variables[re.sub(r"[^0-9A-Za-z]", "_", name)] = value[:limit] if limit >= 0 else value
        variables |= {name: settings.expand(value) for name, value in self.plan.step.environment.items()}
        return variables | {"TMPDIR": str(folder / "tmp")}

    def _task_properties(self, task: Task) -> dict[str, str]:
        plan = self.plan
        name = f"{self._job}_{task.phase[0]}_{task.number:06d}"
        properties = {
            "mapreduce.job.id": f"job_{self._job}",
            "mapreduce.task.id": f"task_{name}",
            "mapreduce.task.attempt.id": f"attempt_{name}_0",
            "mapreduce.task.partition": str(task.number),
            "mapreduce.task.ismap": str(task.phase == "map").lower(),
            "mapreduce.job.maps": str(len(self.splits)),
            "mapreduce.job.reduces": str(plan.keys.reducers),
            "mapreduce.job.user.name": os.environ.get("USER") or os.environ.get("USERNAME", "hadoop"),
        }
        for stage, program in ("map", plan.mapper), ("combine", plan.combiner), ("reduce", plan.reducer):
            if isinstance(program, str):
                properties[f"stream.{stage}.streamprocessor"] = quote_plus(program, "*", errors="replace")
        if task.phase == "map":
            split = self.splits[task.number]
            properties["mapreduce.map.input.file"] = "file:/" + split.file.absolute().as_posix().lstrip("/")
            properties["mapreduce.map.input.start"] = str(split.start)
            properties["mapreduce.map.input.length"] = str(split.length)
        return properties


def search_path() -> str:
    return os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])


def _container_variables(setting: str, known: Mapping[str, str]) -> dict[str, str]:
    """Reads A=1,B=$PATH:bin. A value runs up to the comma before the next name."""
    pairs = re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)=(.*?)(?=,\s*[A-Za-z_]\w*=|$)", setting)
    return {name: re.sub(r"\$([A-Za-z_]\w*)", lambda use: known.get(use[1], ""), value) for name, value in pairs}


def _localize(source: Path, target: Path, *, unpack: bool) -> None:
    """YARN leaves an archive of a kind that it does not know as it is, and makes every file executable."""
    try:
        if source.is_dir():
            shutil.copytree(source, target, copy_function=_copy_executable)
        elif unpack and source.name.lower().endswith(_ZIP + _TAR):
            _unpack(source, target)
        else:
            _copy_executable(source, target)
    except OSError as error:
        raise UsageError(f"{source} cannot be shipped: {error}.") from error


def _copy_executable(source: str | Path, target: str | Path) -> None:
    shutil.copyfile(source, target)
    os.chmod(target, 0o755)


def _unpack(archive: Path, target: Path) -> None:
    import tarfile
    import zipfile
    import zlib

    def members() -> Iterator[tuple[str, IO[bytes] | None]]:
        if archive.name.lower().endswith(_ZIP):
            with zipfile.ZipFile(archive) as zipped:
                yield from ((item.filename, None if item.is_dir() else zipped.open(item)) for item in zipped.infolist())
            return
        with tarfile.open(archive) as tarred:
            for member in tarred:
                # A link to a file in the archive becomes a copy, and a link to anything else is left out.
                try:
                    content = tarred.extractfile(member)
                except (KeyError, RecursionError):
                    continue
                if content or member.isdir():
                    yield member.name, content

    target.mkdir()
    try:
        for name, content in members():
            path = target.joinpath(*PurePosixPath(name.lstrip("/")).parts)
            if not path.resolve().is_relative_to(target.resolve()):
                raise UsageError(f"The archive {archive} holds {name!r}, which lies outside its own folder.")
            (path.parent if content else path).mkdir(parents=True, exist_ok=True)
            if content:
                with content, path.open("wb") as file:
                    shutil.copyfileobj(content, file)
                path.chmod(0o755)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UsageError(f"The archive {archive} cannot be unpacked: {error}.", "Make it again.") from error
