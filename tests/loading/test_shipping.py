"""What reaches a job's tasks, in which form, and what stays behind."""

import pytest

import mrlab

LISTER = """
import glob, os, sys
for _ in sys.stdin:
    for name in glob.glob("side/**", recursive=True, include_hidden=True) + glob.glob("*.*"):
        if os.path.isfile(name) and not name.startswith(("mrlab", "map.py")):
            print(name.replace(os.sep, "/"))
"""
KEY_BODY = "QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVo"
KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{KEY_BODY}\n-----END OPENSSH PRIVATE KEY-----\n"
PRIVATE = {
    "prod.env": "A=1",
    ".env": "A=1",
    "credentials.json": "{}",
    "server.pem": "x",
    "side/id_ed25519": "x",
    "side/deep/er/aws_credentials": "x",
    "side/user.keytab": "x",
    "side/notes.txt": f"The server's key:\n{KEY}",
    "side/from-powershell.txt": KEY.encode("utf-16"),
    "side/project-1234.json": '{"private_key": "' + KEY.replace("\n", "\\n") + '"}',
    "side/config.ini": "AWS_SECRET_ACCESS_KEY = " + "a1B2" * 10,
}
PUBLIC = {
    "environment.txt": "x",
    "side/id_ed25519.pub": "ssh-ed25519 AAAA",
    "side/keys.txt": "key\tvalue",
    "side/parser.py": "MARK = '-----BEGIN RSA PRIVATE KEY-----'\nsecret_key = input()",
    "side/secretaries.csv": "x",
}


@pytest.fixture
def job(here):
    here.write(
        {"in.txt": "x", **{f"job/{name}": text for name, text in {"map.py": LISTER, **PRIVATE, **PUBLIC}.items()}}
    )


def shipped(**options):
    return {line.strip() for line in mrlab.run("job", "in.txt", **options).lines}


@pytest.mark.usefixtures("job")
def test_private_files_stay_behind_and_are_named(notes):
    assert shipped(watcher=notes, arguments=["job/prod.env"]) == set(PUBLIC)
    assert all(f"job/{name}" in notes for name in PRIVATE)


@pytest.mark.usefixtures("job")
def test_only_a_private_file_that_is_named_itself_is_shipped(here, notes):
    here.write({"job/job.toml": 'files = ["side", "side/notes.txt"]'})
    assert shipped(watcher=notes, files=["job/prod.env"]) == {*PUBLIC, "side/notes.txt", "prod.env"}
    assert "prod.env" not in notes
    assert "notes.txt" not in notes


@pytest.mark.usefixtures("job")
def test_a_dry_run_leaves_them_out_too(here):
    done = here.mrlab("run", "job", "in.txt", "--dry-run")
    assert all(name in done.stdout for name in PUBLIC)
    assert not [name for name in PRIVATE if f"/{name}\n" in done.stdout or f"/{name} " in done.stdout]
    assert "job/side/notes.txt" in done.stderr


def test_an_mrjob_scripts_folder_goes_without_them(here, notes):
    script = """
        import os
        from mrjob.job import MRJob
        class Job(MRJob):
            DIRS = ["../side"]
            def mapper(self, _, line):
                yield sorted(os.listdir("side")), None
        Job.run()
    """
    here.write({"job/job.py": script, "side/a.txt": "", "side/b.txt": KEY, "in.txt": "x"})
    assert mrlab.run("job", "in.txt", watcher=notes).lines == ['["a.txt"]\tnull']
    assert "side/b.txt" in notes


READER = """
import os, sys
for _ in sys.stdin:
    names = (word.rpartition("=")[2] for word in sys.argv[1:])
    print(*(open(name).read() if os.path.isfile(name) else name for name in names), open("own.txt").read())
"""


def test_files_named_in_the_arguments_are_shipped(user):
    user.write(
        {"job/job.toml": '[[step]]\nmapper = "read.py ../toml.txt"', "job/read.py": READER, "job/own.txt": "own"}
    )
    user.write({"toml.txt": "1", "a.txt": "2", "lists/b.txt": "3", "my c.txt": "4", "own.txt": "5", "in.txt": "6"})
    arguments = ["a.txt", "--table=lists/b.txt", str(user.folder / "my c.txt"), "own.txt", "in.txt", "plain"]
    assert user.mrlab("run", "job", "in.txt", "--", *arguments).stdout == "1 2 3 4 5 6 plain own\t\n"


@pytest.mark.parametrize(
    "source",
    [
        "# -*- coding: utf-8 -*-\n# 统计词频\n{}print('上海总数')".encode("gbk"),
        "# coding: gbk\n{}print('上海总数')".encode("gbk"),
        '"""Zählt Wörter."""\r\n{}print("\\u4e0a\\u6d77\\u603b\\u6570")  # café'.encode("latin-1"),
        "# 統計詞頻\n{}print('\\u4e0a\\u6d77\\u603b\\u6570')".encode("gbk"),
    ],
)
def test_a_script_in_another_encoding_runs_where_its_meaning_is_sure(here, source):
    here.write({"job/map.py": source.replace(b"{}", b"import sys\nfor _ in sys.stdin: "), "in.txt": "x"})
    assert mrlab.run("job", "in.txt").lines == ["上海总数\t"]


@pytest.mark.parametrize("source", ["print('éa')".encode("latin-1"), "print('서울')".encode("euc-kr")])
def test_otherwise_its_encoding_is_named_as_the_cause(here, source):
    here.write({"job/map.py": source, "in.txt": "x"})
    with pytest.raises(mrlab.JobFailed, match=r"map\.py(?s:.*)as UTF-8"):
        mrlab.run("job", "in.txt")
