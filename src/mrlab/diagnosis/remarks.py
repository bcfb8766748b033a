"""One-line remarks on a run that succeeded, where its bytes are Hadoop's and yet not what the user meant."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mrlab.diagnosis.context import FailureContext
from mrlab.diagnosis.source import read_source
from mrlab.model.errors import UsageError
from mrlab.model.job import Job
from mrlab.model.result import Result
from mrlab.streaming_rules.codecs import open_decompressed

if TYPE_CHECKING:
    from mrlab.task_hook.reports import HookReport

_SAMPLE_BYTES = 64 << 10
_ESCAPES = re.compile(rb"(?<!\\)(?:\\u(?!00[0-7]|d[89a-f])[0-9a-f]{4}){1,4}")
# These read standard input without going through sys.stdin, so the hook does not see them.
_READS_THE_DESCRIPTOR = re.compile(r"open\(0|fileno\(|/dev/stdin|os\.read|subprocess|os\.system|os\.exec")
# The added tab stays in the last field of a script that splits at something else, unless it strips the line.
_SPLITS_ELSEWHERE = re.compile(r"""\.r?(?:split|partition)\(b?['"](?!\\[tn])|csv\.\w*[rR]eader\(|==""")
_REMOVES_TABS = re.compile(r"""\.(?:r?strip|split)\(\)|(?:\(|delimiter *= *)b?['"](?:\\[nr]| )*\\t|\.split\(\w""")


def remarks_on_run(job: Job, result: Result) -> list[str]:
    context = FailureContext.of(job, job.steps[-1])
    hook_output = "".join(report.hook_output for report in result.steps)
    return [*_remarks_of_hook(hook_output, context), *_remarks_on_escapes(result.parts, context)]


def _remarks_of_hook(hook_output: str, context: FailureContext) -> list[str]:
    """Returns what the hook noticed in the tasks, each thing once."""
    if not hook_output:
        return []
    from mrlab.task_hook.reports import read_reports

    remarks = dict(remark for report in read_reports(hook_output) for remark in _remarks(report, context))
    return list(remarks.values())


def _remarks_on_escapes(parts: Sequence[Path], context: FailureContext) -> list[str]:
    """Explains letters that the job's last step wrote as JSON escapes."""
    part = next((part for part in parts if part.stat().st_size), None)
    if not part:
        return []
    try:
        with open_decompressed(part) as stream:
            escapes = _ESCAPES.search(stream.read(_SAMPLE_BYTES))
    except UsageError:
        return []  # Only Hadoop can read this codec.
    source = "\n".join(map(read_source, context.python_files())) if escapes else ""
    if not escapes or "ensure_ascii" in source:
        return []
    meaning = f"{escapes[0].decode()} in the result is JSON's way of writing {escapes[0].decode('unicode_escape')}."
    if "json.dump" in source:
        return [f"{meaning} To get the letters themselves, give json.dumps the argument ensure_ascii=False."]
    if "mrjob" in source:
        return [
            f"{meaning} To get the letters themselves, give the job `OUTPUT_PROTOCOL = TextProtocol`, from "
            "mrjob.protocol, and have its last step yield the key and the value as text, with str(…)."
        ]
    return []


def _remarks(report: "HookReport", context: FailureContext) -> Iterator[tuple[str, str]]:
    """Yields each remark after its subject, which is the same for all the tasks that make it."""
    if report.prompt and (line := context.own_line(*report.prompt)):
        yield (
            f"prompt {line}",
            f"{line}: input() wrote its prompt into the job's data, and took a record for the answer, so each task "
            "lost one. Pass the setting as an argument, and read it from sys.argv.",
        )
    if report.printed and (line := context.own_line(*report.printed)):
        yield (
            f"print {line}",
            f"{line}: this print went into the job's data, since standard output carries mrjob's records. "
            "Add file=sys.stderr to it.",
        )
    if script := context.own_file(report.never_read):
        source = read_source(script)
        if (
            re.search(r"\bargv\b|\bopen\(|read_csv\(", source)
            and not _READS_THE_DESCRIPTOR.search(source)
            and "mrjob" not in source
        ):
            yield (
                f"unread {script}",
                f"{script.name} never read its standard input, so the records that Hadoop gave it are lost. "
                "Read sys.stdin in place of a file that sys.argv or the code names.",
            )
    if report.tab_ended and (script := context.own_file(report.tab_ended[0])):
        source = read_source(script)
        if _SPLITS_ELSEWHERE.search(source) and not _REMOVES_TABS.search(source):
            yield (
                f"tab {script}",
                f"{script.name} read rows such as {report.tab_ended[1]!r}: Hadoop adds a tab to a row that has none. "
                "Take it off with line.rstrip().",
            )
