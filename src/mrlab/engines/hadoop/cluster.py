"""The two clusters that the Hadoop engine can use: the lab, and the user's own."""

import getpass
import os
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

from mrlab.engines.hadoop.hdfs import Hdfs, ShellHdfs, WebHdfs
from mrlab.engines.hadoop.resource_manager import find_resource_manager
from mrlab.engines.hadoop.shell import Shell
from mrlab.engines.hadoop.tasklogs import ApplicationLogs, aggregated_logs, await_aggregation
from mrlab.lab import lifecycle
from mrlab.lab.daemons import Daemons
from mrlab.lab.docker import inside_lab
from mrlab.lab.health import find_problems
from mrlab.lab.lab import Lab
from mrlab.lab.problem import Problem
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher
from mrlab.yarn import YarnClient, application_of, job_of

LAB_USER = "root"

# This shell code sets $streaming_jar. It knows the folders of Apache's tarball, Homebrew, Bigtop, EMR, Dataproc, CDH
# and HDP.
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


class Cluster(ABC):
    # Java that was compiled on one cluster serves all those of the same name.
    name: str
    user: str
    # This is the same in each run on one cluster, and differs between clusters.
    identity: str
    shell: Shell
    hdfs: Hdfs
    # On the user's own cluster, both are None until a job has started, and stay so if YARN's web port is closed.
    # The lab's address is never given as `yarn_url`, which is stored, because it may hold the lab's key.
    yarn: YarnClient | None = None
    yarn_url: str | None = None
    # True if the tasks' Python has mrjob installed.
    has_mrjob = False
    # True if mrlab stops tasks that flood. A real cluster has its own limits, and too many tasks to look at.
    guards_tasks = False

    @abstractmethod
    def connect(self, watcher: Watcher) -> None:
        """Makes the cluster ready for use. Call this before anything else."""

    @abstractmethod
    def streaming_jar(self) -> str: ...

    @abstractmethod
    def link_to_job(self, tracking_url: str) -> str:
        """Takes note of a job's tracking link, and returns it as the user should see it."""

    @abstractmethod
    def _kill_job(self, job: str) -> None: ...

    def kill(self, jobs: Sequence[str]) -> None:
        """Kills MapReduce jobs, and removes the copies of their files that a killed ApplicationMaster leaves."""
        for job in jobs:
            self._kill_job(job)
        self.hdfs.remove([folder for job in jobs for folder in _staging_folders(self.user, job)])

    def describe_unfinished_jobs(self) -> str:
        """Returns the configuration and splits of the jobs that wait or run, which name all that those jobs read."""
        applications = self.yarn.unfinished_applications() if self.yarn else None
        if applications is None:
            jobs = [(self.user, "job_*")]
        else:
            jobs = [(each["user"], job_of(each["id"])) for each in applications]
        folders = [folder for user, job in jobs for folder in _staging_folders(user, job)]
        return self.hdfs.read([f"{folder}/{name}" for folder in folders for name in ("job.xml", "job.split")])

    def collected_logs(self, application: str) -> ApplicationLogs | None:
        """Returns the logs of an application that has ended, for when the nodes' web ports do not give them."""
        return None

    def problems(self) -> Sequence[Problem]:
        """Returns what is wrong with the cluster, as far as mrlab can tell."""
        return ()

    def restarted_daemons(self, since: float) -> Sequence[str]:
        """Returns the daemons that were started again after this `time.monotonic()`, as far as mrlab can tell."""
        return ()

    def free_disk(self) -> int | None:
        """Returns the bytes that are free where the tasks write, or None if mrlab cannot tell."""
        return None

    def repair(self, watcher: Watcher) -> bool:
        """Returns True once the cluster can run a job again, or False if mrlab does not operate it."""
        return False


