"""What check and explain use: conditions, traces, and the two halves of a step."""

import os
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import mrlab
from mrlab.engines.local import Conditions, LocalEngine, ValueOrder
from mrlab.engines.local.conditions import CombinerUse
from mrlab.model.failure import StepFailed
from mrlab.model.job import REDUCES, ShippedFile, StreamingStep
from mrlab.model.result import FRAMEWORK
from mrlab.paths import LAB_HOME

WORD_COUNT = StreamingStep(
    mapper="python3 mapper.py",
    combiner="python3 reducer.py",
    reducer="python3 reducer.py",
    files=tuple(ShippedFile(LAB_HOME / "jobs/wordcount" / name, name) for name in ("mapper.py", "reducer.py")),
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
    with LocalEngine(conditions=Conditions(**conditions)) as engine:
        return engine.merge(engine.run(step, [file])[0]).read_text()


@pytest.mark.parametrize(
    ("order", "values"),
    [
        ("default", "aacba"),
        ("ascending", "aaabc"),
        ("descending", "cbaaa"),
        ("interleaved", "acbaa"),
    ],
)
def test_value_orders(order, values, source):
    file = source("z\t1\n" + "".join(f"k\t{value}\n" for value in "abcaa"))
    text = result(StreamingStep(mapper="cat"), file, order=ValueOrder(order), cuts=())
    assert text == "".join(f"k\t{value}\n" for value in values) + "z\t1\n"


def test_a_shuffle_follows_its_seed(source):
    file = source("".join(f"k\t{value}\n" for value in range(20)))
    texts = [result(StreamingStep(mapper="cat"), file, order=ValueOrder(f"shuffled{n}")) for n in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]
    assert sorted(texts[0].splitlines()) == sorted(file.read_text().splitlines())


@pytest.mark.parametrize(
    ("conditions", "values"),
    [
        ({}, ["(123)", "(4)"]),
        ({"combiner": CombinerUse.NEVER}, ["1", "2", "3", "4"]),
        ({"combiner": CombinerUse.TWICE}, ["((123))", "((4))"]),
        ({"combiner": CombinerUse.PARTLY}, ["(13)", "(4)", "2"]),
    ],
)
def test_runs_of_the_combiner(conditions, values, source):
    text = result(StreamingStep(mapper="cat", combiner=BRACKETS), source("k\t1\nk\t2\nk\t3\nk\t4\n"), **conditions)
    assert sorted(line[2:] for line in text.splitlines()) == values


@pytest.mark.parametrize(("records", "values"), [(2, ["(12)", "(3)", "(4)"]), (1, ["((1)(2)(3))", "(4)"])])
def test_the_combiner_runs_on_each_spill_and_again_after_three(records, values, source):
    # Each of these records takes 20 bytes of the buffer.
    buffer = {"mapreduce.task.io.sort.mb": "1", "mapreduce.map.sort.spill.percent": str(20 * records / 2**20)}
    text = result(StreamingStep(mapper="cat", combiner=BRACKETS, properties=buffer), source("k\t1\nk\t2\nk\t3\nk\t4\n"))
    assert sorted(line[2:] for line in text.splitlines()) == values


def test_an_empty_split_starts_one_more_mapper(source):
    step = StreamingStep(mapper='python3 -c "import sys; print(len(list(sys.stdin)))"', properties={REDUCES: "0"})
    assert result(step, source("a\nb\nc"), cuts=(), empty_split=True) == "3\t\n0\t\n"


def test_a_trace_has_every_stage(source):
    file, traces = source("a b a\nc a b\nd a\ne\n"), []
    with LocalEngine(on_trace=traces.append) as engine:
        engine.run(WORD_COUNT, [file])
        (step,) = traces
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


def test_a_trace_keeps_what_finished_before_a_failure(source):
    traces = []
    with LocalEngine(on_trace=traces.append) as engine, pytest.raises(StepFailed):
        engine.run(StreamingStep(mapper="cat", reducer="python3 -c 1/0"), [source("a\nb\n")])
    assert (len(traces[0].maps), traces[0].reduces) == (2, [])


@pytest.mark.parametrize("combiner", [None, WORD_COUNT.combiner])
def test_large_input_gives_the_right_counts(combiner, source):
    chance = random.Random(1)
    words = [f"é{chance.randrange(150_000)}" for _ in range(120_000)]
    with LocalEngine() as engine:
        output, report = engine.run(replace(WORD_COUNT, combiner=combiner), [source("\n".join(words))])
        parts = [part.read_text(encoding="utf-8").splitlines() for part in engine.fetch(output)]
    assert all(part == sorted(part) for part in parts)
    assert sorted(parts[0] + parts[1]) == sorted(f"{word}\t{count}" for word, count in Counter(words).items())
    assert report.counters[FRAMEWORK]["Reduce input groups"] == len(set(words))


def test_small_input_imports_nothing_heavy():
    program = "import sys, mrlab; mrlab.run('wordcount', on='local'); print({'numpy', 'pyarrow'} & set(sys.modules))"
    environment = os.environ | {"PYTHONPATH": str(Path(mrlab.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "set()\n"


@pytest.mark.parametrize("reducers", ["0", "1", "3"])
def test_the_two_halves_give_what_the_whole_step_gives(reducers, source):
    step, file = replace(WORD_COUNT, reducer="cat", properties={REDUCES: reducers}), source("a b a\nc a b\nd a\ne\n")
    with LocalEngine() as engine:
        whole, _ = engine.run(step, [file])
        mapped, _ = engine.run_mappers(step, [file])
        halves, _ = engine.run_reducers(step, mapped)
        assert mapped[1].read_text() == "d\t1\na\t1\ne\t1\n"
        assert [(part.name, part.read_text()) for part in halves] == [(part.name, part.read_text()) for part in whole]


def test_the_mappers_alone_see_the_real_number_of_reducers(source):
    step = replace(WORD_COUNT, mapper="""python3 -c "import os; print(os.environ['mapreduce_job_reduces'])" """)
    with LocalEngine(conditions=Conditions(cuts=(), reducers=5)) as engine:
        assert [file.read_text() for file in engine.run_mappers(step, [source("a\n")])[0]] == ["5\n"]
