"""The last screen of a failed run, on both engines."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.applications import final_state
from support.platforms import has_unix_task
from support.user import NO_UBER, SUM_REDUCER, WORD_MAPPER

NUMBERS = "".join(f"k,{'n/a' if number == 700 else number}\n" for number in range(1, 1001))
NUMBER_MAPPER = """
import sys
for line in sys.stdin:
    key, value = line.strip().split(",")
    print(key, int(value), sep="\\t")
"""
in_compiled_code = pytest.mark.unix("only SIGTERM gets the line out of a task that is busy in compiled code")
BASH_MAPPER = ["-files", "m.sh", "-mapper", "bash m.sh"]
STREAMING = ("-input", "in.txt", "-output", "out")


def test_an_exception_shows_the_line_and_the_record(local_user):
    local_user.write({"job/mapper.py": NUMBER_MAPPER, "job/reducer.py": SUM_REDUCER, "in.txt": NUMBERS})
    failure = local_user.failure("run", "job", "in.txt")
    assert failure["Cause"] == "The mapper raised ValueError: invalid literal for int() with base 10: 'n/a'"
    assert failure["Where"] == "job/mapper.py, line 4"
    assert failure["Task"].endswith("running python3 mapper.py")
    assert (failure["Input"], failure["Record"]) == ("in.txt, line 700", "'k,n/a'")
    assert 'File "job/mapper.py", line 4' in failure["screen"]


@pytest.mark.cluster
@pytest.mark.parametrize("mode", [(), NO_UBER], ids=["uber", "containers"])
def test_it_reads_the_same_on_the_lab_after_one_attempt(lab_user, lab, mode):
    lab_user.write({"job/mapper.py": NUMBER_MAPPER, "job/reducer.py": SUM_REDUCER, "in.txt": NUMBERS})
    on_lab = lab_user.failure("run", "job", "in.txt", *mode)
    assert "ValueError" in lab_user.mrlab("logs").stdout
    assert on_lab["screen"] == lab_user.failure("run", "job", "in.txt", "--on", "local")["screen"]
    assert final_state(lab, on_lab["stderr"])["finalStatus"] == ("KILLED" if mode else "FAILED")


def test_the_line_number_is_of_the_users_own_file(local_user):
    local_user.write(
        {"job/mapper.py": NUMBER_MAPPER, "in.txt": ("名,值\n" + NUMBERS).replace("\n", "\r\n").encode("gbk")}
    )
    failure = local_user.failure("run", "job", "in.txt", "--encoding", "gbk", "--skip-lines", "1")
    assert failure["Input"] == "in.txt, line 701"


def test_a_script_that_reads_all_its_input_first(local_user):
    mapper = "import sys\nrows = sys.stdin.read().splitlines()\nprint(sum(int(row[2:]) for row in rows))"
    local_user.write({"job/mapper.py": mapper, "in.txt": NUMBERS})
    assert local_user.failure("run", "job", "in.txt")["Input"] == "in.txt, line 700"


def test_a_script_whose_failure_depends_on_earlier_lines(local_user):
    mapper = (
        "import sys\nseen = set()\nfor line in sys.stdin:\n    assert line not in seen, 'twice'\n    seen.add(line)"
    )
    local_user.write({"job/mapper.py": mapper, "in.txt": "a\nb\nc\nd\ne\nf\na\ng\n"})
    assert local_user.failure("run", "job", "in.txt", "-D", "mapreduce.job.maps=1")["Input"] == "in.txt, line 7"


@pytest.mark.parametrize("role", ["combiner", "reducer"])
def test_a_later_steps_crash_names_its_role_and_record(user, role):
    steps = f'[[step]]\nmapper = "cat"\n[[step]]\n{role} = "sum.py"'
    user.write({"job/job.toml": steps, "job/sum.py": SUM_REDUCER, "in.txt": "a\t1\nb\tmany\nc\t3\n"})
    failure = user.failure("run", "job", "in.txt")
    assert failure["Cause"].startswith(f"The {role} raised ValueError")
    assert "of step 2" in failure["Task"]
    assert (failure["Where"], failure["Record"]) == ("job/sum.py, line 5", "'b\\tmany'")


def test_a_reducer_that_crashes_on_empty_input(user):
    reducer = "import sys\nkey = None\nfor line in sys.stdin:\n    key = line.split()[0]\nprint(key + '!')"
    user.write({"job/mapper.py": WORD_MAPPER, "job/reducer.py": reducer, "in.txt": "a\n"})
    failure = user.failure("run", "job", "in.txt", "--reducers", "2")
    assert failure["Cause"].startswith("The reducer fails when its input is empty.")
    assert failure["Where"] == "job/reducer.py, line 5"


def test_a_missing_module(user):
    user.write({"job/mapper.py": "import sys\nimport sklearn", "in.txt": "a\n"})
    failure = user.failure("run", "job", "in.txt")
    assert "imports sklearn" in failure["Cause"]
    assert "`scikit-learn` to requirements.txt" in failure["What to do"]
    assert failure["Where"] == "job/mapper.py, line 2"
    assert "Record" not in failure


@pytest.mark.parametrize(
    ("files", "options", "cause", "advice"),
    [
        ({"m.py": WORD_MAPPER}, ["-mapper", "python3 m.py"], "m.py, was not shipped", "Add m.py to -files"),
        ({"m.py": WORD_MAPPER}, ["-mapper", "./m.py"], "m.py, was not shipped", "to -files"),
        (
            {"m.py": "import h", "h.py": ""},
            ["-files", "m.py,h.py", "-mapper", "python3 m.py"],
            "imports h",
            "-cmdenv PYTHONPATH=.",
        ),
        pytest.param({"m.sh": "no-such-program"}, BASH_MAPPER, "code 127", "Correct the name", marks=has_unix_task),
        pytest.param({"m.sh": "/etc/passwd"}, BASH_MAPPER, "code 126", "interpreter", marks=has_unix_task),
        ({"m.py": b"#!/usr/bin/env python3\r\n"}, ["-files", "m.py", "-mapper", "m.py"], "Windows line ends", "LF"),
    ],
    ids=["unshipped", "unshipped program", "neighbour module", "127", "126", "CRLF shebang"],
)
def test_streaming_mistakes(user, files, options, cause, advice):
    user.write({**files, "in.txt": "a\n"})
    failure = user.failure("streaming", *options, *STREAMING)
    assert cause in failure["Cause"]
    assert advice in failure["What to do"]
    assert not (user.folder / "out").exists()


@pytest.mark.parametrize(
    ("mapper", "cause"),
    [
        ("import sys\nsys.exit('no good')", "The mapper exited with code 1: no good"),
        ("open('stop.txt')", "The mapper opens stop.txt, which the task does not have."),
        ("print(xrange(3))", "This is Python 2"),
        ("pass", "The mapper ended before it had read all its input"),
    ],
)
def test_other_endings(local_user, mapper, cause):
    local_user.write({"job/mapper.py": mapper, "in.txt": "a long enough line\n" * 100_000})
    assert local_user.failure("run", "job", "in.txt")["Cause"].startswith(cause)


def test_a_task_stopped_for_time(local_user):
    local_user.write({"job/mapper.py": "import time\ntime.sleep(200)", "in.txt": "a"})
    failure = local_user.failure("run", "job", "in.txt", "-D", "mapreduce.task.timeout=4000")
    assert failure["Cause"].startswith("The mapper was stopped for time")
    assert "(4 s)" in failure["Cause"]
    assert failure["Where"] == "job/mapper.py, line 2"
    assert "Record" not in failure


@pytest.mark.parametrize(
    ("stdin", "hang", "record"),
    [
        ("sys.stdin", "while 'n/a' in line: pass", "in.txt, line 700"),
        pytest.param(
            "sys.stdin.buffer", "re.match(rb'(a*)*c', line[4:5] * 99)", "in.txt, line 700", marks=in_compiled_code
        ),
        ("sys.stdin.readlines()", "while 'n/a' in line: pass", "in.txt, line 700"),
    ],
    ids=["loop", "regular expression", "all input first"],
)
def test_a_hang_shows_the_line_and_the_record(local_user, stdin, hang, record):
    mapper = f"import re, sys, 助手\nfor line in {stdin}:\n    助手.handle(line)"
    helper = f"import re\ndef handle(line):\n    {hang}"
    local_user.write({"job/mapper.py": mapper, "job/助手.py": helper, "in.txt": NUMBERS})
    failure = local_user.failure("run", "job", "in.txt", "-D", "mapreduce.task.timeout=1500")
    assert (failure["Where"], failure.get("Input")) == ("job/助手.py, line 3", record)


def test_a_task_that_fails_runs_only_once(local_user):
    runs = local_user.folder / "runs"
    mapper = f"import sys\nprint(file=open({str(runs)!r}, 'a'), flush=True)\nfor line in sys.stdin: int(line[2:])"
    local_user.write({"job/mapper.py": mapper, "in.txt": NUMBERS})
    assert local_user.failure("run", "job", "in.txt", "-D", "mapreduce.job.maps=1")["Input"] == "in.txt, line 700"
    assert runs.read_text() == "\n"


@pytest.mark.parametrize("leave", ["sys.exit('no good')", "raise SystemExit(3)", "exit(1)"])
def test_an_exit_shows_the_line_and_the_record(local_user, leave):
    mapper = f"import sys\nfor line in sys.stdin:\n    if 'n/a' in line:\n        {leave}"
    local_user.write({"job/mapper.py": mapper, "in.txt": NUMBERS})
    failure = local_user.failure("run", "job", "in.txt")
    assert (failure["Where"], failure["Input"]) == ("job/mapper.py, line 4", "in.txt, line 700")


def test_a_lesson_that_refuses_its_input_names_the_record_and_no_code(local_user):
    local_user.write({"bad.csv": "ann,cake,3\nbob,pie,4\nwhat is this 7\n"})
    failure = local_user.failure("run", "recommend", "bad.csv")
    assert "expected a user in column 1" in failure["Cause"]
    assert failure["Input"] == "bad.csv, line 3"
    assert "Where" not in failure


@in_compiled_code
def test_a_task_killed_for_memory(user):
    user.write({"job/mapper.py": "import time\nhoard = b'x' * 2_000_000_000; time.sleep(200)", "in.txt": "a"})
    failure = user.failure("run", "job", "in.txt", "-D", "mapreduce.map.memory.mb=512")
    assert failure["Where"] == "job/mapper.py, line 2"
    assert "killed for memory" in failure["Cause"]
    assert failure["Task"] == "map task 0, running python3 mapper.py"


@pytest.mark.parametrize(
    ("files", "where", "advice"),
    [
        ({"mapper.py": "import sys\nprint 'x'"}, "job/mapper.py, line 2", "Python 2"),
        ({"mapper.py": "import helper", "helper.py": "\n\nx = 1\nif x"}, "job/helper.py, line 2", "colon"),
        ({"mapper.py": "", "reducer.py": "print（1）"}, "job/reducer.py, line 1", "Retype"),
        ({"mapper.py": "x = '北京'".encode("gbk")}, "job/mapper.py, line 1", "UTF-8"),
        (
            {"job.toml": "[[step]]\nmrjob = 'mrjob.py'", "mrjob.py": "from mrjob.job import MRJob"},
            "job/mrjob.py",
            "Rename",
        ),
    ],
)
def test_faults_that_are_found_before_anything_is_submitted(local_user, files, where, advice):
    local_user.write({"in.txt": "a\n", **{f"job/{name}": text for name, text in files.items()}})
    # No Docker is within reach, so the fault was found before the cluster was needed.
    local_user.environment |= {"MRLAB_ON": "lab", "PATH": ""}
    failure = local_user.failure("run", "job", "in.txt")
    assert failure["Where"] == where
    assert advice in failure["What to do"]


@pytest.mark.parametrize("on", ["local", "lab"])
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "wordcount", "absent.txt"], "absent.txt"),
        (["run", "wordcount", "in"], "sub"),
        (["run", "wordcont"], "Did you mean wordcount?"),
        (["run", "wordcount", "-D", "novalue"], "NAME=VALUE"),
        (["run", "wordcount", "-D", "mapreduce.job.reduces=two"], "whole number"),
        (["streaming", "-input", "in/a", "-output", "out", "-mapper", "cat", "-D", "a=b"], "-D a=b -input in/a"),
        (["streaming", "-input", "in/a", "-output", "in", "-mapper", "cat"], "already exists"),
    ],
)
def test_wrong_usage(local_user, on, words, message):
    local_user.write({"in/a": "a\n", "in/sub/b": "b\n"})
    assert message in local_user.mrlab(*words, status=2, MRLAB_ON=on, PATH="").stderr


def test_an_explicit_place_never_falls_back(local_user):
    assert (
        "`hadoop` command on PATH" in local_user.mrlab("run", "wordcount", "--on", "hadoop", status=1, PATH="").stderr
    )
    assert "Docker" in local_user.mrlab("run", "wordcount", "--on", "lab", status=1, PATH="").stderr
    default = local_user.mrlab("run", "wordcount", PATH="", MRLAB_ON="")
    assert default.stderr.startswith("Running on local")


@pytest.mark.cluster
def test_a_failed_lab_job_leaves_the_hosts_files_alone(lab_user):
    kept = lab_user.folder / "kept.txt"
    lab_user.write({"job/mapper.py": f"open({str(kept)!r}, 'w')\n1 / 0", "in.txt": "a\n", "kept.txt": "mine"})
    assert lab_user.failure("run", "job", "in.txt")["Where"].startswith("job/mapper.py, line ")
    assert kept.read_text() == "mine"


@pytest.mark.cluster
def test_a_hang_on_the_lab_shows_the_line_and_the_record(lab_user):
    mapper = "import sys, time\nfor line in sys.stdin:\n    while 'n/a' in line: time.sleep(1)"
    lab_user.write({"job/mapper.py": mapper, "in.txt": NUMBERS})
    # The time-out also runs while a container's JVM starts, which is slow on a busy machine.
    words = ("run", "job", "in.txt", "-D", "mapreduce.task.timeout=25000")
    with ThreadPoolExecutor() as pool:  # The two modes wait at the same time.
        for failure in pool.map(lambda mode: lab_user.failure(*words, *mode), [(), NO_UBER]):
            assert failure["Cause"].startswith("The mapper was stopped for time")
            assert (failure["Where"], failure["Input"]) == ("job/mapper.py, line 3", "in.txt, line 700")
    assert "mrlab-hook" not in lab_user.mrlab("logs").stdout


def test_a_streaming_command_line_gets_the_line_and_the_record(user):
    user.write({"m.py": "#!/usr/bin/env python3" + NUMBER_MAPPER, "in.txt": NUMBERS})
    failure = user.failure("streaming", "-files", "m.py", "-mapper", "./m.py", *STREAMING)
    assert (failure["Where"], failure["Input"]) == ("m.py, line 5", "in.txt, line 700")


def test_files_of_one_name_and_compressed_files_are_told_apart(local_user):
    sound = NUMBERS.replace("n/a", "700")
    files = {"a/in.txt.gz": gzip.compress(sound.encode()), "b/in.txt.gz": gzip.compress(NUMBERS.encode())}
    local_user.write({"job/mapper.py": NUMBER_MAPPER, **files})
    assert local_user.failure("run", "job", *files)["Input"] == "b/in.txt.gz, line 700"


@has_unix_task
def test_a_filter_in_front_of_the_script_does_not_shift_the_line_number(local_user):
    files = {
        "job/job.toml": "[[step]]\nmapper = 'm.sh'",
        "job/m.sh": "grep -v 5 | python3 m.py",
        "job/m.py": NUMBER_MAPPER,
    }
    local_user.write({**files, "in.txt": NUMBERS})
    assert local_user.failure("run", "job", "in.txt")["Input"] == "in.txt, line 700"


def test_a_dry_run_script_has_no_hook(local_user):
    script = local_user.mrlab("run", "wordcount", "--dry-run").stdout
    assert "hadoop jar" in script
    assert "mrlab-hook" not in script


def test_a_loop_that_never_reads_its_next_line(local_user):
    mapper = "import sys\nrows = []\nline = sys.stdin.readline()\nwhile line:\n    rows.append(line * 999)\n"
    local_user.write({"job/mapper.py": mapper, "in.txt": "a\n"})
    failure = local_user.failure("run", "job", "in.txt", "-D", "mapreduce.map.memory.mb=100")
    assert failure["Where"] in ("job/mapper.py, line 4", "job/mapper.py, line 5")
    assert "Record" not in failure
    assert "`for line in sys.stdin:`" in failure["What to do"]
    local_user.write(
        {"job/mapper.py": mapper.replace("line = sys.stdin.readline()\nwhile line:", "for line in sys.stdin:")}
    )
    local_user.mrlab("run", "job", "in.txt", "-D", "mapreduce.map.memory.mb=100")


def test_a_failure_that_mrlab_cannot_explain_says_so_and_gives_the_log(local_user):
    local_user.write({"job/mapper.py": "import sys\nprint('so far', file=sys.stderr)\n[].pop()", "in.txt": "a\n"})
    advice = local_user.failure("run", "job", "in.txt")["What to do"]
    assert advice.startswith("mrlab cannot tell why")
    assert "`mrlab logs`" in advice
    assert "so far\nTraceback" in local_user.mrlab("logs").stdout


def test_where_check_would_explain_a_failure_the_advice_says_so(local_user):
    combiner = SUM_REDUCER.replace("row in group)", "row in group) / 2")
    files = {"job/mapper.py": WORD_MAPPER, "job/combiner.py": combiner, "job/reducer.py": SUM_REDUCER}
    local_user.write({**files, "in.txt": "a b a\nb c\n"})
    assert "`mrlab check`" in local_user.failure("run", "job", "in.txt")["What to do"]
    assert "combiner" in local_user.mrlab("check", "job", "in.txt", status=1).stdout


def test_the_record_is_found_where_the_cache_cannot_be_written(local_user):
    local_user.write({"job/mapper.py": NUMBER_MAPPER, "in.txt": NUMBERS})
    local_user.environment["MRLAB_CACHE"] = str(local_user.folder / "in.txt" / "cache")
    assert local_user.failure("run", "job", "in.txt")["Input"] == "in.txt, line 700"


@pytest.mark.parametrize(
    ("text", "record"),
    [
        ("apples,1\npears,2\nleeks\n", "in.txt, line 3"),
        ("apples,1\npears,2\nleeks,0\n", "in.txt, line 3"),
        ("apples;1\npears;2\nleeks;3\n", None),
    ],
)
def test_a_record_that_is_alone_in_its_split(local_user, text, record):
    mapper = "import sys\nfor line in sys.stdin:\n    key, value = line.split(',')\n    print(key, 1 / int(value))"
    local_user.write({"job/mapper.py": mapper, "in.txt": text})
    assert local_user.failure("run", "job", "in.txt", "-D", "mapreduce.job.maps=8").get("Input") == record
