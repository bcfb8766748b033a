"""Input as people have it: in archives, among a system's own files, or in a format that is not text."""

import gzip
import io
import tarfile
import zipfile

import pytest

import mrlab

NAMES_MAPPER = """
import os, sys
for line in sys.stdin:
    print("/".join(os.environ["mapreduce_map_input_file"].split("/")[-2:]), line.strip(), sep="\\t")
"""


@pytest.fixture(autouse=True)
def _job(here):
    here.write({"names/mapper.py": NAMES_MAPPER})


def run(path, **options):
    return mrlab.run("./names", path, on="local", **options).lines


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members, mode="w"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


MEMBERS = {
    "a.txt": b"one\n",
    "./2026/may/b.txt.gz": gzip.compress(b"two\n"),
    "__MACOSX/._a.txt": b"\0\5\26\7",
    "2026/.DS_Store": b"\0",
    "2026/Thumbs.db": b"\0",
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.zip", zipped(MEMBERS)),
        ("data", zipped(MEMBERS)),
        ("data.tar", tarred(MEMBERS)),
        ("data.tar.gz", tarred(MEMBERS, "w:gz")),
        ("data.tgz", tarred(MEMBERS, "w:gz")),
        ("data.tar.bz2", tarred(MEMBERS, "w:bz2")),
        ("data.tar.xz", tarred(MEMBERS, "w:xz")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_is_unpacked(here, name, content):
    (here.folder / name).write_bytes(content)
    assert run(name, output="out") == ["data/a.txt\tone", "may/b.txt.gz\ttwo"]


def test_gbk_names_and_text_in_a_zip_from_windows(here):
    content = zipped({"AAAA\\BBBB.txt": "北京\n".encode("gbk")})
    (here.folder / "in.zip").write_bytes(
        content.replace(b"AAAA", "数据".encode("gbk")).replace(b"BBBB", "一月".encode("gbk"))
    )
    with pytest.raises(mrlab.UsageError, match=r"in.zip/数据/一月.txt, line 1, is not UTF-8"):
        run("in.zip")
    assert run("in.zip", encoding="gbk") == ["数据/一月.txt\t北京"]


def encrypted():
    content = bytearray(zipped({"a.txt": "a"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


def bomb():
    """The archive's directory says that its file has 3 GB."""
    content = bytearray(zipped({"a.txt": "a"}))
    at = content.index(b"PK\1\2") + 24
    content[at : at + 4] = (3 << 30).to_bytes(4, "little")
    return bytes(content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.zip", zipped({"../../out.txt": "a"}), "leads out of the archive"),
        ("in.zip", zipped({"..\\out.txt": "a"}), "leads out of the archive"),
        ("in.tar", tarred({"/out.txt": b"a"}), "leads out of the archive"),
        ("in.tar", tarred({"link": "../names/mapper.py"}), "'link', which is a link"),
        ("in.tar", tarred({"a": b"1", "./a": b"2"}), "two files named a"),
        ("in.zip", bomb(), "unpacks to more than"),
        ("in.zip", encrypted(), "needs a password"),
        ("in.zip", zipped({"a.txt": "a"})[:-9], "in.zip cannot be unpacked"),
        ("in.tgz", tarred({"a": bytes(range(256)) * 99}, "w:gz")[:-99], "in.tgz cannot be unpacked"),
        ("in.zip", zipped({}), "no input file in in.zip"),
        ("in.zip", zipped({"more.zip": zipped({"a": "a"})}), "in.zip/more.zip is an archive"),
        ("in.zip", zipped({"a.pdf": "%PDF-1.4\n"}), "in.zip/a.pdf is a PDF"),
        ("all-ascii.txt", b"%PDF-1.4\n1 0 obj\n", "is a PDF document"),
        ("in.docx", zipped({"[Content_Types].xml": "", "word/document.xml": "<w/>"}), "is a Word document"),
        ("renamed.csv", zipped({"xl/workbook.xml": "<w/>"}), "is an Excel workbook(?s:.*)CSV UTF-8"),
        ("in.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "is an Excel workbook"),
        ("in.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "is a Word document"),
        ("in.txt", b"{\\rtf1\\ansi words}", "RTF"),
        ("in.rar", b"Rar!\x1a\x07\0", "is a RAR archive"),
        ("in.txt", gzip.compress(b"a"), r"End its name in \.gz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("encoding", [None, "latin-1"])
def test_what_is_not_text_is_named_as_what_it_is(here, name, content, message, encoding):
    (here.folder / name).write_bytes(content)
    with pytest.raises(mrlab.UsageError, match=message) as refusal:
        run(name, encoding=encoding)
    assert "--encoding" not in str(refusal.value)


def test_a_systems_own_files_are_not_data(local_user):
    litter = {"desktop.ini": "[.ShellClassInfo]".encode("utf-16"), "Thumbs.db": b"\xd0\xcf\0", "~$a.xlsx": b"\0"}
    local_user.write({"in/a.txt": "a\n", "in/a.txt:Zone.Identifier": "[ZoneTransfer]\n"})
    local_user.write({f"in/{name}": content for name, content in litter.items()})
    done = local_user.mrlab("run", "wordcount", "in")
    assert done.stdout == "a\t1\n"
    assert "Thumbs.db" in done.stderr
    assert local_user.mrlab("run", "wordcount", "in/a.txt", "in/desktop.ini").stdout == "a\t1\n"
    (local_user.folder / "in/a.txt").unlink()
    assert "no input file in in, only" in local_user.mrlab("run", "wordcount", "in", status=2).stderr


def test_streaming_reads_them_as_hadoop_does(local_user):
    local_user.write({"in/desktop.ini": "x\n"})
    local_user.mrlab("streaming", "-input", "in", "-output", "out", "-mapper", "cat")
    assert (local_user.folder / "out/part-00000").read_text() == "x\t\n"
