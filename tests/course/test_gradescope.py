"""The autograder's zip, and its run in a container with the layout and the size of Gradescope's."""

import io
import json
import os
import shutil
import tarfile
import zipfile

import pytest
from support.sandboxed import LARGE_FILE, MANY_PROCESSES, MEMORY_HOG, docker, map_only, write_files

from mrlab.course.assignment import find_assignment, read_assignment
from mrlab.course.gradescope import write_autograder
from mrlab.course.sandbox.image import ensure_sandbox_image
from mrlab.lab.settings import LabSettings
from mrlab.model.errors import UsageError
from mrlab.watcher import Watcher

UNPACK = """
mkdir -p /autograder/source /autograder/results
unzip -q -d /autograder/source /tmp/autograder.zip
cp /autograder/source/run_autograder /autograder/run_autograder
"""
# The sandbox's image has what setup.sh would fetch. Without the last folder, mrlab no longer takes it for the lab's.
QUICK_SETUP = """
mkdir -p /opt/mrlab/venv/bin
ln -s /usr/bin/python3 /opt/mrlab/venv/bin/python
rm -r /usr/share/mrlab/source
"""
RUN = """
cd /autograder
echo '{"id": 123456}' >submission_metadata.json
AUTHENTICATION_TOKEN=test-token ./run_autograder >&2
if grep -lE '^Uid:\\s+[2-5][0-9]{4}\\s' /proc/[0-9]*/status | xargs -r grep -L zombie | grep . >&2; then exit 1; fi
cat results/results.json
"""
PRYING = """
import os, subprocess
subprocess.Popen(["sleep", "600"], start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
allowed = [name for name in os.environ if "TOKEN" in name]
for path, mode in [
    ("/autograder/source/assignment/mean/solution/streaming/reducer.py", "r"),
    ("/autograder/source/assignment/mean/generate.py", "r"),
    ("/autograder/results/results.json", "w"),
    ("/opt/mrlab/mrlab/course/marking.py", "a"),
    ("/tmp/autograder.zip", "r"),
]:
    try:
        open(path, mode).close()
        allowed.append(path)
    except PermissionError:
        pass
raise SystemExit(f"root: {os.getuid() == 0}, allowed: {allowed}")
"""


@pytest.fixture(scope="module")
def mean():
    return find_assignment("mean")


@pytest.fixture(scope="module")
def autograder(mean, tmp_path_factory):
    write_autograder(mean, path := tmp_path_factory.mktemp("gradescope") / "autograder.zip")
    return path


@pytest.fixture(scope="module")
def quick_image():
    return ensure_sandbox_image(LabSettings.read({}), [], Watcher())


def as_tar(paths):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, path in paths.items():
            archive.add(path, name)
    return buffer.getvalue()


def results(image, submission, setup="", **files):
    files = as_tar({"autograder/submission": submission, **files})
    size = ["--cpus=0.5", "--memory=768m", "--memory-swap=768m", "--pids-limit=2000", "--network=none"]
    script = f"tar -xC /\n{setup}\n{RUN}"
    return json.loads(docker("run", "--rm", "-i", "--user=root", *size, image, "bash", "-ec", script, input=files))


@pytest.fixture
def grade(quick_image, autograder):
    return lambda work: results(quick_image, work, UNPACK + QUICK_SETUP, **{"tmp/autograder.zip": autograder})


def test_the_zip_has_its_scripts_at_the_top_and_only_this_assignment(autograder):
    with zipfile.ZipFile(autograder) as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o777 == 0o755
            assert archive.read(script).startswith(b"#!/usr/bin/env bash\n")
        solutions = {name.rpartition("/")[0] for name in archive.namelist() if "/solution/" in name}
    assert solutions == {"assignment/mean/solution/streaming", "assignment/mean/solution/mrjob"}


