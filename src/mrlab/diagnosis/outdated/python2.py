"""The forms of Python 2 that Python 3 refuses, and what to write in their place."""

import re
from functools import partial

from mrlab.diagnosis.outdated.statements import Rewrite, expression_end

NAME = "Python 2"
_rewrite = partial(Rewrite, NAME)

# A word that is neither an attribute nor the content of a string.
_WORD = r"(?<![\w.'\"])"
# A statement starts a line, or follows `;` or the colon of an `if`, `for` or `else`.
_STATEMENT_START = r"(^\s*|[:;]\s*)"
_OPERAND = r"(?<![\w.])\w+(?:\.\w+|\([^()]*\)|\[[^\[\]]*\])*"
_BUILT_INS = {
    "xrange": "range",
    "raw_input": "input",
    "unichr": "chr",
    "unicode": "str",
    "basestring": "str",
    "long": "int",
    "file": "open",
}
_ATTRIBUTES = {
    "iteritems": "items",
    "iterkeys": "keys",
    "itervalues": "values",
    "viewitems": "items",
    "xreadlines": "readlines",
}
_QUALIFIED = {
    "sys.maxint": "sys.maxsize",
    "string.maketrans": "str.maketrans",
    "string.letters": "string.ascii_letters",
    "string.lowercase": "string.ascii_lowercase",
    "string.uppercase": "string.ascii_uppercase",
    "string.atoi": "int",
    "string.atof": "float",
    "itertools.izip": "zip",
    "itertools.imap": "map",
    "itertools.ifilter": "filter",
}
_MODULES = {
    "cPickle": "pickle",
    "StringIO": "io",
    "cStringIO": "io",
    "urlparse": "urllib.parse",
    "urllib2": "urllib.request",
    "HTMLParser": "html.parser",
    "ConfigParser": "configparser",
    "Queue": "queue",
}


def rewrites(source: str) -> list[Rewrite]:
    return [*_SYNTAX, *_names(source), *_lists(source), *_text(source), *_indentation(source)]


def may_divide_whole_numbers(code: str) -> bool:
    return bool(re.search(r"(?<!/)/(?!/)", code)) and not re.search(r"float\(|\d\.\d?", code)


def _print(found: re.Match[str]) -> str:
    start, values, options = found[1], found[2].strip(), []
    if values.startswith("(") and _is_one_bracket(values):
        return found[0]
    if values.startswith(">>"):
        end = expression_end(values, 2)
        values, options = values[end + 1 :].strip(), [f"file={values[2:end].strip()}"]
    if values.endswith(","):
        values, options = values[:-1], ['end=" "', *options]
    return f"{start}print({', '.join(filter(None, [values, *options]))})"


def _is_one_bracket(code: str) -> bool:
    end = 0
    while (end := expression_end(code, end + 1)) < len(code) and code[end] == ",":
        pass
    return end >= len(code) - 1


def _tuple_lambda(found: re.Match[str]) -> str:
    end = expression_end(found[2], 0)
    body = found[2][:end]
    for index, name in enumerate(re.findall(r"\w+", found[1])):
        body = re.sub(rf"{_WORD}{name}\b", f"pair[{index}]", body)
    return f"lambda pair:{body}{found[2][end:]}"


def _itertools(found: re.Match[str]) -> str:
    kept = [name for name in re.findall(r"\w+(?: as \w+)?", found[2]) if name not in ("izip", "imap", "ifilter")]
    return f"{found[1]}from itertools import {', '.join(kept)}" if kept else ""


def _has_key(found: re.Match[str]) -> str:
    end = expression_end(found[2], 0)
    test, rest = f"{found[2][:end]} in {found[1]}", found[2][end + 1 :]
    return f"({test}){rest}" if re.match(r"\s*(==|!=|is\b)", rest) else test + rest


_SYNTAX = [
    _rewrite(rf"{_STATEMENT_START}print\b(?!\s*[=.,)])([^;]*)", _print, error="syntax|NoneType|>>"),
    _rewrite(r"^(\s*except\s+(?:[\w.]+|\([^()]*\)))\s*,\s*(\w+)\s*:", r"\1 as \2:"),
    _rewrite(rf"{_STATEMENT_START}raise\s+([\w.]+)\s*,\s*(.+)", r"\1raise \2(\3)"),
    _rewrite(rf"{_STATEMENT_START}exec\s+(?![\s(])(.+)", r"\1exec(\2)"),
    _rewrite(r"<>", "!="),
    _rewrite(r"`([^`]+)`", r"repr(\1)"),
    _rewrite(rf"{_WORD}(\d+)[lL]\b", r"\1"),
    _rewrite(rf"{_WORD}0([0-7]{{3}})\b(?!\.)", r"0o\1"),
    _rewrite(rf"{_WORD}ur(?=['\"\U000f0000-\U000fffff])", "r"),
    _rewrite(r"lambda\s*\(([\w\s,]+)\)\s*:(.*)", _tuple_lambda),
    _rewrite(
        r"^[ \t]*def \w+\((?:[^=()]*,)?\s*\(",
        r"\g<0>",
        by_hand="take the tuple as one parameter, and unpack it on the function's first line.",
    ),
]


