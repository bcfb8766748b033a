import bz2
import gzip

import pytest

import mrlab

TEXT = "北京 café\r\n北京\n"
COUNTS = ["café\t1", "北京\t2"]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MRLAB_CACHE", str(tmp_path / "cache"))


def count(inputs, **options):
    return mrlab.run("wordcount", inputs, on="local", **options).lines


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("in.txt", TEXT.encode("utf-8-sig"), {}),
        ("in.txt", TEXT.encode("utf-16"), {}),
        ("in.txt", ("\ufeff" + TEXT).encode("utf-16-be"), {}),
        ("in.txt", TEXT.encode("utf-32"), {}),
        ("in.txt", TEXT.encode("gbk"), {"encoding": "gbk"}),
        ("in.txt", TEXT.encode("utf-8-sig"), {"encoding": "gbk"}),
        ("in.txt", ("title\rheader\r\n" + TEXT).encode("utf-8-sig"), {"skip_lines": 2}),
        ("in.txt.gz", gzip.compress(TEXT.encode("gbk")), {"encoding": "GBK"}),
        ("in.txt.bz2", bz2.compress(TEXT.encode()), {}),
        ("_in.txt", TEXT.encode(), {}),
    ],
)
def test_saved_forms_give_the_clean_result(tmp_path, name, content, options):
    (tmp_path / name).write_bytes(content)
    assert count(name, **options) == COUNTS
    assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("in.txt", b"fine\n" * 300_000 + TEXT.encode("gbk"), {}, r"in.txt, line 300001, is not UTF-8(?s:.*)--encoding"),
        ("in.txt", b"a\rcaf\xe9", {}, "in.txt, line 2,"),
        ("in.txt", "a b\n".encode("utf-16-le"), {}, "utf-16-le"),
        ("in.txt", "a b\n".encode("utf-16-le"), {"encoding": "utf-16"}, "utf-16-le"),
        ("in.txt", b"a\n\x81\n", {"encoding": "gbk"}, "line 2, is not GBK"),
        ("in.txt", b"a", {"encoding": "hex"}, "not a text encoding"),
        ("in.gz", b"plain", {}, "in.gz cannot be read"),
        ("in.gz", gzip.compress(b"a" * 1000)[:-9], {}, "in.gz cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_bytes_get_a_message(tmp_path, name, content, options, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(mrlab.UsageError, match=message):
        count(name, **options)


def test_lines_are_skipped_in_each_file(tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "in.txt").write_text(f"header\n{folder}\n")
    assert count(["a", "b/in.txt"], skip_lines=1) == ["a\t1", "b\t1"]


def test_an_empty_file_gives_an_empty_result(tmp_path):
    (tmp_path / "in").touch()
    assert count("in") == []


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".mrlab-output"}


def test_a_second_run_replaces_its_own_output_and_keeps_the_rest(tmp_path):
    (tmp_path / "in.txt").write_text("a\n")
    count("in.txt", output="out", reducers=3)
    (tmp_path / "out/notes.txt").write_text("mine")
    count("in.txt", output="out")
    assert files_in(tmp_path / "out") == {"part-00000": b"a\t1\n", "_SUCCESS": b"", "notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["thesis.txt", "part-00000", "_SUCCESS"])
def test_a_folder_that_mrlab_did_not_write_is_refused(tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(mrlab.UsageError, match=f"holds {name}"):
        count((), output="out")
    assert files_in(tmp_path / "out") == {name: b"mine"}


def test_an_edited_result_is_kept(tmp_path):
    count((), output="out")
    (tmp_path / "out/part-00000").write_text("edited")
    with pytest.raises(mrlab.UsageError, match="part-00000"):
        count((), output="out")
    assert (tmp_path / "out/part-00000").read_text() == "edited"


THROUGH_A_LINK = pytest.param("out/part-00000", "link", marks=pytest.mark.unix("few Windows users may make links"))


@pytest.mark.parametrize(("source", "output"), [("out", "out"), THROUGH_A_LINK, ("out", "out/next")])
def test_the_input_is_never_written_to(tmp_path, source, output):
    count((), output="out")
    if output == "link":
        (tmp_path / "link").symlink_to("out")
    before = files_in(tmp_path / "out")
    with pytest.raises(mrlab.UsageError, match="input"):
        count(source, output=output)
    assert files_in(tmp_path / "out") == before


def test_a_failed_run_leaves_the_earlier_result(tmp_path):
    count((), output="out")
    before = files_in(tmp_path / "out")
    (tmp_path / "job").mkdir()
    (tmp_path / "job/mapper.py").write_text("1 / 0")
    with pytest.raises(mrlab.JobFailed, match="ZeroDivisionError"):
        mrlab.run("job", "job/mapper.py", on="local", output="out")
    assert files_in(tmp_path / "out") == before
