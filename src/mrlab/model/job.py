"""A job and its steps. A step says what Hadoop would be told."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mrlab.model.errors import UsageError

REDUCES = "mapreduce.job.reduces"


@dataclass(frozen=True)
class Shipment:
    """A local file, folder or archive, and the name that it has in each task's folder."""

    path: Path
    name: str


@dataclass(frozen=True, kw_only=True)
class BaseStep:
    # Under Hadoop's current names. The number of reducers is here too, however it was given.
    properties: Mapping[str, str] = field(default_factory=dict)
    files: tuple[Shipment, ...] = ()
    archives: tuple[Shipment, ...] = ()
    # The step is right for its own number of reducers alone.
    fixed_reducers: bool = False
    # Later steps get the result as a file of this name, and the next step reads this step's input.
    side_output: str | None = None

    @property
    def reducers(self) -> int:
        value = self.properties.get(REDUCES, "1")
        if not value.strip().isdecimal():
            raise UsageError(f"{REDUCES} must be a whole number, 0 or more, not {value!r}.")
        return int(value)


@dataclass(frozen=True, kw_only=True)
class StreamingStep(BaseStep):
    # Each as it follows -mapper, -combiner, -reducer or -partitioner.
    mapper: str | None = None
    combiner: str | None = None
    reducer: str | None = None
    partitioner: str | None = None
    # -cmdenv
    environment: Mapping[str, str] = field(default_factory=dict)
    libjars: tuple[Path, ...] = ()
    # The other streaming options by name, such as {"-inputformat": "…"}. A flag's value is None.
    options: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class JavaStep(BaseStep):
    """Runs as `hadoop jar JAR MAIN [generic options] [arguments] INPUT OUTPUT`."""

    program: Path  # a .java file or a jar
    main: str
    arguments: tuple[str, ...] = ()


Step = StreamingStep | JavaStep


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    folder: Path
    steps: tuple[Step, ...]
    description: str = ""
    sample: tuple[Path, ...] = ()
    # The order of the output's lines is part of the result.
    ordered: bool = False
