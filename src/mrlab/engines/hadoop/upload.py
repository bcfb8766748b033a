"""Uploads a job's local input to its run's folder, whole or not at all."""

from collections.abc import Sequence
from contextlib import suppress

from mrlab.engines.hadoop.cluster import Cluster
from mrlab.engines.hadoop.hdfs import HdfsError
from mrlab.engines.hadoop.input_folders import InputFolder
from mrlab.paths import display_path
from mrlab.watcher import Amount, Watcher

_FILES_SHOWN = 4


def upload_input(cluster: Cluster, run: str, folders: Sequence[InputFolder], watcher: Watcher) -> None:
    """After a failure or Ctrl-C the run's folder is removed, since nobody has a use for a part of the input."""
    if not folders:
        return
    _show_commands(run, folders, watcher)
    sizes = [file.stat().st_size for folder in folders for file in folder.files.values()]
    total = Amount(len(sizes), sum(sizes))

    def put() -> None:
        watcher.uploading(Amount(0, 0), total)
        cluster.hdfs.put(run, folders, lambda files, size: watcher.uploading(Amount(files, size), total))

    try:
        try:
            put()
        except HdfsError:
            # A daemon may have died a moment ago, or a full disk may just have been cleared.
            if not cluster.repair(watcher):
                raise
            put()
    except BaseException:
        with suppress(HdfsError):  # The run's journal then leaves this to a later run.
            cluster.hdfs.remove([run])
        raise
    watcher.uploaded(total)


def _show_commands(run: str, folders: Sequence[InputFolder], watcher: Watcher) -> None:
    for folder in folders[:_FILES_SHOWN]:
        path = f"{run}/{folder.path}"
        watcher.command(["hadoop", "fs", "-mkdir", "-p", path])
        names = [display_path(file) for file in list(folder.files.values())[:_FILES_SHOWN]]
        if len(folder.files) > _FILES_SHOWN:
            names.append("…")
        if names:
            watcher.command(["hadoop", "fs", "-put", *names, path])
