"""What the user asked for, on the command line or through the Python API."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypedDict, get_args

from mrlab.loading.jobfile import ROLES, QuotedLineBreaks, flat_properties
from mrlab.model.errors import UsageError

StrPath = str | os.PathLike[str]
# A program gives one path, several, or either of those for each of the job's named inputs.
Inputs = StrPath | Sequence[StrPath] | Mapping[str, StrPath | Sequence[StrPath]]


class JobOptions(TypedDict, total=False):
    """The keywords that `mrlab.run`, `mrlab.check` and `mrlab.explain` share."""

    reducers: int | None
    properties: Mapping[str, object] | None
    arguments: Sequence[str]
    encoding: str | None
    skip_lines: int | Mapping[str, int]
    quoted_line_breaks: QuotedLineBreaks | None
    mapper: StrPath | None
    combiner: StrPath | None
    reducer: StrPath | None
    main: str | None
    files: StrPath | Sequence[StrPath]
    env: Mapping[str, object]


@dataclass(frozen=True, kw_only=True)
class Request:
    job: str | Path
    # Each is a path or an address, with NAME= in front if it is for one of the job's named inputs.
    inputs: Sequence[str | Path] = ()
    reducers: int | None = None
    properties: Mapping[str, str] = field(default_factory=dict)
    arguments: Sequence[str] = ()
    encoding: str | None = None
    # A mapping is by the input's name, and its entry "" holds for the other inputs.
    skip_lines: int | Mapping[str, int] = 0
    quoted_line_breaks: QuotedLineBreaks | None = None
    # These are commands, as in job.toml. They stand in for the scripts that mrlab would find in the job's folder.
    mapper: str | None = None
    combiner: str | None = None
    reducer: str | None = None
    # This chooses among the main classes of a Java program.
    main: str | None = None
    files: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.quoted_line_breaks not in (None, *get_args(QuotedLineBreaks)):
            raise UsageError(f"--quoted-line-breaks takes space or keep, not {self.quoted_line_breaks!r}.")

    @classmethod
    def from_api(cls, job: StrPath, inputs: Inputs, options: JobOptions) -> Self:
        if isinstance(inputs, Mapping):
            words = [f"{name}={path}" for name, paths in inputs.items() for path in _as_list(paths)]
        else:
            words = _as_list(inputs)
        keywords: dict[str, Any] = {**options, "properties": flat_properties(options.get("properties") or {})}
        keywords |= {role: os.fspath(keywords[role]) for role in ROLES if keywords.get(role) is not None}
        keywords["files"] = _as_list(options.get("files") or ())
        keywords["env"] = {name: str(value) for name, value in (options.get("env") or {}).items()}
        return cls(job=job if isinstance(job, str) else Path(job), inputs=words, **keywords)

    @property
    def commands(self) -> dict[str, str]:
        """Gives the commands that were stated, by their role."""
        return {role: command for role in ROLES if (command := getattr(self, role)) is not None}

    @property
    def skipped_lines(self) -> Mapping[str, int]:
        return {"": self.skip_lines} if isinstance(self.skip_lines, int) else self.skip_lines

    def command_words(self) -> list[str]:
        """Returns the job, its input and the options on how to read both, as the command line takes them."""
        words = [str(self.job), *map(str, self.inputs)]
        for role, command in self.commands.items():
            words += [f"--{role}", command]
        if self.main:
            words += ["--main", self.main]
        for file in self.files:
            words += ["--file", file]
        for name, value in self.env.items():
            words += ["--env", f"{name}={value}"]
        for name, value in self.properties.items():
            words += ["-D", f"{name}={value}"]
        if self.encoding:
            words += ["--encoding", self.encoding]
        if self.skip_lines:
            for name, count in self.skipped_lines.items():
                words += ["--skip-lines", f"{name}={count}" if name else str(count)]
        if self.quoted_line_breaks:
            words += ["--quoted-line-breaks", self.quoted_line_breaks]
        return words


def _as_list(paths: StrPath | Sequence[StrPath]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
