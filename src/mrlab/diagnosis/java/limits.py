"""A Java task was stopped for time, for memory or for writing too much, or ended its own JVM."""

import re
from dataclasses import replace

from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.rules import limits
from mrlab.diagnosis.rules.limits import LESS_MEMORY
from mrlab.model.failure import Ending, Failure, Record

_LOOP = r"\bwhile\s*\(\s*(\w+)\.(?:hasMoreTokens|hasMoreElements|hasNext)\(\)\s*\)"


def time_out(evidence: JavaEvidence) -> Failure | None:
    if evidence.incident.ending is not Ending.TIMEOUT:
        return None
    cause = limits.cause_of_time_out(evidence.who, evidence.general)
    advice = _endless_loop(evidence) or (
        f"Look for an endless loop or a wait{' at that line' if evidence.own_frames else ''}. Slow work can call "
        f"context.progress() now and then, or get more time with "
        f"{evidence.context.how_to_set('mapreduce.task.timeout=MILLISECONDS')}."
    )
    if evidence.current and not _record_at_fault(evidence):
        cause += " It had not got past its first record."
    return replace(evidence.failure(cause, advice), record=_record_at_fault(evidence))


def describe_stall(evidence: JavaEvidence) -> str:
    """Says where a task stands that still runs. It may only be slow, so this blames nothing."""
    text = f"The {evidence.who} of {evidence.incident.task} stands still at {evidence.failure('', '').location}"
    if record := evidence.current:
        text += f", on {record.text[:200]!r} ({record.place})"
    return f"{text}. {_endless_loop(evidence)}".rstrip()


def flood(evidence: JavaEvidence) -> Failure | None:
    if evidence.incident.ending is not Ending.FLOOD:
        return None
    cause, _, advice = evidence.incident.detail.partition("\n")
    return evidence.failure(cause, _endless_loop(evidence) or advice)


def out_of_memory(evidence: JavaEvidence) -> Failure | None:
    if evidence.incident.ending is Ending.MEMORY:
        failure = limits.out_of_memory(evidence.general)
        return failure and evidence.failure(failure.cause, failure.advice)
    found = evidence.said(r"OutOfMemoryError: (.*)|^Error: (Java heap space|GC overhead limit exceeded)")
    if not found:
        return None
    cause = f"The {evidence.who} ran out of memory ({found[1] or found[2]})."
    if not evidence.incident.task:
        return evidence.failure(
            cause, "A driver should only set jobs up. Leave the data to the mapper and the reducer."
        )
    prefix = f"mapreduce.{evidence.incident.task.phase}"
    now = re.search(r"-Xmx(\d+)m", evidence.step.properties.get(f"{prefix}.java.opts", ""))
    # By default a task's heap is 200 MB on Hadoop 2, and 820 MB on Hadoop 3. Its container must hold the JVM too.
    heap = max(1600, 2 * int(now[1]) if now else 0)
    settings = (f"{prefix}.java.opts=-Xmx{heap}m", f"{prefix}.memory.mb={heap + 400}")
    more = " ".join(map(evidence.context.how_to_set, settings))
    if evidence.called(r"\$MapOutputBuffer\.init$"):
        return evidence.failure(cause, f"The sort buffer does not fit. Lower mapreduce.task.io.sort.mb, or add {more}.")
    return evidence.failure(cause, _endless_loop(evidence) or f"{LESS_MEMORY} If it needs more, ask with {more}.")


def endless_recursion(evidence: JavaEvidence) -> Failure | None:
    if evidence.thrown.kind != "StackOverflowError":
        return None
    calls = [frame.call for frame in evidence.own_frames]
    if repeated := next((frame for frame in evidence.own_frames if calls.count(frame.call) > 2), None):
        advice = f"{repeated.method}() calls itself without end, or too deeply. Give it a case in which it returns."
        # The stack may have run out on any line of the method, and the call is the one that repeats.
        same = [frame for frame in evidence.own_frames if frame.call == repeated.call]
        line = evidence.sources.line_of(max(same, key=same.count))
    elif evidence.called(r"^java\.util\.regex\."):
        advice, line = "A pattern such as (a|b)* needs room for each repetition. Write it as [ab]*.", None
    else:
        advice, line = evidence.cannot_tell(), None
    return replace(evidence.failure(evidence.threw, advice, line), record=_record_at_fault(evidence))


def own_exit(evidence: JavaEvidence) -> Failure | None:
    if not evidence.report.exited:
        return None
    record = _record_at_fault(evidence)
    advice = "Only the driver may exit. To skip a record write `return;` in its place, or to fail, throw an exception."
    failure = evidence.failure(f"The {evidence.who} called System.exit(), which Hadoop takes for a crash.", advice)
    return replace(failure, record=record, error_output=f"{evidence.general.output}\n{failure.error_output}".strip())


def _record_at_fault(evidence: JavaEvidence) -> Record | None:
    """Code that never gets past its first record might do the same on any."""
    if _endless_loop(evidence):
        return None
    return evidence.current if evidence.report.number > 1 and evidence.report.groups != 1 else None


def _endless_loop(evidence: JavaEvidence) -> str:
    """Returns the advice for a loop around the failing line that asks for more items, and never takes one."""
    for frame in evidence.own_frames:
        line = evidence.sources.line_of(frame)
        file = evidence.sources.of_file(line.file) if line else None
        for loop in file.blocks(_LOOP) if file else ():
            name = re.findall(_LOOP, loop.text)[0]
            if line and loop.holds(line) and len(re.findall(rf"\b{name}\b|\bbreak\b|\breturn\b", loop.text)) == 1:
                call = "next" if "hasNext" in loop.text else "nextToken"
                return f"The loop at line {loop.line.number} never ends. Call {name}.{call}() inside it."
    return ""
