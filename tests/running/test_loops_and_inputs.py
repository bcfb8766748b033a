"""Named inputs, side outputs and loops, which the executor gives to every command alike."""

import json
import re
import shlex
from pathlib import Path

import pytest
from support.explained import page_data
from support.platforms import has_unix_task
from support.user import SUM_REDUCER

import mrlab

HALVE = """
import sys
for line in sys.stdin:
    key, value = line.split()
    if int(value) > 1:
        print("reporter:counter:my.Halving,still big,1", file=sys.stderr)
    print(key, max(1, int(value) // 2), sep="\\t")
"""
HALVING = {
    "job/halve.py": HALVE,
    "job/in.txt": "a\t8\nb\t2\n",
    "job/job.toml": """
        input = "in.txt"
        [[step]]
        mapper = "halve.py"
        repeat = 10
        until_zero = "my.Halving.still big"
    """,
}
# Each round adds the last round's total to every number, and the new total is the result.
GROWING = {
    "job/add.py": """
        import sys
        total = int(open("total.txt").read().split()[-1])
        for line in sys.stdin:
            print("total", int(line) + total, sep="\\t")
    """,
    "job/sum.py": SUM_REDUCER,
    "job/total.txt": "1\n",
    "job/in.txt": "1\n2\n",
    "job/job.toml": """
        input = "in.txt"
        [[step]]
        mapper = "add.py"
        reducer = "sum.py"
        side_output = "total.txt"
        repeat = 3
    """,
}
TAG = """
import os, sys
for line in sys.stdin:
    key, value = line.strip().split(",")
    print(key, sys.argv[1], value, sep="\\t")
"""
JOIN = {
    "job/tag.py": TAG,
    "job/join.py": """
        import sys
        from itertools import groupby
        for key, rows in groupby((line.split() for line in sys.stdin), lambda row: row[0]):
            print(key, *(row[2] for row in sorted(rows)), sep="\\t")
    """,
    "job/orders.csv": "1,tea\n2,rice\n",
    "job/customers.csv": "1,ann\n2,bob\n",
    "job/job.toml": """
        [input]
        orders = ["orders.csv"]
        customers = "customers.csv"
        [[step]]
        name = "tagged-orders"
        reads = ["orders"]
        mapper = "tag.py O"
        reducers = 0
        [[step]]
        name = "tagged-customers"
        reads = "customers"
        mapper = "tag.py C"
        reducers = 0
        [[step]]
        reads = ["tagged-orders", "tagged-customers"]
        reducer = "join.py"
    """,
}


def test_a_loop_ends_when_its_counter_is_zero(user):
    user.write(HALVING)
    done = user.mrlab("run", "./job")
    assert done.stdout == "a\t1\nb\t1\n"
    assert re.findall(r"^Round (\d+)", done.stderr, re.MULTILINE) == ["1", "2", "3", "4"]
    assert done.stderr.endswith("after 4 rounds.\n  my.Halving.still big in each round: 2, 1, 1, absent\n")


def test_the_last_screen_says_when_repeat_ended_the_loop(local_user):
    local_user.write({**HALVING, "job/job.toml": HALVING["job/job.toml"].replace("10", "2")})
    done = local_user.mrlab("run", "./job")
    assert done.stdout == "a\t2\nb\t1\n"
    assert "did not converge: `repeat` ended it after 2 rounds" in done.stderr.splitlines()[-2]


def test_a_counter_that_no_task_reports_is_named(local_user):
    local_user.write({**HALVING, "job/job.toml": HALVING["job/job.toml"].replace("big", "large")})
    assert "no task reported a counter named my.Halving.still large" in local_user.mrlab("run", "./job").stderr


def test_a_side_output_replaces_the_folders_file_and_is_the_result(user):
    user.write(GROWING)
    assert user.mrlab("run", "./job").stdout == "total\t29\n"
    assert (user.folder / "job/total.txt").read_text() == "1\n"


@pytest.mark.parametrize("compress", ["false", "true"])
def test_the_newest_side_output_wins_in_run_and_in_check(compress, local_user):
    total = f"""
        [[step]]
        mapper = "add.py"
        reducer = "sum.py"
        side_output = "total.txt"
        properties = {{ "mapreduce.output.fileoutputformat.compress" = {compress} }}
    """
    toml = f'input = "in.txt"{total * 2}\n[[step]]\nmapper = "add.py"\nreducer = "sum.py"'
    local_user.write({**GROWING, "job/job.toml": toml, "job/expected.txt": "total\t29\n"})
    assert local_user.mrlab("run", "./job").stdout == "total\t29\n"
    assert mrlab.check(local_user.folder / "job").passed


