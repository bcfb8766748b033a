"""Sorts and merges large input. Arrow and NumPy are slow to import, so only `sorter` imports them."""

import sys
from importlib.util import find_spec

from mrlab.engines.local.bulk.plain import PlainSorter, Sorter
from mrlab.streaming_rules.keys import KeyRules

# On a shorter block, calling NumPy costs more than it saves.
_LEAST_BYTES_FOR_NUMPY = 4096


def sorter(rules: KeyRules, separator: bytes) -> Sorter:
    """Arrow has no wheel for some machines, such as Windows on ARM. They get the same order more slowly."""
    if not (find_spec("pyarrow") and find_spec("numpy")):
        return PlainSorter(rules)
    from mrlab.engines.local.bulk.arrow import ArrowSorter

    return ArrowSorter(rules, separator)


def count_lines(block: bytes) -> int:
    """NumPy counts ten times as fast as `bytes.count`, so it is used once a sorter has imported it."""
    count = getattr(sys.modules.get(f"{__name__}.arrays"), "count_line_feeds", None)
    return int(count(block)) if count and len(block) >= _LEAST_BYTES_FOR_NUMPY else block.count(b"\n")
