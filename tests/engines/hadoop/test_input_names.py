"""A job sees its input under the same names on every engine."""

import json
from pathlib import Path

import pytest

from mrlab.engines.hadoop.input_folders import input_folders
from mrlab.model.errors import UsageError
from mrlab.model.job import Input, InputFile

# Each file holds how many levels of its path the mapper prints.
NAME_MAPPER = """
import json, os, sys
for line in sys.stdin:
    print(json.dumps("/".join(os.environ["mapreduce_map_input_file"].split("/")[-int(line):])))
"""
ODD_NAMES = [
    "year=2026/day=1/C++.txt",
    "year=2026/day=1/50% off; a%20b.txt",
    "year=2026/day=1/[1]{a,b}*?\\.txt",
    "year=2026/day=1/" + "long" * 63,
    "作业 1, \"final\" [v2]{x}*\\/é #1 & 'so' on .txt",
    "_logs/new\nline.txt",
]


@pytest.mark.cluster
def test_every_name_that_hdfs_allows_is_kept(cluster_user):
    job = {"job/job.toml": '[[step]]\nmapper = "m.py"', "job/m.py": NAME_MAPPER}
    cluster_user.write(job | {name: f"{name.count('/') + 1}\n" for name in ODD_NAMES})
    folders = dict.fromkeys(name.rpartition("/")[0] for name in ODD_NAMES)

    done = cluster_user.mrlab("run", "job", *folders, "-D", "mapreduce.job.maps=1")

    assert sorted(json.loads(line) for line in done.stdout.splitlines()) == sorted(ODD_NAMES)


@pytest.mark.parametrize("options", [("--on", "lab"), ("--on", "hadoop"), ("--dry-run",)])
def test_a_name_that_hdfs_refuses_is_refused_before_anything_starts(local_user, options):
    local_user.write({"logs/12:00.txt": "a\n"})
    done = local_user.mrlab("run", "wordcount", "logs", *options, status=2, PATH="")
    assert "The input logs/12:00.txt cannot go to HDFS: the name '12:00.txt' has a colon." in done.stderr
    assert done.stdout == ""


def laid_out(*paths):
    [folders] = input_folders([Input(tuple(InputFile(Path(path), Path(path)) for path in paths))])
    return [(folder.pattern, *folder.files) for folder in folders]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("10:30/a.txt", "the name '10:30' has a colon"),
        (b"gbk\xb1\xb1.txt".decode(errors="surrogateescape"), "is not UTF-8"),
        ("长" * 86, "is longer than 255 bytes"),
        ("_notes.txt", "skips every file whose name starts with _"),
    ],
)
def test_the_reason_for_a_refusal_is_given(path, reason):
    with pytest.raises(UsageError, match=reason):
        laid_out(path)


@pytest.mark.parametrize(
    ("paths", "folders"),
    [
        (["a.txt", "b.txt"], [("input/here", "a.txt", "b.txt")]),
        (["b.txt", "a.txt", "a.txt"], [("input/here", "b.txt"), ("input2/here", "a.txt"), ("input3/here", "a.txt")]),
        (["logs/2026/01/a"], [("input/logs/2026/01", "a")]),
        (["/srv/a:b/logs/x"], [("input/logs", "x")]),
        (["/srv/t/year=1/day=2/x"], [("input/year=1/day=2", "x")]),
        (["/srv/eu/logs/x", "/srv/us/logs/x"], [("input/eu/logs", "x"), ("input2/us/logs", "x")]),
        # As a glob's matches, "a!" comes before "a b", whose address is "a%20b".
        (["_h/a b", "_h/a!"], [("input/_h/*", "a b"), ("input2/_h/*", "a!")]),
    ],
)
def test_the_folders_that_a_job_may_read_are_kept_and_so_is_the_order(tmp_path, monkeypatch, paths, folders):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    assert laid_out(*paths) == folders
