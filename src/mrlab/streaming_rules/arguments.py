"""Reads Hadoop Streaming's command line as Hadoop does, into a step."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from mrlab.model.errors import UsageError
from mrlab.model.job import REDUCES, ShippedFile, StreamingStep
from mrlab.streaming_rules.commands import split_command
from mrlab.streaming_rules.listing import is_remote, without_scheme
from mrlab.streaming_rules.properties import OLD_NAMES, JobConf, canonical, java_long
from mrlab.user_shell import pasteable

_GENERIC = ("D", "conf", "fs", "jt", "files", "libjars", "archives", "tokenCacheFile")
_LISTS = ("input", "file", "cacheFile", "cacheArchive")
_FLAGS = ("background", "verbose", "info", "help", "debug", "lazyOutput")
# These reach the step as they are, in `options`.
_PASSED_ON = ("inputformat", "outputformat", "inputreader", "mapdebug", "reducedebug", "io")
_STREAMING = (
    *("output", "mapper", "combiner", "reducer", "partitioner", "numReduceTasks", "jobconf", "cmdenv"),
    *("dfs", "additionalconfspec", *_LISTS, *_FLAGS, *_PASSED_ON),
)
_USAGE = "Usage: [-D NAME=VALUE] [-files FILE,…] -input PATH -output FOLDER -mapper COMMAND [-reducer COMMAND] …"

_Options = dict[str, list[str]]


@dataclass(frozen=True)
class StreamingCommand:
    step: StreamingStep
    # These are patterns, which `list_input` expands.
    inputs: tuple[str, ...]
    output: str


def _environment(settings: Iterable[str]) -> dict[str, str]:
    """Parses `-cmdenv` values. Hadoop joins them with spaces and splits them again, so a space ends a value."""
    pairs = (word.partition("=") for word in " ".join(settings).split(" "))
    return {name: value for name, equals, value in pairs if name and equals}


def as_argument(value: str) -> str:
    """Protects an option's value from Hadoop's parser, which drops one double quote from each end."""
    return f'"{value}"' if value.startswith('"') or value.endswith('"') else value


def parse_streaming(args: Sequence[str]) -> StreamingCommand:
    """Parses the arguments, with paths relative to the current folder.

    Raises `UsageError` where Hadoop would refuse.
    """
    if any("\0" in arg for arg in args):
        raise UsageError("An argument holds a NUL character.")
    generic, count = _generic_options(args)
    given = _streaming_options(args[:count], [arg for arg in args[count:] if arg != "--"])
    first = {name: values[0] for name, values in given.items() if values}
    if "help" in given or "info" in given:
        raise UsageError(_USAGE, "The streaming options are " + ", ".join(f"-{name}" for name in _STREAMING) + ".")
    for name in ("input", "output"):
        if not first.get(name):
            raise UsageError(f"-{name} is missing.", _USAGE)

    packed = [_existing(name, "-file") for name in given.get("file", [])]
    files, remote_files = _shipped_files(generic, "files", given, "cacheFile")
    archives, remote_archives = _shipped_files(generic, "archives", given, "cacheArchive")
    options: dict[str, str | None] = {f"-{name}": first.get(name) for name in (*_PASSED_ON, *_FLAGS) if name in given}
    step = StreamingStep(
        mapper=_command(first, "mapper", packed),
        combiner=_command(first, "combiner", packed),
        reducer=None if first.get("reducer") == "NONE" else _command(first, "reducer", packed),
        partitioner=first.get("partitioner"),
        properties=_properties(generic, given),
        files=tuple(dict.fromkeys([*files, *(ShippedFile(path, path.name) for path in packed)])),
        archives=tuple(dict.fromkeys(archives)),
        libjars=tuple(jar for name in _comma_list(generic, "libjars") for jar in _jars(name)),
        environment=_environment(given.get("cmdenv", [])),
        options=options | remote_files | remote_archives,
    )
    return StreamingCommand(step, tuple(given["input"]), without_scheme(first["output"]))


def _name(arg: str) -> str | None:
    return re.sub(r"^--?", "", arg) if arg.startswith("-") else None


def _value(arg: str) -> str:
    return arg.removeprefix('"').removesuffix('"')


def _generic_option(arg: str) -> tuple[str, str | None] | None:
    """Returns the option's name, and its value where the same argument holds it: -files=a or -Dname=value."""
    name, equals, value = (_name(arg) or "").partition("=")
    if name in _GENERIC:
        return name, value if equals else None
    return ("D", arg[2:]) if arg.startswith("-D") else None


