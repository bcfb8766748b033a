"""The system's Chromium, driven by Playwright."""

import shlex
import shutil
import sys
import tempfile
from contextlib import contextmanager
from ctypes.util import find_library
from pathlib import Path

import pytest


@contextmanager
def chromium(*args):
    """Playwright allows one of these at a time, so a fixture must not keep it for the whole session."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        # A snap's launcher needs the privileges that a seccomp filter takes away.
        if find_library("seccomp") and not Path("/snap/chromium").exists():
            command = shlex.join([sys.executable, "-I", str(Path(__file__).with_name("without_netlink.py")), program])
            program = Path(folder, "chromium")
            program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            program.chmod(0o755)
        yield playwright.chromium.launch(executable_path=program, args=list(args))
