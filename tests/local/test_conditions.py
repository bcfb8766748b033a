"""What the tools use: conditions, the tap and replay."""

import os
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import mrlab
from mrlab.engines.local import Conditions, LocalEngine, Tap, ValueOrder
from mrlab.engines.local.replay import rehearse
from mrlab.model.failure import StepFailed, Task
from mrlab.model.job import REDUCES, Shipment, StreamingStep
from mrlab.model.paths import LAB_HOME
from mrlab.model.result import FRAMEWORK

WORD_COUNT = StreamingStep(
    mapper="python3 mapper.py",
    combiner="python3 reducer.py",
    reducer="python3 reducer.py",
    files=tuple(Shipment(LAB_HOME / "jobs/wordcount" / name, name) for name in ("mapper.py", "reducer.py")),
    properties={REDUCES: "2"},
)
# Wraps all of its values in brackets, so the result shows each run of the combiner.
BRACKETS = """python3 -c "import sys; print('k', '(%s)' % ''.join(sorted(l[2:-1] for l in sys.stdin)), sep='\\t')" """


@pytest.fixture
def source(tmp_path):
    def write(text):
        (tmp_path / "in").write_bytes(text.encode())
        return tmp_path / "in"

    return write


def result(step, file, **conditions):
    with LocalEngine(conditions={1: Conditions(**conditions)}) as engine:
        return engine.merge(engine.run(step, engine.load([file]))[0]).read_text()


@pytest.mark.parametrize(
    ("order", "values"),
    [
        ("default", "aacba"),
        ("reversed", "abcaa"),
        ("ascending", "aaabc"),
        ("descending", "cbaaa"),
        ("interleaved", "acbaa"),
    ],
)
def test_value_orders(order, values, source):
    file = source("z\t1\n" + "".join(f"k\t{value}\n" for value in "abcaa"))
    text = result(StreamingStep(mapper="cat"), file, value_order=ValueOrder(order), split_size=99)
    assert text == "".join(f"k\t{value}\n" for value in values) + "z\t1\n"


def test_a_shuffle_follows_its_seed(source):
    file = source("".join(f"k\t{value}\n" for value in range(20)))
    texts = [result(StreamingStep(mapper="cat"), file, value_order=ValueOrder.SHUFFLED, seed=n) for n in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]
    assert sorted(texts[0].splitlines()) == sorted(file.read_text().splitlines())


@pytest.mark.parametrize(
    ("conditions", "values"),
    [
        ({}, ["(123)", "(4)"]),
        ({"combiner_runs": 0}, ["1", "2", "3", "4"]),
        ({"combiner_runs": 2}, ["((123))", "((4))"]),
        ({"spill_records": 2}, ["(12)", "(3)", "(4)"]),
        ({"spill_records": 1}, ["((1)(2)(3))", "(4)"]),
        ({"combine_partly": True}, ["(13)", "(4)", "2"]),
        ({"combine_merged": True}, ["((123)(4))"]),
    ],
)
def test_runs_of_the_combiner(conditions, values, source):
    text = result(StreamingStep(mapper="cat", combiner=BRACKETS), source("k\t1\nk\t2\nk\t3\nk\t4\n"), **conditions)
    assert sorted(line[2:] for line in text.splitlines()) == values


def test_an_empty_split_starts_one_more_mapper(source):
    step = StreamingStep(mapper='python3 -c "import sys; print(len(list(sys.stdin)))"', properties={REDUCES: "0"})
    assert result(step, source("a\nb\nc"), split_size=99, empty_split=True) == "3\t\n0\t\n"