@has_unix_task
def test_a_round_of_several_steps_between_other_steps(local_user):
    toml = """
        input = "in.txt"
        [[step]]
        mapper = "sed s/^/x/"
        [[step]]
        name = "count"
        mapper = "cat"
        reducer = "wc -l"
        side_output = "lines"
        [[step]]
        mapper = "double.py"
        repeat = 3
        repeat_from = "count"
        [[step]]
        reducer = "sum.py"
    """
    double = "import sys\nfor line in sys.stdin: print(f'{line[:2]}\\t{int(open(\"lines\").read())}\\n' * 2, end='')"
    local_user.write({"job/job.toml": toml, "job/in.txt": "a\n", "job/double.py": double, "job/sum.py": SUM_REDUCER})
    result = mrlab.run(local_user.folder / "job", on="local")
    assert result.lines == ["xa\t32"]
    rounds = [(number, round) for round in (1, 2, 3) for number in (2, 3)]
    assert [(step.number, step.round) for step in result.steps] == [(1, None), *rounds, (4, None)]


def test_a_loop_keeps_only_the_files_that_it_still_needs(local_user, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    counts = []

    class Counting(mrlab.Watcher):
        def round_finished(self, report):
            counts.append(len(list(scratch.rglob("*"))))

    local_user.write({**GROWING, "job/job.toml": GROWING["job/job.toml"].replace("3", "8")})
    mrlab.run(local_user.folder / "job", on="local", watcher=Counting())
    assert counts == counts[:1] * 8
    counts.clear()
    mrlab.explain(local_user.folder / "job", output=tmp_path / "page.html", watcher=Counting())
    assert counts[3:] == counts[3:4] * 5


def test_a_join_of_named_inputs(user):
    user.write({**JOIN, "o.csv": "id,item\n2,salt\n", "day=1/c.csv": "2,cy\n"})
    done = user.mrlab("run", "./job", "orders=o.csv", "customers=day=1", "--skip-lines", "orders=1")
    assert done.stdout == "2\tcy\tsalt\n"


def test_an_input_that_was_not_given_reads_the_sample_and_says_so(local_user):
    local_user.write({**JOIN, "o.csv": "2,salt\n"})
    done = local_user.mrlab("run", "./job", "orders=o.csv")
    assert done.stdout == "1\tann\n2\tbob\tsalt\n"
    assert "No file was given for customers, so it reads the job's sample: customers.csv." in done.stderr


def test_a_task_sees_the_name_of_the_step_that_it_reads(user):
    toml = 'input = "in.txt"\n[[step]]\nname = "first"\nmapper = "cat"\n[[step]]\nmapper = "m.py"\nreducer = "cat"'
    mapper = "import os, sys\nfor _ in sys.stdin: print(os.environ['map_input_file'].split('/')[-2])"
    user.write({"job/job.toml": toml, "job/in.txt": "a\n", "job/m.py": mapper})
    assert user.mrlab("run", "./job").stdout == "first\t\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["o.csv"], "does not say which it is for.\nPut the input's name before each path: orders=FILE customers=FILE"),
        (["order=o.csv"], "does not have.\nDid you mean orders?"),
        (["orders="], "names no file"),
        (["orders=absent.csv"], "absent.csv does not exist"),
        (["--skip-lines", "order=1"], "Did you mean orders?"),
        (["--skip-lines", "orders=x"], "takes a whole number"),
    ],
)
def test_a_wrong_input_name_is_refused(words, message, local_user):
    local_user.write({**JOIN, "o.csv": ""})
    assert message in local_user.mrlab("run", "./job", *words, status=2).stderr


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["reads = ['a', 'bb']"], "reads 'bb', and nothing before it has that name.\nDid you mean b?"),
        (["reads = ['later']", "name = 'later'"], "reads 'later', which has not run by then"),
        (["reads = ['a']"], "no step reads the input 'b'"),
        (["reads = ['a', 'b', 'a']"], "has a name twice"),
        (["name = 'a'"], "is named 'a', like an input or an earlier step"),
        (["name = '../up'"], "A name starts with a letter"),
        (["until_zero = 'g.c'"], "has `until_zero` and no `repeat`"),
        (["name = 'x'", "repeat_from = 'x'"], "has `repeat_from` and no `repeat`"),
        (["repeat = 0"], "repeat"),
        (["repeat = 2\nuntil_zero = 'changed'"], "must be GROUP.COUNTER"),
        (["repeat = 2\nrepeat_from = 'a'"], "repeats from 'a', and nothing before it has that name"),
        (["name = 'x'\nrepeat = 2", "repeat = 2\nrepeat_from = 'x'"], "Loops cannot overlap"),
    ],
)
def test_a_job_that_cannot_work_is_refused_before_anything_runs(steps, message, local_user, tmp_path):
    toml = "[input]\na = 'in.txt'\nb = 'in.txt'\n" + "".join(f"[[step]]\nmapper = 'm.py'\n{step}\n" for step in steps)
    local_user.write({"job/job.toml": toml, "job/in.txt": "x\n", "job/m.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    with pytest.raises(mrlab.UsageError, match=re.escape(message)):
        mrlab.run(local_user.folder / "job", on="local")
    assert not (tmp_path / "ran").exists()


def test_json_has_the_result_the_counters_and_the_steps(local_user):
    local_user.write(HALVING)
    report = json.loads(local_user.mrlab("run", "./job", "--json").stdout)
    assert (report["format"], report["lines"], report["parts"]) == (1, ["a\t1", "b\t1"], ["part-00000"])
    assert report["counters"]["my.Halving"] == {"still big": 4}
    assert [(step["number"], step["round"]) for step in report["steps"]] == [(1, 1), (1, 2), (1, 3), (1, 4)]
    assert report["steps"][0]["counters"]["Map-Reduce Framework"]["Map input records"] == 2
    assert (report["loops"][0]["counter"], report["loops"][0]["converged"]) == ([2, 1, 1, None], True)


def test_the_api_takes_named_inputs(local_user):
    local_user.write({**JOIN, "o.csv": "id,item\n2,salt\n"})
    job, inputs = local_user.folder / "job", {"orders": local_user.folder / "o.csv"}
    assert mrlab.run(job, inputs, on="local", skip_lines={"orders": 1}).lines == ["1\tann", "2\tbob\tsalt"]
    report = mrlab.check(job, inputs, skip_lines={"orders": 1})
    assert (report.passed, report.input_lines) == (True, 3)


def test_check_finds_a_fault_in_a_join_and_shows_it_again(local_user):
    local_user.write({**JOIN, "job/join.py": JOIN["job/join.py"].replace("sorted(rows)", "rows")})
    (finding,) = mrlab.check(local_user.folder / "job").findings
    assert (finding.topic, finding.step) == ("value-order", 3)
    assert sorted(Path(line.file).name for line in finding.input) == ["customers.csv", "orders.csv"]
    local_user.mrlab(*shlex.split(finding.reproduce)[1:], status=1)


def test_check_says_which_rounds_it_varied(local_user):
    local_user.write({**HALVING, "job/expected.txt": "a\t1\nb\t1\n"})
    report = mrlab.check(local_user.folder / "job")
    assert (report.passed, report.checks[-1].status) == (True, "passed")
    assert "The loop that ends with step 1 ran 4 rounds. The trials varied rounds 1, 2 and 4." in report.notes


def test_check_finds_a_fault_that_only_a_later_round_has(local_user):
    mapper = """
        import sys
        for number, line in enumerate(sys.stdin):
            key, value = line.split()
            print(key, "seen" if value == "new" else number, sep="\\t")
    """
    toml = 'input = "in.txt"\n[[step]]\nmapper = "m.py"\nrepeat = 2'
    local_user.write({"job/job.toml": toml, "job/m.py": mapper, "job/in.txt": "a new\nb new\nc new\n"})
    (finding,) = mrlab.check(local_user.folder / "job").findings
    assert (finding.topic, finding.step, finding.round) == ("splits", 1, 2)
    local_user.mrlab(*shlex.split(finding.reproduce)[1:], status=1)


def test_explain_draws_the_first_two_rounds_and_the_last(local_user, tmp_path):
    local_user.write({**GROWING, "job/job.toml": GROWING["job/job.toml"].replace("3", "7")})
    page = mrlab.explain(local_user.folder / "job", output=tmp_path / "page.html")
    assert [(step["round"], step["rounds"]) for step in page_data(page)] == [(1, 7), (2, 7), (7, 7)]
