"""The pages of `mrlab grade`, in Chromium."""

import pytest
from support.browser import chromium
from support.classes import made_up_book, made_up_grade, write

from mrlab.checking.report import Row
from mrlab.course.marks import Example, Fault
from mrlab.course.reports.gradebook import Grade
from mrlab.course.reports.pages import class_page, page_names, student_page
from mrlab.model.failure import Failure, Record

MARKUP = '<img src="x" id="injected">#%20&amp;'
ROWS = [Row(text=MARKUP, differs=True)]
BOOK = made_up_book(
    *(made_up_grade(f"学生{number:02}", passed=min(number % 6, 4)) for number in range(12)),
    made_up_grade("Long" * 40, passed=1),
    made_up_grade(
        MARKUP,
        passed=0,
        notes=[MARKUP],
        fault=Fault(
            title=MARKUP,
            detail=f"`{MARKUP}`",
            advice=MARKUP,
            example=Example(input={MARKUP: [MARKUP], "b": []}, input_count=1, expected=ROWS, result=ROWS),
        ),
    ),
    made_up_grade(
        "crashed",
        passed=0,
        ran=False,
        fault=Fault(
            title="The job failed.",
            failure=Failure(cause=MARKUP, advice="Mend it.", record=Record(MARKUP, "line 1"), error_output=MARKUP * 20),
        ),
    ),
    Grade(student="unlucky", error="Docker stopped."),
)
PAGES = page_names(grade.student for grade in BOOK.grades)


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    pages = {PAGES[grade.student]: student_page(BOOK.title, grade) for grade in BOOK.grades if grade.marks}
    folder = write(tmp_path_factory.mktemp("grades"), pages | {"class.html": class_page(BOOK, PAGES)})
    with chromium() as browser:
        tab = browser.new_page()
        tab.show = lambda name: tab.goto((folder / name).as_uri())
        yield tab


def texts(tab, selector):
    return [" ".join(text.split()) for text in tab.locator(selector).all_inner_texts()]


def test_the_class_s_page_counts_marks_and_faults(tab):
    tab.show("class.html")
    assert texts(tab, ".tiles p") == ["5.8 mean", "7 median", "4 right", "10 wrong", "1 cannot be run"]
    assert texts(tab, ".spread li") == ["4 0", "3 5", "2 7", "2 9", "4 10"]
    assert texts(tab, ".criteria .figure") == ["11 of 15", "8 of 15", "6 of 15", "4 of 15"]
    assert texts(tab, ".faults > li")[0] == "3 Fault in splits. splits"
    assert texts(tab, ".students tr")[-1] == "unlucky not marked Docker stopped."


def test_a_student_s_page_has_their_own_marks_and_nothing_of_the_class(tab):
    tab.show(PAGES["学生01"])
    assert texts(tab, ".score") == ["5 / 10"]
    assert texts(tab, ".outcome") == ["passed", "failed", "not tried", "not tried"]
    assert [sign.get_attribute("data-sign") for sign in tab.locator(".result .sign").all()] == ["→", "·"]
    assert not any(secret in tab.content() for secret in ("学生02", "class.html", str(BOOK.seed)))


@pytest.mark.parametrize("student", [MARKUP, "crashed", "Long" * 40], ids=["markup", "crash", "long"])
def test_each_name_leads_to_its_page_where_text_stays_text_and_fits_a_phone(tab, student):
    def is_sound():
        return tab.evaluate("!document.querySelector('img') && document.documentElement.scrollWidth <= innerWidth")

    tab.set_viewport_size({"width": 360, "height": 700})
    tab.show("class.html")
    assert is_sound()
    with tab.expect_navigation():
        tab.locator(".students").get_by_role("link", name=student, exact=True).click()
    assert texts(tab, "h1") == [student]
    assert is_sound()
    tab.set_viewport_size({"width": 1280, "height": 720})


def test_backticks_in_a_message_become_code(tab):
    tab.show(PAGES[MARKUP])
    assert texts(tab, ".fault code") == [MARKUP]


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_a_page_follows_the_system_s_colours(tab, scheme, is_dark):
    tab.emulate_media(color_scheme=scheme)
    tab.show("class.html")
    red = tab.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
    assert (red < 128) == is_dark
