"""Turns what an engine saw into the cause, the user's own line, the record, and what to do.

To add a diagnosis, write a rule in `rules/`, or for a Java step in `java/`.
"""

from mrlab.diagnosis.context import FailureContext
from mrlab.model.failure import Failure, Incident
from mrlab.model.job import JavaStep

__all__ = ["FailureContext", "describe_stall", "diagnose"]


def diagnose(incident: Incident, context: FailureContext) -> Failure:
    """Returns the explanation of the first rule that applies. No code of the user's is run."""
    # Every run imports this package for its remarks, and only one that fails needs the rules.
    from mrlab.diagnosis.evidence import gather_evidence
    from mrlab.diagnosis.rules import RULES

    evidence = gather_evidence(incident, context)
    if isinstance(context.step, JavaStep):
        from mrlab.diagnosis.java import diagnose_java

        if failure := diagnose_java(evidence, context.step):
            return failure
    return next(failure for rule in RULES if (failure := rule(evidence)))


def describe_stall(incident: Incident, context: FailureContext) -> str:
    """Returns a sentence on the line and the record at which a running Java task stands still."""
    from mrlab.diagnosis.evidence import gather_evidence
    from mrlab.diagnosis.java import evidence, limits

    assert isinstance(context.step, JavaStep)
    return limits.describe_stall(evidence.JavaEvidence(gather_evidence(incident, context), context.step))
