"""Decides when a run's folder leaves HDFS, and clears up after runs that were killed."""

from collections.abc import Sequence
from contextlib import suppress

from mrlab.engines.hadoop.cluster import Cluster
from mrlab.engines.hadoop.hdfs import HdfsError
from mrlab.engines.hadoop.journal import Journal, RunState, abandoned_runs
from mrlab.engines.hadoop.run_folder import RunFolder
from mrlab.watcher import Watcher


class Housekeeper:
    """Looks after one run. A failure to clear up never fails the job: the next run tries again."""

    def __init__(self, cluster: Cluster, folder: RunFolder, addresses: Sequence[str], watcher: Watcher) -> None:
        self._cluster = cluster
        self._watcher = watcher
        self._journal = Journal(RunState(cluster.identity, folder, folder.reader_marks(addresses)))

    def begin(self) -> None:
        with suppress(HdfsError):  # The input may lie in the home of another user.
            self._cluster.hdfs.make_folders(self._journal.state.reader_marks)
        with suppress(HdfsError):
            for state in abandoned_runs(self._cluster.identity):
                self._clear_abandoned(state)

    def jobs_changed(self, jobs: Sequence[str]) -> None:
        """Takes note of the MapReduce jobs that must not outlive this run."""
        self._journal.state.jobs = list(jobs)
        self._journal.save()

    def end(self, succeeded: bool) -> None:
        state, hdfs = self._journal.state, self._cluster.hdfs
        state.succeeded = succeeded
        self._journal.save()
        ended = False
        try:
            # The listing comes before the mark. Otherwise two runs that end together would replace each other.
            names = hdfs.names(state.folder.job)
            if state.folder.name in names:
                hdfs.make_folders([state.folder.end_mark(succeeded)])
            hdfs.remove(state.reader_marks)
            ended = not state.jobs
            self._replace(state.folder.superseded_runs(names, succeeded), names)
        except HdfsError as error:
            if succeeded:
                self._watcher.note(f"The job's earlier runs stay in HDFS for now. {error.message}")
        finally:
            self._journal.close(cleared=ended)

    def _replace(self, runs: Sequence[RunFolder], names: Sequence[str]) -> None:
        unread = self._unread(runs, names)
        marks = [run.end_mark(succeeded=f"_{run.name}.succeeded" in names) for run in unread]
        trashed = self._cluster.hdfs.remove([*(run.path for run in unread), *marks], to_trash=True)
        for run in runs:
            fate = "is now in the trash" if trashed else "was deleted"
            if run not in unread:
                self._watcher.note(f"The earlier run {run.path} stays in HDFS, because a job has it as its input.")
            elif f"_{run.name}.succeeded" in names:
                self._watcher.note(f"This run replaces {run.path}, which {fate}.")
            else:
                self._watcher.note(f"The earlier, failed run {run.path} {fate}.")

    def _clear_abandoned(self, state: RunState) -> None:
        hdfs, run = self._cluster.hdfs, state.folder
        self._cluster.kill(state.jobs)
        hdfs.remove(state.reader_marks)
        names = hdfs.names(run.job)
        if run.name not in names:
            return
        if state.succeeded or not self._unread([run], names):
            hdfs.make_folders([run.end_mark(state.succeeded)])
        else:
            hdfs.remove([run.path, run.end_mark(succeeded=False)], to_trash=True)
            self._watcher.note(f"Cleared {run.path} from HDFS. That run was cut off before it could end.")

    def _unread(self, runs: Sequence[RunFolder], names: Sequence[str]) -> list[RunFolder]:
        """Leaves out what another run of mrlab has marked, and what a job that was submitted in any way reads."""
        unmarked = [run for run in runs if not run.has_reader(names)]
        staged = self._cluster.describe_unfinished_jobs() if unmarked else ""
        return [run for run in unmarked if run.name not in staged]
