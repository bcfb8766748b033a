"""A Python task failed on a slip in its code, whatever its input."""

import builtins
import re
import sys
from dataclasses import replace
from difflib import get_close_matches

from mrlab.diagnosis import outdated
from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.syntax_errors import explain_syntax_error
from mrlab.model.failure import Failure

_IMPORTS = {
    "groupby": "from itertools import groupby",
    "combinations": "from itertools import combinations",
    "itemgetter": "from operator import itemgetter",
    "defaultdict": "from collections import defaultdict",
    "Counter": "from collections import Counter",
    "sqrt": "from math import sqrt",
    "MRJob": "from mrjob.job import MRJob",
    "MRStep": "from mrjob.step import MRStep",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
}
# A misspelling of any other keyword is a syntax error, and not an unknown name.
_KEYWORDS_LIKE_NAMES = ("assert", "break", "continue", "del", "not", "pass", "raise", "return", "yield")
_OTHER_LANGUAGES = {"true": "True", "false": "False", "null": "None"}
_ITERATOR = r"'?(generator|map|filter|zip|dict_\w+|(?:itertools\.)?_grouper)'?"
# Each pattern is searched for in the message of a TypeError or an AttributeError.
_TYPE_ADVICE = (
    (
        r'can only concatenate str \(not "(?:int|float)"\)|must be str, not (?:int|float)',
        "Text and a number cannot be added. To join them, write str(…) around the number. To add them, write int(…) "
        "or float(…) around the text.",
    ),
    (r"expected str instance, (?:int|float) found", "join() takes only text. Write join(map(str, …))."),
    (
        r"'(?:int|float)' and 'str'|'str' and '(?:int|float|str)'|a (?:real )?number is required, not str"
        r"|must be real number, not str|can't multiply sequence|Unknown format code .* type 'str'"
        r"|str doesn't define __round",
        "What is read from a line is text, even if it looks like a number. Convert it with int(…) or float(…) first.",
    ),
    (
        rf"object of type {_ITERATOR} has no len"
        rf"|{_ITERATOR} object (?:is not subscriptable|has no attribute|does not support)",
        "That object hands out its items one at a time, and is no list. Make one first, with list(…).",
    ),
    (
        r"'builtin_function_or_method' object|'method' object|'function' object",
        "A function is used there without being called. Add the brackets, as in line.strip().",
    ),
    (r"unhashable type: 'list'", "A list cannot be a dictionary's key or a set's member. Convert it with tuple(…)."),
    (r"indices must be integers or slices, not float", "/ gives a float. Divide with // to get an index."),
    (
        r"bytes-like object is required|'bytes' object|not bytes",
        "Bytes and text are mixed there. Convert the bytes with .decode().",
    ),
    (
        r"not enough arguments for format string|not all arguments converted",
        "Give the format one % for each value, and put the values in brackets: '%s\\t%s' % (key, value).",
    ),
)


def syntax_error(evidence: Evidence) -> Failure | None:
    if evidence.kind not in ("SyntaxError", "IndentationError", "TabError") or not evidence.line:
        return None
    # `eval` raises this too, for a text that is no Python.
    if re.search(r"\b(literal_)?eval\(", evidence.code):
        return None
    files = evidence.context.python_files()
    failure = explain_syntax_error(*evidence.line, evidence.message, evidence.output, files)
    version = f" The task ran Python {evidence.report.python}." if evidence.report.python else ""
    return replace(failure, advice=failure.advice + version, task=evidence.failure("", "").task)


def outdated_code(evidence: Evidence) -> Failure | None:
    if not evidence.line or evidence.kind not in (
        "NameError",
        "AttributeError",
        "ImportError",
        "ModuleNotFoundError",
        "TypeError",
        "ValueError",
    ):
        return None
    for change in outdated.changes_in(evidence.line.file):
        if change.explains(evidence.line, evidence.message):
            failure = outdated.report(change, evidence.context.python_files())
            return replace(
                failure,
                cause=f"{failure.cause} The run stopped with {evidence.error}",
                task=evidence.failure("", "").task,
            )
    return None


def unknown_name(evidence: Evidence) -> Failure | None:
    advice = ""
    if name := re.match(r"name '(\w+)' is not defined", evidence.message):
        advice = _advice_on_name(name[1], evidence)
    elif name := re.search(r"local variable '(\w+)'", evidence.message):
        advice = (
            f"Give {name[1]} a value at the top of the function, or write `global {name[1]}` there if it has one "
            "outside."
        )
    elif attribute := re.match(r"(?:module )?'([\w.]+)'(?: object)? has no attribute '(\w+)'", evidence.message):
        advice = _advice_on_attribute(attribute[1], attribute[2], evidence)
    return evidence.failure(evidence.raised, advice) if advice else None


