"""Runs one Java step on a cluster: gives the driver its paths, and finds out what it did with them."""

import contextlib
import posixpath
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from mrlab.engines.hadoop.client_log import ClientLog
from mrlab.engines.hadoop.cluster import Cluster, LabCluster
from mrlab.engines.hadoop.commandline import HadoopCommand, java_command
from mrlab.engines.hadoop.hdfs import HdfsError
from mrlab.engines.hadoop.input_folders import shipped_folders
from mrlab.engines.java import missing_keys
from mrlab.engines.java.activity import Activity, parse_configurations, parse_reports
from mrlab.engines.java.build import Build
from mrlab.engines.java.driver import driver_arguments, names_used
from mrlab.engines.java.jars import manifest_main
from mrlab.engines.java.verdict import Verdict
from mrlab.engines.java.view import View
from mrlab.model.errors import MrlabError
from mrlab.model.failure import StepFailed
from mrlab.model.job import JavaStep, Job
from mrlab.watcher import Watcher
from mrlab.yarn import job_of

_LAB_HDFS = "hdfs://localhost:9000"
_IN_THE_LAB = re.compile(r"hdfs:(//((localhost|master|127\.0\.0\.1)(:8020|:9000)?)?)?/(?!/)", re.IGNORECASE)
# Apache's default comes first, and then those of Cloudera and Hortonworks.
_HISTORY_FOLDERS = "{/tmp/hadoop-yarn/staging/history,/user/history,/mr-history}"


@dataclass(frozen=True)
class StepPaths:
    """These are relative to the user's home in HDFS, or addresses."""

    run: str
    # The names of the step's other folders start with this.
    prefix: str
    output: str
    # This has the paths behind "input", and behind the names of the inputs and the earlier steps.
    datasets: Mapping[str, Sequence[str]]


class JavaRun:
    def __init__(self, job: Job, step: JavaStep, paths: StepPaths, cluster: Cluster, watcher: Watcher) -> None:
        self._job, self._step, self._paths = job, step, paths
        self._cluster, self._watcher = cluster, watcher
        addresses = [*(address for each in job.inputs for address in each.addresses), *step.remote_files.values()]
        self._has_view = isinstance(cluster, LabCluster) and all(map(_IN_THE_LAB.match, addresses))
        self._home = f"/user/{cluster.user}"
        if not self._has_view:
            on_lab = isinstance(cluster, LabCluster)
            missing_keys.refuse_fixed_paths(step, "with input from outside the lab" if on_lab else "with --on hadoop")

    def command(self, build: Build) -> HadoopCommand:
        """Also uploads the shipped files that the program may open in HDFS."""
        step, paths = self._step, self._paths
        files = [file for file in step.files if self._has_view or file.name in names_used(step)]
        folders, uploaded = shipped_folders(f"{posixpath.basename(paths.prefix)}-files", files)
        if folders:
            self._cluster.hdfs.put(paths.run, folders)
        shipped = {name: self._absolute(f"{paths.run}/{path}") for name, path in uploaded.items()}
        shipped |= step.remote_files
        datasets = {name: list(map(self._absolute, each)) for name, each in paths.datasets.items()}
        if not self._has_view:
            named = {name: [path] for name, path in shipped.items()} | datasets
            arguments = driver_arguments(step, datasets["input"], paths.output, named)
            return java_command(step, build, manifest_main(build.jar), arguments)
        self._view = View(
            base=_LAB_HDFS,
            home=self._home,
            run=self._absolute(paths.run),
            prefix=self._absolute(paths.prefix),
            output=self._absolute(paths.output),
            datasets=datasets,
            shipped=shipped,
        )
        command = java_command(step, build, manifest_main(build.jar), self._view.arguments(step))
        return replace(command, settings={**command.settings, **self._view.settings(step)})

    def explain(self, failed: StepFailed) -> MrlabError:
        activity = Activity()
        with contextlib.suppress(HdfsError):  # The failure itself matters more.
            activity = self._reported() if self._has_view else activity
        return self._verdict(activity).on_failure(failed)

    def result(self, client_log: ClientLog) -> tuple[str, ...]:
        """Returns the folders that hold the result of a driver that has exited with 0."""
        activity = self._reported() if self._has_view else self._from_history(client_log.applications)
        verdict = self._verdict(activity)
        # A job in Hadoop's local mode has counters, and no application.
        if not (activity.jobs or client_log.applications or client_log.counters):
            raise verdict.no_job("\n".join(client_log.other_lines))
        folders = verdict.on_success(lambda folder: bool(self._cluster.hdfs.names(self._relative(folder))))
        return tuple(map(self._relative, folders))

    def _verdict(self, activity: Activity) -> Verdict:
        # Where a cluster keeps its users' homes elsewhere, the jobs' own paths show that.
        written = (job.real_output.partition(f"/{self._paths.run}/") for job in activity.jobs)
        home = next((home for home, run, _ in written if run), self._home)
        return Verdict(self._job, self._step, activity, home, f"{home}/{self._paths.output}", self._watcher)

    def _reported(self) -> Activity:
        hdfs, folder = self._cluster.hdfs, self._view.reports
        activity = parse_reports(hdfs.read([f"{folder}/{name}" for name in sorted(hdfs.names(folder))]))
        hdfs.remove([folder])
        return activity

    def _from_history(self, applications: Sequence[str]) -> Activity:
        """With no view, only the configurations in the job history show what the jobs read."""
        ids = [job_of(application) for application in applications]
        files = [f"{_HISTORY_FOLDERS}/{{done_intermediate,tmp}}/*/{each}_conf.xml" for each in ids]
        # The history server files a job under its day, and the thousands of its number.
        done = f"{_HISTORY_FOLDERS}/done/{time.gmtime().tm_year}/*/*"
        files += [f"{done}/{int(each.rpartition('_')[2]) // 1000:06}/{each}_conf.xml" for each in ids]
        given = [*(path for paths in self._paths.datasets.values() for path in paths), *self._step.leading_arguments]
        for _ in range(2):  # The server may move a file while it is read.
            jobs = parse_configurations(self._cluster.hdfs.read(files), [path for path in given if "/" in path])
            if len(jobs) == len(ids):
                return Activity(jobs=list(jobs.values()))
        self._watcher.note("mrlab cannot read this cluster's job history, so it cannot tell what the driver read.")
        return Activity()

    def _absolute(self, path: str) -> str:
        """Drivers often put hdfs://HOST in front of an argument. Only on the lab is the home folder known."""
        return f"{self._home}/{path}" if self._has_view and ":/" not in path else path

    def _relative(self, path: str) -> str:
        _, run, rest = path.partition(self._paths.run)
        return run + rest if run else path