def _names(source: str) -> list[Rewrite]:
    def is_defined(name: str) -> bool:
        """A script may use one of these names for a thing of its own, or define it so as to run on both Pythons."""
        binders = r"\b(?:def|class|import|as|for|lambda)\b(?:(?! in )[^\n:=])*"
        return bool(re.search(rf"{binders}\b{name}\b|(?<![(,] )(?<![(,])\b{name}\s*=[^=]", source))

    found = [
        _rewrite(rf"{_WORD}{old}\b(?=\s*[(),])", new, old) for old, new in _BUILT_INS.items() if not is_defined(old)
    ]
    found += [_rewrite(rf"(?<!six)\.{old}\(\)", f".{new}()", old) for old, new in _ATTRIBUTES.items()]
    found += [_rewrite(rf"{_WORD}{old}\b", new, old.rpartition(".")[2]) for old, new in _QUALIFIED.items()]
    if "ImportError" not in source:
        found.append(
            _rewrite(r"^(\s*)from itertools import (.*\bi(?:zip|map|filter)\b.*)", _itertools, "'i(zip|map|filter)'")
        )
        found.append(_rewrite(rf"{_WORD}(?<!def )i(zip|map|filter)\(", r"\1(", "'i(zip|map|filter)'"))
        found.append(_rewrite(r"\bizip_longest\b", "zip_longest", "izip_longest"))
        for old, new in _MODULES.items():
            found.append(_rewrite(rf"^(\s*)import {old}\s*$", rf"\1import {new} as {old}", old))
            found.append(_rewrite(rf"^(\s*(?:from|import) ){old}(?= import| as)", rf"\1{new}", old))
    if not re.search(r"import .*\breduce\b|def reduce\b", source):
        found.append(_rewrite(rf"^(\s*)(.*{_WORD}reduce\()", r"\1from functools import reduce\n\1\2", "'reduce'"))
    return [
        *found,
        _rewrite(rf"({_OPERAND})\.has_key\((.*)", _has_key, "has_key"),
        _rewrite(rf"{_WORD}([\w.]+)\.next\(\)", r"next(\1)", "'next'"),
        _rewrite(r"\bstring\.(split|strip|lower|upper|replace|find)\((?=\w)", r"str.\1(", "module 'string'"),
        _rewrite(r"^(?:reload\(sys\)|sys\.setdefaultencoding\(.*\))[\s;]*$", "", "reload|setdefaultencoding"),
        _rewrite(rf"{_WORD}(?:reload\(sys\)|sys\.setdefaultencoding\(.*?\))", "pass", "reload|setdefaultencoding"),
        _rewrite(
            r"\bcmp\s*=|\.sort\(\s*lambda|(?<![\w.])(?<!def )cmp\(",
            r"\g<0>",
            error="cmp|positional argument",
            by_hand="sort with key=, which takes a function of one item, and with reverse=True if need be.",
        ),
    ]


def _lists(source: str) -> list[Rewrite]:
    """Python 2's keys(), map() and their like gave lists."""
    views = r"\.(?:keys|values|items)\(\)"
    used_as_lists = {
        name for use in re.findall(r"\b(\w+)(?:\.sort\(|\[)|\blen\((\w+)\)", source) for name in use if name
    }
    names = "|".join(sorted(used_as_lists)) or "(?!)"
    return [
        _rewrite(rf"({_OPERAND}{views})\[", r"list(\1)[", error="(?!)"),
        _rewrite(rf"^(\s*(?:{names})\s*=\s*)((?:map|filter|zip)\(.*\)|[\w.]+{views})\s*$", r"\1list(\2)", error="(?!)"),
    ]


def _text(source: str) -> list[Rewrite]:
    """Python 3's standard input and output carry text, unless the script asks for bytes."""
    codec = r"""\(\s*(?:['"][\w-]+['"]\s*,?\s*){0,2}\)"""
    found = [
        _rewrite(r"\.translate\(\s*None\s*,\s*([^(),]+)\)", r'.translate(str.maketrans("", "", \1))', "translate"),
        _rewrite(
            r"\.translate\(\s*str\.maketrans\(([^()]*)\)\s*,\s*([^(),]+)\)",
            r".translate(str.maketrans(\1, \2))",
            "translate",
        ),
    ]
    if not re.search(r"""\.buffer|['"]rb['"]|\bb['"]|base64|subprocess|urlopen|Bytes""", source):
        found += [
            _rewrite(rf"\.decode{codec}", "", "'decode'"),
            _rewrite(r"""\bstr\(([^(),]+),\s*['"][\w-]+['"][^()]*\)""", r"\1", "unicode"),
            _rewrite(r"\b(?:print|write|yield)\b.*", lambda line: re.sub(rf"\.encode{codec}", "", line[0]), "(?!)"),
        ]
    return found


def _indentation(source: str) -> list[Rewrite]:
    """Python 2 took a tab for eight columns, and Python 3 refuses a file whose meaning depends on that."""
    mixed = re.search(r"^ *\t\s*[^\s#]", source, re.MULTILINE) and re.search(r"^ +[^\s#]", source, re.MULTILINE)
    return [_rewrite(r"^[ \t]+(?=\S)", lambda indent: indent[0].expandtabs(8), error="(?!)")] if mixed else []
