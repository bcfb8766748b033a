"""Opens a page in the user's browser, if there is a graphical desktop."""

import os
import re
import subprocess
import sys
from pathlib import Path

_TEXT_BROWSER = re.compile(r"\b(lynx|w3m|e?links2?|browsh|www-browser)\b")


def open_page(page: Path) -> None:
    """Does nothing in a pipe, over SSH without a display, or in a container."""
    has_own_screen = sys.platform in ("darwin", "win32") and "SSH_CONNECTION" not in os.environ
    has_screen = has_own_screen or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not (has_screen and sys.stdout.isatty()):
        return
    # `webbrowser` considers text browsers only where TERM is set, or where BROWSER names one.
    environment = {
        name: value
        for name, value in os.environ.items()
        if name != "TERM" and not (name == "BROWSER" and _TEXT_BROWSER.search(value))
    }
    subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", "-t", page.resolve().as_uri()],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
