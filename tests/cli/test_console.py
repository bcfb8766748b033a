"""What reaches a terminal, and what reaches a pipe."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

ROW = "k\t\x1b]0;title\x07\x1b[2J \x9b世界\n"


def run(user, *options, stdout):
    user.write({"job/job.toml": "[[step]]\nmapper = 'cat'", "in.txt": ROW.encode()})
    command = [sys.executable, "-m", "mrlab", "run", "./job", "in.txt", *options]
    return subprocess.run(command, cwd=user.folder, env=os.environ | user.environment, stdout=stdout, check=True).stdout


def test_a_pipe_gets_the_results_bytes(local_user):
    assert run(local_user, stdout=subprocess.PIPE) == ROW.encode()


@pytest.mark.unix("Windows has no pseudo-terminals")
@pytest.mark.parametrize(
    ("options", "text"), [([], "k\t\\x1b]0;title\\x07\\x1b[2J \\x9b世界\r\n"), (["--json"], "\\x9b世界")]
)
def test_a_terminal_gets_escape_codes_spelled_out(options, text, local_user):
    screen, terminal = os.openpty()
    run(local_user, *options, stdout=terminal)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as reader, suppress(OSError):
        while chunk := reader.read(4096):
            shown += chunk
    assert text in shown.decode()
    assert not {"\x1b", "\x07", "\x9b"} & set(shown.decode())
