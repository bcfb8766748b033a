"""Marks one piece of work: it runs the criteria in order, and stops at the first that fails."""

import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mrlab.checking.compare import Difference
from mrlab.course.assignment import Criterion
from mrlab.course.comparison import Comparer
from mrlab.course.criteria import CIRCUMSTANCES, Circumstance, title_of
from mrlab.course.examples import Mistake, as_example, smallest
from mrlab.course.marks import Fault, Marks, Verdict
from mrlab.course.observation import CannotRun, Observation, RunRequest, Variation, Work
from mrlab.course.reference import Case, Reference, plainest_variation, shuffle_request
from mrlab.engines.local.conditions import CombinerUse, ValueOrder
from mrlab.text import counted, listed

_SHUFFLE_FACTOR = 1.5
_MEMORY_KB = 200
_SYMPTOMS = {"failure": "The job fails", "values": "The result is wrong", "order": "The rows are out of order"}


def new_seed() -> int:
    return secrets.randbelow(10**9)


def mark(reference: Reference, work: Work, preview: Callable[[Marks], None] | None = None) -> Marks:
    """`preview` gets the verdicts as soon as they are known. The search for a small example comes after that."""
    marker = _Marker(reference, work)
    passed, problem = marker.judge()
    marks = Marks(
        seed=reference.seed,
        verdicts=_verdicts(reference, passed),
        ran=bool(marker.plain and not marker.plain.failure),
        language=marker.plain.language if marker.plain else None,
    )
    if preview:
        preview(marks)
    if not problem:
        return marks
    fault = marker.with_example(problem)
    if marks.ran and not fault.failure:
        fault = replace(fault, advice=reference.assignment.criteria[passed].advice or fault.advice)
    return replace(marks, fault=fault)


def unmarked(reference: Reference, fault: Fault) -> Marks:
    """Gives the marks of work that could not even be started."""
    return Marks(seed=reference.seed, verdicts=_verdicts(reference, 0), fault=fault, ran=False)


def _verdicts(reference: Reference, passed: int) -> list[Verdict]:
    return [
        Verdict(
            kind=criterion.kind,
            title=title_of(criterion),
            status="passed" if at < passed else "failed" if at == passed else "skipped",
            max_score=criterion.marks,
        )
        for at, criterion in enumerate(reference.assignment.criteria)
    ]


class _Problem(NamedTuple):
    fault: Fault
    # If a run went wrong, these are that run and its variation.
    mistake: Mistake | None = None
    variation: Variation = Variation()


