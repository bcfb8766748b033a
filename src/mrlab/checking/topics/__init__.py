"""Lists the topics in the order of the report. To add one, write its file and name it here."""

from collections.abc import Sequence

from mrlab.checking.topic import Topic
from mrlab.checking.topics import (
    combiner,
    crash,
    defaults,
    early_exit,
    empty_split,
    expected,
    first_group,
    idle_reducer,
    keys,
    last_group,
    pipe,
    reducers,
    rerun,
    splits,
    value_order,
)
from mrlab.checking.topics.java import combiner as java_combiner
from mrlab.checking.topics.java import no_input, overrides, partitioning, reuse, second_loop, static_fields, writables
from mrlab.checking.topics.java import reducers as java_reducers
from mrlab.checking.topics.java import rerun as java_rerun
from mrlab.checking.topics.java import splits as java_splits
from mrlab.checking.topics.java import value_order as java_value_order
from mrlab.checking.trial import Evidence, Trial
from mrlab.model.job import JavaStep, Step

_FOR_ANY_STEP = (crash.Crashes(), defaults.Defaults(), keys.Keys(), expected.ExpectedResult())

# Where one difference could account for another, the earlier topic's is kept.
TOPICS: tuple[Topic, ...] = (
    overrides.Overrides(),
    writables.Writables(),
    static_fields.StaticFields(),
    reuse.ObjectReuse(),
    second_loop.SecondLoop(),
    partitioning.Partitioning(),
    splits.Splits(),
    java_splits.JavaSplits(),
    reducers.Reducers(),
    java_reducers.JavaReducers(),
    value_order.OrderOfValues(),
    java_value_order.JavaOrderOfValues(),
    combiner.CombinerRuns(),
    java_combiner.JavaCombinerRuns(),
    idle_reducer.IdleReducer(),
    no_input.JavaIdleReducer(),
    empty_split.EmptySplit(),
    no_input.JavaEmptySplit(),
    rerun.Rerun(),
    java_rerun.JavaRerun(),
    first_group.FirstGroup(),
    last_group.LastGroup(),
    early_exit.EarlyExit(),
    pipe.PipeTest(),
    *_FOR_ANY_STEP,
)
TITLES = {topic.name: topic.title for topic in TOPICS}


def topics_for(steps: Sequence[Step]) -> list[Topic]:
    kinds = {isinstance(step, JavaStep) for step in steps}
    return [topic for topic in TOPICS if topic.java in kinds or topic in _FOR_ANY_STEP]


def topic_of(subject: Trial | Evidence) -> Topic:
    java = subject.java if isinstance(subject, Trial) else subject.trial.java
    named = [topic for topic in TOPICS if topic.name == subject.topic]
    return next((topic for topic in named if topic.java == java), named[0])
