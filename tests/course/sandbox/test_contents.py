"""What goes into a submission's container, and into its image."""

import os
import shutil

import pytest
from support.sandboxed import SETUP, write_files

from mrlab.course.assignment import find_assignment, read_assignment
from mrlab.course.observation import CannotRun
from mrlab.course.sandbox import contents, packing
from mrlab.course.sandbox.packing import pack
from mrlab.model.errors import UsageError


def names(submission):
    return sorted(map(os.fsdecode, submission.files))


def test_a_folder_is_sent_without_what_tools_have_left_in_it(tmp_path):
    files = ["mapper.py", "lib/词.py", ".git/HEAD", "lib/__pycache__/a.pyc", "env/pyvenv.cfg", "env/lib/six.py"]
    assert names(pack(write_files(tmp_path, dict.fromkeys(files, "")), SETUP)) == ["lib/词.py", "mapper.py"]


def test_one_file_is_sent_without_its_neighbours(tmp_path):
    write_files(tmp_path, {"first.py": "one", "second.py": "two"})
    submission = pack(tmp_path / "first.py", SETUP)
    assert (submission.files, submission.is_file) == ({b"first.py": b"one"}, True)


@pytest.mark.unix("makes links and a named pipe")
def test_links_that_lead_out_and_special_files_are_left_out(tmp_path):
    write_files(tmp_path, {"solution/reducer.py": "secret", "own/mapper.py": "own"})
    for name, target in {"reducer.py": "../solution/reducer.py", "all": "../solution", "loop": "loop"}.items():
        (tmp_path / "own" / name).symlink_to(target)
    (tmp_path / "own/combiner.py").symlink_to("mapper.py")
    os.mkfifo(tmp_path / "own/pipe")
    assert pack(tmp_path / "own", SETUP).files == {b"combiner.py": b"own", b"mapper.py": b"own"}


@pytest.mark.parametrize(("limit", "words"), [("MOST_SUBMITTED_BYTES", "MB"), ("MOST_SUBMITTED_FILES", "2 files")])
def test_a_submission_that_is_too_large_cannot_run(tmp_path, monkeypatch, limit, words):
    monkeypatch.setattr(packing, limit, 2)
    assert len(pack(write_files(tmp_path, {"a": "1", "b": "2"}), SETUP).files) == 2
    with pytest.raises(CannotRun, match=f"larger than the limit of .*{words}"):
        pack(write_files(tmp_path, {"c": "3"}), SETUP)


def test_an_installed_packages_exercises_stay_out_of_the_image(tmp_path, monkeypatch):
    files = ["__init__.py", "course/work.py", "bundle/exercises/04-mean/solution/streaming/reducer.py"]
    monkeypatch.setattr(contents, "_PACKAGE", write_files(tmp_path, dict.fromkeys(files, "")))
    assert list(contents.modules()) == ["mrlab/__init__.py", "mrlab/course/work.py"]


@pytest.fixture
def with_requirements(tmp_path):
    folder = shutil.copytree(find_assignment("mean").folder, tmp_path / "mean")
    return lambda files: read_assignment(write_files(folder, files), "mean")


def test_the_packages_are_those_of_all_starters_and_solutions(with_requirements):
    assignment = with_requirements(
        {
            "starter/mrjob/requirements.txt": "# A comment\nsix\nnumpy >= 2  # Another\n./own.whl\n",
            "starter/mrjob/own.whl": "",
            "solution/streaming/requirements.txt": "six\r\nregex==2024.5.15 \\\r\n  --hash=sha256:00\r\n",
        }
    )
    assert contents.packages_of(assignment) == ["numpy >= 2", "regex==2024.5.15", "six"]


@pytest.mark.parametrize("line", ["-r other.txt", "./library", "lib/own", "own @ file:///own"])
def test_a_requirement_on_the_teachers_machine_is_refused(with_requirements, line):
    with pytest.raises(UsageError, match="which the grader cannot install"):
        contents.packages_of(with_requirements({"solution/streaming/requirements.txt": line}))
