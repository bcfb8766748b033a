"""Makes the key that keeps the other users of a machine out of the lab. The gateway checks it."""

import subprocess
import sys

from mrlab.lab.image import SOURCE


def new_key() -> str:
    """Returns a random key if other people can log in to this machine, and an empty string otherwise."""
    if sys.platform != "linux":
        return ""
    # The launcher for hosts without Python uses the same script.
    return subprocess.check_output(["/bin/sh", SOURCE / "libexec/new-key"], text=True).strip()
