"""The gallery's wrong jobs are flagged, their fixes pass, and docs/gallery.md shows both as they are.

UPDATE_GALLERY=1 rewrites the page's output and diffs.
"""

import difflib
import os
import re
import shlex

import pytest

from mrlab.checking.topics import TOPICS
from mrlab.cli import build_app
from mrlab.paths import LAB_HOME

FAULTS = [fault for topic in TOPICS for fault in topic.faults]
PAGE = LAB_HOME / "docs" / "gallery.md"
LESSON_OF = {
    "heading-by-position": "first-line-lost",
    "seen-in-mapper": "mapper-state",
    "months-apart": "group-split",
    "space-for-tab": "whole-line-key",
    "top-two": "per-reducer",
    "sorted-in-parts": "order-per-reducer",
    "join-order": "value-order",
    "unsorted-list": "list-order",
    "mrjob-first-value": "value-order",
    "average-of-averages": "combiner-partial",
    "counting-lines": "combiner-changes",
    "report-as-combiner": "combiner-format",
    "combiner-changes-key": "combiner-key",
    "idle-reducer": "idle-reducer",
    "empty-split": "empty-split",
    "set-order": "hash",
    "first-group": "first-group",
    "last-group": "last-group",
    "stops-reading": "stops-reading",
    "added-tab": "added-tab",
    "java-never-called": "overrides-nothing",
    "java-kept-writable": "kept-writable",
    "java-values-twice": "values-twice",
    "java-static-field": "static-field",
    "java-no-hash-code": "no-hash-code",
    "java-fields-swapped": "write-read-disagree",
    "java-reducer-as-combiner": "combiner-partial",
    "java-grouping-alone": "group-split",
    "java-negative-partition": "illegal-partition",
}
JOBS = [pytest.param(name, marks=[pytest.mark.cluster] if name.startswith("java-") else []) for name in LESSON_OF]

pytestmark = pytest.mark.usefixtures("warm_jvm")


@pytest.fixture
def shell(capsys, monkeypatch):
    """Runs a `mrlab` command line in the checkout, and gives its exit status and standard output."""
    monkeypatch.chdir(LAB_HOME)
    monkeypatch.setenv("COLUMNS", "100")

    def run(command):
        status = build_app()(shlex.split(command)[1:], standalone_mode=False)
        return status, capsys.readouterr().out

    return run


def assert_page_shows(name, language, content):
    page = PAGE.read_text(encoding="utf-8")
    block = re.search(rf"^## {name}\n.*?^```{language}\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)
    if os.environ.get("UPDATE_GALLERY"):
        PAGE.write_text(page[: block.start(1)] + content + page[block.end(1) :], encoding="utf-8")
    else:
        assert block[1] == content


def test_the_page_and_these_tests_have_every_pair():
    folders = {path.parent.name for path in (LAB_HOME / "gallery").glob("*/wrong")}
    assert folders == set(LESSON_OF)
    assert re.findall(r"^## (\S+)$", PAGE.read_text(encoding="utf-8"), re.MULTILINE) == list(LESSON_OF)


@pytest.mark.parametrize("name", JOBS)
def test_the_wrong_job_is_flagged_and_its_command_shows_it_until_it_is_fixed(name, shell):
    status, output = shell(command := f"mrlab check gallery/{name}/wrong")
    (title,) = re.findall(r"^\d+\. (.*)", output, re.MULTILINE)
    assert status == 1
    assert (LESSON_OF[name], title) in {(fault.name, fault.title) for fault in FAULTS}

    # Each version of Python draws its tracebacks differently.
    shown = r"(   It shows on .*?\n)\n(.*?\n)\n" if name != "java-never-called" else r"(   in .*?\n)\n(.*?\n)\n"
    lines, table = re.search(shown, output, re.DOTALL).groups()
    assert lines.count("\n") <= 4
    assert_page_shows(name, "console", f"$ {command}\n1. {title}\n\n{lines}\n{table}")

    again = re.search(r"See it again:\n +(.*)", output)[1]
    status, output = shell(again)
    assert status == 1
    assert table in output
    assert shell(again.replace("/wrong", "/fixed"))[0] == 0


@pytest.mark.parametrize("name", JOBS)
def test_the_fix_passes_with_no_warning(name, shell):
    status, output = shell(f"mrlab check gallery/{name}/fixed")
    assert status == 0
    assert output.endswith("\nPassed: the result is the same in every trial.\n")


@pytest.mark.parametrize("name", LESSON_OF)
def test_the_page_shows_what_the_fix_changes(name):
    def lines(side, file):
        path = LAB_HOME / "gallery" / name / side / file
        return path.read_text(encoding="utf-8").splitlines() if path.exists() else None

    diff = []
    for file in sorted({path.name for path in (LAB_HOME / "gallery" / name).glob("*/*") if path.is_file()}):
        wrong, fixed = lines("wrong", file), lines("fixed", file)
        if fixed is None:
            diff += [f"# {file} goes"]
        elif wrong != fixed:
            changes = list(difflib.unified_diff(wrong or [], fixed, n=1, lineterm=""))[2:]
            diff += [f"# {file}", *(line.rstrip() for line in changes if not line.startswith("@@"))]
    assert diff
    assert_page_shows(name, "diff", "\n".join(diff) + "\n")


def test_the_manual_shows_a_real_report_and_every_lesson(shell):
    manual = (LAB_HOME / "docs" / "check.md").read_text(encoding="utf-8")
    command, shown = re.search(r"```console\n\$ (.*?)\n(.*?)```", manual, re.DOTALL).groups()
    assert shell(command) == (1, shown)
    assert [fault.name for fault in FAULTS if f"`{fault.name}`" not in manual] == []
