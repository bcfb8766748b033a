"""Helps to word messages."""

from collections.abc import Iterable

from mrlab.model.job import Job


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Iterable[str]) -> str:
    """Joins words as in "a, b and c"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


def step_title(job: Job, number: int, round_number: int | None) -> str:
    """Returns words such as "round 3, step 2 of 4 (ranks)", or nothing for a job that is one plain step."""
    words = [f"round {round_number}"] if round_number else []
    if len(job.steps) > 1:
        name = job.steps[number - 1].name
        words.append(f"step {number} of {len(job.steps)}" + (f" ({name})" if name else ""))
    return ", ".join(words)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Returns a sentence that names the nearest choice, or an empty string if none is near."""
    from difflib import get_close_matches

    return "".join(f"Did you mean {nearest}?" for nearest in get_close_matches(word, list(choices), n=1))
