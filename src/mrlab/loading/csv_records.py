"""Finds the CSV records that span lines. Hadoop reads lines, so it would cut such a record into pieces."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

_DELIMITERS = ",\t;|"
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
# The delimiter and the number of columns are taken from this many records at the start of the file.
_RECORDS_SAMPLED = 200
# A quote that is still open after this many characters is a stray one.
_LONGEST_RECORD = 8 << 20
_NEITHER_QUOTE_NOR_BREAK = bytes(set(range(256)) - set(b'"\r\n'))
# Most writers double a quote inside a field. MySQL and Spark put a backslash before it.
_QUOTED_TEXTS = (r'[^"]*(?:""[^"]*)*', r'[^"\\]*(?:\\[\s\S][^"\\]*)*')


@dataclass(frozen=True)
class SpanningRecord:
    text: str

    @property
    def lines(self) -> list[str]:
        return _LINE_BREAK.split(self.text)


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    # True if the file's name says that it is CSV. Other files must show it by their regular columns.
    declared: bool
    columns: int = 0


def split_at_spanning_records(chunks: Iterator[str], name: str) -> Iterator[str | SpanningRecord]:
    """Yields all of a file's text in order, with each record that spans lines apart. Each chunk must end a line."""
    first = next(chunks, "")
    if first.startswith("\ufeff"):  # Excel's byte-order mark would hide a quote that starts the first field.
        yield first[0]
        first = first[1:]
    dialect = _dialect(first, declared=name.lower().endswith((".csv", ".tsv")))
    for text in chain([first], chunks):
        if dialect and _may_have_open_quote(text):
            yield from _split(text, chunks, dialect)
        else:
            yield text


def count_lines(text: str) -> int:
    """Counts line breaks as Hadoop does."""
    if "\r" not in text:
        return text.count("\n")
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _may_have_open_quote(text: str) -> bool:
    """True if some line has an odd number of quotes. This is many times faster than parsing the text."""
    if '"' not in text:
        return False
    data = text.encode()
    readings = (data, data.replace(b'\\"', b"")) if b"\\" in data else (data,)
    return any(b'"' in each.translate(None, _NEITHER_QUOTE_NOR_BREAK).replace(b'""', b"") for each in readings)


def _split(text: str, more: Iterator[str], dialect: _Dialect) -> Iterator[str | SpanningRecord]:
    """Takes more chunks only if a record runs past the end of `text`."""
    yielded = position = 0
    opening = _open_quote_pattern(dialect.delimiter, dialect.declared, '\\"' in text)
    while quote := opening.search(text, position):
        start = max(position, text.rfind("\n", position, quote.start()) + 1)
        start = max(start, text.rfind("\r", start, quote.start()) + 1)
        record = _record_at(text, start, dialect)
        while record and record["open"] is not None and len(text) - start < _LONGEST_RECORD:
            if not (chunk := next(more, "")):
                break
            text += chunk
            record = _record_at(text, start, dialect)
        position = quote.end()
        if record and record["open"] is None and _is_spanning_record(record[0], dialect):
            yield text[yielded:start]
            yield SpanningRecord(record[0])
            yielded = position = record.end()
    yield text[yielded:]


def _is_spanning_record(record: str, dialect: _Dialect) -> bool:
    lines = _LINE_BREAK.split(record)
    if len(lines) == 1:
        return False
    if dialect.declared and dialect.delimiter != "\t":
        return True
    # Two stray quotes can enclose rows that are whole by themselves. A comma in a sentence has a space after it.
    separator = "\t" if dialect.delimiter == "\t" else re.escape(dialect.delimiter) + "(?! )"
    if all(len(re.split(separator, line)) == dialect.columns for line in (lines[0], lines[-1])):
        return False
    return dialect.declared or _count_columns(record, dialect) == dialect.columns


def _dialect(text: str, declared: bool) -> _Dialect | None:
    """Returns the delimiter with which most records have the same number of columns, if the text is a table."""
    best, best_score = _Dialect(",", declared) if declared else None, (0.0, 0)
    for delimiter in (each for each in _DELIMITERS if each in text):
        widths = Counter(_sample_widths(text, _Dialect(delimiter, declared)))
        columns = max((width for width in widths if width > 1), key=lambda width: (widths[width], width), default=0)
        score = (widths[columns] / widths.total(), columns) if columns else (0.0, 0)
        if score > best_score and (declared or score[0] > 0.6):
            best, best_score = _Dialect(delimiter, declared, columns), score
    return best


def _sample_widths(text: str, dialect: _Dialect) -> Iterator[int]:
    position = 0
    for _ in range(_RECORDS_SAMPLED):
        record = _record_at(text, position, dialect)
        if not record or record["open"] is not None:
            yield 1
        elif record[0]:
            yield _count_columns(record[0], dialect)
            position = record.end()
        if not (line_break := _LINE_BREAK.search(text, position)):
            return
        position = line_break.end()


def _count_columns(record: str, dialect: _Dialect) -> int:
    """Counts 1 for a line of prose, in which a space follows every comma."""
    unquoted = re.sub(r'"[^"]*"', "x", record.replace('\\"', ""))
    delimiters = unquoted.count(dialect.delimiter)
    if dialect.delimiter in ",;" and not dialect.declared:
        in_prose = len(re.findall(f"{dialect.delimiter}(?: |$)", unquoted))
        if in_prose == delimiters and " " in unquoted:
            return 1
    return delimiters + 1


def _record_at(text: str, start: int, dialect: _Dialect) -> re.Match[str] | None:
    """Matches a well-formed record. The group `open` is set if the text ends inside one of its quoted fields."""
    doubled, escaped = _record_patterns(dialect.delimiter, dialect.declared)
    record = doubled.match(text, start)
    if record and record["open"] is None and '\\"' not in record[0]:
        return record
    # Where both ways to escape a quote fit, the shorter reading is the one that joins no lines needlessly.
    readings = filter(None, (record, escaped.match(text, start)))
    return min(readings, key=lambda reading: reading.end(), default=None)


@cache
def _record_patterns(delimiter: str, declared: bool) -> list[re.Pattern[str]]:
    separator, spaces = re.escape(delimiter), " *" if declared else ""
    patterns = []
    for quoted in _QUOTED_TEXTS:
        field = rf'(?:{spaces}"{quoted}"{spaces}|(?!{spaces}")[^{separator}\r\n]*)'
        patterns.append(re.compile(rf'(?:{field}{separator})*(?:{field}(?![^\r\n])|(?P<open>{spaces}"{quoted}\Z))'))
    return patterns


@cache
def _open_quote_pattern(delimiter: str, declared: bool, backslashes: bool) -> re.Pattern[str]:
    """Matches from a quote that starts a field to the end of its line, if the field does not end on that line."""
    before = re.escape(delimiter) + (" " if declared else "")
    inside = r'""|\\"' if backslashes else '""'
    return re.compile(rf'"(?<![^{before}\r\n]")[^"\r\n]*(?:(?:{inside})[^"\r\n]*)*(?=[\r\n])')
