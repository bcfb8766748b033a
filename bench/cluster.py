"""Measures the lab against the same jars with Hadoop's default settings. docs/benchmarks.md gives the method.

python bench/cluster.py --text gcide.txt [--rounds 3] [--terasort | --memory]

With MRLAB_HADOOP=3, both sides are Hadoop 3.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "data" / "words.txt"
VERSION_FILE = ROOT / "hadoop" / "versions" / f"{os.environ.get('MRLAB_HADOOP') or 2}.env"
VERSION = dict(line.partition("=")[::2] for line in VERSION_FILE.read_text().splitlines() if not line.startswith("#"))
SHARE = "/opt/hadoop/share/hadoop"
STREAMING = f"{SHARE}/tools/lib/hadoop-streaming-{VERSION['MRLAB_HADOOP_RELEASE']}.jar"
EXAMPLES = f"{SHARE}/mapreduce/hadoop-mapreduce-examples-{VERSION['MRLAB_HADOOP_RELEASE']}.jar"
SCRIPTS = ["-files", "jobs/wordcount/mapper.py,jobs/wordcount/reducer.py"]
SCRIPTS += ["-mapper", "python3 mapper.py", "-reducer", "python3 reducer.py"]
TERASORT_ROWS = 10_000_000  # of 100 bytes
IDLE_SECONDS = 15
LONG_IDLE_SECONDS = 600
# Hadoop's default lets one job run at a time, and a finished one lingers for five seconds.
SETTLE_SECONDS = 6
BUILD_JAVA = (
    "mkdir /tmp/java && javac -cp $(hadoop classpath) -d /tmp/java jobs/wordcount-java/WordCount.java"
    " && jar cf /tmp/wordcount.jar -C /tmp/java ."
)


class Cluster:
    """Stock or lab, with the figures taken on it."""

    def __init__(self, name: str, prefix: int, *overrides: str) -> None:
        self.name = name
        self.figures: dict[str, list[float]] = defaultdict(list)
        self.results: dict[str, set[str]] = defaultdict(set)
        self._project = f"mrlab-bench-{name}-{os.getpid()}"
        self._variables = {
            **{key: value for key, value in os.environ.items() if not key.startswith("PYTHON")},
            **VERSION,
            "MRLAB_HADOOP": VERSION["MRLAB_HADOOP_MAJOR"],
            "MRLAB_PORT_PREFIX": str(prefix),
            "COMPOSE_PROJECT_NAME": self._project,
            "COMPOSE_FILE": os.pathsep.join(["docker-compose.yml", *overrides]),
            "COMPOSE_PROFILES": "",
        }

    def call(self, *words: str, stdin: bytes = b"") -> bytes:
        done = subprocess.run(words, input=stdin, capture_output=True, cwd=ROOT, env=self._variables)
        if done.returncode:
            sys.exit(f"{self.name}: `{' '.join(words)}` failed:\n{done.stderr.decode(errors='replace')}")
        return done.stdout

    def hadoop(self, *words: str, stdin: bytes = b"") -> bytes:
        return self.in_client("hadoop", *words, stdin=stdin)

    def in_client(self, *words: str, stdin: bytes = b"") -> bytes:
        return self.call("docker", "exec", "-i", f"{self._project}-client-1", *words, stdin=stdin)

    def record(self, measure: str, value: float) -> None:
        self.figures[measure].append(value)
        print(f"{self.name}: {measure}: {value:.2f}", file=sys.stderr)

    @contextmanager
    def timing(self, measure: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.record(measure, time.perf_counter() - started)
        time.sleep(SETTLE_SECONDS if self.name == "stock" else 1)

    def keep(self, job: str, result: bytes) -> None:
        self.results[job].add(hashlib.sha256(result).hexdigest())

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with self.timing("First `up` until ready (s)"):
                self.call("docker", "compose", "up", "--wait")
            yield
        finally:
            self.call("docker", "compose", "down", "--volumes", "--timeout", "1")

    def stats(self) -> list[dict[str, str]]:
        containers = self.call("docker", "compose", "ps", "--quiet").decode().split()
        lines = self.call("docker", "stats", "--no-stream", "--format", "json", *containers).splitlines()
        return [json.loads(line) for line in lines]

    def cpu_seconds(self) -> float:
        """What all containers have used so far, health checks included, under cgroup v2 or v1."""
        script = (
            "cd /sys/fs/cgroup; awk '/^usage_usec/ {print $2 * 1000}' OFMT=%.0f cpu.stat || cat cpuacct/cpuacct.usage"
        )
        containers = self.call("docker", "compose", "ps", "--quiet").decode().split()
        return sum(float(self.call("docker", "exec", name, "sh", "-c", script)) for name in containers) / 1e9


def memory(cluster: Cluster, when: str) -> None:
    mebibytes = {"KiB": 1 / 1024, "MiB": 1, "GiB": 1024}
    used = [row["MemUsage"].split()[0] for row in cluster.stats()]
    cluster.record(f"Memory {when} (MiB)", sum(float(text[:-3]) * mebibytes[text[-3:]] for text in used))


def count_words(cluster: Cluster, measure: str, text: Path) -> None:
    cluster.hadoop("fs", "-put", "-f", "-", "text", stdin=text.read_bytes())
    with cluster.timing(measure):
        cluster.hadoop("jar", STREAMING, *SCRIPTS, "-input", "text", "-output", "counts")
    cluster.keep(measure, cluster.hadoop("fs", "-cat", "counts/part-*"))
    cluster.hadoop("fs", "-rm", "-r", "counts")


def whole_run(cluster: Cluster, measure: str, lesson: str) -> None:
    """Goes from a file on the host to the counts on the screen. Stock takes four commands, with its jar ready built."""
    with cluster.timing(measure):
        if cluster.name == "lab":
            result = cluster.call(f"./run/{lesson}.sh")
        else:
            cluster.hadoop("fs", "-rm", "-r", "-f", "in", "out")
            cluster.hadoop("fs", "-put", "data/words.txt", "in")
            if lesson == "wordcount-java":
                cluster.hadoop("jar", "/tmp/wordcount.jar", "WordCount", "in", "out")
            else:
                options = ["-combiner", "python3 reducer.py", "-input", "in", "-output", "out"]
                cluster.hadoop("jar", STREAMING, *SCRIPTS, *options)
            result = cluster.hadoop("fs", "-cat", "out/part-*")
    cluster.keep(measure, result)


def small_jobs(cluster: Cluster, times: int) -> None:
    """The first runs start the lab's resident JVMs, and may compile the Java job."""
    cluster.in_client("bash", "-c", BUILD_JAVA)
    for number in range(times + 1):
        which = "" if number else ", first run"
        whole_run(cluster, f"`./run/wordcount.sh`{which} (s)", "wordcount")
        count_words(cluster, f"`hadoop jar`, four lines{which} (s)", SAMPLE)
        whole_run(cluster, f"`./run/wordcount-java.sh`{which} (s)", "wordcount-java")