def missing_key(evidence: Evidence) -> Failure | None:
    if evidence.kind != "KeyError":
        return None
    key, keys = evidence.message.strip("'\""), evidence.report.keys
    nearest = [other for other in keys if other.strip("\ufeff \t\n\"'").lower() == key.strip().lower()]
    is_written_out = re.search(rf"""['"]{re.escape(key)}['"]""", evidence.source)
    if is_written_out and (nearest := nearest or get_close_matches(key, keys, n=1, cutoff=0.75)):
        advice = f"There is a key {nearest[0]!r}. If that is the one meant, write it so."
    elif "environ" in evidence.code:
        setting = "--env" if evidence.context.job_folder else "-cmdenv"
        advice = f"A task does not see your shell's variables. Set this one with {setting} {key}=VALUE."
    elif re.search(r"\]\s*(\+=|-=|\.append\(|\.add\()|(\w+\[\w+\]) *= *\2", evidence.code):
        advice = (
            "A plain dictionary has no entry for a new key. Write `counts[key] = counts.get(key, 0) + 1`, or "
            "`groups.setdefault(key, []).append(value)`."
        )
    elif nearest and not evidence.message.startswith(("'", '"')):
        advice = f"The dictionary has the text {nearest[0]!r}, and is asked for the number. Look it up with str(…)."
    elif nearest:
        advice = (
            f"The dictionary has the key {nearest[0]!r}, which is not quite the same. "
            "Apply strip() and lower() to both."
        )
    elif keys:
        advice = (
            f"The dictionary's keys are {', '.join(map(repr, keys[:10]))}. "
            "Use one of those, or look it up with .get(key)."
        )
    else:
        return None
    return evidence.failure(evidence.raised, advice)


def wrong_type(evidence: Evidence) -> Failure | None:
    if evidence.kind not in ("TypeError", "AttributeError", "ValueError"):
        return None
    advice = next((advice for pattern, advice in _TYPE_ADVICE if re.search(pattern, evidence.message)), None)
    if called := re.search(r"(?:mapper|combiner|reducer)\w*\s*=\s*self\.(\w+)\(\)", evidence.code):
        advice = f"A step takes the method itself. Write self.{called[1]}, with no brackets."
    elif (
        "NoneType" in evidence.message
        and (changed := re.search(r"(\w+) *= *\w+\.(sort|append|reverse|extend|update)\(", evidence.source))
        and changed[1] in evidence.code
    ):
        advice = f"{changed[2]}() changes its object and returns None. Call it with no `{changed[1]} =` in front."
    elif re.match(r"'\w+' object is not callable", evidence.message):
        hidden = [name for name in re.findall(r"(?<![\w.])(\w+)\(", evidence.code) if hasattr(builtins, name)]
        for name in hidden:
            if name in evidence.names:
                advice = f"The script has a variable named {name}, which hides Python's {name}(). Rename the variable."
    return evidence.failure(evidence.raised, advice) if advice else None


def still_none(evidence: Evidence) -> Failure | None:
    if "NoneType" in evidence.message and (name := evidence.report.still_none):
        advice = (
            f"{name} is still the None that the script sets it to. Use it only after a test: `if {name} is not None:`."
        )
        return evidence.failure(evidence.raised, advice)
    return None


def unknown_exception(evidence: Evidence) -> Failure | None:
    if not evidence.kind:
        return None
    advice = evidence.cannot_tell("why, and has found no record to be at fault" if evidence.incident.task else "why")
    return evidence.failure(evidence.raised, advice + evidence.progress() + evidence.on_combiner())


def _advice_on_name(name: str, evidence: Evidence) -> str:
    if name in _OTHER_LANGUAGES:
        return f"Python writes it as {_OTHER_LANGUAGES[name]}."
    is_module = name in sys.stdlib_module_names and re.search(rf"\b{name}\.\w", evidence.code)
    if name in _IMPORTS or is_module:
        return f"Put `{_IMPORTS.get(name, f'import {name}')}` at the top of the script."
    if re.search(rf"\bself\.{name}\b|def {name}\(self", evidence.source):
        return f"It belongs to the object, so write self.{name}."
    if name in evidence.names:
        return f"That line runs before any that sets {name}. Give {name} a first value at the top of the script."
    nearest = get_close_matches(name, {*evidence.names, *dir(builtins), *_KEYWORDS_LIKE_NAMES}, n=1, cutoff=0.7)
    if nearest:
        return f"Nothing is named {name}. If you meant {nearest[0]}, write that."
    return f"Nothing is named {name}. Give it a value before that line, or put it in quotes if it is text."


def _advice_on_attribute(owner: str, name: str, evidence: Evidence) -> str:
    if owner == "list" and hasattr(str, name):
        return f"That value is a list, as split() gives. Call {name}() on the text before splitting it, or on one item."
    if owner == "datetime" and name in ("strptime", "now", "fromtimestamp", "fromisoformat"):
        return f"That is the module. Its class has the same name, so write datetime.datetime.{name}."
    if owner == "Namespace" and evidence.is_mrjob:
        return f"The job declares no such option. Add it in configure_args(), with self.add_passthru_arg('--{name}')."
    if re.search(rf"\bself\.{name}\s*=[^=]", evidence.source) and evidence.is_mrjob:
        return (
            f"Each mapper and each reducer is a process of its own, so this one has not set self.{name}. "
            f"Set it in {evidence.who}_init, and name that method in the step if the job has steps()."
        )
    known = vars(builtins).get(owner) or (sys.modules.get(owner) if owner in sys.stdlib_module_names else None)
    names = dir(known) if known else re.findall(r"(?:def |self\.(?=\w+\s*=))(\w+)", evidence.source)
    nearest = get_close_matches(name, set(names) - {name}, n=1, cutoff=0.75)
    return f"If you meant {nearest[0]}, write that." if nearest else ""
