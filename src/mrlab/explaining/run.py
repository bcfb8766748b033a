"""Runs a job with no cluster, traces its records, and writes its page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mrlab.engines.jvm.engine import jvm_for
from mrlab.engines.local.trace import StepTrace
from mrlab.explaining.detail import SAMPLES, WHOLE
from mrlab.explaining.java_builder import JavaPageBuilder
from mrlab.explaining.key_counts import KeyCounts, count_keys
from mrlab.explaining.outline import Connections, Outline
from mrlab.explaining.page import as_json, render
from mrlab.explaining.page_builder import PageDataBuilder, levels_of_detail
from mrlab.explaining.page_data import StepData
from mrlab.explaining.pagefile import LARGEST_PAGE, check_target, write_page
from mrlab.explaining.tracing import JavaTrace, TracingEngine
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request
from mrlab.model.errors import MrlabError
from mrlab.model.job import Job
from mrlab.model.result import StepReport
from mrlab.running.run import run_job
from mrlab.user_shell import pasteable
from mrlab.watcher import Watcher

# The rest of the page is its styles and scripts.
_ROOM_FOR_STEPS = LARGEST_PAGE - 200_000


def explain_job(request: Request, page: Path | None, watcher: Watcher, follow: Sequence[str] = ()) -> Path:
    """Returns the page's path. The keys named in `follow` are on it, however large the input."""
    with load_job(request, watcher) as job:
        page = page or Path(f"{job.name}-explained.html")
        check_target(page, job.input_paths)
        steps = _run(job, watcher, follow)
    write_page(page, render(job, _command(request, job.name), steps))
    return page


def _run(job: Job, watcher: Watcher, follow: Sequence[str]) -> list[StepData]:
    with jvm_for(job, watcher) as jvm, TracingEngine(jvm, watcher, follow) as engine:
        outline = Outline(job, run_job(job, engine, remember_as="local"), engine)
        watcher.note("Drawing the run")
        steps, found = [], set[str]()
        for run, report in outline.tabs.items():
            trace, connections = engine.traces[run], outline.connections(run)
            if isinstance(trace, JavaTrace):
                found.update(trace.records.asked)
                versions = _java_versions(job, trace, connections)
            else:
                key_counts = count_keys(trace, follow)
                found.update(key_counts.asked)
                versions = _streaming_versions(job, trace, report, key_counts, connections)
            steps.append(_first_that_fits(job, versions, _ROOM_FOR_STEPS // len(outline.tabs)))
        for name in follow:
            if name not in found:
                watcher.note(f"No mapper wrote the key {name!r}.")
        return steps


def _java_versions(job: Job, trace: JavaTrace, connections: Connections) -> Iterator[StepData]:
    for detail in (WHOLE, *SAMPLES) if trace.records.whole else SAMPLES:
        yield JavaPageBuilder(trace, job.input_files, connections, detail).build()


def _streaming_versions(
    job: Job, trace: StepTrace, report: StepReport, key_counts: KeyCounts, connections: Connections
) -> Iterator[StepData]:
    threads = None
    for detail in levels_of_detail(trace, report):
        builder = PageDataBuilder(trace, key_counts, job.input_files, connections, detail)
        # The first level has the most keys, so its threads serve the other levels too.
        threads = builder.find_threads() if threads is None else threads
        yield builder.build(report, threads)


def _first_that_fits(job: Job, versions: Iterator[StepData], room: int) -> StepData:
    """Returns the most detailed version of a tab that fits in `room` bytes."""
    for data in versions:
        if len(as_json(data)) <= room:
            return data
    raise MrlabError(
        f"The steps of {job.name} do not fit a page of {LARGEST_PAGE // 10**6} MB.", "Draw a job with fewer steps."
    )


def _command(request: Request, name: str) -> str:
    """Returns the command for the page's heading. It names no folders, since a page gets passed around."""
    words = ["explain", name, *(Path(path).name for path in request.inputs)]
    if request.main:
        words += ["--main", request.main]
    if request.reducers is not None:
        words += ["--reducers", str(request.reducers)]
    has_more = request.properties or request.arguments or request.encoding or request.skip_lines
    return f"mrlab {pasteable(words)}" + (" …" if has_more else "")
