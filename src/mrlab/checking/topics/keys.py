"""Warns of suspicious keys and of an empty result. The baseline shows those, so the topic has no trials."""

from collections.abc import Iterable, Sequence

from mrlab.checking.map_output import lacks_sort_field, without_separator
from mrlab.checking.report import Finding, as_text
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Fault, Suspicion, Topic
from mrlab.text import counted

NO_SEPARATOR = Fault(
    "no-separator",
    "The mapper writes lines with no separator, so the whole line is the key",
    "Hadoop takes the text before the first tab for the key. These lines have no value, and two that begin alike "
    "may go to different reducers. That is right only if the line is meant to be the key.",
    'Write a tab between key and value: `print(key, value, sep="\\t")`. Print debugging lines to sys.stderr.',
)
SORT_FIELD = Fault(
    "sort-field",
    "The sort names a field that the key does not have",
    "Hadoop sorts keys, never values, and the key is only the first field unless the step says otherwise. "
    "The field that it is asked to sort by is missing, so it decides nothing.",
    "Set `key_fields` in job.toml to the last field that `sort` names, and `partition` to the fields of a group.",
)
NO_OUTPUT = Fault(
    "no-output",
    "The job writes nothing",
    "An empty result is the same under all conditions, so this check says little.",
    "Check the job on input that gives some rows.",
)


class Keys(Topic):
    name = "keys"
    title = "the keys"
    faults = (NO_SEPARATOR, SORT_FIELD, NO_OUTPUT)

    def warnings(self, baseline: Sequence[StepRun], found: Sequence[Finding]) -> Iterable[Suspicion]:
        reported = {(finding.lesson, finding.step) for finding in found}
        for run in {run.step.number: run for run in baseline if not run.is_java}.values():
            number = run.step.number
            bare = without_separator(run) if run.keys.reducers else []
            if bare and reported.isdisjoint({("whole-line-key", number), ("added-tab", number)}):
                example = f"{len(bare):,} of its {counted(len(run.records), 'line')}, such as {as_text(bare[0])[:60]!r}"
                yield Suspicion(
                    NO_SEPARATOR._replace(explanation=f"That is {example}. {NO_SEPARATOR.explanation}"),
                    number,
                    "mapper",
                )
            if lacks_sort_field(run) and (SORT_FIELD.name, number) not in reported:
                yield Suspicion(SORT_FIELD, number)
        if not baseline[-1].rows and not found:
            yield Suspicion(NO_OUTPUT)
