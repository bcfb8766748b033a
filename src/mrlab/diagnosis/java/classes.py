"""Java cannot load one of the job's classes, or Hadoop cannot make an instance of it."""

import re

from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.java.traces import simple_name
from mrlab.model.failure import Failure

# Class file version 52 is Java 8.
_JAVA_1 = 44


def too_new(evidence: JavaEvidence) -> Failure | None:
    version = evidence.said(r"class file version (\d+)\.\d+\).* up to (\d+)")
    if not version:
        return None
    built, runs = (int(number) - _JAVA_1 for number in version.groups())
    return evidence.failure(
        f"The jar was compiled for Java {built}, and the cluster runs Java {runs}.",
        f"Compile it with `javac --release {runs}` (in Maven, maven.compiler.release), or give mrlab the sources.",
    )


def no_compiler(evidence: JavaEvidence) -> Failure | None:
    if not re.search(r"\b(javac|jar): (command )?not found", evidence.text):
        return None
    return evidence.failure(
        f"There is no Java compiler beside `hadoop` to build {evidence.step.program.name}.",
        "Put a JDK's javac and jar on PATH, or name a jar in job.toml.",
    )


def other_version(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(
        r"NoSuchMethodError: '?(?:\S+ )?([\w.$]+\(.*?\))|NoSuchFieldError: (\S+)"
        r"|NoClassDefFoundError: (org/apache/hadoop/(?!hbase|hive|examples)\S+|java/\S+)"
    )
    if not found:
        return None
    name = next(filter(None, found.groups())).replace("/", ".")
    if found[2]:
        return evidence.failure(
            f"The code was compiled against a version of Hadoop or of a library that has the field {name}, and the "
            "cluster's has not.",
            "Compile it against the cluster's version of Hadoop. That shows each line to change.",
        )
    if name.startswith("java."):
        return evidence.failure(
            f"The jar was compiled for a newer Java than the cluster's, which has no {name}.",
            "Give mrlab the sources, or compile with `javac --release 17`. That shows each use to replace.",
        )
    if name.startswith("org.apache.hadoop."):
        return evidence.failure(
            f"The cluster's Hadoop has no {name}. The code was compiled against another version, such as Hadoop 3, "
            "or against a part of Hadoop that is not installed.",
            "Compile it against the cluster's version, which `hadoop version` prints (in Maven, the version of the "
            "hadoop-client dependency), and replace each use that the compiler then refuses. To get Hadoop 3 on the "
            "lab, set MRLAB_HADOOP=3.",
        )
    return evidence.failure(
        f"The library that was loaded has no {name}. Hadoop brings its own versions of some libraries, and loads "
        "those first.",
        f"If the job has a newer one, prefer it with {evidence.context.how_to_set('mapreduce.job.classloader=true')}.",
    )


def missing_class(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r"ClassNotFoundException: (?:Class )?([\w.$]+)|NoClassDefFoundError: ([\w/$]+)$")
    if not found:
        return None
    name = (found[1] or found[2]).replace("/", ".")
    main = evidence.step.main
    if evidence.called(r"RunJar\.run$") and name == main:
        return evidence.failure(f"The jar has no class {name}.", "Give the main class's full name, with its package.")
    named_by_job = evidence.incident.task and evidence.called(r"\.Configuration\.getClassByName$")
    if named_by_job and not evidence.sources.matches(r"\.setJar(ByClass)?\(|new JobConf\([^)]*\.class"):
        call = f"`job.setJarByClass({simple_name(main)}.class);`"
        if evidence.sources.declaration(name):
            made = evidence.driver_line(r"Job\.getInstance\(|new Job(Conf)?\(")
            cause = f"The tasks cannot find the class {name}, since the driver never says which jar to send them."
            return evidence.failure(cause, f"Add {call} after the job is made.", made)
    if named_by_job and (evidence.sources.declaration(name) or not evidence.sources.codes):
        return evidence.failure(
            f"The tasks cannot find the class {name}.",
            f"If the jar has that class, the driver has not sent it: each job that it makes needs "
            f"`job.setJarByClass({simple_name(main)}.class);`.",
        )
    return evidence.failure(
        f"The class {name} is neither in the job's jar nor in Hadoop.",
        "Put the jar of the library that has it in the job's folder, or in its lib/. In a Maven project, make it a "
        "dependency whose scope is not `provided`.",
    )


def no_instance(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r"NoSuchMethodException: (\S+)\.<init>\(\)")
    if not found:
        return None
    name, declaration = simple_name(found[1]), evidence.sources.declaration(found[1])
    cause = f"Hadoop cannot make an instance of {name}"
    if name == "ArrayWritable":
        return evidence.failure(
            f"{cause}, which has no constructor without arguments.",
            "Use a subclass that names the items' type, such as `public static class Texts extends ArrayWritable "
            "{ public Texts() { super(Text.class); } }`.",
            evidence.driver_line(r"ValueClass\(\s*ArrayWritable\.class"),
        )
    if not declaration:
        if found[1].startswith("org.apache.hadoop.") and ".examples." not in found[1]:
            return evidence.failure(f"{cause}.", f"Name a class that implements {name}, in place of {name} itself.")
        advice = "Give it a constructor without arguments. If it lies inside another class, declare it `static` too."
        return evidence.failure(f"Hadoop cannot make an instance of {found[1]}.", advice)
    if "$" in found[1] and not re.match(r"[\w ]*\bstatic [\w ]*class", declaration.text):
        advice = f"Add `static` in front of `class {name}`, and of each other class that the job names."
        return evidence.failure(f"{cause}, which lies inside another class and is not static.", advice, declaration)
    return evidence.failure(
        f"{cause}, which has no constructor without arguments.",
        f"Add `public {name}() {{}}` to the class. A field that readFields() reads into must be made by then.",
        declaration,
    )


def mixed_apis(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(
        r"(\S+) is incompatible with (?:the )?(?:new )?(?:map|reduce)\w* (?:API|compatability) mode"
        r"|class (\S+) not org\.apache\.hadoop\.mapred\."
    )
    if not found:
        return None
    return evidence.failure(
        f"The job mixes Hadoop's two APIs, mapred and mapreduce: {found[0].rstrip('.')}.",
        "Keep to one of them. With Job, import nothing from org.apache.hadoop.mapred, and set each class with "
        "Job's own methods.",
    )