def idle(cluster: Cluster) -> None:
    started, used = time.perf_counter(), cluster.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    elapsed = time.perf_counter() - started
    cluster.record("Idle CPU (% of one core)", 100 * (cluster.cpu_seconds() - used) / elapsed)


def terasort(cluster: Cluster) -> None:
    with cluster.timing("teragen, terasort and teravalidate on 1 GB (s)"):
        cluster.hadoop("jar", EXAMPLES, "teragen", str(TERASORT_ROWS), "rows")
        cluster.hadoop("jar", EXAMPLES, "terasort", "rows", "sorted")
        cluster.hadoop("jar", EXAMPLES, "teravalidate", "sorted", "report")
    report = cluster.hadoop("fs", "-cat", "report/part-*")
    if not report.startswith(b"checksum") or b"error" in report:
        sys.exit(f"{cluster.name}: teravalidate reports:\n{report.decode()}")
    cluster.keep("terasort", report)


def print_table(stock: Cluster, lab: Cluster) -> None:
    print("| Measure | Stock | Lab | Ratio |\n|---|---|---|---|")
    for measure, values in lab.figures.items():
        theirs, ours = statistics.median(stock.figures[measure]), statistics.median(values)
        print(f"| {measure} | {theirs:.1f} | {ours:.2f} | {ours / theirs:.3f} |")
    image = lab.call("docker", "compose", "config", "--images").decode().split()[0]
    size = int(lab.call("docker", "image", "inspect", "--format", "{{.Size}}", image))
    print(f"\nImage: {size / 1e6:.0f} MB")


def memory_after_idling(clusters: list[Cluster]) -> None:
    """The clusters run their jobs in turn, and then idle together."""
    with ExitStack() as running:
        for cluster in clusters:
            running.enter_context(cluster.running())
            memory(cluster, "after start")
            small_jobs(cluster, 0)
            memory(cluster, "after three jobs")
        time.sleep(LONG_IDLE_SECONDS)
        for cluster in clusters:
            memory(cluster, "ten idle minutes later")


def time_jobs(cluster: Cluster, options: argparse.Namespace) -> None:
    with cluster.running():
        if options.terasort:
            terasort(cluster)
        else:
            small_jobs(cluster, options.times)
        if options.text:
            count_words(cluster, f"`hadoop jar`, {options.text.name} (s)", options.text)
        idle(cluster)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures the lab against stock Hadoop, one cluster at a time.")
    parser.add_argument("--rounds", type=int, default=3, help="fresh clusters of each kind; figures are medians")
    parser.add_argument("--times", type=int, default=3, help="runs of each small job in a round, after its first")
    parser.add_argument("--text", type=Path, help="also count the words of this large file")
    parser.add_argument("--terasort", action="store_true", help="sort and validate 1 GB in place of the word counts")
    parser.add_argument("--memory", action="store_true", help="measure memory, also after ten idle minutes")
    options = parser.parse_args()

    stock, lab = Cluster("stock", 22, "bench/stock/compose.yml"), Cluster("lab", 23)
    lab.call("docker", "compose", "build")
    lab.call("./run/mrlab", "list")  # Its first call installs it.
    for _ in range(options.rounds):
        if options.memory:
            memory_after_idling([stock, lab])
        else:
            for cluster in (stock, lab):
                time_jobs(cluster, options)
    if stock.results != lab.results or any(len(digests) > 1 for digests in lab.results.values()):
        sys.exit("Stock and lab gave different results.")
    print_table(stock, lab)


if __name__ == "__main__":
    main()
