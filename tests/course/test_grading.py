"""A batch is kept, resumed and repeated. The tests' own jobs run without Docker here, in place of the sandbox."""

from contextlib import contextmanager

import pytest
from support.classes import ASSIGNMENT, JOB, WRONG_JOB, read_csv, under, write, zipped

import mrlab
from mrlab.course import grading
from mrlab.course.assignment import find_assignment
from mrlab.course.work import LocalWork


class Classroom:
    """Stands in for the sandbox too, and notes whose work is run."""

    capacity = 1

    def __init__(self, folder):
        self.folder = write(folder, under("count", ASSIGNMENT))
        self.run, self.errors = [], {}

    def hand_in(self, student, job):
        write(self.folder / "class" / student, job | {"student.txt": student})

    def grade(self, submissions="class", **options):
        self.run = []
        return mrlab.grade(self.folder / "count", self.folder / submissions, output=self.folder / "grades", **options)

    def sheet(self, name="grades.csv"):
        return read_csv((self.folder / "grades" / name).read_bytes())

    @contextmanager
    def work(self, path, setup):
        self.run.append("".join(file.read_text() for file in path.glob("student.txt")))
        if error := self.errors.get(self.run[-1]):
            raise error
        with LocalWork(path, setup, mrlab.Watcher()) as work:
            yield work

    def close(self):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


@pytest.fixture
def room(tmp_path, monkeypatch):
    room = Classroom(tmp_path)
    monkeypatch.setenv("MRLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(grading, "Sandbox", lambda *_: room)
    return room


def test_only_what_has_changed_is_marked_again(room):
    room.hand_in("s1", JOB)
    room.hand_in("s2", WRONG_JOB)
    first = room.grade()
    assert [(each.score, each.status) for each in first.grades] == [(10, "right"), (0, "wrong")]
    assert (room.grade(), room.run) == (first, [])

    room.hand_in("s2", JOB)
    second = room.grade()
    assert (room.run, second.seed, second.grades[1].score) == (["s2"], first.seed, 10)

    write(room.folder / "count", {"assignment.toml": ASSIGNMENT["assignment.toml"].replace("marks = 4", "marks = 0.5")})
    room.grade()
    assert room.run == ["s1", "s2"]
    assert [(row["score"], row["max_score"]) for row in room.sheet()] == [("6.5", "6.5")] * 2


def test_a_seed_repeats_a_batch_and_another_marks_it_anew(room):
    room.hand_in("s1", WRONG_JOB)
    first = room.grade(seed=0)
    assert (room.grade(seed=1).seed, room.run) == (1, ["s1"])
    (room.folder / "grades").rename(room.folder / "earlier")
    assert (room.grade(seed=0), room.run) == (first, ["s1"])


def test_an_interrupted_batch_goes_on_with_its_seed(room):
    def press_ctrl_c(grade, done, total):
        seeds.append(grade.marks.seed)
        raise KeyboardInterrupt

    seeds = []
    room.hand_in("s1", JOB)
    room.hand_in("s2", JOB)
    assignment, folders = find_assignment(str(room.folder / "count")), (room.folder / "class", room.folder / "grades")
    with pytest.raises(KeyboardInterrupt):
        grading.grade_class(assignment, *folders, watcher=mrlab.Watcher(), progress=press_ctrl_c)
    book = room.grade()
    assert (room.run, [book.seed], [each.score for each in book.grades]) == (["s2"], seeds, [10, 10])


def test_a_fault_of_the_machine_gives_no_zero_and_is_tried_again(room):
    room.hand_in("s1", JOB)
    room.hand_in("s2", JOB)
    room.hand_in("s3", {"report.docx": ""})
    room.errors = {"s1": mrlab.MrlabError("Docker stopped."), "s2": KeyError("a bug")}
    room.grade()
    assert [(row["score"], row["status"]) for row in room.sheet()] == [*[("", "not marked")] * 2, ("0", "cannot run")]
    del room.errors["s1"]
    assert [each.score for each in room.grade().grades] == [10, None, 0]


def test_canvas_and_moodle_get_their_sheets(room):
    write(room.folder, {"canvas.zip": zipped({"student_LATE_11_901_hw.zip": zipped(JOB)})})
    room.grade("canvas.zip")
    assert room.sheet("canvas.csv") == [{"Student": "student", "ID": "11", "Section": "", "Word count": "10"}]

    (room.folder / "grades").rename(room.folder / "earlier")
    sheet = {"sheet.csv": "Identifier,Status,Grade,Maximum\nParticipant 21,Submitted,,20.00\n"}
    write(room.folder / "moodle", under("Student_21_assignsubmission_file", JOB) | sheet)
    book = room.grade("moodle", worksheet=room.folder / "moodle" / "sheet.csv")
    assert [file.name for file in book.files] == ["grades.csv", "moodle.csv", "class.html"]
    assert (len(book.grades), room.sheet("moodle.csv")[0]["Grade"]) == (1, "20.00")


def test_a_solution_that_fails_is_refused_before_anyone_is_graded(room):
    room.hand_in("s1", JOB)
    write(room.folder / "count", {"solution/streaming/reducer.py": "raise SystemExit(3)"})
    with pytest.raises(mrlab.UsageError, match="solution"):
        room.grade()
    assert not room.run
    assert not (room.folder / "grades").exists()


def test_a_file_in_the_way_is_refused_before_anyone_is_graded(room):
    room.hand_in("s1", JOB)
    write(room.folder, {"grades/students/s1.html": "mine"})
    with pytest.raises(mrlab.UsageError, match="was not written by mrlab"):
        room.grade()
    assert not room.run
