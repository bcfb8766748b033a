"""What differs between the systems that the tests run on."""

import os
import re
import shutil
import socket
import sys
from contextlib import contextmanager

import pytest

# This is the folder in a virtual environment that has its commands.
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
# Root may write anywhere, unless these words come before its command.
BOUND_BY_MODES = ["setpriv", "--bounding-set=-dac_override"] if sys.platform == "linux" and os.geteuid() == 0 else []

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="Git is not installed")
has_unix_task = pytest.mark.unix("a task is a Unix program")
_UNIX_TASK = re.compile(r"""#!/bin/|["'](awk|cut|echo|grep|head|sed|sh|tail|tr|uniq|wc)( [^=]|["'])""")


def job_case(name, job):
    """Returns the job's name as a test's parameter, with the marker `unix` if the job needs it."""
    return pytest.param(name, marks=[has_unix_task] if _UNIX_TASK.search(repr(job)) else [])


@contextmanager
def dead_proxy():
    """Yields the variables that send pip to a port of this machine on which nothing listens."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        address = f"http://ann:secret@127.0.0.1:{port.getsockname()[1]}"
        variables = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], address)
        yield variables | {"NO_PROXY": "", "no_proxy": "", "PIP_RETRIES": "1", "PIP_FIND_LINKS": ""}
