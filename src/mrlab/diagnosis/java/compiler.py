"""The sources do not compile. Each of javac's errors gets its line, and advice where its meaning is plain."""

import re
from dataclasses import dataclass, replace

from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.java.imports import are_of_two_apis, right_import, wrong_imports
from mrlab.diagnosis.java.overriding import misfit_in, subclasses
from mrlab.diagnosis.java.sources import Code
from mrlab.diagnosis.source import SourceLine
from mrlab.model.failure import Failure
from mrlab.text import counted, listed, shortened

_ERROR = re.compile(
    r"^(?:\./)?(?P<file>\S.*\.java):(?P<line>\d+): error: (?P<message>.*)\n?"
    r"(?P<rest>(?:(?!\S.*\.java:\d+: |\d+ error).*\n?)*)",
    re.MULTILINE,
)
_ERRORS_SHOWN = 15
# Each row is a pattern and the advice. The pattern's groups fill the numbered gaps.
_ADVICE = (
    (r"should be declared in a file named (\S+)", "Rename the file to {0}, or the class after the file."),
    (r"illegal character: '(.+?)'", "Retype the character that is marked above, with an English keyboard."),
    (r"illegal escape character", "Write each backslash in a string twice."),
    (r"unclosed string literal", "Add the closing quote."),
    (r"^('.+'|<identifier>) expected", "Add the {0} at the place that is marked above."),
    (r"reached end of file", "A closing brace is missing. Add it where its block ends."),
    (
        r"unreported exception (\S+);",
        "Add `throws {0}` to the method, or catch it there. On main(), `throws Exception` covers them all.",
    ),
    (r"overridden method does not throw (\S+)", "Take {0} out of `throws`, and catch it inside the method."),
    (r"attempting to assign weaker access privileges; was (\w+)", "Declare the method `{0}`."),
    (
        r"is not abstract and does not override abstract method (\w+\(.*?\))",
        "Add the method `public … {0}` to the class.",
    ),
    (
        r"does not override or implement",
        "The method's name and parameter types must match those in the class that it extends. Make them the same.",
    ),
    (
        r"incompatible types: (\w+) cannot be converted to (Text|\w+Writable)\b",
        "Hadoop takes only its own types. Wrap the {0} as `new {1}(…)`.",
    ),
    (r"incompatible types: Text cannot be converted to String", "Call .toString() on the Text."),
    (r"incompatible types: (\w+Writable) cannot be converted to [a-z]", "Call .get() on the {0}."),
    (r"bad operand types[\s\S]*type: +(\w+Writable)", "Call .get() on the {0}."),
    (r"possible lossy conversion from (\w+) to (\w+)", "Keep the value in a {0}, or cut it short with `({1})`."),
    (r"variable (\w+) might not have been initialized", "Give {0} a first value where it is declared."),
    (r"non-static (?:variable|method) (\w+)\S* cannot be referenced from a static", "Declare {0} `static`."),
    (
        r"Job cannot be converted to JobConf|JobConf cannot be converted to Job\b",
        "This mixes Hadoop's two APIs. Import from org.apache.hadoop.mapreduce alone, and from its lib.input and "
        "lib.output, and nothing from org.apache.hadoop.mapred.",
    ),
    (
        r"package (\S+) does not exist",
        "No library of the job has a package {0}. Mend its spelling, put its jar in lib/, or add it to pom.xml.",
    ),
)


@dataclass(frozen=True)
class _Error:
    place: SourceLine | str
    file: Code | None
    message: str
    # These are the line of code, the mark under it, and javac's details.
    rest: str

    @property
    def symbol(self) -> str:
        return "".join(re.findall(r"^ +symbol: +(?:\w+ )?(\w+)", self.rest, re.MULTILINE)[:1])

    @property
    def summary(self) -> str:
        return f"{self.message} {self.symbol}".rstrip()


def compiler_errors(evidence: JavaEvidence) -> Failure | None:
    errors = [_error(found, evidence) for found in _ERROR.finditer(evidence.text)]
    errors = list({(error.place, error.summary): error for error in errors}.values())
    if not errors or evidence.incident.task:
        return None
    first = errors[0]
    name = first.place.file.name if isinstance(first.place, SourceLine) else first.place.partition(",")[0]
    cause, place, advice = f"{name} does not compile: {first.summary}", first.place, _advice(first, errors)
    if wrong := _wrong_import(first):
        line, given, right = wrong
        reason = "mixes Hadoop's two APIs: it imports" if are_of_two_apis(given, right) else "imports"
        cause, place = f"{name} does not compile, since it {reason} {given}.", line.line
    elif len(errors) > 1:
        cause += f" ({counted(len(errors) - 1, 'more error')} above)"
    advice = advice or "mrlab cannot tell what was meant. Later errors often follow from the first."
    return replace(evidence.failure(cause, advice), location=str(place), error_output=_listing(errors))