def test_the_tap_sees_every_stage(source):
    file, tap = source("a b a\nc a b\nd a\ne\n"), Tap()
    with LocalEngine(tap=tap) as engine:
        engine.run(WORD_COUNT, engine.load([file]))
        (step,) = tap.steps
        first, reducer = step.maps[0], step.reduces[1]
        assert [(task.split.start, task.split.length) for task in step.maps] == [(0, 9), (9, 9)]
        assert first.input.read_text() == "a b a\nc a b\n"
        assert first.output.read_text() == "a\t1\nb\t1\na\t1\nc\t1\na\t1\nb\t1\n"
        assert list(first.partitions[1]) == list(first.combiners[1].input) == [(b"b", b"1"), (b"b", b"1")]
        assert list(first.sent[1]) == list(first.combiners[1].output) == [(b"b", b"2")]
        assert first.counters[FRAMEWORK]["Combine output records"] == 3
        assert list(reducer.input) == [(b"b", b"2"), (b"d", b"1")]
        assert reducer.output.read_text() == reducer.part.read_text() == "b\t2\nd\t1\n"
        assert 0 <= first.started < first.ended <= reducer.started < reducer.ended


def test_the_tap_keeps_what_finished_before_a_failure(source):
    tap = Tap()
    with LocalEngine(tap=tap) as engine, pytest.raises(StepFailed):
        engine.run(StreamingStep(mapper="cat", reducer="python3 -c 1/0"), engine.load([source("a\nb\n")]))
    assert (len(tap.steps[0].maps), tap.steps[0].reduces) == (2, [])


@pytest.mark.parametrize("combiner", [None, WORD_COUNT.combiner])
def test_large_input_gives_the_right_counts(combiner, source):
    chance = random.Random(1)
    words = [f"é{chance.randrange(150_000)}" for _ in range(120_000)]
    with LocalEngine() as engine:
        output, report = engine.run(replace(WORD_COUNT, combiner=combiner), engine.load([source("\n".join(words))]))
        parts = [part.read_text(encoding="utf-8").splitlines() for part in engine.fetch(output)]
    assert all(part == sorted(part) for part in parts)
    assert sorted(parts[0] + parts[1]) == sorted(f"{word}\t{count}" for word, count in Counter(words).items())
    assert report.counters[FRAMEWORK]["Reduce input groups"] == len(set(words))


def test_small_input_imports_nothing_heavy():
    program = "import sys, mrlab; mrlab.run('wordcount', on='local'); print({'numpy', 'pyarrow'} & set(sys.modules))"
    environment = os.environ | {"PYTHONPATH": str(Path(mrlab.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "set()\n"


@pytest.mark.parametrize(
    ("task", "role", "inputs"),
    [
        (Task("map", 1), "mapper", ["d a\ne\n"]),
        (Task("map", 1), "combiner", ["a\t1\ne\t1\n", "d\t1\n"]),
        (Task("reduce", 1), "reducer", ["b\t2\nd\t1\n"]),
        (Task("reduce", 2), "reducer", []),
    ],
)
def test_a_rehearsal_has_what_the_command_was_fed(task, role, inputs, source, tmp_path):
    file = source("a b a\nc a b\nd a\ne\n")
    rehearsals = rehearse(WORD_COUNT, [file], task, role, tmp_path / "work", seconds=60)
    assert [rehearsal.stdin.read_text() for rehearsal in rehearsals] == inputs
    assert all(rehearsal.origin == ((file, 3) if role == "mapper" else None) for rehearsal in rehearsals)


def test_a_rehearsal_repeats_a_failure_on_any_part_of_the_input(source, tmp_path):
    step, file = replace(WORD_COUNT, mapper="cat", properties={}), source("a\t1\nb\tn/a\n")
    (rehearsal,) = rehearse(step, [file], Task("map", 0), "combiner", tmp_path / "work", seconds=60)
    code, errors = rehearsal.run(rehearsal.stdin, 60)
    assert (code, "n/a" in errors) == (1, True)
    assert rehearsal.run(b"a\t1\n", 60) == (0, "")


def test_replay_keeps_to_its_time(source, tmp_path):
    step, file = StreamingStep(mapper='python3 -c "import time; time.sleep(60)"', reducer="cat"), source("a\n")
    with pytest.raises(TimeoutError):
        rehearse(step, [file], Task("reduce", 0), "reducer", tmp_path / "work", seconds=0.2)
    (rehearsal,) = rehearse(step, [file], Task("map", 0), "mapper", tmp_path / "work", seconds=60)
    with pytest.raises(TimeoutError):
        rehearsal.run(b"", 0.2)
