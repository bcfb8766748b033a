"""What only a cluster does."""

import re
import signal
import subprocess
import sys
import time

import pytest
from support.applications import application_in, final_state, read_until, read_until_running
from support.user import NO_UBER, SUM_REDUCER, WORD_MAPPER

pytestmark = pytest.mark.cluster


def test_a_run_shows_its_commands_and_a_second_replaces_only_its_output(lab_user, lab):
    lab_user.write({"twice/mapper.py": WORD_MAPPER, "twice/reducer.py": SUM_REDUCER, "in.txt": "a b a\n"})
    lab.put("mrlab/twice/notes.txt", "mine")
    first, second = (lab_user.mrlab("run", "twice", "in.txt") for _ in range(2))
    assert first.stdout == second.stdout == "a\t2\nb\t1\n"
    for shown in ("$ hadoop fs -put in.txt", "-mapper 'python3 mapper.py'", "map 100% reduce 100%", "3 records in"):
        assert shown in second.stderr
    assert f"{lab.yarn_url}/proxy/{application_in(second.stderr)}" in second.stderr
    assert final_state(lab, second.stderr)["finalStatus"] == "SUCCEEDED"
    output = re.search(r"hadoop fs -cat '(.*)'", second.stderr)[1]
    assert (
        lab.read("mrlab/twice/{notes.txt,run-*/output1/part-*}") == "mine" + second.stdout == "mine" + lab.read(output)
    )


def test_input_in_hdfs_and_the_logs_of_separate_containers(lab_user, lab):
    lab_user.write({"job/mapper.py": "import sys\nprint('hi', file=sys.stderr)" + WORD_MAPPER})
    done = lab_user.mrlab("run", "job", lab.put("lying/there.txt", "x y\nz z z\n"), "--reducers", "0", *NO_UBER)
    assert sorted(done.stdout.splitlines()) == ["x\t1", "y\t1", "z\t1", "z\t1", "z\t1"]
    assert "-put" not in done.stderr
    logs = lab_user.mrlab("logs", application_in(done.stderr), MRLAB_CACHE=str(lab_user.folder / "empty"))
    assert logs.stdout == "== map task 0 ==\nhi\n== map task 1 ==\nhi\n"
    assert lab_user.failure("run", "job", "hdfs:///absent")["Cause"] == "The input hdfs:///absent does not exist."


def test_input_and_output_larger_than_any_buffer(lab_user):
    text = "".join(f"{number}\t{'x' * 1000}\n" for number in range(50_000))
    lab_user.write({"job/job.toml": '[[step]]\nmapper = "cat"\nreducers = 0', "in.txt": text.encode()})
    assert sorted(lab_user.mrlab("run", "job", "in.txt").stdout.splitlines()) == sorted(text.splitlines())


def test_ctrl_c_kills_the_application(lab_user, lab):
    lab_user.write({"job/mapper.py": "import time\ntime.sleep(200)", "in.txt": "a\n"})
    with lab_user.start("run", "job", "in.txt") as process:
        said = read_until_running(process)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert process.stdout.read() == ""
    assert final_state(lab, said)["finalStatus"] == "KILLED"


def test_a_job_that_waits_in_accepted_says_why(lab_user):
    lab_user.write({"job/mapper.py": "import time\ntime.sleep(200)", "in.txt": "a"})
    large = ("-D", "yarn.app.mapreduce.am.resource.mb=4096")
    with lab_user.start("run", "job", "in.txt", *large) as ahead:
        try:
            first = application_in(read_until_running(ahead))
            with lab_user.start("run", "job", "in.txt", *large) as behind:
                try:
                    read_until(behind, "Track it")
                    submitted = time.monotonic()
                    reason = read_until(behind, "Waiting in ACCEPTED")
                    assert time.monotonic() - submitted < 15
                finally:
                    behind.terminate()
            assert "not advancing" in read_until(ahead, "not advancing")
        finally:
            ahead.terminate()
    assert re.search(r"YARN says: Application is .*\d+ of \d+ MB free", reason)
    assert first in reason


@pytest.mark.parametrize("setting", ["yarn.app.mapreduce.am.resource.mb", "mapreduce.reduce.memory.mb"])
def test_a_container_that_no_node_can_hold(lab_user, setting):
    cause = lab_user.failure("run", "wordcount", "-D", f"{setting}=5120")["Cause"]
    assert re.fullmatch(r".* larger container \(memory:5120, vCores:1\) than any node has \(memory:4096, .*", cause)


def test_java_is_compiled_again_after_an_edit_and_its_errors_are_explained(lab_user):
    lab_user.mrlab("new", "mine", "--kind", "java")
    source = lab_user.folder / "mine/Totals.java"
    assert lab_user.mrlab("run", "mine").stdout == (lab_user.folder / "mine/expected.txt").read_text()

    lab_user.write({"bad.csv": "apples,many\n"})
    thrown = lab_user.failure("run", "mine", "bad.csv")
    assert "Compiling" not in thrown["stderr"]
    assert "reduce 100%" not in thrown["stderr"]
    assert thrown["Cause"] == 'The mapper threw NumberFormatException: For input string: "many"'
    assert thrown["Where"] == "mine/Totals.java, line 21"

    source.write_text(source.read_text().replace("long total = 0;", "long total = 100;"), encoding="utf-8-sig")
    assert lab_user.mrlab("run", "mine").stdout.startswith("apples\t107\n")

    source.write_text(source.read_text().replace("long total = 100;", "long total = 100"))
    assert lab_user.failure("run", "mine")["Where"] == "mine/Totals.java, line 30"
    assert "--on lab" in lab_user.mrlab("run", "mine", "--on", "local", status=2).stderr


def test_the_dry_run_script_runs_without_mrlab(lab_user, lab):
    lab_user.write(
        {
            "it's a $(job)/job.toml": """
                [[step]]
                mapper = "words.py"
                reducer = "lib/sum.py"
                side_output = "counts.txt"
                [[step]]
                mapper = "show.py"
                reducers = 0
            """,
            "it's a $(job)/words.py": WORD_MAPPER,
            "it's a $(job)/lib/sum.py": SUM_REDUCER,
            "it's a $(job)/show.py": """
                import sys
                counts = dict(map(str.split, open("counts.txt")))
                for line in sys.stdin:
                    print(line.split()[0], counts[line.split()[0]] + sys.argv[1], sep="\\t")
            """,
            "in `id`; 1.txt": "a b a\n",
            "gbk.txt": "北京 a\n".encode("utf-16"),
        }
    )
    words = ("run", "it's a $(job)", "in `id`; 1.txt", "gbk.txt")
    script = lab_user.mrlab(*words, "--dry-run", "--", " it's $HOME", PATH="").stdout
    lab_user.write({"run.sh": script.encode()})
    subprocess.run([sys.executable, "-m", "tarfile", "-c", "../all.tar", "."], cwd=lab_user.folder, check=True)
    in_client = lab.cluster.client_command(["bash", "-c", 'cd "$(mktemp -d)" && tar -xf - && bash run.sh'])
    done = subprocess.run(in_client, input=(lab_user.folder / "../all.tar").read_bytes(), capture_output=True)
    assert done.returncode == 0, done.stderr
    assert sorted(done.stdout.decode().splitlines()) == ["a\t3 it's $HOME", "北京\t1 it's $HOME"]
