"""Puts each way in which a task can end into words."""

import re
from dataclasses import replace
from pathlib import PurePath

from mrlab.model.failure import Ending, Failure, Incident, Record
from mrlab.model.paths import shown
from mrlab.model.streaming_args import split_command
from mrlab.tools.diagnosis.java_errors import explain_framework
from mrlab.tools.diagnosis.python_errors import explain_exception
from mrlab.tools.diagnosis.scene import Scene
from mrlab.tools.diagnosis.tracebacks import find_traceback

_LAST_LINES = 15
_SIGKILL, _SIGSEGV = 128 + 9, 128 + 11


def describe(incident: Incident, scene: Scene, record: Record | None = None, had_no_input: bool = False) -> Failure:
    who = incident.role or "script"
    if incident.ending == Ending.OTHER:
        failure = explain_framework(incident, scene)
    elif incident.ending == Ending.EXIT_CODE:
        failure = _exit_code(incident, who, scene, record, had_no_input)
    else:
        explain = {
            Ending.NOT_STARTED: _not_started,
            Ending.STOPPED_READING: _stopped_reading,
            Ending.TIMEOUT: _timeout,
            Ending.MEMORY: _memory,
        }[incident.ending]
        cause, advice = explain(incident, who, scene)
        failure = Failure(cause=cause, advice=advice, error_output=last_lines(incident.stderr))
    task = f"{incident.task}" + (f" of step {scene.step_number}" if scene.step_number else "") if incident.task else ""
    command = scene.command(incident)
    return replace(failure, record=record, task=f"{task}, running {command}" if task and command else task)


def last_lines(stderr: str) -> str:
    return "\n".join(line[:300] for line in stderr.strip("\n").splitlines()[-_LAST_LINES:])


def _exit_code(incident: Incident, who: str, scene: Scene, record: Record | None, had_no_input: bool) -> Failure:
    code, said = incident.exit_code, last_lines(incident.stderr)
    last = said.rpartition("\n")[2].strip()
    # Python exits with 1 after an exception. With any other code, a traceback is one that the script printed itself.
    error = find_traceback(incident.stderr, scene) if code == 1 else None
    location = ""
    if error:
        cause, advice = explain_exception(error, who, record, scene)
        said, location = error.text, error.location
    elif unopened := re.search(r"can't open file '(.*?)'", said):
        name = next(
            (word for word in split_command(scene.command(incident)) if unopened[1].endswith(word)), unopened[1]
        )
        (cause, advice), said = _not_shipped(name, who, scene), ""
    elif code in (2, 126, 127) and _has_crlf_shebang(incident, scene):
        cause, advice = _windows_shebang(who)
    elif code == 127:
        cause = f"The {who} exited with code 127: a program that it calls was not found."
        advice = "The line above names it. Correct the name, or ship the program; tasks have few beside Python."
    elif code == 126:
        cause = f"The {who} exited with code 126: a file that it calls is not executable."
        advice = "Call that file through its interpreter, as in `python3 script.py` or `bash script.sh`."
    elif "import: " in said or "syntax error near" in said.lower() or "Syntax error: " in said:
        cause = f"A shell tried to read the {who}, and could not."
        advice = "If it is Python, start it as `python3 script.py`, or make `#!/usr/bin/env python3` its first line."
    elif code == _SIGKILL:
        cause = f"The {who} was killed by the system (signal 9), most often for want of memory."
        advice = _LESS_MEMORY
    elif code == _SIGSEGV:
        cause, advice = f"The {who} crashed (signal 11).", "Look for endless recursion, or a faulty compiled library."
    elif code == 1 and not last and split_command(scene.command(incident))[:1] == ["grep"]:
        cause = f"The {who} is grep, which exits with code 1 when a task's input has no match."
        advice = f"Use awk '/PATTERN/', or add {scene.how_to_set('stream.non.zero.exit.is.failure=false')}."
    else:
        cause = f"The {who} exited with code {code}" + (f": {last}" if last else " and wrote no message.")
        advice = (
            "Correct this record, or make the script accept it."
            if record
            else "Hadoop takes any exit code but 0 for a failure. Find where the script exits, and why."
        )
        said = "" if said.strip() == last else said
    if had_no_input:
        cause = f"The {who} fails when its input is empty. {cause}"
        advice = (
            "Hadoop starts every reducer, even one that gets no key, and a mapper for an empty file. "
            "Write the last group only if there was one, as in `if current is not None:`."
        )
    return Failure(cause=cause, advice=advice, location=location, error_output=said)


