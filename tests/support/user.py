"""Uses mrlab as a person does: by its command, in a folder of their own."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import mrlab

SUM_REDUCER = """
import sys
from itertools import groupby
rows = (line.rstrip("\\n").split("\\t") for line in sys.stdin)
for key, group in groupby(rows, lambda row: row[0]):
    print(key, sum(int(row[1]) for row in group), sep="\\t")
"""
WORD_MAPPER = """
import sys
for line in sys.stdin:
    for word in line.split():
        print(word, 1, sep="\\t")
"""
NO_UBER = ("-D", "mapreduce.job.ubertask.enable=false")


@dataclass
class User:
    folder: Path
    environment: dict[str, str]

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())

    def start(self, *words, **variables):
        return subprocess.Popen(
            [sys.executable, "-m", "mrlab", *words],
            cwd=self.folder,
            env={**os.environ, **self.environment, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def mrlab(self, *words, status=0, **variables):
        with self.start(*words, **variables) as process:
            try:
                stdout, stderr = process.communicate(timeout=240)
            finally:
                process.kill()
        assert process.returncode == status, stderr
        assert f'File "{Path(mrlab.__file__).parent}' not in stderr, stderr
        assert not re.search(r"\bat (org\.apache|java\.)", stderr), stderr
        return subprocess.CompletedProcess(words, status, stdout, stderr)

    def failure(self, *words):
        """The last screen of a failed run, by its labels."""
        done = self.mrlab(*words, status=1)
        assert done.stdout == ""
        _, found, screen = done.stderr.partition("The job failed.")
        assert found, done.stderr
        facts = re.findall(r"^(Cause|Where|Task|Input|Record|What to do) +(.*)", screen, re.MULTILINE)
        return {"screen": screen, "stderr": done.stderr, **dict(facts)}
