"""Explains a driver that does not take the input and the output as mrlab gives them, and prints the keys to add."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mrlab.engines.java.activity import Activity, fixed_part, is_under
from mrlab.engines.java.wanted_arguments import UNKNOWN, flags_in, positions_in
from mrlab.model.errors import UsageError
from mrlab.model.failure import Failure, JobFailed
from mrlab.model.job import JavaStep, Job
from mrlab.paths import display_path
from mrlab.text import listed

# Hadoop takes a drive letter for the scheme of a URI, and then refuses the path in one of these ways.
_REFUSED_DRIVE = re.compile(
    r"Relative path in absolute URI: ([a-z]):|No FileSystem for scheme:? \"?([a-z])\b|opaque part at index 2: ([a-z]):"
    r"|(?:Input path does not exist|Exception: (?:File|Pathname|Invalid path name)\b).*?/([a-z]):(?:[/\\]|%5C)",
    re.IGNORECASE,
)
_Keys = Mapping[str, str | Sequence[str] | Mapping[str, str]]


class MissingKeys(UsageError):
    """`mended` is the step with the keys added. It is None if the user has to name more inputs or values."""

    def __init__(self, message: str, advice: str, mended: JavaStep | None) -> None:
        super().__init__(message, advice)
        self.mended = mended


def fixed_paths(job: Job, step: JavaStep, activity: Activity, home: str, driver_finished: bool) -> UsageError:
    """Returns the refusal of a driver whose jobs read paths that the user did not name."""

    def typed(path: str) -> str:
        return path.removeprefix(f"{home}/")

    paths = list(dict.fromkeys(typed(fixed_part(path)) or "/" for path in activity.paths("unnamed")))
    cause = f"{step.main} reads {listed(paths)}, which is not the input that you named, so no job was run."
    folders = {posixpath.dirname(path) for path in paths}
    own_names = {file.path.name for file in job.input_files}
    if len(paths) > 1 and len(folders) == 1 and all(folders) and own_names >= set(map(posixpath.basename, paths)):
        paths = list(folders)  # The user's files have the very names that the driver expects.

    keys: dict[str, str | Sequence[str] | Mapping[str, str]] = {"input_at": paths[0]}
    new_inputs: list[str] = []
    if len(paths) > 1 or activity.paths("given"):
        table = {name: path for path, name in step.input_at.items() if name != "input"}
        for path in [*(path for path, name in step.input_at.items() if name == "input"), *paths]:
            table[_name_for(path, table)] = path
        new_inputs, keys["input_at"] = list(table), table
        if activity.paths("given") and not step.input_at:
            new_inputs.insert(0, first := _name_for("first", table))
            keys["arguments"] = [word.replace("{input}", f"{{{first}}}") for word in step.arguments]
    last, output_at = activity.jobs[-1], step.output_at
    # A driver that stopped early may have had more jobs to run.
    if driver_finished and last.output and not step.output_at and "/mrlab/" not in last.output:
        keys["output_at"] = output_at = typed(last.output)
    advice = lines_to_add(job, step, keys, new_inputs)
    advice += "\n\nThe driver then finds your input there. Your own files in HDFS stay untouched."
    mended = None if new_inputs or step.input_at else replace(step, input_at={paths[0]: "input"}, output_at=output_at)
    return MissingKeys(cause, advice, mended)


def other_arguments(job: Job, step: JavaStep, activity: Activity, printed: str, output: str) -> UsageError | None:
    """Returns a refusal if the driver has shown that it wants the input and the output in another way."""
    if step.arguments != JavaStep.arguments or step.leading_arguments:
        return None
    code = "\n".join(source.path.read_text(encoding="utf-8") for source in step.sources)
    lacks_one = not activity.jobs or "ArrayIndexOutOfBoundsException: Index 2 out of bounds for length 2" in printed
    if not activity.jobs and (arguments := flags_in(printed, code)):
        flags = listed(word.partition("{")[0] for word in arguments if word.startswith("-"))
        cause = f"{step.main} takes its paths after {flags}, and ran no job."
    elif lacks_one and len(arguments := positions_in(code)) > len(step.arguments):
        cause = f"{step.main} reads {len(arguments)} arguments, and was given two: the input and the output."
    elif activity.jobs and any(is_under(path, output) for path in activity.jobs[0].inputs):
        cause, arguments = f"{step.main} reads its last argument, which is the output.", ["{output}", "{input}"]
    else:
        return None
    inputs = re.findall(r"\{(input\d)\}", " ".join(arguments))
    advice = lines_to_add(job, step, {"arguments": arguments}, inputs)
    if UNKNOWN in arguments:
        advice += f"\n\nIn place of {UNKNOWN}, write what the driver expects there. {{NAME}} is a shipped file's path."
    said = [f"  {line}" for line in printed.splitlines() if line.strip() and not line.startswith(("\tat ", "`hadoop`"))]
    mended = None if inputs or UNKNOWN in arguments else replace(step, arguments=tuple(arguments))
    return MissingKeys("\n".join([f"{cause} It printed:", *said[-15:]]) if said else cause, advice, mended)


def windows_path(step: JavaStep, printed: str) -> JobFailed | None:
    refused = _REFUSED_DRIVE.search(printed)
    if not refused:
        return None
    drive = next(filter(None, refused.groups()))
    places = [
        (found[1].replace("\\\\", "\\"), f"{display_path(source.original)}, line {number}")
        for source in step.sources
        for number, line in enumerate(source.path.read_text(encoding="utf-8").split("\n"), 1)
        if "hadoop.home.dir" not in line and not line.lstrip().startswith(("//", "/*", "*"))
        for found in re.finditer(rf'"(?:file:/+)?({drive}:[\\/][^"]*)"', line)
    ]
    paths = listed(dict.fromkeys(path for path, _ in places)) if places else f"a path on the drive {drive}:"
    return JobFailed(
        Failure(
            cause=f"The program names {paths}, and the job runs on Linux, which has no Windows drives.",
            advice="In place of the input's path write args[0], and of the output's args[1]. Then name your input "
            "after the job, on mrlab's command line. For any other file, put it in the job's folder and write its "
            "name alone.",
            location="; ".join(dict.fromkeys(place for _, place in places)),
        )
    )


def refuse_fixed_paths(step: JavaStep, where: str) -> None:
    """Only the lab can keep a driver's fixed paths away from the user's own files."""
    advice = "Run it with --on lab. For another cluster, have the driver read args[0] and write args[1]."
    if step.input_at or step.output_at:
        raise UsageError(f"input_at and output_at do not work {where}: the driver would use those very paths.", advice)
    if step.ignores_arguments and step.arguments:
        raise UsageError(
            f"{step.main} never reads its arguments, so {where} it would read, write and perhaps delete the paths "
            "that are fixed in its code.",
            advice,
        )


def lines_to_add(job: Job, step: JavaStep, keys: _Keys, inputs: Sequence[str] = ()) -> str:
    assert job.folder
    file = display_path(job.folder / "job.toml")
    lines = [f"{key} = {_toml(value)}" for key, value in keys.items()]
    known = {each.name for each in job.inputs}
    table = ["[input]", *(f"{_toml_key(name)} = []" for name in inputs)] if set(inputs) - known else []
    if step.is_in_job_file:
        above = ["", "And above the first [[step]], in place of any `input` there:", "", *table] if table else []
        lines = [f"Put this in the step for {step.main} in {file}:", "", *lines, *above]
    else:
        program = step.program.relative_to(job.folder).as_posix()
        start = ["[[step]]", f"java = {_toml(program)}", f"main = {_toml(step.main)}"]
        lines = [f"Save this as {file}:", "", *table, *([""] if table else []), *start, *lines]
    if table:
        lines += ["", f"Then name each input after the job: {' '.join(f'{name}=FILE' for name in inputs)}"]
    return "\n".join(lines)


def _name_for(path: str, taken: Mapping[str, str]) -> str:
    name = re.sub(r"\W", "_", posixpath.basename(path).partition(".")[0]).strip("_") or "data"
    return f"{name}{len(taken) + 1}" if name in (*taken, "input", "output", "reducers") else name


def _toml(value: str | Sequence[str] | Mapping[str, str]) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml_key(name)} = {_toml(path)}" for name, path in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def _toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)