class LabCluster(Cluster):
    user = LAB_USER
    has_mrjob = True
    guards_tasks = True

    def __init__(self, lab: Lab | None = None, is_ready: bool = False) -> None:
        """`is_ready` says that the caller has just found the lab running."""
        self._lab = lab or Lab()
        self._is_ready = is_ready
        self.name = self._lab.requested.java_target
        self.shell = Shell(self._lab.submit_command)

    def connect(self, watcher: Watcher) -> None:
        if self.yarn:
            return
        if not self._is_ready:
            lifecycle.ensure_running(self._lab, watcher)
        self.identity = f"lab {self._lab.settings.project}{self._lab.requested.hadoop.volume_suffix}"
        self.hdfs = WebHdfs(self._lab.hdfs_url, LAB_USER)
        self.yarn = YarnClient(self._lab.yarn_url, LAB_USER)

    def streaming_jar(self) -> str:
        return self._lab.requested.hadoop.streaming_jar

    def link_to_job(self, tracking_url: str) -> str:
        return self._lab.link(tracking_url)

    def _kill_job(self, job: str) -> None:
        assert self.yarn
        self.yarn.kill(application_of(job))

    def problems(self) -> Sequence[Problem]:
        return find_problems(self._lab)

    def restarted_daemons(self, since: float) -> Sequence[str]:
        if inside_lab():
            return ()
        # Docker Desktop's virtual machine has a clock of its own.
        elapsed = time.monotonic() - since
        status, now = self.shell.run(["date", "+%s.%N"])
        if status:
            return ()
        starts = {name: each.started.timestamp() for name, each in self._lab.containers().items() if name != "client"}
        return [name for name, start in starts.items() if start > float(now) - elapsed]

    def free_disk(self) -> int | None:
        hdfs = Daemons(self._lab.settings).hdfs()
        return hdfs.free if hdfs and hdfs.nodes else None

    def repair(self, watcher: Watcher) -> bool:
        lifecycle.repair(self._lab, watcher)
        return True


class OwnCluster(Cluster):
    """The cluster of the `hadoop` command on PATH."""

    name = "hadoop"

    def __init__(self) -> None:
        self.user = os.environ.get("HADOOP_USER_NAME") or getpass.getuser()
        self.identity = f"{self.user} {shutil.which('hadoop')} {os.environ.get('HADOOP_CONF_DIR', '')}"
        self.shell = Shell()
        self.hdfs = ShellHdfs(self.shell)
        self._watcher = Watcher()
        self._has_looked_for_yarn = False

    def connect(self, watcher: Watcher) -> None:
        self._watcher = watcher
        if not shutil.which("hadoop"):
            raise MrlabError(
                "--on hadoop needs a `hadoop` command on PATH, and there is none.",
                "Add your cluster's $HADOOP_HOME/bin to PATH, or use --on lab or --on local.",
            )

    def streaming_jar(self) -> str:
        status, printed = self.shell.run(["bash", "-c", FIND_STREAMING_JAR + 'echo "$streaming_jar"'])
        if status:
            raise MrlabError(
                "Hadoop Streaming's jar is not beside `hadoop` or under $HADOOP_HOME.",
                "Set HADOOP_STREAMING_JAR to the path of hadoop-streaming.jar.",
            )
        return printed.rpartition("\n")[2]

    def link_to_job(self, tracking_url: str) -> str:
        if not self._has_looked_for_yarn and "/proxy/" in tracking_url:
            self._has_looked_for_yarn = True
            self.yarn = find_resource_manager(self.shell, tracking_url.partition("/proxy/")[0], self.user)
            self.yarn_url = self.yarn.url if self.yarn else None
        return tracking_url

    def collected_logs(self, application: str) -> ApplicationLogs | None:
        if self.yarn and (self.yarn.application(application) or {}).get("logAggregationStatus") == "DISABLED":
            return None
        self._watcher.note("YARN's web ports do not give the task's log, so mrlab asks `yarn logs` for it.")
        if await_aggregation(self.shell, application) and (logs := aggregated_logs(self.shell, application)).syslog:
            return logs
        self._watcher.note(
            "It has none. YARN collects logs only with yarn.log-aggregation-enable, and may take minutes."
        )
        return None

    def _kill_job(self, job: str) -> None:
        if self.yarn and self.yarn.kill(application_of(job)):
            return
        # The second command takes ten seconds longer, but serves where only `hadoop` is on PATH.
        if self.shell.run(["yarn", "application", "-kill", application_of(job)])[0]:
            self.shell.run(["hadoop", "job", "-kill", job])


def _staging_folders(user: str, job: str) -> list[str]:
    """Returns Hadoop's default folder for a job's files, and the one that most distributions set."""
    return [f"{parent}/{user}/.staging/{job}" for parent in ("/tmp/hadoop-yarn/staging", "/user")]


def describe_problems(problems: Sequence[Problem]) -> list[str]:
    return [f"{problem.reason} {problem.fix}" for problem in problems]
