"""mrjob's configuration file, its whole-file mappers, and its files in HDFS."""

import gzip

import pytest

import mrlab

SETTINGS_JOB = """
import os
from mrjob.job import MRJob
from mrjob.compat import jobconf_from_env
class Job(MRJob):
    JOBCONF = {"my.second": "job"}
    def mapper(self, _, line):
        yield [jobconf_from_env("my.first"), jobconf_from_env("my.second")], os.environ.get("LEVEL")
Job.run()
"""
CONF = """
runners:
  hadoop:
    jobconf: {my.first: true, my.second: conf}
    cmdenv: {LEVEL: 3}
    python_bin: /usr/bin/python3
    hadoop_bin: /nowhere/hadoop
"""
CONFIGURED, PLAIN = '["true", "job"]\t"3"', '[null, "job"]\tnull'


def run(here, files, *arguments, **options):
    here.write({"job/job.py": SETTINGS_JOB, "in.txt": "x", **files})
    return mrlab.run("job", "in.txt", arguments=arguments, **options).text.strip()


@pytest.mark.parametrize(
    ("files", "arguments", "result"),
    [
        ({".mrjob.conf": CONF}, [], CONFIGURED),
        ({"named-by-variable": CONF, ".mrjob.conf": "runners: {hadoop: {setup: [x]}}"}, [], CONFIGURED),
        ({".mrjob.conf": CONF.replace("hadoop:", "inline:")}, [], CONFIGURED),
        ({"conf/a": "include: b", "conf/b": CONF}, ["-c", "conf/a"], CONFIGURED),
        (
            {"a": CONF, "b": "runners: {hadoop: {jobconf: !clear {}}}"},
            ["-c", "a", "--conf-path=b"],
            '[null, "job"]\t"3"',
        ),
        ({".mrjob.conf": CONF}, ["--cmdenv", "LEVEL=4", "-D", "my.first=typed"], '["typed", "job"]\t"4"'),
        ({".mrjob.conf": CONF}, ["--no-conf"], PLAIN),
    ],
)
def test_the_configuration_is_honoured_wherever_mrjob_finds_it(here, monkeypatch, files, arguments, result):
    monkeypatch.setenv("MRJOB_CONF", "~/named-by-variable")
    assert run(here, files, *arguments) == result


def test_what_is_not_used_is_named(here, notes):
    files = {"job/mrjob.conf": CONF, ".mrjob.conf": "runners: {emr: {cmdenv: {LEVEL: 9}}, hadoop: {jobconfs: {a: 1}}}"}
    assert run(here, files, watcher=notes) == PLAIN
    assert "add: -- -c job/mrjob.conf" in notes
    assert "Not using runners.hadoop.jobconfs and runners.emr" in notes


def test_its_files_are_shipped(here):
    job = SETTINGS_JOB.replace('os.environ.get("LEVEL")', '__import__("shared").read()')
    files = {
        "job/job.py": job,
        ".mrjob.conf": "runners: {hadoop: {upload_files: ['~/a.txt#b.txt'], py_files: [lib]}}",
        "lib/shared.py": "def read(): return open('b.txt').read()",
        "a.txt": "shipped",
    }
    assert run(here, files) == '[null, "job"]\t"shipped"'


@pytest.mark.parametrize(
    ("conf", "message"),
    [
        ("runners: {hadoop: {setup: ['export A=1']}}", "sets `setup` under runners.hadoop"),
        ("runners: {local: {python_bin: python2}}", "sets `python_bin` under runners.local"),
        ("runners: {hadoop: {hadoop_extra_args: [-D, a=1]}}", "sets `hadoop_extra_args`"),
        ("runners: [", "cannot be read"),
        ("just text", "cannot be read"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(here, conf, message):
    with pytest.raises(mrlab.UsageError, match=message):
        run(here, {".mrjob.conf": conf})


RAW_JOB = """
from mrjob.job import MRJob
class Job(MRJob):
    def mapper_raw(self, path, uri):
        yield uri.rsplit("/", 1)[-1], [path.rsplit(".", 1)[-1], open(path, "rb").read().hex()]
    def reducer(self, name, values):
        yield name, next(values)
Job.run()
"""


def test_mapper_raw_gets_each_file_whole_and_untouched(user):
    user.write(
        {"raw.py": RAW_JOB, "in/a b.pdf": b"%PDF-1\r\xff\t", "in/c.txt.gz": gzip.compress(b"c\n"), "in/d.e": b""}
    )
    assert user.mrlab("run", "raw.py", "in").stdout.splitlines() == [
        '"a b.pdf"\t["pdf", "255044462d310dff09"]',
        '"c.txt.gz"\t["txt", "630a"]',
        '"d.e"\t["e", ""]',
    ]


def test_a_mapper_raw_job_can_be_checked_and_drawn(here):
    here.write({"raw.py": RAW_JOB, "in/a.txt": "a\nb\n", "in/b.txt": "c"})
    assert mrlab.check("raw.py", "in", timeout=120).passed
    assert "610a620a" in mrlab.explain("raw.py", "in").read_text(encoding="utf-8")


def test_its_dry_run_script_needs_no_file_of_mrlabs(here):
    here.write({"raw.py": RAW_JOB, "a.txt": "a"})
    script = here.mrlab("run", "raw.py", "a.txt", "--dry-run").stdout
    assert "python3 mrlab_raw_mapper.py raw.py" in script
    assert mrlab.__path__[0] not in script


TABLE_JOB = """
from mrjob.job import MRJob
class Job(MRJob):
    def configure_args(self):
        super().configure_args()
        self.add_file_arg("--table")
    def mapper_raw(self, path, uri):
        yield uri, [open(name).read() for name in (path, self.options.table, "other.txt")]
Job.run()
"""


def test_the_local_engine_refuses_a_file_in_hdfs(here):
    here.write({"job.py": TABLE_JOB, "in.txt": "x"})
    with pytest.raises(mrlab.UsageError, match=r"hdfs:///table\.txt lies on a cluster"):
        mrlab.run("job.py", "in.txt", arguments=["--table", "hdfs:///table.txt"])


@pytest.mark.cluster
def test_files_and_input_in_hdfs_reach_the_tasks(lab_user, lab):
    table, other = lab.put("mrjob-files/table.txt", "T"), lab.put("mrjob-files/o.txt", "O")
    first = lab.put("mrjob-files/in/a.txt", "A\r\n")
    lab_user.write({"job.py": TABLE_JOB})
    words = ["job.py", first.removesuffix("/a.txt"), "--file", f"{other}#other.txt", "--", "--table", table]
    assert lab_user.mrlab("run", *words).stdout == f'"{first}"\t["A\\n", "T", "O"]\n'
