"""Streaming jobs as data: arguments, files and the part files that Hadoop gave. Bytes are kept as Latin-1 text."""

import io
import json
import re
import secrets
import shlex
import subprocess
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from support.cluster import STREAMING_JAR

from mrlab.engines.local import LocalEngine
from mrlab.model.errors import UsageError
from mrlab.model.failure import StepFailed
from mrlab.model.result import FRAMEWORK, HADOOP_GROUPS
from mrlab.streaming_rules.arguments import parse_streaming
from mrlab.streaming_rules.listing import list_input


def recorded_cases():
    files = sorted(Path(__file__).parents[1].glob("engines/local/*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]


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
        output, report = engine.run(command.step, list_input(command.inputs, command.step.properties))
        return {part.name: part.read_bytes().decode("latin-1") for part in engine.fetch(output)}, report


def differences(case):
    """Where the local engine departs from a case, as (local, Hadoop). A job that fails has None for its parts."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            parts, report = stream(folder, case["args"], case["files"])
            found = {"parts": parts, "counters": comparable(report.counters)}
        except StepFailed:
            found = {"parts": None, "counters": {}}
        except UsageError as refusal:
            # Hadoop refuses bad arguments too. But what the engine merely lacks must not pass for Hadoop's failure.
            found = {"parts": refusal.message if "does not implement" in refusal.message else None, "counters": {}}
    return {name: (value, case[name]) for name, value in found.items() if case.get(name, value) != value}


def on_plain_hadoop(lab, cases):
    """What `hadoop jar` itself makes of each case, with none of mrlab in between: the case with its result."""
    folder = f"/tmp/cases-{secrets.token_hex(4)}"
    script = [f"set -e; mkdir {folder}; cd {folder}; tar x; hadoop fs -mkdir -p /tmp; hadoop fs -put {folder} /tmp"]
    with tempfile.TemporaryDirectory() as work, io.BytesIO() as archive:
        for number, case in enumerate(cases):
            write_files(Path(work, str(number)), case["files"])
            args = shlex.join(["-D", f"mapreduce.job.working.dir=hdfs://{folder}/{number}", *case["args"]])
            script.append(f"(cd {number}; hadoop jar {STREAMING_JAR} {args} >../{number}.log 2>&1 || true)")
        script.append(f"hadoop fs -get {folder} results; tar c *.log results; cd /; rm -r {folder}")
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.add(work, ".")
        command = lab.client_command(["bash", "-c", "\n".join(script)])
        answer = subprocess.run(command, input=archive.getvalue(), stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(answer)) as tar:
        files = {item.name: tar.extractfile(item).read().decode("latin-1") for item in tar if item.isfile()}
    for number, case in enumerate(cases):
        log, output = files[f"{number}.log"], f"results/{number}/out/"
        parts = {name.removeprefix(output): text for name, text in files.items() if name.startswith(output + "part-")}
        succeeded = "Output directory: " in log
        yield (
            case | {"parts": parts if succeeded else None, "counters": _printed_counters(log) if succeeded else {}},
            log,
        )


def _printed_counters(log):
    groups = re.findall(r"^\t(\S.*?) ?\n((?:\t\t.*=-?\d+\n)+)", log, re.MULTILINE)
    return comparable({group: {n: int(v) for n, v in re.findall(r"\t\t(.*)=(.*)", lines)} for group, lines in groups})


def comparable(counters):
    """The job's own counters, and the framework's counts of records."""
    records = {name: n for name, n in counters.get(FRAMEWORK, {}).items() if re.search("ecords$|groups$", name)}
    return {group: dict(values) for group, values in counters.items() if group not in HADOOP_GROUPS} | {
        FRAMEWORK: records
    }
