"""The spreadsheets, and the folder that holds them."""

import pytest
from support.classes import made_up_book, made_up_grade, read_csv, write

from mrlab.course.marks import Fault
from mrlab.course.reports.folder import OutputFolder
from mrlab.course.reports.gradebook import Grade
from mrlab.course.reports.pages import page_names
from mrlab.course.reports.sheets import as_text, canvas_csv, grades_csv
from mrlab.course.reports.worksheet import read_worksheet
from mrlab.model.errors import MrlabError, UsageError


def test_grades_csv():
    book = made_up_book(
        made_up_grade("学生, 甲", id="007", late=True),
        made_up_grade("s2", passed=2),
        made_up_grade("=1+1", passed=0, ran=False, fault=Fault(title="No job.")),
        Grade(student="s4", error="Docker stopped."),
    )
    content = grades_csv(book, page_names(grade.student for grade in book.grades))
    assert content.decode().split("\r\n") == [
        "\ufeffstudent,score,max_score,status,fault,values,splits,reducers,combiner,id,late,page",
        '"学生, 甲",10,10,right,,5,2,2,1,007\t,yes,"students/学生, 甲.html"',
        "s2,7,10,wrong,Fault in reducers.,5,2,0,0,,,students/s2.html",
        "'=1+1,0,10,cannot run,No job.,0,0,0,0,,,students/=1+1.html",
        "s4,,10,not marked,Docker stopped.,,,,,,,",
        "",
    ]


@pytest.mark.parametrize("name", ["Student A", "O'Test-Name", "2026001-学生甲", "20260001", "may", "s1", "a=b", "e5"])
def test_an_ordinary_name_is_unchanged(name):
    assert as_text(name) == name


@pytest.mark.parametrize("name", ["=A1", "+A1", "-A1", "@SUM(A1)", " =A1", "＝A1"])
def test_no_formula_runs(name):
    assert as_text(name) == f"'{name}"
    assert as_text(f"a;{name}") == f"a;'{name}"


@pytest.mark.parametrize("name", ["0026001", "202600000001", "3-1", "1.10", "2e5", "MAR1", "1-mar", "true"])
def test_what_excel_would_read_as_a_number_or_a_date_stays_text(name):
    assert as_text(name) == f"{name}\t"


def test_canvas_csv_has_those_who_came_from_canvas_and_were_marked():
    book = made_up_book(
        made_up_grade("studenta", passed=1, platform="Canvas", id="123450000000000011"),
        made_up_grade("by e-mail"),
        Grade(student="studentc", platform="Canvas", id="13", error="Docker stopped."),
    )
    assert read_csv(canvas_csv(book)) == [
        {"Student": "studenta", "ID": "123450000000000011", "Section": "", "Word count": "5"}
    ]


def test_page_names_can_be_stored_everywhere_and_differ_in_more_than_case():
    names = page_names(["a", "A", "a (2)", "CON", "../x", "a?", "a*", ".."]).values()
    stems = [name.removeprefix("students/").removesuffix(".html") for name in names]
    assert stems == ["a", "A (2)", "a (2) (2)", "_CON", "_x", "a_", "a_ (2)", "_"]


ENGLISH = (
    '\ufeffIdentifier,"Full name","ID number",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Online text","Last modified (grade)","Feedback comments"\n'
    '"Participant 21","Student A",0071,Submitted,,100.00,Yes,"=A1\nmore",-,"- mine"\n'
    '"Participant 210","Student B",0072,"No submission",50.00,100.00,Yes,,-,\n'
)
MOODLE_BOOK = made_up_book(
    made_up_grade("Student A", passed=2, platform="Moodle", id="21"),
    made_up_grade("other", platform="学习通", id="210"),
)


def filled_in(tmp_path, text, participants=("21",)):
    return read_worksheet(write(tmp_path, {"sheet.csv": text}) / "sheet.csv", participants).filled_in(MOODLE_BOOK)


