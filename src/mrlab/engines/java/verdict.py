"""Judges what a driver did with its paths, and finds the folders that hold the step's result."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mrlab.engines.java import missing_keys
from mrlab.engines.java.activity import Activity, is_under
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Ending, Incident, StepFailed
from mrlab.model.job import JavaStep, Job
from mrlab.text import listed
from mrlab.watcher import Watcher

_PATHS_SHOWN = 5


@dataclass(frozen=True)
class Verdict:
    job: Job
    step: JavaStep
    activity: Activity
    # These are the user's home and the step's output, as absolute paths.
    home: str
    output: str
    watcher: Watcher

    def on_failure(self, failed: StepFailed) -> MrlabError:
        """Returns a better error than `failed` if the trouble lies in the driver's paths or arguments."""
        activity, printed = self.activity, failed.incident.detail
        if not all(job.was_run for job in activity.jobs):
            return missing_keys.fixed_paths(self.job, self.step, activity, self.home, driver_finished=False)
        if error := missing_keys.windows_path(self.step, printed):
            return error
        if failed.incident.task or (failed.incident.application and not activity.jobs):
            return failed
        return missing_keys.other_arguments(self.job, self.step, activity, printed, self.output) or failed

    def no_job(self, printed: str) -> MrlabError:
        """Returns the error for a driver that exited with 0, and submitted nothing."""
        return self.on_failure(StepFailed(Incident(ending=Ending.OTHER, detail=printed, exit_code=0)))

    def on_success(self, has_files: Callable[[str], bool]) -> tuple[str, ...]:
        """Returns the real folders of the result, or raises an error if it is not that of the user's input."""
        activity = self.activity
        if not all(job.was_run for job in activity.jobs):
            raise missing_keys.fixed_paths(self.job, self.step, activity, self.home, driver_finished=True)
        other = [*activity.paths("unnamed"), *activity.other_files]
        if other and not activity.read_the_input:
            raise MrlabError(
                f"{self.step.main} read {self._shown(other)}, and not the input that you named.",
                "Have it read args[0], or list its `arguments` in job.toml. "
                f'On the lab, input_at = "{other[0]}" there puts your input at that path.',
            )
        self._remark_on_reading()
        return self._result_folders(has_files)

    def _result_folders(self, has_files: Callable[[str], bool]) -> tuple[str, ...]:
        note = self.watcher.note
        last = next((job for job in reversed(self.activity.jobs) if job.output), None)
        if not has_files(self.output):
            if last and has_files(last.real_output):
                note(f"The driver left its output empty, so the result is its last job's: {self._shown([last.output])}")
                return (last.real_output,)
            if last and is_under(last.real_output, self.output):
                return (self.output,)
            raise MrlabError(
                f"{self.step.main} left nothing at {self.step.output_at or 'the output that it was given'}.",
                "Have it write to its last argument, or set output_at in job.toml to the folder of its result.",
            )
        is_read = {
            folder: read for folder, read in self.activity.outputs_under(self.output).items() if has_files(folder)
        }
        final = [folder for folder, read in is_read.items() if not read]
        if final and len(final) < len(is_read):
            between = [folder for folder in is_read if folder not in final]
            note(f"Left out of the result, since a later job read it: {self._shown(between)}.")
            return tuple(final)
        if last and is_read and not final and has_files(last.real_output):
            path = self._shown([last.output])
            note(
                f"A later job read this result, and the last wrote {path}. "
                f'If that is the real result, set output_at = "{path}" in job.toml.'
            )
        return (self.output,)

    def _remark_on_reading(self) -> None:
        activity, note = self.activity, self.watcher.note
        if activity.asked_for_local_mode:
            note("The driver asks for Hadoop's local mode, which mrlab overruled: a cluster runs each task apart.")
        for path in activity.stand_ins:
            note(f"HDFS has no {path}, so the program read the shipped {posixpath.basename(path)} in its place.")
        unnamed = [path for path in activity.paths("unnamed") if path not in activity.stand_ins]
        opened = [path for path in activity.other_files if not any(is_under(path, each) for each in unnamed)]
        if unnamed or opened:
            note(f"Beside your input, the program read this in HDFS: {self._shown([*unnamed, *opened])}.")
        if activity.jobs and not activity.read_the_input:
            own = activity.paths("own")
            note("The program never read the input that you named." + (f" It read {self._shown(own)}." if own else ""))

    def _shown(self, paths: Sequence[str]) -> str:
        names = [path.replace(self.output, "{output}") for path in paths]
        return listed(names if len(names) <= _PATHS_SHOWN else [*names[:_PATHS_SHOWN], "more"])
