"""Java jobs on the page, against answers worked out by hand. Each run of a JVM serves several tests."""

import random
from collections import Counter
from pathlib import Path

import pytest
from support.explained import draw, key_number, make_job, page_data, results, rows, sources, total
from support.user import User

import mrlab
from mrlab.loading.discovery import bundled_jobs

pytestmark = pytest.mark.cluster

TOUR = Path(__file__).parent / "java" / "Tour.java"
MARKS = "ann,math,90\nbob,math,40\n李雷,语文,75\nann,art,55\nbob,语文,61\nann,math,70\n"
PHONE, LAPTOP = (360, 740), (1280, 720)


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    return draw(tmp_path_factory.mktemp("tour"), TOUR, MARKS)


@pytest.fixture(scope="module")
def jobs(tour):
    return {step["job"]: step for step in page_data(tour)}


def place(file, text):
    lines = file.read_text(encoding="utf-8").splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return f"{file.name}, line {number}"


def journey(tab):
    return tab.locator(".journey b").all_text_contents()


def test_the_older_interface_with_a_combiner_and_sequence_files(jobs, visit, tour):
    step = jobs[1]
    assert [lane["first_line"] for lane in step["mappers"]] == [1, 4]
    assert sources(step)["语文"] == ["李雷,语文,75", "bob,语文,61"]
    assert results(step) == {"math": ["math\t3"], "语文": ["语文\t2"], "art": ["art\t1"]}
    assert rows(step["reducers"], "part", key_number(step, "语文")) == ["语文\t2"]
    counters = {name: value for _, name, value in step["counters"]}
    assert counters["Combine output records"] == "5"
    assert counters.keys().isdisjoint(["Bytes Read", "Reduce shuffle bytes", "Spilled Records"])

    # This is Text's hash: it starts at 1, and takes each byte as signed.
    expected = 1
    for byte in "语文".encode():
        expected = (31 * expected + byte - 256) % 2**32
    tab = visit(tour, "#key=语文")
    assert journey(tab) == ["2", "2", "2", "2", "2", "1", "1"]
    panel = tab.text_content("#follow")
    assert f"hashCode() = {expected}{expected} mod 2 = 0" in panel
    assert "After art: at the first difference, 语 (hex E8 AF AD) > a (hex 61)" in panel
    assert tab.locator(".cell[data-stage=combine] .from").all_text_contents() == ["from 2"]


def test_a_comparator_and_what_is_written_outside_reduce(jobs, visit, tour):
    step = jobs[2]
    assert sources(step) == {"1": ["art\t1"], "2": ["语文\t2"], "3": ["math\t3"]}
    assert rows(step["reducers"], "input") == ["math", "语文", "art"]
    assert results(step) == {"1": [], "2": [], "3": ["math"]}
    assert step["reducers"][0]["output"]["notes"] == {"0": "setup()", "2": "cleanup()"}

    tab = visit(tour, "#job=2&key=2")
    assert journey(tab) == ["1", "1", "1", "1", "?", "?"]
    panel = tab.text_content("#follow")
    assert "After 3: the comparator returns 1." in panel
    assert f"Keys sort by Downwards.compare() ({place(TOUR, '// the sort order')})" in panel
    assert "never asked for this group" in panel


def test_a_job_with_no_reducer_ties_each_of_its_files_to_the_input(jobs):
    step = jobs[3]
    (mapper,) = step["mappers"]
    assert [(file["name"], file["lines"]) for file in mapper["files"]] == [("part-m-00000", 4), ("low-m-00000", 2)]
    assert sources(step)["ann"] == ["ann,math,90", "ann,math,70"]
    assert sources(step)["ann failed"] == ["ann,art,55"]
    assert rows([mapper], "output", key_number(step, "李雷")) == ["(null)"]
    assert [[step["keys"][key]["text"] for key in keys] for _, _, keys in mapper["part"]["rows"]] == [
        [line] for line in ("ann", "李雷", "bob", "ann", "bob failed", "ann failed")
    ]


def test_several_inputs_and_outputs_and_a_partitioner_that_reads_the_value(jobs, visit, tour):
    step = jobs[4]
    assert [(lane["program"], step["reads"][lane["source"]]["label"]) for lane in step["mappers"]] == [
        ("Marks", "the input"),
        ("Bonus", "job 3"),
    ]
    assert step["distinct_keys"] == 3
    low, high = (
        next(at for at, key in enumerate(step["keys"]) if (key["text"], key["reducer"]) == ("ann", reducer))
        for reducer in (0, 1)
    )
    assert rows(step["mappers"], "output", low) == ["Mark(points=55)"]
    assert rows(step["reducers"], "part", low) == ["ann\t55"]
    assert rows(step["reducers"], "output", high) == rows(step["reducers"], "part", high) == ["best\t360"]

    tab = visit(tour, "#job=4")
    tab.locator(".cell[data-stage=map] .row", has_text="55").click()
    tab.reload()
    panel = tab.text_content("#follow")
    assert f"ByPoints.getPartition() ({place(TOUR, '// the partition')}) returned 0." in panel
    assert "Other records with this key went to reducer 1." in panel
    assert tab.locator(".cell[data-stage=output] .file").all_text_contents() == ["part-r-00001", "best-r-00001"]


