"""Gathers what the report says beyond the line. `HookReport` in reports.py describes each fact."""

import os
import re
from itertools import islice

from .blame import Input, Verdict, judge
from .data_flow import DataFlow
from .standard_input import StandardInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .watch import Call

    Facts = Iterator[tuple[str, Any]]

_LONGEST_TEXT = 300
_MOST_KEYS = 30


def gather(
    calls: "list[Call]",
    own_calls: "list[Call]",
    error: "BaseException | None",
    stdin: StandardInput,
) -> "Facts":
    """Yields the surest facts first, since a later one may fail or the task may be killed."""
    if error:
        yield "error", (type(error).__name__, _short(str(error)))
    path, start = (os.environ.get("mapreduce_map_input_" + name) for name in ("file", "start"))
    if path and start:
        yield "split", (path, int(start))
    given = Input(b"".join(stdin.chunks), stdin.dropped_lines, stdin.lines_read(), stdin.at_end)
    yield "lines_read", given.lines_read
    yield "empty_input", stdin.at_end and not any(stdin.chunks)

    mrjob = {frame.f_code.co_name: frame for frame, _, _ in calls if frame.f_globals.get("__name__") == "mrjob.job"}
    in_mrjob = [call[0] for call in calls if call in own_calls or call[0] in mrjob.values()]
    if isinstance(error, UnicodeDecodeError):
        yield from _undecodable(error, given)
    elif error and in_mrjob and in_mrjob[0] in mrjob.values():
        yield from _inside_mrjob(mrjob, error, given)
    else:
        # The calls outside mrjob's own are only `Job.run()`.
        inside = len(in_mrjob) if not mrjob else min(in_mrjob.index(frame) for frame in mrjob.values())
        yield from _inside_own_code(DataFlow(own_calls[:inside], error, "map_pairs" in mrjob), error, given)


def _inside_own_code(flow: DataFlow, error: "BaseException | None", given: Input) -> "Facts":
    yield "separators", flow.separators[:3]
    yield "still_none", flow.still_none
    yield "on_empty_text", given.at_end and any(isinstance(item, str) and not item for item in flow.items[:1])
    yield "side_file", _short(flow.side_file)
    if isinstance(error, KeyError):
        tables = [item for item in flow.operands if isinstance(item, dict) or type(item).__name__ == "_Environ"]
        if tables and tables[0] is os.environ and os.name == "nt" and str(error).islower():
            # Windows lists every variable in capitals, though Hadoop's have none.
            tables = [dict.fromkeys(name.lower() for name in os.environ)]
        yield "keys", _nearest_keys(tables[0], error) if tables else []
    counted = re.search(r"Expected \d+ fields in line (\d+), saw", str(error))
    if counted and given.lines_read and not given.dropped_lines:  # pandas counts the lines itself.
        number = int(counted.group(1))
        yield _verdict(Verdict(number, given.lines[number - 1], True))
        return
    verdict = judge(error, flow, given)
    if verdict:
        yield _verdict(verdict)
        yield "neighbours_alike", verdict.neighbours_alike
        yield "only_line", sum(1 for line in given.lines[:100] if line.strip() and line != verdict.text) == 0


def _nearest_keys(table: "Any", error: KeyError) -> "list[str]":
    import difflib

    keys = [key for key in islice(table, 5000) if isinstance(key, str)]
    if len(keys) > _MOST_KEYS:
        keys = difflib.get_close_matches(str(error.args[0]), keys, cutoff=0.8)
    return [key[:40] for key in keys]


def _undecodable(error: UnicodeDecodeError, given: Input) -> "Facts":
    data = bytes(error.object)
    start = max(data.rfind(b"\n", 0, error.start) + 1, error.start - 40)
    around = data[start : error.end + 40].split(b"\n")[0]
    yield "undecodable", around
    text = around.decode("utf-8", "surrogateescape")
    for index, line in enumerate(given.lines):
        if text in line:
            yield _verdict(Verdict(given.dropped_lines + index + 1, line, True))
            return


def _inside_mrjob(frames: "dict[str, Any]", error: BaseException, given: Input) -> "Facts":
    """Says what mrjob was doing with the user's functions, which have returned or are paused at a `yield`."""
    role = next((role for role in ("mapper", "combiner", "reducer") if "run_" + role in frames), None)
    if role is None:
        return
    task = frames["run_" + role].f_locals
    if "read_lines" in frames and given.last >= 0:
        yield "mrjob", ("read", _protocol(frames["read_lines"].f_locals["read"]))
        yield _verdict(Verdict(given.lines_read, given.lines[given.last], False))
        return
    if "write_line" in frames:
        written = frames["write_line"].f_locals
        kinds = f"{type(written['key']).__name__} {type(written['value']).__name__}"
        yield "mrjob", ("write", f"{_protocol(written['write'])} {kinds}")
    elif re.search("unpack|not iterable", str(error)):
        yield "mrjob", ("unpack", role)
    elif "argument" in str(error):
        yield "mrjob", ("call", role)
    step = task["self"].steps()[task["step_num"]]
    if not given.at_end:
        names = [role] if given.lines_read else [role + "_init"]
    else:  # A reducer finds the end of its last group by reading to the end of the input.
        names = ["mapper_final"] if role == "mapper" else [role, role + "_final"]
    if role == "mapper" and step["mapper_raw"]:
        names = ["mapper_raw"]
    codes = [getattr(step[name], "__code__", None) for name in names]
    yield "mrjob_functions", [(code.co_filename, code.co_firstlineno) for code in codes if code]


def _protocol(method: "Any") -> str:
    return re.sub("^(Standard|Ultra|Rapid|Simple)", "", type(getattr(method, "__self__", method)).__name__)


def _verdict(verdict: Verdict) -> "tuple[str, Any]":
    text = verdict.text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return "record" if verdict.guilty else "current", {"number": verdict.number, "text": _short(text)}


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
