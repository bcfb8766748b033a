"""What mrlab and the JVM say to each other, in lines of JSON. hadoop/src/trials/Protocol.java is the other half."""

from typing import Literal

import msgspec

from mrlab.engines.jvm.sample import JobSample, Sampling
from mrlab.engines.jvm.trace import JobTrace
from mrlab.engines.local.conditions import CombinerUse, ValueOrder
from mrlab.model.failure import Role


class Variation(msgspec.Struct, frozen=True, kw_only=True):
    """How a job is run. The default values give Hadoop's own behaviour."""

    # Each file named here is cut at these offsets. Any other is cut at these shares of its length.
    # With None, Hadoop's rule decides.
    cuts: dict[str, list[int]] | None = None
    shares: list[float] = []
    empty_split: bool = False
    # This replaces the number of reducers where the driver has set none.
    reducers: int | None = None
    starved: bool = False
    order: ValueOrder = ValueOrder.DEFAULT
    combiner: CombinerUse = CombinerUse.ONCE
    # Hadoop does none of the following, and a program that is wrong in one way expects it.
    # These roles get a new object for each key and value.
    copies: list[Role] = []
    # A second loop over a key's values starts at the first again.
    rewinds: bool = False
    # The driver and all tasks share their static fields.
    one_jvm: bool = False
    # Keys that the comparators put in one group go to one reducer, whatever the partitioner says.
    together: bool = False


class Request(msgspec.Struct, frozen=True, kw_only=True):
    """Asks for one run of a driver, on an HDFS that holds only `hdfs`."""

    # These files are new to the JVM. It keeps them by name, for this request and later ones.
    uploads: dict[str, bytes]
    # These name uploads: the jar and then its libraries, and the one behind each file in the driver's folder.
    class_path: list[str]
    local_files: dict[str, str]
    hdfs: dict[str, bytes]
    main: str
    arguments: list[str]
    settings: dict[str, str]
    output: str
    # `varied` applies to the jobs of this kind, or with 0 to all. The others run under `usual`.
    kind: int = 0
    varied: Variation
    usual: Variation
    # The driver or a task hangs if it takes this long.
    seconds: float
    # Other numbers than 0 round the program's inexact arithmetic up or down, to show what noise can do.
    nudge: int = 0
    # With the first, each job has a `trace`. With the second, each job that has ended has a `sample`.
    traced: bool = False
    sampling: Sampling | None = None


class Place(msgspec.Struct, frozen=True):
    """A line of the user's code."""

    class_name: str
    file: str | None = None
    line: int | None = None


class Remark(msgspec.Struct, frozen=True, kw_only=True):
    """Something in the program that the JVM saw as it ran. Each kind's topic in `check` says what the fields mean."""

    kind: Literal["overrides-nothing", "round-trip", "second-loop", "static-field", "no-hash-code"]
    place: Place
    facts: dict[str, str] = {}
    other_place: Place | None = None


class JobRun(msgspec.Struct, frozen=True, kw_only=True):
    """One Hadoop job that the driver submitted. Classes are given by their full names."""

    name: str
    # Jobs with the same mappers and reducer are of one kind, as in a loop. Kinds are numbered from 1.
    kind: int
    inputs: list[str]
    output: str | None = None
    mappers: list[str]
    combiner: str | None = None
    reducer: str
    partitioner: str
    # These are None unless the driver has set them.
    sort_comparator: str | None = None
    grouping_comparator: str | None = None
    key_class: str
    value_class: str
    # These are the user's own "mapper", "combiner", "reducer", "partitioner", "grouping" and "key", if they have run.
    places: dict[str, Place]
    # These are the names of the static fields that the "mapper" and the "reducer" have changed.
    changed_statics: dict[str, list[str]] = {}
    map_tasks: int
    reducers: int
    # True if the driver has set the number of reducers.
    fixed_reducers: bool
    # True if Hadoop may cut one of the input files into several splits.
    cuttable: bool
    # True if two different records sort as equal, so that they may come in either order.
    has_ties: bool
    # This is the same for two runs whose mappers wrote the same records, in whatever order.
    map_digest: int
    # This counts the records that were sent to the reducers. Unlike a counter, the program cannot set it.
    shuffled: int = 0
    counters: dict[str, dict[str, int]]
    trace: JobTrace | None = None
    sample: JobSample | None = None

    @property
    def partitions_by_hash(self) -> bool:
        return self.partitioner.startswith("org.apache.hadoop.") and self.partitioner.endswith(".HashPartitioner")


class Stop(msgspec.Struct, frozen=True, kw_only=True):
    """Says how a run ended early. It has no phase if the driver is at fault."""

    phase: Literal["map", "reduce"] | None = None
    task: int = 0
    role: Role | None = None
    # True if the task had no input.
    idle: bool = False
    hangs: bool = False
    exit_code: int | None = None
    stack_trace: str = ""
    hook_output: str = ""
    printed: str = ""
    # This is what a partitioner returned, if no reducer has that number.
    illegal_partition: int | None = None


class Part(msgspec.Struct, frozen=True):
    name: str
    content: bytes
    # A compressed file or a SequenceFile has its records as text here.
    text: bytes | None = None
    # In a traced run, this is the number of the driver's job that wrote it, if one did.
    job: int | None = None


class Reply(msgspec.Struct, frozen=True, kw_only=True):
    # After a stop, the last job may be unfinished.
    jobs: list[JobRun]
    # These are the new files under the request's `output`, each named by its whole path.
    parts: list[Part] = []
    remarks: list[Remark]
    stop: Stop | None = None
    # This is what the driver printed.
    printed: str = ""
    # True if the JVM has ended, since it could not go on after this run.
    last: bool = False
