"""mrlab up, down, status, shell and reset."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrlab.cli import console
from mrlab.engines.base import Watcher
from mrlab.model.errors import UsageError

if TYPE_CHECKING:
    from mrlab.engines.cluster import Lab
    from mrlab.engines.cluster.health import Report

_LABEL_WIDTH = 18


class _Notes(Watcher):
    def note(self, text: str) -> None:
        console.say(text)


def up(
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=4, metavar="N", help="DataNode and NodeManager pairs. The lab remembers it."),
    ] = None,
) -> None:
    """Start the cluster, or repair it."""
    from mrlab.engines.cluster import Lab, lifecycle

    lab = Lab()
    report = lifecycle.up(lab, _Notes(), workers)
    console.say(f"The lab is ready{f', with {report.workers} workers' if report.workers > 1 else ''}.", colour="green")
    _show_links(lab)
    _show_problems(report)


def down() -> None:
    """Stop the cluster. The files in HDFS and the job history stay."""
    from mrlab.engines.cluster import Lab, lifecycle

    lifecycle.down(Lab(), _Notes())
    console.say("The lab is stopped. Its files in HDFS and its job history are kept.")


def reset(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Stop the cluster, and delete everything in HDFS and the job history."""
    from mrlab.engines.cluster import Lab, lifecycle

    lab = Lab()
    if not yes:
        what = f"every file in HDFS and the job history of the lab '{lab.asked.project}'"
        if not sys.stdin.isatty():
            raise UsageError(f"This would delete {what}, and there is no terminal to ask on.", "Add --yes to go ahead.")
        typer.confirm(f"Delete {what}?", abort=True, err=True)
    lifecycle.down(lab, _Notes(), delete_data=True)
    console.say("The lab is stopped and empty.")


def shell(
    command: Annotated[list[str] | None, typer.Argument(metavar="[COMMAND]...", help="In place of bash.")] = None,
) -> None:
    """Open a shell in the cluster, with the current folder mounted."""
    from mrlab.engines.cluster import Lab, oneoff

    oneoff.run_shell(Lab(), _Notes(), Path.cwd(), command or ["bash"])


def status() -> None:
    """Show each daemon, HDFS, the running jobs, and what is wrong. Exits with 1 if anything is."""
    from mrlab.engines.cluster import Lab
    from mrlab.engines.cluster.health import examine
    from mrlab.engines.cluster.preflight import DockerEngine

    lab = Lab()
    report = examine(lab)
    for service, state in report.services.items():
        _row(service, state, colour=None if state == "running" else "red")
    if report.hdfs or report.yarn:
        console.answer()
        _show_hadoop(report)
        console.answer()
        _show_links(lab)
    _show_problems(report)
    if report.services and (engine := DockerEngine.ask(lab.settings)).exposes_loopback_ports:
        console.answer(
            f"\nNote: Docker {engine.version} on Linux lets other machines on your local network reach the lab's ports,"
            "\nand Hadoop here has no passwords. Docker 28 closes them.",
            colour="yellow",
        )
    raise typer.Exit(1 if report.problems else 0)


def _show_hadoop(report: "Report") -> None:
    if hdfs := report.hdfs:
        _row("Safe mode", "on" if hdfs.safe_mode else "off")
        _row("HDFS space", f"{hdfs.used / 1e6:,.1f} MB used, {hdfs.free / 1e9:,.1f} GB free")
        _row("Blocks", f"{hdfs.missing_blocks} missing, {hdfs.under_replicated_blocks} with too few copies")
        _row("DataNodes", f"{len(hdfs.nodes)} live")
    if yarn := report.yarn:
        _row("NodeManagers", f"{sum(node.state == 'RUNNING' for node in yarn.nodes)} healthy")
        _row("Running jobs", str(len(yarn.applications) or "none"))
        for job in yarn.applications:
            console.answer(f"  {job.id}  {job.state} {job.percent:.0f}%  {' '.join(job.name.split())}  {job.url}")


def _show_links(lab: "Lab") -> None:
    _row("YARN", lab.yarn_url)
    _row("HDFS", lab.hdfs_url)
    _row("Job history", lab.history_url)


def _show_problems(report: "Report") -> None:
    for problem in report.problems:
        console.answer(f"\n{problem.reason}" if report.services or report.hdfs else problem.reason, colour="red")
        console.answer(console.indented(problem.fix))


def _row(label: str, text: str, colour: str | None = None) -> None:
    console.answer(label.ljust(_LABEL_WIDTH) + text, colour=colour)


def register(app: typer.Typer) -> None:
    for command in (up, down, status, reset):
        app.command()(command)
    # Everything from the command's first word on is the command's own: mrlab shell hadoop fs -ls
    app.command(context_settings={"allow_interspersed_args": False})(shell)
