"""What a released mrlab left on a user's machine still opens. released/make.sh made the archives."""

import subprocess
import tarfile
from pathlib import Path

import pytest
from support.cluster import SAMPLE_COUNTS, compose, mrlab, names_in, read_file, run, run_wordcount
from support.labs import UnstartedLab

RELEASE = Path(__file__).parent / "released/e75ebe2"


def unpack_folders(user):
    with tarfile.open(RELEASE / "folders.tar.gz") as archive:
        archive.extraction_filter = lambda member, _: member
        archive.extractall(user.folder)


@pytest.mark.parametrize("kind", ["streaming", "mrjob"])
def test_a_job_folder_runs_and_passes_its_check(local_user, kind):
    unpack_folders(local_user)

    assert local_user.mrlab("run", f"./my-{kind}").stdout == (local_user.folder / f"my-{kind}/expected.txt").read_text()
    local_user.mrlab("check", f"./my-{kind}")


@pytest.mark.cluster
def test_a_java_job_folder_runs(lab_user):
    unpack_folders(lab_user)

    assert lab_user.mrlab("run", "./my-java").stdout == (lab_user.folder / "my-java/expected.txt").read_text()


@pytest.mark.unix("the folder comes from Linux, and Windows would round the times of its files")
def test_an_output_folder_is_recognised_and_replaced(local_user):
    # Python's tarfile would round those times too, and .mrlab-output records them to the nanosecond.
    run("tar", "-xzf", RELEASE / "folders.tar.gz", cwd=local_user.folder)

    local_user.mrlab("run", "wordcount", "--output", "result")

    assert (local_user.folder / "result/part-00000").read_text() == SAMPLE_COUNTS


@pytest.mark.cluster
@pytest.mark.hadoop(2)
def test_the_volumes_of_a_lab_with_two_workers_open():
    with UnstartedLab() as lab:
        compose(lab, "create", "namenode")
        mounts = [f"--volume={lab.project}_{name}:/volumes/{name}" for name in ("namenode", "datanode", "datanode2")]
        with (RELEASE / "volumes.tar.gz").open("rb") as archive:
            unpack = ["docker", "run", "--rm", "-i", *mounts, lab.environment["MRLAB_IMAGE"], "tar", "-xzC", "/volumes"]
            subprocess.run(unpack, stdin=archive, check=True)

        assert "with 2 workers" in mrlab("up", variables=lab.environment).stderr

        for number in range(1, 13):
            assert read_file(lab, f"/user/root/notes/作业 {number}.txt") == f"note {number}\n"
        (earlier_run,) = (name for name in names_in(lab, "/user/root/mrlab/wordcount") if name.startswith("run-"))
        assert read_file(lab, f"/user/root/mrlab/wordcount/{earlier_run}/output1/part-00000") == SAMPLE_COUNTS
        run_wordcount(lab)
