"""Chooses the trials for a step. It looks at the step's own records, so that a few trials cover what matters."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from mrlab.model.job import StreamingStep
from mrlab.model.properties import Settings
from mrlab.tools.check.bench import Bench, StepRun
from mrlab.tools.check.keys import in_key_order, shared_start
from mrlab.tools.check.sample import TextFile
from mrlab.tools.check.trial import Topic, Trial

# Of reducers.
_COUNTS = range(2, 13)


@dataclass(frozen=True, kw_only=True)
class Effort:
    cuts: int
    reducer_counts: int
    shuffles: int
    # For a step whose code names no set. One that does gets three times as many.
    hash_seeds: int
    # Of smaller inputs, for each finding.
    attempts: int


THOROUGH = Effort(cuts=24, reducer_counts=3, shuffles=3, hash_seeds=2, attempts=60)
# For mrjob, whose every task takes ten times as long to start.
THRIFTY = Effort(cuts=2, reducer_counts=1, shuffles=0, hash_seeds=1, attempts=8)


class Planner:
    """`run` is the step's run in the baseline. Each topic's trials come simplest first."""

    def __init__(self, bench: Bench, run: StepRun, effort: Effort, largest_input: int) -> None:
        self._bench = bench
        self._run = run
        self._effort = effort
        self._step = bench.steps[run.number]
        # They share the effort.
        self._mapper_scripts = max(1, sum(step.mapper != "cat" for step in bench.steps.values()))
        largest = max((sum(map(len, file.lines)) for file in run.source), default=0)
        self._may_cut = _is_cut(self._step, largest_input if bench.reads_the_input(run.number) else largest)
        self._files = [file for file in run.source if self._may_cut and not file.is_packed]

    def trials(self) -> dict[Topic, list[Trial]]:
        step, effort = self._step, self._effort
        mapper, reducer = step.mapper != "cat", bool(step.reducers) and step.reducer not in (None, "cat")
        code = self._bench.code[self._run.number]
        own_mapper_loop = mapper and "mapper" not in code.left_to_mrjob
        own_reducer_loop = reducer and "reducer" not in code.left_to_mrjob
        seeds = effort.hash_seeds * (3 if code.names_a_set else 1) if mapper or reducer else 0
        # What `cat` writes cannot depend on its split, but the order of a map-only step's part files does.
        cut_matters = mapper or not step.reducers
        trials = {
            Topic.SPLITS: [self._trial(cuts=cuts) for cuts in [*self._coarse(), self._fine()] if cuts and cut_matters],
            Topic.REDUCERS: [self._trial(reducers=count) for count in self._reducer_counts()],
            Topic.VALUE_ORDER: list(self._orders()) if step.reducers else [],
            Topic.COMBINER: list(self._combinings()) if step.reducers and step.combiner else [],
            Topic.IDLE_REDUCER: [self._trial(starved=True)] * own_reducer_loop,
            Topic.EMPTY_SPLIT: [self._trial(empty_split=True)] * (own_mapper_loop and self._may_be_empty()),
            Topic.LAST_GROUP: [self._trial(last_group=True)] * own_reducer_loop,
            Topic.RERUN: [self._seeded(seed) for seed in range(1, seeds + 1)],
        }
        return {topic: each for topic, each in trials.items() if each}

    def _trial(self, **settings: object) -> Trial:
        return Trial.of(self._run.number, **settings)

    def _seeded(self, seed: int) -> Trial:
        """Some have several mappers, which do not agree on a string's hash()."""
        several = seed % 3 == 2 and self._step.mapper != "cat"
        return self._trial(cuts=self._at(1 / 3) if several else (), hash_seed=seed)

    def _coarse(self) -> list[tuple[int, ...]]:
        """Uneven too, since an average of equal shares is right by luck."""
        ways = [self._at(1 / 3), self._halves(), self._at(1 / 5, 4 / 5)]
        most = 1 if self._effort is THRIFTY else 3 if self._mapper_scripts == 1 else 2
        return [cuts for cuts in dict.fromkeys(ways[:most]) if cuts]

    def _at(self, *shares: float) -> tuple[int, ...]:
        files = [file for file in self._files if len(file.lines) > 1]
        return tuple(sorted({f.numbers[max(1, int(len(f.lines) * share))] for f in files for share in shares}))

    def _halves(self) -> tuple[int, ...]:
        """By bytes, which is where Hadoop cuts a lone file."""
        cuts: list[int] = []
        for file in self._files:
            ends = list(accumulate(map(len, file.lines)))
            cuts += file.numbers[bisect_right(ends, sum(ends[-1:]) // 2) + 1 :][:1]
        return tuple(cuts)

    def _fine(self) -> tuple[int, ...]:
        """Every line if there are few. Else between the likest neighbours, and wherever a kind of line is first met."""
        places = [(file, at) for file in self._files for at in range(1, len(file.lines))]
        most = max(2, self._effort.cuts // self._mapper_scripts)
        if len(places) > most:
            kinds = {(_shape(file.lines[at - 1]), _shape(file.lines[at])): (file, at) for file, at in places[::-1]}
            chosen = sorted(places, key=_likeness, reverse=True)[: most // 3] + list(kinds.values())[::-1][: most // 3]
            places = chosen + [places[len(places) * part // (most - len(chosen))] for part in range(most - len(chosen))]
        return tuple(sorted({file.numbers[at] for file, at in places}))

    def _may_be_empty(self) -> bool:
        return bool(self._files) or not self._bench.reads_the_input(self._run.number)

    def _reducer_counts(self) -> list[int]:
        """Counts that between them part every two neighbouring keys that can be parted, the likest first."""
        if not self._bench.has_free_reducers(self._run.number):
            return []
        keys = [key for key, _ in in_key_order({(key, b"") for key, _ in self._run.records}, self._run.keys)]
        hashes = [self._run.keys.route(key).hash for key in keys]
        # For each two neighbours that can be parted: the gap between their hashes, and how alike they are.
        together = [
            (one - other, 1 + shared_start(*pair))
            for pair, (one, other) in zip(pairwise(keys), pairwise(hashes), strict=True)
            if one != other
        ]

        def worth(count: int) -> tuple[bool, float]:
            parted = sum(likeness for gap, likeness in together if gap % count)
            # A crash in an idle reducer would hide the rest.
            return parted > 0 and not _leaves_one_idle(hashes, count), parted / count ** (
                0.5 if self._effort is THOROUGH else 1
            )

        counts: list[int] = []
        while not counts or (together and len(counts) < self._effort.reducer_counts):
            counts.append(max((count for count in _COUNTS if count not in counts), key=worth))
            together = [(gap, likeness) for gap, likeness in together if gap % counts[-1] == 0]
        # Some faults need several keys in one reducer, and these are the numbers that people try first.
        usual = [2, 3] if self._effort is THOROUGH else []
        asked = [self._step.reducers] * (self._step.reducers > 1)
        return list(dict.fromkeys([*asked, *sorted({*counts, *usual})]))

    def _orders(self) -> Iterator[Trial]:
        if self._run.has_ties:
            orders = ["descending", "interleaved", *(f"shuffled{n}" for n in range(1, self._effort.shuffles + 1))]
            yield from (self._trial(order=order) for order in orders)
        # A mapper that gathers its values writes a key once, so that a key has several only with several mappers.
        if self._step.mapper != "cat" and (cuts := self._at(1 / 3)):
            yield self._trial(cuts=cuts, order="descending")

    def _combinings(self) -> Iterator[Trial]:
        thorough = self._effort is THOROUGH
        if thorough:
            yield self._trial(combiner="1")
        yield from (self._trial(cuts=cuts, combiner="1") for cuts in self._coarse())
        yield self._trial(combiner="2")
        yield self._trial(combiner="partly")
        if thorough:
            yield self._trial(cuts=self._halves(), order="descending", combiner="1")
            # A changed key stays in the old key's partition.
            yield from (self._trial(reducers=count, combiner="1") for count in self._reducer_counts()[:2])


def count_with_idle_reducer(run: StepRun) -> int | None:
    hashes = [run.keys.route(key).hash for key in {key for key, _ in run.records}]
    return next((count for count in _COUNTS if _leaves_one_idle(hashes, count)), None)


def _leaves_one_idle(hashes: Sequence[int], reducers: int) -> bool:
    return len({code % reducers for code in hashes}) < reducers


def _is_cut(step: StreamingStep, size: int) -> bool:
    smallest = Settings(step.properties).integer("mapreduce.input.fileinputformat.split.minsize", 0)
    return smallest < size and "NLineInputFormat" not in (step.options.get("-inputformat") or "")


def _likeness(place: tuple[TextFile, int]) -> tuple[bool, int]:
    file, at = place
    pair = file.lines[at - 1 : at + 1]
    return pair[0] == pair[1], shared_start(*pair)


def _shape(line: bytes) -> bytes:
    """Its punctuation, which tells a heading from a row, and a record's first line from its next."""
    return bytes(sorted({byte for byte in line if byte < 128 and not chr(byte).isalnum()})) + b" " * line[:1].isspace()
