"""Turns a trial's run of a Java step into a request to the JVM, and the reply into the run's outcome."""

from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import cast, get_args

from mrlab.checking.sample import TextFile, renumbered
from mrlab.checking.step_run import Crash, StepRun, TrialConditions
from mrlab.engines.jvm.jvm import Jvm
from mrlab.engines.jvm.layout import InputContent
from mrlab.engines.jvm.outcome import incident_of
from mrlab.engines.jvm.protocol import Part, Reply, Variation
from mrlab.model.failure import Role
from mrlab.model.job import REDUCES, JavaStep, Job
from mrlab.model.result import add_counters
from mrlab.streaming_rules.codecs import codec_of

# A driver's later jobs read files that check has not seen. Their cuts follow the number of cuts in the input.
_SHARES = {0: [], 1: [1 / 3], 2: [1 / 5, 4 / 5]}
_MANY_SHARES = [0.15, 0.35, 0.6, 0.85]


def ask_jvm(jvm: Jvm, job: Job, run: StepRun, base: TrialConditions, seconds: float, traced: bool, nudge: int) -> Reply:
    step, conditions = cast(JavaStep, run.step), run.conditions
    if conditions.reducers and step.has_free_reducers:
        # The driver gets the number as it would from --reducers, so that it can overrule it or act on it.
        step = replace(step, properties={**step.properties, REDUCES: str(conditions.reducers)})
    usual = _variation(base, base.reducers if step.has_free_reducers else None)
    inputs = [_content(job, file, conditions) for file in run.source]
    inputs += [replace(_content(job, file, base), is_input=False) for file in run.named_files]
    varied = _variation(conditions, None)
    return jvm.run(step, inputs, seconds, varied=varied, usual=usual, kind=conditions.job, nudge=nudge, traced=traced)


def with_reply(run: StepRun, reply: Reply, seconds: float) -> StepRun:
    run = replace(run, java=reply, parts=(), crash=None, counters=add_counters(job.counters for job in reply.jobs))
    if reply.stop:
        return replace(run, crash=Crash(run.step.number, incident_of(reply.stop, seconds), reply.stop.idle))
    folder = Path("/", f"output{run.step.number}", run.step.name or "")
    return replace(run, parts=renumbered(_file(folder, part) for part in reply.parts))


def _variation(conditions: TrialConditions, reducers: int | None) -> Variation:
    return Variation(
        cuts=None if conditions.cuts is None else {},
        shares=_SHARES.get(len(conditions.cuts or ()), _MANY_SHARES),
        empty_split=conditions.empty_split,
        reducers=reducers,
        starved=conditions.starved,
        order=conditions.order,
        combiner=conditions.combiner,
        copies=[role for role in get_args(Role) if role in conditions.copies],
        rewinds=conditions.rewinds,
        one_jvm=conditions.one_jvm,
        together=conditions.together,
    )


def _content(job: Job, file: TextFile, conditions: TrialConditions) -> InputContent:
    dataset = file.path.parent.name if file.input is None else job.inputs[file.input].name
    offsets = list(accumulate(map(len, file.lines), initial=0))
    starts = [offsets[index] for index in file.starts(conditions.cuts or ())]
    return InputContent(file.path, file.content, dataset, starts if file.records is None else None)


def _file(folder: Path, part: Part) -> TextFile:
    path = folder / part.name
    lines = tuple((part.content if part.text is None else part.text).splitlines(keepends=True))
    if part.text is None or codec_of(path):
        return TextFile(path, lines, ())
    return TextFile(path, (part.content,), (), records=lines)
