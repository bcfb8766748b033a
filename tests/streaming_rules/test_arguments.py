from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mrlab.engines.local.conditions import Conditions
from mrlab.engines.local.plan import make_plan
from mrlab.model.errors import UsageError
from mrlab.model.job import ShippedFile
from mrlab.streaming_rules.arguments import as_argument, parse_streaming
from mrlab.streaming_rules.commands import join_command, plain_pipeline, split_command
from mrlab.streaming_rules.keys import parse_key_fields
from mrlab.streaming_rules.properties import OLD_NAMES, JobConf, canonical

BASE = ["-input", "in", "-output", "out"]
seeded = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("src").mkdir()
    for name in "src/m.py", "a b.txt", "lib.zip", "x.jar":
        Path(name).touch()
    return Path.cwd()


def test_reads_a_whole_command_line(folder):
    command = parse_streaming(
        [
            *("-D", "mapred.reduce.tasks=4", "-Dx=1=2", "-files", "a%20b.txt#side", "-archives", "lib.zip"),
            *("-libjars", "*", "-input", "a", "b,c", "-output", "out", "-input", "d", "-file", "src/m.py"),
            *("-mapper", "src/m.py src/m.py", "-cmdenv", "A=1 2", "-jobconf", "x=3", "-lazyOutput", "-io", "rawbytes"),
        ]
    )
    assert (command.inputs, command.output) == (("a", "b,c", "d"), "out")
    step = command.step
    assert step.properties == {"mapreduce.job.reduces": "4", "x": "3"}
    assert step.files == (ShippedFile(folder / "a b.txt", "side"), ShippedFile(folder / "src/m.py", "m.py"))
    assert step.archives == (ShippedFile(folder / "lib.zip", "lib.zip"),)
    assert step.libjars == (folder / "x.jar",)
    assert step.mapper == "m.py src/m.py"
    assert step.environment == {"A": "1"}
    assert step.options == {"-lazyOutput": None, "-io": "rawbytes"}


def test_reducer_none_beats_every_count():
    step = parse_streaming([*BASE, "-reducer", "NONE", "-numReduceTasks", "3"]).step
    assert (step.reducer, step.reducers) == (None, 0)


def test_files_on_a_cluster_are_passed_on_by_name():
    step = parse_streaming(["-files", "hdfs:///data/list.txt", *BASE]).step
    assert (step.files, step.options) == ((), {"-cacheFile": "hdfs:///data/list.txt#list.txt"})


@pytest.mark.parametrize("last", [["-mapper", "python3 m.py"], ["-input", "more"]])
def test_a_late_generic_option_gets_the_corrected_order(last):
    with pytest.raises(UsageError, match="-D comes after a streaming option") as caught:
        parse_streaming(["-D", "a=1", *BASE, *last, "-D", "b=2", "-reducer", "cat", "-Dc=3"])
    assert "-D a=1 -D b=2 -Dc=3 -input in -output out " in caught.value.advice
    assert caught.value.advice.endswith("-reducer cat")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "-input is missing"),
        (["-input", "in"], "-output is missing"),
        ([*BASE, "-mapper"], "-mapper needs a value"),
        ([*BASE, "-mapper", ""], "-mapper is empty"),
        ([*BASE, "-mapper", "python3", "m.py"], "'m.py' belongs to no option"),
        ([*BASE, "-maper", "cat"], "Did you mean -mapper?"),
        ([*BASE, "-numReduceTasks", "two"], "whole number, not 'two'"),
        ([*BASE, "-jobconf", "x"], "-jobconf x has no value"),
        ([*BASE, "-file", "gone.py"], "'gone.py', which does not exist"),
        (["-files", "a b.txt", *BASE], "%20"),
        (["-files", "x.jar#../x", *BASE], "not a name inside the task's folder"),
        (["-conf", "x.jar", *BASE], "not a Hadoop configuration file"),
        (["-D", "mapreduce.job.reduces=${a}", "-D", "a=${a}", *BASE], "refers to itself"),
    ],
)
def test_a_mistake_is_named(args, words):
    with pytest.raises(UsageError) as caught:
        parse_streaming(args)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("a  b\tc", ["a", "b\tc"]),
        ("awk -F',' ''", ["awk", "-F", ","]),
        ("""a "b 'c'" 'd "e""", ["a", "b 'c'", 'd "e']),
        (r"a\ b", ["a\\", "b"]),
    ],
)
def test_splits_commands_as_hadoop(command, words):
    assert split_command(command) == words


def test_old_names_lead_to_current_ones():
    assert canonical(" mapred.map.tasks ") == "mapreduce.job.maps"
    assert not OLD_NAMES.keys() & set(OLD_NAMES.values())
    assert JobConf({"mapred.job.name": "n", "a": "${mapred.job.name}!"})["a"] == "n!"


@seeded
@given(st.text('a" ', min_size=1))
def test_a_protected_value_arrives_whole(value):
    assert parse_streaming([*BASE, "-partitioner", as_argument(value)]).step.partitioner == value


OPTIONS = "-D -files -archives -conf -libjars -fs -file -mapper -reducer -jobconf -cmdenv -numReduceTasks -cacheFile"
NAMES = [*OLD_NAMES.values(), "stream.num.map.output.key.fields", "num.key.fields.for.partition"]
values = st.text(max_size=8) | st.text("-kn,.019${}#%/x= ", max_size=8) | st.sampled_from(["src", "x.jar", "9" * 5000])
generic_values = values | st.builds("{}={}".format, st.sampled_from(NAMES), values)
arguments = st.lists(st.tuples(st.sampled_from([*OPTIONS.split(), "-D", "-D"]), generic_values), max_size=3)


@settings(seeded, max_examples=300)
@given(arguments, arguments, values)
def test_any_text_is_read_or_refused_with_a_reason(before, after, text):
    args = [*(word for pair in before for word in pair), *BASE, *(word for pair in after for word in pair)]
    for read in lambda: make_plan(parse_streaming(args).step, Conditions()), lambda: parse_key_fields(f"-k{text}"):
        try:
            read()
        except UsageError as error:
            assert error.message
    assert all(split_command(text))


@pytest.mark.parametrize(
    ("words", "commands"),
    [
        (["python3", "m.py", "", 'it\'s "x"'], [["python3", "m.py", "", 'it\'s "x"']]),
        (
            ["sh", "-c", "grep -v 'a|b'|python3 'my job.py' --n=0"],
            [["grep", "-v", "a|b"], ["python3", "my job.py", "--n=0"]],
        ),
        *((["sh", "-c", script], None) for script in ("a || b", "a > b", "a $X", 'a "$X"', "a *", "X=1 a", "a |")),
        (["python3", "m.py"], None),
    ],
)
def test_which_commands_need_no_shell_after_all(words, commands):
    assert plain_pipeline(split_command(join_command(words))) == commands
