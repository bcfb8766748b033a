"""Provides a cluster that lasts for one `with` block."""

import os
import random
import secrets
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self

from filelock import FileLock, Timeout

import mrlab
from mrlab.lab import Lab, choices, lifecycle, ports, preflight
from mrlab.lab.containers import MAX_WORKERS
from mrlab.lab.key import new_key
from mrlab.lab.readiness import wait_until_ready
from mrlab.lab.settings import COMPOSE_FILE, KEY, PREFIX, PREFIXES, LabSettings
from mrlab.lab.versions import HADOOP, version_in
from mrlab.model.errors import MrlabError, UsageError
from mrlab.watcher import Watcher

try:
    from testcontainers.compose import DockerCompose
except ModuleNotFoundError as missing:
    raise ImportError("HadoopLab needs testcontainers: install mrlab with its `testing` extra.") from missing

if TYPE_CHECKING:
    from mrlab import Outcome

StrPath = str | os.PathLike[str]


@dataclass(kw_only=True)
class _ProjectCompose(DockerCompose):
    """DockerCompose names no project, so its `down --volumes` would reach the lab that the environment names."""

    settings: LabSettings

    @cached_property
    def compose_command_property(self) -> list[str]:
        profiles = (word for profile in self.profiles or () for word in ("--profile", profile))
        return ["docker", *self.settings.compose(*profiles)]

    def _run_command(self, cmd: str | list[str], context: str | None = None) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run(cmd, stdin=subprocess.DEVNULL, capture_output=True, env=self.settings.variables)
        if done.returncode:
            raise MrlabError("Docker Compose failed.", done.stderr.decode(errors="replace"))
        return done


