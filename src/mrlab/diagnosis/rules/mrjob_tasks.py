"""An mrjob task failed inside mrjob, over what the user's functions wrote or were given."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.source import SourceLine, prints_in, read_source, syntax_nodes
from mrlab.model.failure import Failure

_CONVERSIONS = {
    "set": "sorted(…)",
    "frozenset": "sorted(…)",
    "bytes": "….decode()",
    "Decimal": "float(…)",
    "datetime": "str(…)",
    "date": "str(…)",
    "ndarray": "….tolist()",
}
_ITERATORS = re.compile(r"generator|map|filter|zip|range|deque|dict_\w+|.*iterator")


def unreadable_line(evidence: Evidence) -> Failure | None:
    doing, protocol = evidence.report.mrjob or ("", "")
    line = evidence.report.current
    if doing != "read" or not line:
        return None
    if evidence.who == "mapper" and "--step-num=0" in evidence.command:
        cause = f"The job's INPUT_PROTOCOL, {protocol}, cannot read this line. {evidence.raised}"
        advice = (
            "If other lines are sound, take this one out of the input. Otherwise remove INPUT_PROTOCOL, so that the "
            "mapper gets each line as text, and parse it there."
        )
        return replace(evidence.failure(cause, advice), record=evidence.located(line))
    prints = [found for file in evidence.context.scripts(evidence.command)[:1] for found in prints_in(file)]
    if likely := [place for place, start in prints if start and line.text.startswith(start)]:
        prints = [(place, "") for place in likely]
    if not prints:
        cause = f"mrjob's {protocol} cannot read the line {line.text!r} that an earlier stage wrote. {evidence.raised}"
        return evidence.failure(cause, evidence.cannot_tell("which code wrote it"))
    places = "; ".join(str(place) for place, _ in prints)
    failure = evidence.failure(
        f"A print went into the job's data, and the {evidence.who} cannot read its text, {line.text.rstrip()!r}.",
        f"Standard output carries mrjob's records. Import sys, and add file=sys.stderr to the print at {places}.",
    )
    return replace(failure, location=places if len(prints) == 1 else "", error_output="")


def unwritable_value(evidence: Evidence) -> Failure | None:
    doing, detail = evidence.report.mrjob or ("", "")
    if doing != "write":
        return None
    protocol, key, value = detail.split()
    # RawProtocol is another name for TextProtocol.
    name = protocol if protocol in evidence.source else protocol.replace("Text", "Raw")
    cause = f"The {evidence.who} yields a key of type {key} and a value of type {value}, which {name} cannot write."
    unfit = re.search(r"Object of type '?(\w+)'? is not JSON", evidence.message)
    if unfit:
        conversion = "list(…)" if _ITERATORS.fullmatch(unfit[1]) else _CONVERSIONS.get(unfit[1])
        conversion = conversion or ("….item()" if re.fullmatch(r"(u?int|float|bool)_?\d*", unfit[1]) else None)
        cause = f"The {evidence.who} yields an object of type {unfit[1]}, which {name} cannot write."
        advice = f"Convert it with {conversion}. " if conversion else "Yield its fields as a list or a dictionary. "
        advice += "JSON holds only text, numbers, lists and dictionaries."
    elif "keys must be" in evidence.message:
        advice = "The keys of a dictionary in JSON must be text. Yield list(….items()) in place of the dictionary."
    elif name.startswith(("Text", "Raw")):
        advice = f"{name} writes only text. Convert with str(…) what is not text."
    elif name.startswith("Bytes"):
        advice = f"{name} writes only bytes. Convert with str(…).encode() what is not bytes."
    else:
        advice = evidence.cannot_tell(f"what {name} needs")
    return _at_statement(evidence, evidence.failure(cause, advice), list(_statements(evidence)))


def not_a_pair(evidence: Evidence) -> Failure | None:
    if not evidence.report.mrjob or evidence.report.mrjob[0] != "unpack":
        return None
    statements = list(_statements(evidence))
    if returns := [(place, node) for place, node in statements if isinstance(node, ast.Return)]:
        cause = f"The {evidence.who} has a `return` with a value, where mrjob expects pairs to be yielded."
        return _at_statement(evidence, evidence.failure(cause, "Write `yield key, value` in its place."), returns)
    wrong = [(place, node) for place, node in statements if len(getattr(node.value, "elts", "")) != 2]
    failure = evidence.failure(
        f"A `yield` in the {evidence.who} does not give a pair of a key and a value.",
        "Write `yield key, value`. Put several values in brackets, as in `yield key, (a, b)`, and None for no key.",
    )
    return _at_statement(evidence, failure, wrong)


def wrong_parameters(evidence: Evidence) -> Failure | None:
    called = re.search(r"(\w+)\(\) (takes|missing)", evidence.message)
    if not evidence.report.mrjob or evidence.report.mrjob[0] != "call" or not called:
        return None
    name = called[1]
    parameters = "self, key, value" if evidence.who == "mapper" else "self, key, values"
    parameters = "self" if name.endswith(("_init", "_final")) else parameters
    failure = evidence.failure(
        f"mrjob calls {name}() with other arguments than it takes. {evidence.raised}",
        f"Declare it as `def {name}({parameters}):`." + (" The value is the line." if name == "mapper" else ""),
    )
    places = [SourceLine(place.file, node.lineno) for place, node in _functions(evidence) if node.name == name]
    return replace(failure, location=str(places[0]) if places else "")


def values_used_up(evidence: Evidence) -> Failure | None:
    """A reducer's values come as an iterator, which is empty after one pass."""
    if not evidence.line or evidence.kind not in ("ZeroDivisionError", "IndexError", "ValueError", "StatisticsError"):
        return None
    above = "\n".join(evidence.source.split("\n")[: evidence.line.number])
    header = re.findall(r"def \w+\(self, *\w+, *(\w+)\):((?:(?!\bdef ).)*)\Z", above, re.DOTALL)
    if not evidence.is_mrjob or evidence.who == "mapper" or not header or evidence.report.record:
        return None
    name, body = header[0]
    passes = re.findall(rf"(?:\w\(| in ){name}\b", body)
    if len(passes) < 2 or re.search(rf"\b{name} *=", body):
        return None
    return evidence.failure(
        f"{evidence.raised}. It goes through `{name}` twice, and the second time there are none left.",
        f"Begin the function with `{name} = list({name})`.",
    )


