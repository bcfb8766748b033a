"""The driver, which is the job's main method, failed or exited by itself."""

import re
from dataclasses import replace

from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.source import read_source
from mrlab.engines.java.wanted_arguments import arguments_pattern
from mrlab.model.failure import Ending, Failure
from mrlab.text import counted, shortened

_LINES_SHOWN = 15
_ON_ARGUMENTS = (
    "main() gets the input and the output, unless job.toml lists its `arguments`. List all that it needs there, "
    'as in arguments = ["{input}", "{output}", "10"]. On the command line, that is `-- {input} {output} 10`.'
)
# Each row is a pattern, the cause and the advice.
_MISUSES = (
    (
        r"Output directory not set",
        "The driver gives the job no output folder.",
        "Add `FileOutputFormat.setOutputPath(job, new Path(args[1]));` before the job starts.",
    ),
    (
        r"No input paths specified in job",
        "The driver gives the job no input.",
        "Add `FileInputFormat.addInputPath(job, new Path(args[0]));` before the job starts. Each job needs its own.",
    ),
    (
        r"Job in state RUNNING instead of DEFINE",
        "The driver changes a job that has already been submitted.",
        "Set everything before waitForCompletion(). For another job, make a new one with Job.getInstance().",
    ),
    (
        r"Job in state DEFINE instead of RUNNING",
        "The driver asks a job for its results before it has been submitted.",
        "Move that call to after waitForCompletion().",
    ),
    (
        r"Named output '(.*)' not defined",
        "The code writes to the named output {0}, which the driver does not declare.",
        'Add `MultipleOutputs.addNamedOutput(job, "{0}", TextOutputFormat.class, KEY.class, VALUE.class);`.',
    ),
    (
        r"Name cannot be have a '(.)' char",
        "The name of a named output holds {0!r}, and Hadoop allows only letters and digits.",
        "Take that character out, wherever the name is used.",
    ),
    (
        r"(\S+) not a SequenceFile",
        "The job reads {0} as a SequenceFile, and it is not one.",
        "Remove the job's setInputFormatClass call to read text, or have the job before it write one.",
    ),
    (
        r"NoSuchElementException: iterate past last value",
        "The code asks for a value after the key's last one.",
        "Call next() once for each hasNext(), and keep the value in a variable. The values can be read only once.",
    ),
)


def misused_job(evidence: JavaEvidence) -> Failure | None:
    for pattern, cause, advice in _MISUSES:
        if found := evidence.said(pattern):
            return evidence.failure(cause.format(*found.groups()), advice.format(*found.groups()))
    return None


def missing_argument(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r"ArrayIndexOutOfBoundsException: Index (\d+) out of bounds for length (\d+)")
    if not found or evidence.who != "driver" or not evidence.own_frames:
        return None
    in_main = evidence.own_frames[0].method in ("main", "run")
    if not (_reads_an_argument(evidence) if evidence.code else in_main):
        return None
    cause = f"main() was given {counted(int(found[2]), 'argument')}, and reads number {int(found[1]) + 1}."
    return evidence.failure(cause, _ON_ARGUMENTS)


def path_as_number(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r'NumberFormatException: For input string: "(.*/.*)"')
    if not found or evidence.who != "driver" or not _reads_an_argument(evidence):
        return None
    return evidence.failure(f"main() reads a number from an argument that is a path, {found[1]}.", _ON_ARGUMENTS)


def _reads_an_argument(evidence: JavaEvidence) -> bool:
    source = read_source(evidence.line.file) if evidence.line else ""
    return bool(re.search(rf"{arguments_pattern(source)}\s*\[", evidence.code))


def own_exit(evidence: JavaEvidence) -> Failure | None:
    code = evidence.incident.exit_code
    if evidence.who != "driver" or evidence.incident.ending is not Ending.OTHER or code is None or evidence.chain:
        return None
    printed = [line for line in evidence.text.splitlines() if line.strip() and not line.startswith("`hadoop` failed")]
    usage = next((line for line in printed if re.search(r"(?i)usage|用法|参数|argument|<in", line)), None)
    line = evidence.driver_line(re.escape(usage.strip()[:12])) if usage else None
    line = line or (evidence.driver_line(r'(?i)"\s*usage') if usage else None)
    # A shell sees only the lowest eight bits of an exit code.
    line = line or evidence.driver_line(rf"System\.exit\(\s*({code}|{code - 256})\s*\)")
    if code == 0:
        cause = f"{evidence.step.main} ended, and ran no job."
        advice = _ON_ARGUMENTS if usage else "See that main() gets as far as calling job.waitForCompletion(true)."
    elif not evidence.incident.application:
        cause = f"The driver exited with code {code}, and ran no job."
        advice = _ON_ARGUMENTS if usage else f"{evidence.cannot_tell()} If it wants other arguments: {_ON_ARGUMENTS}"
    elif code == 1 and (line := evidence.driver_line(r"waitForCompletion\(\w+\)\s*\?\s*1\s*:\s*0")):
        cause = "The job succeeded, and the driver then exited with code 1, which stands for a failure."
        advice = "Write `? 0 : 1`, since waitForCompletion() is true for a success."
    else:
        cause = f"No job failed, but the driver exited with code {code}, which stands for a failure."
        advice = "Have it exit with 0 when all is well, as `System.exit(job.waitForCompletion(true) ? 0 : 1);` does."
    output = "\n".join(shortened(line, 300) for line in printed[-_LINES_SHOWN:])
    return replace(evidence.failure(cause, advice, line), error_output=output)
