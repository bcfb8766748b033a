"""A mistake in an assignment is refused before anyone is marked."""

import pytest
from support.assignments import GENERATOR, MAPPER, TOTALS, reducer, write_assignment

from mrlab.course.assignment import read_assignment
from mrlab.course.reference import open_reference
from mrlab.course.validation import validate
from mrlab.model.errors import UsageError
from mrlab.watcher import Watcher


def check(folder):
    with open_reference(read_assignment(folder, "totals"), 1, Watcher()) as reference:
        validate(reference, Watcher(), every_solution=True)


def generator(line):
    return {"generate.py": f"def generate(random, size):\n    {line}\n"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"settings": "sise = 3"}, "Did you mean size?"),
        ({"settings": "title = 'twice'"}, "not valid TOML"),
        ({"settings": "seconds = 'ten'"}, "seconds"),
        ({"settings": "files = ['solution/streaming/mapper.py']"}, "files that students can have"),
        ({"criteria": ["values", "combner"]}, "Did you mean combiner?"),
        ({"criteria": ["splits", "values"]}, "first criterion"),
        ({"criteria": ["values", "splits", "splits"]}, "stands twice"),
        ({"criteria": ["values", "splits\nmost = 2"]}, "`most` is only for"),
        ({"criteria": ["values", "steps"]}, "whole number of jobs"),
        ({"criteria": ["values\nhints = []"]}, "above the first [[criterion]]"),
        ({"criteria": ["values", "order\nby = [3]"]}, "have only 2"),
        ({"starter/java/Totals.java": ""}, "has no solution/java"),
        ({"criteria": ["values", "memory"], "generate.py": GENERATOR.replace("large_key", "big")}, "named large_key"),
        (generator("return {'a.csv': [f'k,{1 // 0}']}"), "ZeroDivisionError"),
        (generator("return ['k,1']"), "lists of strings in a dict"),
        (generator("return {'a.csv': ['k,1\\n']}"), "has a line end in it"),
        (generator("return {'../a.csv': ['k,1']}"), "names a file '../a.csv'"),
        (generator("return {'a.csv': ['k,1']}"), "the same for every seed"),
        (generator("return {'a.csv': []}"), "writes nothing"),
        (generator("import os; return {'a.csv': [f'k{os.urandom(8).hex()},1']}"), "different input from the same seed"),
        ({"solution": {**TOTALS, "reducer.py": reducer("totl")}}, "totl"),
        ({"solution": {"notes.txt": ""}}, "cannot be run"),
        (
            {"solution": {"mapper.py": MAPPER, "reducer.py": reducer("next(numbers)")}},
            "fails the criterion value-order",
        ),
        (
            {"settings": "languages = ['streaming', 'mrjob']", "solution/mrjob/mapper.py": MAPPER},
            "solution/mrjob fails the criterion values",
        ),
    ],
)
def test_a_mistake_is_named(tmp_path, monkeypatch, change, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError) as refusal:
        check(write_assignment(tmp_path, **change))
    assert words in str(refusal.value)
    assert "generator_main" not in str(refusal.value)


def test_a_generator_may_print_import_its_neighbours_and_use_sets(tmp_path):
    script = """
    from words import WORDS
    def generate(random, size):
        print("making", size)
        return {"a.csv": [f"{word},{random.randint(1, 99)}" for word in set(WORDS)]}
    """
    folder = write_assignment(tmp_path, **{"generate.py": script, "words.py": "WORDS = list('abcdefgh北京')"})
    before = sorted(folder.rglob("*"))
    check(folder)
    assert sorted(folder.rglob("*")) == before


def test_the_digest_follows_what_decides_the_marks(tmp_path):
    def digest(**change):
        return read_assignment(write_assignment(tmp_path, **change), "totals").digest

    assert digest() == digest(**{"README.md": "Other words."})
    changes = [{}, {"settings": "decimals = 1"}, {"generate.py": "#"}, {"solution": {"mapper.py": "#"}}]
    assert len({digest(**change) for change in changes}) == len(changes)