def _generic_options(args: Sequence[str]) -> tuple[_Options, int]:
    """Returns the leading generic options, and how many arguments they take up."""
    options: _Options = {}
    index = 0
    while index < len(args) and (option := _generic_option(args[index])):
        name, value = option
        index += 1
        if value is None:
            if index == len(args) or _generic_option(args[index]):
                raise UsageError(f"-{name} needs a value.", _USAGE)
            value = args[index]
            index += 1
        options.setdefault(name, []).append(_value(value))
    return options, index


def _streaming_options(before: Sequence[str], args: Sequence[str]) -> _Options:
    options: _Options = {}
    index = 0
    while index < len(args):
        name = _name(args[index])
        if name is None or name not in _STREAMING:
            raise _unexpected(before, args, index)
        start = index = index + 1
        most_values = 0 if name in _FLAGS else 1
        limit = len(args) if name in _LISTS else min(len(args), start + most_values)
        while index < limit and _name(args[index]) not in _STREAMING:
            # Hadoop takes an option that follows a list for one more path, and then fails to find it.
            if name in _LISTS and args[index].startswith("-") and not os.path.exists(args[index]):
                raise _unexpected(before, args, index)
            index += 1
        if index == start and name not in _FLAGS:
            raise UsageError(f"-{name} needs a value.", _USAGE)
        options.setdefault(name, []).extend(map(_value, args[start:index]))
    return options


def _unexpected(before: Sequence[str], args: Sequence[str], index: int) -> UsageError:
    arg = args[index]
    if option := _generic_option(arg):
        early, late, rest = list(before), list(args[:index]), iter(args[index:])
        for word in rest:
            if moved := _generic_option(word):
                early += [word] if moved[1] is not None else [word, next(rest, "")]
            else:
                late.append(word)
        return UsageError(
            f"-{option[0]} comes after a streaming option, where Hadoop does not recognise it.",
            f"Put the generic options first:\n  {pasteable(early + late)}",
        )
    if name := _name(arg):
        from difflib import get_close_matches

        nearest = get_close_matches(name, _STREAMING + _GENERIC, n=1)
        return UsageError(
            f"Hadoop Streaming has no option {arg}.", f"Did you mean -{nearest[0]}?" if nearest else _USAGE
        )
    return UsageError(
        f"The argument {arg!r} belongs to no option.",
        'Quote a command of several words, as in -mapper "python3 mapper.py". Join the paths of -files with commas.',
    )


def _command(first: dict[str, str], role: str, packed: Sequence[Path]) -> str | None:
    """Returns a role's command. If `-file` ships its program, the program is called by its name alone."""
    if (command := first.get(role)) is None:
        return None
    if not split_command(command):
        raise UsageError(f"-{role} is empty.", "Give it a command, or look for a shell variable that is not set.")
    program, space, arguments = command.partition(" ")
    if os.path.realpath(program) in (os.path.realpath(path) for path in packed if path.is_file()):
        return Path(program).name + space + arguments
    return command


