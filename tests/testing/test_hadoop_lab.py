"""mrlab.testing, and the examples of docs/testing.md."""

import re
import subprocess
import sys

import pytest
from support.cluster import CHECKOUT, compose, docker, get_json

from mrlab import MrlabError, UsageError
from mrlab.testing import HadoopLab

EXAMPLE_TEST, EXAMPLE_PROGRAM = re.findall(
    r"```python\n(.*?)```", (CHECKOUT / "docs/testing.md").read_text(encoding="utf-8"), re.DOTALL
)


@pytest.mark.cluster
def test_the_manuals_test_passes(lab):
    example = {}
    exec(EXAMPLE_TEST, example)

    example["test_counts_words_on_hadoop"](lab)

    finished = get_json(f"{lab.yarn_url}/ws/v1/cluster/apps?finalStatus=SUCCEEDED")["apps"]["app"]
    assert "wordcount" in [application["name"] for application in finished]


def test_the_manuals_program_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    exec(EXAMPLE_PROGRAM, {})

    assert capsys.readouterr().out == "depends\t1\nlittle\t1\nmuch\t1\nso\t2\nupon\t1\n"


@pytest.mark.cluster
def test_files_go_in_and_come_out_unchanged(lab, tmp_path):
    content = bytes(range(256)) + "\r\n世界".encode()
    (tmp_path / "local").write_bytes(content)

    address = lab.put("a folder/数据 50%.bin", tmp_path / "local")

    assert address == "hdfs:///user/root/a folder/数据 50%.bin"
    assert lab.read_bytes(address) == content


@pytest.mark.cluster
def test_a_command_that_fails_shows_its_words(lab):
    assert lab.exec("cat", stdin="世界").stdout == "世界"
    assert lab.exec("sh", "-c", "exit 3", check=False).returncode == 3
    with pytest.raises(MrlabError, match=r"exit code 2\.\nls: cannot access '/absent'"):
        lab.exec("ls", "/absent")


@pytest.mark.cluster
def test_a_decoy_lab_survives_with_its_name_exported(lab, monkeypatch):
    lab.put("decoy.txt", "still here")
    containers = compose(lab, "ps", "--quiet")
    for name, value in lab.environment.items():
        monkeypatch.setenv(name, value)

    with HadoopLab() as throwaway:
        assert throwaway.yarn_url != lab.yarn_url
        assert get_json(f"{throwaway.hdfs_url}/webhdfs/v1/user/root?op=LISTSTATUS")["FileStatuses"]["FileStatus"] == []

    assert compose(lab, "ps", "--quiet") == containers
    assert lab.read("decoy.txt") == "still here"
    for listing in (["ps", "--all"], ["volume", "ls"], ["network", "ls"]):
        assert throwaway.project not in docker(*listing)


def test_a_lab_that_is_not_running_points_nowhere():
    with pytest.raises(UsageError, match="not running"):
        HadoopLab().exec("true")


def test_the_plugin_loads_nothing_else():
    script = (
        "import sys, pytest; before = set(sys.modules); import mrlab.testing.plugin; print(*set(sys.modules) - before)"
    )

    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout

    assert sorted(loaded.split()) == ["mrlab", "mrlab.testing", "mrlab.testing.plugin"]