class HadoopLab:
    """A throwaway cluster with a random name, on free ports. It never touches another lab.

    `hadoop` is 2 or 3, and by default what MRLAB_HADOOP says. `compose_files` go on top of mrlab's own Compose file.
    """

    def __init__(self, *, workers: int = 1, hadoop: int | None = None, compose_files: Sequence[StrPath] = ()) -> None:
        if not 1 <= workers <= MAX_WORKERS:
            raise UsageError(f"A lab has 1 to {MAX_WORKERS} workers, not {workers}.")
        self._hadoop = {} if hadoop is None else {HADOOP: version_in({HADOOP: str(hadoop)}).major}
        self.project = f"mrlab-test-{secrets.token_hex(4)}"
        self._workers = workers
        self._files = [COMPOSE_FILE, *(Path(file).resolve() for file in compose_files)]
        self._environment: dict[str, str] | None = None
        self._cleanup = ExitStack()

    def start(self) -> Self:
        if self._environment is not None:
            raise UsageError("This HadoopLab is already running.")
        try:
            self._prepare()
            self._launch()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        """Removes the cluster and all of its data."""
        self._environment = None
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def environment(self) -> dict[str, str]:
        """Returns the variables that point a `mrlab` or `docker compose` process at this lab.

        Add them to os.environ's.
        """
        if self._environment is None:
            raise UsageError("This HadoopLab is not running.", "Use it in a `with` block, or call start().")
        return dict(self._environment)

    @property
    def cluster(self) -> Lab:
        """Gives the value that `mrlab.run` and `mrlab.streaming` take as `lab`."""
        return Lab(self.environment)

    @property
    def hdfs_url(self) -> str:
        return self.cluster.hdfs_url

    @property
    def yarn_url(self) -> str:
        return self.cluster.yarn_url

    @property
    def history_url(self) -> str:
        return self.cluster.history_url

    def run(self, job: StrPath, inputs: Sequence[StrPath] = (), **options: Any) -> "Outcome":
        """Calls `mrlab.run` on this lab."""
        return mrlab.run(job, inputs, on="lab", lab=self.cluster, **options)

    def streaming(self, args: Sequence[str], **options: Any) -> "Outcome":
        """Calls `mrlab.streaming` on this lab."""
        return mrlab.streaming(args, on="lab", lab=self.cluster, **options)

    def exec(
        self, *words: str, stdin: str = "", check: bool = True, timeout: float = 300
    ) -> subprocess.CompletedProcess[str]:
        """Runs a command in the `client` container. With `check`, a failure raises an error that shows its output."""
        done = self._in_client(words, timeout, check, input=stdin.encode())
        texts = (output.decode(errors="replace") for output in (done.stdout, done.stderr))
        return subprocess.CompletedProcess(words, done.returncode, *texts)

    def put(self, path: str, content: str | bytes | Path) -> str:
        """Stores text, bytes or a local file at `path` in HDFS. Gives its hdfs:// address, for a job's input."""
        target = PurePosixPath("/user/root", path)
        words = ["hadoop", "fs", "-put", "-f", "-", str(target)]
        if isinstance(content, Path):
            with content.open("rb") as file:
                self._in_client(words, None, True, stdin=file)
        else:
            self._in_client(words, None, True, input=content.encode() if isinstance(content, str) else content)
        return f"hdfs://{target}"

    def read_bytes(self, path: str) -> bytes:
        """Returns a file in HDFS, or all that a pattern such as out/part-* matches."""
        return self._in_client(["hadoop", "fs", "-cat", path], None, True, input=b"").stdout

    def read(self, path: str) -> str:
        return self.read_bytes(path).decode()

    def _in_client(
        self, words: Sequence[str], timeout: float | None, check: bool, **source: Any
    ) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run(self.cluster.client_command(words), capture_output=True, timeout=timeout, **source)
        if check and done.returncode:
            output = (done.stderr or done.stdout).decode(errors="replace")
            raise MrlabError(f"`{' '.join(words)}` ended with exit code {done.returncode}.", output)
        return done

    def _prepare(self) -> None:
        """Gets the image and free ports, and arranges for the clean-up."""
        environment = {
            "COMPOSE_PROJECT_NAME": self.project,
            "COMPOSE_FILE": os.pathsep.join(map(str, self._files)),
            "COMPOSE_PATH_SEPARATOR": os.pathsep,
            "COMPOSE_PROFILES": "",
            PREFIX: "",
            **self._hadoop,
        }
        settings = LabSettings.read(environment)
        if self._hadoop and settings.hadoop != LabSettings.read({}).hadoop:
            # The user's MRLAB_IMAGE names the image of the version that the user chose.
            settings = settings.with_variables({"MRLAB_IMAGE": ""})
        environment |= {HADOOP: settings.hadoop.major, **settings.hadoop.variables}
        engine = preflight.DockerEngine.ask(settings)
        engine.check(self._workers)
        lifecycle.ensure_image(settings, Watcher())
        key = settings.variables.get(KEY) or new_key()
        environment |= {PREFIX: self._reserve_prefix(settings), KEY: key, "MRLAB_IMAGE": settings.image}
        self._environment = environment

        # The test may add workers, and its data is of no further use, so no daemon needs time to stop.
        self._cleanup.callback(lifecycle.lock_file(f"project-{self.project}").unlink, missing_ok=True)
        self._cleanup.callback(choices.forget, settings, *choices.Choice)
        self._cleanup.callback(self._compose(["*"]).stop)
        self._cleanup.callback(lifecycle.kill, self.cluster)

    def _launch(self) -> None:
        self._compose([f"worker{number}" for number in range(2, self._workers + 1)]).start()
        wait_until_ready(self.cluster, Watcher())

    def _compose(self, profiles: list[str]) -> DockerCompose:
        return _ProjectCompose(COMPOSE_FILE.parent, settings=self.cluster.requested, profiles=profiles, wait=False)

    def _reserve_prefix(self, settings: LabSettings) -> str:
        """Finds free ports, and locks them so that other tests keep off even while this lab is down."""
        needed = ports.published_ports(settings)
        # Some prefixes are tried last: 19 for the default lab's 19888, the twenties that the manual suggests for a
        # second lab, and the range that systems use for outgoing connections.
        for prefix in sorted(PREFIXES, key=lambda n: (19 <= n < 30 or n >= 32, random.SystemRandom().random())):
            lock = FileLock(lifecycle.lock_file(f"ports-{prefix}"), thread_local=False)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            if ports.prefix_is_free(prefix, needed):
                self._cleanup.callback(lock.release)
                return str(prefix)
            lock.release()
        raise MrlabError("Every range of ports that a lab can use is taken.", "`docker ps` shows the labs that run.")
