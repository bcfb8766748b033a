"""A task's command could not start, or exited with a code other than 0 and no Python exception."""

import re
from dataclasses import replace
from pathlib import PurePath

from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.rules.limits import LESS_MEMORY
from mrlab.model.failure import Ending, Failure
from mrlab.paths import display_path
from mrlab.streaming_rules.commands import split_command

_SIGKILL, _SIGSEGV = 128 + 9, 128 + 11


def not_started(evidence: Evidence) -> Failure | None:
    if evidence.incident.ending is not Ending.NOT_STARTED:
        return None
    who, detail = evidence.who, evidence.incident.detail
    program = next(iter(split_command(evidence.command)), "")
    first_line = _first_line(evidence)
    if first_line is not None and first_line.startswith(b"#!"):
        if first_line.endswith(b"\r\n"):
            return _windows_shebang(evidence)
        script = display_path(evidence.context.originals[program.removeprefix("./")])
        return evidence.failure(
            f"{script} begins with `{first_line.decode(errors='replace').strip()}`, and the task has no such program.",
            f"Start it through its interpreter, as in `python3 {program}`, or use `#!/usr/bin/env python3`.",
        )
    if "No such file" not in detail and first_line is not None:
        cause = f"The {who}, {program}, could not be started: {detail}"
        return evidence.failure(cause, f"Start it through its interpreter, as in `python3 {program}`.")
    if re.fullmatch(r"([a-z]\w*\.)+[A-Z][\w$]*", program):
        return evidence.failure(
            f"The {who}, {program}, is neither a class that Hadoop knows nor a program.",
            "Give the class's full name as it is spelt in its jar, and ship a jar of your own with -libjars.",
        )
    if PurePath(program).suffix or program.startswith("./"):
        return _not_shipped(program, evidence)
    return evidence.failure(
        f"The {who}'s program, {program}, was not found where the task runs.",
        "Name a program that the task has. No shell reads the command, so put pipes and variables in a script, and "
        "ship that.",
    )


def exit_code(evidence: Evidence) -> Failure:
    """This rule comes last, and applies to any failure."""
    who, output, words = evidence.who, evidence.output, split_command(evidence.command)
    code = evidence.incident.exit_code or evidence.report.exit_code
    if evidence.report.event == "exit":
        return _own_exit(evidence, code)
    if unopened := re.search(r"can't open file '(.*?)'", output):
        name = next((word for word in words if unopened[1].endswith(word)), unopened[1])
        return replace(_not_shipped(name, evidence), error_output="")
    if code in (2, 126, 127) and (_first_line(evidence) or b"").endswith(b"\r\n"):
        return _windows_shebang(evidence)
    if code == 127 and re.search(r"env: .?python2?[\d.]*.?:", output):
        cause = f"The {who}'s first line names a Python that the task does not have."
        advice = "Make `#!/usr/bin/env python3` its first line, or start it as `python3 script.py`."
    elif code == 127:
        cause = f"The {who} exited with code 127: a program that it calls was not found."
        advice = "The line above names it. Correct the name, or ship the program; tasks have few beside Python."
    elif code == 126:
        cause = f"The {who} exited with code 126: a file that it calls is not executable."
        advice = "Call that file through its interpreter, as in `python3 script.py` or `bash script.sh`."
    elif re.search(r"import: |[Ss]yntax error near|Syntax error: ", output) and re.search(
        r"^import |^from ", evidence.source, re.M
    ):
        cause = f"A shell tried to read the {who}, which is Python."
        advice = "Start it as `python3 script.py`, or make `#!/usr/bin/env python3` its first line."
    elif code == _SIGKILL:
        cause, advice = f"The {who} was killed by the system (signal 9), most often for want of memory.", LESS_MEMORY
    elif code == _SIGSEGV:
        cause, advice = f"The {who} crashed (signal 11).", evidence.cannot_tell("where")
    elif code == 1 and not output and words[:1] == ["grep"]:
        cause = f"The {who} is grep, which exits with code 1 when a task's input has no match."
        advice = f"Use awk '/PATTERN/', or add {evidence.context.how_to_set('stream.non.zero.exit.is.failure=false')}."
    else:
        advice = "Hadoop takes any exit code but 0 for a failure. " + evidence.cannot_tell("where the script exited")
        return _exited(evidence, code, advice)
    return evidence.failure(cause, advice)


def _own_exit(evidence: Evidence, code: int | None) -> Failure:
    if evidence.output:
        advice = "The script stopped itself, with the message above. Do what it says." + (
            "" if evidence.record else evidence.progress()
        )
    elif evidence.record:
        advice = "The script itself exits on this record. Take it out of the input, or `continue` in place of exiting."
    else:
        advice = (
            "The script itself exits there, and Hadoop takes any exit code but 0 for a failure. If nothing is wrong, "
            "let the script read to the end of its input and exit with 0."
        ) + evidence.progress()
    return replace(_exited(evidence, code, advice), record=evidence.record)


def _exited(evidence: Evidence, code: int | None, advice: str) -> Failure:
    last = evidence.output.rpartition("\n")[2].strip()
    silence = ", and its log could not be read." if evidence.incident.log_is_missing else " and wrote no message."
    cause = f"The {evidence.who} exited with code {code}" + (f": {last}" if last else silence)
    return replace(
        evidence.failure(cause, advice), error_output="" if evidence.output.strip() == last else evidence.output
    )


def _first_line(evidence: Evidence) -> bytes | None:
    """Returns the first line of the command's program, if that is one of the user's files."""
    words = split_command(evidence.command)
    script = evidence.context.originals.get(words[0].removeprefix("./")) if words else None
    if not script:
        return None
    with script.open("rb") as source:
        return source.readline(200)


def _windows_shebang(evidence: Evidence) -> Failure:
    return evidence.failure(
        f"The {evidence.who} was saved with Windows line ends, so Linux looks for an interpreter whose name "
        "ends in CR.",
        "Save it with LF line ends, or start it through its interpreter, as in `python3 script.py`.",
    )


def _not_shipped(name: str, evidence: Evidence) -> Failure:
    base = PurePath(name).name
    for shipped in sorted(evidence.context.originals, key=lambda shipped: shipped != base):
        if shipped.lower() == base.lower() and shipped != name.removeprefix("./"):
            cause = f"The {evidence.who}'s script is not at {name} in the task's folder."
            case = " On Linux, where tasks run, letter case matters." if shipped != base else ""
            return evidence.failure(cause, f"It was shipped as {shipped}: call it that.{case}")
    cause = f"The {evidence.who}'s script, {name}, was not shipped to the task."
    return evidence.failure(cause, evidence.context.how_to_ship(name))
