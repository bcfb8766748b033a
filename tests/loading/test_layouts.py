"""Jobs run as people lay them out, with no job.toml, and mrlab says how it read them."""

import json
import shlex
from itertools import pairwise

import pytest
from support.platforms import has_unix_task
from support.user import SUM_REDUCER, WORD_MAPPER

import mrlab
from mrlab.loading.layouts import find_layout
from mrlab.loading.request import Request

MRJOB = """
from mrjob.job import MRJob
class Count(MRJob):
    def mapper(self, _, line):
        for word in line.split():
            yield word, 1
    def reducer(self, word, counts):
        yield word, sum(counts)
if __name__ == "__main__":
    Count.run()
"""
SWAP = "import sys\nfor line in sys.stdin: print(line.split()[1], 1, sep='\\t')"
TEXTS = {"count.py": MRJOB, "top.py": MRJOB, "map_utils.py": "def words(line): pass", "run_map.sh": "python3 map.py"}


def read(here, names, notes=None, **options):
    here.write({f"job/{name}": TEXTS.get(name, WORD_MAPPER) for name in names.split()})
    steps = find_layout(Request(job="job", **options), notes or mrlab.Watcher()).job_file.step
    return "; ".join(" ".join(filter(None, (s.mapper, s.combiner, s.reducer, s.mrjob))) for s in steps)


@pytest.mark.parametrize(
    "steps",
    [
        "map.py red.py",
        "mymap.py myreduce.py",
        "wc_mapper.py wc_combiner.py wc_reducer.py",
        "WordCountMapper.py WordCountReducer.py",
        "MAPPER.py REDUCER.py",
        "wcmap.py wcred.py",
        "m.py r.py",
        "mapreduce_mapper.py mapreduce_reducer.py",
        "词频map.py 词频reduce.py",
        "mapper-1.py reducer.py",
        "mapper.py reduce.py",
        "map.awk reduce.sh",
        "map.py",
        "map0.py reduce0.py; map1.py combine1.py reduce1.py; map2.py",
        "mapper9.py reducer9.py; mapper10.py reducer10.py",
        "pr_step1_map.py pr_step1_reduce.py; pr_step2_map.py pr_step2_reduce.py",
        "01-map.py 01-reduce.py; 02-map.py 02-reduce.py",
        "count.py",
    ],
)
def test_usual_names_are_read_among_other_files(here, steps):
    others = "heatmap.py shared.py filtered.py mapping.py mapreduce.py test_mapper.py run_map.sh"
    assert read(here, f"{steps.replace(';', '')} {others}") == steps


def test_a_helper_module_is_no_second_mapper(here):
    assert read(here, "map.py map_utils.py red.py") == "map.py red.py"


def test_the_plain_names_win_and_the_rest_is_named(here, notes):
    assert read(here, "mapper.py reducer.py mapper2.py reducer2.py partition.py", notes) == "mapper.py reducer.py"
    assert "Not run: mapper2.py, reducer2.py and partition.py" in notes


def test_options_in_a_shell_script_are_pointed_out(here, notes):
    here.write({"job/go.sh": "hadoop jar s.jar -D stream.num.map.output.key.fields=2 -mapper map.py"})
    read(here, "map.py red.py", notes)
    assert "go.sh gives Hadoop stream.num.map.output.key.fields" in notes


