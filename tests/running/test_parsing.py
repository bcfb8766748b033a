"""job.toml, commands, and the search for the failing record."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrlab.engines.base import Watcher
from mrlab.model.errors import UsageError
from mrlab.model.job import REDUCES
from mrlab.model.streaming_args import split_command
from mrlab.model.words import join_command
from mrlab.tools.diagnosis.culprit import find_culprit
from mrlab.tools.prepare import Request, prepare

seeded = settings(derandomize=True, database=None, deadline=None)


def steps_of(folder, toml, **options):
    for name, text in {"job.toml": toml, "mapper.py": "", "in.txt": ""}.items():
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    with prepare(Request(job=folder, inputs=[folder / "in.txt"], **options), Watcher()) as prepared:
        return prepared.job.steps


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[[step]]\nmaper = 'mapper.py'", r"step 1: unknown key 'maper'.\nDid you mean mapper\?"),
        ("inputs = []", r"Did you mean input\?"),
        ("mapper = 'mapper.py'", r"belongs under \[\[step\]\]"),
        ("[[step]]\nmapper = 'cat'\nordered = true", "belongs above"),
        ("[step]\nmapper = 'cat'", "two brackets"),
        ("[[step]]\nmapper = mapper.py", "not valid TOML.*line 2"),
        ("[[step]]\nmapper = 'cat'\nreducers = 'two'", "reducers"),
        ("[[step]]\nmapper = 'maper.py'", r"Did you mean mapper.py\?"),
        ("[[step]]\nmapper = 'python3 absent.py'", "absent.py, which does not exist"),
        ("[[step]]\nmapper = 'cat'\nmrjob = 'mapper.py'", "cannot stand in one step"),
        ("[[step]]\njava = 'A.java'", "java and main go together"),
        ("[[step]]\nmapper = ''", "mapper is empty"),
        ("[[step]]\nmapper = 'cat'\nside_output = 'x'", "this step is the last"),
        ("files = ['absent']", "absent, which does not exist"),
    ],
)
def test_mistakes_in_job_toml_are_named(tmp_path, toml, message):
    with pytest.raises(UsageError, match=message):
        steps_of(tmp_path, toml)


def test_reducers_sets_only_the_steps_that_do_not_state_their_own(tmp_path):
    fixed = "[[step]]\nmapper = 'cat'\nreducers = 1\n"
    free = "[[step]]\nmapper = 'cat'\nproperties = { 'mapred.reduce.tasks' = 2 }\n"
    assert [step.reducers for step in steps_of(tmp_path, free + fixed)] == [2, 1]
    assert [step.reducers for step in steps_of(tmp_path, free + fixed, reducers=5)] == [5, 1]
    assert [step.reducers for step in steps_of(tmp_path, free + fixed, properties={REDUCES: "4"})] == [4, 1]
    with pytest.raises(UsageError, match="states its number of reducers"):
        steps_of(tmp_path, fixed, reducers=2)


@pytest.mark.parametrize(
    ("written", "told"),
    [
        ("mapper.py", "python3 mapper.py 'a b'"),
        ("./mapper.py -v", "python3 mapper.py -v 'a b'"),
        ("python -u mapper.py", "python3 -u mapper.py 'a b'"),
        ("cut -f 1", "cut -f 1"),
    ],
)
def test_commands_as_hadoop_is_told_them(tmp_path, written, told):
    assert steps_of(tmp_path, f"[[step]]\nmapper = '{written}'", arguments=["a b"])[0].mapper == told


@seeded
@given(st.lists(st.text(min_size=1).filter(lambda word: not {"'", '"'} <= set(word)), min_size=1))
def test_hadoop_splits_joined_words_back(words):
    assert split_command(join_command(words)) == words


@seeded
@given(st.lists(st.sampled_from([b"\n", b"fine\n", b"a longer line\n", b"BAD\n"])), st.integers(1, 3))
def test_the_culprit_ends_the_shortest_failing_start(lines, tolerated):
    data = b"".join([*lines, *[b"BAD\n"] * tolerated])
    start, end = find_culprit(data, lambda part: part.count(b"BAD") >= tolerated)
    assert data[start:end] == b"BAD\n"
    assert data[:end].count(b"BAD") == tolerated
