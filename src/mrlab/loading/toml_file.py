"""Reads the TOML files that users write, and names their mistakes."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mrlab.model.errors import UsageError
from mrlab.text import did_you_mean


def read_table(path: Path, example: str) -> dict[str, Any]:
    """`example` is a line of such a file that has a text in quotes."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8.", "Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        advice = f"Text needs straight quotes, as in {example}."
        raise UsageError(f"{path} is not valid TOML: {error}.", advice) from None


def refuse_unknown_keys(
    place: str, table: Mapping[str, Any], known: Sequence[str], elsewhere: Sequence[str], misplaced: str
) -> None:
    """A key that is known `elsewhere` in the file gets the advice `misplaced`."""
    for key in table:
        if key not in known:
            advice = misplaced if key in elsewhere else did_you_mean(key, known)
            raise UsageError(f"{place}: unknown key {key!r}.", advice or f"The keys are {', '.join(known)}.")
