"""Ties the lines that a script read or wrote to keys.

Nobody can see inside a script, so this goes by the lines themselves, and the page says which evidence it used.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path

from mrlab.engines.local import LineFormat, Pair
from mrlab.tools.explain.boxes import blocks, keys_of, line_box, record_box, written_pairs
from mrlab.tools.explain.detail import Detail, decode
from mrlab.tools.explain.story import Box, Link

_MOST_PIECES = 8
_LONGEST_PIECE = 200
# A key is given up on after so many lines that hold only a part of it.
_MOST_MISSES = 20_000
_LINES_COMPARED = 50


def pieces(key: bytes) -> list[str]:
    """The texts that a key is made of: its fields, out of their JSON if mrjob wrote them."""
    found: list[str] = []
    for field in decode(key).split("\t")[:_MOST_PIECES]:
        parts = _json_texts(field) or re.split(r"(?<=\w)[,:|](?=\w)", field)
        found += (part[:_LONGEST_PIECE] for part in parts if part.strip())
    return found[:_MOST_PIECES]


def _json_texts(field: str) -> list[str]:
    try:
        value = json.loads(field) if field.startswith(('"', "[")) and len(field) < 2000 else []
    except (ValueError, RecursionError):
        return []
    return [str(item) for item in (value if isinstance(value, list) else [value])]


class Linker:
    def __init__(self, chosen: Mapping[bytes, int], form: LineFormat, detail: Detail) -> None:
        self._chosen = chosen
        self._form = form
        self._detail = detail
        # Keys with no capital at all suggest a mapper that puts its input in lower case.
        self.ignore_case = all(text == text.lower() for text in map(decode, chosen))
        self._pieces = {number: pieces(key) for key, number in chosen.items()}
        self._words = {number: decode(key) for key, number in chosen.items()}

    def lines(self, files: Sequence[Path], records: Box, all_records: Iterable[list[Pair]]) -> Box:
        """The lines in `files`, which a script turned into `records` or made from them."""
        keys_at: dict[int, set[int]] = defaultdict(set)
        columns: dict[int, int] = {}
        links: dict[int, Link] = {}

        def tie(key: int, place: int, link: Link) -> None:
            keys_at[place].add(key)
            links[key] = link

        if self._keeps_keys(files, all_records):
            for row in record_box(written_pairs(files, self._form), self._chosen, self._detail).rows:
                tie(row.keys[0], row.place, "key")
        else:
            for spaced in [True, False] if self._cuts_at_spaces(files, records) else [False]:
                for key, place, column in self._search(files, records.tally.keys() - links.keys(), spaced):
                    tie(key, place, "text")
                    columns.setdefault(place, column)
            unlinked = [row for row in records.rows if row.keys[0] not in links]
            if unlinked and records.count == sum(block.count(b"\n") for block in blocks(files)):
                for row in unlinked:
                    tie(row.keys[0], row.place, "position")
        box = line_box(blocks(files), keys_at, self._detail, columns)
        box.links = links
        return box

    def _keeps_keys(self, files: Sequence[Path], records: Iterable[list[Pair]]) -> bool:
        """Whether the first lines have a separator, and start with the records' keys in the records' order."""
        first = list(islice((pair for pairs in written_pairs(files, self._form) for pair in pairs), _LINES_COMPARED))
        remaining = keys_of(records)
        return any(value for _, value in first) and all(key in remaining for key, _ in groupby(keys_of([first])))

    def _text(self, block: bytes) -> str:
        return decode(block).lower() if self.ignore_case else decode(block)

    def _cuts_at_spaces(self, files: Sequence[Path], records: Box) -> bool:
        """Whether the first keys all stand between spaces in the first lines. Then "zebra," does not give "zebra"."""
        words = set(self._text(next(blocks(files), b"")).split())
        first = (row for at, row in enumerate(records.rows) if row.place == at)
        return len(records.rows) > 0 and all(self._words[row.keys[0]] in words for row in first)

    def _search(self, files: Sequence[Path], keys: Iterable[int], spaced: bool) -> Iterator[tuple[int, int, int]]:
        """A key, a line that holds all of its pieces, and where in the line."""
        sought = {key: [self._words[key]] if spaced else self._pieces[key] for key in sorted(keys)}
        needed = {key: self._detail.per_key for key in sought if self._pieces[key]}
        misses = dict.fromkeys(needed, 0)
        first = 0
        for block in blocks(files):
            if not needed:
                return
            text = self._text(block)
            for key in list(needed):
                place, counted = first, 0
                for start, line in _lines_with(text, max(sought[key], key=len)):
                    found = [_find_word(line, piece, spaced) for piece in sought[key]]
                    if min(found) < 0:
                        misses[key] += 1
                    else:
                        place, counted = place + text.count("\n", counted, start), start
                        needed[key] -= 1
                        yield key, place, found[0]
                    if not needed[key] or misses[key] > _MOST_MISSES:
                        del needed[key]
                        break
            first += block.count(b"\n")


def keep_to_group_order(output: Box, received: Box) -> None:
    """A line may hold several keys. If the lines can follow the groups' order, each keeps the key that fits it."""
    if len(received.rows) < received.count or len(output.rows) < output.count:
        return
    starts = {row.keys[0]: row.place for row in reversed(received.rows)}
    rows, reached = [], 0
    for row in output.rows:
        fitting = sorted((key for key in row.keys if starts.get(key, -1) >= reached), key=starts.__getitem__)[:1]
        if row.keys and not fitting:
            return
        reached = starts[fitting[0]] if fitting else reached
        rows.append(row._replace(keys=fitting))
    output.rows = rows
    output.links = {key: output.links[key] for row in rows for key in row.keys}


def _lines_with(text: str, piece: str) -> Iterator[tuple[int, str]]:
    end = 0
    while (found := text.find(piece, end)) >= 0:
        start, end = text.rfind("\n", 0, found) + 1, text.index("\n", found) + 1
        yield start, text[start : end - 1]


def _find_word(line: str, piece: str, spaced: bool) -> int:
    """Like `find`, but "the" is not in "other", nor "4" in "41". "34" is in "34c"."""
    at = -1
    while (at := line.find(piece, at + 1)) >= 0:
        before, after = line[at - 1 : at], line[at + len(piece) : at + len(piece) + 1]
        if len(piece) == _LONGEST_PIECE:  # it was cut short, so the line goes on
            break
        if not ((before + after).strip() if spaced else _joined(before, piece[0]) or _joined(piece[-1], after)):
            break
    return at


def _joined(left: str, right: str) -> bool:
    pair = left + right
    # From U+2E80 on come the scripts that put no space between words.
    return len(pair) == 2 and max(pair) < "\u2e80" and (pair.isalpha() or pair.isdigit())
