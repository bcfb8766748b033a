"""The commands that operate the lab: up, down, status, shell and reset."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrlab.cli import console
from mrlab.cli.progress import ProgressPrinter
from mrlab.model.errors import UsageError

if TYPE_CHECKING:
    from mrlab.lab import Lab
    from mrlab.lab.health import LabHealth

_LABEL_WIDTH = 18


def up(
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=4, metavar="N", help="DataNode and NodeManager pairs. The lab remembers it."),
    ] = None,
    ide: Annotated[
        bool | None,
        typer.Option(
            "--ide/--no-ide", help="Open hdfs://localhost:9000 to this machine's programs. The lab remembers it."
        ),
    ] = None,
) -> None:
    """Start the cluster, or repair it."""
    from mrlab.lab import Lab, lifecycle

    lab = Lab()
    report = lifecycle.up(lab, ProgressPrinter(), workers, ide)
    console.print_status(
        f"The lab is ready{f', with {report.workers} workers' if report.workers > 1 else ''}.", colour="green"
    )
    _show_links(lab)
    _show_problems(report)


def down() -> None:
    """Stop the cluster. The files in HDFS and the job history stay."""
    from mrlab.lab import Lab, lifecycle

    lifecycle.down(Lab(), ProgressPrinter())
    console.print_status("The lab is stopped. Its files in HDFS and its job history are kept.")


def reset(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Stop the cluster, and delete everything in HDFS and the job history, for the chosen version of Hadoop."""
    from mrlab.lab import Lab, lifecycle

    lab = Lab()
    whose = f"{lab.requested.hadoop} in the lab '{lab.requested.project}'"
    if not yes:
        what = f"every file in HDFS and the job history of {whose}"
        if not sys.stdin.isatty():
            raise UsageError(f"This would delete {what}, and there is no terminal to ask on.", "Add --yes to go ahead.")
        typer.confirm(f"Delete {what}?", abort=True, err=True)
    lifecycle.down(lab, ProgressPrinter(), delete_data=True)
    if lab.containers().is_alive("network"):
        console.print_status(f"The files and the job history of {whose} are deleted. {lab.settings.hadoop} runs on.")
    else:
        console.print_status(f"The lab is stopped and empty. Only the files of {lab.requested.hadoop} were deleted.")


def shell(
    command: Annotated[list[str] | None, typer.Argument(metavar="[COMMAND]...", help="In place of bash.")] = None,
) -> None:
    """Open a shell in the cluster, with the current folder mounted."""
    from mrlab.lab import Lab
    from mrlab.lab import shell as lab_shell

    lab_shell.run_shell(Lab(), ProgressPrinter(), Path.cwd(), command or ["bash"])


def status() -> None:
    """Show each daemon, HDFS, the running jobs, and what is wrong. Exits with 1 if anything is."""
    from mrlab.lab import Lab
    from mrlab.lab.health import examine
    from mrlab.lab.key import new_key
    from mrlab.lab.problem import command_hint
    from mrlab.lab.settings import KEY

    lab = Lab()
    report = examine(lab)
    for service, state in report.services.items():
        _row(service, state, colour=None if state == "running" else "red")
    if report.hdfs or report.yarn:
        console.print_result()
        _show_hadoop(report)
        console.print_result()
        _show_links(lab)
    _show_problems(report)
    if report.services and not lab.settings.variables.get(KEY) and new_key():
        console.print_result(
            "\nOther people can log in to this machine, and the lab was started without a key. "
            f"{command_hint('up')} gives it one.",
            colour="yellow",
        )
    raise typer.Exit(1 if report.problems else 0)


def _show_hadoop(report: "LabHealth") -> None:
    if hdfs := report.hdfs:
        _row("Safe mode", "on" if hdfs.safe_mode else "off")
        _row("HDFS space", f"{hdfs.used / 1e6:,.1f} MB used, {hdfs.free / 1e9:,.1f} GB free")
        _row("Blocks", f"{hdfs.missing_blocks} missing, {hdfs.under_replicated_blocks} with too few copies")
        _row("DataNodes", f"{len(hdfs.nodes)} live")
    if yarn := report.yarn:
        _row("NodeManagers", f"{sum(node.state == 'RUNNING' for node in yarn.nodes)} healthy")
        _row("Running jobs", str(len(yarn.applications) or "none"))
        for job in yarn.applications:
            console.print_result(f"  {job.id}  {job.state} {job.percent:.0f}%  {' '.join(job.name.split())}  {job.url}")


def _show_links(lab: "Lab") -> None:
    from mrlab.lab import ide

    running, wanted = lab.settings.hadoop, lab.requested.hadoop
    _row("Hadoop", running.release + ("" if running == wanted else f", until your next run changes to {wanted}"))
    _row("YARN", lab.link(lab.yarn_url))
    _row("HDFS", lab.link(lab.hdfs_url))
    _row("Job history", lab.link(lab.history_url))
    if address := ide.address(lab.settings):
        _row("HDFS for IDEs", address)


def _show_problems(report: "LabHealth") -> None:
    for problem in report.problems:
        console.print_result(f"\n{problem.reason}" if report.services or report.hdfs else problem.reason, colour="red")
        console.print_result(console.indented(problem.fix))


def _row(label: str, text: str, colour: str | None = None) -> None:
    console.print_result(label.ljust(_LABEL_WIDTH) + text, colour=colour)
