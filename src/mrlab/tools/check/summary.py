"""Says of each topic what was tried, and how it went."""

from collections.abc import Iterable, Sequence

from mrlab.tools.check.report import Check, Finding, counted
from mrlab.tools.check.search import Search
from mrlab.tools.check.trial import Topic, Trial

_NO_LOOP = "no reducer has a loop of its own"
_NOTHING_TO_TRY = {
    Topic.SPLITS: "no mapper has a file that can be cut",
    Topic.REDUCERS: "no step leaves the number open",
    Topic.VALUE_ORDER: "no key has several values",
    Topic.COMBINER: "the job has none",
    Topic.IDLE_REDUCER: _NO_LOOP,
    Topic.EMPTY_SPLIT: "no mapper can be affected",
    Topic.RERUN: "the job has no script",
    Topic.LAST_GROUP: _NO_LOOP,
}


def summarize(search: Search, findings: Sequence[Finding], replaying: bool) -> list[Check]:
    checks = []
    for topic, reason in _NOTHING_TO_TRY.items():
        trials = [trial for trial in search.done if trial.topic is topic]
        severities = {finding.severity for finding in findings if finding.topic is topic}
        if severities:
            checks.append(
                Check(topic=topic, status="failed" if "error" in severities else "warned", detail=_tried(topic, trials))
            )
        elif any(evidence.topic is topic for evidence in search.evidence):
            checks.append(Check(topic=topic, status="explained", detail="differs too, from the same cause"))
        elif any(trial.topic is topic for trial in search.left):
            checks.append(Check(topic=topic, status="skipped", detail="the time ran out"))
        elif trials:
            checks.append(Check(topic=topic, status="passed", detail=_tried(topic, trials)))
        elif not replaying:
            checks.append(Check(topic=topic, status="skipped", detail=reason))
    return checks


def _tried(topic: Topic, trials: Sequence[Trial]) -> str:
    if not trials:
        return ""
    if topic is Topic.SPLITS:
        return f"cut in {counted(len(trials), 'way')}"
    if topic is Topic.REDUCERS:
        return _listed(map(str, sorted({1, *(trial.get("reducers") for trial in trials)})))
    if topic is Topic.VALUE_ORDER:
        return _listed(["ascending", *sorted({trial.get("order").rstrip("0123456789") for trial in trials})])
    if topic is Topic.COMBINER:
        words = {"1": "once", "2": "twice", "partly": "on half the values"}
        return _listed(
            ["never", *(words.get(times, times) for times in sorted({each.get("combiner") for each in trials}))]
        )
    return ""


def _listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last
