"""A file as people save it gives the clean file's result, or a message. No row vanishes silently."""

import re
from functools import cache

import pytest
from support.lesson_runs import DATA, pipe, run_on_text

import mrlab
from mrlab.model.errors import UsageError
from mrlab.model.failure import JobFailed

SAMPLES = {"sort-offset": "aa.txt", "weather": "tq.csv", "friends": "hy.csv", "recommend": "listens.tsv"}


def each_row(join):
    return lambda text: "".join(join(re.split("[,\t]", line)) + "\n" for line in text.splitlines())


SAVED = {
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r").rstrip(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "joined files": lambda text: text.replace("\n", "\n\ufeff"),
    "blank rows": lambda text: text.replace("\n", "\n\n  \n,,\n\t\n"),
    "Excel's separator line": lambda text: "sep=,\n" + text,
    "quoted": each_row(lambda fields: ",".join(f'"{field}"' for field in fields)),
    "quoted, with tabs": each_row(lambda fields: "\t".join(f'"{field}"' for field in fields)),
    "spaces": each_row(lambda fields: " " + " \t ".join(fields) + " "),
    "empty last column": each_row(lambda fields: "\t".join(fields) + "\t"),
    "semicolons": each_row("; ".join),
    "Chinese commas": each_row("，".join),
}


def sample(job):
    return (DATA / SAMPLES[job]).read_text(encoding="utf-8")


@cache
def clean_result(job):
    return mrlab.run(job, [DATA / SAMPLES[job]], on="local").lines


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("job", SAMPLES)
def test_the_result_is_the_clean_files(job, saved, tmp_path):
    assert run_on_text(job, tmp_path, SAVED[saved](sample(job))).lines == clean_result(job)


@pytest.mark.parametrize("saved", [name for name in SAVED if name not in ("CR", "UTF-16")])
@pytest.mark.parametrize(("job", "file"), [("join", "orders.csv"), ("pagerank", "links.csv"), ("kmeans", "points.csv")])
def test_the_first_mapper_writes_the_same_as_for_the_clean_file(job, file, saved):
    """The rounds that follow add nothing to this. CR and UTF-16 are decoded before any mapper sees them."""
    text = (DATA / file).read_text(encoding="utf-8")
    clean = pipe(job, text).stdout.splitlines()
    assert len(clean) >= 6
    assert [line.rstrip() for line in pipe(job, SAVED[saved](text)).stdout.splitlines()] == list(map(str.rstrip, clean))


@pytest.mark.parametrize(
    ("job", "line", "result"),
    [
        ("weather", "1949/10/1,2:05 PM,34", "1949-10-01\t34"),
        ("weather", "1949年10月1日，14：21：02，３４℃", "1949-10-01\t34"),
        ("weather", "1949-10-01 14:21:02\t34.0 °C", "1949-10-01\t34"),
        ("weather", "1949-10-01,14:21:02,-3.5℃", "1949-10-01\t-3.5"),
        ("weather", "1949-10-01;14:21:02;−3,50C", "1949-10-01\t-3.5"),
        ("weather", "1949-10-01,14:21:02,-0.0", "1949-10-01\t0"),
        ("weather", "1949-10-01,14:21:02,40c", "1949-10-01\t40"),
        ("sort-numeric", "12.0 a, b", "12\ta, b"),
        ("sort-numeric", '3 "no," she said', '3\t"no," she said'),
        ("friends", "tom\tZoe\u0308,mr\nZoë,tom", "mr:Zoë\t1"),
        ("friends", "user1,user2,user3", "user3:user2\t1"),
        ("recommend", "a\tHello, World\nb\tHello, World\nb\tx;y", "a\tx;y"),
        ("recommend", '"Lee; Ann",x,5\nb,x\nb,你好，世界', "Lee; Ann\t你好，世界"),
    ],
)
def test_spellings(job, line, result, tmp_path):
    assert run_on_text(job, tmp_path, line).lines == [result]


