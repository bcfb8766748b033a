"""The two clusters that the Hadoop engine can reach, and what differs between them."""

import getpass
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mrlab.engines.base import Watcher
from mrlab.engines.hadoop.hdfs import Hdfs, ShellHdfs, WebHdfs
from mrlab.engines.hadoop.shell import Shell
from mrlab.model.errors import MrlabError

if TYPE_CHECKING:
    from mrlab.engines.cluster import Lab, Problem

LAB_USER = "root"
_LAB_STREAMING_JAR = "/opt/hadoop/share/hadoop/tools/lib/hadoop-streaming-2.10.2.jar"

# Sets $streaming_jar. The folders are those of Apache's tarball, Homebrew, Bigtop with EMR and Dataproc, CDH and HDP.
FIND_STREAMING_JAR = """\
streaming_jar=${HADOOP_STREAMING_JAR:-}
beside=$(dirname "$(readlink -f "$(command -v hadoop)")")/..
for jar in {"${HADOOP_HOME:-$beside}","$beside","$beside"/libexec}/share/hadoop/tools/lib/hadoop-streaming*.jar \\
  {"${HADOOP_MAPRED_HOME:-$beside}","$beside"/lib/hadoop-mapreduce}/hadoop-streaming*.jar \\
  {/usr/lib/hadoop{-mapreduce,},/usr/hdp/current/hadoop-mapreduce-client}/hadoop-streaming*.jar; do
  if [ -z "$streaming_jar" ] && [ -f "$jar" ]; then streaming_jar=$jar; fi
done
: "${streaming_jar:?not found: set HADOOP_STREAMING_JAR to the path of hadoop-streaming.jar}"
"""


@dataclass(frozen=True, kw_only=True)
class Site:
    shell: Shell
    hdfs: Hdfs
    user: str
    streaming_jar: Callable[[], str]
    # None until a job's tracking link gives it away.
    yarn_url: str | None = None
    # What is wrong with the cluster, each with its fix. Only the lab can tell.
    problems: Callable[[], Sequence["Problem"]] = tuple
    # Returns when the cluster can run a job again, or raises the reason why not.
    repair: Callable[[Watcher], None] | None = None
    is_lab: bool = False


def spelled_out(problems: Sequence["Problem"]) -> list[str]:
    return [f"{problem.reason} {problem.fix}" for problem in problems]


def lab_site(lab: "Lab") -> Site:
    return Site(
        shell=Shell(lab.client_command),
        hdfs=WebHdfs(lab.hdfs_url, LAB_USER),
        user=LAB_USER,
        streaming_jar=lambda: _LAB_STREAMING_JAR,
        yarn_url=lab.yarn_url,
        problems=lab.problems,
        repair=lab.repair,
        is_lab=True,
    )


def path_site() -> Site:
    if not shutil.which("hadoop"):
        raise MrlabError(
            "--on hadoop needs a `hadoop` command on PATH, and there is none.",
            "Add your cluster's $HADOOP_HOME/bin to PATH, or use --on lab or --on local.",
        )
    shell = Shell()

    def find_jar() -> str:
        status, printed = shell.run(["bash", "-c", FIND_STREAMING_JAR + 'echo "$streaming_jar"'])
        if status:
            raise MrlabError(
                "Hadoop Streaming's jar is not beside `hadoop` or under $HADOOP_HOME.",
                "Set HADOOP_STREAMING_JAR to the path of hadoop-streaming.jar.",
            )
        return printed.rpartition("\n")[2]

    user = os.environ.get("HADOOP_USER_NAME") or getpass.getuser()
    return Site(shell=shell, hdfs=ShellHdfs(shell), user=user, streaming_jar=find_jar)
