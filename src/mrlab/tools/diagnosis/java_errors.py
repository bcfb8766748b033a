"""What Hadoop's own words mean: compiler errors, exceptions, and refusals. No stack trace is passed on."""

import re

from mrlab.model.failure import Failure, Incident
from mrlab.model.job import JavaStep
from mrlab.model.paths import own_command
from mrlab.tools.diagnosis.scene import Scene

_EXCEPTION = re.compile(r"(?:[a-z]\w*\.)+(\w+(?:Exception|Error))\b(?:: (.*))?")
_OWN_FRAME = re.compile(r"^\s+at (?!java\.|javax\.|jdk\.|sun\.|org\.apache\.)\S+\((\w+\.java):(\d+)\)", re.MULTILINE)
_JAVA_1 = 44  # class file version 52 is Java 8

# Pattern, cause, advice. Groups of the pattern fill the numbered gaps.
_KNOWN = (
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
        "Use `-mapper cat`. In Java, call job.setMapperClass and mark map() with @Override.",
    ),
    (
        r"Type mismatch in (key|value) from map: expected (\S+), received (\S+)",
        "The mapper writes {2} as its {0}, but the job expects {1}.",
        "Declare the types with job.setMapOutputKeyClass and job.setMapOutputValueClass.",
    ),
    (
        r"class not found : (\S+)|ClassNotFoundException: (?:Class )?(\S+)|NoClassDefFoundError: (\S+)",
        "Hadoop cannot find the class {0}.",
        "Give its full name, with its package. A Java job must also call job.setJarByClass.",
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
        r"No space left on device|could only be replicated to 0 nodes|Could not find any valid local directory",
        "The cluster has no disk space left, or no DataNode to write to.",
        "`mrlab status` shows the lab's nodes and free space.",
    ),
    (
        r"failed with state KILLED",
        "The application was killed from outside this run.",
        "Run it again. Its page in YARN says who killed it.",
    ),
)


def explain_framework(incident: Incident, scene: Scene) -> Failure:
    text = incident.detail
    if compiler := re.search(r"^(?:\./)?(\S.*\.java):(\d+): error: (.*)", text, re.MULTILINE):
        return Failure(
            cause=f"{compiler[1]} does not compile: {compiler[3]}",
            advice="Correct that line. Later errors often follow from the first.",
            location=scene.place(compiler[1], compiler[2]),
            error_output="\n".join(text.splitlines()[:15]),
        )
    if version := re.search(r"class file version (\d+)\.\d+\).* up to (\d+)", text):
        built, runs = (int(number) - _JAVA_1 for number in version.groups())
        return Failure(
            cause=f"The jar was compiled for Java {built}, and the cluster runs Java {runs}.",
            advice=f"Compile it with `javac --release {runs}` (in Maven, maven.compiler.release), "
            "or name the .java file in job.toml, and mrlab compiles it.",
        )
    if isinstance(scene.step, JavaStep) and re.search(r"(javac|jar): (command )?not found", text):
        return Failure(
            cause=f"There is no Java compiler beside `hadoop` to build {scene.step.program.name}.",
            advice="Put a JDK's javac and jar on PATH, or name a jar in job.toml.",
        )
    frame = _OWN_FRAME.search(text)
    location = (scene.place(frame[1], frame[2]) or f"{frame[1]}, line {frame[2]}") if frame else ""
    for pattern, cause, advice in _KNOWN:
        if found := re.search(pattern, text):
            # Hadoop shortens the hdfs:/// that the user typed.
            words = [re.sub(r"^hdfs:/(?!/)", "hdfs:///", word) for word in found.groups() if word]
            return Failure(cause=cause.format(*words), advice=advice, location=location)
    logs = f"`{own_command()} logs {incident.application}` shows the tasks' output." if incident.application else ""
    if exceptions := [_innermost(line) for line in text.splitlines() if _EXCEPTION.search(line) and line[:1] != "\t"]:
        if frame:
            return Failure(
                cause=f"The job's code threw {exceptions[-1]}", advice="Correct that line.", location=location
            )
        return Failure(cause=f"Hadoop stopped with {exceptions[-1]}", advice=f"{_CHECK_SETTINGS} {logs}".strip())
    said = [line for line in text.splitlines() if line.strip() and not line.startswith("\tat ")]
    if isinstance(scene.step, JavaStep) and not incident.application:
        return Failure(
            cause=f"{scene.step.main} ended without running a job.",
            advice="It is called with Hadoop's -D options, the job's own arguments, the input and the output, "
            "in that order. Start it through ToolRunner, which takes Hadoop's options out.",
            error_output="\n".join(said[:15]),
        )
    return Failure(
        cause=said[0] if said else "The step failed, and the engine gave no reason.",
        advice=f"{_CHECK_SETTINGS} {logs}".strip(),
        error_output="\n".join(said[1:10]),
    )


_CHECK_SETTINGS = "Check the step's properties and options, and the form of its input."


def _innermost(line: str) -> str:
    """`RuntimeException: java.io.IOException: reason` gives `IOException: reason`."""
    found = _EXCEPTION.search(line)
    assert found
    if found[2] and _EXCEPTION.match(found[2]):
        return _innermost(found[2])
    return f"{found[1]}: {found[2]}" if found[2] else found[1]
