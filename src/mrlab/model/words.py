"""Joins words into a command that Hadoop Streaming splits into the same words."""

import re
import shlex
from collections.abc import Sequence


def join_command(words: Sequence[str]) -> str:
    """Hadoop's splitter has no escapes, so it cannot give an empty word or one with both kinds of quote."""
    if any(not word or {"'", '"'} <= set(word) for word in words):
        # Hand a shell the command in pieces that each hold one kind, and let it join them.
        pieces = re.findall(r"""[^']+|'+""", shlex.join(words))
        words = ["sh", "-c", 'eval "$(printf %s "$@")"', "sh", *pieces]
    return " ".join(_quoted(word) for word in words)


def _quoted(word: str) -> str:
    if "'" in word:
        return f'"{word}"'
    return f"'{word}'" if " " in word or '"' in word else word
