"""Small jobs for the sandbox's tests. Those that use too much still end by themselves, in case a limit fails."""

import subprocess
from textwrap import dedent

from mrlab.course.observation import RunRequest, Variation, WorkSetup

SETUP = WorkSetup(seconds=60)
ONE_LINE = [RunRequest(files={"input.txt": ["one line"]}, variation=Variation())]

MEMORY_HOG = "blocks = [b'x' * 10**8 for _ in range(30)]"
MANY_PROCESSES = """
import os
for _ in range(600):
    os.posix_spawn("/bin/sleep", ["sleep", "30"], {})
"""
LARGE_FILE = """
with open("large", "wb") as file:
    for _ in range(700):
        file.write(bytes(10**6))
"""


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return folder


def map_only(folder, code, **files):
    """Writes a job whose result is what `code` prints."""
    job = '[[step]]\nmapper = "mapper.py"\nreducers = 0\n'
    return write_files(folder, {"job.toml": job, "mapper.py": code, **files})


def docker(*words, **options):
    done = subprocess.run(["docker", *words], capture_output=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode().strip()