@pytest.mark.parametrize(
    ("job", "heading"),
    [
        ("sort-offset", "number\ttext"),
        ("weather", "日期,时间,温度"),
        ("friends", "Person,Friend 1,Friend 2"),
        ("friends", "姓名，好友"),
        ("friends", "Who knows whom"),
        ("friends", "student,classmate1,classmate2"),
        ("friends", "name,buddy_1,buddy_2,buddy_3"),
        ("friends", "学生，同学1，同学2"),
        ("friends", "source,target"),
        ("friends", "person:friends"),
        ("friends", "# Nodes: 7, edges: 12"),
        ("recommend", "listener,artist"),
        ("recommend", "userId,movieId,rating"),
        ("recommend", "用户ID\t商品ID"),
    ],
)
def test_a_heading_is_skipped_and_counted_wherever_it_stands(job, heading, tmp_path):
    outcome = run_on_text(job, tmp_path, f"{heading}\n{sample(job)}{heading}\n")
    assert outcome.lines == clean_result(job)
    assert outcome.counters["Input"] == {"Skipped lines": 2}


def test_buckets_counts_a_heading_once_though_it_reads_it_twice(tmp_path):
    assert run_on_text("sort-buckets", tmp_path, "title\n1 a\n").counters["Input"] == {"Skipped lines": 1}


def test_word_count_skips_nothing(tmp_path):
    assert run_on_text("wordcount", tmp_path, "\ufeffuser ,\r\n,").lines == [",\t2", "user\t1"]


@pytest.mark.parametrize(
    ("job", "line", "reason"),
    [
        ("sort-offset", "3.5\tx", "expected an integer"),
        ("sort-offset", "1,000\tx", "expected an integer"),
        ("sort-offset", "12abc", "expected an integer"),
        ("sort-offset", f"{10**20} x", "more than 20 digits"),
        ("weather", "01/02/1950,12:00:00,3c", "year-month-day"),
        ("weather", "1950-02-29,12:00:00,3c", "the calendar has no 1950-02-29"),
        ("weather", "1950-02-01,12:00:00,93F", "not a temperature in Celsius"),
        ("weather", "1950-02-01,12:00:00,NaN", "not a temperature in Celsius"),
        ("weather", "1950-02-01,12:00:00,34,5", "expected a date, a time and a temperature"),
        ("weather", "1950-02-01,12:00:00,", "expected a date, a time and a temperature"),
        ("weather", "1950-02-01,34,12", "expected a date, a time and a temperature"),
        ("weather", "Readings since 1949", "expected a date, a time and a temperature"),
        ("friends", ",tom,cat", "the first field is empty"),
        ("friends", 'tom,"cat', "not closed"),
        ("friends", 'tom,"c\tat"', "a tab or a control character"),
        ("recommend", "zhangsan", "expected a user in column 1 and an item in column 2"),
        ("recommend", "movieId,userId", "--columns 2,1"),
        ("recommend", "id,user,item", "--columns 2,3"),
        ("recommend", "\tsong\t5", "expected a user in column 1 and an item in column 2"),
        ("recommend", "lisi\ta\x01b", "a tab or a control character"),
    ],
)
def test_a_bad_line_fails_the_job_with_its_file_and_text(job, line, reason, tmp_path):
    with pytest.raises(JobFailed) as failed:
        run_on_text(job, tmp_path, f"{sample(job)}{line}\n")
    assert f"input.txt: cannot read {line!r}" in str(failed.value)
    assert reason in str(failed.value)
    assert "Traceback" not in str(failed.value)
    assert "--skip-lines" not in str(failed.value), "that option drops only a file's first lines"


def test_skip_lines_drops_a_title_with_digits(tmp_path):
    text = "Readings since 1949\n" + sample("weather")
    with pytest.raises(JobFailed, match="--skip-lines"):
        run_on_text("weather", tmp_path, text)
    assert run_on_text("weather", tmp_path, text, skip_lines=1).lines == clean_result("weather")


def test_gbk_is_refused_until_it_is_named(tmp_path):
    content = sample("recommend").encode("gbk")
    with pytest.raises(UsageError, match=r"(?s)input\.txt, line 1.*--encoding"):
        run_on_text("recommend", tmp_path, content)
    assert run_on_text("recommend", tmp_path, content, encoding="gbk").lines == clean_result("recommend")
