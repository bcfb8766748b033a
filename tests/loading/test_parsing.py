"""job.toml and its commands."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrlab
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError
from mrlab.model.job import REDUCES
from mrlab.streaming_rules.commands import join_command, split_command
from mrlab.watcher import Watcher

seeded = settings(derandomize=True, database=None, deadline=None)


def steps_of(folder, toml, **options):
    for name, text in {"job.toml": toml, "mapper.py": "", "in.txt": ""}.items():
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    with load_job(Request(job=folder, inputs=[folder / "in.txt"], **options), Watcher()) as job:
        return job.steps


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
        ("[[step]]\nmapper = 'cat'\nmain = 'A'", "main is only for a step that has `java`"),
        ("[[step]]\nmapper = ''", "mapper is empty"),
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


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("partition = 'partition.py'", r"'partition.py' is not one(?s:.*)no partitioner scripts(?s:.*)-k1,1"),
        ("partition = '-k1,1 2'", "'2' is not one"),
        ("partition = '-n'", "'-n' is not one"),
        ("partition = '-k'", "'-k' is not one"),
        ("sort = 'descending'", "no sorting scripts"),
        ("sort = '-k2,2 -rn'", "Write -nr"),
        ("sort = '-t, -k2,2'", "field.separator"),
        ("sort = '-k2,2g'", "-k2,2g is not a key field"),
    ],
)
def test_text_that_is_no_key_option_is_refused(tmp_path, setting, message):
    with pytest.raises(UsageError, match=message):
        steps_of(tmp_path, f"[[step]]\nmapper = 'cat'\n{setting}")


@pytest.mark.parametrize("reducers", [2, 7, 10])
def test_the_advice_on_choosing_a_reducer_holds(here, reducers):
    toml = "[[step]]\nmapper = 'cat'\nkey_fields = 2\npartition = '-k 1,1'\nsort = '-nr'"
    here.write({"job/job.toml": toml, "in.txt": "".join(f"{n % reducers}\tkey{n}\tx\n" for n in range(reducers * 3))})
    parts = mrlab.run("job", "in.txt", reducers=reducers).parts.values()
    assert [len({line[0] for line in part.splitlines()}) for part in parts] == [1] * reducers
