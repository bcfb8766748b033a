"""Hadoop 3 beside Hadoop 2."""

import os
import secrets

import pytest
from support.cluster import (
    CHECKOUT,
    SAMPLE_COUNTS,
    HeldJob,
    container,
    docker,
    get,
    mrlab,
    names_in,
    path_without_python,
    run,
    store,
    write_file,
)
from support.labs import UnstartedLab

from mrlab import UsageError
from mrlab.lab.settings import LabSettings
from mrlab.lab.versions import all_versions
from mrlab.testing import HadoopLab

HADOOP_2, HADOOP_3 = all_versions()
COMPRESS = ["-D", "mapreduce.output.fileoutputformat.compress=true", "-D", "mapreduce.map.output.compress=true"]


def with_codec(name):
    keys = ("mapreduce.output.fileoutputformat.compress.codec", "mapreduce.map.output.compress.codec")
    return [*COMPRESS, *(f"-D{key}=org.apache.hadoop.io.compress.{name}Codec" for key in keys)]


def test_each_version_has_its_own_image_volumes_and_ports():
    chosen = [LabSettings.read({"MRLAB_HADOOP": name, "MRLAB_IMAGE": "", "MRLAB_PORT_PREFIX": ""}) for name in "23"]
    assert [settings.image for settings in chosen] == ["mrlab-hadoop:2.10.2", "mrlab-hadoop:3.4.2"]
    assert [settings.volume("namenode").partition("_")[2] for settings in chosen] == ["namenode", "namenode-hadoop3"]
    assert [settings.hadoop.hdfs_port for settings in chosen] == [50070, 9870]


def test_the_compose_files_defaults_are_hadoop_2s():
    text = (CHECKOUT / "docker-compose.yml").read_text(encoding="utf-8")
    for name, value in HADOOP_2.variables.items():
        assert text.count(f"${{{name}:-") == text.count(f"${{{name}:-{value}}}") > 0


def test_an_unknown_version_is_refused(local_user):
    said = local_user.mrlab("run", "wordcount", "--on", "lab", MRLAB_HADOOP="3.3", status=2).stderr
    assert "MRLAB_HADOOP must be 2 (for Hadoop 2.10.2) or 3 (for Hadoop 3.4.2), not '3.3'." in said
    with pytest.raises(UsageError, match="must be 2"):
        HadoopLab(hadoop=4)


@pytest.mark.cluster
def test_the_line_for_plain_compose_gives_what_mrlab_starts():
    unset = {"MRLAB_IMAGE": "", "MRLAB_PORT_PREFIX": "", "COMPOSE_PROJECT_NAME": "mrlab", "MRLAB_HADOOP": "3"}
    settings = LabSettings.read(unset)
    configs = [
        docker("compose", "-f", str(CHECKOUT / "docker-compose.hadoop3.yml"), "config", variables=unset),
        docker(*settings.compose("config"), variables=settings.variables),
    ]
    plain, own = (config.partition("\nx-")[0].strip() for config in configs)
    assert plain == own
    assert 'published: "9870"' in plain


@pytest.mark.cluster
@pytest.mark.hadoop(2)
def test_snappy_on_hadoop_2_names_hadoop_3(lab_user):
    said = lab_user.mrlab("run", "wordcount", *with_codec("Snappy"), status=1).stderr
    assert said.startswith("Running on lab: the lab's Hadoop 2.10.2 cluster.")
    assert "no Snappy codec" in said
    assert "MRLAB_HADOOP=3" in said


@pytest.mark.cluster
@pytest.mark.hadoop(3)
@pytest.mark.parametrize("codec", ["Snappy", "Lz4"])
def test_hadoop_3_writes_and_reads_these_codecs(lab_user, codec):
    done = lab_user.mrlab("run", "wordcount", *with_codec(codec), "--output", "out")
    assert done.stderr.startswith("Running on lab: the lab's Hadoop 3.4.2 cluster.")
    assert (lab_user.folder / f"out/part-00000.{codec.lower()}").exists()
    assert done.stdout == SAMPLE_COUNTS


@pytest.mark.cluster
@pytest.mark.hadoop(3)
def test_the_commands_of_hadoop_3s_handouts(lab):
    name = secrets.token_hex(4)
    write_file(lab, f"/user/root/{name}", "first\n")
    done = lab.exec("bash", "-ec", f"hdfs dfs -head {name}; hdfs dfs -touch {name}-new; hdfs ec -listPolicies")
    assert done.stdout.startswith("first\nErasure Coding Policies:")
    assert done.stderr == ""
    assert f"{name}-new" in names_in(lab, "/user/root")


