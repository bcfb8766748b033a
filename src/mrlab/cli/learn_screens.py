"""Prints what `mrlab learn` shows: the list, a new exercise, a hint and a verdict."""

import textwrap
from pathlib import Path

from msgspec.structs import replace

from mrlab.cli.console import print_result, print_status
from mrlab.cli.progress import ProgressPrinter
from mrlab.course import learning
from mrlab.course.assignment import Assignment, bundled_exercises, read_assignment
from mrlab.course.feedback import fault_as_text
from mrlab.course.folders import files_in, is_free
from mrlab.course.marking import mark, new_seed
from mrlab.course.marks import Marks
from mrlab.course.observation import Language
from mrlab.course.reference import Reference, open_reference
from mrlab.course.validation import validate
from mrlab.course.work import LocalWork
from mrlab.loading.jobfile import read_job_file
from mrlab.paths import display_path, mrlab_command
from mrlab.watcher import Watcher

_STATUSES = {"passed": ("ok", "green"), "failed": ("FAIL", "red"), "skipped": ("-", None)}


def list_exercises() -> None:
    exercises, progress = bundled_exercises(), learning.all_progress().values()
    done = {each.exercise for each in progress if each.done}
    started = {each.exercise for each in progress}
    width = max(map(len, exercises))
    for number, (name, folder) in enumerate(exercises.items(), 1):
        status = "done" if name in done else "started" if name in started else ""
        line = f"{number:2}  {name:{width}}  {status:7}  {read_assignment(folder, name).settings.title}"
        print_result(line, colour="green" if name in done else None)
    print_status(f"\n{len(done & set(exercises))} of {len(exercises)} are done. {_next_step('')}".rstrip())


def work_on(name: str, language: Language | None, seed: int | None, *, watch: bool, hint: bool) -> bool:
    """Returns False if the work was marked, and has not got full marks."""
    assignment, folder = learning.find_exercise(name, language)
    with (
        ProgressPrinter() as watcher,
        open_reference(assignment, new_seed() if seed is None else seed, watcher) as reference,
    ):
        if not (assignment.is_bundled or assignment.is_handout or hint):
            validate(reference, watcher)
        is_new = is_free(folder)
        if is_new:
            learning.start(assignment, language, reference.sample(), folder)
            _show_start(assignment, folder, _command(name, language))
        if hint:
            _show_hint(assignment, folder)
        if not watch:
            return is_new or hint or _mark(reference, folder, _command(name, language), watcher)
        from rich.console import Console

        for number, _ in enumerate(learning.saves(folder)):
            if number:
                Console().clear()
            _mark(reference, folder, _command(name, language), watcher)
            print_status(
                f"\nSave a file in {display_path(folder)} to have it marked again. Ctrl-C ends this.\n", dim=True
            )
    return True


def _command(name: str, language: Language | None) -> list[str]:
    return ["learn", name, *(["--kind", language] if language else [])]


def _show_start(assignment: Assignment, folder: Path, command: list[str]) -> None:
    shown = display_path(folder)
    names = dict.fromkeys(file.relative_to(folder).parts[0] for file in files_in(folder))
    sample = [] if any(read_job_file(folder).samples.values()) else [f"{shown}/{learning.SAMPLE_FOLDER}"]
    print_result(f"{assignment.name}: {assignment.settings.title}", bold=True)
    print_result(
        f"Made {shown}: {', '.join(names)}.\nThe task is in {shown}/README.md. When you have edited the job:\n"
    )
    job = shown if Path(shown).is_absolute() else f"./{shown}"
    for words, purpose in (
        (["run", job, *sample], "Run it on the sample, whose right result is expected.txt."),
        (command, "Have it marked. With --watch, that happens at each save."),
        ([*command, "--hint"], "Get a hint."),
    ):
        print_result(f"  {purpose}")
        print_result(f"    {mrlab_command(*words)}", colour="cyan")


def _show_hint(assignment: Assignment, folder: Path) -> None:
    hints, progress = assignment.settings.hints, learning.progress_in(folder, assignment)
    shown = hints[: progress.hints_shown + 1]
    for number, text in enumerate(shown, 1):
        lines = (textwrap.fill(line, 96, replace_whitespace=False) for line in text.strip().split("\n"))
        print_result(f"Hint {number} of {len(hints)}", bold=True)
        print_result("\n".join(lines) + "\n")
    if len(shown) == progress.hints_shown:
        print_status("There are no more hints." if hints else "This assignment has no hints.")
    learning.save_progress(folder, replace(progress, hints_shown=len(shown)))


def _mark(reference: Reference, folder: Path, command: list[str], watcher: Watcher) -> bool:
    assignment = reference.assignment
    print_result(f"{display_path(folder)}: {assignment.settings.title}\n", bold=True)
    with LocalWork(folder, assignment.work_setup, watcher) as work:
        marks = mark(reference, work, preview=_show_verdicts)
    learning.save_progress(folder, replace(learning.progress_in(folder, assignment), done=not marks.fault))
    if marks.fault:
        title, _, rest = fault_as_text(marks.fault).partition("\n")
        print_result(f"\n{title}", colour="red", bold=True)
        for line in rest.split("\n"):
            print_result(line, colour="yellow" if line.startswith("* ") else None)
        if assignment.settings.hints:
            print_status(f"\nFor a hint: {mrlab_command(*command, '--hint')}")
    elif assignment.is_bundled:
        print_status(f"\nDone. {_next_step(assignment.name)}")
    if assignment.is_handout:
        print_status("These marks are for the handout's own examples. Your teacher marks with other input.")
    elif marks.fault:
        print_status(f"Each marking has new input. For this one again, add --seed {marks.seed}", dim=True)
    return not marks.fault


def _show_verdicts(marks: Marks) -> None:
    for verdict in marks.verdicts:
        word, colour = _STATUSES[verdict.status]
        score = "skipped" if verdict.status == "skipped" else f"{verdict.score:g} of {verdict.max_score:g}"
        print_result(f"   {word:6}{verdict.title:32}{score}", colour=colour)
    print_result(f"\nMarks: {marks.score:g} of {marks.max_score:g}", bold=True)


def _next_step(after: str) -> str:
    names = list(bundled_exercises())
    done = {each.exercise for each in learning.all_progress().values() if each.done} | {after}
    start = names.index(after) if after else 0
    left = [name for name in (*names[start:], *names[:start]) if name not in done]
    return f"Next: {mrlab_command('learn', left[0])}" if left else "That was the last one."
