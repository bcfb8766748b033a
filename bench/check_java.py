"""Times `mrlab check` on Java jobs' samples, beside one `mrlab run` of the same job on the lab.

    python bench/check_java.py [--rounds N]

Each check starts with an empty cache, so it also compiles the job. The image must be built, and the lab running.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
JOBS = ("wordcount-java", "balances-java", "gallery/java-kept-writable/wrong", "gallery/java-no-hash-code/wrong")


def seconds(*words: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "PYTHONPATH": str(ROOT / "src"), "MRLAB_CACHE": cache}
        began = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "mrlab", *words], cwd=ROOT, env=variables, capture_output=True)
        elapsed = time.perf_counter() - began
    should_fail = words[0] == "check" and words[1].endswith("/wrong")
    if done.returncode != (1 if should_fail else 0) or not done.stdout:
        sys.exit(f"mrlab {' '.join(words)} went wrong:\n{done.stdout.decode()}{done.stderr.decode()}")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    for job in JOBS:
        pairs = [(seconds("check", job), seconds("run", job, "--on", "lab")) for _ in range(rounds)]
        check, run = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"{job:36} check {check:5.1f} s   run {run:5.1f} s   ratio {check / run:4.2f}", flush=True)


if __name__ == "__main__":
    main()
