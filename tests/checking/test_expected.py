"""An expected result as people save it."""

import pytest
from support.check_jobs import job, lessons

from mrlab.checking import Options
from mrlab.checking.checker import check_job
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError

# The shuffle does all its work, so that no process is started.
SORT = job("cat", None, "tea\t2.5\n茶\t1\nsalt\n", reducers=1)
CLEAN = "salt\t\ntea\t2.5\n茶\t1\n"


def compared(tmp_path, content, **options):
    (tmp_path / "answer.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return SORT.check(tmp_path, expect=tmp_path / "answer.txt", **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "\nsalt\ntea\t2.50  \n\n茶\t1",
        "salt\ntea     2.5\n茶    1\n",
    ],
)
def test_every_way_of_saving_it_passes(content, tmp_path):
    report = compared(tmp_path, content, ordered=True)
    assert report.passed
    assert (report.checks[-1].topic, report.checks[-1].status) == ("expected", "passed")


def test_a_folder_of_part_files(tmp_path):
    (tmp_path / "out").mkdir()
    for name, content in {"part-00000": "茶\t1\nsalt", "part-00001": "tea\t2.5\n", ".hidden": "x"}.items():
        (tmp_path / "out" / name).write_text(content, encoding="utf-8")
    assert SORT.check(tmp_path, expect=tmp_path / "out").passed


def test_the_rows_that_differ_are_marked(tmp_path):
    finding = compared(tmp_path, CLEAN.replace("2.5", "2.6") + "milk\t3\n").findings[0]
    marked = [[row.text for row in run.rows if row.differs] for run in finding.runs]
    assert (finding.lesson, marked) == ("wrong-answer", [["tea\t2.6", "milk\t3"], ["tea\t2.5"]])


def test_order_and_separators_are_named_when_they_are_all_that_differs(tmp_path):
    assert "their order is not" in compared(tmp_path, "tea\t2.5\n茶\t1\nsalt", ordered=True).findings[0].explanation
    assert "only in the separators" in compared(tmp_path, "salt\ntea,2.5\n茶,1").findings[0].explanation


def test_a_file_that_is_missing_or_not_utf8_is_refused(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        SORT.check(tmp_path, expect=tmp_path / "none.txt")
    with pytest.raises(UsageError, match=r"answer\.txt, line 3, is not UTF-8"):
        compared(tmp_path, CLEAN.encode("gbk"))


def test_the_jobs_own_file_is_for_its_sample_with_no_arguments(tmp_path):
    folder = SORT.write(tmp_path / "job")
    (folder / "expected.txt").write_text("something else\n")
    (tmp_path / "other.txt").write_text("a\t1\n")
    for asked in {}, {"inputs": [folder / "input.txt"]}:
        assert lessons(check_job(Request(job=folder, **asked), Options())) == [("wrong-answer", None)]
    for asked in {"inputs": [tmp_path / "other.txt"]}, {"arguments": ["--top=3"]}, {"skip_lines": 1}:
        report = check_job(Request(job=folder, **asked), Options())
        assert report.passed
        assert "expected.txt was left out" in report.notes[0]


def test_large_input_is_sampled_but_compared_whole(tmp_path):
    lines = [f"{number}\tx\n" for number in range(5000)]
    (tmp_path / "large.txt").write_text("".join(lines))
    (tmp_path / "answer.txt").write_text("".join(lines).replace("\n1234\tx", "\n1234\ty"))
    report = SORT.check(tmp_path, tmp_path / "large.txt", expect=tmp_path / "answer.txt", sample=40)
    assert (report.checked_lines, report.input_lines) == (40, 5000)
    assert "a sample: 40 of 5,000 lines" in report.notes[0]
    assert [[row.text for row in run.rows] for run in report.findings[0].runs] == [["1234\ty"], ["1234\tx"]]
