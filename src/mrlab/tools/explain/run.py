"""Runs a job with a tap on the local engine, and writes its page."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from mrlab.engines.base import Watcher
from mrlab.engines.local import LocalEngine, StepTrace, Tap
from mrlab.model.errors import MrlabError, UsageError
from mrlab.model.failure import JobFailed
from mrlab.model.job import JavaStep
from mrlab.model.paths import own_command
from mrlab.model.result import StepReport
from mrlab.tools.execution import diagnose
from mrlab.tools.explain.census import Census, take_census
from mrlab.tools.explain.page import as_json, render
from mrlab.tools.explain.pagefile import LARGEST_PAGE, check_target, write_page
from mrlab.tools.explain.story import StepStory
from mrlab.tools.explain.telling import Teller, levels_of_detail
from mrlab.tools.logs import remember_run
from mrlab.tools.prepare import Prepared, Request, prepare
from mrlab.tools.runner import FailedStep, run_steps

# The rest of the page is its styles and scripts.
_ROOM_FOR_STORIES = LARGEST_PAGE - 150_000


def explain(request: Request, page: Path | None, watcher: Watcher, follow: Sequence[str] = ()) -> Path:
    """Returns the page's path. The keys named in `follow` are on it, however large the input."""
    with prepare(request, watcher) as prepared:
        job = prepared.job
        if any(isinstance(step, JavaStep) for step in job.steps):
            raise UsageError(
                f"{job.name} has a Java step, and only streaming and mrjob steps can be drawn.",
                f"`{own_command()} run` runs it on the cluster and prints its counters.",
            )
        page = page or Path(f"{job.name}-explained.html")
        check_target(page, [*map(Path, request.inputs or job.sample)])
        stories = _run(prepared, watcher, follow)
    write_page(page, render(job, _command(request, job.name), stories))
    return page


def _run(prepared: Prepared, watcher: Watcher, follow: Sequence[str]) -> list[StepStory]:
    steps, tap = prepared.local_steps(watcher), Tap()
    with LocalEngine(watcher, tap=tap) as engine:

        def on_failure(failed: FailedStep) -> NoReturn:
            remember_run("local", prepared.job.name, [*failed.earlier, failed.incident], None)
            raise JobFailed(diagnose(failed, prepared, engine)) from None

        reports = run_steps(steps, engine.load(prepared.files), engine, watcher, on_failure).steps
        remember_run("local", prepared.job.name, reports, None)
        watcher.note("Drawing the run")
        censuses = [take_census(trace, follow) for trace in tap.steps]
        for name in follow:
            if not any(name in census.asked for census in censuses):
                watcher.note(f"No mapper wrote the key {name!r}.")
        room = _ROOM_FOR_STORIES // len(steps)
        return [_story(*step, prepared, room) for step in zip(tap.steps, censuses, reports, strict=True)]


def _story(trace: StepTrace, census: Census, report: StepReport, prepared: Prepared, room: int) -> StepStory:
    for detail in levels_of_detail(trace, report):
        story = Teller(trace, census, prepared.inputs, detail).story(report)
        if len(as_json(story)) <= room:
            return story
    raise MrlabError(
        f"The {len(prepared.job.steps)} steps of {prepared.job.name} do not fit a page of {LARGEST_PAGE // 10**6} MB.",
        "Draw a job with fewer steps.",
    )


def _command(request: Request, name: str) -> str:
    """For the page's heading. A page gets passed around, so it names no folders."""
    words = ["mrlab", "explain", name, *(Path(path).name for path in request.inputs)]
    if request.reducers is not None:
        words += ["--reducers", str(request.reducers)]
    has_more = request.properties or request.arguments or request.encoding or request.skip_lines
    return shlex.join(words) + " …" * bool(has_more)
