"""A job whose result differs in a pipe test is told which of the pipe's rules is the reason."""

import subprocess
import sys

import pytest
from support.check_jobs import SUM, WORD_MAPPER, Job, each_group, each_line, job, lessons, replay, script, step

import mrlab
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import InputLines
from mrlab.checking.step_run import PipeRule, TrialConditions
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request
from mrlab.watcher import Watcher

WHOLE_PIPE = "step=1,pipe=tabs+variables+case+bytes+cat+idle"
BARE_WORDS = each_line("for word in line.split(): print(word)")
COLUMNS = each_line("out(*line.split(','))")
KEEP_YES = each_line("name, answer = line.split(','); out(name, int(answer == 'yes'))")


def rows(finding):
    return [[row.text for row in run.rows] for run in finding.runs]


def test_a_tab_that_a_later_step_reads_is_a_fault(tmp_path):
    steps = [step(each_line("out(*line.split())"), each_line("print(line.replace('\\t', ','))")), step(KEEP_YES)]
    (finding,) = Job(steps, "ann yes\nbo no\n").check(tmp_path).findings
    assert (finding.lesson, finding.severity, finding.step) == ("added-tab", "error", 1)
    assert rows(finding) == [["ann\t0"], ["ann\t1"]]
    assert [again.lesson for again in replay(finding).findings] == ["added-tab"]


def test_a_job_that_crashes_only_on_hadoop_gets_the_reason(tmp_path):
    report = job(BARE_WORDS, each_line("out(line, {'a': 1, 'b': 2}[line])"), "a b\n").check(tmp_path)
    (finding,) = report.findings
    assert (finding.lesson, [run.failed for run in finding.runs]) == ("added-tab", ["the reducer crashes", None])
    assert "KeyError: 'a\\t'" in finding.error.output
    assert [again.lesson for again in replay(finding).findings] == ["added-tab"]


def test_rows_that_only_gain_a_tab_at_their_end_pass(tmp_path):
    report = job(WORD_MAPPER, each_group("print(key, len(rows))"), "a b a\n").check(tmp_path)
    assert report.findings == []
    assert ("pipe", "passed") in [(check.topic, check.status) for check in report.checks]


def test_a_variable_of_the_shell_is_named_and_its_value_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("WANTED_WORD", "private")
    wanted = job(each_line("if line != os.environ.get('WANTED_WORD'): out('n', 1)"), SUM, "private\nb\n")
    (finding,) = wanted.check(tmp_path).findings
    assert (finding.lesson, finding.severity) == ("shell-variable", "error")
    assert "WANTED_WORD" in finding.explanation
    assert "private" not in finding.explanation + finding.fix

    assert "--env WANTED_WORD=VALUE" in finding.fix
    assert mrlab.check(tmp_path / "job", env={"WANTED_WORD": "private"}).findings == []


def test_secrets_and_stand_ins_for_hadoops_variables_stay_in_the_shell(tmp_path, monkeypatch):
    for name in ("API_TOKEN", "map_input_file"):
        monkeypatch.setenv(name, "from the shell")
    prints = each_line("out(os.environ.get('API_TOKEN'), os.environ['map_input_file'])")
    assert job(prints, None, "a\n").check(tmp_path, replay=WHOLE_PIPE).findings == []


MISLEADING_PIPES = {
    "CRLF": (job(KEEP_YES, SUM, "ann,yes\r\n"), "line-ends", [["ann\t1"], ["ann\t0"]]),
    "a byte-order mark": (job(each_line("out(len(line), 1)"), SUM, "\ufeffab\n"), "line-ends", [["2\t1"], ["3\t1"]]),
    "files that run together": (
        job(WORD_MAPPER, SUM, {"one": "a\nb", "two": "c\n"}),
        "joined-files",
        [["a\t1", "b\t1", "c\t1"], ["a\t1", "bc\t1"]],
    ),
    "a total of nothing": (
        job(each_line("pass"), script("out('n', len(sys.stdin.readlines()))"), "a\n"),
        "idle-output",
        [[], ["n\t0"]],
    ),
    "the first key": (
        job(WORD_MAPPER, each_group("keys.append(key)", "keys = []", "print(*keys[:1])"), "a B\n"),
        "key-order",
        [["B\t"], ["a\t"]],
    ),
    "a reducer that counts on the tab": (
        job(BARE_WORDS, script("for line in sys.stdin: out(line.split('\\t')[0], 1)"), "a\n"),
        "added-tab",
        [["a\t1"], ["a", "\t1"]],
    ),
}


KEEPS_CR = pytest.param("CRLF", marks=pytest.mark.unix("Python on Windows drops the CR in a pipe too"))


@pytest.mark.parametrize("name", [KEEPS_CR if name == "CRLF" else name for name in MISLEADING_PIPES])
def test_a_pipe_that_misleads_about_a_right_job_is_a_warning(name, tmp_path):
    right, lesson, results = MISLEADING_PIPES[name]
    report = right.check(tmp_path, replay=WHOLE_PIPE)
    assert (report.passed, lessons(report, "warning"), rows(report.findings[0])) == (True, [(lesson, 1)], results)


@pytest.mark.unix("it compares with a pipe in sh")
def test_the_pipe_gives_the_bytes_that_a_shell_does(tmp_path):
    files = {"one": "\ufeffb,1\r\na\nb,", "two": "0\nc,\r2"}
    shown = script("for line in sys.stdin.buffer: print(line.hex())")
    with load_job(Request(job=job(COLUMNS, shown, files).write(tmp_path / "job")), Watcher()) as loaded:
        rules = TrialConditions(pipe=(PipeRule.TABS, PipeRule.BYTES, PipeRule.CAT))
        (run,) = TrialRunner(loaded, timeout=60).run_under(InputLines(loaded, 100).sample(), rules)
    command = 'cat one two | "$0" -X utf8 mapper1.py | LC_ALL=C sort | "$0" reducer1.py'
    piped = subprocess.run(["sh", "-c", command, sys.executable], cwd=tmp_path / "job", capture_output=True, check=True)
    assert run.rows == piped.stdout.splitlines()
