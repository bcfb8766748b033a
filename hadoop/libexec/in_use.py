"""Prints what the lab is busy with, or nothing if its containers can be replaced without harm.

mrlab pipes this file to Python in a running container, whose image may be older than the file.
"""

import json
import os
import re
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

# A job of several steps shows no sign of life for a moment between them.
QUIET_SECONDS = 2
# Connections stay open for a few seconds after the work has ended.
LONGEST_WAIT_SECONDS = 12
DAEMON_UID = "9000"
ESTABLISHED = "01"
PREFIX = os.environ.get("MRLAB_PORT_PREFIX")
DATA_TRANSFER_PORTS = [int(f"{PREFIX or 9}2{worker}1") for worker in range(1, 5)]
# What runs in a container that has nothing to do, and a shell that waits for its user.
IDLE_COMMAND = re.compile(
    r"/libexec/(start|health|gateway|submitter\.py)|mrlab\.resident\.Resident\w+ $"
    r"|^(haproxy|sleep infinity|(ba)?sh $|python3 - $)"
)


def running_job() -> str | None:
    url = f"http://127.0.0.1:{PREFIX or 8}088/ws/v1/cluster/apps?states=SUBMITTED,ACCEPTED,RUNNING"
    try:
        # Docker hands the user's proxy to every container, and a proxy cannot reach this address.
        with build_opener(ProxyHandler({})).open(url, timeout=10) as reply:
            applications = (json.load(reply)["apps"] or {}).get("app", [])
    except (OSError, ValueError):
        return None
    unfinished = [application["id"] for application in applications if application["finalStatus"] == "UNDEFINED"]
    return f"{unfinished[0]} is running" if unfinished else None


def running_command() -> str | None:
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            command = file.read_text(errors="replace").replace("\0", " ")
        except OSError:
            continue
        if command and not IDLE_COMMAND.search(command):
            return "a command is running"
    return None


def open_connection() -> str | None:
    """All containers of the lab share one table of connections, so this also finds `mrlab shell`."""
    for line in Path("/proc/net/tcp").read_text().splitlines()[1:]:
        _, local, _, state, _, _, _, uid, *_ = line.split()
        if state == ESTABLISHED and (uid != DAEMON_UID or int(local[-4:], 16) in DATA_TRANSFER_PORTS):
            return "a program is working with HDFS or YARN"
    return None


def activity() -> str:
    began = last_seen = time.monotonic()
    while time.monotonic() < last_seen + QUIET_SECONDS:
        if sign := running_command() or open_connection():
            last_seen = time.monotonic()
            if found := running_job() or (sign if last_seen > began + LONGEST_WAIT_SECONDS else None):
                return found
        time.sleep(0.2)
    return running_job() or ""


if __name__ == "__main__":
    sys.stdout.write(activity())
