"""Names the fault behind a piece of evidence, and keeps one piece for each fault."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from mrlab.model.failure import Role
from mrlab.tools.check.bench import Bench, StepRun
from mrlab.tools.check.compare import compare
from mrlab.tools.check.experiment import Evidence
from mrlab.tools.check.keys import lacks_sort_field, shared_start, without_separator
from mrlab.tools.check.last_group import groups_of, late_group, reduce_groups
from mrlab.tools.check.sample import rows_of
from mrlab.tools.check.trial import Topic

_BORDERS_TRIED = 3

# A lesson, and the script to mend.
Verdict = tuple[str, Role | None]
Namer = Callable[[Bench, Evidence], Verdict]


@dataclass(frozen=True)
class Cause:
    evidence: Evidence
    lesson: str
    # The script to mend.
    role: Role | None


def find_cause(bench: Bench, evidence: Evidence) -> Cause:
    lesson, role = _NAMERS[evidence.topic](bench, evidence)
    if evidence.crash and evidence.crash.hangs:
        lesson, role = "hang", evidence.crash.incident.role
    return Cause(evidence, lesson, role)


def one_for_each_fault(causes: Sequence[Cause]) -> list[Cause]:
    # What a trial of its own found comes before what another met by the way.
    ranked = sorted(causes, key=lambda cause: cause.evidence.topic is not cause.evidence.trial.topic)
    kept = list({(cause.evidence.topic, cause.evidence.step): cause for cause in reversed(ranked)}.values())
    kept.sort(key=lambda cause: (cause.evidence.step, list(Topic).index(cause.evidence.topic)))
    for rule in (_same_fault, _same_crash):
        for cause in kept[::-1]:
            if any(other is not cause and rule(cause, other) for other in kept):
                kept.remove(cause)
    return kept


def _same_fault(cause: Cause, other: Cause) -> bool:
    """Whether `other` accounts for what `cause` shows."""
    seen, known = cause.evidence, other.evidence
    control, varied = seen.changed
    if other.lesson == "random":
        return seen.step <= known.step and not seen.crash and seen.topic is not Topic.LAST_GROUP
    if seen.step < known.step:  # more part files are more splits for a later step
        return known.topic is Topic.SPLITS and len(varied.parts) > len(control.parts)
    if seen.step > known.step:
        return False
    if known.topic is Topic.LAST_GROUP:  # each reducer loses a group, and so does the same script as a combiner
        lost_only = not Counter(varied.rows) - Counter(control.rows) and not seen.crash
        return cause.lesson == "last-group" or (seen.topic is Topic.REDUCERS and lost_only)
    if seen.topic is Topic.EMPTY_SPLIT and known.topic is Topic.SPLITS:
        return not seen.crash or other.lesson != "mapper-state" or "StopIteration" in seen.crash.incident.stderr
    if other.lesson == "hash" and not known.trial.background:  # a set's order also depends on what came first
        return seen.topic is Topic.VALUE_ORDER or _is_permutation(seen)
    if known.topic is Topic.VALUE_ORDER and seen.topic in (Topic.SPLITS, Topic.COMBINER) and _is_permutation(seen):
        return True
    return known.topic in seen.trial.background and not (seen.topic is Topic.VALUE_ORDER and _is_permutation(known))


def _same_crash(cause: Cause, other: Cause) -> bool:
    one, two = cause.evidence.crash, other.evidence.crash
    if not (one and two) or (one.step, one.idle, one.incident.role) != (two.step, two.idle, two.incident.role):
        return False
    lines = [re.findall(r", line \d+", crash.incident.stderr) for crash in (one, two)]
    return lines[0] == lines[1] and (bool(lines[0]) or one.incident.stderr == two.incident.stderr)


def _is_permutation(evidence: Evidence) -> bool:
    """The rows differ only in the order of their words."""
    control, varied = (
        sorted(sorted(re.findall(rb"[\w\x80-\xff]+", row)) for row in run.rows) for run in evidence.changed
    )
    return control == varied and not evidence.crash and not (evidence.difference and evidence.difference.order_only)


def _mapped(run: StepRun) -> Counter[bytes]:
    return Counter(b"".join(run.mapped).splitlines())


def _splits(bench: Bench, evidence: Evidence) -> Verdict:
    control, varied = evidence.changed
    if varied.crash and varied.crash.incident.role == "mapper":
        return "mapper-needs-start", "mapper"
    if _mapped(control) == _mapped(varied):
        return ("defaults" if control.keys.reducers else "part-order"), None
    return ("first-line-lost" if _loses_first_line(bench, control) else "mapper-state"), "mapper"


def _loses_first_line(bench: Bench, run: StepRun) -> bool:
    """A line gives nothing when it comes first, and the same after any other line."""
    file = max(run.source, key=lambda file: len(file.lines))

    def output(*lines: bytes) -> Counter[bytes]:
        ended = tuple(line.rstrip(b"\r\n") + b"\n" for line in lines)
        source = (replace(file, lines=ended, numbers=(1, 2)[: len(lines)]),)
        return _mapped(bench.map(replace(run, mapped=(), source=source)))

    lines = [line for line in file.lines[1:] if line.strip()]
    return any(
        not output(line) and output(line, line) and output(line, line) == output(file.lines[0], line)
        for line in dict.fromkeys([*lines[-1:], *lines[:2]])
    )


def _reducers(bench: Bench, evidence: Evidence) -> Verdict:
    control, varied = evidence.changed
    if evidence.difference and evidence.difference.order_only:
        return "order-per-reducer", None
    grouped = _has_a_clean_border(bench, control, scattered=_repeats(varied) > _repeats(control))
    if grouped and len(without_separator(control)) == len(control.records):
        return "whole-line-key", "mapper"
    return ("group-split" if grouped else "per-reducer"), "reducer"


def _repeats(run: StepRun) -> int:
    return len(run.rows) - len(_first_fields(run.rows, b"\t"))


def _has_a_clean_border(bench: Bench, run: StepRun, scattered: bool) -> bool:
    """Whether the keys can be cut in two with no change in the result. With a total or a top N, they never can.

    A reducer that collects in a dict may group keys that are `scattered`, as Apple and apple are.
    """
    groups = groups_of(run)
    if len(groups) < 2:
        return True
    shared = [shared_start(one.name, other.name) for one, other in pairwise(groups)]
    borders = sorted(range(1, len(groups)), key=lambda at: shared[at - 1])[:_BORDERS_TRIED]
    cuts = [(groups[:border], groups[border:]) for border in borders]
    if scattered:
        lone = range(len(groups))[::-1][:_BORDERS_TRIED]
        cuts += [(groups[at : at + 1], groups[:at] + groups[at + 1 :]) for at in lone]
    for halves in cuts:
        first, second = (reduce_groups(bench, run, *half) for half in halves)
        if not (first.crash or second.crash or compare(first.rows + second.rows, run.rows, ordered=False)):
            return True
    return False


def _value_order(_: Bench, evidence: Evidence) -> Verdict:
    if lacks_sort_field(evidence.changed[0]):
        return "sort-field", None
    if evidence.difference and evidence.difference.order_only:
        return "tie-order", None
    return ("list-order" if _is_permutation(evidence) else "value-order"), "reducer"


def _combiner(bench: Bench, evidence: Evidence) -> Verdict:
    control, varied = evidence.changed
    times = evidence.trial.get("combiner")
    if evidence.control[-1].crash:
        return "combiner-required", "reducer"
    if times == "2":
        return "combiner-twice", "combiner"
    if varied.crash and varied.crash.incident.role == "combiner":
        return "combiner-crash", "combiner"
    separator = control.keys.map_output.separator
    combined = rows_of(bench.reduce(replace(varied, crash=None), reducer=None).parts)
    if all(b"\t" in row.rstrip(b"\t") for row in combined) and _first_fields(combined, b"\t") - _first_fields(
        list(_mapped(control)), separator
    ):
        return "combiner-key", "combiner"
    if evidence.crash:
        return "combiner-format", "combiner"
    if late_group(bench, control, reducer=bench.steps[control.number].combiner):
        return "last-group", "combiner"
    if evidence.trial.get("order") != "ascending" and control.keys.map_output.key_fields > 1:
        return "combiner-key", "combiner"
    return ("combiner-partial" if evidence.trial.get("cuts") or times == "partly" else "combiner-changes"), "combiner"


def _first_fields(lines: Sequence[bytes], separator: bytes) -> set[bytes]:
    return {line.partition(separator)[0] for line in lines}


def _rerun(_: Bench, evidence: Evidence) -> Verdict:
    control, varied = evidence.changed
    lesson = "random" if evidence.trial.changed == "reruns" else "hash"
    return lesson, "reducer" if _mapped(control) == _mapped(varied) else "mapper"


def _always(lesson: str, role: Role | None) -> Namer:
    return lambda _bench, _evidence: (lesson, role)


_NAMERS: dict[Topic, Namer] = {
    Topic.SPLITS: _splits,
    Topic.REDUCERS: _reducers,
    Topic.VALUE_ORDER: _value_order,
    Topic.COMBINER: _combiner,
    Topic.IDLE_REDUCER: _always("idle-reducer", "reducer"),
    Topic.EMPTY_SPLIT: _always("empty-split", "mapper"),
    Topic.RERUN: _rerun,
    Topic.LAST_GROUP: _always("last-group", "reducer"),
    Topic.DEFAULTS: _always("defaults", None),
}
