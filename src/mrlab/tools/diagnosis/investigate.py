"""Replays a failed task on this machine to find the line that it was on and the record that it was reading.

What was submitted stays the plain command, so the task itself cannot tell.
"""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mrlab.engines.local.replay import Rehearsal, rehearse
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Ending, Failure, Incident, Record
from mrlab.model.job import StreamingStep
from mrlab.model.paths import shown
from mrlab.model.properties import Settings
from mrlab.tools.diagnosis.culprit import find_culprit
from mrlab.tools.diagnosis.endings import describe
from mrlab.tools.diagnosis.python_errors import FAULTS_OF_CODE
from mrlab.tools.diagnosis.scene import Scene
from mrlab.tools.diagnosis.tracebacks import find_traceback
from mrlab.tools.inputs import InputFile

REPLAY_SECONDS = 15
_SILENCE_SECONDS = 3
_LARGEST_TASK_INPUT = 256 << 20
_RECORD_CHARACTERS = 300

# The step as this machine can run it, and its input, if they can be had.
Replay = Callable[[], tuple[StreamingStep, Sequence[InputFile]] | None]


def investigate(incident: Incident, scene: Scene, replay: Replay, scratch: Path, spare_mappers: bool) -> Failure:
    # To rehearse a combiner is to run its map task, which would hang or grow in the same way.
    stopped = incident.ending in (Ending.TIMEOUT, Ending.MEMORY) and incident.role != "combiner"
    if not ((stopped or incident.ending == Ending.EXIT_CODE) and incident.task and incident.role):
        return describe(incident, scene)
    try:
        if not (replayable := replay()):
            return describe(incident, scene)
        step, inputs = replayable
        deadline = time.monotonic() + REPLAY_SECONDS
        files = [file.path for file in inputs]
        rehearsals = rehearse(
            step, files, incident.task, incident.role, scratch, seconds=REPLAY_SECONDS, spare_mappers=spare_mappers
        )
        for rehearsal in rehearsals:
            if stopped:
                return _where_it_was_stopped(incident, scene, step, rehearsal, inputs, deadline)
            code, stderr = rehearsal.run(rehearsal.stdin, deadline - time.monotonic())
            if code == incident.exit_code and _same_error(incident.stderr, stderr, scene):
                # Hadoop may cut a dying task's last words short, and in uber mode mixes them with other tasks'.
                incident = replace(incident, stderr=stderr)
                exit_line = "" if find_traceback(stderr, scene) else _exit_line(incident, scene, rehearsal, deadline)
                failure = _with_record(incident, scene, rehearsal, inputs, deadline)
                return replace(failure, location=failure.location or exit_line)
    except (MrlabError, TimeoutError):
        pass  # too large, or only the cluster can run it: what the task itself said must do
    return describe(incident, scene)


def _same_error(seen: str, replayed: str, scene: Scene) -> bool:
    """A replay that fails for a reason of this machine's own explains nothing."""
    seen_error, replayed_error = find_traceback(seen, scene), find_traceback(replayed, scene)
    if not seen_error:
        return True
    last_line = replayed.strip().rpartition("\n")[2]
    return bool(last_line and last_line in seen) or bool(
        replayed_error and (replayed_error.kind, replayed_error.location) == (seen_error.kind, seen_error.location)
    )


def _where_it_was_stopped(
    incident: Incident,
    scene: Scene,
    step: StreamingStep,
    rehearsal: Rehearsal,
    inputs: Sequence[InputFile],
    deadline: float,
) -> Failure:
    settings, seconds, record = Settings(step.properties), deadline - time.monotonic(), None
    if incident.ending == Ending.TIMEOUT:
        silence = min(settings.timeout_seconds(), _SILENCE_SECONDS)
        trail, seen = rehearsal.probe(seconds, silence=silence), f"fell silent for {silence:g} s"
        if trail and trail.record:
            with rehearsal.stdin.open("rb") as lines:
                line = next(islice(lines, trail.record - 1, None))
            record = _record(line, trail.record - 1, incident, rehearsal, inputs)
    else:
        # Half, because on a cluster the task's JVM counts too.
        phase = "reduce" if incident.role == "reducer" else "map"
        mebibytes = settings.integer(f"mapreduce.{phase}.memory.mb", 1024) // 2
        trail, seen = rehearsal.probe(seconds, mebibytes=mebibytes), f"grew past {mebibytes} MB"
    places = (scene.place(path, line) for path, line in (trail.frames if trail else []))
    if not (location := next(filter(None, places), "")):
        return describe(incident, scene)
    failure = describe(incident, scene, record)
    return replace(failure, location=location, cause=f"{failure.cause} Run again, it {seen} at the line below.")


def _exit_line(incident: Incident, scene: Scene, rehearsal: Rehearsal, deadline: float) -> str:
    """With PYTHONINSPECT, Python prints a traceback for `sys.exit` too."""
    _, stderr = rehearsal.run(rehearsal.stdin, deadline - time.monotonic(), PYTHONINSPECT="1")
    error = find_traceback(stderr, scene)
    if not error or error.kind != "SystemExit":
        return ""
    same = error.message == str(incident.exit_code) or (incident.exit_code == 1 and error.message in incident.stderr)
    return error.location if same and error.message not in ("", "0") else ""


def _with_record(
    incident: Incident, scene: Scene, rehearsal: Rehearsal, inputs: Sequence[InputFile], deadline: float
) -> Failure:
    def signature(code: int | None, stderr: str) -> object:
        error = find_traceback(stderr, scene)
        words = f"{error.location} {error.error}" if error else stderr.strip().rpartition("\n")[2]
        return code, re.sub(r"0x[0-9a-f]+", "", words)

    def fails(data: bytes) -> bool:
        return signature(*rehearsal.run(data, deadline - time.monotonic())) == wanted

    wanted = signature(incident.exit_code, incident.stderr)
    error = find_traceback(incident.stderr, scene)
    size = rehearsal.stdin.stat().st_size
    if not size:
        return describe(incident, scene, had_no_input=not _fails_at_start(incident, scene))
    if size > _LARGEST_TASK_INPUT or (error and error.kind in FAULTS_OF_CODE) or fails(b""):
        return describe(incident, scene)
    data = rehearsal.stdin.read_bytes()
    start, end = find_culprit(data, fails)
    return describe(incident, scene, _record(data[start:end], data.count(b"\n", 0, start), incident, rehearsal, inputs))


def _fails_at_start(incident: Incident, scene: Scene) -> bool:
    """A missing script or module would have failed with any input."""
    error = find_traceback(incident.stderr, scene)
    if error:
        return error.kind in (FAULTS_OF_CODE - {"NameError"}) | {"FileNotFoundError"}
    return incident.exit_code in (2, 126, 127)


def _record(line: bytes, index: int, incident: Incident, rehearsal: Rehearsal, inputs: Sequence[InputFile]) -> Record:
    text = line.removesuffix(b"\n").decode(errors="backslashreplace")
    text = text[:_RECORD_CHARACTERS] + "…" * (len(text) > _RECORD_CHARACTERS)
    return Record(text, _place(index, incident, rehearsal, inputs))


def _place(index: int, incident: Incident, rehearsal: Rehearsal, inputs: Sequence[InputFile]) -> str:
    if not rehearsal.origin:
        return f"line {index + 1} of what this {incident.role} was given"
    path, first_line = rehearsal.origin
    file = next(file for file in inputs if file.path.samefile(path))
    line = first_line + index + file.skipped_lines
    if file.original is None:
        return f"line {line} of {path.name}, from an earlier step"
    return f"{shown(file.original)}, line {line}"
