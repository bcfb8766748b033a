"""A streaming script that is named by its full path travels with the job."""

import runpy
import tempfile
from pathlib import Path

import pytest
from support.cluster import CHECKOUT

pytestmark = pytest.mark.unix("the script runs in the lab, on its paths")

with_scripts_shipped = runpy.run_path(CHECKOUT / "hadoop/libexec/handouts/ship_scripts.py")["with_scripts_shipped"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words").mkdir()
    for name, text in {
        "map.py": "import sys",
        "old.py": "print 'Python 2'",
        "a b,c.txt": "",
        "uses.py": "import words.stems",
        "words/__init__.py": "",
        "words/stems.py": "import map",
    }.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("typed", "submitted"),
    [
        ("-mapper|@/map.py", "-files|file://@/map.py|-mapper|./map.py"),
        ("-mapper|@/old.py|-combiner|@/old.py", "-files|file://@/old.py|-mapper|./old.py|-combiner|./old.py"),
        ("-file|map.py|-mapper|python @/map.py -v", "-file|map.py|-mapper|python ./map.py -v"),
        ("-files|old.py|-reducer|@/map.py", "-files|old.py,file://@/map.py|-reducer|./map.py"),
        ("-mapper|/bin/cat|-reducer|/usr/bin/env sed /x/d|-input|@/map.py", None),
        ("-mapper|@/missing.py|-reducer|map.py|-files", None),
    ],
)
def test_the_rewritten_arguments(folder, typed, submitted):
    arguments = typed.replace("@", str(folder)).split("|")
    assert "|".join(with_scripts_shipped(arguments)).replace(str(folder), "@") == (submitted or typed)


@pytest.mark.parametrize(("file", "name"), [("a b,c.txt", "a_b_c.txt"), ("map.py", "1-map.py")])
def test_a_name_that_is_odd_or_taken_is_replaced(folder, file, name, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    _, files, *rest = with_scripts_shipped(["-files", "old.py#map.py", "-mapper", f"cat '{folder}/{file}'"])
    link = Path(files.removeprefix("old.py#map.py,file://"))
    assert (link.name, link.resolve()) == (name, folder / file)
    assert rest == ["-mapper", f"cat './{name}'"]


def test_the_modules_that_a_script_imports_go_with_it(folder):
    _, files, *rest = with_scripts_shipped(["-mapper", f"{folder}/uses.py"])
    assert sorted(entry.rpartition("/")[2] for entry in files.split(",")) == ["map.py", "uses.py", "words"]
    assert rest == ["-mapper", "./uses.py", "-cmdenv", "PYTHONPATH=."]
