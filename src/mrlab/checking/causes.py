"""Names the fault behind each piece of evidence, and keeps one piece for each fault."""

from collections.abc import Sequence

from mrlab.checking.experiment import Experiments
from mrlab.checking.search import Search
from mrlab.checking.topic import Cause
from mrlab.checking.topics import TITLES, topic_of
from mrlab.checking.topics.crash import HANG
from mrlab.checking.trial import Evidence


def find_cause(experiments: Experiments, evidence: Evidence) -> Cause:
    if evidence.crash and evidence.crash.hangs:
        return Cause(evidence, HANG, evidence.crash.incident.role)
    return topic_of(evidence).cause(experiments, evidence)


def one_for_each_fault(search: Search) -> list[Cause]:
    experiments = search.experiments
    # Evidence from a topic's own trial is better than what another topic's trial met by the way.
    ranked = sorted(search.evidence, key=lambda evidence: evidence.topic == evidence.trial.topic)
    best = {(evidence.step, list(TITLES).index(evidence.topic)): evidence for evidence in ranked}
    kept = list(search.pool.map(lambda key: find_cause(experiments, best[key]), sorted(best)))

    def explains(own: Cause, other: Cause) -> bool:
        return own.fault is not HANG and topic_of(own.evidence).explains(experiments, own, other.evidence)

    for accounts_for in (_same_fault, explains, _same_crash):
        for cause in kept[::-1]:
            if any(other is not cause and accounts_for(other, cause) for other in kept):
                kept.remove(cause)
    return [found for cause in kept if (found := _without_other_faults(search, cause, kept))]


def _without_other_faults(search: Search, cause: Cause, causes: Sequence[Cause]) -> Cause | None:
    """A trial may need a second change, such as several mappers, that shows a fault by itself.

    Its difference is then a fault of its own only if one of the topic's trials without that change shows it too.
    """
    trial = cause.evidence.trial
    faulty = {other.evidence.trial.changed for other in causes if other.evidence.step == cause.evidence.step}
    faulty.discard(trial.changed)
    if faulty.isdisjoint(trial.background):
        return cause
    others = (each for each in search.planned if (each.topic, each.target) == (trial.topic, trial.target))
    found = search.first_evidence([each for each in others if faulty.isdisjoint(each.background)])
    return next((find_cause(search.experiments, each) for each in found if each.topic == trial.topic), None)


def _same_fault(own: Cause, other: Cause) -> bool:
    """True if two topics confirmed one fault in one script. The topic that has the fault as its own reports it."""
    if own.fault is not other.fault or own.fault not in topic_of(own.evidence).faults:
        return False
    one, two = (getattr(each.evidence.changed[0].step, each.role or "mapper", each.place) for each in (own, other))
    return (own.evidence.step, one) == (other.evidence.step, two)


def _same_crash(own: Cause, other: Cause) -> bool:
    one, two = own.evidence.crash, other.evidence.crash
    return bool(one and two and one.idle == two.idle and one.is_like(two))
