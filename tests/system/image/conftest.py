import re
import secrets
import subprocess
from dataclasses import dataclass

import pytest
from support.browser import chromium
from support.cluster import STREAMING_JAR, container, docker, eventually, in_volume, write_file


@pytest.fixture(scope="module")
def browser():
    # other.test is a site of the tests' own, on this machine. No other name resolves.
    rules = "MAP other.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    with chromium(f"--host-resolver-rules={rules}") as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


@dataclass
class RunningJob:
    """A job whose mapper has written to its log and now waits."""

    lab: object
    gate: str
    client: subprocess.Popen
    tracking_url: str

    @property
    def application(self):
        return re.search(r"application_\d+_\d+", self.tracking_url)[0]

    def finish(self):
        if self.client.poll() is None:
            in_volume(self.lab, "logs", f"touch {self.gate}")
        self.client.communicate(timeout=300)
        return self.client.returncode


@pytest.fixture(scope="module")
def running_job(lab):
    yield from _run_job(lab, uber="true")


@pytest.fixture(scope="module")
def job_in_containers(lab):
    """Takes longer to start, and has a log for each task."""
    yield from _run_job(lab, uber="false")


def _run_job(lab, uber):
    gate = f"gate-{secrets.token_hex(4)}"
    mapper = f"sh -c 'echo said-by-the-mapper >&2; until [ -e /var/log/hadoop/{gate} ]; do sleep 0.3; done; cat'"
    words = ["hadoop", "jar", STREAMING_JAR, f"-Dmapreduce.job.ubertask.enable={uber}", "-Dmapreduce.job.maps=1"]
    write_file(lab, f"/user/root/{gate}.txt", "one\n")
    words += ["-input", f"{gate}.txt", "-output", gate, "-mapper", mapper]
    client = subprocess.Popen(lab.cluster.client_command(words), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    url = next(line.split()[-1].decode() for line in client.stderr if b"The url to track the job" in line)
    job = RunningJob(lab, gate, client, url)
    eventually(lambda: gate in docker("top", container(lab, "nodemanager")))
    yield job
    job.finish()