@pytest.mark.parametrize(
    ("names", "settled"),
    [
        ("map_a.py map_b.py reduce.py", "map_a.py reduce.py"),
        ("q1_mapper.py q1_reducer.py q2_mapper.py q2_reducer.py", "q1_mapper.py q1_reducer.py"),
        ("mapper_v1.py reducer_v1.py mapper_v2.py reducer_v2.py", "mapper_v1.py reducer_v1.py"),
        ("q1_map1.py q1_reduce1.py q2_map2.py q2_reduce2.py", "q1_map1.py q1_reduce1.py"),
        ("map1.py reduce1.py map3.py reduce3.py", "map1.py reduce1.py"),
        ("map1.py map2.py reduce2.py", "map1.py reduce2.py"),
        ("map.py reduce1.py reduce2.py", "map.py reduce1.py"),
        ("count.py top.py", "count.py"),
        ("map.py red.py count.py", "map.py red.py"),
    ],
)
def test_an_ambiguous_folder_gets_the_job_toml_that_settles_it(here, names, settled):
    with pytest.raises(mrlab.UsageError, match="cannot tell") as refusal:
        read(here, names)
    toml = refusal.value.advice.partition("\n\n")[2]
    assert all(name in refusal.value.message and name in toml for name in names.split())
    here.write({"job/job.toml": toml})
    assert read(here, names) == settled


@pytest.mark.parametrize(
    ("files", "job", "advice"),
    [
        ("job/a.py job/b.py", "job", "It has a.py and b.py. Choose among them with --mapper"),
        ("job/src/map.py job/docs/conf.py", "job", "holds a job: job/src$"),
        ("job/Count.java", "job", "job has no class with a main method"),
        ("job/map.py", "job/map.py", "run job INPUT --mapper map.py"),
    ],
)
def test_what_is_no_job_gets_advice(here, files, job, advice):
    here.write(dict.fromkeys(files.split(), WORD_MAPPER))
    with pytest.raises(mrlab.UsageError, match=advice):
        mrlab.run(job)


@pytest.mark.parametrize(
    ("options", "step"),
    [
        ({"mapper": "map_b.py"}, "map_b.py reduce.py"),
        ({"mapper": "job/map_b.py", "combiner": "reduce.py"}, "map_b.py reduce.py reduce.py"),
        ({"mapper": "python ./job/map_a.py -v", "reducer": "cat"}, "python map_a.py -v cat"),
        ({"mapper": "map_a.py", "reducer": "NONE"}, "map_a.py"),
    ],
)
def test_options_choose_the_scripts(here, options, step):
    assert read(here, "map_a.py map_b.py reduce.py", **options) == step


def test_a_chosen_script_gets_its_own_partner(here):
    names = "mapper.py combiner.py reducer.py mapper2.py reducer2.py"
    assert read(here, names, mapper="mapper2.py") == "mapper2.py reducer2.py"
    assert read(here, names, reducer="cat") == "mapper.py combiner.py cat"


def test_options_replace_the_scripts_of_a_job_tomls_one_step(here):
    toml = "[[step]]\nmapper = 'a.py'\nreducer = 'cat'\n"
    here.write({"job/job.toml": toml})
    assert read(here, "a.py b.py", mapper="b.py") == "b.py cat"
    here.write({"job/job.toml": toml * 2})
    with pytest.raises(mrlab.UsageError, match="--mapper is for a job of one streaming step"):
        read(here, "a.py b.py", mapper="b.py")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reducer": "reduce.py"}, "could be the mapper: map_a.py and map_b.py"),
        ({"mapper": "map_c.py"}, "--mapper names map_c.py(?s:.*)Did you mean"),
        ({"mapper": ""}, "--mapper is empty"),
    ],
)
def test_wrong_options_are_named(here, options, message):
    with pytest.raises(mrlab.UsageError, match=message):
        read(here, "map_a.py map_b.py reduce.py", **options)


def test_numbered_steps_run_in_order_and_the_first_line_says_so(local_user):
    scripts = {"map0.py": WORD_MAPPER, "reduce0.py": SUM_REDUCER, "map1.py": SWAP, "reduce1.py": SUM_REDUCER}
    local_user.write({"in.txt": "a b a c\n", **{f"job/{name}": text for name, text in scripts.items()}})
    done = local_user.mrlab("run", "job", "in.txt")
    assert done.stdout == "1\t2\n2\t1\n"
    assert done.stderr.splitlines()[0] == (
        "Read job as 2 steps: mapper map0.py, reducer reduce0.py; then mapper map1.py, reducer reduce1.py."
    )


