"""Moves files to and from HDFS: by `hadoop fs` on any cluster, and on the lab by WebHDFS, which starts no JVM."""

import queue
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, Protocol
from urllib.parse import quote

import urllib3

from mrlab.connections import Connections
from mrlab.engines.hadoop.input_folders import InputFolder
from mrlab.engines.hadoop.shell import Shell
from mrlab.engines.hadoop.transfers import AT_ONCE, POLL_SECONDS, Transfers
from mrlab.model.errors import MrlabError
from mrlab.scratch import scratch_folder

_MOST_PUT_COMMANDS = 4
# Another `hadoop fs -put` is worth the start of its JVM only for this many files.
_FILES_FOR_A_COMMAND = 500
_CHUNK_BYTES = 1 << 20
_SECONDS_BETWEEN_COUNTS = 4
_WEBHDFS = "/webhdfs/v1"
# Without -d, a file is first written under a longer name, which HDFS may refuse.
PUT = ("-put", "-d")

# This is told how many files, and how many bytes, have been uploaded so far.
OnProgress = Callable[[int, int], None]


class HdfsError(MrlabError):
    def __init__(self, action: str, reason: str) -> None:
        super().__init__(f"Could not {action}: {reason}")


class _NotFound(HdfsError):
    pass


class Hdfs(Protocol):
    """The file operations that a run needs. Paths are relative to the user's HDFS home."""

    def put(self, run: str, folders: Sequence[InputFolder], on_progress: OnProgress | None = None) -> None:
        """Uploads the input into the run's folder. However it ends, nothing is written after it has."""

    def get(self, folder: str, target: Path) -> None:
        """Copies what the folder holds into `target`."""

    def read(self, files: Sequence[str]) -> str:
        """Returns the text of those of the files that exist and may be read."""

    def names(self, folder: str) -> list[str]:
        """Lists a folder. One that does not exist is empty."""

    def make_folders(self, paths: Sequence[str]) -> None: ...

    def remove(self, paths: Sequence[str], to_trash: bool = False) -> bool:
        """Removes those of the paths that exist. Returns True if they went to a trash, which not every cluster has."""