def _at_statement(
    evidence: Evidence, failure: Failure, statements: Sequence[tuple[SourceLine, ast.Yield | ast.Return]]
) -> Failure:
    """Python no longer knows which `yield` ran. If there are several, the failure points at their function."""
    if len(statements) == 1:
        return replace(failure, location=str(statements[0][0]))
    functions = [place for place, _ in _functions(evidence)]
    numbers = ", ".join(str(place.number) for place, _ in statements)
    advice = f"{failure.advice} mrlab cannot tell which of the lines {numbers} it was." if numbers else failure.advice
    return replace(failure, location=str(functions[0]) if functions else "", advice=advice)


def _functions(evidence: Evidence) -> Iterator[tuple[SourceLine, ast.FunctionDef]]:
    """Yields the user's functions that mrjob was running."""
    for path, number in evidence.report.mrjob_functions:
        if place := evidence.context.own_line(path, number):
            for node in syntax_nodes(read_source(place.file)):
                if isinstance(node, ast.FunctionDef) and number == min(
                    [node.lineno, *(each.lineno for each in node.decorator_list)]
                ):
                    yield place, node


def _statements(evidence: Evidence) -> Iterator[tuple[SourceLine, ast.Yield | ast.Return]]:
    """Yields each `yield` of those functions, or each `return` with a value if a function has no `yield`."""
    for place, function in _functions(evidence):
        yields = [node for node in ast.walk(function) if isinstance(node, ast.Yield)]
        returns = [node for node in ast.walk(function) if isinstance(node, ast.Return) and node.value]
        statements: Sequence[ast.Yield | ast.Return] = yields or returns
        for node in sorted(statements, key=lambda node: node.lineno):
            yield SourceLine(place.file, node.lineno), node
