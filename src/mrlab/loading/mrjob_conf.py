"""Reads mrjob.conf from wherever mrjob would. The file is data, so this runs none of the user's code."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from mrlab.model.errors import UsageError
from mrlab.paths import display_path
from mrlab.text import listed
from mrlab.watcher import Watcher

# A job must give one answer on every engine, so all of them use the first of these sections that sets anything.
_RUNNERS = ("hadoop", "local", "inline")
_CLOUD_RUNNERS = ("emr", "dataproc", "spark")
_REFUSED = {
    "setup": "List packages in requirements.txt, set variables under cmdenv, and ship files with upload_files.",
    "hadoop_extra_args": "Put its -D properties under jobconf, and its other options in the job's class.",
    "python_bin": "The tasks run the python3 of the engine that you choose. List packages in requirements.txt.",
    "task_python_bin": "The tasks run the python3 of the engine that you choose. List packages in requirements.txt.",
}
# These say where a runner finds its programs and keeps its temporary files, so they cannot change a result.
_ABOUT_THE_RUNNER = re.compile(
    r"bootstrap_mrjob|check_input_paths|cleanup.*|hadoop_(bin|log_dirs|streaming_jar|tmp_dir|version)|label|owner"
    r"|local_tmp_dir|num_cores|read_logs|(sh|sort)_bin|spark_.*"
)


class MrjobConf(msgspec.Struct):
    jobconf: dict[str, Any] = {}
    cmdenv: dict[str, Any] = {}
    libjars: list[str] = []
    py_files: list[str] = []
    upload_archives: list[str] = []
    upload_dirs: list[str] = []
    upload_files: list[str] = []


def split_conf_options(arguments: Sequence[str]) -> tuple[list[str] | None, list[str]]:
    """Returns the files that -c and --no-conf choose, or None if they are absent, and then the other arguments."""
    paths: list[str] | None = None
    others = []
    words = iter(arguments)
    for word in words:
        if word == "--no-conf":
            paths = []
        elif word in ("-c", "--conf-path") or word.startswith("--conf-path="):
            paths = [*(paths or []), word.partition("=")[2] or next(words, "")]
        else:
            others.append(word)
    return paths, others


def read_conf(chosen: list[str] | None, folder: Path, watcher: Watcher) -> MrjobConf:
    """`chosen` holds the files that the arguments name. `folder` holds the script."""
    if chosen is None:
        usual = (os.environ.get("MRJOB_CONF", ""), "~/.mrjob.conf", "/etc/mrjob.conf")
        paths = [path for path in map(expanded, usual) if path.is_file()][:1]
        for unread in {*folder.glob("*mrjob.conf"), *Path.cwd().glob("*mrjob.conf")}:
            if not any(unread.samefile(path) for path in paths):
                shown = display_path(unread)
                watcher.note(f"{shown} is not read, since mrjob does not look there. To use it, add: -- -c {shown}")
    else:
        paths = [_named_file(name, folder) for name in chosen]
    if not paths:
        return MrjobConf()

    shown = listed(map(display_path, paths))
    sections = {runner: _section(runner, paths, shown) for runner in (*_RUNNERS, *_CLOUD_RUNNERS)}
    runner = next((runner for runner in _RUNNERS if sections[runner]), _RUNNERS[0])
    settings = sections[runner]
    for name in (name for name in settings if name in _REFUSED):
        raise UsageError(
            f"{shown} sets `{name}` under runners.{runner}, which mrlab cannot honour.",
            f"{_REFUSED[name]} Then remove `{name}`, or add `-- --no-conf` to ignore the whole file.",
        )
    try:
        conf = msgspec.convert(settings, MrjobConf)
    except msgspec.ValidationError as error:
        raise UsageError(f"{shown}, runners.{runner}: {error}.") from None
    used = [name for name in settings if name in MrjobConf.__struct_fields__]
    unused = [f"runners.{runner}.{name}" for name in settings if name not in used]
    unused += [f"runners.{other}" for other, section in sections.items() if section and section != settings]
    if used:
        watcher.note(f"Using {listed(used)} from runners.{runner} in {shown}.")
    if unused:
        watcher.note(f"Not using {listed(unused)} in {shown}.")
    return conf


def expanded(path: str) -> Path:
    return Path(os.path.expanduser(os.path.expandvars(path)))


def _named_file(name: str, folder: Path) -> Path:
    for path in (expanded(name), folder / expanded(name)):
        if path.is_file():
            return path
    raise UsageError(f"The mrjob configuration {name!r} does not exist.", "Give a file's path after -c.")


def _section(runner: str, paths: Sequence[Path], shown: str) -> dict[str, Any]:
    """Returns a runner's settings that may bear on the result, merged across files and includes as mrjob does."""
    from mrjob import conf

    combiners = {"jobconf": conf.combine_jobconfs, "cmdenv": conf.combine_envs} | dict.fromkeys(
        ("libjars", "py_files", "upload_archives", "upload_dirs", "upload_files"), conf.combine_lists
    )
    try:
        layers = [settings for _, settings in conf.load_opts_from_mrjob_confs(runner, list(map(str, paths)))]
        settings = conf.combine_opts(combiners, *layers)
    except Exception as error:  # mrjob does not check the file's shape, so a wrong one raises any kind of error.
        raise UsageError(
            f"{shown} cannot be read: {error}", "It is YAML, with the settings under `runners:` and then `hadoop:`."
        ) from None
    return {
        name: value
        for name, value in settings.items()
        if value
        and not _ABOUT_THE_RUNNER.fullmatch(str(name))
        and not (str(name).endswith("python_bin") and re.fullmatch(r"(.*[/\\])?python(3[\d.]*)?(\.exe)?", str(value)))
    }
