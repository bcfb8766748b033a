"""The exercises mark fairly: a starter gets nothing, a solution everything, and a mistake costs its own marks."""

from contextlib import ExitStack
from functools import cache

import pytest
from support.exercise_answers import RIGHT, TYPICAL, WRONG
from support.exercise_oracles import expected_rows
from support.exercises import ASSIGNMENTS, comparable

from mrlab.course.feedback import fault_as_text
from mrlab.course.marking import mark
from mrlab.course.reference import open_reference
from mrlab.course.validation import validate
from mrlab.course.work import LocalWork
from mrlab.watcher import Watcher

# CI uses the first seed, and `-m slow` the others.
SEEDS = (1, 2, 3)


def cases(name, language, *values, label="", in_ci=True):
    """Of the slower languages, CI takes one exercise."""
    in_ci = in_ci and (language == "streaming" or name == "mean")
    for seed in SEEDS:
        marks = [pytest.mark.cluster] if language == "java" else []
        if not in_ci or seed != SEEDS[0]:
            marks.append(pytest.mark.slow)
        yield pytest.param(*values, seed, marks=marks, id="-".join(filter(None, [name, language, label, str(seed)])))


def each_in(languages):
    found = (case for name in ASSIGNMENTS for each in languages(name) for case in cases(name, each, name, each))
    return pytest.mark.parametrize(("name", "language", "seed"), list(found))


ANSWERS = [
    case
    for answer in (*TYPICAL, *WRONG, *RIGHT)
    for case in cases(answer.exercise, answer.language, answer, label=answer.name, in_ci=answer in TYPICAL)
]


@pytest.fixture(scope="module")
def reference():
    """Opens each exercise once for a seed, so that its solution's runs serve all the tests."""
    with ExitStack() as stack:
        yield cache(lambda name, seed: stack.enter_context(open_reference(ASSIGNMENTS[name], seed, Watcher())))


def marks_of(folder, reference):
    with LocalWork(folder, reference.assignment.work_setup, Watcher()) as work:
        return mark(reference, work)


def told(marks):
    return marks.fault and fault_as_text(marks.fault)


@each_in(lambda _: ["streaming"])
def test_the_first_solution_agrees_with_the_oracle_and_gets_full_marks(name, language, seed, reference):
    solved = reference(name, seed)
    validate(solved, Watcher())
    assert mark(solved, solved.solution).score == 10
    for case in filter(None, [solved.answers.case, solved.answers.large_key, next(solved.small_cases())]):
        rows = [row.decode().removesuffix("\t") for row in case.rows]
        assert comparable(name, rows) == comparable(name, expected_rows(name, case.files))


@each_in(lambda name: list(ASSIGNMENTS[name].solutions)[1:])
def test_the_other_solutions_get_full_marks(name, language, seed, reference):
    marks = marks_of(ASSIGNMENTS[name].solutions[language], reference(name, seed))
    assert (marks.score, marks.language) == (10, language), told(marks)


@each_in(lambda name: ASSIGNMENTS[name].starters)
def test_a_starter_runs_and_is_shown_wrong_on_a_few_lines(name, language, seed, reference):
    marks = marks_of(ASSIGNMENTS[name].starters[language], reference(name, seed))
    assert (marks.score, marks.ran, marks.language) == (0, True, language), told(marks)
    assert not marks.fault.failure
    assert marks.fault.example.input_count <= 10


@pytest.mark.parametrize(("answer", "seed"), ANSWERS)
def test_an_answer_keeps_the_marks_before_its_mistake(answer, seed, reference, tmp_path):
    assignment = ASSIGNMENTS[answer.exercise]
    marks = marks_of(answer.write(assignment, tmp_path / "work"), reference(answer.exercise, seed))
    kinds = [each.kind for each in assignment.criteria]
    earned = assignment.criteria[: kinds.index(answer.fails)] if answer.fails else assignment.criteria
    failed = next((verdict.kind for verdict in marks.verdicts if verdict.status == "failed"), None)
    assert (failed, marks.score) == (answer.fails, sum(each.marks for each in earned)), told(marks)
    # A crash would mean that the answer is not the mistake that its name says.
    assert not (marks.fault and marks.fault.failure), told(marks)
