"""Many small files go to HDFS whole or not at all, and the user hears what they will cost."""

import secrets
from dataclasses import replace

import pytest
from support.cluster import ended

import mrlab
from mrlab.engines.hadoop.cluster import LabCluster, OwnCluster
from mrlab.engines.hadoop.input_folders import InputFolder
from mrlab.engines.hadoop.small_files import small_files_note
from mrlab.engines.hadoop.upload import upload_input
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request
from mrlab.watcher import Amount

# Two files are enough for another `hadoop fs -put` here, and the progress is counted at once.
SEVERAL_COMMANDS = """
import sys
from pathlib import Path
import mrlab
from mrlab.engines.hadoop import hdfs
from mrlab.engines.hadoop.cluster import OwnCluster
from mrlab.engines.hadoop.input_folders import InputFolder
from mrlab.engines.hadoop.upload import upload_input

class Interrupts(mrlab.Watcher):
    def uploading(self, done, total):
        if done.files:
            sys.exit(f"stopped at {done.files} of {total.files}")

hdfs._FILES_FOR_A_COMMAND, hdfs._SECONDS_BETWEEN_COUNTS = 2, 0
files = {file.name: file for file in Path("in").iterdir()}
upload_input(OwnCluster(), f"{sys.argv[1]}/whole", [InputFolder("a", files), InputFolder("b")], mrlab.Watcher())
hdfs._MOST_PUT_COMMANDS = 2
endless = {str(number): Path("in/0") for number in range(20_000)}
upload_input(OwnCluster(), f"{sys.argv[1]}/stopped", [InputFolder("a", endless)], Interrupts())
"""


def write_files(folder, count):
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:04}.txt").write_text(f"file {number}\n")
    return {file.name: file for file in sorted(folder.iterdir())}


@pytest.fixture
def cluster(lab):
    cluster = LabCluster(lab.cluster)
    cluster.connect(mrlab.Watcher())
    return cluster


@pytest.fixture
def top():
    return f"upload{secrets.token_hex(4)}"


@pytest.mark.cluster
def test_each_file_arrives_as_a_file_of_its_own(cluster, top, tmp_path):
    files = write_files(tmp_path / "in", 30)
    files["0001.txt"].write_bytes(b"")
    files["0002.txt"].write_bytes(secrets.token_bytes(3_000_000))

    upload_input(cluster, top, [InputFolder("a/b", files), InputFolder("empty")], mrlab.Watcher())

    (tmp_path / "out").mkdir()
    cluster.hdfs.get(top, tmp_path / "out")
    assert {file.name: file.read_bytes() for file in (tmp_path / "out/a/b").iterdir()} == {
        name: file.read_bytes() for name, file in files.items()
    }
    assert (tmp_path / "out/empty").is_dir()


@pytest.mark.cluster
def test_ctrl_c_in_mid_upload_leaves_nothing(cluster, top, tmp_path):
    class Interrupts(mrlab.Watcher):
        def uploading(self, done, total):
            assert total == Amount(20_000, 140_000)
            if done.files:
                assert 0 < done.bytes < total.bytes
                raise KeyboardInterrupt

    [file] = write_files(tmp_path / "in", 1).values()
    file.write_bytes(b"7 bytes")
    with pytest.raises(KeyboardInterrupt):
        upload_input(cluster, top, [InputFolder("a", dict.fromkeys(map(str, range(20_000)), file))], Interrupts())
    assert top not in cluster.hdfs.names("/user/root")


@pytest.mark.cluster
def test_a_failure_in_mid_upload_leaves_nothing(cluster, top, tmp_path):
    files = write_files(tmp_path / "in", 30)

    class LosesAFile(mrlab.Watcher):
        def uploading(self, done, total):
            files["0020.txt"].unlink(missing_ok=True)

    with pytest.raises(FileNotFoundError, match="0020"):
        upload_input(cluster, top, [InputFolder("a", files)], LosesAFile())
    assert top not in cluster.hdfs.names("/user/root")


@pytest.mark.cluster
@pytest.mark.slow
def test_several_put_commands_fill_one_folder_and_stop_together(hadoop_user, cluster, top):
    hadoop_user.write({f"in/{number}": f"{number}\n" for number in range(5)})

    done = ended(hadoop_user.start_command("/tmp/venv/bin/python", "-c", SEVERAL_COMMANDS, top), 1)

    assert done.stderr.startswith("stopped at")
    assert cluster.hdfs.names(top) == ["whole"]
    assert cluster.hdfs.names(f"{top}/whole") == ["a", "b"]
    assert cluster.hdfs.read([f"{top}/whole/a/{number}" for number in range(5)]) == "0\n1\n2\n3\n4\n"


def note_for(tmp_path, count, job="wordcount", on=LabCluster, **changes):
    write_files(tmp_path / "in", count)
    with load_job(Request.from_api(job, tmp_path / "in", {}), mrlab.Watcher()) as loaded:
        return small_files_note(replace(loaded, steps=tuple(replace(step, **changes) for step in loaded.steps)), on())


def test_many_small_files_get_their_cost_and_advice(tmp_path):
    note = note_for(tmp_path, 120)
    assert note.startswith("The input has 120 small files. Hadoop starts a map task for each")
    assert "of CPU time" in note
    assert "--on local" in note


def test_no_time_is_promised_for_a_cluster_that_was_never_measured(tmp_path):
    assert "CPU time" not in note_for(tmp_path, 120, on=OwnCluster)


def test_a_java_job_gets_advice_that_it_can_follow(tmp_path):
    note = note_for(tmp_path, 120, "wordcount-java")
    assert "Unless the driver's input format combines files" in note
    assert "CombineTextInputFormat" in note
    assert "--on local" not in note


@pytest.mark.parametrize(
    ("count", "changes"),
    [
        (99, {}),
        (120, {"options": {"-inputformat": "org.apache.hadoop.mapred.lib.CombineTextInputFormat"}}),
        (120, {"properties": {"mapreduce.job.ubertask.maxmaps": "200"}}),
    ],
)
def test_nothing_is_said_where_there_may_be_no_such_cost(tmp_path, count, changes):
    assert note_for(tmp_path, count, **changes) is None
