"""What a page holds, against figures worked out apart from it."""

import random
from collections import Counter

import pytest
from support.explained import PASS_ON, draw, key_number, make_job, rows, stories, total

import mrlab
from mrlab.tools.explain import census
from mrlab.tools.explain.detail import CUT, SAMPLES
from mrlab.tools.explain.mentions import pieces


def test_a_small_run_is_there_whole(tmp_path):
    (story,) = stories(draw(tmp_path, "wordcount", "b a b\nb c\nc hello\n", reducers=3))
    assert not story["sampled"]
    assert rows(story["mappers"], "input") == ["b a b", "b c", "c hello"]
    assert [lane["first_line"] for lane in story["mappers"]] == [1, 3]
    written = [story["keys"][keys[0]]["text"] for lane in story["mappers"] for _, _, keys in lane["output"]["rows"]]
    assert written == ["b", "a", "b", "b", "c", "c", "hello"]
    assert sum(lane["uncombined"] for lane in story["reducers"]) == 7
    assert total(story["reducers"], "input") == 5
    outcome = mrlab.run("wordcount", tmp_path / "input.txt", on="local", reducers=3)
    assert {lane["part_name"]: rows([lane], "part") for lane in story["reducers"]} == {
        name: content.decode().splitlines() for name, content in outcome.parts.items()
    }
    hello = story["keys"][key_number(story, "hello")]
    assert (hello["hash"], hello["reducer"]) == (127791473, 2)  # new Text("hello").hashCode()


def test_a_secondary_sort_names_the_field_that_decides(tmp_path):
    (story,) = stories(draw(tmp_path, "weather", reducers=2))
    number = key_number(story, "1949-10\t36\t1949-10-02")
    key = story["keys"][number]
    assert key["hashed"] == "1949-10"
    before = key["standing"]["before"]
    assert (story["sort"][before["rule"]]["option"], before["own"], before["other"]) == ("-k2,2nr", "36", "38")
    assert rows(story["mappers"], "input", number) == ["1949-10-02,14:01:02,36c"]
    assert rows(story["reducers"], "part", number) == ["1949-10-02\t36"]
    assert rows(story["reducers"], "part", key_number(story, "1949-10\t34\t1949-10-01")) == []
    months = {story["keys"][heavy["key"]]["hashed"]: heavy["records"] for heavy in story["heaviest"]}
    assert months == {"1949-10": 3, "1950-10": 3, "1951-07": 3, "1950-01": 1, "1951-12": 1}


def test_a_key_is_not_traced_to_lines_that_only_resemble_it(tmp_path):
    (story,) = stories(
        draw(tmp_path, "wordcount", "the, The\nother\nthe 2\n2 2\n", properties={"mapred.map.tasks": "1"})
    )
    assert rows(story["mappers"], "input", key_number(story, "the")) == ["the 2"]
    assert rows(story["reducers"], "output", key_number(story, "2")) == ["2\t3"]


def test_a_line_with_several_keys_belongs_to_the_group_that_made_it(tmp_path):
    first, _ = stories(draw(tmp_path, "friends"))
    made = rows(first["reducers"], "output", key_number(first, "tom"))
    assert "tom\thive\tvia\tcat" in rows(first["reducers"], "output")
    assert {line.partition("\tvia\t")[2] for line in made if "\tvia\t" in line} == {"tom"}


def test_a_key_that_the_mapper_computes_is_traced_by_position(tmp_path):
    job = make_job(tmp_path / "job", "", mapper="import sys\nfor line in sys.stdin: print(len(line), 1, sep='\\t')")
    (story,) = stories(draw(tmp_path, job, "a\nbbb\ncc\n", properties={"mapred.map.tasks": "1"}))
    number = key_number(story, "4")
    assert rows(story["mappers"], "input", number) == ["bbb"]
    assert story["mappers"][0]["input"]["links"][str(number)] == "position"


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        (b'"\\u5206"', ["分"]),
        (b'["a b", 7]', ["a b", "7"]),
        (b"x:y\t3", ["x", "y", "3"]),
        (b"end,", ["end,"]),
        (b" ", []),
    ],
)
def test_the_pieces_of_a_key(key, expected):
    assert pieces(key) == expected


def test_large_input_has_exact_totals_and_each_key_at_every_stage(tmp_path, monkeypatch):
    monkeypatch.setattr(census, "_KEYS_IN_MEMORY", 10)
    chance = random.Random(1)
    keys = [f"k{int(chance.paretovariate(0.3))}" for _ in range(4000)]
    keys.insert(3000, "rare")
    text = "".join(f"{key}\t{'v' * 200}\n" for key in keys)
    (story,) = stories(draw(tmp_path, make_job(tmp_path / "job"), text, reducers=3, follow=["rare"]))
    counts = Counter(keys)
    assert story["sampled"]
    assert story["distinct_keys"] == len(counts) > len(story["keys"])
    assert [(story["keys"][heavy["key"]]["text"], heavy["records"]) for heavy in story["heaviest"]] == sorted(
        counts.items(), key=lambda item: (-item[1], item[0])
    )[:10]
    assert story["asked"] == [key_number(story, "rare")]
    shares = [{"share": box} for lane in story["mappers"] for box in lane["sent"].values()]
    stages = [(story["mappers"], "input"), (story["mappers"], "output"), (shares, "share")]
    stages += [(story["reducers"], box) for box in ("input", "output", "part")]
    for lanes, box in stages:
        assert total(lanes, box) == len(keys)
        assert all(rows(lanes, box, number) for number in range(len(story["keys"])))
    for number, key in enumerate(story["keys"]):
        assert sum(lane["output"]["tally"].get(str(number), 0) for lane in story["mappers"]) == counts[key["text"]]


def test_long_records_in_many_tasks_and_steps_stay_under_2_mb(tmp_path):
    text = "".join(f"{number}{'😀' * 250}\t{'<' * 250}\n" for number in range(300))
    job = make_job(tmp_path / "job", PASS_ON * 3)
    page = draw(tmp_path, job, text, reducers=50, properties={"mapreduce.job.maps": "50"})
    assert page.stat().st_size < 2_000_000
    for story in stories(page):
        assert sum(lane["tasks"] for lane in story["reducers"]) == 50 > len(story["reducers"])
        assert total(story["mappers"], "input") == total(story["reducers"], "part") == 300


def test_a_clipped_text_keeps_its_end_and_the_place_asked_for():
    text = "a" * 500 + "KEY" + "b" * 500 + "end "
    assert SAMPLES[0].clip(text).endswith(CUT + "bbbbend ")
    assert "KEY" in SAMPLES[0].clip(text, around=500)


def test_compressed_part_files_and_skipped_lines(tmp_path):
    compress = {"mapreduce.output.fileoutputformat.compress": "true"}
    (story,) = stories(draw(tmp_path, make_job(tmp_path / "job"), "head\nb\t1\na\n", skip_lines=1, properties=compress))
    assert story["mappers"][0]["first_line"] == 2
    assert rows(story["reducers"], "part") == ["a\t", "b\t1"]