def _properties(generic: _Options, given: _Options) -> dict[str, str]:
    pairs = [pair for name in generic.get("conf", []) for pair in _configuration(name, "-conf")]
    pairs += [pair for name in given.get("additionalconfspec", [])[:1] for pair in _configuration(name, "-conf")]
    pairs += [("fs.defaultFS", value) for value in generic.get("fs", [])[:1]]
    for value in generic.get("jt", [])[:1]:
        pairs.append(("mapreduce.framework.name" if value == "local" else "yarn.resourcemanager.address", value))
    pairs += [("mapreduce.job.credentials.binary", value) for value in generic.get("tokenCacheFile", [])[:1]]
    # Hadoop ignores a -D with no equals sign, but not a -jobconf.
    settings = [setting for setting in generic.get("D", []) if "=" in setting]
    settings += [f"fs.defaultFS={value}" for value in given.get("dfs", [])[:1]]
    settings += given.get("jobconf", [])
    # Of a property's two names, the current one wins wherever it stands.
    for setting in sorted(settings, key=lambda setting: setting.partition("=")[0] not in OLD_NAMES):
        name, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"-jobconf {setting} has no value.", "Write it as -jobconf NAME=VALUE.")
        pairs.append((name, value))
    properties = {canonical(name): value for name, value in pairs}

    for value in given.get("numReduceTasks", [])[:1]:
        if java_long(value) is None:
            raise UsageError(f"-numReduceTasks must be a whole number, not {value!r}.")
        properties[REDUCES] = value
    if given.get("reducer", [])[:1] == ["NONE"]:
        properties[REDUCES] = "0"
    if REDUCES in properties:
        if (reducers := JobConf(properties).integer(REDUCES, 1)) < 0:
            raise UsageError(f"The number of reducers must be 0 or more, not {reducers}.")
        properties[REDUCES] = str(reducers)
    return properties


def _configuration(name: str, option: str) -> list[tuple[str, str]]:
    from xml.etree import ElementTree

    try:
        root = ElementTree.parse(_existing(name, option)).getroot()
    except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
        raise UsageError(f"{option} {name} is not a Hadoop configuration file: {error}.") from error
    found = (
        (item.findtext("name", item.get("name")), item.findtext("value", item.get("value")))
        for item in root.iter("property")
    )
    return [(key, value) for key, value in found if key and value]


def _comma_list(options: _Options, name: str) -> list[str]:
    """Splits an option's value at commas. Hadoop reads only the first use of such an option."""
    return [item for value in options.get(name, [])[:1] for item in value.rstrip(",").split(",")]


def _shipped_files(
    generic: _Options, name: str, given: _Options, old_name: str
) -> tuple[list[ShippedFile], dict[str, str]]:
    """Returns the local files to ship, and an option that names those which are on a cluster already."""
    cached = [uri for value in given.get(old_name, []) for uri in value.split(",")]
    for uri in cached:
        if "#" not in uri:
            raise UsageError(f"-{old_name} {uri} has no link name.", f"Write it as {uri}#NAME.")
    local, remote = [], []
    for uri in _comma_list(generic, name) + cached:
        location, _, link = uri.partition("#")
        if is_remote(location):
            remote.append(f"{location}#{link or location.rstrip('/').rpartition('/')[2]}")
            continue
        if bad := re.search(r'[\s"<>^`{|}\[\]]|%(?![0-9a-fA-F]{2})|#.*#', uri):
            raise UsageError(
                f"-{name} takes URIs, and {uri!r} is not one: it holds {bad[0][0]!r}.",
                "Leave no space after a comma. Write a space in a name as %20, or rename the file.",
            )
        path = _existing(unquote(without_scheme(location)), f"-{name}")
        link = unquote(link) or path.name
        if Path(link).anchor or ".." in Path(link).parts or not Path(link).parts or "\0" in link:
            raise UsageError(f"The link name in {uri} is not a name inside the task's folder.", "Use a plain name.")
        local.append(ShippedFile(path, link))
    return local, {f"-{old_name}": ",".join(remote)} if remote else {}


def _jars(name: str) -> list[Path]:
    if name.endswith("*"):
        return sorted(_existing(name[:-1] or ".", "-libjars").glob("*.[jJ][aA][rR]"))
    return [_existing(name, "-libjars")]


def _existing(name: str, option: str) -> Path:
    if not name or not os.path.exists(name):
        raise UsageError(
            f"{option} names {name!r}, which does not exist.",
            f"Check its spelling. Relative paths start at {Path.cwd()}.",
        )
    return Path(os.path.abspath(name))
