"""A script expects its input to come in another way than Hadoop gives it."""

import csv
import re

from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.input_lines import files_at, lines_of
from mrlab.model.failure import Ending, Failure
from mrlab.paths import display_path

_READS_A_HEADING = re.compile(r"DictReader|read_csv|read_table|\bnext\(|readline\(|\[0\]|[Hh]ead")
# These may come from running a script's last lines when its loop has never run.
_AFTER_NO_INPUT = re.compile(
    r"TypeError: .*NoneType|AttributeError: 'NoneType|ZeroDivisionError|IndexError|KeyError: None|StopIteration"
    r"|ValueError|EmptyDataError|StatisticsError|UnboundLocalError"
)


def input_at_end(evidence: Evidence) -> Failure | None:
    if evidence.kind != "EOFError" or "when reading a line" not in evidence.message:
        return None
    return evidence.failure(
        f"The {evidence.who} called input() when its input had ended. In a task, input() takes the next record.",
        "Read the records with `for line in sys.stdin:`, which stops at their end. Nobody can answer a prompt, so "
        f"pass a setting as an argument{_how_to_pass(evidence)}, and read it from sys.argv.",
    )


def answered_prompt(evidence: Evidence) -> Failure | None:
    """The script asked its user for a setting or a file's name, and failed on the record that it got."""
    asked = re.findall(r"(\w+) *= *input\(", evidence.source)
    opens_answer = evidence.kind.endswith(("NotFoundError", "OSError")) and any(
        f"({name}" in evidence.code for name in asked
    )
    prompt = evidence.context.own_line(*evidence.report.prompt) if evidence.report.prompt else None
    if not (opens_answer or (evidence.kind and prompt and prompt == evidence.line)):
        return None
    return evidence.failure(
        f"The {evidence.who} took a record for the answer to input(), and raised {evidence.error}",
        "Nobody can answer a prompt in a task. Read the job's input from sys.stdin, in place of a file. "
        f"Give a setting as an argument{_how_to_pass(evidence)}, and read it from sys.argv.",
    )


def empty_text_at_end(evidence: Evidence) -> Failure | None:
    """The script takes the empty text that follows its last line for one more line."""
    report = evidence.report
    of_nothing = re.search(r"got [01]\)|index out of range|: ''$|column 1 \(char 0\)", evidence.message)
    if not (of_nothing and report.on_empty_text) or report.record or report.current:
        return None
    if re.search(r"""read\(\)\.split\(['"]\\n['"]\)""", evidence.source):
        advice = 'split("\\n") gives an empty text after the last line. Write splitlines() in its place.'
    elif "stdin.readline()" in evidence.source:
        advice = "readline() gives an empty text at the end of the input. Stop there: `if not line: break`."
    else:
        return None
    return evidence.failure(f"{evidence.raised}. It had read all its lines, and was working on an empty text.", advice)


def missing_argument(evidence: Evidence) -> Failure | None:
    uses_argv = evidence.kind in ("IndexError", "ValueError") and re.search(r"\bargv\b", evidence.code)
    # A script may also look at its arguments itself, print how it is used, and exit.
    exits_with_usage = evidence.report.event == "exit" and re.search(
        r"^usage|arguments are required", evidence.output, re.I | re.M
    )
    if not ((uses_argv and re.search("index|unpack", evidence.message)) or exits_with_usage) or evidence.report.record:
        return None
    return evidence.failure(
        f"The {evidence.who} expects an argument in sys.argv that it was not given.",
        "If that is the name of the input file, read sys.stdin in place of the file: a task gets its input there. "
        f"If it is a setting, give it{_how_to_pass(evidence)}.",
    )


def missing_heading(evidence: Evidence) -> Failure | None:
    """The script looks for a column's name, which is in the first line of a file and so not in this mapper's split."""
    report = evidence.report
    if (
        evidence.kind not in ("KeyError", "ValueError", "AttributeError")
        or evidence.who != "mapper"
        or not report.split
    ):
        return None
    wanted = set(re.findall(r"""['"]([^'"]+)['"]""", evidence.message))
    file = next(iter(files_at(report.split[0], evidence.context)), None)
    if not file or not _READS_A_HEADING.search(evidence.source) or not (report.split[1] or file.skipped_lines):
        return None
    # A member of an archive has no file of its own, and its heading is gone once it has been skipped.
    heading = next(lines_of(file.original if file.skipped_lines and file.original.is_file() else file.path), "")
    names = next(csv.reader([heading], delimiter=max("\t,;|", key=heading.count)), [])
    if not any(name.strip() in wanted and re.search(rf"\b{re.escape(name)}\b", evidence.source) for name in names):
        return None
    if "read_csv" in evidence.source or "read_table" in evidence.source:
        naming = f"Give pandas the columns with names={names}"
    elif "DictReader" in evidence.source:
        naming = f"Give csv.DictReader the columns with fieldnames={names}"
    else:
        naming = f"Write the columns into the script, as {names}, in place of reading them"
    why = "--skip-lines has dropped it" if file.skipped_lines else "only the first mapper's split has it"
    dropping = "with --skip-lines 1" if evidence.context.job_folder else "by testing each line's content"
    return evidence.failure(
        f"The mapper takes its first line for the heading of {display_path(file.original)}, but {why}. "
        f"It raised {evidence.error}",
        f"{naming}." if file.skipped_lines else f"{naming}, and drop the heading {dropping}.",
    )


def empty_input(evidence: Evidence) -> Failure | None:
    if not evidence.report.empty_input:
        return None
    name = re.match(r"name '(\w+)' is not defined", evidence.message)
    # A name that only the loop sets is undefined after no input. A name that nothing sets is misspelt.
    set_in_loop = name and name[1] in evidence.names
    if not (set_in_loop or _AFTER_NO_INPUT.match(evidence.error)):
        return None
    cause = f"The {evidence.who} fails when its input is empty. It raised {evidence.error}"
    guard = "Write the last group only if there was one, as in `if current is not None:`."
    if evidence.who == "mapper":
        return evidence.failure(cause, f"Hadoop starts a mapper even for a split that has no line. {guard}")
    if evidence.context.step and evidence.context.step.reducers == 1:
        return evidence.failure(cause, f"The mappers wrote no line, so see first why they print nothing. {guard}")
    return evidence.failure(cause, f"Hadoop starts every reducer, even one that gets no key. {guard}")


def stopped_reading(evidence: Evidence) -> Failure | None:
    if evidence.incident.ending is not Ending.STOPPED_READING or evidence.report.event == "exit":
        return None
    return evidence.failure(
        f"The {evidence.who} ended before it had read all its input, and Hadoop takes that for a failure "
        "(broken pipe).",
        evidence.with_check(
            "Read standard input to its end, even when the rest is of no use: in Python, end with `sys.stdin.read()`. "
            "Small input hides this fault.",
            "finds it on small input too",
        ),
    )


def _how_to_pass(evidence: Evidence) -> str:
    return " after -- on the command line" if evidence.context.job_folder else " after the script's name in the command"
