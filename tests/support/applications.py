"""What YARN says of the application that a run named."""

import re
import time

import urllib3


def application_in(stderr):
    """Goes by the tracking link, because a job that waits also names those ahead of it."""
    return re.findall(r"/proxy/(application_\d+_\d+)", stderr)[-1]


def final_state(lab, stderr):
    for _ in range(600):
        report = urllib3.request("GET", f"{lab.yarn_url}/ws/v1/cluster/apps/{application_in(stderr)}").json()["app"]
        if report["finalStatus"] != "UNDEFINED":
            break
        time.sleep(0.1)
    return report


def read_until(process, text):
    seen = ""
    while text not in seen:
        line = process.stderr.readline()
        assert line, seen
        seen += line
    return seen


def read_until_running(process):
    """Reads up to the first line of progress. A task that starts quickly is past 0% by then."""
    return read_until(process, "% reduce 0%")
