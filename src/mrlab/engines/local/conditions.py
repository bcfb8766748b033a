"""The ways in which one run of a step may differ from another. A right job gives the same result under all of them."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class ValueOrder(StrEnum):
    """The order in which a combiner or a reducer gets records whose keys sort as equal."""

    # On small input, this is exactly the order that Hadoop gives.
    DEFAULT = "default"
    # These two go by the records' bytes.
    ASCENDING = "ascending"
    DESCENDING = "descending"
    # This keeps equal records apart, the most frequent first: a a a b c becomes a b c a a.
    INTERLEAVED = "interleaved"
    # Each of these is a fixed random order.
    SHUFFLED_1 = "shuffled1"
    SHUFFLED_2 = "shuffled2"
    SHUFFLED_3 = "shuffled3"


class CombinerUse(StrEnum):
    """How the combiner is used on each spill of a mapper."""

    NEVER = "0"
    ONCE = "1"
    # The second run reads what the first wrote.
    TWICE = "2"
    # Every second value of a key bypasses the combiner, so the reducer gets combined and raw values mixed.
    PARTLY = "partly"


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """The default values give Hadoop's own behaviour."""

    # The numbers of the lines that begin a new split, counted from 1 through all of the step's input files.
    # With no cuts, each file is one split. With None, Hadoop's rule decides. Compressed files are never cut.
    cuts: tuple[int, ...] | None = None
    # If true, there is one more mapper, which gets no records.
    empty_split: bool = False
    # This replaces the number of reducers in a step that leaves it open.
    reducers: int | None = None
    # If true, no record reaches any reducer.
    starved: bool = False
    order: ValueOrder = ValueOrder.DEFAULT
    combiner: CombinerUse = CombinerUse.ONCE
    # This seeds Python's hash(), unless the job does. With any number but 0, each task gets a different seed.
    hash_seed: int | None = None
    # Each pair is a temporary copy of an input file, and the path that a mapper is told it reads.
    input_names: tuple[tuple[Path, Path], ...] = ()

    @property
    def shows_order_of_ties(self) -> bool:
        """False if no command can tell in which order the sort left a key's values, since they are sorted again."""
        return self.order not in (ValueOrder.ASCENDING, ValueOrder.DESCENDING) or self.combiner is CombinerUse.PARTLY
