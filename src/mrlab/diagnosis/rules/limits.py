"""A task was stopped for time, for memory or for writing too much."""

import re
from dataclasses import replace

from mrlab.diagnosis.evidence import Evidence
from mrlab.model.failure import Ending, Failure

LESS_MEMORY = "Handle each record as it comes, and do not collect the whole input or a whole group in a list."


def time_out(evidence: Evidence) -> Failure | None:
    if evidence.incident.ending is not Ending.TIMEOUT:
        return None
    context = evidence.context
    cause = cause_of_time_out(evidence.who, evidence)
    advice = (
        f"Look for an endless loop or a wait{' at that line' if evidence.line else ''}. Slow work can print "
        "`reporter:status:working` to standard error now and then, or get more time with "
        f"{context.how_to_set('mapreduce.task.timeout=MILLISECONDS')}."
    )
    # A script that hangs on the first line that it reads may hang on any.
    if evidence.report.lines_read == 1:
        return evidence.failure(f"{cause} It was still on its first line of input.", _rereading(evidence) or advice)
    return replace(evidence.failure(cause, _rereading(evidence) or advice), record=evidence.record)


def cause_of_time_out(who: str, evidence: Evidence) -> str:
    step = evidence.context.step
    milliseconds = step.properties.get("mapreduce.task.timeout", "") if step else ""
    limit = f" ({int(milliseconds) / 1000:g} s)" if milliseconds.isdecimal() else f": {evidence.incident.detail}"
    return (
        f"The {who} was stopped for time. It neither read nor wrote within mapreduce.task.timeout{limit.rstrip('.')}."
    )


def out_of_memory(evidence: Evidence) -> Failure | None:
    incident = evidence.incident
    if evidence.kind == "MemoryError":
        return evidence.failure(f"The {evidence.who} ran out of memory.", _rereading(evidence) or LESS_MEMORY)
    if incident.ending is not Ending.MEMORY:
        return None
    setting = f"mapreduce.{incident.task.phase if incident.task else 'map'}.memory.mb"
    now = evidence.context.step.properties.get(setting, "") if evidence.context.step else ""
    more = max(2048, 2 * int(now)) if now.isdecimal() else 2048
    advice = f"{LESS_MEMORY} If it needs more, ask with {evidence.context.how_to_set(f'{setting}={more}')}."
    cause = f"The task was killed for memory: {incident.detail.rstrip('.')}."
    return evidence.failure(cause, _rereading(evidence) or advice)


def flood(evidence: Evidence) -> Failure | None:
    if evidence.incident.ending is not Ending.FLOOD:
        return None
    cause, _, advice = evidence.incident.detail.partition("\n")
    return replace(evidence.failure(cause, _rereading(evidence) or advice), error_output="")


def _rereading(evidence: Evidence) -> str:
    """Returns the advice for a `while line:` loop around the failing line that never reads the next line."""
    if not evidence.line:
        return ""
    loops = re.finditer(
        r"^( *)while (\w+)(?: != (?:''|\"\"))?:.*\n((?:\1[ \t].*\n?|\s*\n)+)", evidence.source, re.MULTILINE
    )
    for loop in loops:
        first, name = evidence.source.count("\n", 0, loop.start()) + 1, loop[2]
        inside = first <= evidence.line.number <= first + loop[0].rstrip().count("\n")
        if inside and f"{name} = sys.stdin.readline()" in evidence.source and not re.search(r"readline|break", loop[3]):
            return (
                f"The loop at line {first} never reads another line, so it never ends. "
                f"Write `for {name} in sys.stdin:` in place of it and of the readline() before it."
            )
    return ""
