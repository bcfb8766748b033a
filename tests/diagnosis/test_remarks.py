"""The one-line remarks after a run that succeeded. Each test follows the remark, and sees it go."""

import pytest

import mrlab

MRJOB = """
from mrjob.job import MRJob
from mrjob.protocol import TextProtocol
class Words(MRJob):
    def mapper(self, _, line):
        yield line, 1
    def reducer(self, word, ones):
        yield word, sum(ones)
if __name__ == "__main__":
    Words.run()
"""
ONE_MAPPER = {"properties": {"mapreduce.job.maps": 1}}


class Notes(mrlab.Watcher):
    def __init__(self):
        self.notes = []

    def note(self, text):
        self.notes.append(text)


@pytest.fixture
def run(local_user, monkeypatch, shared_cache):
    monkeypatch.chdir(local_user.folder)

    def run(files, about, **options):
        """Returns the result's lines, and the remarks that have the given words."""
        local_user.write(files)
        watcher = Notes()
        outcome = mrlab.run("./job", "in.txt", on="local", watcher=watcher, **options)
        assert not any(step.logs for step in outcome.steps if "stderr" not in str(files))
        return outcome.lines, [note for note in watcher.notes if about in note]

    return run


def test_a_row_that_gained_a_tab_and_is_read_again(run):
    second = r"""
        import sys
        for line in sys.stdin:
            name, answer = line.rstrip('\n').split(",")
            print(name, answer == "yes", sep="\t")
    """
    steps = "[[step]]\nmapper = 'cat'\n[[step]]\nmapper = 'second.py'"
    lines, remarks = run({"job/job.toml": steps, "job/second.py": second, "in.txt": "ann,yes\n"}, "tab")
    assert lines == ["ann\tFalse"]
    assert remarks == [
        "second.py read rows such as 'ann,yes\\t': Hadoop adds a tab to a row that has none. "
        "Take it off with line.rstrip()."
    ]
    assert run({"job/second.py": second.replace("rstrip('\\n')", "rstrip()")}, "tab") == (["ann\tTrue"], [])


def test_a_tab_in_the_users_own_input_is_not_put_down_to_hadoop(run):
    mapper = "import sys\nfor line in sys.stdin: print(line.split(',')[0], 1, sep='\\t')"
    assert run({"job/mapper.py": mapper, "in.txt": "ann,yes\t\n"}, "tab") == (["ann\t1"], [])


def test_chinese_in_mrjobs_escapes(run):
    lines, (remark,) = run(
        {"job/job.toml": "[[step]]\nmrjob = 'job.py'", "job/job.py": MRJOB, "in.txt": "世界\n"}, "JSON"
    )
    assert lines == ['"\\u4e16\\u754c"\t1']
    assert "世界" in remark
    assert "`OUTPUT_PROTOCOL = TextProtocol`" in remark
    fixed = MRJOB.replace("(MRJob):", "(MRJob):\n    OUTPUT_PROTOCOL = TextProtocol").replace(
        "sum(ones)", "str(sum(ones))"
    )
    assert run({"job/job.py": fixed}, "JSON") == (["世界\t1"], [])


def test_chinese_in_the_escapes_of_json_dumps(run):
    mapper = "import json, sys\nfor line in sys.stdin: print(1, json.dumps(line.strip()), sep='\\t')"
    lines, (remark,) = run({"job/mapper.py": mapper, "in.txt": "世界\n"}, "JSON")
    assert (lines, "ensure_ascii=False" in remark) == (['1\t"\\u4e16\\u754c"'], True)
    assert run({"job/mapper.py": mapper.replace("strip()", "strip(), ensure_ascii=False")}, "JSON") == (
        ['1\t"世界"'],
        [],
    )


def test_a_print_that_reaches_an_mrjob_result(run):
    script = "import sys" + MRJOB.replace("        yield word", "        print('at', word)\n        yield word")
    lines, (remark,) = run(
        {"job/job.toml": "[[step]]\nmrjob = 'job.py'", "job/job.py": script, "in.txt": "a\n"}, "print"
    )
    assert "at a\t" in lines
    assert remark.startswith("job/job.py, line 8: this print went into the job's data")
    assert run({"job/job.py": script.replace("'at', word", "'at', word, file=sys.stderr")}, "print") == (['"a"\t1'], [])


def test_a_prompt_that_takes_a_record(run):
    mapper = "import sys\nname = input('Which? ')\nfor line in sys.stdin: print(line.strip(), 1, sep='\\t')"
    lines, (remark,) = run({"job/mapper.py": mapper, "in.txt": "a\nb\n"}, "input()", **ONE_MAPPER)
    assert (lines, remark.startswith("job/mapper.py, line 2: ")) == (["Which? b\t1"], True)
    fixed = {"job/mapper.py": mapper.replace("input('Which? ')", "sys.argv[1]")}
    assert run(fixed, "input()", arguments=["x"]) == (["a\t1", "b\t1"], [])


def test_a_script_that_reads_a_file_in_place_of_its_input(run):
    mapper = "import sys\nfor line in open(sys.argv[1]): print(line.strip(), 1, sep='\\t')"
    files = {"job/mapper.py": mapper, "job/test.txt": "old\n", "in.txt": "a\nb\n"}
    lines, (remark,) = run(files, "standard input", arguments=["test.txt"])
    assert (lines, remark.startswith("mapper.py never read its standard input")) == (["old\t1", "old\t1"], True)
    for stdin in ("sys.stdin", "open(0)"):
        fixed = {"job/mapper.py": mapper.replace("open(sys.argv[1])", stdin)}
        assert run(fixed, "standard input") == (["a\t1", "b\t1"], [])
