"""A CSV record that spans lines is never cut in silence, and a stray quote raises no alarm."""

import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.user import SUM_REDUCER

from mrlab.loading import inputs
from mrlab.loading.inputs import Conversion, convert
from mrlab.model.errors import UsageError
from mrlab.model.job import InputFile

NOTES = 'b,ok,2\na,"first part of a long note\nsecond part\nthird part of it, long enough",5\nb,"fine",1\n'
JOB = {
    "job/mapper.py": """
        import csv, sys
        for row in csv.reader(sys.stdin):
            if len(row) == 3 and row[2].isdigit():
                print(row[0], row[2], sep="\\t")
    """,
    "job/reducer.py": SUM_REDUCER,
    "notes.csv": NOTES,
}


def converted(folder, name, content, mode=None, **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    file = InputFile(folder / name, folder / name)
    return convert([file], folder / "scratch", Conversion(quoted_line_breaks=mode, **options))[0]


@pytest.mark.parametrize("command", ["run", "check", "explain"])
def test_each_command_stops_at_the_record(local_user, command):
    local_user.write(JOB)
    stderr = local_user.mrlab(command, "job", "notes.csv", status=2).stderr
    assert "notes.csv, line 2, starts a CSV record" in stderr
    assert "--quoted-line-breaks space" in stderr


def test_the_option_and_the_key_settle_it(local_user):
    local_user.write(JOB)
    assert local_user.mrlab("run", "job", "notes.csv", "--quoted-line-breaks", "space").stdout == "a\t5\nb\t3\n"
    local_user.write({"job/job.toml": 'quoted_line_breaks = "space"'})
    assert local_user.mrlab("run", "job", "notes.csv").stdout == "a\t5\nb\t3\n"
    local_user.write({"job/mapper.py": "import sys\nfor line in sys.stdin: print('lines', 1, sep='\\t')"})
    assert local_user.mrlab("run", "job", "notes.csv", "--quoted-line-breaks", "keep").stdout == "lines\t5\n"
    assert "space or keep" in local_user.mrlab("run", "job", "notes.csv", "--quoted-line-breaks", "x", status=2).stderr


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("in.txt", NOTES, 2),
        ("part-00000", NOTES.replace("\n", "\r\n"), 2),
        ("in.csv", NOTES.replace("\n", "\r"), 2),
        ("in.csv.gz", gzip.compress(NOTES.encode()), 2),
        ("in.csv", NOTES.encode("utf-16"), 2),
        ("in.csv", '\ufeff"two\nlines",1\nx,2\n', 1),
        ("in.csv", 'review\n"one\n\ncolumn"', 2),
        ("in.csv", 'id, text\n1, "a space\nfirst"\n', 2),
        ("in.csv", '1,"he said \\"hi\nand left",3\n2,x,4\n', 1),
        ("in.csv", '1,5" nail,"sharp\nand long"\n', 1),
        ("in.csv", '1,"ends with a comma,",x\n2,"a ""b""\nc",y\n', 2),
        ("in.txt", 'id;text\n1;"Grüße, Welt\nund mehr"\n2;x\n', 2),
        ("in.tsv", 'id\ttext\tn\n1\t"a\nb"\t3\n', 2),
        ("in.dat", 'Sales\nid|text|n\n1|"a\nb"|3\n2|c|4\n', 3),
        ("in.txt", '1,"Nice.\nOverall, good"\n2,bad\n', 1),
        ("in.txt", '"a","b"\n' * 300_000 + '"c","d\ne"\n', 300_001),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_record_is_found_at_its_line(tmp_path, name, content, line):
    with pytest.raises(UsageError, match=f"{name}, line {line}, starts a CSV record"):
        converted(tmp_path, name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("novel.txt", '"I shall go,\nand you will stay."\n\n"No", she said, "I\nwill not."\n'),
        ("novel.txt", '"Come here\nat once", he said.\nShe came, slowly.\nIt rained, too.\n'),
        ("poem.txt", '"One fish,\ntwo fish,\nred fish."\nBlue fish,\nold fish,\n'),
        ("app.log", '10:00:01,120 WARN said "stop\n10:00:02,130 INFO a 5" disk\n'),
        ("app.log", '1,WARN,"cut off\n2,INFO,fine\n3,INFO,a disk of 5"\n'),
        ("app.csv", '1,WARN,"cut off\n2,INFO,"whole"\n3,INFO,x\n'),
        ("app.csv", '1,"never closed\n2,x\n'),
        ("sizes.csv", 'nail,5"\nscrew,3"\n'),
        ("paths.csv", '1,"C:\\",x\n2,"D:\\",y\n'),
        ("escaped.csv", '1,"5\\" nail",x\n2,"3\\" screw",y\n'),
        ("titles.tsv", '1\t"Weird Al\t1985\n2\tplain\t1990\n3\tThe 12"\t1999\n'),
        ("rows.json", '{"a":"x\\"y","b":"z"}\n{"a":"p,","b":"q\\"r"}\n'),
        ("code.txt", 'def f(a,b):\n    """Adds,\n    and returns."""\n'),
    ],
)
def test_stray_quotes_raise_no_alarm(tmp_path, name, content):
    assert converted(tmp_path, name, content).path == tmp_path / name


def test_line_numbers_stay_the_users(tmp_path):
    file = converted(tmp_path, "in.csv", "heading\n" + NOTES + NOTES, "space", skip_lines=1)
    assert (
        file.path.read_text().splitlines()[1]
        == 'a,"first part of a long note second part third part of it, long enough",5'
    )
    assert [file.original_line(number) for number in range(1, 7)] == [2, 3, 6, 7, 8, 11]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    rows=st.lists(st.lists(st.text('ab ,"\n', max_size=6), min_size=3, max_size=3), min_size=1, max_size=8),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    chunk=st.sampled_from([64, 1 << 20]),
)
def test_joining_agrees_with_pythons_csv_reader(tmp_path_factory, rows, quoting, chunk):
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "_CHUNK", chunk)
        file = converted(tmp_path_factory.mktemp("csv"), "in.csv", text.getvalue(), "space")
    lines = file.path.read_text().splitlines()
    assert [next(csv.reader([line])) for line in lines] == [[field.replace("\n", " ") for field in row] for row in rows]