def test_what_cleanup_or_a_buffer_writes_is_tied_to_nothing(jobs, visit, tour):
    step = jobs[5]
    assert sources(step) == {"ann": [], "bob": [], "李雷": []}
    assert rows(step["reducers"], "part") == ["ann\t3", "bob\t2", "李雷\t1", "saw ann", "saw bob", "saw 李雷"]
    assert rows(step["reducers"], "part", key_number(step, "bob")) == ["bob\t2"]
    tab = visit(tour, "#job=5&key=bob")
    assert journey(tab) == ["?", "1", "1", "1", "1+", "1+"]
    assert "cleanup() wrote it after the last line, so mrlab cannot tell" in tab.text_content("#follow")
    assert "names: 3" in tab.text_content(".logs")


def test_a_loop_has_its_first_jobs_and_its_last_whatever_the_driver_renames(jobs, visit, tour):
    assert list(jobs) == [1, 2, 3, 4, 5, 6, 7, 10]
    assert [jobs[job]["reads"] for job in (6, 7, 10)] == [
        [{"label": "job 5", "tab": 4}],
        [{"label": "job 6", "tab": 5}],
        [{"label": "job 9", "tab": None}],
    ]
    assert [job for job, step in jobs.items() if step["java"]["in_result"]] == [10]
    assert results(jobs[10])["ann"] == ["ann\t96"]
    tab = visit(tour, "#job=6&key=bob")
    assert "jobs 8 to 9" in tab.text_content("#steps .skipped")
    assert "It ran 10 jobs, of which 1, 2, 3, 4, 5, 6, 7 and 10 are drawn." in tab.text_content("#loop")
    assert "In job 7: bob" in tab.text_content("#follow")


@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_every_stage_of_every_job_fits_the_window(visit, tour, size):
    tab = visit(tour, "#key=math", size)
    seen = set()
    while tab.text_content("#forward") != "Whole run":
        tab.keyboard.press("ArrowRight")
        seen.add(caption := tab.text_content("#caption"))
        assert "undefined" not in caption
        assert tab.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
    assert "Reduce. Hadoop's own reducer passes every record on as it is." in seen


def test_a_secondary_sort_groups_different_keys(tmp_path, visit):
    source = bundled_jobs()["balances-java"] / "Balances.java"
    (tmp_path / "in.csv").write_text("ann,2024-03-04,-2\nbo,2024-03-02,7\nann,2024-03-01,10\ncy,2024-03-01,1\n")
    page = mrlab.explain("balances-java", tmp_path / "in.csv", output=tmp_path / "p.html", keys=["ann"], reducers=3)
    (step,) = page_data(page)
    assert step["asked"] == [key_number(step, "ann\t2024-03-01")]
    assert step["heaviest"][0] == {"key": step["asked"][0], "records": 2}
    assert results(step)["ann\t2024-03-04"] == ["ann\t2024-03-01\t10.00", "ann\t2024-03-04\t8.00"]
    assert results(step)["bo\t2024-03-02"] == ["bo\t2024-03-02\t7.00"]

    tab = visit(page)
    assert [group.locator(".row").count() for group in tab.locator(".group").all()] == [1, 2, 1]
    panel = tab.text_content("#follow")
    assert f"AccountPartitioner.getPartition() ({place(source, 'Math.floorMod')}) returned 2." in panel
    assert f"AccountDay.compareTo() ({place(source, 'int byAccount')})" in panel
    assert f"The group has 2 records, since SameAccount.compare() ({place(source, 'one).account')})" in panel


def test_large_input_between_two_streaming_steps_has_exact_counts(tmp_path):
    chance = random.Random(1)
    lines = [f"K{int(chance.paretovariate(0.3))} K{int(chance.paretovariate(0.3))}" for _ in range(3000)]
    lines.insert(2500, "RARE")
    toml = """
        [[step]]
        mapper = "lower.py"
        reducers = 0
        [[step]]
        java = "WordCount.java"
        reducers = 2
        [[step]]
        mapper = "cat"
        reducer = "cat"
    """
    job = make_job(tmp_path / "job", toml, lower="import sys\nfor line in sys.stdin: print(line.lower(), end='')")
    (job / "WordCount.java").write_bytes((bundled_jobs()["wordcount-java"] / "WordCount.java").read_bytes())
    first, step, last = page_data(draw(tmp_path, job, "\n".join(lines) + "\n", follow=["rare"]))
    assert (first["read_by"], step["reads"], last["reads"]) == (
        ["step 2"],
        [{"label": "step 1", "tab": 0}],
        [{"label": "step 2", "tab": 1}],
    )
    words = [line.lower().split() for line in lines]
    counts = Counter(word for line in words for word in line)
    assert step["sampled"]
    assert step["distinct_keys"] == total(step["reducers"], "part") == len(counts) > len(step["keys"])
    assert [heavy["records"] for heavy in step["heaviest"]] == [count for _, count in counts.most_common(10)]
    assert step["asked"] == [key_number(step, "rare")]
    for number, key in enumerate(step["keys"]):
        word = key["text"]
        tallies = [sum(lane[at]["tally"].get(str(number), 0) for lane in step["mappers"]) for at in ("input", "output")]
        assert tallies == [sum(word in line for line in words), counts[word]]
        assert {word in line.split() for line in rows(step["mappers"], "input", number)} == {True}
        assert rows(step["reducers"], "part", number) == [f"{word}\t{counts[word]}"]


def test_a_failure_names_the_line_and_the_record_and_leaves_no_page(tmp_path):
    user = User(tmp_path, {})
    user.write({"in.csv": "ann,math,90\nbob,math,many\n"})
    done = user.mrlab("explain", str(TOUR), "in.csv", "--main", "Tour", status=1)
    assert "NumberFormatException" in done.stderr
    assert "bob,math,many" in done.stderr
    assert place(TOUR, ">= 60) {") in done.stderr
    assert not list(tmp_path.glob("*.html"))
