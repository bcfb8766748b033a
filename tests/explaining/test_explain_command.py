"""The command: where it writes, what it refuses, and when it opens a browser."""

import os
import sys

import pytest
from support.explained import draw, make_job, page_data, rows
from support.user import User

from mrlab.explaining import browser
from mrlab.markers import is_page
from mrlab.model.errors import UsageError


@pytest.fixture
def user(tmp_path):
    return User(tmp_path, {})


def test_the_default_page_and_the_shared_options(user):
    user.write({"job/mapper.py": "import sys\nfor line in sys.stdin: print(line.strip(), sys.argv[1], sep='\\t')"})
    user.write({"in.txt": "标题\n你好\n".encode("gbk")})
    options = ["--encoding", "gbk", "--skip-lines", "1", "--reducers", "2", "--key", "absent"]
    done = user.mrlab("explain", "./job", "in.txt", *options, "--", "argument")
    assert done.stdout == "job-explained.html\n"
    assert "No mapper wrote the key 'absent'" in done.stderr
    (step,) = page_data(user.folder / "job-explained.html")
    assert len(step["reducers"]) == 2
    assert rows(step["reducers"], "part") == ["你好\targument"]


def test_a_failed_job_reads_as_under_run_and_leaves_no_page(user):
    user.write({"job/mapper.py": "import sys\nfor line in sys.stdin: print(int(line))", "in.txt": "1\nx\n"})
    explained = user.failure("explain", "./job", "in.txt")
    assert explained["screen"] == user.failure("run", "./job", "in.txt", "--on", "local")["screen"]
    assert "ValueError" in explained["screen"]
    assert not list(user.folder.glob("*.html"))


def test_it_replaces_its_own_page_and_no_other_file(tmp_path):
    job = make_job(tmp_path / "job")
    draw(tmp_path, job, "first\n")
    page = draw(tmp_path, job, "second\n")
    assert rows(page_data(page)[0]["mappers"], "input") == ["second"]
    assert is_page(page)
    for content in (page.read_bytes() + b"<p>My notes</p>", b"<!doctype html>\n<p>Mine</p>", b""):
        page.write_bytes(content)
        with pytest.raises(UsageError, match="did not write it or it has changed"):
            draw(tmp_path, job, "third\n")
        assert page.read_bytes() == content
    assert not is_page(page)


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("in", "is a folder"),
        ("job/mapper.py/page.html", "cannot be written"),
        ("page.txt", "as a page"),
        ("in/page.html", "part of the input"),
    ],
)
def test_a_wrong_output_is_refused_before_the_job_runs(user, output, reason):
    user.write({"job/mapper.py": "raise SystemExit(1)", "in/a.txt": "a\n"})
    assert reason in user.mrlab("explain", "./job", "in", "--output", output, status=2).stderr


def test_a_page_in_the_jobs_folder_is_not_shipped(tmp_path):
    job = make_job(tmp_path / "job", "", mapper="import glob\nfor name in glob.glob('*.html'): print(name)")
    (job / "template.html").write_text("<p>The job's own</p>")
    draw(job, job, "a\n")
    assert set(rows(page_data(draw(job, job, "a\n"))[0]["reducers"], "part")) == {"template.html\t"}


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Calls `open_page` among stand-ins for a graphical and a text browser, and says which of them started."""
    if sys.platform != "linux":
        pytest.skip("the stand-ins are found by Linux's rules")
    for name in ("firefox", "lynx"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {name} >> '{tmp_path}/started'\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "started").touch()
    start, children = browser.subprocess.Popen, []
    monkeypatch.setattr(browser.subprocess, "Popen", lambda *a, **k: children.append(start(*a, **k)))

    def attempt(terminal=True, graphical=True, **variables):
        if not graphical:
            (tmp_path / "firefox").unlink()
        monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path), "TERM": "xterm", **variables})
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        browser.open_page(tmp_path / "page.html")
        for child in children:
            child.wait()
        return (tmp_path / "started").read_text().split()

    return attempt


@pytest.mark.parametrize(
    ("circumstances", "expected"),
    [
        ({"DISPLAY": "stand-in"}, ["firefox"]),
        ({"DISPLAY": "stand-in", "BROWSER": "lynx"}, ["firefox"]),
        ({"DISPLAY": "stand-in", "graphical": False}, []),
        ({"DISPLAY": "stand-in", "terminal": False}, []),
        ({}, []),
    ],
)
def test_only_a_graphical_browser_is_opened_and_only_from_a_terminal(opened, circumstances, expected):
    assert opened(**circumstances) == expected
