"""What a page holds, against figures worked out apart from it."""

import random
import re
from collections import Counter
from dataclasses import is_dataclass
from importlib.resources import files
from typing import get_args

import pytest
from support.explained import PASS_ON, draw, key_number, make_job, page_data, rows, total

import mrlab
from mrlab.explaining import key_counts
from mrlab.explaining import page_data as data_types
from mrlab.explaining.detail import CUT, SAMPLES


def test_a_small_run_is_there_whole(tmp_path):
    (step,) = page_data(draw(tmp_path, "wordcount", "b a b\nb c\nc hello\n", reducers=3))
    assert not step["sampled"]
    assert rows(step["mappers"], "input") == ["b a b", "b c", "c hello"]
    assert [lane["first_line"] for lane in step["mappers"]] == [1, 3]
    written = [step["keys"][keys[0]]["text"] for lane in step["mappers"] for _, _, keys in lane["output"]["rows"]]
    assert written == ["b", "a", "b", "b", "c", "c", "hello"]
    assert sum(lane["uncombined"] for lane in step["reducers"]) == 7
    assert total(step["reducers"], "input") == 5
    outcome = mrlab.run("wordcount", tmp_path / "input.txt", on="local", reducers=3)
    assert {lane["files"][0]["name"]: rows([lane], "part") for lane in step["reducers"]} == {
        name: content.decode().splitlines() for name, content in outcome.parts.items()
    }
    hello = step["keys"][key_number(step, "hello")]
    assert (hello["hash"], hello["reducer"]) == (127791473, 2)  # new Text("hello").hashCode()


def test_a_secondary_sort_names_the_field_that_decides(tmp_path):
    (step,) = page_data(draw(tmp_path, "weather", reducers=2))
    number = key_number(step, "1949-10\t36\t1949-10-02")
    key = step["keys"][number]
    assert key["hashed"] == "1949-10"
    before = key["position"]["before"]
    assert (step["sort"][before["rule"]]["option"], before["own"], before["other"]) == ("-k2,2nr", "36", "38")
    assert rows(step["mappers"], "input", number) == ["1949-10-02,14:01:02,36c"]
    assert rows(step["reducers"], "part", number) == ["1949-10-02\t36"]
    assert rows(step["reducers"], "part", key_number(step, "1949-10\t34\t1949-10-01")) == []
    months = {step["keys"][heavy["key"]]["hashed"]: heavy["records"] for heavy in step["heaviest"]}
    assert months == {"1949-10": 3, "1950-10": 3, "1951-07": 3, "1950-01": 1, "1951-12": 1}


@pytest.mark.parametrize("typed", ["1950-10", "1950-10 41", r"1950-10\t41\t1950-10-02", "1950-10 41 1950-10-02"])
def test_the_first_fields_of_a_key_name_the_key_that_sorts_first(tmp_path, typed):
    (step,) = page_data(draw(tmp_path, "weather", follow=[typed]))
    assert step["asked"] == [key_number(step, "1950-10\t41\t1950-10-02")]
    assert step["asked"][0] in [heavy["key"] for heavy in step["heaviest"]]


def test_large_input_has_exact_totals_and_each_key_at_every_stage(tmp_path, monkeypatch):
    monkeypatch.setattr(key_counts, "_BYTES_IN_MEMORY", 2000)
    chance = random.Random(1)
    keys = [f"k{int(chance.paretovariate(0.3))}" for _ in range(4000)]
    keys.insert(3000, "rare")
    text = "".join(f"{key}\t{'v' * 200}\n" for key in keys)
    (step,) = page_data(draw(tmp_path, make_job(tmp_path / "job"), text, reducers=3, follow=["rare"]))
    counts = Counter(keys)
    assert step["sampled"]
    assert step["distinct_keys"] == len(counts) > len(step["keys"])
    assert [(step["keys"][heavy["key"]]["text"], heavy["records"]) for heavy in step["heaviest"]] == sorted(
        counts.items(), key=lambda item: (-item[1], item[0])
    )[:10]
    assert step["asked"] == [key_number(step, "rare")]
    shares = [{"share": excerpt} for lane in step["mappers"] for excerpt in lane["sent"].values()]
    stages = [(step["mappers"], "input"), (step["mappers"], "output"), (shares, "share")]
    stages += [(step["reducers"], excerpt) for excerpt in ("input", "output", "part")]
    for lanes, excerpt in stages:
        assert total(lanes, excerpt) == len(keys)
        assert all(rows(lanes, excerpt, number) for number in range(len(step["keys"])))
    for number, key in enumerate(step["keys"]):
        assert sum(lane["output"]["tally"].get(str(number), 0) for lane in step["mappers"]) == counts[key["text"]]


def test_long_records_in_many_tasks_and_steps_stay_under_2_mb(tmp_path):
    text = "".join(f"{number}{'😀' * 250}\t{'<' * 250}\n" for number in range(300))
    job = make_job(tmp_path / "job", PASS_ON * 3)
    page = draw(tmp_path, job, text, reducers=50, properties={"mapreduce.job.maps": "50"})
    assert page.stat().st_size < 2_000_000
    for step in page_data(page):
        assert sum(lane["tasks"] for lane in step["reducers"]) == 50 > len(step["reducers"])
        assert total(step["mappers"], "input") == total(step["reducers"], "part") == 300


def test_a_clipped_text_keeps_its_start_and_its_end():
    clipped = SAMPLES[0].clip("start" + "b" * 500 + "end ")
    assert clipped.startswith("startb") and clipped.endswith(CUT + "bbbbend ")


def test_the_scripts_types_have_the_fields_of_the_page_data():
    declarations = (files("mrlab.explaining") / "assets" / "page-data.d.ts").read_text(encoding="utf-8")
    interfaces = re.findall(r"interface (\w+).*?{(.*?)}", declarations, re.DOTALL)
    classes = {name: kind for name, kind in vars(data_types).items() if is_dataclass(kind)}
    assert {name: set(re.findall(r"^  (\w+):", body, re.MULTILINE)) for name, body in interfaces} == {
        name: set(kind.__annotations__) for name, kind in classes.items()
    }
    assert set(re.findall(r'"([a-z ]+)"', declarations)) == set(get_args(data_types.Finding))


def test_compressed_part_files_and_skipped_lines(tmp_path):
    compress = {"mapreduce.output.fileoutputformat.compress": "true"}
    (step,) = page_data(
        draw(tmp_path, make_job(tmp_path / "job"), "head\nb\t1\na\n", skip_lines=1, properties=compress)
    )
    assert step["mappers"][0]["first_line"] == 2
    assert rows(step["reducers"], "part") == ["a\t", "b\t1"]
