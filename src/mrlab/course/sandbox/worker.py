"""Runs one submission inside its container, and answers the marker's requests."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import msgspec

from mrlab.course.observation import Observation, RunRequest, Work
from mrlab.course.sandbox.offline import explain_missing_library, keep_only_wheels
from mrlab.course.sandbox.protocol import MB, Exit, Reply, Submission, most_output, read_message, write_message
from mrlab.course.sandbox.usage import Usage
from mrlab.course.work import LocalWork
from mrlab.engines.jvm.process import OFFLINE
from mrlab.lab.docker import DockerUnusable
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Failure, Record
from mrlab.text import shortened
from mrlab.watcher import Watcher

_LONGEST_TEXT = 10_000
_NO_JAVA = ("This autograder runs only Python, and the work is in Java.", "Hand in a job in Python.")


def serve(usage: Usage) -> Exit:
    home = Path(tempfile.mkdtemp(prefix="home-"))
    _set_variables(home)
    requests, replies = _take_standard_streams()
    write_message(replies, b"")
    work: Work | None = None
    # The work is never closed, since all that it leaves ends with the container.
    resources = ExitStack()
    with suppress(EOFError):
        submission = msgspec.msgpack.decode(read_message(requests), type=Submission)
        while True:
            batch = msgspec.msgpack.decode(read_message(requests), type=list[RunRequest])
            try:
                if work is None:
                    path = _save(submission, home / "submission")
                    work = resources.enter_context(LocalWork(path, submission.setup, Watcher()))
                reply = Reply(_observe(work, batch))
            except Exception as error:
                reply = Reply(refusal=_refusal(error))
            if limit := usage.limit_reached() or ((errors := _errors_in(reply)) and usage.limit_behind(errors)):
                return limit
            write_message(replies, msgspec.msgpack.encode(reply))
    return Exit.INPUT_ENDED


def _set_variables(home: Path) -> None:
    # Docker gives each container the host's proxy settings, which may hold a password.
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update({"HOME": str(home), "MRLAB_CACHE": str(home / "cache"), "MRLAB_COMMAND": "mrlab", OFFLINE: "1"})
    os.environ.update(PIP_NO_INDEX="1", PIP_NO_DEPS="1")


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Moves the marker's pipes to descriptors that no child inherits."""
    streams = os.fdopen(os.dup(sys.stdin.fileno()), "rb"), os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    with open(os.devnull, "r+b") as nothing:
        for descriptor in range(3):
            os.dup2(nothing.fileno(), descriptor)
    return streams


def _save(submission: Submission, folder: Path) -> Path:
    """Also enters the folder, so that messages name files as the student does."""
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    paths = [folder / os.fsdecode(name) for name in submission.files]
    for path, content in zip(paths, submission.files.values(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    submission.files.clear()
    keep_only_wheels(paths)
    return paths[0] if submission.is_file else folder


def _observe(work: Work, requests: Sequence[RunRequest]) -> list[Observation]:
    return [
        _bounded(each, most_output(request)) for each, request in zip(work.observe(requests), requests, strict=False)
    ]


def _bounded(observation: Observation, most_bytes: int) -> Observation:
    if failure := observation.failure:
        return msgspec.structs.replace(observation, failure=_as_plain_text(failure))
    if len(msgspec.msgpack.encode(observation.parts)) <= most_bytes:
        return observation
    failure = Failure(
        cause=f"The job's result is larger than the limit on output, which is {most_bytes // MB} MB for this input.",
        advice="Look for a loop that prints far more than it should.",
    )
    return msgspec.structs.replace(observation, parts=[], failure=failure, was_stopped=True)


def _as_plain_text(failure: Failure) -> Failure:
    record = failure.record and Record(_plain(failure.record.text), _plain(failure.record.place))
    advice = explain_missing_library(f"{failure.cause}\n{failure.error_output}") or failure.advice
    texts = {name: _plain(getattr(failure, name)) for name in ("cause", "location", "task", "error_output")}
    return replace(failure, record=record, advice=_plain(advice), **texts)


def _refusal(error: Exception) -> tuple[str, str]:
    if isinstance(error, DockerUnusable) or isinstance(error.__cause__, DockerUnusable):
        return _NO_JAVA
    if isinstance(error, MrlabError):
        return _plain(error.message), _plain(explain_missing_library(str(error)) or error.advice)
    # Whatever a submission makes mrlab do, the other submissions must still be graded.
    return _plain(f"mrlab could not run this work: {type(error).__name__}: {error}"), ""


def _errors_in(reply: Reply) -> str:
    failures = [each.failure for each in reply.observations if each.failure]
    return "\n".join([*(reply.refusal or ()), *(f"{each.cause}\n{each.error_output}" for each in failures)])


def _plain(text: str) -> str:
    """A file name or a record that is not UTF-8 leaves characters in a text that cannot be sent."""
    return shortened(text, _LONGEST_TEXT).encode(errors="replace").decode()
