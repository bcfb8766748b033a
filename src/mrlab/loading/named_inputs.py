"""Decides which paths each of a job's inputs reads: those that the user named, or else its sample."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from mrlab.loading.jobfile import JOB_FILE
from mrlab.loading.layout import Layout
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError
from mrlab.text import did_you_mean, listed
from mrlab.watcher import Watcher


def choose_paths(request: Request, layout: Layout, watcher: Watcher) -> dict[str | None, list[str | Path]]:
    """Returns the paths and addresses by the name of their input, in the order of job.toml."""
    job_file, job = layout.job_file, layout.name
    names = [name for name in job_file.samples if name]
    for name in (name for name in request.skipped_lines if name and name not in names):
        raise _unknown_input(f"--skip-lines {name}=", name, names, job)
    given: dict[str | None, list[str | Path]] = {name: [] for name in job_file.samples}
    for word in request.inputs:
        name, equals, path = str(word).partition("=")
        if equals and name in names:
            if not path:
                raise UsageError(f"{word} names no file.", f"Write {name}=FILE, with no space.")
            given[name].append(os.path.expanduser(path))  # Not every shell expands a ~ after the =.
        elif equals and re.fullmatch(r"[\w.-]+", name) and not os.path.exists(word) and (names or os.path.exists(path)):
            raise _unknown_input(str(word), name, names, job)
        elif len(given) == 1:
            given[next(iter(given))].append(word)
        else:
            raise UsageError(
                f"{job} has several inputs, and {word} does not say which it is for.",
                f"Put the input's name before each path: {' '.join(f'{name}=FILE' for name in names)}",
            )

    for missing in (name for name, paths in given.items() if not paths):
        sample = job_file.samples[missing]
        if not sample and missing:
            raise UsageError(f"The input {missing!r} of {job} has no sample.", f"Give it as {missing}=FILE.")
        if not sample:
            raise UsageError(
                f"{job} has no sample input.",
                f'Name an input after the job, or put input = ["…"] in {JOB_FILE}.',
            )
        if request.inputs:
            watcher.note(f"No file was given for {missing}, so it reads the job's sample: {listed(sample)}.")
        given[missing] += [layout.folder / path for path in sample]
    return given


def _unknown_input(word: str, name: str, names: Sequence[str], job: str) -> UsageError:
    choices = (
        f"Its inputs are {listed(names)}." if names else f"Leave the name out, or list it under [input] in {JOB_FILE}."
    )
    return UsageError(f"{word} names an input that {job} does not have.", did_you_mean(name, names) or choices)
