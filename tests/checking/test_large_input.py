"""Faults that large input hides, and input that is large in an unusual way."""

import json
import subprocess

import pytest
from support.check_jobs import SUM, WORD_MAPPER, each_group, each_line, job, lessons, replay, script

import mrlab

MOST = each_group("out(key, max(map(int, values)))")


def table(rows):
    """No line near a likely cut has the largest amount of its shop."""
    return "shop,amount\n" + "".join(
        f"s{number % 3},{999 if number in (10, 11, 12) else 1}\n" for number in range(rows)
    )


LOSES_A_LINE = {
    "before a maximum": job(each_line("out(*line.split(','))", "next(sys.stdin, None)"), MOST, table(5000)),
    "before a rare filter": job(
        each_line("if line == 's2,999': out(*line.split(','))", "sys.stdin.readline()"), SUM, table(1500)
    ),
    "before a threshold": job(
        each_line("out(line[:2], 1)", "sys.stdin.readline()"),
        each_group("if len(rows) > 50: out(key, 'large')"),
        table(400),
    ),
}


@pytest.mark.parametrize("name", LOSES_A_LINE)
def test_a_lost_first_line_is_found_among_many(name, tmp_path):
    report = LOSES_A_LINE[name].check(tmp_path)
    assert lessons(report) == [("first-line-lost", 1)]
    assert report.findings[0].input_count == 2
    assert lessons(replay(report.findings[0])) == [("first-line-lost", 1)]


def test_a_reducer_that_stops_reading_is_found_on_the_sample_and_fails_the_real_run(tmp_path):
    first_three = script("for _, line in zip(range(3), sys.stdin): print(line, end='')")
    numbers = "".join(f"{number:09}\tx\n" for number in range(60_000))
    assert lessons(job("cat", first_three, numbers, reducers=1).check(tmp_path)) == [("stops-reading", 1)]
    with pytest.raises(mrlab.JobFailed, match=r"(?i)broken pipe"):
        mrlab.run(tmp_path / "job", on="local")


def test_one_long_line_is_sampled_and_still_compared_whole(tmp_path):
    (tmp_path / "answer.txt").write_text("cat\t20000\n茶\t20000\n", encoding="utf-8")
    counting = job(WORD_MAPPER, SUM, "cat 茶 " * 20_000)
    report = counting.check(tmp_path, sample=100, expect=tmp_path / "answer.txt")
    assert (report.findings, report.checks[-1].status) == ([], "passed")
    assert "only the start of each long line" in report.notes[0]
    assert (report.checks[0].topic, report.checks[0].status) == ("splits", "skipped")

    counting.steps[0]["reducer"] = script("out('words', sum(1 for _ in sys.stdin))")
    (finding,) = counting.check(tmp_path, sample=100).findings
    assert 500 < int(finding.runs[0].rows[0].text.split()[1]) < 1000


def test_a_long_line_stays_whole_for_a_job_that_needs_all_of_it(tmp_path):
    parses = each_line("out('items', len(json.loads(line)))", "import json")
    report = job(parses, SUM, json.dumps(list(range(9000)))).check(tmp_path, sample=100)
    assert (report.findings, report.notes) == ([], [])


def test_a_mapper_is_told_the_same_file_name_as_in_a_run(tmp_path):
    naming = job(each_line("out(os.environ['mapreduce_map_input_file'], 1)"), SUM, {"a.txt": "x\ny\n", "b.txt": "z\n"})
    (tmp_path / "answer.txt").write_text(mrlab.run(naming.write(tmp_path / "job"), on="local").text, encoding="utf-8")
    report = naming.check(tmp_path, expect=tmp_path / "answer.txt")
    assert (report.findings, report.checks[-1].status) == ([], "passed")


@pytest.mark.parametrize(
    ("lesson", "most"), [("wordcount", 110), ("mrjob-topn", 50), ("kmeans", 160), ("pagerank", 210)]
)
def test_a_check_starts_few_processes(lesson, most, monkeypatch):
    started = []
    start = subprocess.Popen.__init__

    def counting(self, words, *arguments, **keywords):
        started.append(words)
        start(self, words, *arguments, **keywords)

    monkeypatch.setattr(subprocess.Popen, "__init__", counting)
    assert mrlab.check(lesson, timeout=60).passed
    assert 20 < len(started) <= most