def _first_line(incident: Incident, scene: Scene) -> bytes | None:
    """Of the command's program, if that is one of the user's files."""
    words = split_command(scene.command(incident))
    script = scene.originals.get(words[0].removeprefix("./")) if words else None
    if not script:
        return None
    with script.open("rb") as source:
        return source.readline(200)


def _has_crlf_shebang(incident: Incident, scene: Scene) -> bool:
    return (_first_line(incident, scene) or b"").endswith(b"\r\n")


def _windows_shebang(who: str) -> tuple[str, str]:
    return (
        f"The {who} was saved with Windows line ends, so Linux looks for an interpreter whose name ends in CR.",
        "Save it with LF line ends, or start it through its interpreter, as in `python3 script.py`.",
    )


def _not_shipped(name: str, who: str, scene: Scene) -> tuple[str, str]:
    base = PurePath(name).name
    if base != name.removeprefix("./") and base in scene.originals:
        return f"The {who}'s script is not at {name} in the task's folder.", f"It was shipped as {base}: call it that."
    return f"The {who}'s script, {name}, was not shipped to the task.", scene.how_to_ship(name)


def _not_started(incident: Incident, who: str, scene: Scene) -> tuple[str, str]:
    program = next(iter(split_command(scene.command(incident))), "")
    first_line = _first_line(incident, scene)
    if first_line is not None and first_line.startswith(b"#!"):
        if first_line.endswith(b"\r\n"):
            return _windows_shebang(who)
        script = shown(scene.originals[program.removeprefix("./")])
        return (
            f"{script} begins with `{first_line.decode(errors='replace').strip()}`, and the task has no such program.",
            f"Start it through its interpreter, as in `python3 {program}`, or use `#!/usr/bin/env python3`.",
        )
    if "No such file" not in incident.detail and first_line is not None:
        return f"The {who}, {program}, could not be started: {incident.detail}", "Start it through its interpreter."
    if PurePath(program).suffix or program.startswith("./"):
        if re.fullmatch(r"([a-z]\w*\.)+[A-Z][\w$]*", program):
            return f"The {who}, {program}, is neither a class that Hadoop knows nor a program.", "Check its spelling."
        return _not_shipped(program, who, scene)
    return (
        f"The {who}'s program, {program}, was not found where the task runs.",
        "Check its name. The command is not read by a shell: put pipes and variables in a script, and ship that.",
    )


def _stopped_reading(_: Incident, who: str, __: Scene) -> tuple[str, str]:
    return (
        f"The {who} ended before it had read all its input, and Hadoop takes that for a failure (broken pipe).",
        "Read standard input to its end, even when the rest is of no use. Small input hides this fault.",
    )


def _timeout(incident: Incident, who: str, scene: Scene) -> tuple[str, str]:
    milliseconds = scene.step.properties.get("mapreduce.task.timeout", "") if scene.step else ""
    limit = f" ({int(milliseconds) / 1000:g} s)" if milliseconds.isdecimal() else f": {incident.detail}"
    return (
        f"The {who} was stopped for time. It neither read nor wrote within mapreduce.task.timeout{limit}.",
        "Look for an endless loop or a wait. Slow work can print `reporter:status:working` to standard error now "
        f"and then, or get more time with {scene.how_to_set('mapreduce.task.timeout=MILLISECONDS')}.",
    )


_LESS_MEMORY = "Handle each record as it comes, and do not collect the whole input or a whole group in a list."


def _memory(incident: Incident, _: str, scene: Scene) -> tuple[str, str]:
    phase = incident.task.phase if incident.task else "map"
    return (
        f"The task was killed for memory: {incident.detail.rstrip('.')}.",
        f"{_LESS_MEMORY} If it needs more, ask with {scene.how_to_set(f'mapreduce.{phase}.memory.mb=2048')}.",
    )
