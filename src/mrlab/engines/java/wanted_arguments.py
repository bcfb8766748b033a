"""Reads from a driver's usage text or its source which arguments it wants."""

import re

UNKNOWN = "VALUE"
_USUAL_NAMES = r"\w*(?i:arg)\w*"
_FLAGS = {"{input}": r"--?(?:i|in|input[\w-]*|src)", "{output}": r"--?(?:o|out|output[\w-]*|dest)"}


def arguments_pattern(code: str) -> str:
    """Returns a pattern for the array of arguments: the parameter of main() or run(), or any name such as otherArgs."""
    names = re.findall(r"\b(?:main|run)\s*\(\s*(?:final\s+)?String\b[\s\[\].]*(\w+)", code)
    return rf"\b(?:{'|'.join([*names, _USUAL_NAMES])})"


def flags_in(printed: str, code: str) -> list[str]:
    """Returns the flags for the input and the output with their placeholders, if the driver has both."""
    return _flags(printed, r"(?<![\w-])({})(?![\w-])(=?)") or _flags(code, r'"({})(=?)"')


def positions_in(code: str) -> list[str]:
    """Returns a word for each of args[0], args[1]…, or nothing unless the code shows the input's and the output's."""
    code = re.sub(r"(?m)^[ \t]*(//|/?\*).*", "", code)
    argument = rf"{arguments_pattern(code)}\[(\d)\]"
    variables = dict(re.findall(rf"(\w+)\s*=\s*(?:new Path\(\s*)?{argument}\s*\)?\s*[;,]", code))

    def given_to(methods: str) -> list[int]:
        calls = re.findall(rf"\.(?:{methods})\(\s*\w+\s*,([^;]*)", code)
        words = (found for call in calls for found in re.findall(rf"(?:{argument}|\b(\w+))(?=\s*[,)])", call))
        return list(dict.fromkeys(int(at) for direct, name in words if (at := direct or variables.get(name))))

    outputs = given_to("setOutputPath")
    inputs = [at for at in given_to("addInputPaths?|setInputPaths") if at not in outputs]
    if not (inputs and outputs):
        return []
    words = {at: f"{{output}}-between{at}" for at in outputs} | {outputs[-1]: "{output}"}
    words |= {at: f"{{input{number}}}" if len(inputs) > 1 else "{input}" for number, at in enumerate(sorted(inputs), 1)}
    return [words.get(at, UNKNOWN) for at in range(max(map(int, re.findall(argument, code))) + 1)]


def _flags(text: str, pattern: str) -> list[str]:
    arguments: list[str] = []
    for placeholder, flag in _FLAGS.items():
        if not (found := re.search(pattern.format(flag), text)):
            return []
        arguments += [f"{found[1]}={placeholder}"] if found[2] else [found[1], placeholder]
    return arguments
