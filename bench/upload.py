"""Times mrlab's upload of many small files against `hadoop fs -put`, and what a map task for one such file costs.

    python bench/upload.py [--on lab|hadoop] [--files N] [--rounds N] [--mappers N]

It uses your lab, or the `hadoop` on PATH, and removes what it has put there.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mrlab
from mrlab.engines.hadoop.cluster import Cluster, LabCluster, OwnCluster
from mrlab.engines.hadoop.input_folders import InputFolder
from mrlab.engines.hadoop.upload import upload_input
from mrlab.lab import Lab
from mrlab.model.job import ShippedFile

JOB = Path(__file__).resolve().parents[1] / "jobs" / "wordcount"
WARM_UP_FILES = 100
# With fewer than ten files, a job's tasks would share one JVM.
FEW_MAPPERS = 10
CPU_NANOSECONDS = (
    "cd /sys/fs/cgroup; awk '/^usage_usec/ {print $2 * 1000}' OFMT=%.0f cpu.stat || cat cpuacct/cpuacct.usage"
)


def small_files(folder: Path, count: int) -> Path:
    """Writes files of about 1 kB."""
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:05}.txt").write_text(f"{random.randbytes(400).hex(' ', 2)}\n")
    return folder


def with_mrlab(cluster: Cluster, folder: Path, target: str) -> float:
    began = time.perf_counter()
    files = {file.name: file for file in sorted(folder.iterdir())}
    upload_input(cluster, target, [InputFolder("input", files)], mrlab.Watcher())
    return time.perf_counter() - began


def with_put(cluster: Cluster, folder: Path, target: str) -> float:
    """The time leaves out copying the files to where `hadoop` runs."""
    script = 'hadoop fs -mkdir -p "$0" && TIMEFORMAT=%R && time hadoop fs -put input "$0"'
    status, printed = cluster.shell.run(["bash", "-c", script, target], [ShippedFile(folder, "input")])
    if status:
        sys.exit(printed)
    return float(printed.split()[-1].replace(",", "."))


def uploads(cluster: Cluster, work: Path, count: int, rounds: int) -> None:
    sides = {"mrlab": with_mrlab, "hadoop fs -put": with_put}
    times: dict[str, list[float]] = {name: [] for name in sides}
    warm_up, files = small_files(work / "warm-up", WARM_UP_FILES), small_files(work / "files", count)
    top = f"mrlab-bench-{os.urandom(4).hex()}"
    try:
        for turn, folder in enumerate([warm_up, *[files] * rounds]):
            for name, upload in sides.items():
                target = f"{top}/{upload.__name__}-{turn}"
                seconds = upload(cluster, folder, target)
                if sorted(cluster.hdfs.names(f"{target}/input")) != sorted(os.listdir(folder)):
                    sys.exit(f"{name} did not upload every file.")
                if folder is files:
                    times[name].append(seconds)
    finally:
        cluster.hdfs.remove([top])
    for name, seconds in times.items():
        median = statistics.median(seconds)
        ratio = median / statistics.median(times["hadoop fs -put"])
        print(f"{count:,} files, {name:15} {median:6.1f} s  ratio {ratio:4.2f}")


def mappers(work: Path, count: int) -> None:
    """Two jobs that differ only in their number of files show what each further map task costs the NodeManager."""
    lab = Lab()

    def cpu_seconds() -> float:
        command = ["docker", "exec", f"{lab.settings.project}-nodemanager-1", "sh", "-c", CPU_NANOSECONDS]
        return float(subprocess.check_output(command, stderr=subprocess.DEVNULL)) / 1e9

    def cost(files: int) -> tuple[float, float]:
        folder = small_files(work / f"mappers-{files}", files)
        cpu, began = cpu_seconds(), time.perf_counter()
        mrlab.run(JOB, folder, on="lab")
        return cpu_seconds() - cpu, time.perf_counter() - began

    cpu, wall = ((more - few) / count for few, more in zip(cost(FEW_MAPPERS), cost(FEW_MAPPERS + count), strict=True))
    print(f"Each map task takes {cpu:.2f} s of CPU time, and makes the job {wall:.2f} s longer.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--on", choices=["lab", "hadoop"], default="lab")
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--mappers", type=int, help="time this many map tasks on the lab, and no upload")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        cluster = LabCluster() if options.on == "lab" or options.mappers else OwnCluster()
        cluster.connect(mrlab.Watcher())
        if options.mappers:
            mappers(Path(work), options.mappers)
        else:
            uploads(cluster, Path(work), options.files, options.rounds)


if __name__ == "__main__":
    main()
