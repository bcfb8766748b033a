"""A file whose layout differs from the sample's gives the right result, or stops with advice that leads to it."""

import random
import re
import shlex
import tomllib

import pytest
from support.lesson_runs import JOBS, pipe, run_on_text

from mrlab.model.failure import JobFailed

LISTS = [["Ann", "Bob", "Cy", "Di"], ["Bob", "Ann", "Cy"], ["Eve", "Bob", "Cy"]]
COMMON_FRIENDS = ["Di:Bob\t1", "Di:Cy\t1", "Eve:Ann\t2"]


def lists(after_person=",", between=","):
    return "".join(person + after_person + between.join(friends) + "\n" for person, *friends in LISTS)


def failure(job, folder, text, **options):
    with pytest.raises(JobFailed) as failed:
        run_on_text(job, folder, text, **options)
    return str(failed.value)


def advised_arguments(message):
    return shlex.split(re.search(r"`-- (.*?)`", message)[1])


@pytest.mark.parametrize("job", ["friends", "friends-report"])
def test_a_colon_after_the_person_gives_the_result_of_a_comma(job, tmp_path):
    expected = run_on_text(job, tmp_path, "A,B,C,D\nB,A,C\nE,B,C\n").lines
    assert len(expected) >= 3
    assert run_on_text(job, tmp_path, "A:B,C,D\nB:A,C\nE:B,C\n").lines == expected


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("A:B", ["A", "B"]),
        ("Ann Lee : Bo Wu, Cy", ["Ann Lee", "Bo Wu", "Cy"]),
        ("Ann Lee: Bo Wu", ["Ann Lee", "Bo Wu"]),
        ("张三：李四，王五", ["张三", "李四", "王五"]),
        ("A:\tB;C", ["A", "B", "C"]),
        ('"Lee, Ann":"a:b",C', ["Lee, Ann", "a:b", "C"]),
        ("Ann -> Bo, Cy", ["Ann", "Bo", "Cy"]),
        ("A: B C D", ["A", "B", "C", "D"]),
        ("0 1", ["0", "1"]),
        ("10 11,12", ["10", "11", "12"]),
        ("u1\tu2 u3", ["u1", "u2", "u3"]),
        ("http://a.test/ http://b.test/", ["http://a.test/", "http://b.test/"]),
        ("http://a.test: http://b.test", ["http://a.test", "http://b.test"]),
        ("http://a.test:80/,http://b.test", ["http://a.test:80/", "http://b.test"]),
        ("user:1,user:2", ["user:1", "user:2"]),
        ("tom,a:b", ["tom", "a:b"]),
        ('"a:b",tom', ["a:b", "tom"]),
        ('tom,"Lee, Ann"', ["tom", "Lee, Ann"]),
        ("tom,[deleted]", ["tom", "[deleted]"]),
        ("#tag,#other", ["#tag", "#other"]),
        ("David,Astrid,Enid", ["David", "Astrid", "Enid"]),
    ],
)
def test_forms_of_a_list(line, names):
    person, *friends = names
    assert pipe("friends", line).stdout.splitlines()[::2] == [f"{person}\t{friend}" for friend in friends]


def test_advice_on_spaces_after_a_colon_leads_to_the_result(tmp_path):
    text = lists(": ", " ")
    arguments = advised_arguments(failure("friends", tmp_path, text))
    assert run_on_text("friends", tmp_path, text, arguments=arguments).lines == COMMON_FRIENDS


def test_a_list_with_only_spaces_is_skipped_with_advice_that_leads_to_the_result(tmp_path):
    text = lists(" ", "  ")
    arguments = advised_arguments(pipe("friends", text).stderr)
    assert run_on_text("friends", tmp_path, text, arguments=arguments).lines == COMMON_FRIENDS


def test_a_colon_that_may_be_part_of_a_name_stops_until_that_is_settled(tmp_path):
    text = "c,d\na:b,c\nd,c\nc,a:b\n"
    arguments = advised_arguments(failure("friends", tmp_path, text))
    assert run_on_text("friends", tmp_path, text, arguments=arguments).lines == ["d:a:b\t1"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('A,"B,C,D"', "one name or a list"),
        ('A,"B, C, D"', "one name or a list"),
        ("A:[B, C]", "in brackets"),
        ("A,\"['B']\"", "in brackets"),
    ],
)
def test_a_list_saved_as_one_value_is_not_taken_for_a_name(line, reason):
    done = pipe("friends", line)
    assert (done.returncode, done.stdout) == (1, "")
    assert reason in done.stderr


@pytest.mark.parametrize(
    ("job", "heading", "fix"),
    [
        ("friends", "kid,pal1,pal2", "person,friends"),
        ("friends", "user,knows,likes", "person,friends"),
        ("friends", "source,target,weight", "person,friends"),
        ("friends", "Class list\nkid_id,pal", "person,friends"),
        ("friends", ",person,friend", "index=False"),
        ("pagerank", "target,source", "page,links"),
        ("pagerank", "source,target,remarks", "page,links"),
        ("recommend", "guest,dish,rating", "user,item"),
        ("recommend", "dish,user", "user,item"),
        ("recommend", "guestId,dishId", "user,item"),
    ],
)
def test_an_unknown_heading_is_not_read_as_data(job, heading, fix):
    done = pipe(job, f"{heading}\nann,bob\n")
    assert (done.returncode, done.stdout) == (1, "")
    assert fix in done.stderr
    assert "--skip-lines" not in done.stderr


