"""Each exercise's statement, generator and solutions agree with each other, and with an oracle."""

import re

import pytest
from support.exercise_oracles import expected_rows
from support.exercises import ASSIGNMENTS, TINY_SIZES, comparable, generated, worked_example, write_input

import mrlab
from mrlab.course.assignment import LANGUAGES, bundled_exercises
from mrlab.course.criteria import title_of
from mrlab.paths import LAB_HOME

each_assignment = pytest.mark.parametrize("name", ASSIGNMENTS)
SOLUTIONS = [(name, language) for name, assignment in ASSIGNMENTS.items() for language in assignment.solutions]


def result_of(name, language, files, folder, run=mrlab.run, **options):
    outcome = run(ASSIGNMENTS[name].solutions[language], [write_input(folder, files)], **options)
    # Streaming ends a row that is all key with a tab.
    return comparable(name, [line.removesuffix("\t") for line in outcome.lines])


def test_the_manual_lists_the_exercises_in_order_with_their_languages():
    page = (LAB_HOME / "docs" / "learning.md").read_text("utf-8")
    rows = re.findall(r"^\| \d+ \| \[(.*?)\].*\| (.*) \|$", page, re.M)
    assert rows == [(name, ", ".join(ASSIGNMENTS[name].languages)) for name in bundled_exercises()]
    assert [languages for _, languages in rows] == [", ".join(LANGUAGES)] * 8 + ["streaming"] * 4


def test_the_manual_calls_each_criterion_what_a_verdict_does():
    page = (LAB_HOME / "docs" / "learning.md").read_text("utf-8")
    for criterion in (each for assignment in ASSIGNMENTS.values() for each in assignment.criteria):
        assert f"| `{criterion.kind}` | {title_of(criterion)} |" in page


@pytest.mark.parametrize("name", bundled_exercises())
def test_an_exercise_has_both_statements_and_hints(name):
    assert {path.name for path in ASSIGNMENTS[name].statements} == {"README.md", "README.zh-CN.md"}
    assert len(ASSIGNMENTS[name].settings.hints) >= 3


@each_assignment
def test_the_statements_give_the_true_marks(name):
    marks = [(each.kind, each.marks) for each in ASSIGNMENTS[name].criteria]
    assert sum(amount for _, amount in marks) == 10
    for statement in ASSIGNMENTS[name].statements:
        rows = re.findall(r"^\| `(.*?)` \| (\d+) \|", statement.read_text("utf-8"), re.M)
        assert [(kind, int(amount)) for kind, amount in rows] == marks


@each_assignment
def test_the_worked_example_is_what_the_solution_gives(name, tmp_path):
    (files, shown), *translations = map(worked_example, ASSIGNMENTS[name].statements)
    assert all(translation == (files, shown) for translation in translations)
    assert files.keys() == generated(name, [0])[0].keys()
    assert result_of(name, "streaming", files, tmp_path / "in", on="local") == comparable(name, shown)
    assert comparable(name, expected_rows(name, files)) == comparable(name, shown)


@each_assignment
def test_each_seed_has_a_result_of_its_own_and_repeats_it(name):
    inputs = generated(name, range(20))
    assert generated(name, range(20)) == inputs
    assert len({frozenset(expected_rows(name, files)) for files in inputs}) == 20


@each_assignment
def test_tiny_input_is_near_its_size_and_has_a_result(name):
    for size in TINY_SIZES:
        for files in generated(name, range(20), size):
            assert all(files.values())
            assert 0.7 * size <= sum(map(len, files.values())) <= 1.3 * size + 1
            assert expected_rows(name, files)


@pytest.mark.slow
@pytest.mark.cluster
@pytest.mark.parametrize(("name", "language"), SOLUTIONS)
def test_a_solution_agrees_with_the_oracle_on_hadoop(name, language, lab, tmp_path):
    [files] = generated(name, [2])
    # These two jobs fix their number of reducers.
    reducers = None if name in ("filter", "rank") else 2
    result = result_of(name, language, files, tmp_path / "in", run=lab.run, reducers=reducers)
    assert result == comparable(name, expected_rows(name, files))
