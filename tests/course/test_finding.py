"""The job is found among a student's files, and nothing that they hand in does harm."""

import os
import threading
from concurrent.futures import CancelledError

import pytest
from support.classes import JAVA, JOB, MRJOB, tarred, under, write, zipped

from mrlab.course.submissions import files as limits
from mrlab.course.submissions import find_job_in, find_job_with_limits, fingerprint, search_process

WORD = zipped({"word/document.xml": "<w/>"})
OTHER_JOB = JOB | {"mapper.py": "import sys\nsys.stdin.read()\n"}


@pytest.fixture
def find(tmp_path):
    def find(files, starters=()):
        found = find_job_in(write(tmp_path / "a" / "b" / "copy", files), starters)
        assert "copy" not in repr(found)
        return found

    return find


def encrypted(files):
    content = bytearray(zipped(files))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


def nested(times):
    return JOB if not times else {"again.zip": zipped(nested(times - 1))}


@pytest.mark.parametrize(
    ("files", "job"),
    [
        (JOB | under("old", OTHER_JOB), "."),
        (under("hw/code/final", JOB) | {"hw/report.docx": WORD, "hw/plot.py": ""}, "hw/code/final"),
        ({"作业.zip": zipped({"附件.zip": zipped(under("代码", JOB), gbk=True)}, gbk=True)}, "作业.zip/附件.zip/代码"),
        ({"hw.zip": zipped(under("hw", JOB) | under("__MACOSX/hw", OTHER_JOB))}, "hw.zip/hw"),
        ({"hw.zip": zipped({f"hw\\{name}": text for name, text in JOB.items()})}, "hw.zip/hw"),
        ({"hw.tar.gz": tarred(under(".", JOB))}, "hw.tar.gz"),
        ({"renamed.rar": zipped(JOB)}, "renamed.rar"),
        ({"hw.zip": zipped(under("hw", JOB) | under("venv/lib", OTHER_JOB))}, "hw.zip/hw"),
        (under("hw", JOB) | {"hw.zip": zipped(JOB)}, "hw"),
        (under("hw", JOB) | {"data.rar": "Rar!\x1a\x07"}, "hw"),
        ({"student.py": MRJOB}, "."),
        ({"hw/p/pom.xml": "<project/>", "hw/p/src/main/java/Count.java": JAVA, "hw/report.pdf": ""}, "hw/p"),
        ({"hw/a/b/Count.java": f"package a.b;\n{JAVA}", "hw/a/c/Map.java": "package a.c; class Map {}"}, "hw"),
        ({"hw/driver/Count.java": JAVA, "hw/maps/Map.java": "class Map {}"}, "hw"),
        ({"hw/code/Count.java": JAVA, "hw/count.jar": zipped({})}, "hw/code"),
        ({"hw/job.toml": '[[step]]\njava = "code"', "hw/code/Count.java": JAVA}, "hw"),
    ],
)
def test_the_job_is_found(find, files, job):
    found = find(files)
    assert (found.job, found.fault) == (job, None)
    assert found.notes[0].startswith("Read ")


def test_a_lone_java_file_takes_the_name_of_its_class(tmp_path):
    assert find_job_in(write(tmp_path, {"2026001-学生.java": JAVA})).job == "."
    assert os.listdir(tmp_path) == ["Count.java"]


def test_a_starter_that_was_not_touched_is_no_second_job(tmp_path, find):
    starter = fingerprint(write(tmp_path / "starter", {"count.py": MRJOB}))
    files = {"starter/mrjob/count.py": MRJOB.replace("\n", "\r\n")} | under("starter/streaming", JOB)
    assert find(files, [starter]).job == "starter/streaming"


