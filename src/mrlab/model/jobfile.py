"""job.toml: its keys, and reading it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from mrlab.model.errors import UsageError, did_you_mean

JOB_FILE = "job.toml"


class StepEntry(msgspec.Struct, frozen=True):
    mapper: str | None = None
    combiner: str | None = None
    reducer: str | None = None
    key_fields: Annotated[int, msgspec.Meta(ge=1)] | None = None
    partition: str | None = None
    sort: str | None = None
    reducers: Annotated[int, msgspec.Meta(ge=0)] | None = None
    properties: dict[str, Any] = {}
    side_output: Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*$")] | None = None
    java: str | None = None
    main: str | None = None
    mrjob: str | None = None


class JobFile(msgspec.Struct, frozen=True):
    description: str = ""
    input: list[str] = []
    files: list[str] = []
    ordered: bool = False
    step: list[StepEntry] = []


_STREAMING_KEYS = ("mapper", "combiner", "reducer", "key_fields", "partition", "sort")


def is_job(folder: Path) -> bool:
    return (folder / JOB_FILE).is_file() or (folder / "mapper.py").is_file()


def read_job_file(folder: Path) -> JobFile:
    """With no steps stated, the folder's mapper.py, combiner.py and reducer.py are the one step."""
    path = folder / JOB_FILE
    job = _parse(path) if path.is_file() else JobFile()
    if not job.step:
        scripts = {role: f"{role}.py" for role in _STREAMING_KEYS[:3] if (folder / f"{role}.py").is_file()}
        if "mapper" not in scripts:
            raise UsageError(f"{path} has no [[step]], and there is no mapper.py beside it.")
        return msgspec.structs.replace(job, step=[msgspec.convert(scripts, StepEntry)])
    for number, step in enumerate(job.step, 1):
        if problem := _contradiction(step, last=number == len(job.step)):
            raise UsageError(f"{path}, step {number}: {problem}.")
    return job


def flat_properties(table: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """TOML reads an unquoted `a.b = 1` as nested tables, and Hadoop wants the dotted name."""
    flat: dict[str, str] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat |= flat_properties(value, f"{prefix}{name}.")
        else:
            items = value if isinstance(value, list) else [value]
            flat[prefix + name] = ",".join(str(item).lower() if isinstance(item, bool) else str(item) for item in items)
    return flat


def _parse(path: Path) -> JobFile:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8.", "Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}.", 'Text needs straight quotes, as in mapper = "mapper.py".'
        ) from None
    _refuse_unknown_keys(str(path), table, JobFile, StepEntry, "It belongs under [[step]].")
    if isinstance(table.get("step"), dict):
        raise UsageError(f"{path} has [step].", "Write [[step]], with two brackets, above each step.")
    for key in ("input", "files"):
        if isinstance(table.get(key), str):
            table[key] = [table[key]]
    try:
        job = msgspec.convert(table, JobFile)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {error}.") from None
    for number, step in enumerate(table.get("step", []), 1):
        _refuse_unknown_keys(f"{path}, step {number}", step, StepEntry, JobFile, "It belongs above the first [[step]].")
    return job


def _refuse_unknown_keys(
    place: str, table: Mapping[str, Any], known: type[msgspec.Struct], other: type[msgspec.Struct], misplaced: str
) -> None:
    for key in table:
        if key not in known.__struct_fields__:
            advice = misplaced if key in other.__struct_fields__ else did_you_mean(key, known.__struct_fields__)
            raise UsageError(
                f"{place}: unknown key {key!r}.", advice or f"The keys are {', '.join(known.__struct_fields__)}."
            )


def _contradiction(step: StepEntry, last: bool) -> str | None:
    streaming = [key for key in _STREAMING_KEYS if getattr(step, key) is not None]
    kinds = [key for key in ("java", "mrjob") if getattr(step, key) is not None] + streaming[:1]
    if not kinds:
        return "it needs a mapper or a reducer, or java, or mrjob"
    if len(kinds) > 1:
        return f"{kinds[0]} and {kinds[1]} cannot stand in one step"
    if (step.java is None) != (step.main is None):
        return "java and main go together: the source file or jar, and its main class"
    if empty := [key for key in (*streaming, *kinds, "main") if str(getattr(step, key)).strip() == ""]:
        return f"{empty[0]} is empty"
    if step.side_output and last:
        return "side_output is for later steps, and this step is the last"
    return None