def test_data_that_looks_like_a_heading_is_read_below_a_heading_wherever_the_splits_fall(tmp_path):
    text = "person,friends\n" + "tom,pal1,pal2\n" * 5
    assert run_on_text("friends", tmp_path, text, properties={"mapreduce.job.maps": "6"}).lines == ["pal2:pal1\t1"]


@pytest.mark.parametrize(
    "text",
    [
        "movieId,userId\ntea,ann\ntea,bob\ncake,bob\n",
        ",user,item\n0,ann,tea\n1,bob,tea\n2,bob,cake\n",
        "时间\t商品\t评分\t用户\n1\ttea\t5\tann\n2\ttea\t4\tbob\n3\tcake\t5\tbob\n",
    ],
)
def test_advice_on_the_columns_leads_to_the_result(text, tmp_path):
    message = failure("recommend", tmp_path, text)
    assert "--skip-lines" not in message
    options = {"arguments": advised_arguments(message), "properties": {"mapreduce.job.maps": "3"}}
    assert run_on_text("recommend", tmp_path, text, **options).lines == ["ann\tcake"]


@pytest.mark.parametrize("columns", ["0,1", "1", "1,1", "user,item"])
def test_bad_columns_are_refused(columns):
    done = pipe("recommend", "ann,tea\n", "--columns", columns)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--columns" in done.stderr


@pytest.mark.parametrize(
    ("job", "record"),
    [
        ("recommend", 'ann,Tea,"Nice.\nOverall, good"'),
        ("recommend", 'ann,Tea,"Nice\tand hot.\nOverall, good"'),
        ("recommend", 'ann\tTea\t5\t"She said ""no"",\nthen\tyes"'),
        ("recommend", '"\nann",Tea'),
        ("friends", 'tom,"Ann\nLee",bob'),
        ("friends", 'tom:"Ann\nLee",bob'),
        ("sort-numeric", '1,"first\n2 second"'),
        ("sort-numeric", '1 "first\n2 second"'),
        ("sort-offset", '1\tx\t"first\n2 second"'),
        ("pagerank", 'home,"about\nus",blog'),
        ("join", '1,c1,"green\ntea,c2"'),
        ("kmeans", '1,2,"a note\n3,4"'),
        ("weather", '1949-10-01,14:21:02,"34\nc"'),
    ],
)
def test_a_mapper_that_gets_part_of_a_record_stops(job, record):
    done = pipe(job, record)
    assert (done.returncode, done.stdout) == (1, "")
    assert "a quotation mark is not closed" in done.stderr


@pytest.mark.parametrize("mappers", [1, 7])
@pytest.mark.parametrize(
    ("job", "text", "lines"),
    [
        (
            "recommend",
            'user,item,review\nann,Tea,"Nice.\nOverall, good"\nbob,Cake,"Dry.\nOverall, bad"\n'
            'cat,Milk,"Warm.\nStill, good"\n',
            [],
        ),
        ("recommend", 'ann\tTea\t"a\r\n\r\nb\tc"\r\nbob\tTea\tok\r\nbob\t"Rich\r\ncake"\tok\r\n', ["ann\tRich cake"]),
        ("friends", 'tom,"Ann\nLee",bob\n', ["bob:Ann Lee\t1"]),
        ("sort-numeric", '3,"c\n1 ""d"""\n2,b\n', ["2\tb", '3\tc 1 "d"']),
        ("weather", '1949-10-01,14:21:02,"34\nc"\n', ["1949-10-01\t34"]),
        ("join", {"orders": '1,c1,"tea\n2,c1"\n', "customers": 'c1,"Ann\nLee"\n'}, ["1\tc1\ttea 2,c1\tAnn Lee"]),
        ("pagerank", '"a\nb",c\nc,"a b"\n', ["a b\t0.5", "c\t0.5"]),
        ("kmeans", '1,2,"near\n3,4"\n', ["1\t1\t1.0\t2.0"]),
        ("wordcount", 'a,"b\nc"\n', ['a,"b\t1', 'c"\t1']),
    ],
)
def test_a_record_that_spans_lines_is_one_record_wherever_the_splits_fall(job, text, lines, mappers, tmp_path):
    assert run_on_text(job, tmp_path, text, properties={"mapreduce.job.maps": str(mappers)}).lines == lines


def test_recommend_shuffles_a_bounded_multiple_of_its_input():
    """Sending each item's counts to each of its users would shuffle hundreds of times this input."""
    rng = random.Random(1)
    data = text = "".join(f"{user}\t{item}\n" for user in range(100) for item in rng.sample(range(400), 60))
    for step in tomllib.loads((JOBS / "recommend" / "job.toml").read_text(encoding="utf-8"))["step"]:
        data = pipe("recommend", "".join(sorted(data.splitlines(keepends=True))), script=step["reducer"]).stdout
        assert len(data) < 16 * len(text)
    assert len(data.splitlines()) == 100
