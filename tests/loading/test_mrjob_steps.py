"""Any mrjob script becomes streaming steps that give what mrjob's own runners give."""

import textwrap

import pytest
from support.lesson_runs import JOBS
from support.platforms import has_unix_task

import mrlab
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError
from mrlab.model.failure import JobFailed
from mrlab.watcher import Watcher

HEAD = "from mrjob.job import MRJob\nfrom mrjob.step import JarStep, MRStep\nclass Job(MRJob):\n"


@pytest.fixture
def script(tmp_path):
    def write(body):
        folder = tmp_path / "my job"
        folder.mkdir(exist_ok=True)
        (folder / "job.toml").write_text('[[step]]\nmrjob = "job.py"\n')
        body = textwrap.indent(textwrap.dedent(body), "    ")
        (folder / "job.py").write_text(f"{HEAD}{body}\nif __name__ == '__main__':\n    Job.run()\n")
        return folder / "job.py"

    return write


def run(script, text, **options):
    file = script.parent.parent / "input.txt"
    file.write_text(text)
    return mrlab.run(script.parent, [file], on="local", **options).lines


def mrjob_steps(script, arguments):
    with load_job(Request(job=script, inputs=[__file__], arguments=arguments), Watcher()) as job:
        return job.steps


@has_unix_task
def test_commands_filters_and_finals(script):
    job = script("""
        def steps(self):
            return [
                MRStep(mapper_pre_filter='''grep -v "it's not"''', mapper=self.split,
                       combiner=self.add, reducer=self.add),
                MRStep(reducer_init=self.start, reducer=self.note, reducer_final=self.finish),
                MRStep(mapper_cmd="sed 's/total/in all/'"),
            ]
        def split(self, _, line):
            for word in line.split():
                yield word, 1
        def add(self, word, counts):
            yield word, sum(counts)
        def start(self):
            self.total = 0
        def note(self, word, counts):
            self.total += sum(counts)
        def finish(self):
            yield "total", self.total
    """)
    assert run(job, "a b\nit's not here\nb c\n") == ['"in all"\t4']


def test_sort_values(script):
    job = script("""
        SORT_VALUES = True
        def mapper(self, _, line):
            yield line[0], line[1]
        def reducer(self, key, values):
            yield key, "".join(values)
    """)
    assert sorted(run(job, "a2\nb9\na3\na1\nb8\n", reducers=3)) == ['"a"\t"123"', '"b"\t"89"']


def test_options_and_files_reach_the_tasks(script, tmp_path, monkeypatch):
    job = script("""
        FILES = ["../outside.txt#renamed.txt"]
        def configure_args(self):
            super().configure_args()
            self.add_passthru_arg("--motto", action="append")
            self.add_file_arg("--table")
        def mapper(self, _, line):
            files = [open(name).read() for name in (self.options.table, "table.txt", "renamed.txt")]
            yield self.options.motto, files
    """)
    (tmp_path / "outside.txt").write_text("FILES")
    (tmp_path / "table.txt").write_text("option")
    (job.parent / "table.txt").write_text("folder")
    monkeypatch.chdir(tmp_path)
    arguments = ["--motto", "a b", "--motto", "", "--motto=-'\"$HOME", "--table", "table.txt"]
    assert run(job, "x\n", arguments=arguments) == ['["a b", "", "-\'\\"$HOME"]\t["option", "folder", "FILES"]']


def test_settings_become_hadoops(script):
    job = script("""
        JOBCONF = {"mapred.job.name": "mine", "flag": True, "dropped": "yes"}
        PARTITIONER = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"
        HADOOP_INPUT_FORMAT = "In"
        HADOOP_OUTPUT_FORMAT = "Out"
        def steps(self):
            return [
                MRStep(reducer=self.reducer),
                MRStep(reducer=self.reducer, jobconf={"mapred.reduce.tasks": 1, "dropped": None}),
                MRStep(mapper=self.mapper),
            ]
    """)
    first, second, third = mrjob_steps(job, ["--cmdenv", "TZ=UTC"])
    assert second.properties == {"mapreduce.job.name": "mine", "flag": "true", "mapreduce.job.reduces": "1"}
    assert [step.fixed_reducers for step in (first, second, third)] == [False, True, True]
    assert (second.mapper, second.reducer) == ("cat", "python3 job.py --step-num=1 --reducer")
    assert (third.reducer, third.reducers) == (None, 0)
    assert (first.options, second.options, third.options) == ({"-inputformat": "In"}, {}, {"-outputformat": "Out"})
    assert first.partitioner.endswith("KeyFieldBasedPartitioner")
    assert first.environment["TZ"] == "UTC"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def spark(self, source, target): pass", "Step 1 of job.py is a spark step"),
        ("def steps(self): return [MRStep(mapper=self.mapper), JarStep(jar='x.jar')]", "Step 2 of job.py is a jar"),
        ("pass", "has no steps"),
        ("FILES = ['gone.txt']\ndef mapper(self, key, line): pass", "gone.txt, which does not exist"),
        ("run = print", "ended without starting an mrjob job"),
    ],
)
def test_what_cannot_run_is_refused_by_name(script, body, message):
    with pytest.raises(UsageError, match=message):
        mrjob_steps(script(body), [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--top", "many"], "invalid int value: 'many'"),
        (["--top", "0"], "--top must be 1 or more"),
        (["--bottom"], "unrecognized arguments: --bottom"),
        (["-r", "hadoop"], "-r is not passed to the tasks"),
        (["input.txt"], "input files go before the --"),
        (["--help"], "how many words to give"),
    ],
)
def test_a_wrong_argument_is_a_usage_error(arguments, message):
    with pytest.raises(UsageError, match=message):
        mrjob_steps(JOBS / "mrjob-topn" / "top_words.py", arguments)


def test_a_crash_shows_the_scripts_own_traceback(script):
    with pytest.raises(JobFailed) as failed:
        mrjob_steps(script("limit = 1 / 0"), [])
    stderr = failed.value.failure.error_output
    assert 'job.py", line 4' in stderr
    assert stderr.endswith("ZeroDivisionError: division by zero")
    assert "_probe" not in stderr
