"""The engine behind `--on lab` and `--on hadoop`."""

import contextlib
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from mrlab.engines.base import Engine
from mrlab.engines.hadoop.builds import with_cluster_packages
from mrlab.engines.hadoop.cluster import Cluster, LabCluster, describe_problems
from mrlab.engines.hadoop.commandline import HadoopCommand, streaming_command
from mrlab.engines.hadoop.hdfs import HdfsError
from mrlab.engines.hadoop.housekeeping import Housekeeper
from mrlab.engines.hadoop.input_folders import NamedDatasets, datasets, input_folders
from mrlab.engines.hadoop.part_text import convert_to_text, needs_hadoop_to_read, printing_command
from mrlab.engines.hadoop.python_in_lab import run_python_in_lab
from mrlab.engines.hadoop.run_folder import RunFolder
from mrlab.engines.hadoop.small_files import small_files_note
from mrlab.engines.hadoop.submission import Submission
from mrlab.engines.hadoop.upload import upload_input
from mrlab.engines.java.build import build_program
from mrlab.engines.java.driver import SETTINGS_FILE, settings_xml
from mrlab.engines.java.view import view_files
from mrlab.engines.python_here import PythonRun
from mrlab.model.errors import MrlabError
from mrlab.model.failure import StepFailed
from mrlab.model.job import JavaStep, Job, ShippedFile, Step, StreamingStep
from mrlab.model.result import StepReport
from mrlab.task_hook import attach, separating_reports
from mrlab.watcher import Watcher


class HadoopEngine(Engine[str]):
    """A dataset holds paths in the run's folder in HDFS, or addresses that the user named as input."""

    def __init__(self, cluster: Cluster, watcher: Watcher) -> None:
        super().__init__(watcher)
        self._cluster = cluster
        self._housekeeper: Housekeeper | None = None
        # These hold the classes that a step's SequenceFiles may need.
        self._jars: list[Path] = []

    def run_python(self, step: StreamingStep, arguments: Sequence[str], seconds: int) -> PythonRun:
        if isinstance(self._cluster, LabCluster):
            return run_python_in_lab(self._cluster, self.watcher, step, arguments, seconds)
        return super().run_python(step, arguments, seconds)  # A real cluster's client runs on this machine anyway.

    def load(self, job: Job) -> list[tuple[str, ...]]:
        folders = input_folders(job.inputs)
        self._cluster.connect(self.watcher)
        self._job, self._run = job, RunFolder.new(job)
        addresses = [address for each in job.inputs for address in each.addresses]
        addresses += [address for step in job.steps for address in step.remote_files.values()]
        self._housekeeper = Housekeeper(self._cluster, self._run, addresses, self.watcher)
        self._housekeeper.begin()
        if note := small_files_note(job, self._cluster):
            self.watcher.note(note)
        with self._blaming_the_cluster():
            upload_input(self._cluster, self._run.path, [folder for each in folders for folder in each], self.watcher)
        loaded = datasets(self._run.path, job.inputs, folders)
        self._datasets = NamedDatasets(job, loaded)
        return loaded

    @separating_reports
    def run(self, step: Step, source: tuple[str, ...]) -> tuple[tuple[str, ...], StepReport]:
        assert self._housekeeper
        output = self._run.output(step)
        submission = Submission(step, self._cluster, self.watcher, self._housekeeper.jobs_changed)
        if isinstance(step, JavaStep):
            folders, report = self._run_java(step, source, output, submission)
        else:
            hooked = attach(with_cluster_packages(step, self._cluster, self.watcher))
            command = streaming_command(hooked, self._cluster.streaming_jar(), source, output, self._job.name)
            folders, report = (output,), self._submit(command, submission, output)
        self._datasets.add(step, folders)
        return folders, report

    def _run_java(
        self, step: JavaStep, source: tuple[str, ...], output: str, submission: Submission
    ) -> tuple[tuple[str, ...], StepReport]:
        from mrlab.engines.hadoop.java_run import JavaRun, StepPaths

        paths = StepPaths(self._run.path, self._run.step_folder(output), output, self._datasets.seen_by(source))
        run = JavaRun(self._job, step, paths, self._cluster, self.watcher)
        build = build_program(step, self._cluster.shell, self.watcher, self._cluster.name)
        self._jars += [build.jar, *build.libraries]
        with self._blaming_the_cluster():
            command = run.command(build)
        properties = [f"{name}={value}" for name, value in step.properties.items()]
        if properties:
            self.watcher.note(f"The driver's configuration has {', '.join(properties)}.")
        if shipped := [*(file.name for file in step.files), *step.remote_files]:
            self.watcher.note(f"Each task gets {', '.join(shipped)} in its folder.")
        try:
            report = self._submit(command, submission, paths.output)
        except StepFailed as failed:
            raise run.explain(failed) from None
        with self._blaming_the_cluster():
            return run.result(submission.client_log), report

    def _submit(self, command: HadoopCommand, submission: Submission, output: str) -> StepReport:
        self.watcher.command(command.words)
        words, files = list(command.words), list(command.files)
        texts = (
            {SETTINGS_FILE: settings_xml(command.settings), **view_files(command.settings)} if command.settings else {}
        )
        for name, text in texts.items():
            file = self.new_folder() / "text"
            file.write_bytes(text.encode())
            files.append(ShippedFile(file, name))
        if command.preparation:
            words = ["bash", "-ec", f'{command.preparation}exec "$@"', "mrlab", *words]
        try:
            return submission.run(words, files)
        except BaseException:
            # A killed job leaves what its tasks had written, which may be a flood.
            with contextlib.suppress(HdfsError):
                self._cluster.hdfs.remove([f"{output}/_temporary"])
            raise

    def fetch(self, output: tuple[str, ...]) -> list[Path]:
        files: list[Path] = []
        for folder in output:
            target = self.folder_for(output)
            with self._blaming_the_cluster():
                self._cluster.hdfs.get(folder, target)
            inside = [path.relative_to(target) for path in sorted(target.rglob("*")) if path.is_file()]
            inside = [path for path in inside if not any(name.startswith(("_", ".")) for name in path.parts)]
            self.watcher.command(printing_command(folder, target, inside))
            # A Java job may write into folders. A result has none, so their names become part of the files' names.
            above = [posixpath.basename(folder)] if len(output) > 1 else []
            files += [(target / path).rename(target / "-".join([*above, *path.parts])) for path in inside]
        return files

    def as_text(self, part: Path) -> Path:
        if not needs_hadoop_to_read(part):
            return part
        return convert_to_text(part, self.new_folder() / "text", self._jars, self._cluster)

    def discard(self, output: tuple[str, ...]) -> None:
        with self._blaming_the_cluster():
            # A driver that ignores {output} leaves its result among its other files, which the next round may use.
            own = [folder for folder in output if folder.startswith(f"{self._run.path}/output")]
            self._cluster.hdfs.remove([self._run.step_folder(folder) for folder in own])
        super().discard(output)

    def close(self, succeeded: bool) -> None:
        """Leaves this run in HDFS for the user to look at. A successful run replaces the job's earlier ones."""
        try:
            if self._housekeeper:
                self._housekeeper.end(succeeded)
        finally:
            super().close(succeeded)

    @contextlib.contextmanager
    def _blaming_the_cluster(self) -> Iterator[None]:
        try:
            yield
        except HdfsError as error:
            raise MrlabError(error.message, "\n".join(describe_problems(self._cluster.problems()))) from error
