"""`mrlab grade`, as a teacher types it."""

import signal
import zipfile

import pytest
from support.classes import ASSIGNMENT, JOB, WRONG_JOB, read_csv, under, write, zipped


@pytest.fixture
def teacher(local_user):
    write(local_user.folder, under("count", ASSIGNMENT) | under("class/s1", JOB))
    return local_user


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("count class", "needs --output DIR"),
        ("count --output grades", "SUBMISSIONS is missing"),
        ("count class --output grades --handout copy", "take no SUBMISSIONS"),
        ("count class --output class/grades", "would lie in class"),
        ("count --handout copy --gradescope copy/a.zip", "must not lie in the handout"),
        ("class count --output grades", "is no assignment"),
    ],
)
def test_wrong_usage(teacher, words, message):
    done = teacher.mrlab("grade", *words.split(), status=2)
    assert (done.stdout, message in done.stderr) == ("", True)
    assert sorted(path.name for path in teacher.folder.iterdir()) == ["class", "count"]


def test_without_docker_it_refuses(teacher):
    done = teacher.mrlab("grade", "count", "class", "--output", "grades", status=1, PATH=str(teacher.folder))
    assert (done.stdout, "Docker" in done.stderr) == ("", True)
    assert not (teacher.folder / "grades").exists()


def test_an_assignment_alone_is_validated(teacher):
    assert teacher.mrlab("grade", "count").stdout == "count is valid: the solution gets all 10 marks in streaming.\n"


def test_a_handout_and_an_autograder(teacher):
    assert teacher.mrlab("grade", "count", "--handout", "copy", "--gradescope", "a.zip").stdout == "copy\na.zip\n"
    assert "run_autograder" in zipfile.ZipFile(teacher.folder / "a.zip").namelist()
    assert "is a copy for students" in teacher.mrlab("grade", "copy", "class", "--output", "grades", status=2).stderr


def test_a_wrong_assignment_is_not_handed_out(teacher):
    write(teacher.folder, {"count/solution/streaming/mapper.py": "raise SystemExit(3)"})
    teacher.mrlab("grade", "count", "--handout", "copy", "--gradescope", "a.zip", status=2)
    assert sorted(path.name for path in teacher.folder.iterdir()) == ["class", "count"]


@pytest.mark.cluster
def test_a_class_is_graded_whatever_it_hands_in(teacher):
    def job(mapper):
        return zipped(JOB | {"mapper.py": mapper})

    handed_in = {
        "2026001-正确.zip": zipped({"附件.zip": zipped(under("代码", JOB), gbk=True), "报告.docx": ""}, gbk=True),
        "2026002-错误.zip": zipped(WRONG_JOB),
        "2026003-循环.zip": job("while True: pass"),
        "2026004-洪水.zip": job("while True: print('x' * 9999)"),
        "2026005-文档.docx": zipped({"word/document.xml": ""}),
        "2026006-路径.zip": zipped(JOB | {"../../out.txt": ""}),
    }
    write(teacher.folder, {"班级.zip": zipped(handed_in, gbk=True)})
    done = teacher.mrlab("grade", "count", "班级.zip", "--output", "grades")
    assert done.stdout == "grades/grades.csv\ngrades/class.html\n"
    assert "[6/6]" in done.stderr
    rows = read_csv((teacher.folder / "grades" / "grades.csv").read_bytes())
    assert [row["student"] for row in rows] == [name.partition(".")[0] for name in handed_in]
    assert [(row["score"], row["status"]) for row in rows] == [
        ("10", "right"),
        ("0", "wrong"),
        *[("0", "cannot run")] * 4,
    ]
    for row in rows:
        page = (teacher.folder / "grades" / row["page"]).read_text(encoding="utf-8")
        assert [other["student"] for other in rows if other["student"] in page] == [row["student"]]
        assert "Only the solution" not in page


@pytest.mark.cluster
@pytest.mark.unix("sends SIGINT")
def test_ctrl_c_gives_no_mark_to_the_work_that_it_stopped(teacher):
    write(
        teacher.folder, {"count/assignment.toml": ASSIGNMENT["assignment.toml"].replace("seconds = 2", "seconds = 600")}
    )
    write(teacher.folder / "class" / "s2", JOB | {"mapper.py": "import time\ntime.sleep(500)"})
    with teacher.start("grade", "count", "class", "--output", "grades") as process:
        next(line for line in process.stderr if line.startswith("[1/2]"))
        process.send_signal(signal.SIGINT)
        assert "the same command goes on" in process.stderr.read()
    assert process.returncode == 130
    assert len(list((teacher.folder / "grades").rglob("*.json"))) == 2, "the batch, and the marks of s1"
    write(teacher.folder / "class" / "s2", JOB)
    assert "Kept the marks of 1 submission" in teacher.mrlab("grade", "count", "class", "--output", "grades").stderr
