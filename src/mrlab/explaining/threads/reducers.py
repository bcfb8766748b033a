"""Finds the lines that one reducer wrote for each key."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path

from mrlab.engines.local.records import Records
from mrlab.explaining.detail import WHOLE_RECORDS
from mrlab.explaining.excerpts import blocks, numbered_groups, stored_records
from mrlab.explaining.threads.experiments import Experiments
from mrlab.explaining.threads.reruns import RerunsEnded
from mrlab.explaining.threads.sources import WINDOW, Sources, Thread

# An output of up to this size is searched in memory.
_LARGEST_TEXT = 128 << 20


class Groups:
    """Writes a reducer's input to `file`, and notes where each group starts, and the groups of the wanted keys."""

    def __init__(self, records: Records, separator: bytes, wanted: Collection[bytes], file: Path) -> None:
        self.offsets = array("q", [0])
        # A key has several groups if the sort ties it with other keys.
        self.of_key: dict[bytes, set[int]] = defaultdict(set)
        self._file = file
        self._key_lengths = array("q")
        with file.open("wb") as sink:
            sink.writelines(batch.text(separator) for batch in records.batches)
        for first, index in numbered_groups(stored_records([records])):
            self.offsets[first + 1 :] = index.group_offsets(separator, self.offsets[-1])[1:]
            self._key_lengths[first:] = index.key_lengths()
            for group in index.find_groups(wanted):
                self.of_key[index.group_key(group)].add(first + group)

    def related(self, group: int, partition_fields: Callable[[bytes], bytes]) -> range:
        """Returns the neighbouring groups that have this group's partition fields, as in a secondary sort."""
        with self._file.open("rb") as source:

            def fields(other: int) -> bytes:
                source.seek(self.offsets[other])
                return partition_fields(source.read(self._key_lengths[other]))

            own = fields(group)
            sides = range(group, -1, -1), range(group, len(self._key_lengths))
            before, after = (list(takewhile(lambda other: fields(other) == own, side[:WINDOW])) for side in sides)
        return range(before[-1], after[-1] + 1)


def find_reducer_threads(
    task: Experiments,
    groups: Groups,
    output: Path,
    partition_fields: Callable[[bytes], bytes] | None,
    threads: Mapping[bytes, Thread],
) -> None:
    """Fills in `threads`, whose most wanted keys come first."""
    key_of = {group: key for key in threads for group in sorted(groups.of_key[key])}
    tried: list[int] = []
    with suppress(RerunsEnded):
        for group in key_of:
            task.written_alone(group)
            tried.append(group)
    sources = Sources(task, task.units, partial(blocks, [output]))
    all_tried = len(tried) == len(task.units)
    for group, positions in _long_passages(task, tried, output).items():
        sources.set_aside(positions)
        threads[key_of[group]].lines.update(positions)
        threads[key_of[group]].findings.add("alone")
        tried.remove(group)
    sources.match_single_units(tried)
    if not all_tried:
        # In a sample most lines stay unexplained, so only the groups that have no line are worth more runs.
        answered = {tie.unit for tie in sources.ties}
        tried = [group for group in tried if group not in answered]
    if not sources.is_complete and partition_fields:
        sources.match_needed_units(tried, partial(groups.related, partition_fields=partition_fields))
    if not sources.is_complete:
        sources.match_needed_units(tried, sources.window_around)
    if not sources.is_complete and all_tried:
        sources.match_duplicates(tried)

    ambiguous = _shared_keys(sources) if task.keys_only else set()
    for tie in sources.ties:
        if tie.line not in ambiguous:
            threads[key_of[tie.unit]].lines.add(tie.position)
            threads[key_of[tie.unit]].findings.add("same key" if task.keys_only and tie.proof == "alone" else tie.proof)
    if sources.is_complete and not ambiguous:
        for key, thread in threads.items():
            if not thread.lines and sources.in_doubt.isdisjoint(groups.of_key[key]):
                thread.findings.add("nothing")


def _long_passages(task: Experiments, groups: Iterable[int], output: Path) -> dict[int, range]:
    """Returns the lines of each group that alone gives a long passage which the real output has exactly once.

    That is far quicker than matching each of its lines.
    """
    long = [group for group in groups if len(task.written_alone(group)) > WHOLE_RECORDS]
    if not long or task.constant or output.stat().st_size > _LARGEST_TEXT:
        return {}
    text = b"\n" + output.read_bytes()
    starts = []
    for group in long:
        passage = b"\n".join([b"", *task.written_alone(group), b""])
        if (start := text.find(passage)) >= 0 and text.find(passage, start + 1) < 0:
            starts.append((start, group))
    found, line, counted = {}, 0, 0
    for start, group in sorted(starts):
        line, counted = line + text.count(b"\n", counted, start), start
        found[group] = range(line, line + len(task.written_alone(group)))
    # Groups that claim the same lines are left to the other experiments.
    return {} if any(one.stop > other.start for one, other in pairwise(found.values())) else found


def _shared_keys(sources: Sources) -> set[bytes]:
    """Where only keys are compared, lines with the same key from different groups cannot be told apart."""
    units, positions = defaultdict(set), defaultdict(set)
    for tie in sources.ties:
        units[tie.line].add(tie.unit)
        positions[tie.line].add(tie.position)
    return {line for line in units if len(units[line]) > 1 and len(positions[line]) > 1}