@pytest.mark.parametrize(
    ("files", "title", "detail"),
    [
        (under("v1", JOB) | under("v2", OTHER_JOB), "not clear", "each of v1 and v2"),
        (under("py", JOB) | {"java/Count.java": JAVA}, "not clear", "each of py and java"),
        ({"hw/a_map.py": "", "hw/b_map.py": ""}, "not clear", "mappers: a_map.py, b_map.py"),
        ({"Count.java": JAVA, "Two.java": JAVA.replace("Count", "Two")}, "not clear", "Count\n  Two"),
        (JOB | {"job.toml": "mapper = "}, "job.toml has a mistake", "job.toml is not valid TOML"),
        ({"report.docx": WORD}, "holds no job", "only report.docx"),
        ({"hw.zip": zipped({f"{n}.txt": "" for n in range(30)})}, "holds no job", "and 18 more"),
        ({"hw.rar": "Rar!\x1a\x07"}, "cannot be unpacked", "hw.rar is a RAR archive"),
        ({"hw.zip": b"7z\xbc\xaf\x27\x1c"}, "cannot be unpacked", "hw.zip is a 7-Zip archive"),
        ({"hw.zip": encrypted(JOB)}, "cannot be unpacked", "hw.zip needs a password"),
        ({"hw.zip": zipped(JOB)[:-30]}, "cannot be unpacked", "not a zip file"),
        ({"hw.zip": b""}, "cannot be unpacked", "not a zip file"),
        ({"hw.tgz": tarred(JOB)[:-60]}, "cannot be unpacked", "hw.tgz cannot be unpacked"),
        ({"hw.zip": zipped({"a": "", "a/b/c": ""})}, "cannot be unpacked", "hw.zip cannot be unpacked"),
        (nested(8), "cannot be unpacked", "lies within 5 other archives"),
    ],
)
def test_what_is_not_one_job_is_named(find, files, title, detail):
    found = find(files)
    assert found.job is None
    assert title in found.fault.title
    assert detail in found.fault.detail


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../../out.txt", "a/../../../out.txt", "..\\..\\out.txt", "{top}/out.txt"])
def test_a_path_that_leads_out_is_refused(tmp_path, find, pack, name):
    found = find({"hw.zip" if pack is zipped else "hw.tgz": pack(JOB | {name.format(top=tmp_path): "x"})})
    assert "a path that leads out" in found.fault.detail
    assert not [*tmp_path.rglob("out.txt"), *tmp_path.rglob("mapper.py")]


def test_a_link_in_an_archive_is_never_made(tmp_path, find):
    (outside := tmp_path / "outside").mkdir()
    found = find({"hw.tgz": tarred(JOB | {"door/out.txt": "x"}, links={"door": str(outside)})})
    assert found.job == "hw.tgz"
    assert "door was left out, since it is a link or a device." in found.notes
    assert not os.listdir(outside)


def test_a_huge_file_is_left_out_and_the_job_is_still_found(tmp_path, find):
    found = find({"hw.zip": zipped(JOB | {"data.txt": bytes(33 << 20)})})
    assert found.job == "hw.zip"
    assert "data.txt was left out, since it is larger than 32 MB." in found.notes
    assert not list(tmp_path.rglob("data.txt"))


@pytest.mark.parametrize(
    ("limit", "most", "detail"), [("MOST_BYTES", 1 << 20, "1 MB"), ("MOST_MEMBERS", 12, "12 files")]
)
def test_nested_archives_share_one_allowance(find, monkeypatch, limit, most, detail):
    monkeypatch.setattr(limits, limit, most)
    inner = zipped({f"{number}.txt": bytes(100_000) for number in range(5)})
    found = find({"hw.zip": zipped({f"{number}.zip": inner for number in range(4)})})
    assert f"holds more than {detail}" in found.fault.detail


def test_the_search_runs_none_of_the_student_s_code(tmp_path, monkeypatch):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    modules = dict.fromkeys(["json.py", "msgspec.py", "mrlab.py", "sitecustomize.py"], trap)
    monkeypatch.chdir(write(tmp_path / "copy", {"count.py": trap + MRJOB} | modules))
    assert find_job_with_limits(tmp_path / "copy").notes == ["Read the submission as the mrjob script count.py."]
    assert not (tmp_path / "ran").exists()


def test_a_script_that_takes_too_long_to_scan_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(search_process, "MOST_SECONDS", 0.01)
    found = find_job_with_limits(write(tmp_path, {"mapper.py": "\n" * 2_000_000}))
    assert found.fault.detail == "Reading its files takes more than 0.01 s."


def test_a_search_that_takes_too_much_memory_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(search_process, "MOST_MEMORY", 5 << 20)
    found = find_job_with_limits(write(tmp_path, {"mapper.py": "\n" * 2_000_000}))
    assert found.fault.detail == "Reading its files takes more than 5 MB of memory."


def test_the_search_ends_when_the_batch_is_stopped(tmp_path):
    (stop := threading.Event()).set()
    with pytest.raises(CancelledError):
        find_job_with_limits(write(tmp_path, {"mapper.py": "\n" * 2_000_000}), stop=stop)
