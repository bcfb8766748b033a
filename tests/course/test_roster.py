"""A class's folder or zip is divided among its students."""

import os
import sys
import zipfile

import pytest
from support.classes import JAVA, JOB, MRJOB, under, write, zipped

from mrlab.course.submissions import CannotUnpack, open_class
from mrlab.model.errors import UsageError

BOTH = ["mapper.py", "reducer.py"]


@pytest.fixture(params=["folder", "zip", "wrapped folder", "wrapped zip", "zip in a zip"])
def download(request, tmp_path):
    """Gives a class's files in each form in which a teacher may have them."""

    def make(files):
        litter = {"__MACOSX/hw/._x": "", ".DS_Store": "", "Thumbs.db": ""}
        files = (under("hw 1", files) if "wrapped" in request.param else files) | litter
        if "folder" in request.param:
            return write(tmp_path / "class", files)
        content = zipped(files, gbk=True)
        content = zipped({"inner.zip": content}) if request.param == "zip in a zip" else content
        return write(tmp_path, {"class.zip": content}) / "class.zip"

    return make


@pytest.fixture
def read(tmp_path):
    """Returns each student's files, with their contents."""

    def read(path, **options):
        found = {}
        with open_class(path, **options) as submissions:
            for number, submission in enumerate(submissions):
                submission.copy_to(copy := tmp_path / f"copy{number}")
                files = sorted(filter(os.path.isfile, copy.rglob("*")))
                found[submission.student] = {file.relative_to(copy).as_posix(): file.read_bytes() for file in files}
        return found

    return read


def names(students):
    return {student: list(files) for student, files in students.items()}


def test_each_folder_archive_or_file_is_a_student(download, read):
    files = under("s.one", JOB) | {"s2.tar.gz": "", "s3.py": MRJOB, "s3.pdf": "", "s4.docx": "", "学生五.zip": ""}
    assert names(read(download(files))) == {
        "s.one": BOTH,
        "s2": ["s2.tar.gz"],
        "s3": ["s3.pdf", "s3.py"],
        "s4": ["s4.docx"],
        "学生五": ["学生五.zip"],
    }


def test_canvas(download, read):
    path = download(
        {
            "studenta_11_901_mapper-1.py": "",
            "studenta_11_902_reducer.py": "",
            "studentb_LATE_12_903_Count-2.java": JAVA,
            "studentb_13_904_my_work_2.zip": "",
            "studentc_14_text.html": "",
        }
    )
    assert names(read(path)) == {
        "studenta": BOTH,
        "studentb (12)": ["Count.java"],
        "studentb (13)": ["my_work_2.zip"],
        "studentc": ["text.html"],
    }
    with open_class(path) as submissions:
        assert [(each.platform, each.id, each.late) for each in submissions[:2]] == [
            ("Canvas", "11", False),
            ("Canvas", "12", True),
        ]


@pytest.mark.parametrize(
    ("uploads", "expected"),
    [
        ({"1_mapper.py": "old", "2_mapper-1.py": "new"}, {"mapper.py": b"new"}),
        ({"10_mapper.py": "new", "9_mapper.py": "old"}, {"mapper.py": b"new"}),
        (
            {"1_map-1.py": "a", "2_map-2.py": "b", "3_red-1.py": "c"},
            {"map-1.py": b"a", "map-2.py": b"b", "red-1.py": b"c"},
        ),
        ({"1_job-1.toml": "'m-1.py'", "2_m-1.py": "a"}, {"job.toml": b"'m-1.py'", "m-1.py": b"a"}),
    ],
    ids=["sent again", "same name", "steps", "named by the job"],
)
def test_canvas_numbers_come_off_only_if_they_are_canvas_s(tmp_path, read, uploads, expected):
    files = {f"student_11_{name}": text for name, text in uploads.items()}
    assert read(write(tmp_path / "class", files)) == {"student": expected}


def test_a_shared_prefix_with_numbers_is_not_taken_for_canvas(tmp_path, read):
    files = {"lab_1_2026001_a.zip": "", "lab_1_2026002_b.zip": ""}
    assert list(read(write(tmp_path / "class", files))) == ["lab_1_2026001_a", "lab_1_2026002_b"]


def test_moodle(download, read):
    path = download(
        under("Student A_21_assignsubmission_file", JOB)
        | {"Student A_21_assignsubmission_onlinetext_/onlinetext.html": ""}
        | under("学生乙_22_assignsubmission_file_", JOB)
        | {f"学生乙_23_assignsubmission_file_{name}": "" for name in ("wc_map.py", "wc_reduce.py")}
        | {"by e-mail.zip": ""}
    )
    assert names(read(path)) == {
        "by e-mail": ["by e-mail.zip"],
        "Student A": ["mapper.py", "onlinetext.html", "reducer.py"],
        "学生乙 (22)": BOTH,
        "学生乙 (23)": ["wc_map.py", "wc_reduce.py"],
    }


