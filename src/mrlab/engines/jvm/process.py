"""Starts the JVM in a container of the lab's image, and exchanges requests and replies with it."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Sequence

import msgspec

from mrlab.engines.hadoop.shell import Shell
from mrlab.engines.jvm.protocol import Reply, Request
from mrlab.lab.docker import inside_lab, last_lines
from mrlab.lab.lab import Lab
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

# The grader's sandbox sets this variable, since it has no network from which Maven could fetch libraries.
OFFLINE = "MRLAB_OFFLINE"

_SERVER = "/opt/hadoop/libexec/trials"
_LARGE_INPUT = 2 * 10**6
_CONFINED = ("--user=nobody", "--env=HOME=/var/tmp", "--cap-drop=ALL", "--security-opt=no-new-privileges")


class BareContainers:
    """Runs each command in a new container of the lab's image, which sees nothing of the host.

    Where mrlab itself runs in that image, as in the grader's sandbox, it starts each command directly.
    """

    def __init__(self, watcher: Watcher) -> None:
        self._settings = Lab().requested
        self.java_target = self._settings.java_target
        self._image = None
        self.can_go_online = not os.environ.get(OFFLINE)
        if not inside_lab():
            from mrlab.lab.lifecycle import ensure_image

            self._image = ensure_image(self._settings, watcher)

    def command(self, words: Sequence[str], *, online: bool = False) -> list[str]:
        if not self._image:
            return list(words)
        # Hadoop looks its own host name up, which takes long for any other where there is no network.
        network = ["--network=none", "--hostname=localhost"]
        if online:
            network = [f"--env=MRLAB_MAVEN_MIRROR={self._settings.variables.get('MRLAB_MAVEN_MIRROR', '')}"]
        # The container ends with its standard input. Nothing reads its log, which would get a copy of all its output.
        options = ["--rm", "--interactive", "--init", "--log-driver=none", "--pull=never", *_CONFINED, *network]
        return ["docker", "run", *options, self._image, *words]

    def shell(self, *, online: bool) -> Shell:
        return Shell(lambda words: self.command(words, online=online))


class JvmProcess:
    """Takes one request at a time."""

    def __init__(self, containers: BareContainers, input_size: int) -> None:
        # The optimising compiler takes more time than it saves, unless there are many records.
        options = ["-XX:TieredStopAtLevel=1"] if input_size < _LARGE_INPUT else []
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            containers.command([_SERVER, *options]), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
        )
        # These are the names of the uploads that it has.
        self.uploads: set[str] = set()

    def ask(self, request: Request) -> Reply:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError, ValueError):  # It has ended, and its standard error says why.
            self._process.stdin.write(msgspec.json.encode(request) + b"\n")
            self._process.stdin.flush()
        if not (line := self._process.stdout.readline()).endswith(b"\n"):
            status = self._process.wait()
            self._errors.seek(0)
            raise MrlabError(
                f"The JVM that runs the job has ended without an answer, with status {status}.",
                last_lines(self._errors.read().decode(errors="replace"), 20)
                or "It printed nothing. Docker does that to a container when it runs out of memory.",
            )
        self.uploads |= set(request.uploads)
        return msgspec.json.decode(line, type=Reply)

    def stop(self) -> None:
        """Any thread may call this. It does not wait while Docker removes the container."""
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
