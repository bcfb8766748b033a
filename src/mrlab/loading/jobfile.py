"""Defines the keys of job.toml, and reads the file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from mrlab.loading.toml_file import read_table, refuse_unknown_keys
from mrlab.model.errors import UsageError

JOB_FILE = "job.toml"


# A name becomes a folder's name, and Hadoop skips those that start with _ or a dot.
Name = Annotated[str, msgspec.Meta(pattern=r"^[^\W_][\w.-]*\Z")]
# A CSV record that spans lines is joined with spaces, or left as the lines that it is.
QuotedLineBreaks = Literal["space", "keep"]


class StepEntry(msgspec.Struct, frozen=True):
    name: Name | None = None
    reads: Annotated[list[str], msgspec.Meta(min_length=1)] | None = None
    repeat: Annotated[int, msgspec.Meta(ge=1)] | None = None
    repeat_from: str | None = None
    until_zero: str | None = None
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
    arguments: list[str] | None = None
    # A table gives a path for each of several inputs or shipped files, by name.
    input_at: str | dict[str, str] | None = None
    output_at: str | None = None
    mrjob: str | None = None


class JobFile(msgspec.Struct, frozen=True):
    description: str = ""
    input: list[str] | dict[Name, list[str]] = []
    files: list[str] = []
    ordered: bool = False
    quoted_line_breaks: QuotedLineBreaks | None = None
    step: list[StepEntry] = []

    @property
    def samples(self) -> Mapping[str | None, list[str]]:
        """Gives the sample's paths by the name of their input. A plain list is one input with no name."""
        if isinstance(self.input, list):
            return {None: self.input}
        return {name: paths for name, paths in self.input.items()} or {None: []}  # noqa: C416


ROLES = ("mapper", "combiner", "reducer")
_STREAMING_KEYS = (*ROLES, "key_fields", "partition", "sort")
_JAVA_KEYS = ("main", "arguments", "input_at", "output_at")
_ADVICE_ON_VALUES = {
    "regex": "A name starts with a letter or a digit, and may also hold _, - and dots.",
    "quoted_line_breaks": 'It is "space" or "keep".',
    ".arguments": 'It is a list of texts, each in quotes, as in arguments = ["-k", "3", "{input}", "{output}"].',
    ".input_at": 'It is a path, or a table such as { orders = "/data/orders", "stop.txt" = "/data/stop.txt" }.',
}


def is_job(folder: Path) -> bool:
    return (folder / JOB_FILE).is_file() or (folder / "mapper.py").is_file()


def read_job_file(folder: Path) -> JobFile:
    """A folder with no job.toml is like one with an empty file."""
    path = folder / JOB_FILE
    job = _parse(path) if path.is_file() else JobFile()
    for number, step in enumerate(job.step, 1):
        where = f"{path}, step {number}"
        if problem := _contradiction(step):
            raise UsageError(f"{where}: {problem}.")
        for key in ("partition", "sort"):
            if (options := getattr(step, key)) is not None:
                _check_key_options(where, key, options)
    return job


def flat_properties(table: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Flattens nested tables into dotted names. TOML reads an unquoted `a.b = 1` as a table in a table."""
    flat: dict[str, str] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat |= flat_properties(value, f"{prefix}{name}.")
        else:
            items = value if isinstance(value, list) else [value]
            flat[prefix + name] = ",".join(str(item).lower() if isinstance(item, bool) else str(item) for item in items)
    return flat


def _parse(path: Path) -> JobFile:
    table = read_table(path, 'mapper = "mapper.py"')
    job_keys, step_keys = JobFile.__struct_fields__, StepEntry.__struct_fields__
    refuse_unknown_keys(str(path), table, job_keys, step_keys, "It belongs under [[step]].")
    if isinstance(table.get("step"), dict):
        raise UsageError(f"{path} has [step].", "Write [[step]], with two brackets, above each step.")
    for key in ("input", "files"):
        _wrap_in_list(table, key)
    for name in table["input"] if isinstance(table.get("input"), dict) else ():
        _wrap_in_list(table["input"], name)
    for step in table["step"] if isinstance(table.get("step"), list) else ():
        _wrap_in_list(step, "reads")
    try:
        job = msgspec.convert(table, JobFile)
    except msgspec.ValidationError as error:
        advice = next((advice for word, advice in _ADVICE_ON_VALUES.items() if word in str(error)), "")
        raise UsageError(f"{path}: {error}.", advice) from None
    for number, step in enumerate(table.get("step", []), 1):
        refuse_unknown_keys(f"{path}, step {number}", step, step_keys, job_keys, "It belongs above the first [[step]].")
    return job


def _wrap_in_list(table: Any, key: str) -> None:
    """Lets one text stand for a list of it."""
    if isinstance(table, dict) and isinstance(table.get(key), str):
        table[key] = [table[key]]


def _contradiction(step: StepEntry) -> str | None:
    streaming = [key for key in _STREAMING_KEYS if getattr(step, key) is not None]
    kinds = [key for key in ("java", "mrjob") if getattr(step, key) is not None] + streaming[:1]
    if not kinds:
        return "it needs a mapper or a reducer, or java, or mrjob"
    if len(kinds) > 1:
        return f"{kinds[0]} and {kinds[1]} cannot stand in one step"
    if step.java is None and (java_keys := [key for key in _JAVA_KEYS if getattr(step, key) is not None]):
        return f"{java_keys[0]} is only for a step that has `java`"
    if empty := [key for key in (*streaming, *kinds, *_JAVA_KEYS) if str(getattr(step, key)).strip() == ""]:
        return f"{empty[0]} is empty"
    return None


def _check_key_options(where: str, key: str, options: str) -> None:
    """Hadoop skips the words that it does not know, and the job then runs as if they were not there."""
    from mrlab.streaming_rules.keys import parse_key_fields

    words = re.sub(r"(?<!\S)-k\s+(?=\S)", "-k", options).split()
    unknown = [word for word in words if not re.fullmatch(r"-k.+|-n|-r|-nr", word)]
    if not unknown and (key == "sort" or any(word.startswith("-k") for word in words)):
        parse_key_fields(options)
        return
    word = unknown[0] if unknown else options
    if word == "-rn":
        advice = "Write -nr."
    elif word.startswith("-t"):
        advice = 'Set the separator as a property: properties = { "mapreduce.map.output.key.field.separator" = "," }'
    elif key == "sort":
        advice = (
            "Hadoop has no sorting scripts. It sorts by the key's fields: with key_fields = 2, "
            'sort = "-k1,1 -k2,2nr" orders by the first as text, and then by the second as a number, highest first.'
        )
    else:
        advice = (
            "Hadoop has no partitioner scripts: a hash of the key's fields picks the reducer. To choose a key's "
            "reducer, let the mapper print a label as the first field, and set key_fields = 2 and "
            'partition = "-k1,1". Keys with one label then meet in one reducer, and with N reducers (up to 10), '
            "the labels 0 to N-1 each get a reducer of their own."
        )
    raise UsageError(f"{where}: `{key}` takes key options such as -k1,1, and {word!r} is not one.", advice)
