"""The arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrlab.model.errors import UsageError

if TYPE_CHECKING:
    from mrlab.tools.prepare import Request


def _job_names(incomplete: str) -> list[str]:
    from mrlab.model.jobfile import is_job
    from mrlab.tools.jobs import bundled_jobs

    names = [*bundled_jobs(), *(f"./{folder}" for folder in Path().iterdir() if is_job(folder))]
    return [name for name in names if name.startswith(incomplete)]


JobName = Annotated[
    str, typer.Argument(metavar="JOB", help="A bundled job's name, or a job folder.", autocompletion=_job_names)
]
Inputs = Annotated[
    list[str] | None, typer.Argument(metavar="[INPUT]...", help="Files or folders. The default is the job's sample.")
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
SkipLines = Annotated[int, typer.Option(min=0, metavar="N", help="Drop the first N lines of each input file.")]


def make_request(
    context: typer.Context,
    job: str,
    inputs: list[str] | None,
    reducers: int | None,
    properties: list[str] | None,
    encoding: str | None,
    skip_lines: int,
) -> "Request":
    from mrlab.tools.prepare import Request

    pairs = [setting.partition("=") for setting in properties or []]
    for name, equals, value in pairs:
        if not (name and equals):
            raise UsageError(f"-D takes NAME=VALUE, not {name + equals + value!r}.")
    return Request(
        job=job,
        inputs=inputs or (),
        reducers=reducers,
        properties={name: value for name, _, value in pairs},
        arguments=context.obj or (),  # what followed `--`
        encoding=encoding,
        skip_lines=skip_lines,
    )