OPTIONS = ["--mapper", "job/first.py", "--reducer", "other/second.py", "--file", "lists/stop.txt", "--env", "TAG=#"]
WITH_OPTIONS = {
    "job/first.py": """
        import os, sys
        stop = open("stop.txt").read().split()
        for line in sys.stdin:
            for word in set(line.split()) - set(stop):
                print(os.environ["TAG"] + word, 1, sep="\\t")
    """,
    "job/second.py": "raise SystemExit('the one from other/ replaces this')",
    "job/stop.txt": "a",
    "other/second.py": SUM_REDUCER,
    "lists/stop.txt": "the",
    "in.txt": "the a\nb\na\n",
}


def test_run_takes_all_the_options(user):
    user.write(WITH_OPTIONS)
    assert user.mrlab("run", "job", "in.txt", *OPTIONS).stdout == "#a\t2\n#b\t1\n"


def test_the_api_takes_them_for_run_check_and_explain(here):
    here.write(WITH_OPTIONS)
    options = {"mapper": "first.py", "reducer": here.folder / "other/second.py", "files": "lists/stop.txt"}
    assert mrlab.run("job", "in.txt", env={"TAG": 1}, **options).lines == ["1a\t2", "1b\t1"]
    assert mrlab.check("job", "in.txt", env={"TAG": 1}, **options).passed
    assert "tagged-a" in mrlab.explain("job", "in.txt", env={"TAG": "tagged-"}, **options).read_text(encoding="utf-8")


@has_unix_task
def test_a_findings_command_carries_them(local_user):
    local_user.write(WITH_OPTIONS)
    options = [*OPTIONS, "--combiner", "wc -l", "--quoted-line-breaks", "keep"]
    finding, *_ = json.loads(local_user.mrlab("check", "job", "in.txt", "--json", *options, status=1).stdout)[
        "findings"
    ]
    words = shlex.split(finding["reproduce"])[1:]
    assert set(zip(options[::2], options[1::2], strict=True)) <= set(pairwise(words))
    assert json.loads(local_user.mrlab(*words, "--json", status=1).stdout)["findings"][0]["topic"] == finding["topic"]


def test_a_variable_that_hadoop_would_cut_is_refused_with_a_way_out(here):
    here.write({"job/map.py": "import os, sys\nfor _ in sys.stdin: print(os.environ['CITY'])", "in.txt": "x"})
    with pytest.raises(mrlab.UsageError, match=r"CITY has a space(?s:.*)-D"):
        mrlab.run("job", "in.txt", env={"CITY": "New York"})
    assert mrlab.run("job", "in.txt", properties={"CITY": "New York"}).lines == ["New York\t"]


def test_a_lone_mrjob_script_takes_only_what_it_uses(here, notes):
    script = MRJOB.replace("line.split()", "helper.words(line) + sorted(glob.glob('*.txt'))")
    here.write(
        {
            "count.py": "import glob, helper" + script,
            "top.py": MRJOB,
            "helper.py": "def words(line): return [w for w in line.split() if w not in open('stop.txt').read()]",
            "stop.txt": "b",
            "diary.txt": "",
            "in.txt": "a b",
        }
    )
    assert mrlab.run("count.py", "in.txt", watcher=notes).lines == ['"a"\t1', '"stop.txt"\t1']
    assert notes.lines[0] == "Read count.py as an mrjob script."


def test_a_folders_mrjob_script_is_told_from_its_base_class_and_its_driver(here):
    here.write(
        {
            "job/base.py": MRJOB.partition("if __name__")[0],
            "job/main.py": "from base import Count\nclass Mine(Count): pass\nif __name__ == '__main__': Mine.run()",
            "job/driver.py": "import mrjob, main\nwith main.Mine([]).make_runner() as r: r.run()",
            "in.txt": "a a",
        }
    )
    assert mrlab.run("job", "in.txt").lines == ['"a"\t2']