def test_xuexitong(download):
    with open_class(download({"0026001-学生甲.zip": zipped(JOB), "0026002-学生甲.zip": zipped(JOB)})) as submissions:
        assert [(each.student, each.id, each.platform) for each in submissions] == [
            ("0026001-学生甲", "0026001", "学习通"),
            ("0026002-学生甲", "0026002", "学习通"),
        ]


def test_the_sections_of_a_course_make_one_class(download, read):
    sections = {f"{n}班.zip": zipped({f"20260{n}{m}-学生.zip": "" for m in "12"}, gbk=True) for n in "12"}
    assert list(read(download(sections))) == ["2026011-学生", "2026012-学生", "2026021-学生", "2026022-学生"]


@pytest.mark.parametrize(
    "files",
    [
        under("only", JOB),
        under("only", under("code", JOB) | {"report/report.docx": ""}),
        under("only", {"Count.java": JAVA, "Map.java": "class Map {}"}),
        {"only.zip": zipped(under("hw", JOB))},
        under("only", JOB | {"2026001-报告.docx": ""}),
        {"only.zip": "broken"},
        {"only.zip": zipped({"no name": ""}).replace(b"no name", b"\0o name")},
    ],
)
def test_a_class_of_one_is_not_taken_for_a_wrapper(tmp_path, read, files):
    assert list(read(write(tmp_path / "class", files))) == ["only"]


def test_two_pieces_of_work_under_one_name_stay_apart(tmp_path, read):
    assert list(read(write(tmp_path / "class", under("s", JOB) | {"s.zip": ""}))) == ["s", "s.zip"]


def test_a_stray_mapper_does_not_stop_a_class(tmp_path, read):
    files = under("s1", JOB) | under("s2", JOB) | {"mapper.py": ""}
    assert list(read(write(tmp_path / "class", files))) == ["mapper", "s1", "s2"]


def test_an_empty_folder_is_a_student(tmp_path, read):
    write(tmp_path, {"class.zip": zipped({"s1/": "", "s2/mapper.py": ""})})
    assert names(read(tmp_path / "class.zip")) == {"s1": [], "s2": ["mapper.py"]}
    (tmp_path / "class" / "s1").mkdir(parents=True)
    with open_class(tmp_path / "class") as submissions:
        assert [each.student for each in submissions] == ["s1"]


def test_the_teacher_s_own_files_are_no_students(tmp_path, read):
    folder = write(
        tmp_path / "class", under("s1", JOB) | under("s2", JOB) | {"sheet.csv": "", "task/solution/m.py": ""}
    )
    assert list(read(folder, left_out=[folder / "sheet.csv", folder / "task"])) == ["s1", "s2"]


def test_names_that_windows_cannot_store(tmp_path, read):
    files = {'s1/what?"<now>.txt': "1", "s1/dot./a:b": "2", f"s1/{'长' * 200}.txt": "3", "s1/what*||now|.txt": "4"}
    write(tmp_path, {"class.zip": zipped(files | under("s2", JOB))})
    assert read(tmp_path / "class.zip")["s1"] == {
        "dot_/a_b": b"2",
        "what___now_ (2).txt": b"4",
        "what___now_.txt": b"1",
        f"{'长' * 36}….txt": b"3",
    }


def test_one_student_s_bad_path_or_damage_harms_no_other(tmp_path):
    files = {"s1/../../../out.txt": "", "../out.txt": "", "s2/mapper.py": "to be damaged", "s3/mapper.py": ""}
    write(tmp_path, {"class.zip": zipped(files, compression=zipfile.ZIP_STORED).replace(b"to be", b"it is")})
    (scratch := tmp_path / "a" / "b").mkdir(parents=True)
    with open_class(tmp_path / "class.zip") as (first, second, third):
        with pytest.raises(CannotUnpack, match="leads out"):
            first.copy_to(scratch / "1")
        with pytest.raises(CannotUnpack, match="CRC"):
            second.copy_to(scratch / "2")
        third.copy_to(scratch / "3")
    assert not list(tmp_path.rglob("out.txt"))


@pytest.mark.unix("links, pipes, and names that are no text")
def test_an_unzipped_folder_with_links_a_pipe_and_gbk_bytes(tmp_path, read):
    solution = write(tmp_path / "solution", JOB)
    (folder := tmp_path / "class" / "s1").mkdir(parents=True)
    (folder / "mapper.py").symlink_to(solution / "mapper.py")
    (folder / "code").symlink_to(solution)
    os.mkfifo(folder / "reducer.py")
    (folder.parent / "s2").symlink_to(solution)
    # macOS stores only names that are text.
    name = os.fsdecode("学生丙".encode("gbk")) if sys.platform == "linux" else "学生丙"
    write(folder.parent / name, JOB)
    assert names(read(folder.parent)) == {"s1": [], "s2": [], "学生丙": BOTH}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "There is no folder or file"),
        ({"class/.DS_Store": ""}, "holds no submission"),
        (under("class", JOB), "is one job and not a class"),
        ({"class": "Rar!"}, "cannot be read as a zip"),
    ],
)
def test_what_is_no_class_is_refused(tmp_path, read, files, message):
    with pytest.raises(UsageError, match=message):
        read(write(tmp_path, files) / "class")
