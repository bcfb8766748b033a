"""Drives a lab from outside, as a user at a terminal would."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import urllib3

import mrlab as package
from mrlab.lab.versions import version_in

CHECKOUT = Path(__file__).resolve().parents[2]
# The tests run on the version that MRLAB_HADOOP names.
HADOOP = version_in(os.environ)
STREAMING_JAR = HADOOP.streaming_jar
# These are the last three digits of the port of HDFS's page.
HDFS_PAGE = f"{HADOOP.hdfs_port % 1000:03}"
SAMPLE_COUNTS = "hello\t5\njava\t2\npython\t2\nworld\t1\n"

# The `logs` volume is the one place that the tasks of every worker can see.
_HELD_MAPPER = """\
import os, sys, time
while not os.path.exists("/var/log/hadoop/{gate}"):
    time.sleep(0.2)
for line in sys.stdin:
    for word in line.split():
        print(word, 1, sep="\\t")
"""


def start(*words, variables=None, **options):
    """The program finds the mrlab that it was installed with, whatever PYTHONPATH the tests run under."""
    return subprocess.Popen(
        list(map(str, words)),
        env={**os.environ, "PYTHONPATH": "", **(variables or {})},
        **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        encoding="utf-8",
        # On Windows, the installer, pip and pytest write to a pipe in the system's code page.
        errors="backslashreplace" if os.name == "nt" else "strict",
    )


def start_mrlab(*words, variables, **options):
    variables = {"PYTHONPATH": str(Path(package.__file__).parents[1]), **variables}
    return start(sys.executable, "-P", "-m", "mrlab", *words, variables=variables, **options)


def finish(process, seconds=400):
    """A process that hangs fails the test."""
    try:
        stdout, stderr = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        process.kill()
        raise AssertionError(f"{process.args} hung:\n{process.communicate()[1]}") from None
    # mrlab indents the traceback of a job. One at the start of a line is its own.
    assert not re.search("^Traceback", stderr, re.MULTILINE), stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def ended(process, status):
    done = finish(process)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run(*words, status=0, **options):
    return ended(start(*words, **options), status)


def mrlab(*words, status=0, **options):
    return ended(start_mrlab(*words, **options), status)


def docker(*words, variables=None, check=True):
    done = subprocess.run(
        ["docker", *words], env={**os.environ, **(variables or {})}, capture_output=True, text=True, timeout=400
    )
    assert not (check and done.returncode), done.stderr
    return done.stdout


def compose(lab, *words, check=True):
    return docker("compose", "-p", lab.project, *words, variables=lab.environment, check=check)


def container(lab, service):
    return f"{lab.project}-{service}-1"


def container_ids(lab):
    return {each.id for each in lab.cluster.containers().values()}


def volumes(lab):
    names = re.findall(rf"{lab.project}_(\S+)", docker("volume", "ls"))
    return {name.removesuffix(HADOOP.volume_suffix) for name in names}


def volume_of(lab, name):
    return lab.cluster.requested.volume(name)


def in_volume(lab, volume, script):
    """Runs a script in a volume's folder, whether or not the lab is up."""
    mount = ["--volume", f"{volume_of(lab, volume)}:/volume", "--workdir", "/volume", "--network", "none"]
    return docker("run", "--rm", *mount, lab.environment["MRLAB_IMAGE"], "sh", "-c", script)


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.5)
    return value


def get(url):
    response = urllib3.request("GET", url, timeout=60)
    assert response.status == 200, response.data
    return response.data.decode()


def get_json(url):
    return json.loads(get(url))


def webhdfs(lab, path, operation):
    return f"{lab.hdfs_url}/webhdfs/v1{quote(path)}?user.name=root&op={operation}"


def write_file(lab, path, text, options=""):
    response = urllib3.request("PUT", webhdfs(lab, path, f"CREATE{options}"), body=text, timeout=60)
    assert response.status == 201, response.data


def read_file(lab, path):
    return get(webhdfs(lab, path, "OPEN"))


