"""Varies the order in which a key's values reach a Java reducer."""

from mrlab.checking.experiment import Experiments
from mrlab.checking.topic import Cause
from mrlab.checking.topics import value_order
from mrlab.checking.topics.java.base import JavaTopic, cause_in
from mrlab.checking.trial import Evidence

VALUE_ORDER = value_order.VALUE_ORDER._replace(
    explanation="Hadoop sorts the keys, and hands over each key's values in any order. So one side of a join need not "
    "come first, and the first, the last and the winner of a tie are a matter of luck.",
    fix="Gather a key's values before you use them, and break ties by a rule. Or sort them with a secondary sort, as "
    "the bundled balances-java does.",
)
TIE_ORDER = value_order.TIE_ORDER._replace(fix="Break the tie: compare the rest of the row too, in the key.")


class JavaOrderOfValues(JavaTopic, value_order.OrderOfValues):
    faults = (VALUE_ORDER, value_order.LIST_ORDER, TIE_ORDER)

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        control, varied = evidence.changed
        if evidence.order_only:
            return Cause(evidence, TIE_ORDER, None)
        if not (control.crash or varied.crash or experiments.differ(control, varied)):
            return self.unexplained(evidence)  # This step's rows are the same, so the fault lies in a later one.
        return cause_in(evidence, value_order.LIST_ORDER if evidence.is_permutation else VALUE_ORDER, "reducer")

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        return value_order.OrderOfValues.explains(self, experiments, own, other)
