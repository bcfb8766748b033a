"""Streaming jobs as data: arguments, files and the part files that Hadoop gave. Bytes are kept as Latin-1 text."""

import json
from contextlib import chdir
from pathlib import Path

from mrlab.engines.local import LocalEngine
from mrlab.model.errors import MrlabError
from mrlab.model.listing import list_input
from mrlab.model.streaming_args import parse_streaming


def read_cases(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode("latin-1"))


def stream(folder, args, files, **engine_options):
    """Runs a command line on the local engine, and gives the part files by name, and the step's report."""
    write_files(folder, files)
    with chdir(folder), LocalEngine(**engine_options) as engine:
        command = parse_streaming(args)
        source = engine.load(list_input(command.inputs, command.step.properties))
        output, report = engine.run(command.step, source)
        return {part.name: part.read_bytes().decode("latin-1") for part in engine.fetch(output)}, report


def outcome(folder, case):
    """As a recorded case has it: the parts and the counters, or None for both where the job fails."""
    try:
        parts, report = stream(folder, case["args"], case["files"])
    except MrlabError:
        return None, None
    return parts, report.counters
