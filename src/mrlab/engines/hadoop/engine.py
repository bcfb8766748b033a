"""The engine behind `--on lab` and `--on hadoop`."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from mrlab.engines.base import Dataset, Engine, Watcher
from mrlab.engines.hadoop.builds import Packages, build_jar, build_packages, with_archive
from mrlab.engines.hadoop.commandline import hadoop_command
from mrlab.engines.hadoop.hdfs import HdfsError
from mrlab.engines.hadoop.layout import RunFolder
from mrlab.engines.hadoop.site import Site, spelled_out
from mrlab.engines.hadoop.submission import Submission
from mrlab.model.errors import MrlabError
from mrlab.model.job import JavaStep, Step
from mrlab.model.paths import shown
from mrlab.model.result import StepReport

_FILES_SHOWN = 4


class HadoopEngine(Engine):
    """A dataset is folders of the run in HDFS, or input that the user named by its URI."""

    def __init__(self, site: Site, job_name: str, watcher: Watcher, packages: Packages) -> None:
        super().__init__(watcher)
        self._site = site
        self._job_name = job_name
        self._packages = packages
        self._run = RunFolder(job_name)
        self._steps = 0
        self._loaded: dict[str, list[Path]] = {}
        self._read: Dataset = ()
        self.yarn_url = site.yarn_url

    def load(self, files: Sequence[Path]) -> Dataset:
        folders = self._run.place_input(files)
        for folder, placed in list(folders.items())[:_FILES_SHOWN]:
            self.watcher.command(["hadoop", "fs", "-mkdir", "-p", folder])
            names = [shown(file) for file in placed.values()]
            if names:
                more = ["…"] * (len(names) > _FILES_SHOWN)
                self.watcher.command(["hadoop", "fs", "-put", *names[:_FILES_SHOWN], *more, folder])
        with self._blaming_the_cluster():
            try:
                self._site.hdfs.put(folders)
            except HdfsError:
                # A daemon may have died, or a full disk have been cleared, a moment ago.
                if not self._site.repair:
                    raise
                self._site.repair(self.watcher)
                self._site.hdfs.put(folders)
        self._loaded = {folder: list(placed.values()) for folder, placed in folders.items()}
        return tuple(folders)

    def run(self, step: Step, source: Dataset) -> tuple[Dataset, StepReport]:
        self._steps += 1
        self._read += source
        shell, name = self._site.shell, self._job_name + (f" step {self._steps}" if self._steps > 1 else "")
        jar: str | Path
        if not isinstance(step, JavaStep):
            jar = self._site.streaming_jar()
            if self._packages:
                step = with_archive(step, build_packages(self._packages, step, shell, self.watcher))
        elif step.program.suffix == ".java":
            jar = build_jar(
                step.program, shell, "lab" if self._site.is_lab else "hadoop", self.new_folder(), self.watcher
            )
        else:
            jar = step.program
        output = self._run.output(self._steps)
        command = hadoop_command(step, jar, source, output, name)
        self.watcher.command(command.words)
        submission = Submission(self._site, self.watcher)
        try:
            report = submission.run(command)
        finally:
            self.yarn_url = submission.yarn.url if submission.yarn else self.yarn_url
        return (output,), report

    def fetch(self, dataset: Dataset) -> list[Path]:
        files: list[Path] = []
        for folder in dataset:
            if folder in self._loaded:
                files += self._loaded[folder]
                continue
            self.watcher.command(["hadoop", "fs", "-cat", f"{folder}/part-*"])
            target = self.new_folder()
            with self._blaming_the_cluster():
                self._site.hdfs.get(folder, target)
            for path in sorted(target.rglob("*")):
                # A Java job may write into folders. A result is flat, so their names become part of the files'.
                names = path.relative_to(target).parts
                if path.is_file() and not any(name.startswith(("_", ".")) for name in names):
                    files.append(path.rename(target / "-".join(names)))
        return files

    def close(self) -> None:
        """This run stays in HDFS to be looked at, and replaces the job's earlier ones."""
        with contextlib.suppress(MrlabError):  # the next run clears up
            if self._loaded or self._steps:
                hdfs = self._site.hdfs
                hdfs.make_folder(self._run.finished_mark)
                hdfs.remove(self._run.replaced_runs(hdfs.names(self._run.job), self._read))
        super().close()

    @contextlib.contextmanager
    def _blaming_the_cluster(self) -> Iterator[None]:
        try:
            yield
        except HdfsError as error:
            raise MrlabError(error.message, "\n".join(spelled_out(self._site.problems()))) from error