def _error(found: re.Match[str], evidence: JavaEvidence) -> _Error:
    line = evidence.context.own_line(found["file"], found["line"])
    file = evidence.sources.of_file(line.file) if line else None
    return _Error(line or f"{found['file']}, line {found['line']}", file, found["message"], found["rest"])


def _listing(errors: list[_Error]) -> str:
    """Lists the errors, with the advice for each later one that the first one's advice does not cover."""
    lines, given = [], _advice(errors[0], errors)
    for number, error in enumerate(errors[:_ERRORS_SHOWN]):
        lines.append(f"{error.place}: {error.summary}")
        if error.summary in (earlier.summary for earlier in errors[:number]):
            continue
        shown = (line for line in error.rest.splitlines()[:5] if not re.match(r" +(symbol|location):|Note: ", line))
        lines += [shortened(line, 200) for line in shown]
        advice = _advice(error, errors)
        if not all(part in given for part in re.findall(r"`import .*?`", advice) or [advice]):
            given += advice
            lines.append(f"  -> {advice}")
    if len(errors) > _ERRORS_SHOWN:
        lines.append(f"And {counted(len(errors) - _ERRORS_SHOWN, 'more error')}.")
    return "\n".join(lines)


def _wrong_import(error: _Error) -> tuple[Code, str, str] | None:
    """Returns the import that lies behind this error. A project may well use java.nio.file.Path elsewhere."""
    text = f"{error.message}\n{error.rest}"
    for line, given, right in wrong_imports(error.file) if error.file else ():
        name = right.rpartition(".")[2]
        if line.line == error.place or given in text:
            return line, given, right
        of_types = re.search(r"cannot be converted|is abstract|no suitable|cannot be applied|interface|type arg", text)
        if re.search(rf"\b{name}\b", text) and of_types and (right.startswith("org.") or "java.awt" in given):
            return line, given, right
    return None


def _advice(error: _Error, errors: list[_Error]) -> str:
    if wrong := _wrong_import(error):
        return f"Write `import {wrong[2]};` in place of `import {wrong[1]};`."
    source = error.file.whole if error.file else ""
    if error.message == "cannot find symbol" or re.fullmatch(r"package [A-Z]\w* does not exist", error.message):
        return _advice_on_symbol(error, errors, source)
    if both := re.search(r"reference to (\w+) is ambiguous", error.message):
        right = right_import(both[1], source)
        return f"Two of the packages that are imported with * have a {both[1]}. Add `import {right};`." if right else ""
    if re.search(r"does not override or implement|name clash", error.message) and error.file:
        classes = [*subclasses(error.file, "Mapper"), *subclasses(error.file, "Reducer")]
        around = (each for each in classes if isinstance(error.place, SourceLine) and each.holds(error.place))
        if misfit := next(filter(None, map(misfit_in, around)), None):
            return f"The parameter types must match the first two in the class's <…>. Write `{misfit.signature}`."
    text = f"{error.message}\n{error.rest}"
    return next(
        (advice.format(*found.groups()) for pattern, advice in _ADVICE if (found := re.search(pattern, text))), ""
    )


def _advice_on_symbol(error: _Error, errors: list[_Error], source: str) -> str:
    """For a class that is not imported, the advice has all the imports that its file lacks."""

    def missing(each: _Error) -> str | None:
        return right_import(each.symbol or each.message.split()[1], source) if each.file == error.file else None

    if missing(error):
        imports = dict.fromkeys(f"`import {name};`" for name in map(missing, errors) if name)
        return f"Add {listed(imports)}."
    if re.search(r"location: .* of type Text$", error.rest, re.MULTILINE):
        return f"Text has no {error.symbol}(). If it is a method of String, call .toString() first."
    if owner := re.search(r"location: variable \w+ of type (\w+)", error.rest):
        return f"{owner[1]} has no {error.symbol}. Mend its spelling."
    if error.symbol == "Context":
        return "Context belongs to Mapper and Reducer. Extend one of them, from org.apache.hadoop.mapreduce."
    return f"Declare or import {error.symbol}, or mend its spelling." if error.symbol else ""
