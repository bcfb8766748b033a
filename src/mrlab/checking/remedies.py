"""Tries a fix that needs only a change of settings, so that a finding proposes one that works."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mrlab.checking.experiment import Experiments, unchanged
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.trial import Trial
from mrlab.model.job import REDUCES, StreamingStep

_LIBRARY = "org.apache.hadoop.mapred.lib"
_PARTITION = "mapreduce.partition.keypartitioner.options"
_PROPERTY_OF = {
    "reducers": REDUCES,
    "key_fields": "stream.num.map.output.key.fields",
    "partition": _PARTITION,
    "sort": "mapreduce.partition.keycomparator.options",
}


@dataclass(frozen=True)
class Remedy:
    # These are keys of a step in job.toml, or the names of Hadoop's properties.
    settings: Mapping[str, str | int] = field(default_factory=dict)
    without_combiner: bool = False
    # These are the user's words for it, where those are not the settings themselves.
    words: str = ""
    # If false, the remedy is meant to change the result, and it only has to make that the same in every run.
    keeps_result: bool = True
    # The remedy is tried once for each of these, which change the conditions that showed the fault.
    under: Sequence[Mapping[str, Any]] = ({},)

    def __str__(self) -> str:
        def written(name: str, value: str | int) -> str:
            return f'{name} = "{value}"' if isinstance(value, str) else f"{name} = {value}"

        keys = [written(name, value) for name, value in self.settings.items() if name in _PROPERTY_OF]
        if others := [written(f'"{name}"', value) for name, value in self.settings.items() if name not in _PROPERTY_OF]:
            keys.append(f"properties = {{ {', '.join(others)} }}")
        return self.words or f"{' and '.join(f'`{key}`' for key in keys)} for this step in job.toml"

    def applied(self, step: StreamingStep) -> StreamingStep:
        added = {_PROPERTY_OF.get(name, name): str(value) for name, value in self.settings.items()}
        return replace(
            step,
            properties={**step.properties, **added},
            combiner=None if self.without_combiner else step.combiner,
            partitioner=f"{_LIBRARY}.KeyFieldBasedPartitioner" if _PARTITION in added else step.partitioner,
            fixed_reducers=step.fixed_reducers or REDUCES in added,
        )


def is_mrjob_step(step: StreamingStep) -> bool:
    return any("--step-num=" in (command or "") for command in (step.mapper, step.reducer))


def first_that_works(
    experiments: Experiments, remedies: Iterable[Remedy], trial: Trial, source: Source
) -> Remedy | None:
    return next((remedy for remedy in remedies if _works(experiments, remedy, trial, source)), None)


def _works(experiments: Experiments, remedy: Remedy, trial: Trial, source: Source) -> bool:
    """True if the mended job gives the result of the trial's first run under the conditions that broke it."""

    def mended(run: StepRun) -> StepRun:
        is_target = trial.target and run.step.number == trial.target[0]
        return replace(run, step=remedy.applied(run.streaming)) if is_target else run

    wanted = experiments.run(trial, source, trial.control, unchanged if remedy.keeps_result else mended)
    if wanted[-1].crash:
        return False
    for conditions in (replace(trial.varied, **changes) for changes in remedy.under):
        runs = experiments.run(trial, source, conditions, mended)
        if runs[-1].crash and runs[-1].crash.idle and conditions != trial.varied:
            continue  # That is a fault of its own, which has its own finding.
        if runs[-1].crash or (experiments.differ(wanted[-1], runs[-1]) and not experiments.is_noise(wanted, runs)):
            return False
    return True
