"""Lists every line of a job that was written for Python 2 or for an old mrjob, each with its new form."""

from collections.abc import Iterable
from pathlib import Path

from mrlab.diagnosis.outdated import old_mrjob, python2
from mrlab.diagnosis.outdated.statements import Change, find_changes, split_statements
from mrlab.diagnosis.source import SourceLine, read_source
from mrlab.model.failure import Failure

__all__ = ["Change", "changes_in", "report"]


def changes_in(file: Path) -> list[Change]:
    source = read_source(file)
    rewrites = [*python2.rewrites(source), *(old_mrjob.rewrites(source) if "mrjob" in source else [])]
    return list(find_changes(file, source, rewrites))


def report(trigger: Change, files: Iterable[Path]) -> Failure:
    """Returns one report on all the files, so that the user need not find their faults one run at a time."""
    changes = [change for file in dict.fromkeys([*files, trigger.line.file]) for change in changes_in(file)]
    count = "One line needs" if len(changes) == 1 else f"{len(changes)} lines need"
    is_python_2 = trigger.written_for == python2.NAME
    cause = (
        "This is Python 2, and the tasks run Python 3."
        if is_python_2
        else "This was written for an old mrjob, and the tasks run 0.7."
    )
    advice = (
        f"The lines marked - above are for {trigger.written_for}. "
        "Replace each with the line marked + below it, and delete one that has none."
    )
    outdated = dict.fromkeys(change.line.file for change in changes if change.written_for == python2.NAME)
    divisions = [
        str(SourceLine(file, statement.number))
        for file in outdated
        for statement in split_statements(read_source(file))
        if python2.may_divide_whole_numbers(statement.code)
    ]
    if divisions:
        advice += f" Python 2's / rounded whole numbers down, so write // if that is meant at {'; '.join(divisions)}."
    return Failure(
        cause=f"{cause} {count} changing.",
        advice=advice,
        location=str(trigger.line),
        error_output="\n".join(map(str, changes)),
    )