def test_moodle_s_worksheet_gets_scaled_grades_and_keeps_the_rest(tmp_path):
    expected = read_csv(ENGLISH.encode())
    expected[0] |= {"Grade": "70.00", "Online text": "'=A1\nmore"}
    assert read_csv(filled_in(tmp_path, ENGLISH)) == expected


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (
            "编号,姓名,系,学号,状态,成绩,最高分,可改,修改\n参与者21,甲,,26001,已提交,,20.00,是,-\n",
            "26001,已提交,14.00,20.00,是,-",
        ),
        ("ID;Name;Gruppe;Bewertung;Bestwertung;Datum\nTeilnehmer/in21;A;;1,00;15,00;-\n", "A;;10,50;15,00;-"),
    ],
)
def test_a_translated_worksheet(tmp_path, text, row):
    assert filled_in(tmp_path, text).decode().endswith(f"{row}\r\n")


@pytest.mark.parametrize(
    ("text", "participants", "message"),
    [
        (ENGLISH, [], "no submission has a name in Moodle's form"),
        (ENGLISH, ["2"], "None of the participants"),
        (ENGLISH.replace("100.00", "Pass"), ["21"], "no column of grades"),
        ("student,score\nsomeone,3\n", ["21"], "is not Moodle's worksheet"),
        ("", ["21"], "is not Moodle's worksheet"),
        (b"PK\x03\x04\xff", ["21"], "is not a CSV file in UTF-8"),
    ],
)
def test_a_wrong_worksheet_is_refused(tmp_path, text, participants, message):
    with pytest.raises(UsageError, match=message):
        filled_in(tmp_path, text, participants)


def write_reports(path, reports, assignment="count"):
    folder = OutputFolder(path)
    folder.check(assignment, reports)
    with folder.claimed(assignment, 7):
        return folder.write_reports(reports)


def test_reports_replace_only_those_that_are_as_mrlab_wrote_them(tmp_path):
    write(tmp_path, {"notes.txt": "mine"})
    write_reports(tmp_path, dict.fromkeys(["grades.csv", "students/gone.html", "students/edited.html"], b"old"))
    write(tmp_path, {"students/edited.html": "with a remark"})
    assert write_reports(tmp_path, {"grades.csv": b"new"}) == ["students/gone.html"]
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*.*")} == {
        "notes.txt": "mine",
        "grades.csv": "new",
    }
    assert [path.read_text() for path in tmp_path.glob("students/*")] == ["with a remark"]


@pytest.mark.parametrize(
    ("name", "assignment", "message"),
    [
        ("grades.csv", "count", "has changed since"),
        ("class.html", "count", "was not written by mrlab"),
        ("students", "count", "is a file"),
        ("notes.txt", "other", "has the grades for count"),
    ],
)
def test_nothing_of_the_teacher_s_is_overwritten(tmp_path, name, assignment, message):
    write_reports(tmp_path, {"grades.csv": b"old"})
    write(tmp_path, {name: "mine"})
    with pytest.raises(UsageError, match=message):
        write_reports(tmp_path, dict.fromkeys(["grades.csv", "class.html", "students/a.html"], b"new"), assignment)
    assert (tmp_path / name).read_text() == "mine"


def test_reports_that_were_half_replaced_are_still_known(tmp_path):
    write_reports(tmp_path, {"a.csv": b"old", "b.csv": b"old"})
    with pytest.raises(FileNotFoundError):
        write_reports(tmp_path, {"a.csv": b"new", "no/such/folder.csv": b"new", "b.csv": b"new"})
    write_reports(tmp_path, {"a.csv": b"newer", "b.csv": b"newer"})
    assert (tmp_path / "a.csv").read_text() == "newer"


def test_two_runs_cannot_share_a_folder(tmp_path):
    with OutputFolder(tmp_path).claimed("count", 1), pytest.raises(MrlabError, match="Another mrlab"):
        write_reports(tmp_path, {})
    assert OutputFolder(tmp_path).seed == 1


def test_a_saved_grade_comes_back_even_if_its_text_is_not_valid(tmp_path):
    folder, grade = OutputFolder(tmp_path), made_up_grade("s1", passed=1, notes=["\udcff"])
    with folder.claimed("count", 1):
        folder.save_grade("key", grade)
    assert folder.saved_grade("key") == grade
    assert folder.saved_grade("other") is None
