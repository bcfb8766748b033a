"""Moves files to and from HDFS: by `hadoop fs` on any cluster, and on the lab by WebHDFS, which starts no JVM."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, Protocol
from urllib.parse import quote

import urllib3

from mrlab.engines.hadoop.shell import Shell
from mrlab.model.errors import MrlabError

_AT_ONCE = 4


class HdfsError(MrlabError):
    def __init__(self, action: str, reason: str) -> None:
        super().__init__(f"HDFS could not {action}: {reason}")


class Hdfs(Protocol):
    """Paths are relative to the user's HDFS home."""

    def put(self, folders: Mapping[str, Mapping[str, Path]]) -> None: ...

    def get(self, folder: str, target: Path) -> None:
        """Copies what the folder holds into `target`."""

    def names(self, folder: str) -> list[str]: ...

    def make_folder(self, path: str) -> None: ...

    def remove(self, paths: Sequence[str]) -> None: ...


class ShellHdfs:
    """For a `hadoop` on this machine, which can read this machine's files."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def put(self, folders: Mapping[str, Mapping[str, Path]]) -> None:
        # A tree of links goes up in one command, whatever the files are called.
        run = Path(*Path(next(iter(folders))).parts[:3])
        with tempfile.TemporaryDirectory(prefix="mrlab-") as tree:
            for folder, files in folders.items():
                Path(tree, folder).mkdir(parents=True)
                for name, file in files.items():
                    Path(tree, folder, name).symlink_to(file.resolve())
            self.make_folder(str(run.parent))
            self._fs("take the input", "-put", Path(tree, run).as_uri(), str(run.parent))

    def get(self, folder: str, target: Path) -> None:
        self._fs(f"give {folder}", "-get", f"{folder}/*", target.as_uri())

    def names(self, folder: str) -> list[str]:
        listing = self._fs(f"list {folder}", "-ls", folder)
        return [line.rpartition("/")[2] for line in listing.splitlines() if f" {folder}/" in line]

    def make_folder(self, path: str) -> None:
        self._fs(f"make {path} in your home folder", "-mkdir", "-p", path)

    def remove(self, paths: Sequence[str]) -> None:
        if paths:
            self._fs("remove an earlier run", "-rm", "-r", "-f", "-skipTrash", *paths)

    def _fs(self, action: str, *words: str) -> str:
        status, printed = self._shell.run(["hadoop", "fs", *words])
        if status:
            said = [line for line in printed.splitlines() if line.strip() and not line.startswith("\t")]
            raise HdfsError(action, said[-1] if said else f"`hadoop fs` exited with {status}")
        return printed


class WebHdfs:
    def __init__(self, url: str, user: str) -> None:
        self._root = f"{url}/webhdfs/v1"
        self._home = f"/user/{user}"
        self._user = user
        self._http = urllib3.PoolManager(
            maxsize=_AT_ONCE,
            timeout=120,
            retries=False,
            blocksize=1 << 20,
        )

    def put(self, folders: Mapping[str, Mapping[str, Path]]) -> None:
        for folder, files in folders.items():
            if not files:
                self.make_folder(folder)
        _each(self._upload, [(f"{at}/{name}", file) for at, files in folders.items() for name, file in files.items()])

    def get(self, folder: str, target: Path) -> None:
        downloads = []
        for entry in self._list(folder):
            path, local = f"{folder}/{entry['pathSuffix']}", target / entry["pathSuffix"]
            if entry["type"] == "DIRECTORY":
                local.mkdir()
                self.get(path, local)
            elif entry["length"]:
                downloads.append((path, local, entry["length"]))
            else:
                local.touch()
        _each(self._download, downloads)

    def names(self, folder: str) -> list[str]:
        return [entry["pathSuffix"] for entry in self._list(folder)]

    def make_folder(self, path: str) -> None:
        self._call("PUT", self._url(path, "MKDIRS"), f"make {path}")

    def remove(self, paths: Sequence[str]) -> None:
        for path in paths:
            self._call("DELETE", self._url(path, "DELETE&recursive=true"), f"remove {path}")

    def _list(self, folder: str) -> list[dict[str, Any]]:
        listing = self._call("GET", self._url(folder, "LISTSTATUS"), f"list {folder}").json()
        return list(listing["FileStatuses"]["FileStatus"])

    def _upload(self, path: str, file: Path) -> None:
        action = f"take {file.name}"
        datanode = self._call("PUT", self._url(path, "CREATE&overwrite=true"), action).headers["Location"]
        with file.open("rb") as body:
            self._call("PUT", datanode, action, body, file.stat().st_size)

    def _download(self, path: str, file: Path, length: int) -> None:
        action = f"give {path}"
        datanode = self._call("GET", self._url(path, "OPEN"), action).headers["Location"]
        with file.open("wb") as target:
            try:
                shutil.copyfileobj(self._call("GET", datanode, action, stream=True), target, 1 << 20)
            except urllib3.exceptions.HTTPError as error:
                raise HdfsError(action, "the DataNode broke off") from error
            if target.tell() != length:
                raise HdfsError(action, f"the DataNode sent {target.tell()} of {length} bytes")

    def _url(self, path: str, operation: str) -> str:
        absolute = path if path.startswith("/") else f"{self._home}/{path}"
        return f"{self._root}{quote(absolute)}?op={operation}&user.name={self._user}"

    def _call(
        self, method: str, url: str, action: str, body: IO[bytes] | None = None, length: int = 0, stream: bool = False
    ) -> urllib3.BaseHTTPResponse:
        headers = {"Content-Length": str(length)}
        try:
            response = self._http.request(
                method, url, body=body, headers=headers, redirect=False, preload_content=not stream
            )
        except urllib3.exceptions.HTTPError as error:
            raise HdfsError(action, f"no answer from {urllib3.util.parse_url(url).netloc}") from error
        if response.status >= 400:
            raise HdfsError(action, _complaint(response))
        return response


def _complaint(response: urllib3.BaseHTTPResponse) -> str:
    try:
        return str(response.json()["RemoteException"]["message"]).partition("\n")[0]
    except (ValueError, KeyError):
        return "its daemon is not running" if response.status == 503 else f"HTTP {response.status} {response.reason}"


def _each(work: Callable[..., None], items: Iterable[tuple[object, ...]]) -> None:
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for future in [pool.submit(work, *item) for item in items]:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
