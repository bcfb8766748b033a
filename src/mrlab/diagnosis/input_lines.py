"""Finds the line that a task reported in the user's own input files."""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from mrlab.diagnosis.context import FailureContext
from mrlab.model.failure import Record
from mrlab.model.job import InputFile
from mrlab.paths import display_path
from mrlab.streaming_rules.codecs import open_decompressed
from mrlab.streaming_rules.reading import InputFormat, first_line_number
from mrlab.task_hook.in_task.blame import stands_out
from mrlab.task_hook.reports import Line

_LINES_COMPARED = 40


def mapper_record(line: Line, split: tuple[str, int], context: FailureContext) -> Record | None:
    """Names the file and the line. A number is given only after the text has been found there."""
    address, start = split
    for file in files_at(address, context):
        if number := _find(line, file.path, first_line_number(file.path, start, InputFormat())):
            return Record(line.text, f"{display_path(file.original)}, line {file.original_line(number)}")
    if line.number is None:
        return None
    name = unquote(address).rpartition("/")[2]
    source = f"{name}, from an earlier step" if name.startswith("part-") and context.step_title else unquote(address)
    return Record(line.text, f"line {line.number} of what this mapper was given from {source}")


def line_of_split(number: int, split: tuple[str, int], context: FailureContext) -> str | None:
    """Returns the text of a split's line, counted from 1, if the split is of one of the user's own files."""
    for file in files_at(split[0], context)[:1] if number > 0 else []:
        skipped = first_line_number(file.path, split[1], InputFormat()) + number - 2
        return next(islice(lines_of(file.path), skipped, None), None)
    return None


def is_odd_in_file(line: Line, split: tuple[str, int], context: FailureContext) -> bool:
    """True if the line has another form than those at the start of its file."""
    for file in files_at(split[0], context)[:1]:
        others = [text for text in islice(lines_of(file.path), _LINES_COMPARED) if text.strip() and text != line.text]
        return stands_out(line.text, others)
    return False


def files_at(address: str, context: FailureContext) -> list[InputFile]:
    """Returns the input files that a task may know by this address, the likeliest first.

    On a cluster the address keeps only the names of the file and of its folder.
    """

    def common_names(file: InputFile) -> int:
        names = file.path.absolute().parts
        endings = ("/" + "/".join(names[-count:]) for count in range(1, len(names)))
        return sum(1 for ending in endings if address.endswith(ending) or unquote(address).endswith(ending))

    return sorted(filter(common_names, context.input_files), key=common_names, reverse=True)


def lines_of(file: Path) -> Iterator[str]:
    """Yields the lines as Hadoop cuts them, and as the hook spells bytes that are not UTF-8."""
    with open_decompressed(file) as stream, io.TextIOWrapper(stream, "utf-8-sig", "backslashreplace") as text:
        for line in text:
            yield line.removesuffix("\n")


def _find(line: Line, file: Path, first_of_split: int) -> int | None:
    def is_same(text: str) -> bool:
        return text == line.text or (line.text.endswith("…") and text.startswith(line.text[:-1]))

    if line.number:
        number = first_of_split + line.number - 1
        text = next(islice(lines_of(file), number - 1, None), None)
        # Some input formats put a key in front of the line, or a tab after it.
        if text is not None and (is_same(text) or (text and text in line.text)):
            return number
    # A filter in front of the script changes the count, and the hook does not count all that was read at once.
    numbered = islice(enumerate(lines_of(file), 1), first_of_split - 1, None)
    return next((number for number, text in numbered if is_same(text)), None)
