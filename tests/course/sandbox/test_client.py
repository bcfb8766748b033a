"""The marker's side, against made-up servers. These tests need no Docker."""

import os
import sys
from textwrap import dedent

import msgspec
import pytest
from support.sandboxed import ONE_LINE, SETUP, write_files

from mrlab.course.observation import CannotRun, Observation
from mrlab.course.sandbox import Sandbox, client, connection
from mrlab.course.sandbox.client import ServedWork
from mrlab.course.sandbox.connection import Connection
from mrlab.course.sandbox.protocol import Exit, Reply
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

SERVER = """
import sys, time
def read():
    return sys.stdin.buffer.read(int.from_bytes(sys.stdin.buffer.read(8)))
def write(message, length=None):
    sys.stdout.buffer.write((length or len(message)).to_bytes(8) + message)
    sys.stdout.buffer.flush()
def start():
    write(b"")
    read()
    read()
"""
ROW = Observation(language="streaming", parts=[[b"row"]])


def replying(*observations):
    return f"start(); write({msgspec.msgpack.encode(Reply(list(observations)))!r}); read()"


@pytest.fixture
def served(tmp_path):
    """Gives work whose first server runs the first program, and so on."""

    def make(*programs):
        commands = ([sys.executable, "-c", SERVER + dedent(program)] for program in programs)
        job = write_files(tmp_path, {"mapper.py": "print()"})
        return ServedWork(lambda: Connection(next(commands), os.environ), job, SETUP, "7 MB")

    return make


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("start(); write(b'', 10**12); read()", "has 1,000,000,000,000 bytes"),
        ("start(); write(b'not MessagePack'); read()", "cannot be read"),
        (f"start(); write({msgspec.msgpack.encode({'observations': [{'language': 7}]})!r}); read()", "cannot be read"),
        (replying(), "asked for 1 runs, and answered for 0"),
        (replying(ROW, ROW), "asked for 1 runs, and answered for 2"),
        (f"start(); sys.exit({Exit.MEMORY})", "limit on memory, which is 7 MB"),
    ],
    ids=["huge", "garbage", "wrong type", "too few", "too many", "limit"],
)
def test_a_bad_answer_is_the_works_fault_and_is_final(served, program, words):
    with served(program) as work:
        for _ in range(2):
            with pytest.raises(CannotRun, match=words):
                work.observe(ONE_LINE)


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("sys.exit('no such image')", "did not start.\nno such image"),
        # A status that names a limit cannot be the work's doing before the work has been sent.
        (f"sys.exit({Exit.DISTURBED})", "did not start"),
        ("start(); sys.exit(125)", "ended without an answer, with status 125"),
        ("start()", "ended without an answer, with status 0"),
        (f"start(); sys.exit({Exit.MACHINE_MEMORY})", "The machine ran out of memory"),
    ],
)
def test_a_fault_of_the_machine_is_not_the_works(served, program, words):
    with served(program, program) as work, pytest.raises(MrlabError, match=words) as raised:
        work.observe(ONE_LINE)
    assert not isinstance(raised.value, CannotRun)


def test_work_whose_container_is_killed_gets_one_more(served):
    killed = "start(); sys.exit(137)"
    with served(killed, replying(ROW)) as work:
        assert work.observe(ONE_LINE) == [ROW]
    with served(killed, killed) as work, pytest.raises(CannotRun, match="killed both times"):
        work.observe(ONE_LINE)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(client, "_LAST_RESORT_SECONDS", 0.2)
    monkeypatch.setattr(client, "_LAST_RESORT_STEPS", 0)


@pytest.mark.usefixtures("impatient")
def test_work_that_never_answers_is_stopped(served):
    with served("start(); read()") as work, pytest.raises(CannotRun, match="limit on time"):
        work.observe(ONE_LINE)


@pytest.mark.usefixtures("impatient")
def test_a_server_that_outlives_its_input_is_the_machines_fault(served, monkeypatch):
    monkeypatch.setattr(connection, "_SECONDS_TO_END", 0.2)
    hung = "start(); time.sleep(30)"
    with served(hung, hung) as work, pytest.raises(MrlabError, match="stopped answering") as raised:
        work.observe(ONE_LINE)
    assert not isinstance(raised.value, CannotRun)


def test_without_docker_it_refuses_and_says_why(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MrlabError, match=r"container of its own.*Docker is not installed") as raised:
        Sandbox(Watcher())
    assert "--on local" not in str(raised.value)