def listing(lab, folder):
    return get_json(webhdfs(lab, folder, "LISTSTATUS"))["FileStatuses"]["FileStatus"]


def names_in(lab, folder):
    return [entry["pathSuffix"] for entry in listing(lab, folder)]


def store(lab, options=""):
    """Writes a new file to HDFS, without the cost of a JVM. Gives a function that checks that it is still there."""
    content = secrets.token_hex(1000)
    path = f"/user/root/kept-{content[:8]}"
    write_file(lab, path, content, options)

    def assert_kept():
        assert read_file(lab, path) == content

    return assert_kept


def pins():
    """Each NAME==VERSION in constraints.txt."""
    return set(re.findall(r"^\S+==\S+", (CHECKOUT / "constraints.txt").read_text(), re.MULTILINE))


def copy_checkout(target):
    """What a fresh clone holds, less the tests."""
    for name in ("src", "run", "hadoop", "jobs", "data"):
        shutil.copytree(
            CHECKOUT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"), copy_function=shutil.copy
        )
    packaging = ("pyproject.toml", "constraints.txt", "README.md", "LICENSE", ".gitignore")
    for name in (*packaging, "docker-compose.yml", "docker-compose.hadoop3.yml", ".env.example"):
        shutil.copy(CHECKOUT / name, target)
    return target


def counts_of(text):
    return "".join(f"{word}\t{count}\n" for word, count in sorted(Counter(text.split()).items()))


def run_wordcount(lab):
    done = mrlab("run", "wordcount", "--on", "lab", variables=lab.environment)
    assert done.stdout == SAMPLE_COUNTS
    return done


class HeldJob:
    """A word count whose mappers wait until they are released, so that a fault surely comes in mid-job."""

    def __init__(self, lab, folder, *options, text="one two two\nthree three three\n" * 50):
        self._lab = lab
        self._gate = f"gate-{secrets.token_hex(4)}"
        self.expected = counts_of(text)
        job = folder / self._gate
        job.mkdir()
        (job / "mapper.py").write_text(_HELD_MAPPER.format(gate=self._gate))
        (job / "reducer.py").write_bytes((CHECKOUT / "jobs/wordcount/reducer.py").read_bytes())
        (folder / "input.txt").write_text(text)
        self.process = start_mrlab("run", job, folder / "input.txt", "--on", "lab", *options, variables=lab.environment)

    def has_mapper_on(self, service):
        assert self.process.poll() is None, self.process.communicate()
        return "python3 mapper.py" in docker("top", container(self._lab, service), check=False)

    def wait_for_mapper(self):
        eventually(lambda: self.has_mapper_on("nodemanager"))

    def release(self):
        in_volume(self._lab, "logs", f"touch {self._gate}")

    def assert_right(self):
        assert ended(self.process, 0).stdout == self.expected

    def assert_failed(self, cause):
        done = ended(self.process, 1)
        assert done.stdout == ""
        assert re.search(cause, done.stderr), done.stderr
        assert not re.search(r"^\s*at [\w.$]+\(", done.stderr, re.MULTILINE), "a Java stack trace"


def path_without_python(folder):
    return path_with(folder, "bash", "docker", "dirname", "id", "sed", "sleep")


def path_with(folder, *commands):
    """A value for PATH that finds these commands and no others."""
    folder.mkdir()
    for command in commands:
        (folder / command).symlink_to(shutil.which(command))
    return str(folder)


def is_uberized(lab, size):
    """Runs a streaming job on this many bytes."""
    name = f"/tmp/{secrets.token_hex(4)}"
    write_file(lab, name, ("x" * 1023 + "\n") * (size // 1024) + "x" * (size % 1024))
    job = ["-Dmapreduce.job.maps=1", "-input", name, "-output", f"{name}.out", "-mapper", "wc", "-reducer", "NONE"]
    said = lab.exec("hadoop", "jar", STREAMING_JAR, *job).stderr
    return re.search(r"running in uber mode : (\w+)", said)[1] == "true"
