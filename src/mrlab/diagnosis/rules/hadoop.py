"""Hadoop's own words: its refusals, and the exceptions of its classes. No stack trace is passed on."""

import re
from dataclasses import replace

from mrlab.diagnosis.evidence import Evidence
from mrlab.model.failure import Ending, Failure
from mrlab.paths import mrlab_command

_EXCEPTION = re.compile(r"(?:[a-z]\w*\.)+(\w+(?:Exception|Error))\b(?:: (.*))?")
_OWN_FRAME = re.compile(
    r"^\s+at (?!java\.|javax\.|jdk\.|sun\.|mrlab\.|org\.apache\.)\S+\((\w+\.java):(\d+)\)", re.MULTILINE
)
HADOOP_3_HAS_IT = "Hadoop 3 needs no such library: on the lab, set MRLAB_HADOOP=3."
# Each row is a pattern, the cause and the advice.
_KNOWN = (
    (
        r"native snappy library not available|UnsatisfiedLinkError: .*[Ss]nappy|NativeCodeLoader\.buildSupportsSnappy",
        "This Hadoop has no Snappy codec, which needs a native library.",
        f"{HADOOP_3_HAS_IT} Or use gzip or bzip2.",
    ),
    (
        r"native lz4 library not available",
        "This Hadoop has no LZ4 codec, which needs a native library.",
        f"{HADOOP_3_HAS_IT} Or use gzip or bzip2.",
    ),
    (
        r"Could not find or load main class org\.apache\.hadoop\.mapreduce\.v2\.app\.MRAppMaster",
        "The cluster's nodes cannot find MapReduce's own classes, so no job can start.",
        "Hadoop 3 must be told where they are: add HADOOP_MAPRED_HOME to yarn.nodemanager.env-whitelist in the nodes' "
        "yarn-site.xml, or set mapreduce.application.classpath in mapred-site.xml.",
    ),
    (
        r"Input path does not exist: (\S+)|Input Pattern (\S+) matches 0 files",
        "The input {0} does not exist.",
        "List what is there with `hadoop fs -ls`.",
    ),
    (
        r"Not a file: (\S+)|Path is not a file: (\S+)",
        "The input holds a folder, {0}, and Hadoop reads one level only.",
        "Name the files, or add -D mapreduce.input.fileinputformat.input.dir.recursive=true.",
    ),
    (
        r"Output directory (\S+) already exists",
        "The output folder {0} already exists.",
        "Have the main method write to its last argument, which is a new folder on each run.",
    ),
    (
        r"Type mismatch in key from map: expected \S+Text, received \S+LongWritable",
        "The step has no mapper of its own, so its keys are byte offsets, where text is expected.",
        "Use `-mapper cat`.",
    ),
    (
        r"Type mismatch in (key|value) from map: expected (\S+), received (\S+)",
        "The mapper writes {2} as its {0}, but the job expects {1}.",
        "Declare the types with job.setMapOutputKeyClass and job.setMapOutputValueClass.",
    ),
    (
        r"class not found : (\S+)|ClassNotFoundException: (?:Class )?(\S+)|NoClassDefFoundError: (\S+)",
        "Hadoop cannot find the class {0}.",
        "Give its full name, with its package, and name its jar in -libjars.",
    ),
    (
        r"NoSuchMethodException: (\S+)\.<init>",
        "Hadoop cannot make an instance of {0}.",
        "Declare it `public static class`, with a constructor that takes no arguments.",
    ),
    (
        r"OutOfMemoryError: (.*)",
        "The task's Java heap is full ({0}).",
        "Keep less in memory, and see that no single line is huge. Or raise -Xmx in mapreduce.map.java.opts and "
        "mapreduce.reduce.java.opts, with mapreduce.map.memory.mb and mapreduce.reduce.memory.mb to match.",
    ),
    (
        r"(?:Requested resource=|(?:map|reduce)ResourceRequest: )<(.*?)>.*?(?:allocation=|Capability:)<(.*?)>",
        "The job asks for a larger container ({0}) than any node has ({1}).",
        "Lower mapreduce.map.memory.mb, mapreduce.reduce.memory.mb or yarn.app.mapreduce.am.resource.mb.",
    ),
    (
        r"Too many counters: \d+ max=(\d+)",
        "The job made more than {0} counters.",
        "Counters are for a few totals. Write what varies with the data as output.",
    ),
    (
        r"(unknown queue.*|Queue \S+ (?:is STOPPED|already has).*)",
        "YARN refused the job: {0}",
        "Name a queue that you may use with -D mapreduce.job.queuename=NAME. `mapred queue -list` shows them.",
    ),
    (
        r"Permission denied: (user=.*)",
        "HDFS denied access: {0}",
        "Ask the cluster's administrator for a home folder in HDFS, and for read access to the input.",
    ),
    (
        r"No space left on device|could only be (?:replicated|written) to 0 |Could not find any valid local directory",
        "The cluster has no disk space left, or no DataNode to write to.",
        "`{status}` shows the lab's nodes and free space.",
    ),
    (
        r"failed with state KILLED",
        "The application was killed from outside this run.",
        "Run it again. Its page in YARN says who killed it.",
    ),
)


def known_message(evidence: Evidence) -> Failure | None:
    for pattern, cause, advice in _KNOWN:
        if found := re.search(pattern, _detail(evidence)):
            # Hadoop shortens the hdfs:/// that the user typed.
            words = [re.sub(r"^hdfs:/(?!/)", "hdfs:///", word) for word in found.groups() if word]
            return replace(
                evidence.failure(cause.format(*words), advice.format(status=mrlab_command("status"))),
                location=_own_line(evidence),
            )
    return None


def unknown_message(evidence: Evidence) -> Failure | None:
    if evidence.incident.ending is not Ending.OTHER:
        return None
    lines = [
        line[:300] for line in _detail(evidence).splitlines() if line.strip() and not re.match(r"\s+(at |\.\.\.)", line)
    ]
    cause = lines[0] if lines else "The step failed, and the engine gave no reason."
    if exception := _last_exception(_detail(evidence)):
        cause = f"Hadoop stopped with {exception}"
    shown = [line for line in lines[:15] if line != cause] or [evidence.output]
    failure = evidence.failure(cause, evidence.cannot_tell("why"))
    return replace(failure, location=_own_line(evidence), error_output="\n".join(shown))


def _detail(evidence: Evidence) -> str:
    """Returns the framework's words, or nothing if it was a task's command that failed."""
    return evidence.incident.detail if evidence.incident.ending is Ending.OTHER else ""


def _own_line(evidence: Evidence) -> str:
    """A streaming step may have Java classes of its own, in a library."""
    frame = _OWN_FRAME.search(_detail(evidence))
    return f"{frame[1]}, line {frame[2]}" if frame else ""


def _last_exception(text: str) -> str:
    """Returns the innermost cause: `RuntimeException: java.io.IOException: reason` gives `IOException: reason`."""
    thrown = [found for line in text.splitlines() if not line.startswith("\t") and (found := _EXCEPTION.search(line))]
    if not thrown:
        return ""
    name, message = thrown[-1].groups()
    if message and _EXCEPTION.match(message):
        return _last_exception(message)
    return f"{name}: {message}" if message else name