class _Marker:
    def __init__(self, reference: Reference, work: Work) -> None:
        self._reference, self._work = reference, work
        self._assignment, self._answers = reference.assignment, reference.answers
        self._case = self._answers.case
        self._comparer = Comparer(self._assignment.settings.decimals, self._case.rows)
        # The work is right under `_base`, where it gives `plain`. Each criterion changes one thing from there.
        self._base = plainest_variation(self._assignment)
        self.plain: Observation | None = None
        # Once the order has been marked, every later run must keep it.
        self._order: Criterion | None = None
        self._passed: list[str] = []

    def judge(self) -> tuple[int, _Problem | None]:
        """Returns how many criteria the work passes, and why it fails the next."""
        tests = {
            "values": self._values,
            "order": self._row_order,
            "shuffle": self._shuffle,
            "steps": self._steps,
            "memory": self._memory,
        }
        for criterion in self._assignment.criteria:
            try:
                problem = tests.get(criterion.kind, self._circumstances)(criterion)
            except CannotRun as error:
                problem = _Problem(Fault(title="The work cannot be run", detail=error.message, advice=error.advice))
            if problem:
                return len(self._passed), problem
            self._passed.append(criterion.kind)
        return len(self._passed), None

    def with_example(self, problem: _Problem) -> Fault:
        fault, mistake, variation = problem
        if not mistake:
            return fault
        failure = mistake.seen.failure
        if mistake.seen.was_stopped or (failure and not failure.record and not self._passed):
            return replace(fault, failure=failure)  # No particular input is known to be the cause.

        def run(case: Case) -> Mistake | None:
            found = self._run(case, [variation])[0]
            # On other input the work may be wrong anyway, which would not show this criterion's fault.
            return found if found and (variation == self._base or not self._run(case, [self._base])[0]) else None

        mistake = smallest(self._reference, mistake, run)
        return replace(fault, failure=mistake.seen.failure, example=as_example(mistake))

    def _values(self, _: Criterion) -> _Problem | None:
        (seen,) = self._work.observe([RunRequest(files=self._case.files, variation=self._base)])
        if seen.language not in (allowed := self._assignment.languages):
            detail = f"It is written in {seen.language}, and this assignment takes {listed(allowed)}."
            return _Problem(Fault(title="The work is in another language", detail=detail))
        self.plain = seen
        if not (mistake := self._mistake(self._case, seen)):
            return None
        # Work that is right as Hadoop happens to run it has the right values. It fails a later criterion.
        combined = replace(self._base, combiner=CombinerUse.ONCE if seen.has_combiner else self._base.combiner)
        for base in dict.fromkeys([combined, replace(combined, order=ValueOrder.DEFAULT)]):
            if base != self._base and not seen.was_stopped:
                (other,) = self._work.observe([RunRequest(files=self._case.files, variation=base)])
                if not self._mistake(self._case, other):
                    self._base, self.plain = base, other
                    return None
        if seen.failure:
            title = "The job goes past a limit" if seen.was_stopped else "The job fails"
            return _Problem(Fault(title=title), mistake, self._base)
        if not seen.rows:
            return _Problem(Fault(title="The job writes nothing"), mistake, self._base)
        hint = self._comparer.format_hint(self._case.rows, seen.rows)
        title = "The rows have the wrong format" if hint else "The result is wrong"
        return _Problem(Fault(title=title, detail=hint), mistake, self._base)

    def _row_order(self, criterion: Criterion) -> _Problem | None:
        assert self.plain
        self._order = criterion
        if not (mistake := self._mistake(self._case, self.plain)):
            return None
        advice = "Hadoop sorts a reducer's keys as text, so 10 comes before 9 unless the job asks for another order."
        advice = advice if self.plain.language != "java" else "A reducer gets its keys in the order of their class."
        return _Problem(Fault(title="The rows are in the wrong order", advice=advice), mistake, self._base)

    def _circumstances(self, criterion: Criterion) -> _Problem | None:
        assert self.plain
        base = self._base
        if criterion.kind == "combiner":
            if not self.plain.has_combiner:
                return None
            if "splits" in self._passed:
                base = replace(base, splits=3, empty_split=True)
        if criterion.kind == "reducers" and self._answers.uses_several_reducers:
            # Work cannot pass by asking for one reducer in every step.
            (seen,) = self._work.observe([RunRequest(files=self._case.files, variation=replace(base, reducers=2))])
            base = replace(base, overrules_reducers=seen.most_reducers == 1)
        circumstances = CIRCUMSTANCES[criterion.kind](base)
        deciding = [each for each in circumstances if not each.only_explains]
        if not (problem := self._first_problem(deciding)):
            return None
        if problem.mistake and problem.mistake.seen.was_stopped:
            return problem
        return self._first_problem(circumstances) or problem

    def _first_problem(self, circumstances: Sequence[Circumstance]) -> _Problem | None:
        mistakes = self._run(self._case, [each.variation for each in circumstances])
        for circumstance, mistake in zip(circumstances, mistakes, strict=False):
            if mistake:
                title = f"{_SYMPTOMS[mistake.kind]} {circumstance.when}"
                fault = Fault(title=title, detail=circumstance.detail, advice=circumstance.advice)
                return _Problem(fault, mistake, circumstance.variation)
        return None

    def _shuffle(self, criterion: Criterion) -> _Problem | None:
        request = shuffle_request(self._case.files, self._base)
        (seen,) = self._work.observe([request])
        if mistake := self._mistake(self._case, seen):
            return _Problem(
                Fault(title=f"{_SYMPTOMS[mistake.kind]} when the combiner runs"), mistake, request.variation
            )
        limit = int(self._answers.shuffled * (criterion.most or _SHUFFLE_FACTOR))
        if (seen.shuffled or 0) <= limit:
            return None
        detail = f"{counted(seen.shuffled or 0, 'record')} reached the reducers, and this input allows {limit:,}."
        advice = "Add up on the mappers' side what can be added up there, in a combiner or in the mapper itself."
        advice = advice if limit else "The job needs no reducer. Set the number of reducers to 0."
        return _Problem(Fault(title="The job shuffles too many records", detail=detail, advice=advice))

    def _steps(self, criterion: Criterion) -> _Problem | None:
        assert self.plain and criterion.most
        if self.plain.steps <= criterion.most:
            return None
        detail = f"It runs {counted(self.plain.steps, 'Hadoop job')}, and may run {criterion.most:g}."
        advice = "Each step reads and writes all of its data again. Let one step do the work of two."
        return _Problem(Fault(title="The job has too many steps", detail=detail, advice=advice))

    def _memory(self, criterion: Criterion) -> _Problem | None:
        """A reducer's memory on the usual input is what it needs anyway, as for its libraries."""
        large = self._answers.large_key
        assert large
        requests = [
            RunRequest(files=case.files, variation=self._base, measure="memory") for case in (large, self._case)
        ]
        seen, *usual = self._work.observe(requests)
        lines = counted(sum(map(len, large.files.values())), "line")
        if mistake := self._mistake(large, seen):
            fault = Fault(title=f"{_SYMPTOMS[mistake.kind]} on large input", detail=f"The input had {lines}.")
            return _Problem(replace(fault, failure=seen.failure, example=as_example(mistake)))
        grown = ((seen.held_bytes or 0) - sum(each.held_bytes or 0 for each in usual)) / 1000
        if grown <= (limit := criterion.most or _MEMORY_KB):
            return None
        # The later digits vary from run to run.
        about = float(f"{grown:.2g}")
        detail = f"On an input of {lines}, its memory grew by about {about:,.0f} kB, and it may grow by {limit:g} kB."
        advice = (
            "Handle each value as it comes, and keep only what the result needs. If the order matters, let Hadoop sort."
        )
        return _Problem(Fault(title="A reducer holds too much in memory", detail=detail, advice=advice))

    def _run(self, case: Case, variations: Sequence[Variation]) -> list[Mistake | None]:
        requests = [RunRequest(files=case.files, variation=variation) for variation in variations]
        return [self._mistake(case, seen) for seen in self._work.observe(requests)]

    def _mistake(self, case: Case, seen: Observation) -> Mistake | None:
        if seen.failure:
            return Mistake(case, seen, "failure")
        if difference := self._comparer.values(case.rows, seen.rows):
            return Mistake(case, seen, "values", difference)
        if self._order and not self._comparer.is_in_order(self._order, case.parts, seen.parts):
            moved = self._comparer.moved_rows(self._order, case.rows, seen.rows)
            return Mistake(case, seen, "order", Difference(moved, moved, order_only=True))
        return None
