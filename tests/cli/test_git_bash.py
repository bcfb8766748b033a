"""Git Bash rewrites each word that looks like a path, and `mrlab shell` needs the word that was typed."""

import pytest

from mrlab.cli.windows import as_typed_in_git_bash

STAND_IN_FOR_CYGPATH = """#!/bin/sh
[ "$1" = -u ] && printf '%s\\n' "${2#C:/Program Files/Git}"
"""


@pytest.mark.unix("the stand-in for cygpath is a shell script")
@pytest.mark.parametrize(
    ("received", "typed"),
    [
        ("C:/Program Files/Git/", "/"),
        ("C:/Program Files/Git/user/我的 数据", "/user/我的 数据"),
        ("-Dside.file=C:/Program Files/Git/tmp/side", "-Dside.file=/tmp/side"),
        ("HDFS://namenode/user", "HDFS://namenode/user"),
        ("-ls", "-ls"),
    ],
)
def test_a_rewritten_path_is_restored_and_other_words_are_kept(received, typed, tmp_path, monkeypatch):
    cygpath = tmp_path / "cygpath"
    cygpath.write_text(STAND_IN_FOR_CYGPATH)
    cygpath.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert as_typed_in_git_bash(["shell", received]) == ["shell", typed]


def test_the_words_are_kept_where_there_is_no_cygpath(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert as_typed_in_git_bash(["shell", "C:/data"]) == ["shell", "C:/data"]
