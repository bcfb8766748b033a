from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.streaming import write_files

from mrlab.model.errors import UsageError
from mrlab.streaming_rules.listing import RECURSIVE, list_input, list_paths

NAMES = ["in/b", "in/C", "in/a.txt", "in/_SUCCESS", "in/.hidden", "deep/x", "deep/sub/y", "deep/_tmp/z", "odd/[1]"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, dict.fromkeys(NAMES, ""))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("in", "in/C in/a.txt in/b"),
        ("in/?", "in/C in/b"),
        ("in/[!a-b]*", "in/C"),
        ("in/{b,*.txt},in/b", "in/a.txt in/b in/b"),
        ("{in/b,deep/s*}", "deep/sub/y in/b"),
        (r"odd/\[1]", "odd/[1]"),
    ],
)
def test_lists_in_hadoops_order(pattern, expected):
    assert list_input([pattern], {}) == list(map(Path, expected.split()))


def test_takes_absolute_paths_and_file_uris(tmp_path):
    assert list_input([f"{tmp_path}/in/b", f"{tmp_path.as_uri()}/in/*.txt"], {}) == [
        tmp_path / "in/b",
        tmp_path / "in/a.txt",
    ]


def test_recursion_skips_hidden_folders():
    assert list_input(["deep"], {RECURSIVE: "true"}) == [Path("deep/sub/y"), Path("deep/x")]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("gone", "gone does not exist"),
        ("in/*.log", "matches no file"),
        ("in/_SUCCESS", "only hidden files"),
        ("deep", f"-D {RECURSIVE}=true"),
        ("in/[a", "is malformed"),
        ("in/{a", "is malformed"),
        ("in,", "stray comma"),
        ("hdfs:///in", "not on this machine"),
    ],
)
def test_a_mistake_is_named(pattern, words):
    with pytest.raises(UsageError) as caught:
        list_input([pattern], {})
    assert words in str(caught.value)


def test_literal_paths_are_not_patterns_and_may_be_hidden():
    paths = [Path("odd/[1]"), Path("in/_SUCCESS")]
    assert list_paths([*paths, Path("deep/sub")], {}) == [*paths, Path("deep/sub/y")]


def test_literal_paths_need_a_file():
    Path("empty").mkdir()
    with pytest.raises(UsageError, match="no input file in empty"):
        list_paths([Path("empty")], {})


@pytest.mark.unix("Windows lets few users make symbolic links")
def test_a_loop_of_links_is_refused():
    Path("deep/sub/up").symlink_to("..")
    with pytest.raises(UsageError, match="link to a folder that holds it"):
        list_paths([Path("deep")], {RECURSIVE: "true"})


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("inb*?[]{}!^-\\&|~\0é", max_size=10) | st.just("x" * 5000 + "/*"))
def test_any_pattern_lists_files_or_is_refused(text):
    try:
        assert all(path.is_file() for path in list_input([f"in/{text}"], {}))
    except UsageError as error:
        assert error.message