class ShellHdfs:
    """Uses `hadoop fs` on this machine, which can read this machine's files."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def put(self, run: str, folders: Sequence[InputFolder], on_progress: OnProgress | None = None) -> None:
        # One command can upload a whole tree of links, whatever the files are called. The trees merge in HDFS.
        job, _, name = run.rpartition("/")
        files = [(f"{folder.path}/{each}", file) for folder in folders for each, file in folder.files.items()]
        commands = max(1, min(len(files) // _FILES_FOR_A_COMMAND, _MOST_PUT_COMMANDS))
        with scratch_folder() as scratch:
            trees = [scratch / str(number) / name for number in range(commands)]
            for folder in folders:
                (trees[0] / folder.path).mkdir(parents=True, exist_ok=True)
            for number, (path, file) in enumerate(files):
                link = trees[number % commands] / path
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(file.resolve())
            self.make_folders([job])
            next_count = time.monotonic() + _SECONDS_BETWEEN_COUNTS

            def count() -> None:
                """`hadoop fs -put` prints nothing. Each count starts a JVM, so they are seconds apart."""
                nonlocal next_count
                if on_progress and time.monotonic() > next_count:
                    _, printed = self._shell.run(["hadoop", "fs", "-count", run])
                    if counts := re.search(r"^ *\d+ +(\d+) +(\d+) ", printed, re.MULTILINE):
                        on_progress(int(counts[1]), int(counts[2]))
                    next_count = time.monotonic() + _SECONDS_BETWEEN_COUNTS

            transfers = Transfers(count)
            transfers.run(partial(self._put_tree, tree, job, transfers.stopped) for tree in trees)

    def _put_tree(self, tree: Path, folder: str, stopped: threading.Event) -> None:
        command, printed = self._shell.start(["hadoop", "fs", *PUT, tree.as_uri(), folder]), []
        while not stopped.is_set():
            with suppress(queue.Empty):
                if (line := command.lines.get(timeout=POLL_SECONDS)) is None:
                    break
                printed.append(line)
        _check("upload the input to HDFS", command.stop(), "\n".join(printed))

    def get(self, folder: str, target: Path) -> None:
        self._fs(f"download {folder} from HDFS", "-get", f"{folder}/*", target.as_uri())

    def read(self, files: Sequence[str]) -> str:
        return self._shell.run(["hadoop", "fs", "-cat", *files])[1] if files else ""

    def names(self, folder: str) -> list[str]:
        try:
            listing = self._fs(f"list {folder}", "-ls", folder)
        except HdfsError as error:
            if "No such file or directory" in error.message:
                return []
            raise
        return [line.rpartition("/")[2] for line in listing.splitlines() if f" {folder}/" in line]

    def make_folders(self, paths: Sequence[str]) -> None:
        if paths:
            self._fs(f"make {paths[0]} in HDFS", "-mkdir", "-p", *paths)

    def remove(self, paths: Sequence[str], to_trash: bool = False) -> bool:
        if not paths:
            return False
        options = ["-r", "-f"] if to_trash else ["-r", "-f", "-skipTrash"]
        return " to trash at" in self._fs(f"remove {paths[0]} from HDFS", "-rm", *options, *paths)

    def _fs(self, action: str, *words: str) -> str:
        status, printed = self._shell.run(["hadoop", "fs", *words])
        _check(action, status, printed)
        return printed


def _check(action: str, status: int, printed: str) -> None:
    if status:
        text = [line for line in printed.splitlines() if line.strip() and not line.startswith("\t")]
        raise HdfsError(action, text[-1] if text else f"`hadoop fs` exited with {status}")


class WebHdfs:
    def __init__(self, url: str, user: str) -> None:
        self._root = url + _WEBHDFS
        self._home = f"/user/{user}"
        self._user = user
        self._http = Connections(maxsize=AT_ONCE, timeout=120, retries=False)

    def put(self, run: str, folders: Sequence[InputFolder], on_progress: OnProgress | None = None) -> None:
        self.make_folders([f"{run}/{folder.path}" for folder in folders if not folder.files])
        files = {f"{run}/{each.path}/{name}": file for each in folders for name, file in each.files.items()}
        if not files:
            return
        first = next(iter(files))
        datanode = self._datanode("PUT", first, "CREATE&overwrite=true", f"upload {files[first].name} to HDFS")
        done: list[str] = []
        sent: list[int] = []

        def chunks(source: IO[bytes]) -> Iterator[bytes]:
            # A stopped upload ends its file early and waits for the answer. If it broke off, the DataNode might still
            # create the file after the caller has cleared up.
            while not transfers.stopped.is_set() and (chunk := source.read(_CHUNK_BYTES)):
                yield chunk
                sent.append(len(chunk))

        def upload(path: str, file: Path) -> None:
            with file.open("rb") as source:
                self._call("PUT", datanode(path), f"upload {file.name} to HDFS", chunks(source))
            done.append(path)

        transfers = Transfers(lambda: on_progress and on_progress(len(done), sum(sent)))
        transfers.run(partial(upload, path, file) for path, file in files.items())

    def get(self, folder: str, target: Path) -> None:
        if files := list(self._lay_out(folder, target)):
            datanode = self._datanode("GET", files[0][0], "OPEN", f"download {files[0][0]} from HDFS")
            Transfers().run(partial(self._download, datanode(file[0]), *file) for file in files)

    def _lay_out(self, folder: str, target: Path) -> Iterator[tuple[str, Path, int]]:
        """Makes the folders and the empty files. Yields each other file's path, its local path and its length."""
        for entry in self._list(folder):
            path, local = f"{folder}/{entry['pathSuffix']}", target / entry["pathSuffix"]
            if entry["type"] == "DIRECTORY":
                local.mkdir()
                yield from self._lay_out(path, local)
            elif entry["length"]:
                yield path, local, entry["length"]
            else:
                local.touch()

    def read(self, files: Sequence[str]) -> str:
        texts = []
        for path in files:
            with suppress(_NotFound):  # A job that ends deletes its files, perhaps while they are read.
                action = f"download {path} from HDFS"
                response = self._call("GET", self._datanode("GET", path, "OPEN", action)(path), action)
                texts.append(response.data.decode(errors="replace"))
        return "".join(texts)

    def names(self, folder: str) -> list[str]:
        try:
            return [entry["pathSuffix"] for entry in self._list(folder)]
        except _NotFound:
            return []

    def make_folders(self, paths: Sequence[str]) -> None:
        for path in paths:
            self._call("PUT", self._url(path, "MKDIRS"), f"make {path} in HDFS")

    def remove(self, paths: Sequence[str], to_trash: bool = False) -> bool:
        """The lab has no trash."""
        for path in paths:
            self._call("DELETE", self._url(path, "DELETE&recursive=true"), f"remove {path} from HDFS")
        return False

    def _list(self, folder: str) -> list[dict[str, Any]]:
        listing = self._call("GET", self._url(folder, "LISTSTATUS"), f"list {folder}").json()
        return list(listing["FileStatuses"]["FileStatus"])

    def _datanode(self, method: str, path: str, operation: str, action: str) -> Callable[[str], str]:
        """Asks the NameNode where to read or write one file, and returns what gives that address for any path.

        A DataNode acts as an ordinary client of HDFS, so it can serve all files, and does not decide where they lie.
        Asking for each file would take a third longer.
        """
        location = self._call(method, self._url(path, operation), action).headers["Location"]
        server, query = location.partition(_WEBHDFS)[0], location.partition("?")[2]
        return lambda other: f"{server}{_WEBHDFS}{self._quoted(other)}?{query}"

    def _download(self, url: str, path: str, file: Path, length: int) -> None:
        action = f"download {path} from HDFS"
        with file.open("wb") as target:
            try:
                shutil.copyfileobj(self._call("GET", url, action, stream=True), target, _CHUNK_BYTES)
            except urllib3.exceptions.HTTPError as error:
                raise HdfsError(action, "the DataNode broke off") from error
            if target.tell() != length:
                raise HdfsError(action, f"the DataNode sent {target.tell()} of {length} bytes")

    def _url(self, path: str, operation: str) -> str:
        return f"{self._root}{self._quoted(path)}?op={operation}&user.name={self._user}"

    def _quoted(self, path: str) -> str:
        return quote(path if path.startswith("/") else f"{self._home}/{path}")

    def _call(
        self, method: str, url: str, action: str, body: Iterable[bytes] | None = None, stream: bool = False
    ) -> urllib3.BaseHTTPResponse:
        try:
            response = self._http.request(method, url, body=body, redirect=False, preload_content=not stream)
        except urllib3.exceptions.HTTPError as error:
            raise HdfsError(action, f"no answer from {urllib3.util.parse_url(url).netloc}") from error
        if response.status == 404:
            raise _NotFound(action, _complaint(response))
        if response.status >= 400:
            raise HdfsError(action, _complaint(response))
        return response


def _complaint(response: urllib3.BaseHTTPResponse) -> str:
    try:
        return str(response.json()["RemoteException"]["message"]).partition("\n")[0]
    except (ValueError, KeyError):
        return "its daemon is not running" if response.status == 503 else f"HTTP {response.status} {response.reason}"