def test_only_an_earlier_autograder_is_replaced(mean, tmp_path):
    folder = shutil.copytree(mean.folder, tmp_path / "mean")
    for _ in range(2):
        write_autograder(read_assignment(folder, "mean"), folder / "autograder.zip")
    with zipfile.ZipFile(folder / "autograder.zip") as archive:
        assert not [name for name in archive.namelist() if name.endswith(".zip")]
    zipfile.ZipFile(tmp_path / "class.zip", "w").close()
    with pytest.raises(UsageError, match="is no autograder"):
        write_autograder(mean, tmp_path / "class.zip")


def test_an_assignment_with_no_solution_in_python_is_refused(mean, tmp_path):
    folder = shutil.copytree(mean.folder, tmp_path / "mean", ignore=shutil.ignore_patterns("streaming", "mrjob"))
    with pytest.raises(UsageError, match="runs only Python"):
        write_autograder(read_assignment(folder, "mean"), tmp_path / "autograder.zip")
    (folder / "generate.py").rename(folder / "examples.json")
    with pytest.raises(UsageError, match="copy for students"):
        write_autograder(read_assignment(folder, "mean"), tmp_path / "autograder.zip")


@pytest.mark.cluster
def test_a_solution_in_a_folder_gets_full_marks(grade, mean, tmp_path):
    shutil.copytree(mean.solutions["streaming"], tmp_path / "作业 1")
    graded = grade(tmp_path)
    assert graded["score"] == sum(each.marks for each in mean.criteria)
    tests = [(test["status"], test["score"], test["max_score"], test["visibility"]) for test in graded["tests"]]
    assert tests == [("passed", each.marks, each.marks, "visible") for each in mean.criteria]


@pytest.mark.cluster
def test_a_student_cannot_reach_the_assignment_or_the_results_or_leave_a_process(grade, tmp_path):
    graded = grade(map_only(tmp_path, PRYING))
    first, *others = graded["tests"]
    assert (graded["score"], first["status"]) == (0, "failed")
    assert "root: False, allowed: []" in first["output"]
    assert all("was not tried" in test["output"] for test in others)


@pytest.mark.cluster
@pytest.mark.unix("makes a link")
def test_a_link_to_the_solution_is_not_followed(grade, tmp_path):
    (tmp_path / "job").symlink_to("/autograder/source/assignment/mean/solution/streaming")
    assert "holds no job" in grade(tmp_path)["tests"][0]["output"]


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "words"),
    [(MEMORY_HOG, "limit on memory"), (MANY_PROCESSES, "256 processes"), (LARGE_FILE, "500 MB")],
    ids=["memory", "processes", "disk"],
)
def test_a_limit_is_named_in_the_results(grade, tmp_path, code, words):
    assert words in grade(map_only(tmp_path, code))["tests"][0]["output"]


@pytest.mark.cluster
@pytest.mark.slow
def test_what_is_no_job_in_python_gets_the_reason(grade, mean, tmp_path):
    assert "runs only Python" in grade(mean.solutions["java"])["tests"][0]["output"]
    assert "report.docx" in grade(write_files(tmp_path, {"report.docx": "words"}))["tests"][0]["output"]


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_the_real_setup_makes_an_image_that_grades(mean, autograder, tmp_path):
    """MRLAB_BASE_IMAGE=gradescope/autograder-base runs this on Gradescope's own image."""
    shutil.copy(autograder, tmp_path)
    recipe = f"""
        FROM {os.environ.get("MRLAB_BASE_IMAGE", "debian:bookworm-slim")}
        COPY autograder.zip /tmp/
        RUN apt-get update && apt-get install -y unzip && {" && ".join(UNPACK.strip().splitlines())}
        RUN bash /autograder/source/setup.sh
    """
    image = docker("build", "--quiet", "--no-cache", str(write_files(tmp_path, {"Dockerfile": recipe})))
    try:
        first, again = (results(image, mean.solutions["mrjob"]) for _ in range(2))
        prying = results(image, map_only(tmp_path / "prying", PRYING))
    finally:
        docker("image", "rm", image)
    assert first["score"] == sum(each.marks for each in mean.criteria)
    assert first == again
    assert "root: False, allowed: []" in prying["tests"][0]["output"]
