"""On every system, a task finds its files and ends its lines as it does on Hadoop's Linux."""

from collections import Counter

import pytest

import mrlab

START = "import os, pathlib, sys\nsys.stdin.read()\nhere = os.getcwd()\n"


@pytest.fixture
def job(tmp_path):
    (tmp_path / "job/data").mkdir(parents=True)
    (tmp_path / "job/data/stop.txt").write_text("the")
    (tmp_path / "in.txt").write_text("one\n")

    def run(expression):
        (tmp_path / "job/mapper.py").write_text(f"{START}print({expression})\n")
        return mrlab.run(tmp_path / "job", tmp_path / "in.txt", on="local", reducers=0)

    return run


@pytest.mark.parametrize(
    "expression",
    [
        "open('data/stop.txt').read()",
        "open(b'./data/stop.txt').read()",
        "open(os.path.join('data', 'stop.txt')).read()",
        "pathlib.Path(here, 'data', 'stop.txt').read_text()",
        r"open('data\\stop.txt' if os.name == 'nt' else 'data/stop.txt').read()",
        "open('New.txt', 'w').write('the') and open('New.txt').read()",
        "'the' + open(os.devnull).read()",
    ],
)
def test_a_name_that_linux_takes(job, expression):
    assert set(job(expression).lines) == {"the\t"}


@pytest.mark.parametrize(
    "expression",
    [
        "open('data/Stop.txt').read()",
        "pathlib.Path(here, 'DATA', 'stop.txt').read_text()",
        "os.open('data/stop.TXT', os.O_RDONLY)",
        r"open('data\\stop.txt').read()",
        r"open(os.path.join(here, r'data\stop.txt')).read()",
    ],
)
def test_a_name_that_only_windows_or_macos_takes(job, expression):
    with pytest.raises(mrlab.JobFailed) as failed:
        job(expression)
    assert "Open it as 'data/stop.txt'" in failed.value.failure.advice
    assert "mrlab_hook" not in str(failed.value)


@pytest.mark.parametrize("command", ["python3 Mapper.py", "Mapper.py"])
def test_a_script_that_is_called_in_another_letter_case(local_user, command):
    local_user.write({"mapper.py": "#!/usr/bin/env python3\nprint(input())\n", "in.txt": "one\n"})
    job = ("-files", "mapper.py", "-input", "in.txt", "-output", "out", "-mapper", command)
    advice = local_user.failure("streaming", *job)["What to do"]
    assert advice == "It was shipped as mapper.py: call it that. On Linux, where tasks run, letter case matters."


@pytest.mark.parametrize("stream", ["sys.stdout", "io.TextIOWrapper(sys.stdout.buffer, 'utf-8')"])
def test_a_csv_writer_ends_each_row_once(local_user, stream):
    # With rows of odd length, some line end lies across two reads.
    mapper = (
        f"import csv, io, sys\nsys.stdin.read()\nout = {stream}\ncsv.writer(out).writerows([['a', 'bb']] * 99999)\n"
    )
    local_user.write({"job/mapper.py": f"{mapper}out.flush()\n", "in.txt": "one\n"})
    done = local_user.mrlab("run", "job", "in.txt", "--reducers", "0", "-D", "mapreduce.job.maps=1")
    assert Counter(done.stdout.splitlines()) == {"a,bb\t": 99999}


def test_a_carriage_return_inside_a_record_reaches_the_script(local_user):
    local_user.write({"job/mapper.py": "import sys\nprint(ascii(list(sys.stdin)))\n", "in.txt": b"a\r\nb\rc;"})
    options = ("--reducers", "0", "-D", "mapreduce.job.maps=1", "-D", "textinputformat.record.delimiter=;")
    assert local_user.mrlab("run", "job", "in.txt", *options).stdout == "['a\\r\\n', 'b\\rc\\n']\t\n"