@pytest.mark.cluster
@pytest.mark.hadoop(2)
def test_a_command_of_hadoop_3_says_how_to_get_it(lab):
    assert "MRLAB_HADOOP=3" in lab.exec("hdfs", "ec", "-listPolicies", check=False).stderr


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.hadoop(3)
def test_an_erasure_coded_file_outlives_a_worker():
    script = """hdfs ec -enablePolicy -policy XOR-2-1-1024k; hdfs dfs -mkdir coded
        hdfs ec -setPolicy -path coded -policy XOR-2-1-1024k; seq 500000 | hdfs dfs -put - coded/numbers"""
    with HadoopLab(workers=3) as lab:
        lab.exec("bash", "-ec", script)
        assert lab.exec("hdfs", "ec", "-getPolicy", "-path", "coded/numbers").stdout == "XOR-2-1-1024k\n"
        docker("kill", container(lab, "datanode2"))
        assert lab.read("coded/numbers").split() == [str(number) for number in range(1, 500001)]


@pytest.fixture
def both():
    """Gives an unstarted lab of Hadoop 3, and the variables with which the same lab runs Hadoop 2."""
    with UnstartedLab(hadoop=3) as lab:
        second = {**lab.environment, "MRLAB_HADOOP": "2", "MRLAB_IMAGE": os.environ.get("MRLAB_IMAGE", "")}
        settings = LabSettings.read(second)
        try:
            yield lab, second
        finally:
            docker(*settings.compose("--profile=*", "down", "--volumes", "--timeout=1"), variables=settings.variables)


@pytest.mark.cluster
@pytest.mark.hadoop(2)
def test_changing_the_version_and_a_reset_leave_the_others_files_alone(both):
    lab, second = both
    mrlab("up", variables=second)
    assert_2_kept = store(lab)

    assert "Changing from Hadoop 2.10.2 to Hadoop 3.4.2" in mrlab("up", variables=lab.environment).stderr
    assert "3.4.2" in get(f"{lab.hdfs_url}/jmx?get=Hadoop:service=NameNode,name=NameNodeInfo::Version")
    assert names_in(lab, "/user/root") == []
    assert "3.4.2, until your next run changes to Hadoop 2.10.2" in mrlab("status", variables=second).stdout

    assert mrlab("run", "wordcount", "--on", "lab", variables=second).stdout == SAMPLE_COUNTS
    assert "of Hadoop 3.4.2" in mrlab("reset", variables=lab.environment, status=2).stderr
    assert "Hadoop 2.10.2 runs on" in mrlab("reset", "--yes", variables=lab.environment).stderr
    assert f"{lab.project}_namenode-hadoop3" not in docker("volume", "ls")
    assert_2_kept()


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.hadoop(2)
def test_a_running_job_keeps_the_lab_on_its_version(both, tmp_path):
    lab, second = both
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    said = mrlab("run", "wordcount", "--on", "lab", variables=second, status=1).stderr

    assert "cannot change from Hadoop 3.4.2 to Hadoop 2.10.2, because it is in use" in said
    job.release()
    job.assert_right()


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.hadoop(2)
def test_one_versions_image_never_opens_the_others_volumes(both):
    lab, second = both
    mixed = {**second, "MRLAB_IMAGE": lab.environment["MRLAB_IMAGE"]}
    assert "holds Hadoop 3.4.2, and Hadoop 2.10.2 was asked for" in mrlab("up", variables=mixed, status=2).stderr

    settings = LabSettings.read(mixed)
    refused = run("docker", *settings.compose("run", "--rm", "-T", "namenode"), variables=settings.variables, status=78)
    assert "the volumes belong to Hadoop 2" in refused.stderr


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.hadoop(2)
def test_the_launcher_without_python_changes_the_version_too(both, tmp_path):
    lab, second = both
    path = {"PATH": path_without_python(tmp_path / "bin")}
    launcher = CHECKOUT / "run/mrlab"
    run(launcher, "up", variables={**second, **path}, cwd=tmp_path)
    assert_2_kept = store(lab)

    done = run(launcher, "run", "wordcount", variables={**lab.environment, **path}, cwd=tmp_path)
    assert "Hadoop 3.4.2 cluster" in done.stderr
    assert done.stdout == SAMPLE_COUNTS
    assert "Hadoop 3.4.2" in run(launcher, "reset", "--yes", variables={**lab.environment, **path}).stderr

    run(launcher, "up", variables={**second, **path}, cwd=tmp_path)
    assert_2_kept()
