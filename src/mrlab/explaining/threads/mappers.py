"""Finds the input lines from which one mapper made each key."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import takewhile

from mrlab.engines.local.trace import MapTrace
from mrlab.explaining.detail import WHOLE_RECORDS
from mrlab.explaining.excerpts import blocks, lines_of
from mrlab.explaining.page_data import Finding
from mrlab.explaining.threads.experiments import Experiments
from mrlab.explaining.threads.search import LineSearch
from mrlab.explaining.threads.sources import Sources, Thread

# Of a split that is too long to show whole, this many first lines are tried one by one.
_FIRST_LINES = 60


class MapperThreads:
    """Fills in `threads`. `records` says how many records the real task wrote for each of their keys."""

    def __init__(
        self, task: Experiments, real: MapTrace, records: Mapping[bytes, int], threads: Mapping[bytes, Thread]
    ) -> None:
        self._task = task
        self._real = real
        self._records = records
        self._threads = threads

    def find(self, search_for: Mapping[bytes, int]) -> None:
        """Traces the first lines, and then searches the rest of the split for keys that still have no line.

        `search_for` gives the position of each key's first record in the real output.
        """
        task = self._task
        # A first line that gives nothing may be a heading, which the script skips or needs.
        if task.units and not task.alone(0):
            task.heading = range(1)
        first_lines = task.units if len(task.units) <= WHOLE_RECORDS else range(_FIRST_LINES)
        tried = range(sum(1 for _ in takewhile(self._try_alone, first_lines)))
        self._trace(tried)
        missing = {key: position for key, position in search_for.items() if not self._threads[key].findings}
        self._search(missing, task.units[len(tried) :])

    def _try_alone(self, line: int) -> bool:
        """Returns False once this work has had its half of the time."""
        if self._task.reruns.has_used(0.5):
            return False
        self._task.alone(line)
        return True

    def _trace(self, lines: range) -> None:
        task = self._task
        written = list(lines_of([self._real.output])) if lines == task.units else task.run(lines) or []
        # A record for the first lines counts only if the real task wrote it too.
        candidates = {record for line in lines for record in task.alone(line)}.union(task.comparable(written))
        real = self._among_real_records(candidates)
        sources = Sources(task, lines, lambda: [b"\n".join([*written, b""])] if written else [])
        sources.match_single_units(lines)
        if not sources.is_complete:
            sources.match_needed_units(lines, sources.window_around)
            sources.match_duplicates(lines)

        explained: dict[bytes, set[int]] = defaultdict(set)
        for tie in sources.ties:
            if tie.line in real and (key := task.key(tie.line)) in self._threads:
                self._add(key, tie.unit, tie.proof)
                explained[key].add(tie.position)
        # A mapper that adds up its records writes the same keys for a line alone, but other values.
        for line in lines:
            for key in {task.key(record) for record in task.alone(line).keys() - real} & self._threads.keys():
                if key not in explained:
                    self._add(key, line, "same key")

        constant = Counter(task.key(record) for record in task.constant.elements() if record in real)
        for key, thread in self._threads.items():
            if constant[key]:
                thread.findings.add("constant")
            if thread.lines and len(explained[key]) + constant[key] < self._records[key]:
                thread.findings.add("more")

    def _among_real_records(self, candidates: set[bytes]) -> set[bytes]:
        missing = set(candidates)
        for _, record, _ in self._task.find(candidates, blocks([self._real.output])):
            missing.discard(record)
            if not missing:
                break
        return candidates - missing

    def _search(self, keys: Mapping[bytes, int], lines: range) -> None:
        found: dict[bytes, list[bytes]] = {}
        search = LineSearch(self._task, self._real, lines)
        for key, line in search.find(keys):
            if records := [record for record in self._task.alone(line).elements() if self._task.key(record) == key]:
                found[key] = records
                self._add(key, line, "same key")
                self._threads[key].findings.add("more")
        # No other line gave the key if this one accounts for all its records.
        whole = {key: set(records) for key, records in found.items() if len(records) == self._records[key]}
        # A line's records are usually written together, which saves reading all of the output.
        real = {record for key in whole for record in search.real_records_from(keys[key])}
        real |= self._among_real_records(set().union(*whole.values()) - real)
        for key, distinct in whole.items():
            if distinct <= real and not self._task.keys_only:
                self._threads[key].findings.discard("more")

    def _add(self, key: bytes, line: int, proof: Finding) -> None:
        thread = self._threads[key]
        thread.lines.add(line)
        thread.findings.add(proof)
        if self._task.heading and proof != "needed":
            thread.findings.add("heading")
