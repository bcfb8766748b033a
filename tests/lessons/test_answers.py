"""Each job gives the tutorials' answers on their data, and an oracle's on generated input."""

import gzip
import os
import random
from functools import partial
from pathlib import Path

import networkx
import pytest
from support.lesson_cases import CASES, LOCAL_JOBS, ONE_REDUCER, generate, grouped
from support.lesson_runs import DATA, JOBS, TUTORIALS, needs_tutorials, run_on_text, save

import mrlab

SORTED = [f"{number}\thello" for number in range(1, 25)]
GCIDE = Path(os.environ.get("GCIDE", "/usr/share/dictd/gcide.dict.dz"))


def table(text):
    return [row.replace(" ", "\t") for row in text.split(", ")]


TUTORIAL_ANSWERS = {
    "wordcount": table("hello 5, java 2, python 2, world 1"),
    "sort-offset": SORTED,
    "sort-numeric": SORTED,
    "sort-buckets": SORTED,
    "weather": table(
        "1949-10-01 38, 1949-10-02 36, 1950-01-01 32, 1950-10-02 41, 1950-10-01 37, 1951-07-03 47, 1951-07-02 46, "
        "1951-12-01 23"
    ),
    "friends": table(
        "hadoop:cat 2, hello:cat 2, hello:hadoop 3, mr:cat 1, mr:hadoop 1, tom:hive 3, tom:mr 1, world:cat 1, "
        "world:mr 2, world:tom 2"
    ),
}


def test_every_bundled_job_has_an_oracle():
    assert {file.parent.name for file in JOBS.glob("*/job.toml")} == set(CASES)


@pytest.mark.parametrize("job", TUTORIAL_ANSWERS)
def test_the_sample_gives_the_tutorials_answer(job):
    assert mrlab.run(job, on="local").lines == TUTORIAL_ANSWERS[job]


def test_recommend_computes_the_file_that_the_tutorial_types():
    typed = (DATA / "file.test").read_text(encoding="utf-8").replace("^A", "\x01").splitlines()
    assert len(typed) == 3
    assert set(typed) < set(mrlab.run("recommend", on="local").lines)


@needs_tutorials
def test_top_five_of_the_tutorials_prose():
    outcome = mrlab.run("mrjob-topn", [TUTORIALS / "data" / "input.txt"], on="local")
    assert outcome.lines == table("to 4, will 3, time 3, us 2, they 2")


def run_generated(job, folder, seed, mappers, reducers, run):
    text, answer = generate(job, seed)
    assert answer
    outcome = run(
        job,
        save(folder, text),
        reducers=None if job in ONE_REDUCER else reducers,
        properties={"mapreduce.job.maps": str(mappers)},
    )
    assert grouped(job, outcome.lines) == grouped(job, answer)
    return outcome


@pytest.mark.parametrize(("seed", "mappers", "reducers"), [(1, 1, 1), (2, 2, 3)])
@pytest.mark.parametrize("job", LOCAL_JOBS)
def test_generated_input_locally(job, seed, mappers, reducers, tmp_path):
    run_generated(job, tmp_path, seed, mappers, reducers, partial(mrlab.run, on="local"))


@pytest.mark.cluster
@pytest.mark.parametrize("job", CASES)
def test_generated_input_on_yarn(job, lab, tmp_path):
    assert run_generated(job, tmp_path, 3, 2, 2, lab.run).applications


@pytest.mark.parametrize("job", LOCAL_JOBS)
def test_empty_input_gives_empty_output(job, tmp_path):
    nothing = {"orders": "", "customers": ""} if job == "join" else ""
    assert run_on_text(job, tmp_path, nothing).text == ""


def test_friends_agrees_with_networkx_on_the_karate_club(tmp_path):
    club = networkx.relabel_nodes(networkx.karate_club_graph(), str)
    counts = {pair: len(list(networkx.common_neighbors(club, *pair))) for pair in networkx.non_edges(club)}
    one_sided = "\n".join(networkx.generate_adjlist(club, delimiter=","))
    assert sorted(run_on_text("friends", tmp_path, one_sided, reducers=3).lines) == sorted(
        f"{max(pair)}:{min(pair)}\t{count}" for pair, count in counts.items() if count
    )


@pytest.mark.parametrize(
    ("numbers", "reducers"),
    [
        pytest.param(range(30_000), 5, id="sorted, and more than the sample"),
        pytest.param([int(random.Random(n).paretovariate(1)) for n in range(3000)], 4, id="skewed"),
        pytest.param([7] * 3000, 3, id="one line repeated"),
        pytest.param(range(620, 0, -1), 31, id="as many reducers as the hash's multiplier"),
    ],
)
def test_buckets_are_balanced_and_in_order(numbers, reducers, tmp_path):
    text = "".join(f"{number} x\n" for number in numbers)
    run_on_text("sort-buckets", tmp_path, text, reducers=reducers, output=tmp_path / "out")
    parts = [part.read_text().splitlines() for part in sorted((tmp_path / "out").glob("part-*"))]
    assert [line for part in parts for line in part] == [f"{number}\tx" for number in sorted(numbers)]
    assert [len(part) for part in parts] == pytest.approx([len(numbers) / reducers] * reducers, rel=0.1)


def test_more_buckets_than_lines(tmp_path):
    assert run_on_text("sort-buckets", tmp_path, "2 b\n-1 a\n", reducers=7).lines == ["-1\ta", "2\tb"]


@pytest.mark.parametrize("job", ["sort-numeric", "sort-buckets"])
def test_the_comparator_sorts_take_numbers_of_any_length(job, tmp_path):
    numbers = [10**40 + 1, -(10**40), 10**40, 5]
    lines = run_on_text(job, tmp_path, "".join(f"{number} x\n" for number in numbers)).lines
    assert lines == [f"{number}\tx" for number in sorted(numbers)]


def test_topn_sends_only_shortlists_to_its_last_reducer(tmp_path):
    text = " ".join(f"w{number:03}" for number in range(500))
    outcome = run_on_text("mrjob-topn", tmp_path, text, reducers=2, arguments=["--top", "3"])
    assert outcome.lines == table("w499 1, w498 1, w497 1")
    assert outcome.counters["Map-Reduce Framework"]["Reduce output records"] == 2 * 3 + 3


@pytest.mark.slow
@pytest.mark.cluster
@pytest.mark.needs_files(GCIDE)  # This is Debian's dict-gcide, or the file that the variable GCIDE names.
@pytest.mark.parametrize("job", ["wordcount", "wordcount-java"])
def test_word_count_of_a_dictionary(job, lab, tmp_path):
    (tmp_path / "gcide.txt").write_bytes(gzip.decompress(GCIDE.read_bytes()))
    outcome = lab.run(job, [tmp_path / "gcide.txt"], encoding="latin-1")
    counts = [int(line.split("\t")[1]) for line in outcome.lines]
    assert (sum(counts), len(counts)) == (5_399_736, 668_163)
    assert outcome.applications
