"""`mrlab check` as a user runs it."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from support.check_jobs import AMOUNTS, HEADED, SUM, each_group, each_line, each_sale, job, lessons, script
from support.user import User

from mrlab.checking import Options
from mrlab.checking.checker import check_job
from mrlab.loading.discovery import bundled_jobs
from mrlab.loading.jobfile import read_job_file
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError
from mrlab.paths import LAB_HOME

TUTORIALS = LAB_HOME.parent / "shared" / "tutorials"
BUNDLED = [
    pytest.param(name, marks=[pytest.mark.cluster] if any(step.java for step in read_job_file(folder).step) else [])
    for name, folder in bundled_jobs().items()
]


@pytest.fixture
def user(tmp_path):
    return User(tmp_path, {"PYTHONPATH": str(LAB_HOME / "src"), "MRLAB_ON": "local"})


@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_job_passes_with_no_warning(name, user):
    report = json.loads(user.mrlab("check", name, "--json").stdout)
    assert (report["passed"], report["findings"]) == (True, [])


def test_a_java_job_is_refused_with_the_reason_where_docker_is_stopped(user, tmp_path):
    done = user.mrlab("check", "wordcount-java", status=1, DOCKER_HOST=f"unix://{tmp_path}/none")
    assert "Docker" in done.stderr
    assert done.stdout == ""


def test_a_findings_commands_carry_the_options_and_reproduce_it(user, tmp_path):
    by_month = each_group("out(key, len(rows))", key="row[0][: int(sys.argv[1])]")
    job(each_sale("out(date, amount)"), by_month).write(tmp_path / "my job")
    for name in ("一.csv", "b's.csv"):
        (tmp_path / name).write_bytes(HEADED.replace("north", "北").encode("gbk"))
    options = ["--encoding", "gbk", "--skip-lines", "1", "-D", "a.b=c d"]
    done = user.mrlab("check", "my job", "一.csv", "b's.csv", "--json", *options, "--", "7", status=1)
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["lesson"], finding["script"]) == (1, "group-split", "my job/reducer1.py")
    for line in finding["input"]:
        assert (tmp_path / line["file"]).read_text("gbk").split("\n")[line["line"] - 1] == line["text"]

    _, *words = shlex.split(finding["reproduce"])
    again = user.mrlab(words[0], "--json", *words[1:], status=1)
    assert (again.returncode, json.loads(again.stdout)["findings"][0]["runs"]) == (1, finding["runs"])
    months = [row.split()[0] for row in user.mrlab(*shlex.split(finding["run_command"])[1:]).stdout.splitlines()]
    assert len(months) > len(set(months)) == 3


def test_a_warning_passes_and_users_text_cannot_drive_the_terminal(user, tmp_path):
    done = user.mrlab("check", job("cat", None, "\x1b[2J[red]a\n", reducers=1).write(tmp_path))
    assert (done.returncode, done.stderr) == (0, f"Read {tmp_path} as its job.toml says.\n")
    assert "Warning: The mapper writes lines with no separator" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_job_that_crashes_is_a_finding_with_the_line_that_it_was_reading(tmp_path):
    (finding,) = job(each_sale("out(product, int(amount))"), SUM, HEADED).check(tmp_path).findings
    assert (finding.topic, finding.step) == ("crash", 1)
    assert "input.txt, line 1" in finding.explanation
    assert "ValueError" in finding.error.output
    assert finding.tried_fix == "`--skip-lines 1`"


def test_a_job_that_hangs_is_stopped(tmp_path):
    report = job(script("import time\ntime.sleep(600)"), "cat").check(tmp_path, timeout=0.5)
    assert [(finding.lesson, Path(finding.script).name) for finding in report.findings] == [("hang", "mapper1.py")]


def test_a_hang_under_one_condition_is_laid_at_that_condition(tmp_path):
    waits = script("import time\nwhile not (text := sys.stdin.read()): time.sleep(0.1)\nprint(text, end='')")
    (finding,) = job(AMOUNTS, waits).check(tmp_path, timeout=5).findings
    assert (finding.topic, finding.lesson, finding.runs[1].failed) == ("idle-reducer", "hang", "the reducer hangs")


def test_what_the_job_rules_out_on_this_input_is_a_warning(tmp_path):
    one_mapper = '{ "mapreduce.job.maps" = 1 }'
    skips_a_line = script("sys.stdout.writelines(sys.stdin.readlines()[1:])")
    report = job(skips_a_line, SUM + "key\n", "h\t0\na\t1\nb\t2\n", reducers=1, properties=one_mapper).check(tmp_path)
    assert (report.passed, lessons(report, "warning")) == (True, [("first-line-lost", 1), ("idle-reducer", 1)])


def test_a_finding_in_a_sample_names_the_lines_of_the_whole_input(tmp_path):
    lines = [f"{number % 50},{number}" for number in range(100_000)]
    first = job(each_line("out(*line.split(','))"), each_group("out(key, values[0])"), "\n".join(lines))
    (finding,) = first.check(tmp_path).findings
    assert [line.text for line in finding.input] == [lines[line.line - 1] for line in finding.input]
    assert finding.input_count == 2


def test_a_job_that_fails_only_on_a_sample_is_not_blamed(tmp_path):
    needs_all = job("cat", script("assert len(sys.stdin.readlines()) == 99"), "a\t1\n" * 99, reducers=1)
    with pytest.raises(UsageError, match="fails on a sample"):
        needs_all.check(tmp_path, sample=16)


@pytest.mark.parametrize(
    "options",
    [{"replay": text} for text in ("reducers=2", "step=2,reducers=2", "step=1", "step=1,reducers=x", "step=1,colour")]
    + [{"lines": text} for text in ("0", "3-1", "1,99", "a")],
)
def test_a_replay_that_does_not_fit_is_refused(options, tmp_path):
    with pytest.raises(UsageError, match=f"--{next(iter(options))}"):
        job("cat").check(tmp_path, **options)


@pytest.mark.needs_files(TUTORIALS)
@pytest.mark.parametrize(
    ("name", "data", "lesson"), [("wordcount", "words.txt", "idle-reducer"), ("weather", "tq.csv", "group-split")]
)
def test_the_tutorials_faults_are_found(name, data, lesson, tmp_path):
    for theirs, ours in ("map.py", "mapper.py"), ("red.py", "reducer.py"):
        shutil.copy(TUTORIALS / "programs" / name / theirs, tmp_path / ours)
    assert lessons(check_job(Request(job=tmp_path, inputs=[TUTORIALS / "data" / data]), Options())) == [(lesson, 1)]
