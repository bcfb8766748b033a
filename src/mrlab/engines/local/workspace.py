"""Prepares what a task finds when it starts: its folder with the shipped files, and its environment."""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote_plus

from mrlab.engines.local.plan import Plan
from mrlab.engines.local.splits import Split
from mrlab.engines.local.unix_tools import git_tools
from mrlab.model.errors import UsageError
from mrlab.model.failure import Task
from mrlab.streaming_rules.properties import OLD_NAMES, JobConf

# A cluster's tasks see nothing of the user's shell. These are what programs need in order to start at all.
_INHERITED = (
    *("HOME", "LOGNAME", "USER", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"),
    *("APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT"),
    *("USERNAME", "USERPROFILE", "WINDIR"),
)
# These are the defaults that scripts are known to read. A cluster exports several hundred more.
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
_READ_AND_EXECUTE = 0o555
_ZIP, _TAR = (".zip", ".jar"), (".tar", ".tar.gz", ".tgz")


class Workspace:
    """Holds one step's shipped files. As on a YARN node, each lies alone in a folder, and tasks get links to them."""

    def __init__(self, plan: Plan, splits: list[Split], folder: Path) -> None:
        self.plan = plan
        self.splits = splits
        self.folder = folder
        self._job = f"{int(time.time() * 1000)}_{plan.step.number:04d}"
        self._shipped: dict[str, Path] = {}
        for shipped_file in (*plan.step.archives, *plan.step.files):
            if shipped_file.name not in self._shipped:
                target = self.new_folder() / shipped_file.path.name
                _localize(shipped_file.path, target, unpack=shipped_file in plan.step.archives)
                self._shipped[shipped_file.name] = target

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def task_folder(self) -> Path:
        folder = self.new_folder()
        for name, target in self._shipped.items():
            link = folder / name
            link.parent.mkdir(parents=True, exist_ok=True)
            try:
                link.symlink_to(target, target.is_dir())
            except OSError:  # Windows lets few users make links.
                (shutil.copytree if target.is_dir() else shutil.copy)(target, link)
        if not (folder / "tmp").exists():
            (folder / "tmp").mkdir()
        return folder

    def is_shipped_alone(self, name: str) -> bool:
        return os.path.normpath(name) in map(os.path.normpath, self._shipped)

    def environment(self, task: Task, folder: Path) -> dict[str, str]:
        conf = JobConf({**_DEFAULTS, **self.plan.conf, **self._task_properties(task)})
        properties = dict(conf) | {old: conf[new] for old, new in OLD_NAMES.items() if new in conf}
        limit = conf.integer("stream.jobconf.truncate.limit", -1)

        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        variables |= {"PATH": search_path(), "PWD": str(folder), "LANG": "C.UTF-8", "HADOOP_ROOT_LOGGER": ""}
        # Where setuptools is installed, mrjob's `import distutils` would otherwise load all of it in each task.
        variables["SETUPTOOLS_USE_DISTUTILS"] = "stdlib"
        if (seed := self.plan.conditions.hash_seed) is not None:
            variables["PYTHONHASHSEED"] = f"{seed}{task.number}" if seed else "0"
        if os.name == "nt":
            variables |= {"PYTHONUTF8": "1", "TEMP": str(folder / "tmp"), "TMP": str(folder / "tmp")}
        container = conf.get(f"mapreduce.{task.phase}.env", conf.get("mapred.child.env", ""))
        variables |= _container_variables(container, variables)
        for name, value in properties.items():
            variables[re.sub(r"[^0-9A-Za-z]", "_", name)] = value[:limit] if limit >= 0 else value
        variables |= {name: conf.expand(value) for name, value in self.plan.step.environment.items()}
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
            path = dict(plan.conditions.input_names).get(split.file, split.file)
            properties["mapreduce.map.input.file"] = "file:/" + path.absolute().as_posix().lstrip("/")
            properties["mapreduce.map.input.start"] = str(split.start)
            properties["mapreduce.map.input.length"] = str(split.length)
        return properties


def search_path() -> str:
    unix_tools = git_tools() if os.name == "nt" else []
    return os.pathsep.join([str(Path(sys.executable).parent), *unix_tools, os.environ.get("PATH", os.defpath)])


def _container_variables(setting: str, known: Mapping[str, str]) -> dict[str, str]:
    """Reads A=1,B=$PATH:bin. A value runs up to the comma before the next name."""
    pairs = re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)=(.*?)(?=,\s*[A-Za-z_]\w*=|$)", setting)
    return {name: re.sub(r"\$([A-Za-z_]\w*)", lambda use: known.get(use[1], ""), value) for name, value in pairs}


def _localize(source: Path, target: Path, *, unpack: bool) -> None:
    """Copies or unpacks a shipped file as YARN does.

    YARN makes every file executable and read-only, and unpacks only known formats.
    """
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
    os.chmod(target, _READ_AND_EXECUTE)


def _unpack(archive: Path, target: Path) -> None:
    import tarfile
    import zipfile
    import zlib

    def stays_inside(path: Path) -> bool:
        return path.resolve().is_relative_to(target.resolve())

    target.mkdir()
    try:
        if archive.name.lower().endswith(_ZIP):
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(target)
        else:
            # Debian 12's Python has no extraction filters, so each member is checked here.
            with tarfile.open(archive) as tar:
                tar.extraction_filter = lambda member, _: member
                for member in tar:
                    member.name = member.name.lstrip("/")
                    if not stays_inside(path := target / member.name):
                        raise UsageError(
                            f"The archive {archive} holds {member.name!r}, which lies outside its own folder."
                        )
                    if not member.isdev() and stays_inside(
                        (path.parent if member.issym() else target) / member.linkname
                    ):
                        tar.extract(member, target, set_attrs=False)
        for path in target.rglob("*"):
            if not path.is_symlink():
                path.chmod(0o755 if path.is_dir() else _READ_AND_EXECUTE)
    except (KeyError, tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UsageError(f"The archive {archive} cannot be unpacked: {error}.", "Make it again.") from error
