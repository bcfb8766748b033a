"""What Hadoop is free to vary from one run of a step to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path


class ValueOrder(Enum):
    """The order of records whose keys sort as equal, as a combiner or a reducer gets them."""

    DEFAULT = "default"  # on small input, the very order that Hadoop gives
    REVERSED = "reversed"
    ASCENDING = "ascending"  # by the record's bytes
    DESCENDING = "descending"
    SHUFFLED = "shuffled"  # by `Conditions.seed`
    INTERLEAVED = "interleaved"  # equal records kept apart, the most frequent first: a a a b c gives a b c a a


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """The defaults are Hadoop's own behaviour. A correct job gives the same result under any of these."""

    # Bytes in a split, in place of Hadoop's rule. A size above every file's gives one mapper for each file.
    split_size: int | None = None
    # For an input file, or for its position in the step's input from 0: the offsets of the lines that start a new
    # split. An empty list keeps the file whole. Other files follow `split_size`, and compressed files are never cut.
    cuts: Mapping[Path | int, Sequence[int]] = field(default_factory=dict)
    # One more mapper, the last, which gets no records.
    empty_split: bool = False

    value_order: ValueOrder = ValueOrder.DEFAULT
    seed: int = 0

    # How often the combiner runs on each spill of a mapper. Each run after the first reads the one before.
    combiner_runs: int = 1
    # A mapper spills after this many records, so one run of the combiner sees only some of a key's values.
    # After three spills or more the combiner also runs on their merged output, as in Hadoop.
    spill_records: int | None = None
    # Every second value of a key goes round the combiner, so the reducer gets combined and raw values mixed.
    combine_partly: bool = False
    # The combiner also runs before each reducer, on the merged output of all mappers.
    combine_merged: bool = False

    # The step fails with `Ending.TIMEOUT` after this long.
    seconds: float | None = None
