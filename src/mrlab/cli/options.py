"""The arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrlab.model.errors import UsageError

if TYPE_CHECKING:
    from mrlab.loading.request import Request


def _job_names(incomplete: str) -> list[str]:
    from mrlab.loading.discovery import bundled_jobs
    from mrlab.loading.jobfile import is_job

    names = [*bundled_jobs(), *(f"./{folder}" for folder in Path().iterdir() if is_job(folder))]
    return [name for name in names if name.startswith(incomplete)]


JobName = Annotated[
    str,
    typer.Argument(
        metavar="JOB",
        help="A bundled job's name, a folder, an mrjob script, a .java file or a jar.",
        autocompletion=_job_names,
    ),
]
Inputs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[INPUT]...", help="Files or folders, as NAME=PATH for a named input. The default is the job's sample."
    ),
]
On = Annotated[
    str | None,
    typer.Option(
        metavar="local|lab|hadoop",
        help="Where to run. The default is MRLAB_ON, else lab if Docker answers, else local.",
        autocompletion=lambda: ["local", "lab", "hadoop"],
    ),
]
Reducers = Annotated[int | None, typer.Option(min=0, metavar="N", help="For the steps that do not state their own.")]
Properties = Annotated[list[str] | None, typer.Option("-D", metavar="NAME=VALUE", help="A Hadoop property.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The input's encoding, such as gbk, if not UTF-8.")]
SkipLines = Annotated[
    list[str] | None, typer.Option(metavar="[NAME=]N", help="Drop the first N lines of each file, or of one input's.")
]
LineBreaks = Annotated[
    str | None,
    typer.Option(
        metavar="space|keep",
        help="Join a CSV record that spans lines with spaces, or keep its lines apart.",
        autocompletion=lambda: ["space", "keep"],
    ),
]
Mapper = Annotated[str | None, typer.Option(metavar="SCRIPT", help="The mapper, if its name does not say so.")]
Combiner = Annotated[str | None, typer.Option(metavar="SCRIPT", help="The combiner.")]
Reducer = Annotated[str | None, typer.Option(metavar="SCRIPT", help="The reducer, or NONE for a map-only job.")]
Main = Annotated[str | None, typer.Option(metavar="CLASS", help="A Java program's main class, if it has several.")]
Files = Annotated[list[str] | None, typer.Option("--file", metavar="PATH", help="Ship this file too. Repeatable.")]
Env = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable for the tasks. Repeatable.")]


def make_request(context: typer.Context) -> "Request":
    """Makes a request of the parameters that `run`, `check` and `explain` all declare."""
    from mrlab.loading.request import Request

    given = context.params
    skipped = {}
    for setting in given["skip_lines"] or []:
        name, _, count = setting.rpartition("=")
        if not count.isdecimal():
            raise UsageError(f"--skip-lines takes a whole number, or NAME=N for one input, not {setting!r}.")
        skipped[name] = int(count)
    return Request(
        job=given["job"],
        inputs=given["inputs"] or (),
        reducers=given["reducers"],
        properties=_settings("-D", given["properties"]),
        arguments=context.obj or (),  # These followed `--` on the command line.
        encoding=given["encoding"],
        skip_lines=skipped if any(skipped.values()) else 0,
        quoted_line_breaks=given["quoted_line_breaks"],
        mapper=given["mapper"],
        combiner=given["combiner"],
        reducer=given["reducer"],
        main=given.get("main"),
        files=given["files"] or (),
        env=_settings("--env", given["env"]),
    )


def _settings(option: str, words: list[str] | None) -> dict[str, str]:
    settings = {}
    for word in words or []:
        name, equals, value = word.partition("=")
        if not (name and equals):
            raise UsageError(f"{option} takes NAME=VALUE, not {word!r}.")
        settings[name] = value
    return settings
