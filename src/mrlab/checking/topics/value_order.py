"""Varies the order in which a key's values reach the reducer."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from mrlab.checking.compare import compare
from mrlab.checking.experiment import Experiments
from mrlab.checking.map_output import lacks_sort_field
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.remedies import Remedy, first_that_works, is_mrjob_step
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.topics.keys import SORT_FIELD
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.local.conditions import ValueOrder
from mrlab.text import listed

_FIELD_COUNTS_TRIED = 3
_MORE_ORDERS: Sequence[dict[str, object]] = ({}, {"order": ValueOrder.SHUFFLED_1}, {"reducers": 3})
_VALUES = "Hadoop sorts the keys, and hands over each key's values in any order."

VALUE_ORDER = Fault(
    "value-order",
    "The reducer expects a key's values in a certain order",
    f"{_VALUES} In a pipe, `sort` orders the whole line, values too. So one side of a join need not come first, "
    "equal values need not be neighbours, and the first, the last and the winner of a tie are a matter of luck.",
    "Gather a key's values before you use them, and break ties by a rule. Or move what must be sorted into the "
    "key, and partition on the old key.",
)
LIST_ORDER = Fault(
    "list-order",
    "A list is written in the order that its values arrive",
    f"{_VALUES} The rows hold the same items each time, but not in the same order.",
    "Sort the list in the reducer before you write it.",
)
TIE_ORDER = Fault(
    "tie-order",
    "Rows that sort as equal come in any order",
    f"{_VALUES} This job's order is a part of its result, and nothing decides between these rows.",
    "Break the tie: put the rest of the row into the key with `key_fields`, and name it last in `sort`.",
)


class OrderOfValues(Topic):
    name = "value-order"
    varies_later_rounds = True
    title = "the order of values"
    no_trials = "no key has several values"
    changes: ClassVar = {"order": "|".join(ValueOrder)}
    faults = (VALUE_ORDER, LIST_ORDER, TIE_ORDER)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if not subject.has_shuffle:
            return
        if subject.run.has_ties:
            shuffles = [ValueOrder.SHUFFLED_1, ValueOrder.SHUFFLED_2, ValueOrder.SHUFFLED_3][: subject.effort.shuffles]
            orders = [ValueOrder.DESCENDING, ValueOrder.INTERLEAVED, *shuffles]
            yield from (self.trial(subject, order=order) for order in orders)
        # A mapper that gathers its values writes each key once, so a key has several only with several mappers.
        if subject.has_mapper and (cuts := subject.cuts_at(1 / 3)):
            yield self.trial(subject, cuts=cuts, order=ValueOrder.DESCENDING)

    def simpler(self, trial: Trial) -> Iterable[Trial]:
        if trial.target and trial.varied.order not in (ValueOrder.ASCENDING, ValueOrder.DESCENDING):
            yield trial.but(order=ValueOrder.DESCENDING)

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        control, varied = evidence.changed
        if lacks_sort_field(control) and first_that_works(
            experiments, [_key_with_sort_fields(control)], evidence.trial, evidence.source
        ):
            return Cause(evidence, SORT_FIELD, None)
        if evidence.order_only:
            return Cause(evidence, TIE_ORDER, None)
        if not (control.crash or varied.crash or compare(control.rows, varied.rows, ordered=False)):
            return self.unexplained(evidence)  # This step's rows are the same, so the fault lies in a later one.
        return Cause(evidence, LIST_ORDER if evidence.is_permutation else VALUE_ORDER, "reducer")

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        """Splits and the combiner also decide the order in which values are joined into a list."""
        joins_values = other.step == own.evidence.step and other.trial.changed in ("cuts", "combiner")
        return joins_values and other.is_permutation

    def remedies(self, cause: Cause) -> Iterable[Remedy]:
        run = cause.evidence.changed[0]
        form = run.keys.map_output
        if cause.fault is SORT_FIELD:
            yield _key_with_sort_fields(run)
        elif is_mrjob_step(run.streaming):
            settings: dict[str, str | int] = {"key_fields": 2, "partition": "-k1,1"}
            yield Remedy(settings, words="`SORT_VALUES = True` in the job's class", under=_MORE_ORDERS)
        elif cause.fault in self.faults:
            fields = 1 + max(line.count(form.separator) for line in run.map_lines)
            for count in range(form.key_fields + 1, fields + 1)[:_FIELD_COUNTS_TRIED]:
                settings = {"key_fields": count, **_partition_on_the_old_key(run)}
                if run.keys.sort_fields:
                    settings["sort"] = " ".join([*map(str, run.keys.sort_fields), f"-k1,{count}"])
                yield Remedy(settings, under=_MORE_ORDERS)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "values ascending", f"values {_in_words(evidence.trial.varied.order)}"

    def describe(self, trials: Sequence[Trial]) -> str:
        return listed(["ascending", *sorted({_in_words(trial.varied.order) for trial in trials})])


def _key_with_sort_fields(run: StepRun) -> Remedy:
    last = max(max(field.first, field.last) for field in run.keys.sort_fields)
    return Remedy({"key_fields": last, **_partition_on_the_old_key(run)}, keeps_result=False, under=_MORE_ORDERS[:2])


def _partition_on_the_old_key(run: StepRun) -> dict[str, str]:
    if run.keys.partition_fields or (run.step.fixed_reducers and run.step.reducers == 1):
        return {}
    return {"partition": f"-k1,{run.keys.map_output.key_fields}"}


def _in_words(order: ValueOrder) -> str:
    return "in Hadoop's order" if order is ValueOrder.DEFAULT else order.rstrip("123")
